//! What users stored with a release must open in every later one. Each folder of `tests/stored`
//! holds what one format version wrote of a library and a site, and is laid over those before it.

use std::{collections::BTreeSet, fs, path::Path};

use moments_bot::{SiteBots, Source, Statistic};
use moments_console::Rom;
use moments_index::SearchIndex;
use moments_library::{Library, files};
use moments_site::{About, Atlas, CATALOG, Catalog, CorpusManifest, KeyframePack, PicturePack};
use moments_stored::{Part, Stored};
use moments_tree::{MomentId, MomentTree};
use serde::Deserialize;
use serde_json::Value;

use crate::{altered::hits, sandbox::Sandbox};

/// The folders that change the first library or its site.
const VERSIONS: [&str; 6] = ["v1", "v2", "v3", "v4", "v5", "v7"];

/// The sweep's two values, which are all the altered moments of the samples.
const ALTERED: [&str; 2] = [
    "wicklight/sweep-715f616f01/2",
    "wicklight/sweep-715f616f01/3",
];

/// What `sha256sum` gives for each game's ROM file, in order of name.
const DUMPS: [&str; 2] = [
    "1414c28e6e4c0706453c1adf13a60f76f57baa6c9e839b37ca46ea275cae2faa",
    "cafb63acf14cf6beec49577936e65c9efd76e8bd39fd5af00bc0325ff67a8e9d",
];

/// A line of `moments.jsonl`: what `list` and `replay` said of a moment.
#[derive(Deserialize)]
struct Recorded {
    id: MomentId,
    frame: u32,
    variables: Value,
    state_hash: String,
}

fn open(version: &str) -> (Sandbox, Vec<Recorded>) {
    let place = VERSIONS.iter().position(|known| *known == version).unwrap();
    open_layers(&VERSIONS[..=place])
}

fn open_layers(layers: &[&str]) -> (Sandbox, Vec<Recorded>) {
    let sandbox = Sandbox::new();
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/stored");
    for layer in layers {
        sandbox.take(&stored.join(layer));
    }
    let lines = fs::read_to_string(sandbox.path("moments.jsonl")).unwrap();
    let moments = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    (sandbox, moments.collect())
}

fn fetch<T: Stored>(sandbox: &Sandbox, part: Part) -> T {
    let file = sandbox.read(&format!("site/data/{}", part.file.file_name()));
    part.file.check(&file).unwrap();
    moments_stored::decode(part.slice(&file)).unwrap()
}

fn assert_library_has(sandbox: &Sandbox, moments: &[Recorded]) {
    let listed = sandbox.moments("");
    let library = Library::open(&sandbox.path("library")).unwrap();
    for Recorded {
        id,
        frame,
        variables,
        state_hash,
    } in moments
    {
        let moment = listed
            .iter()
            .find(|moment| moment["id"] == id.to_string())
            .unwrap();
        assert!(
            moment["frame"] == *frame && moment["variables"] == *variables,
            "{id}"
        );
        assert_eq!(
            moment["altered"],
            ALTERED.contains(&&*id.to_string()),
            "{id}"
        );
        let corpus = library.corpus(&id.game, &id.corpus).unwrap();
        assert_eq!(
            corpus.replay(id.number).unwrap().state_hash().to_string(),
            *state_hash,
            "{id}"
        );
    }
}

fn assert_site_has(sandbox: &Sandbox, moments: &[Recorded]) {
    let catalog: Catalog = files::read(&sandbox.path("site/data").join(CATALOG)).unwrap();
    let library = Library::open(&sandbox.path("library")).unwrap();
    let mut from_keyframes = 0;
    for Recorded { id, state_hash, .. } in moments {
        let (game, corpus) = catalog.corpus(&id.game, &id.corpus).unwrap();
        let rom: Rom = library.game(&game.name).unwrap().rom().unwrap();
        let tree: MomentTree = fetch(sandbox, corpus.tree);
        let manifest: CorpusManifest = fetch(sandbox, corpus.manifest);
        let keyframe = (manifest.keyframe_before(&tree, id.number)).map(|(start, pack)| {
            fetch::<KeyframePack>(sandbox, pack)
                .open(&rom, start)
                .unwrap()
        });
        from_keyframes += usize::from(keyframe.is_some());

        let mut console =
            moments_replay::replay(&tree, &rom, keyframe.as_ref(), id.number).unwrap();
        assert_eq!(console.state_hash().to_string(), *state_hash, "{id}");
        let pictures: PicturePack = fetch(sandbox, manifest.picture_pack(id.number).unwrap());
        let picture = image::load_from_memory(pictures.png(id.number).unwrap()).unwrap();
        assert!(picture.into_rgb8() == console.picture(), "{id}");
    }
    assert!(from_keyframes > 0);
}

