//! A site's search files, against the library that they came from.

use std::{collections::HashMap, fs, path::Path, sync::Mutex};

use moments_index::Map;
use moments_indexer::Store;
use moments_library::Library;
use moments_search::{Picture, Query, QueryPicture, Results, SearchError, Searcher, Step};
use moments_stored::{Address, Part, decode};
use moments_tree::{CorpusId, MomentNumber};
use moments_vision::{Degradation, degrade};
use tempfile::TempDir;

use crate::{
    Layout, Options, PublishError, Size, Stage, plan::BundleSizes, publish,
    search_files::SearchFiles,
};

const GAMES: [&str; 2] = ["backdrop", "wicklight"];
const BUNDLES: BundleSizes = BundleSizes {
    shards: 50_000,
    thumbnails: 200_000,
    pictures: 0,
    keyframes: 0,
    others: 500_000,
};

/// A copy of the stored sample: two games, each with several corpora.
fn library() -> (Library, TempDir) {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/stored/v1/library");
    let (sample, folder) = (Library::open(&sample).unwrap(), TempDir::new().unwrap());
    let library = Library::lock(&folder.path().join("library")).unwrap();
    for game in sample.games().unwrap() {
        library.merge_game(&game).unwrap();
    }
    moments_indexer::adopt(&library, &sample, &|_, _| true).unwrap();
    (library, folder)
}

/// A screenshot of the last moment of the demo game's first corpus, and that corpus.
fn screenshot(library: &Library) -> (Query, CorpusId) {
    let corpora = library.game("wicklight").unwrap().corpora().unwrap();
    let last = corpora[0].tree().numbers().next_back().unwrap();
    let jpeg = degrade(&corpora[0].picture(last).unwrap(), Degradation::Video, 1);
    let query = Query {
        pictures: vec![QueryPicture {
            name: "shot".into(),
            picture: Picture::File(jpeg),
            outline: None,
        }],
        ..Query::default()
    };
    (query, corpora[0].id())
}

fn finish<T>(
    searcher: &mut Searcher,
    fetch: impl Fn(Address) -> Vec<u8>,
    mut call: impl FnMut(&mut Searcher) -> Result<Step<T>, SearchError>,
) -> T {
    loop {
        match call(searcher).unwrap() {
            Step::Done(value) => return value,
            Step::Need(files) => {
                for file in files {
                    searcher.supply(file, &fetch(file)).unwrap();
                }
            }
        }
    }
}

fn librarys_answer(library: &Library, query: Query) -> Results {
    let (store, root) = (Store::of(library), library.dir().join("index/root.bin"));
    let mut searcher = Searcher::new(&fs::read(root).unwrap()).unwrap();
    let mut search = searcher.start(query).unwrap();
    let fetch = |file| store.bytes(file).unwrap();
    finish(&mut searcher, fetch, |searcher| {
        searcher.advance(&mut search)
    })
}

/// A site's search files, in memory.
struct Site {
    searcher: Searcher,
    files: HashMap<Address, Vec<u8>>,
}

impl Site {
    fn of(library: &Library, games: &[&str], sizes: BundleSizes) -> Self {
        let files = Mutex::new(HashMap::new());
        let put = |bytes: &[u8]| {
            let address = Address::of(bytes);
            files.lock().unwrap().insert(address, bytes.to_vec());
            Ok(address)
        };
        let search = SearchFiles::open(library, games).unwrap();
        let root = search.write(sizes, &put, |_| Ok(())).unwrap();
        let files = files.into_inner().unwrap();
        assert!(files.len() <= search.estimate(sizes).files);
        Self {
            searcher: Searcher::new(&files[&root]).unwrap(),
            files,
        }
    }

    fn answer(&mut self, query: Query) -> Results {
        let mut search = self.searcher.start(query).unwrap();
        let fetch = |file| self.files[&file].clone();
        finish(&mut self.searcher, fetch, |searcher| {
            searcher.advance(&mut search)
        })
    }

