use std::sync::Arc;

use image::{Rgb, RgbImage};
use moments_console::{Buttons, Platform, Rom, Setup};
use moments_tree::Variable;

use crate::*;

const RUNNER: &str = r#"
start = "run"

[states.run]
press = "right"

[states.jump]
press = "Right+B"

[[edges]]
from = "run"
to = "jump"
when = "time > 2 and health > 0"

[[edges]]
from = "jump"
to = "run"
when = "time >= 2"
"#;

const NESTED: &str = r#"
start = "work"
states.work.machine = "steps"
states.rest.press = ""
edges = [{ from = "work", to = "rest", when = "done or gain.health < 0" }]

[machines.steps]
start = "one"
states.one.sequence = "a 2, 1"
states.two.sequence = "b 2"
edges = [{ from = "one", to = "two", when = "done >= 2" }]
"#;

fn bot(text: &str) -> Bot {
    Source::read(text).unwrap().bot
}

fn shelf() -> Vec<Bot> {
    shipped().iter().map(|file| bot(&file.text)).collect()
}

fn team(text: &str, variables: &[Variable], seed: u64) -> Team {
    let rom = Rom::load(include_bytes!("../../../../assets/demo/demo.sfc")).unwrap();
    let program = Program::new(&bot(text), Platform::Snes, variables).unwrap();
    Team::new(&[Arc::new(program)], &Setup::of(&rom), seed, 0)
}

/// What a bot presses while `health` has these values.
fn play(text: &str, healths: &[u8]) -> String {
    let mut team = team(text, &[Variable::new("health", 0)], 0);
    sequence_text(&Vec::from_iter(
        healths.iter().map(|health| team.press(&[*health]).pads[0]),
    ))
}

fn error(text: &str) -> String {
    let source = Source::read(text).map_err(|error| error.to_string());
    let faults = |of: Source| {
        of.locate(&Program::new(&of.bot, Platform::Nes, &[]).unwrap_err()[0])
            .to_string()
    };
    source.map_or_else(|error| error, faults)
}

#[test]
fn the_first_edge_that_holds_is_taken_and_time_counts_frames_in_the_state() {
    assert_eq!(
        play(RUNNER, &[1; 9]),
        "right 3, b right 2, right 3, b right 1"
    );
    assert_eq!(play(RUNNER, &[0, 0, 0, 0, 0, 1]), "right 5, b right 1");
}

#[test]
fn a_machine_is_done_at_its_last_state_and_an_outer_edge_interrupts_it() {
    assert_eq!(play(NESTED, &[5; 20]), "a 2, 1, a 2, 1, b 2");
    assert_eq!(play(NESTED, &[5, 5, 5, 5, 4, 4, 4, 4, 4]), "a 2, 1, a 1");
}

#[test]
fn edges_that_always_hold_take_one_frame_each() {
    let circle = RUNNER.replace("when", "# when");
    assert_eq!(play(&circle, &[1; 3]), "b right 1, right 1, b right 1");
}

#[test]
fn a_variable_keeps_its_name_against_every_sensor_but_time() {
    let variables = [Variable::new("time", 0), Variable::new("chance", 1)];
    let text = RUNNER.replace("health > 0", "game.time == 7 and chance == 9 and [2] == 4");
    let mut team = team(&text, &variables, 0);
    let pressed = [0; 4].map(|_| team.press(&[7, 9, 4]).pads[0]);
    assert_eq!(sequence_text(&pressed), "right 3, b right 1");
}

#[test]
fn chance_follows_the_seed_and_its_odds() {
    let text = RUNNER
        .replace("time > 2 and health > 0", "chance < 0.1")
        .replace("time >= 2", "");
    let jumps = |seed| {
        let mut team = team(&text, &[], seed);
        Vec::from_iter((0..11_000).filter(|_| team.press(&[]).pads[0].contains(Buttons::B)))
    };
    assert!((900..1100).contains(&jumps(1).len()));
    assert!(jumps(1) == jumps(1) && jumps(1) != jumps(2));
}

#[test]
fn only_a_bot_that_looks_needs_pictures_and_still_counts_equal_ones() {
    assert!(!team(RUNNER, &[Variable::new("health", 0)], 0).needs_pictures());
    let mut team = team(
        &RUNNER.replace("time > 2 and health > 0", "still >= 2"),
        &[],
        0,
    );
    assert!(team.needs_pictures());
    let pressed = [1, 2, 3, 3, 3, 3].map(|shade| {
        let input = team.press(&[]);
        team.see(RgbImage::from_pixel(8, 8, Rgb([shade; 3])));
        input.pads[0]
    });
    assert_eq!(sequence_text(&pressed), "right 5, b right 1");
}