/// The site's catalog, and the roots of the library's index and of the site's.
fn entry_files(sandbox: &Sandbox) -> (Catalog, [SearchIndex; 2]) {
    let catalog: Catalog = files::read(&sandbox.path("site/data").join(CATALOG)).unwrap();
    let of_library = files::read(&sandbox.path("library/index/root.bin")).unwrap();
    let of_site = fetch(sandbox, catalog.search.into());
    (catalog, [of_library, of_site])
}

/// Checks all that version 1 had, and that what version 2 added is either right or unknown.
fn assert_entry_files(sandbox: &Sandbox, knows_more: bool) {
    let corpora = [
        ("backdrop/attract-64ed88d1a8", 2, vec![]),
        ("backdrop/explore-5d8315b89f", 12, vec![]),
        ("wicklight/explore-5fa8e211b2", 43, vec![]),
        ("wicklight/movie-df794b45e6", 28, vec![]),
        ("wicklight/sweep-715f616f01", 4, vec![2, 3]),
    ];
    let (catalog, roots) = entry_files(sandbox);
    for root in &roots {
        assert_eq!(root.corpora().count(), corpora.len());
        for (id, (name, moments, altered)) in root.corpora().zip(&corpora) {
            let entry = root.corpus(&id).unwrap();
            let (game, corpus) = catalog.corpus(&id.game, &id.corpus).unwrap();
            assert_eq!(id.to_string(), *name);
            assert_eq!([entry.moments, corpus.moments], [*moments; 2], "{id}");
            assert_eq!(root.game(&id.game).unwrap().rom, game.rom_hash.0);
            let numbers = (entry.altered.as_ref())
                .map(|altered| Vec::from_iter(altered.ranges().iter().cloned().flatten()));
            assert_eq!(numbers.as_ref(), knows_more.then_some(altered), "{id}");
        }
    }
    assert_eq!(roots.map(|root| root.map.is_some()), [false, true]);

    let games = catalog.games.iter().map(|game| {
        let names = (
            &*game.name,
            game.aliases.join(" "),
            &*game.title,
            game.platform.id,
        );
        (names, !game.rom.is_empty(), game.variables.len())
    });
    let expected = [
        (("backdrop", "".into(), "backdrop", "nes"), false, 0),
        (("wicklight", "demo".into(), "Wicklight", "snes"), true, 13),
    ];
    assert_eq!(Vec::from_iter(games), expected);
    for (game, dump) in catalog.games.iter().zip(DUMPS) {
        let found = game.dump_sha256.map(|hash| hash.to_string());
        assert_eq!(found.as_deref(), knows_more.then_some(dump));
    }
    let cover = &catalog.game("wicklight").unwrap().cover;
    assert_eq!(cover.is_some(), knows_more);
}

#[test]
fn catalogs_and_index_roots_of_every_version_are_read_whole() {
    for (number, (sandbox, _)) in (1..).zip(VERSIONS.map(open)) {
        let versions =
            ["site/data/catalog.bin", "library/index/root.bin"].map(|file| sandbox.read(file)[4]);
        assert_eq!(
            versions,
            [[1, 1], [2, 2], [2, 2], [2, 3], [3, 3], [4, 3]][number - 1]
        );
        assert_entry_files(&sandbox, number > 1);
    }
}

#[test]
fn packs_of_every_version_give_the_same_ram_and_keyframes() {
    let packs = |(sandbox, _): (Sandbox, _)| {
        let library = Library::open(&sandbox.path("library")).unwrap();
        let corpus = library.corpus("wicklight", "movie-df794b45e6").unwrap();
        let versions = ["ram", "keyframes"].map(|stem| {
            sandbox.read(&format!(
                "library/games/wicklight/movie-df794b45e6/{stem}-00000.bin"
            ))[4]
        });
        // This reports a pack that differs from the replay.
        sandbox.json("verify");
        (versions, corpus.rams(0..28).unwrap())
    };
    let [first, _, third, ..] = VERSIONS.map(open).map(packs);
    assert_eq!([first.0, third.0], [[1, 1], [2, 2]]);
    assert!(first.1 == third.1);
}

