//! A searcher that is handed its files step by step, as in the page.

use moments_index::Map;
use moments_indexer::{Models, update_with};
use moments_search::{Query, Step};
use moments_stored::decode;
use moments_tree::MomentNumber;

use crate::fixture::{Fixture, Play, another_model, finish, screenshot, top};

#[test]
fn the_answer_is_the_same_cold_and_warm_after_a_preview() {
    let (fixture, corpus) = Fixture::new();
    fixture.crawl("Newt", 2, Play::COUNT);
    fixture.update();
    let (mut searcher, files) = fixture.searcher_and_files();
    let query = Query {
        top: 1,
        ..screenshot(1, 9)
    };
    for _ in ["cold", "warm"] {
        let mut search = searcher.start(query.clone()).unwrap();
        let preview = finish(&mut searcher, &files, |searcher| {
            searcher.preview(&mut search)
        });
        let results = loop {
            let results = finish(&mut searcher, &files, |searcher| {
                searcher.advance(&mut search)
            });
            if search.wanted().is_empty() {
                break results;
            }
            for id in search.wanted() {
                let corpus = fixture.library.corpus(&id.game, &id.corpus).unwrap();
                search.show(
                    &id,
                    Some(&corpus.pngs(id.number.0..id.number.0 + 1).unwrap()[0]),
                );
            }
        };
        assert_eq!(results, fixture.search(query.clone()));
        let preview = preview.unwrap();
        assert!(!preview.matched.is_confident());
        assert_eq!(
            preview.scenes[0].best.moment.game,
            results.scenes[0].best.moment.game
        );

        let timeline = finish(&mut searcher, &files, |searcher| {
            searcher.timeline(&search, &corpus)
        });
        assert!(
            timeline
                .iter()
                .map(|point| point.number.0)
                .eq(0..=Play::COUNT)
        );
        let peak = timeline
            .iter()
            .max_by(|a, b| a.score.total_cmp(&b.score))
            .unwrap();
        assert_eq!(Play::of(peak.number.0).room, Play::of(9).room);
    }
}

#[test]
fn a_games_files_are_enough_offline_and_its_map_holds_its_moments() {
    let (fixture, corpus) = Fixture::new();
    fixture.crawl("Newt", 2, 10);
    fixture.update();
    let (mut searcher, mut files) = fixture.searcher_and_files();
    let kept = finish(&mut searcher, &files, |searcher| {
        searcher.files(&corpus.game)
    });
    assert!(kept.len() + 1 < files.len());
    files.retain(|file, _| kept.contains(file));

    let query = Query {
        scope: vec![corpus.clone()],
        more: vec![corpus.moment(MomentNumber(9))],
        ..screenshot(1, 9)
    };
    let mut search = searcher.start(query).unwrap();
    let best = finish(&mut searcher, &files, |searcher| {
        searcher.advance(&mut search)
    })
    .scenes
    .remove(0)
    .best;
    assert_eq!(best.moment.number.0, 9);
    let browsed = finish(&mut searcher, &files, |searcher| {
        searcher.browse(&corpus, 2)
    });
    assert!(browsed.len() == 2 && browsed[0].frame < browsed[1].frame);

    let map = searcher.index().corpus(&corpus).unwrap().map;
    let map: Map = decode(map.slice(&files[&map.file])).unwrap();
    assert!((map.points.iter().map(|point| point.number.0)).eq(0..=Play::COUNT));
    assert!(searcher.supply(kept[0], b"<!doctype html>").is_err());
}

#[test]
fn a_corpus_searched_alone_uses_its_own_model() {
    let (fixture, corpus) = Fixture::new();
    fixture.crawl("Newt", 2, 3);
    let new = another_model();
    update_with(
        &fixture.library,
        &Models {
            own: Some((corpus.clone(), &new)),
            ..Models::default()
        },
        &|_, _| true,
    )
    .unwrap();
    let (mut searcher, files) = fixture.searcher_and_files();
    let own = searcher.index().corpus(&corpus).unwrap().own_model.unwrap();
    for (scope, model) in [(Vec::new(), searcher.index().model), (vec![corpus], own)] {
        let mut search = searcher
            .start(Query {
                scope,
                ..screenshot(1, 9)
            })
            .unwrap();
        let Ok(Step::Need(first)) = searcher.advance(&mut search) else {
            panic!("no model is loaded yet");
        };
        assert!(first.contains(&model));
        assert_eq!(
            top(&finish(&mut searcher, &files, |searcher| searcher
                .advance(&mut search))),
            9
        );
    }
}