#[test]
fn a_bad_file_names_its_line_and_cause() {
    for (from, to, expected) in [
        (
            "\"Right+B\"",
            "\"jump\"",
            "line 8: there is no button \"jump\"",
        ),
        (
            "to = \"jump\"",
            "to = \"fly\"",
            "line 12: this machine has no state \"fly\"",
        ),
        (
            "press = \"right\"",
            "pres = \"right\"",
            "line 5: unknown field `pres`",
        ),
        (
            "press = \"right\"",
            "sequence = \"right\"",
            "line 5: the hold \"right\" must end in its frames",
        ),
        (
            "press = \"right\"",
            "machine = \"m\"",
            "line 5: there is no machine \"m\"",
        ),
        ("and health > 0", "and", "line 13: expected a variable"),
        (
            "start = \"run\"",
            "",
            "line 1: this machine has no start state",
        ),
        ("health", "lives", "line 13: "),
    ] {
        for text in [
            RUNNER.into(),
            format!("\u{feff}{}", RUNNER.replace('\n', "\r\n")),
        ] {
            let error = error(&text.replace(from, to));
            assert!(error.starts_with(expected), "{error}");
        }
    }
}

#[test]
fn cycles_and_machines_that_multiply_are_refused() {
    let cycle = NESTED.replace(
        "states.two.sequence = \"b 2\"",
        "states.two.machine = \"steps\"",
    );
    assert!(error(&cycle).contains("line 10: the machine \"steps\" is nested in itself"));
    let chain = |depth: usize, width: usize| {
        let states = |next| {
            String::from_iter(
                (0..width).map(|state| format!("states.s{state}.machine = \"m{next}\"\n")),
            )
        };
        let machines = (0..depth).map(|level| format!("{}[machines.m{level}]\n", states(level)));
        String::from_iter(machines)
    };
    assert!(error(&chain(7, 50)).contains("at most 256 states"));
    assert!(error(&chain(9, 1)).contains("at most 8 deep"));
}

#[test]
fn every_shipped_bot_is_finished_distinct_and_reads_back_as_written() {
    let (shelf, mut cases) = (shelf(), CaseBase::default());
    assert!(shelf.len() >= 40);
    shelf.iter().for_each(|bot| cases.add(bot));
    for (place, (file, own)) in shipped().iter().zip(&shelf).enumerate() {
        assert!(
            own.faults().is_empty() && !own.about.is_empty(),
            "{}",
            file.name
        );
        assert_eq!(
            Program::new(own, Platform::Nes, &[]).is_err(),
            file.name.starts_with("demo-"),
            "{}",
            file.name
        );
        assert_eq!(&bot(&own.to_string()), own);
        let nearest = cases.nearest(own, 2);
        assert_eq!(
            nearest[0],
            Suggestion {
                bot: place,
                distance: 0.0
            }
        );
        assert!(nearest[1].distance > 0.1, "{}", file.name);
    }
}

#[test]
fn what_a_state_does_counts_for_more_than_its_name() {
    let same_names = RUNNER.replace("right\"", "up\"").replace("Right+B", "x");
    let same_play = RUNNER.replace("run", "go").replace("jump", "leap");
    let mut cases = CaseBase::default();
    [NESTED, &same_names, &same_play]
        .iter()
        .for_each(|text| cases.add(&bot(text)));
    let sketch = bot(
        "states.run.press = 'right'\nstates.jump = {}\nedges = [{ from = 'run', to = 'jump' }]",
    );
    assert_eq!(cases.nearest(&sketch, 3)[0].bot, 2);
    assert_eq!(
        cases
            .nearest(&bot(RUNNER), 3)
            .iter()
            .map(|of| of.bot)
            .collect::<Vec<_>>(),
        [2, 1, 0]
    );
}