#[test]
fn a_root_of_version_1_learns_its_altered_moments_without_embedding_again() {
    let (sandbox, _) = open("v1");
    let mut before = sandbox.files("library");
    assert_eq!(sandbox.json("index")["moments"], 0);
    let mut after = sandbox.files("library");
    assert_ne!(
        before.remove("index/root.bin"),
        after.remove("index/root.bin")
    );
    before.retain(|name, hash| after.get(name) != Some(hash));
    assert_eq!(before, [].into());

    sandbox.json("publish site/data --data-only");
    assert_entry_files(&sandbox, true);
}

#[test]
fn an_old_library_gains_its_text_by_indexing_and_a_stored_text_index_is_read() {
    let (old, _) = open("v1");
    assert!(
        old.error("search --text options")
            .contains("`moments index`")
    );
    assert_eq!(old.json("index")["transcribed"], 89);
    for sandbox in [old, open("v4").0] {
        let answer = sandbox.json("search --text new_game");
        assert_eq!(answer["results"][0]["text"], "NEW GAME OPTIONS");
        assert_eq!(answer["results"][0]["game"], "wicklight");
    }
}

#[test]
fn stored_bots_and_their_statistics_are_read_from_a_library_and_a_site() {
    let (sandbox, _) = open("v5");
    let found = sandbox.json("bots find right=500 --game wicklight");
    assert_eq!(found["results"][0]["bot"], "library/bots/runner.toml");
    let catalog: Catalog =
        moments_stored::decode(&sandbox.read(&format!("site/data/{CATALOG}"))).unwrap();
    let site: SiteBots = fetch(&sandbox, catalog.bots.unwrap().into());
    let bot = Source::read(&site.bots[0].text).unwrap().bot;
    let presses = site.measurements[0]
        .of(&bot)
        .unwrap()
        .get(Statistic::Presses);
    assert_eq!(
        found["results"][0]["statistics"]["presses"],
        Value::from(presses)
    );
}

#[test]
fn search_tells_the_altered_moments_of_a_stored_library_without_writing_to_it() {
    for (sandbox, moments) in VERSIONS.map(open) {
        sandbox.json(&format!("replay {} --png query.png", ALTERED[0]));
        let before = sandbox.files("library");
        let answer = sandbox.json("search query.png");
        assert_eq!(sandbox.files("library"), before);
        assert_eq!(answer["results"][0]["id"], ALTERED[0]);
        for hit in hits(&answer) {
            let id = hit["id"].as_str().unwrap();
            let recorded = moments.iter().find(|moment| moment.id.to_string() == id);
            assert_eq!(hit["variables"], recorded.unwrap().variables, "{id}");
            assert_eq!(hit["altered"], ALTERED.contains(&id), "{id}");
        }
    }
}

#[test]
fn stored_libraries_are_sound_and_replay_to_their_hashes() {
    for (sandbox, moments) in VERSIONS.map(open) {
        assert_eq!(sandbox.json("verify")["moments"], moments.len());
        assert_library_has(&sandbox, &moments);

        let id = &moments
            .iter()
            .rfind(|moment| moment.id.game == "wicklight")
            .unwrap()
            .id;
        let by_alias = format!("demo/{}/{}", id.corpus, id.number);
        assert_eq!(
            sandbox.json(&format!("replay {by_alias} --png query.png"))["id"],
            id.to_string()
        );
        let found = sandbox.json("search query.png");
        assert!(found["confident"] == true && found["results"][0]["game"] == "wicklight");
    }
}

#[test]
fn a_finished_command_of_version_1_changes_nothing_and_a_larger_budget_adds_a_corpus() {
    let (sandbox, moments) = open("v2");
    let files = sandbox.files("library/games");
    let command = "crawl wicklight --frames 1200";
    let report = sandbox.json(command);
    assert_eq!(report["corpus"], "explore-5fa8e211b2");
    assert_eq!(report["new_moments"], 0);
    assert_eq!(report["recrawl_with_revision"], 2);
    assert_eq!(sandbox.files("library/games"), files);

    for command in [
        &format!("{command} --revision 2"),
        "crawl wicklight --frames 9000",
    ] {
        let sandbox = sandbox.copy();
        let report = sandbox.json(command);
        assert_ne!(report["corpus"], "explore-5fa8e211b2");
        let after = sandbox.files("library/games");
        assert!(files.iter().all(|(name, file)| after[name] == *file));
    }
    assert_library_has(&sandbox, &moments);
}

