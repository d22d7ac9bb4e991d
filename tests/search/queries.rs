//! What each kind of query finds.

use moments_library_search::{LibrarySearchError, LibrarySearcher};
use moments_search::{Analogy, Query, Scoring, Selection};
use moments_tree::{MomentId, MomentNumber};

use crate::fixture::{Fixture, Play, screenshot, top};

#[test]
fn a_cropped_frame_is_found_to_the_sprite_and_an_absent_game_is_not() {
    let (fixture, _) = Fixture::new();
    for number in [
        Play::number(0, 0, 2),
        Play::number(1, 2, 4),
        Play::number(0, 3, 5),
    ] {
        let results = fixture.search(screenshot(1, number));
        assert_eq!(
            (top(&results), results.matched.is_confident()),
            (number, true)
        );
        let absent = fixture.search(screenshot(2, number));
        assert!(!absent.matched.is_confident() && !absent.scenes.is_empty());
    }
}

#[test]
fn editions_fold_into_one_scene_and_other_titles_do_not() {
    let (fixture, _) = Fixture::new();
    fixture.crawl("Moth (Japan) (Rev 1)", 1, 1);
    fixture.crawl("Moth Two", 1, 1);
    fixture.update();
    let results = fixture.search(screenshot(1, 1));
    let mut scenes: Vec<Vec<&str>> = (results.scenes[..2].iter())
        .map(|scene| {
            let mut games: Vec<&str> = [&scene.best]
                .into_iter()
                .chain(&scene.others)
                .map(|hit| &*hit.moment.game)
                .collect();
            games.sort_unstable();
            games.dedup();
            games
        })
        .collect();
    scenes.sort();
    assert_eq!(
        scenes,
        [vec!["moth-japan-rev-1", "moth-usa"], vec!["moth-two"]]
    );
}

#[test]
fn memory_separates_what_the_screen_cannot() {
    let (fixture, corpus) = Fixture::new();
    let moment = |lap, room, step| corpus.moment(MomentNumber(Play::number(lap, room, step)));
    let shot = screenshot(1, Play::number(0, 1, 3));
    assert_eq!(Play::of(top(&fixture.search(shot.clone()))).lap, 0);
    let marked = Query {
        more: vec![moment(2, 1, 0)],
        less: vec![moment(0, 1, 0)],
        ..shot
    };
    let found = Play::of(top(&fixture.search(marked)));
    assert_eq!((found.lap, found.room), (2, 1));

    let analogy = Analogy {
        a: moment(0, 0, 1),
        b: moment(1, 0, 1),
        c: moment(0, 2, 1),
        alpha: 1.0,
    };
    let found = Play::of(top(&fixture.search(Query {
        analogy: Some(analogy),
        ..Query::default()
    })));
    assert_eq!((found.lap, found.room), (1, 2));

    let ram = Some(
        Play {
            lap: 2,
            room: 3,
            step: 0,
        }
        .ram(),
    );
    let found = Play::of(top(&fixture.search(Query {
        ram,
        ..Query::default()
    })));
    assert_eq!((found.lap, found.room), (2, 3));
}

#[test]
fn rejected_scenes_drop_out_and_the_match_stays_first_until_it_is_rejected() {
    let (fixture, _) = Fixture::new();
    let shot = screenshot(1, Play::number(0, 1, 3));
    let before = fixture.search(shot.clone());
    let [matched, second, third] = [0, 1, 2].map(|place| &before.scenes[place].best.moment);
    let marked = |more: &[&MomentId], less: &[&MomentId]| {
        let results = fixture.search(Query {
            more: more.iter().copied().cloned().collect(),
            less: less.iter().copied().cloned().collect(),
            ..shot.clone()
        });
        let mut hits =
            (results.scenes.iter()).flat_map(|of| [&of.best].into_iter().chain(&of.others));
        assert!(hits.all(|hit| !less.contains(&&hit.moment)));
        let first = Play::of(top(&results));
        ((first.room, first.step), results.matched.is_confident())
    };
    assert_eq!(marked(&[], &[second]), ((1, 3), true));
    assert_eq!(marked(&[], &[second, third]), ((1, 3), true));
    assert_eq!(marked(&[third], &[second]), ((1, 3), true));
    assert_ne!(marked(&[], &[matched]).0, (1, 3));
}

#[test]
fn a_selection_limits_every_result_and_is_a_query_by_itself() {
    let (fixture, corpus) = Fixture::new();
    fixture.crawl("Newt", 2, 10);
    fixture.update();
    let mut searcher = LibrarySearcher::open(&fixture.library).unwrap();
    let mut among = |query: Query, holds: fn(Play) -> bool| {
        let selected = (0..=Play::COUNT).map(|number| number > 0 && holds(Play::of(number)));
        let selection = Selection::from([(corpus.clone(), selected.collect())]);
        let results = searcher.search_among(query, selection)?;
        for scene in &results.scenes {
            for hit in [&scene.best].into_iter().chain(&scene.others) {
                assert!(hit.moment.game == corpus.game && holds(Play::of(hit.moment.number.0)));
            }
        }
        Ok::<_, LibrarySearchError>(top(&results))
    };
    // The charm is not drawn, so the first lap has the same picture.
    let shot = screenshot(1, Play::number(0, 1, 3));
    assert_eq!(
        among(shot.clone(), |play| play.lap == 2).unwrap(),
        Play::number(2, 1, 3)
    );
    let like = Query {
        moments: vec![corpus.moment(MomentNumber(Play::number(0, 1, 3)))],
        ..Query::default()
    };
    assert_eq!(Play::of(among(like, |play| play.lap == 1).unwrap()).room, 1);
    let alone = among(Query::default(), |play| play.lap > 0 && play.room == 2);
    assert_eq!(alone.unwrap(), Play::number(1, 2, 0));
    let error = among(shot, |_| false).unwrap_err();
    assert_eq!(error.to_string(), "no moment satisfies the filter");
}

#[test]
fn a_searcher_scores_with_the_coefficients_that_it_is_given() {
    let (fixture, _) = Fixture::new();
    let mut searcher = LibrarySearcher::open(&fixture.library).unwrap();
    let scoring = Scoring {
        gradient_weight: 0.2,
        confidence_threshold: 2.0,
        ..Scoring::DEFAULT
    };
    searcher.set_scoring(scoring);
    searcher.go_by_thumbnails();
    let results = searcher.search(screenshot(1, 9)).unwrap();
    assert_eq!((top(&results), results.matched.is_confident()), (9, false));

    let comparisons = searcher.comparisons(screenshot(1, 9)).unwrap();
    let scores = comparisons
        .iter()
        .map(|(_, features)| scoring.score(features));
    let best = scores.fold(0.0, f32::max);
    assert_eq!(results.scenes[0].best.score, best);
    assert!(fixture.search(screenshot(1, 9)).scenes[0].best.score > best);
}