#[test]
fn pruning_changes_no_result_and_the_exact_distance_is_never_greater() {
    let (shelf, mut cases) = (
        Vec::from_iter(
            shelf()
                .into_iter()
                .filter(|bot| bot.root.state_count() <= 5),
        ),
        CaseBase::default(),
    );
    shelf.iter().for_each(|bot| cases.add(bot));
    for sketch in &shelf {
        let distances = |found: Vec<Suggestion>| {
            Vec::from_iter(
                found
                    .iter()
                    .take(3)
                    .map(|of| (of.distance * 1000.0).round()),
            )
        };
        let all = distances(cases.nearest(sketch, shelf.len()));
        assert_eq!(distances(cases.nearest(sketch, 3)), all);
        assert!(
            distances(cases.nearest_exactly(sketch, 3))
                .iter()
                .zip(all)
                .all(|(exact, near)| *exact <= near)
        );
    }
}

#[test]
fn merging_adds_what_is_missing_and_keeps_what_was_drawn() {
    let sketch = bot(
        "states.go.press = 'right'\nstates.duck.press = 'down'\nstates.x = {}\nedges = [{ from = 'go', to = 'x' }]",
    );
    let Machine {
        start,
        states,
        edges,
    } = merged(&sketch, &bot(RUNNER)).unwrap().root;
    let actions = Vec::from_iter(
        states
            .iter()
            .map(|state| (state.name.as_str(), state.action.clone())),
    );
    let press = |text: &str| Action::Press(text.into());
    assert_eq!(
        actions,
        [
            ("go", press("right")),
            ("duck", press("down")),
            ("x", press("Right+B"))
        ]
    );
    let edges = Vec::from_iter(
        edges
            .iter()
            .map(|edge| (edge.from, edge.to, edge.when.as_str())),
    );
    assert_eq!(
        (start, edges),
        (
            Some(0),
            vec![(0, 2, "time > 2 and health > 0"), (2, 0, "time >= 2")]
        )
    );
    for own in shelf() {
        assert_eq!(merged(&own, &own).as_ref(), Ok(&own));
        assert_eq!(merged(&Bot::default(), &own).unwrap().root, own.root);
    }
}

#[test]
fn nesting_and_unnesting_keep_the_play() {
    let nested = bot(RUNNER).edited(&[], Edit::Nest(1, 0)).unwrap();
    assert_eq!(
        (nested.root.states.len(), nested.root.names(&[0, 1])),
        (1, "run / jump".into())
    );
    let flat = nested.edited(&[], Edit::Unnest(0)).unwrap();
    for edited in [nested, flat] {
        assert_eq!(play(&edited.to_string(), &[1; 20]), play(RUNNER, &[1; 20]));
    }
}

#[test]
fn any_edits_leave_a_bot_that_reads_back_and_has_no_boxes_over_each_other() {
    let mut own = Bot::default();
    for step in 0..3000u32 {
        let random = xxhash_rust::xxh3::xxh3_64(&step.to_le_bytes())
            .to_le_bytes()
            .map(usize::from);
        let path = own.root.all()[random[0] % own.root.all().len()].0.clone();
        let (a, b) = (random[1] % 5, random[2] % 5);
        let edits = [
            Edit::AddState("a \"b\".c\n".into()),
            Edit::AddState("é".into()),
            Edit::RemoveState(a),
            Edit::RemoveState(b),
            Edit::Rename(a, b.to_string()),
            Edit::AddEdge(a, b),
            Edit::RemoveEdge(a),
            Edit::SetWhen(a, "x == \"'".into()),
            Edit::Prefer(a),
            Edit::Wrap(a),
            Edit::Nest(a, b),
            Edit::Unnest(a),
            Edit::SetStart(a),
        ];
        own = own
            .edited(&path, edits[random[3] % edits.len()].clone())
            .unwrap_or(own);
        if step % 20 == 0 {
            assert_eq!(bot(&own.to_string()), own);
            let places = positions(&own.root, 300 + step as u16 / 4);
            assert_eq!(
                std::collections::BTreeSet::from_iter(&places).len(),
                places.len()
            );
        }
    }
    assert_eq!(
        bot(RUNNER).edited(&[], Edit::Rename(0, "jump".into())),
        Err(EditError::Name)
    );
}

#[test]
fn statistics_are_compared_in_their_own_spread() {
    let of = |distance, damage| Statistics([Some(distance), None, None, None, damage, None, None]);
    let bots = [
        of(100.0, Some(5.0)),
        of(400.0, Some(0.0)),
        of(2000.0, Some(0.0)),
        of(100.0, None),
    ];
    let found = nearest_by(
        &bots,
        &[(Statistic::Distance, 100.0), (Statistic::Damage, 0.0)],
    );
    assert_eq!(Vec::from_iter(found.iter().map(|of| of.0)), [1, 0, 2]);
}