    /// Deletes all but what a visitor keeps to search one game offline.
    fn keep_only(&mut self, game: &str) {
        let fetch = |file| self.files[&file].clone();
        let kept = finish(&mut self.searcher, fetch, |searcher| searcher.files(game));
        self.files.retain(|file, _| kept.contains(file));
    }

    fn map(&self, part: Part) -> Map {
        decode(part.slice(&self.files[&part.file])).unwrap()
    }
}

#[test]
fn a_site_gives_the_librarys_answer_and_has_its_landmark_on_the_map() {
    let (library, _folder) = library();
    let (query, _) = screenshot(&library);
    let mut site = Site::of(&library, &GAMES, BundleSizes::NONE);
    let results = site.answer(query.clone());
    assert!(results.matched.is_confident());
    assert_eq!(results, librarys_answer(&library, query));

    let best = &results.scenes[0].best;
    let map = site.map(site.searcher.index().map.unwrap().into());
    let mut points =
        (map.points.iter()).map(|point| (&map.corpora[point.corpus as usize], point.number));
    assert!(points.any(|point| point == (&best.moment.corpus_id(), best.landmark)));
}

#[test]
fn bundles_give_the_same_answers_from_fewer_files_and_a_game_stays_apart() {
    let (library, _folder) = library();
    let mut site = Site::of(&library, &GAMES, BUNDLES);
    // The model, root, table and map, three files of text, and for each game its shards,
    // thumbnails and the rest.
    assert_eq!(site.files.len(), 4 + 3 + 2 * 3);
    let one = SearchFiles::open(&library, &GAMES[..1]).unwrap();
    // That game shows no text, so its index of text is a root alone.
    assert_eq!(one.estimate(BUNDLES).files, 4 + 1 + 3);

    let (shot, corpus) = screenshot(&library);
    site.keep_only(&corpus.game);
    assert_eq!(site.files.len(), 3 + 3 + 3);
    for more in [vec![], vec![corpus.moment(MomentNumber(1))]] {
        let query = Query {
            scope: vec![corpus.clone()],
            more,
            ..shot.clone()
        };
        assert_eq!(site.answer(query.clone()), librarys_answer(&library, query));
    }
}

#[test]
fn a_renamed_games_maps_have_its_new_name() {
    let (library, _folder) = library();
    let game = library.game("wicklight").unwrap();
    library.rename(game.folder(), "hawk").unwrap();
    moments_indexer::update(&library, None, &|_, _| true).unwrap();
    let site = Site::of(&library, &["hawk"], BundleSizes::NONE);
    let index = site.searcher.index();
    for part in [index.games[0].corpora[0].map, index.map.unwrap().into()] {
        assert_eq!(site.map(part).corpora[0].game, "hawk");
    }
}

#[test]
fn a_refusal_or_an_interruption_leaves_the_catalog_as_it_was() {
    let (library, folder) = library();
    let out = folder.path().join("data");
    let options = |only: &str, allow_drop| Options {
        out: out.clone(),
        layout: Layout::DataOnly,
        limit: Size {
            files: usize::MAX,
            bytes: u64::MAX,
        },
        only: vec![only.into()],
        exclude: Vec::new(),
        allow_drop,
        with_patches: true,
    };
    let catalog = || fs::read(out.join(moments_site::CATALOG)).unwrap();
    publish(&library, &options("backdrop", false), &|_, _, _| true).unwrap();
    let before = catalog();

    let refused = publish(&library, &options("wicklight", false), &|_, _, _| true);
    let Err(PublishError::LinksWouldBreak { corpora, .. }) = refused else {
        panic!("{refused:?}");
    };
    let dropped = library.game("backdrop").unwrap().corpora().unwrap();
    assert_eq!(
        corpora,
        Vec::from_iter(dropped.iter().map(|corpus| corpus.id()))
    );

    let until_search_files = |stage, done, _| stage == Stage::Indexing || done == 0;
    let stopped = publish(&library, &options("wicklight", true), &until_search_files);
    assert!(matches!(stopped, Err(PublishError::Interrupted)));
    assert_eq!(catalog(), before);
}
