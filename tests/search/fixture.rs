//! Libraries of drawn frames.

use std::collections::HashMap;
use std::fs;

use image::{Rgb, RgbImage, imageops};
use moments_console::{Input, Inputs, Rom, Setup, StateHash};
use moments_indexer::{DEFAULT_MODEL, Updated, update};
use moments_library::{CorpusWriter, Library, Snapshot};
use moments_library_search::LibrarySearcher;
use moments_search::{Picture, Query, QueryPicture, Results, SearchError, Searcher, Step};
use moments_stored::Address;
use moments_tree::{CorpusId, MomentNumber, Origin};
use moments_vision::{Degradation, degrade};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use tempfile::TempDir;

const ROOMS: u32 = 4;
const STEPS: u32 = 6;

/// A walk through every room, made plain, then with a hat, then with a charm that is not drawn.
#[derive(Clone, Copy)]
pub struct Play {
    pub lap: u32,
    pub room: u32,
    pub step: u32,
}

impl Play {
    pub const COUNT: u32 = 3 * ROOMS * STEPS;

    pub fn of(number: u32) -> Self {
        Self {
            lap: (number - 1) / (ROOMS * STEPS),
            room: (number - 1) / STEPS % ROOMS,
            step: (number - 1) % STEPS,
        }
    }

    pub fn number(lap: u32, room: u32, step: u32) -> u32 {
        1 + (lap * ROOMS + room) * STEPS + step
    }

    pub fn picture(self, world: u64) -> RgbImage {
        let mut rng = ChaCha8Rng::seed_from_u64(100 * world + u64::from(self.room));
        let mut picture = RgbImage::from_pixel(256, 224, Rgb(rng.random()));
        let mut block = |x: u32, y: u32, width, height, colour| {
            imageops::replace(
                &mut picture,
                &RgbImage::from_pixel(width, height, Rgb(colour)),
                x.into(),
                y.into(),
            );
        };
        for _ in 0..40 {
            block(
                rng.random_range(0..256),
                rng.random_range(0..224),
                rng.random_range(8..48),
                rng.random_range(8..48),
                rng.random(),
            );
        }
        block(60 + 24 * self.step, 120, 16, 20, [0; 3]);
        block(64 + 24 * self.step, 124, 8, 12, [255; 3]);
        if self.lap == 1 {
            block(60 + 24 * self.step, 108, 16, 12, [255, 0, 0]);
        }
        picture
    }

    pub fn ram(self) -> Vec<u8> {
        vec![
            self.room as u8,
            u8::from(self.lap == 1),
            u8::from(self.lap == 2),
            self.step as u8,
        ]
    }
}

pub struct Fixture {
    pub library: Library,
    _folder: TempDir,
}

impl Fixture {
    pub fn empty() -> Self {
        let folder = TempDir::new().unwrap();
        Self {
            library: Library::lock(folder.path()).unwrap(),
            _folder: folder,
        }
    }

    /// One indexed game, and the id of its corpus.
    pub fn new() -> (Self, CorpusId) {
        let fixture = Self::empty();
        let corpus = fixture.crawl("Moth (USA)", 1, Play::COUNT);
        fixture.update();
        (fixture, corpus)
    }

    pub fn crawl(&self, stem: &str, world: u64, moments: u32) -> CorpusId {
        let mut file = include_bytes!("../../assets/demo/demo.sfc").to_vec();
        file[0x100..][..stem.len()].copy_from_slice(stem.as_bytes());
        let rom = Rom::load(&file).unwrap();
        let game = self.library.add_game(&rom, stem, None).unwrap();
        let origin = Origin {
            strategy: "drawn".into(),
            seed: world,
            movie: None,
        };
        let mut writer = CorpusWriter::open(&game, origin, Setup::of(&rom), b"").unwrap();
        for number in writer.tree().moments().len() as u32..=moments {
            let play = Play::of(number);
            let snapshot = Snapshot {
                hash: StateHash([0; 16]),
                picture: play.picture(world),
                ram: play.ram(),
                state: Vec::new(),
            };
            let inputs: Inputs = std::iter::repeat_n(Input::default(), 30).collect();
            writer
                .push(MomentNumber(number - 1), inputs, snapshot)
                .unwrap();
        }
        writer.commit(Vec::new()).unwrap();
        CorpusId::new(game.name(), writer.name())
    }

    pub fn update(&self) -> Updated {
        update(&self.library, None, &|_, _| true).unwrap()
    }

    pub fn search(&self, query: Query) -> Results {
        LibrarySearcher::open(&self.library)
            .unwrap()
            .search(query)
            .unwrap()
    }

    pub fn root(&self) -> Vec<u8> {
        fs::read(self.library.dir().join("index/root.bin")).unwrap()
    }

    /// A searcher that has been given nothing yet, and every file that it may ask for.
    pub fn searcher_and_files(&self) -> (Searcher, HashMap<Address, Vec<u8>>) {
        let entries = fs::read_dir(self.library.dir().join("index")).unwrap();
        let files = entries.map(|entry| fs::read(entry.unwrap().path()).unwrap());
        let files = files.map(|file| (Address::of(&file), file)).collect();
        (Searcher::new(&self.root()).unwrap(), files)
    }
}

pub fn screenshot(world: u64, number: u32) -> Query {
    let picture = Picture::File(degrade(
        &Play::of(number).picture(world),
        Degradation::Cropped,
        number.into(),
    ));
    Query {
        pictures: vec![QueryPicture {
            name: "shot".into(),
            picture,
            outline: None,
        }],
        ..Query::default()
    }
}

pub fn finish<T>(
    searcher: &mut Searcher,
    files: &HashMap<Address, Vec<u8>>,
    mut call: impl FnMut(&mut Searcher) -> Result<Step<T>, SearchError>,
) -> T {
    loop {
        match call(searcher).unwrap() {
            Step::Done(value) => return value,
            Step::Need(needed) => needed
                .iter()
                .for_each(|file| searcher.supply(*file, &files[file]).unwrap()),
        }
    }
}

pub fn top(results: &Results) -> u32 {
    results.scenes[0].best.moment.number.0
}

/// The same network in another file: ONNX's `doc_string` field appended.
pub fn another_model() -> Vec<u8> {
    [DEFAULT_MODEL, b"\x32\x03new"].concat()
}