#[test]
fn a_stored_gba_library_replays_with_our_bios_and_with_its_own() {
    let (sandbox, moments) = open_layers(&["v6/rover"]);
    assert_eq!(sandbox.json("verify")["moments"], 12);
    assert_library_has(&sandbox, &moments);
}

#[test]
fn stored_coprocessors_a_hack_and_second_revisions_replay() {
    let (sandbox, moments) = open_layers(&["v7/cartridges"]);
    assert_eq!(sandbox.json("verify")["moments"], 35);
    assert_library_has(&sandbox, &moments);
    assert_site_has(&sandbox, &moments);
    sandbox.json("publish site/data --data-only");
    assert_site_has(&sandbox, &moments);
}

#[test]
fn a_stored_identity_and_exhibit_are_published_as_they_were() {
    let (sandbox, _) = open("v7");
    let (stored, _) = entry_files(&sandbox);
    let atlas: Atlas = fetch(&sandbox, stored.games[1].atlas.unwrap().into());
    assert_eq!(atlas.places.len(), 7);
    let about: About = fetch(&sandbox, stored.identity.about.unwrap().into());
    assert_eq!(about.text, "Games, kept **as they were played**.");
    assert_eq!(stored.identity.featured[0].name, "first-steps");

    sandbox.json("publish again --data-only");
    let again: Catalog = files::read(&sandbox.path("again").join(CATALOG)).unwrap();
    assert_eq!(again.identity, stored.identity);
}

#[test]
fn stored_sites_replay_to_their_hashes() {
    for (sandbox, moments) in VERSIONS.map(open) {
        assert_site_has(&sandbox, &moments);
    }
}

#[test]
fn a_stored_library_grows_and_is_published_over_its_stored_site() {
    for (sandbox, moments) in VERSIONS.map(open) {
        sandbox.json("add demo.sfc --frames 3000");
        assert!(sandbox.moments("").len() > moments.len());
        sandbox.json("publish site/data --data-only");
        assert_library_has(&sandbox, &moments);
        assert_site_has(&sandbox, &moments);
    }
}

#[test]
fn the_demos_published_moments_replay_to_their_hashes() {
    let sandbox = Sandbox::new();
    let published = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../prebuilt-indexes");
    for entry in fs::read_dir(published).unwrap().map(Result::unwrap) {
        let name = format!("site/data/{}", entry.file_name().display());
        sandbox.write(&name, fs::read(entry.path()).unwrap());
    }
    let catalog: Catalog = files::read(&sandbox.path("site/data").join(CATALOG)).unwrap();
    let rom = Rom::load(&sandbox.read("demo.sfc")).unwrap();
    let mut corpora = Vec::new();
    for corpus in &catalog.game("demo").unwrap().corpora {
        let tree: MomentTree = fetch(&sandbox, corpus.tree);
        let manifest: CorpusManifest = fetch(&sandbox, corpus.manifest);
        // A replay checks every moment on its way, so the ends of the branches cover the tree.
        let parents: BTreeSet<_> = tree.moments().iter().filter_map(|of| of.parent).collect();
        for end in tree.numbers().filter(|number| !parents.contains(number)) {
            moments_replay::replay(&tree, &rom, None, end).unwrap();
        }
        for (numbers, pack) in &manifest.keyframes {
            let pack: KeyframePack = fetch(&sandbox, *pack);
            for &number in numbers {
                let keyframe = pack.open(&rom, number).unwrap();
                moments_replay::replay(&tree, &rom, Some(&keyframe), number).unwrap();
            }
        }
        let last = tree.moments().last().unwrap().hash;
        corpora.push(format!(
            "{}/{} {last}",
            corpus.name,
            tree.moments().len() - 1
        ));
    }
    assert_eq!(
        corpora,
        [
            "attract-1ca337edd0/108 68e73c1a657d4f86b241679f7171b131",
            "explore-5fa8e211b2/292 e2eece0f9219ed10226bdc30d9b85470",
            "movie-c2586b172f/842 8ba2b406bf2f985e9f5d19a0c0812aee"
        ]
    );
}
