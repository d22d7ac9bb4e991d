use moments_level::{Area, End, Jump, Level, Recipe, SEGMENT_COLUMNS, Tile, wicklight_rooms};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use crate::*;

fn level(rows: &[&str]) -> Level {
    let sky = "-".repeat(rows[0].len());
    Level::read([&[&*sky], rows].concat().join("\n").as_bytes()).unwrap()
}

fn crosses(rows: &[&str], jump: &str) -> bool {
    cross(&level(rows), jump.parse().unwrap()).is_some()
}

fn similarity(a: &Level, b: &Level) -> f32 {
    Silhouette::of(a).similarity(&Silhouette::of(b))
}

fn shipped() -> Model {
    Model::load(SHIPPED_MODEL).unwrap()
}

fn style(title: &str) -> End {
    End::Styles(vec![(title.into(), 1)])
}

fn recipe(ends: [End; 2], position: u8) -> Recipe {
    Recipe {
        ends,
        position,
        sample: 0,
        segments: 1,
        area: Area::Woods,
    }
}

#[test]
fn the_agent_walks_where_it_can_and_jumps_where_it_must() {
    let marked = |rows| {
        let level = level(rows);
        level
            .with_path(&cross(&level, "3x5".parse().unwrap()).unwrap().path)
            .rows()
    };
    assert_eq!(
        marked(&["--o---", "XXXXXX"])[12..],
        ["------", "PPoPPP", "XXXXXX"]
    );
    let over_a_gap = marked(&["XXXX--XXXX"]);
    assert_eq!(&over_a_gap[13][..6], "PPPP--");
    let is_leapt = |x: usize| over_a_gap[..13].iter().any(|row| &row[x..=x] == "P");
    assert_eq!([0, 4, 5].map(is_leapt), [false, true, true]);
}

#[test]
fn a_jump_decides_which_gaps_and_walls_are_crossed() {
    let gap = |tiles| format!("XXX{}XXX", "-".repeat(tiles));
    assert_eq!(
        [4, 5, 8, 9].map(|tiles| crosses(&[&gap(tiles)], "3x5")),
        [true, false, false, false]
    );
    assert_eq!(
        [4, 5, 8, 9].map(|tiles| crosses(&[&gap(tiles)], "4x9")),
        [true, true, true, false]
    );
    let wall = |tiles| [vec!["----X---"; tiles], vec!["XXXXXXXX"]].concat();
    assert_eq!(
        [3, 4, 5].map(|tiles| crosses(&wall(tiles), "3x5")),
        [true, false, false]
    );
    assert_eq!(
        [3, 4, 5].map(|tiles| crosses(&wall(tiles), "4x9")),
        [true, true, false]
    );
}

#[test]
fn ladders_and_platforms_help_and_hazards_do_not() {
    assert!(crosses(
        &[vec!["---|X---"; 9], vec!["XXXXXXXX"]].concat(),
        "1x3"
    ));
    assert!(crosses(&["XXX---#---XXX"], "3x5"));
    assert!(!crosses(&["XXX---^---XXX"], "3x5"));
    assert!(!crosses(&["---vvvvvvv---", "XXXXXXXXXXXXX"], "3x5"));
}

#[test]
fn the_measures_have_their_stated_values() {
    let measures = Measures::of(&level(&["PoE-", "X-XX"]));
    let expected = [5.0 / 60.0, 0.175, 1.0 - 1.5 / 4.0, 1.0 / 60.0, 1.0 / 60.0];
    assert!(
        measures
            .values()
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() < 1e-6),
        "{measures:?}"
    );

    let straight = [(0, 13), (1, 13), (2, 13), (3, 13)];
    assert_eq!(
        path_distance(&level(&["-P--", "----", "P-PP", "XXXX"]), &straight),
        Some(2.0)
    );
    assert_eq!(path_distance(&level(&["XXXX"]), &straight), None);
}

#[test]
fn a_signature_tells_every_near_copy_and_few_others() {
    let (segments, mut rng) = (Game::wicklight().segments, ChaCha8Rng::seed_from_u64(1));
    let (mut near, mut far) = (0, 0);
    for segment in segments.iter().cycle().take(600) {
        let mut changed = segment.clone();
        for _ in 0..rng.random_range(0..8_u32).pow(2) {
            changed.columns[rng.random_range(0..32)][rng.random_range(0..15)] = Tile::Breakable;
        }
        let is_told = Signature::of(segment).is_near(&Signature::of(&changed));
        match similarity(segment, &changed) {
            NEAR_COPY.. => near += usize::from(is_told || panic!("{changed}")),
            ..0.6 => far += usize::from(!is_told || panic!("{changed}")),
            _ => {}
        }
    }
    assert!(near > 50 && far > 50, "{near} {far}");
}

#[test]
fn the_shipped_model_is_small_and_its_samples_are_varied_and_mostly_crossed() {
    let model = shipped();
    let samples = Vec::from_iter((0..100).map(|number| model.sample(7, number).unwrap()));
    assert!(SHIPPED_MODEL.len() < 3_000_000);
    assert_eq!(samples[3], model.sample(7, 3).unwrap());
    assert!(
        samples
            .windows(2)
            .all(|pair| similarity(&pair[0], &pair[1]) < NEAR_COPY)
    );
    assert!(
        samples
            .iter()
            .filter(|sample| cross(sample, model.greatest_jump()).is_some())
            .count()
            >= 90
    );
}

#[test]
fn a_mix_goes_from_one_level_to_the_other() {
    let rooms = wicklight_rooms();
    let [a, b] = [0, 16].map(|room| rooms[room].levels[0].part(0, SEGMENT_COLUMNS));
    let mixed = shipped().mix([&a, &b], 5).unwrap();
    for (step, near, far) in [(0, &a, &b), (4, &b, &a)] {
        assert!(
            similarity(&mixed[step], near) > similarity(&mixed[step], far).max(0.5),
            "{}",
            mixed[step]
        );
    }
}

#[test]
fn a_long_blend_is_crossed_with_a_blended_jump() {
    let (model, ends) = (shipped(), [style("Super Mario Bros."), style("Wicklight")]);
    for sample in 0..3 {
        let blend = model
            .blend(&Recipe {
                sample,
                segments: 8,
                ..recipe(ends.clone(), 50)
            })
            .unwrap();
        assert_eq!(
            blend.jump,
            Jump {
                height: 3.5,
                length: 7.0
            }
        );
        assert_eq!(blend.crossing.unwrap().path.last().unwrap().0, 255);
        assert!(
            !blend
                .level
                .segments()
                .any(|segment| model.may_be_copy(&segment))
        );
    }
}

#[test]
fn an_end_that_is_a_level_is_given_as_it_is_unless_it_is_a_copy() {
    let model = shipped();
    let own = wicklight_rooms()[0].levels[0].part(0, SEGMENT_COLUMNS);
    // Other games have stretches of bare floor.
    let floor = level(&[&"X".repeat(SEGMENT_COLUMNS)]);
    assert!(model.may_be_copy(&floor));
    for (end, is_kept) in [(own, true), (floor, false)] {
        let blend = model.blend(&recipe([style("Mega Man"), End::Level(end.clone())], 100));
        assert_eq!(
            blend.is_ok_and(|blend| similarity(&blend.level, &end) >= NEAR_COPY),
            is_kept
        );
    }
    assert_eq!(
        model
            .blend(&recipe([style("Pong"), style("Pong")], 0))
            .unwrap_err(),
        ModelError::NoStyle
    );
}
