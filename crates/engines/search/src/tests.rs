//! Routing, on small made-up shards.

use std::sync::Arc;

use moments_index::{
    Centroids, CorpusIndex, Edition, GameIndex, Member, PackEntry, Route, Routes, SearchIndex,
    Shard, ShardEntry, Vectors,
};
use moments_stored::{Address, Part, encode};
use moments_tree::MomentNumber;

use crate::budget::{Downloads, SMALL_FILES, StepBudget};
use crate::files::Files;
use crate::scope::Scope;

fn on_circle(degrees: f32) -> Vec<f32> {
    vec![degrees.to_radians().cos(), degrees.to_radians().sin()]
}

fn put(files: &mut Files, bytes: &[u8]) -> Part {
    files.insert(Address::of(bytes), bytes).unwrap();
    Address::of(bytes).into()
}

/// One corpus, with a shard and one centroid for each list of angles.
fn scope_of(shards: &[&[f32]], files: &mut Files) -> Scope {
    let unused = put(files, b"never decoded");
    let (mut entries, mut routes) = (Vec::new(), Vec::new());
    for angles in shards {
        let rows: Vec<_> = angles.iter().copied().map(on_circle).collect();
        let rows: Vec<_> = rows.iter().map(Vec::as_slice).collect();
        let (vectors, end) = (Vectors::new(2, rows.clone()), rows.len() as u32);
        routes.push(Route {
            centroids: Centroids::new(&[rows]),
            palettes: vectors.clone(),
        });
        let member = |row| Member {
            row,
            number: MomentNumber(row),
            frame: 0,
        };
        let shard = Shard {
            model: unused.file,
            vectors,
            members: (0..end).map(member).collect(),
            packs: vec![PackEntry {
                file: unused,
                end,
                landmark: MomentNumber::ROOT,
            }],
        };
        entries.push(ShardEntry {
            shard: put(files, &encode(&shard)),
            memory: unused,
            own: None,
        });
    }
    let corpus = CorpusIndex {
        transcript: None,
        name: "corpus".into(),
        moments: 2,
        altered: None,
        routes: put(files, &encode(&Routes(routes))),
        directory: unused,
        map: unused,
        own_model: None,
        shards: entries,
    };
    let game = GameIndex {
        name: "game".into(),
        rom: [0; 32],
        edition: Edition::parse("game"),
        memory_model: unused,
        corpora: vec![corpus],
    };
    Scope::shared(Arc::new(SearchIndex {
        text: None,
        model: unused.file,
        map: None,
        bundled: false,
        games: vec![game],
    }))
}

#[test]
fn a_shard_that_might_beat_the_best_match_is_scanned_too_and_no_other() {
    let mut files = Files::default();
    let mut scope = scope_of(&[&[25.0], &[-5.0, -70.0], &[120.0, 150.0]], &mut files);
    assert!(scope.load(&mut files).is_ok());
    let mut opened = |degrees, extra_shard_bytes| {
        let budget = StepBudget {
            shard_bytes: 0,
            extra_shard_bytes,
            ..SMALL_FILES.first
        };
        let mut downloads = Downloads::new(&SMALL_FILES);
        let open = scope.route(&mut files, &on_circle(degrees), &mut downloads, budget);
        Vec::from_iter(open.ok().unwrap().iter().map(|open| open.at.shard))
    };
    assert_eq!(opened(0.0, 1000), [0, 1]);
    assert_eq!(opened(0.0, 0), [0]);
    assert_eq!(opened(25.0, 1000), [0]);
}
