//! An index follows its library as games come, grow and change their names.

use std::fs;

use moments_indexer::{DEFAULT_MODEL, IndexError, Updated, adopt, model, repair, update, verify};

use crate::fixture::{Fixture, Play, another_model, screenshot, top};

#[test]
fn indexing_in_steps_embeds_only_what_is_new_and_ends_the_same() {
    let fixture = Fixture::empty();
    fixture.crawl("Moth (USA)", 1, 20);
    assert_eq!(
        fixture.update(),
        Updated {
            corpora: 1,
            moments: 21,
            transcribed: 21,
            ..Updated::default()
        }
    );
    fixture.crawl("Moth (USA)", 1, Play::COUNT);
    assert_eq!(
        fixture.update(),
        Updated {
            corpora: 1,
            moments: u64::from(Play::COUNT) - 20,
            transcribed: u64::from(Play::COUNT) + 1,
            ..Updated::default()
        }
    );
    assert_eq!(fixture.update(), Updated::default());

    let (at_once, _) = Fixture::new();
    let count = |fixture: &Fixture| {
        fs::read_dir(fixture.library.dir().join("index"))
            .unwrap()
            .count()
    };
    assert_eq!(
        (fixture.root(), count(&fixture)),
        (at_once.root(), count(&at_once))
    );
}

#[test]
fn a_new_model_takes_over_only_when_complete_and_resumes() {
    let (fixture, _) = Fixture::new();
    fixture.crawl("Newt", 2, 10);
    fixture.update();
    let (before, new) = (fixture.root(), another_model());
    let stopped = update(&fixture.library, Some(&new), &|done, total| done < total);
    assert!(matches!(stopped, Err(IndexError::Interrupted)));
    assert_eq!(fixture.root(), before);
    assert_eq!(top(&fixture.search(screenshot(1, 9))), 9);

    assert_eq!(
        update(&fixture.library, Some(&new), &|_, _| true).unwrap(),
        Updated {
            corpora: 1,
            moments: 11,
            ..Updated::default()
        }
    );
    assert_eq!(fixture.update(), Updated::default());
    assert_eq!(model(&fixture.library).unwrap(), new);
    assert_eq!(top(&fixture.search(screenshot(1, 9))), 9);
}

#[test]
fn any_damaged_file_is_named_and_rebuilt() {
    let fixture = Fixture::empty();
    fixture.crawl("Moth", 1, 4);
    fixture.update();
    let paths: Vec<_> = fs::read_dir(fixture.library.dir().join("index"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    for path in paths {
        let sound = fs::read(&path).unwrap();
        fs::write(&path, &sound[..sound.len() - 1]).unwrap();
        let errors = verify(&fixture.library);
        assert!(
            errors.len() == 1 && errors[0].to_string().contains(path.to_str().unwrap()),
            "{errors:?}"
        );
        repair(&fixture.library).unwrap();
        fixture.update();
        assert_eq!(fs::read(&path).unwrap(), sound);
    }
}

#[test]
fn a_renamed_game_is_not_embedded_again() {
    let (fixture, corpus) = Fixture::new();
    let game = fixture.library.game(&corpus.game).unwrap();
    fixture.library.rename(game.folder(), "hawk").unwrap();
    assert_eq!(fixture.update(), Updated::default());
    assert_eq!(
        fixture.search(screenshot(1, 9)).scenes[0].best.moment.game,
        "hawk"
    );
}

#[test]
fn a_merged_library_takes_over_the_vectors_and_equals_one_indexed_at_once() {
    let crawls = [("Moth", 1, 30), ("Moth", 3, 8), ("Newt", 2, 10)];
    let library_of = |crawls: &[(&str, u64, u32)]| {
        let fixture = Fixture::empty();
        for &(stem, world, moments) in crawls {
            fixture.crawl(stem, world, moments);
        }
        fixture.update();
        fixture
    };
    let (ours, source) = (library_of(&crawls[..1]), library_of(&crawls[1..]));
    for (stem, world, moments) in &crawls[1..] {
        ours.crawl(stem, *world, *moments);
    }
    let adopted = adopt(&ours.library, &source.library, &|_, _| true).unwrap();
    assert_eq!((adopted, ours.update()), Default::default());
    assert_eq!(ours.root(), library_of(&crawls).root());
    assert!(verify(&ours.library).is_empty());
}

#[test]
fn a_source_with_another_model_is_embedded_again_unless_the_library_is_new() {
    let source = Fixture::empty();
    source.crawl("Newt", 2, 10);
    update(&source.library, Some(&another_model()), &|_, _| true).unwrap();
    for (is_new, embedded, expected) in [
        (true, 0, another_model()),
        (false, 11, DEFAULT_MODEL.into()),
    ] {
        let ours = Fixture::empty();
        if !is_new {
            ours.crawl("Moth", 1, 3);
            ours.update();
        }
        ours.crawl("Newt", 2, 10);
        let adopted = adopt(&ours.library, &source.library, &|_, _| true).unwrap();
        assert_eq!(adopted.moments, embedded);
        assert!(model(&ours.library).unwrap() == expected);
    }
}
