//! Bots that crawl, and finding bots by a sketch or by their statistics.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const CRAWL: &str = "crawl demo.sfc --profile profile.toml --strategy bot";

const HOPPER: &str = r#"start = "run"

[states.run]
press = "right"

[states.jump]
press = "right b"

[[edges]]
from = "run"
to = "jump"
when = "time > 30 and health > 0"

[[edges]]
from = "jump"
to = "run"
when = "chance < 0.1"
"#;

/// Starts a game, and gives the moment at which the player has control.
fn first_room(sandbox: &Sandbox) -> String {
    let run = sandbox.json(&format!(
        "{CRAWL} --bot shelf:demo-new-game --episode-frames 300"
    ));
    assert_eq!(run["episodes"][0]["results"]["state"], "playing");
    run["episodes"][0]["id"].as_str().unwrap().into()
}

fn hash(sandbox: &Sandbox, episode: &Value) -> Value {
    sandbox.json(&format!("replay {}", episode["id"].as_str().unwrap()))["state_hash"].take()
}

#[test]
fn shipped_bots_take_the_demo_into_play_without_a_profile_and_through_rooms_with_one() {
    let sandbox = Sandbox::new();
    let blind = sandbox
        .json("crawl demo.sfc --strategy bot --bot shelf:start-any-game --episode-frames 1500");
    assert!(
        sandbox
            .error("crawl demo.sfc --strategy bot --bot shelf:demo-tour")
            .contains("shelf:demo-tour: line ")
    );
    let tour = sandbox.json(&format!(
        "{CRAWL} --bot shelf:demo-tour --episode-frames 6000"
    ));
    assert_eq!(tour["strategy"], "bot");
    let playing = sandbox.moments("--where mode==1");
    let rooms = |run: &Value| {
        let own = playing
            .iter()
            .filter(|moment| moment["corpus"] == run["corpus"]);
        BTreeSet::from_iter(own.map(|moment| moment["variables"]["room"].as_u64())).len()
    };
    assert!(
        rooms(&blind) >= 1 && rooms(&tour) >= 5,
        "{} {}",
        rooms(&blind),
        rooms(&tour)
    );
    sandbox.json("verify");
}

#[test]
fn episodes_differ_by_chance_repeat_by_seed_and_end_at_a_filter() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "HOPPER.TXT",
        format!("\u{feff}{}", HOPPER.replace('\n', "\r\n")),
    );
    sandbox.write("hopper.toml", HOPPER);
    let options = format!(
        "--start {} --episodes 2 --episode-frames 200",
        first_room(&sandbox)
    );
    let run = sandbox.json(&format!("{CRAWL} --bot hopper.toml {options}"));
    assert_ne!(
        hash(&sandbox, &run["episodes"][0]),
        hash(&sandbox, &run["episodes"][1])
    );
    let again = sandbox.json(&format!("{CRAWL} --bot HOPPER.TXT {options}"));
    assert_eq!(
        (&again["episodes"], &again["new_moments"]),
        (&run["episodes"], &json!(0))
    );

    let ended = &sandbox.json(&format!(
        "{CRAWL} --bot hopper.toml {options} --until x>=200"
    ))["episodes"][0];
    assert_eq!(ended["end"], "until");
    assert!(
        (200..204).contains(&ended["variables"]["x"].as_u64().unwrap()),
        "{ended}"
    );
}

#[test]
fn a_team_has_a_bot_for_each_pad() {
    let sandbox = Sandbox::new();
    sandbox.write("one.toml", "start = 's'\nstates.s.press = 'a'");
    sandbox.write("two.toml", "start = 's'\nstates.s.sequence = 'left 3, 2'");
    let run = sandbox.json(&format!(
        "{CRAWL} --bot one.toml --bot two.toml --episode-frames 5"
    ));
    let library = moments_library::Library::open(&sandbox.path("library")).unwrap();
    let corpus = library
        .corpus("demo", run["corpus"].as_str().unwrap())
        .unwrap();
    let pads = corpus.tree().moments()[1]
        .inputs
        .iter()
        .map(|input| input.pads.map(moments_bot::press_text).join("|"));
    assert_eq!(
        Vec::from_iter(pads),
        ["a|left", "a|left", "a|left", "a|", "a|"]
    );
    assert!(
        sandbox
            .error(&format!(
                "{CRAWL} --bot one.toml --bot one.toml --bot one.toml"
            ))
            .contains("2 pads")
    );
}

#[test]
fn a_bad_bot_names_its_file_and_line_and_leaves_no_library() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.toml", HOPPER.replace("health", "helth"));
    let error = sandbox.error(&format!("{CRAWL} --bot bad.toml"));
    assert!(
        error.contains("bad.toml: line 12: ") && error.contains("helth"),
        "{error}"
    );
    sandbox.write("bad.toml", HOPPER.replace("right b", "jump"));
    for command in ["bots add bad.toml", "bots like bad.toml"] {
        assert!(
            sandbox
                .error(command)
                .contains("bad.toml: line 7: there is no button \"jump\"")
        );
    }
    assert!(
        sandbox
            .error("crawl demo.sfc --bot bad.toml")
            .contains("--strategy bot")
    );
    assert!(!sandbox.path("library").exists());
}

#[test]
fn a_sketch_finds_its_bot_with_no_library_and_other_files_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("sketch.toml", "states.a.press = 'right'\nstates.b.press = 'b right'\n[[edges]]\nfrom = 'b'\nto = 'a'\nwhen = 'chance < 0.1'");
    sandbox.write("shelf/hopper.toml", HOPPER);
    sandbox.write("shelf/ducker.toml", HOPPER.replace("right b", "down"));
    sandbox.write("shelf/notes.txt", "Not a bot.");
    let results = sandbox.json("bots like sketch.toml --among shelf --top 5")["results"].take();
    assert_eq!(
        [0, 1, 2].map(|at| results[at]["bot"].as_str()),
        [Some("shelf/hopper.toml"), Some("shelf/ducker.toml"), None]
    );
    assert!(results[0]["distance"].as_f64() < results[1]["distance"].as_f64());
    assert!(
        sandbox
            .warnings("bots like sketch.toml --among shelf")
            .contains("notes.txt")
    );
    assert_eq!(
        sandbox.json("bots like sketch.toml")["results"][0]["bot"],
        "shelf:random-jumps"
    );
    assert!(!sandbox.path("library").exists());
}

#[test]
fn a_publishers_bots_are_measured_found_merged_and_never_replaced() {
    let sandbox = Sandbox::new();
    let start = first_room(&sandbox);
    sandbox.write("hopper.toml", HOPPER);
    sandbox.write("idle.toml", "start = 's'\nstates.s.press = ''");
    assert_eq!(
        sandbox.json("bots add hopper.toml idle.toml")["added"],
        json!(["hopper", "idle"])
    );
    assert!(
        sandbox
            .error("bots find right=1")
            .contains("moments bots measure")
    );
    let bots = sandbox.json(&format!(
        "bots measure shelf:hopper shelf:idle shelf:hop-left --start {start} --frames 90"
    ))["bots"]
        .take();
    let idle = json!({ "distance": 0.0, "right": 0.0, "up": 0.0, "places": 1.0, "damage": 0.0, "alive": 90.0, "presses": 0.0 });
    assert_eq!(bots[1]["statistics"], idle);
    for (wanted, bot) in [
        ("right=500", "library/bots/hopper.toml"),
        ("right=-500 damage=0", "shelf:hop-left"),
    ] {
        assert_eq!(
            sandbox.json(&format!("bots find {wanted}"))["results"][0]["bot"],
            bot
        );
    }

    sandbox.write("hopper.toml", HOPPER.replace("30", "31"));
    assert!(
        sandbox
            .error("bots add hopper.toml")
            .contains("another bot has this name")
    );
    sandbox.json("--library other merge library");
    assert_eq!(
        sandbox.json("--library other bots show shelf:hopper")["text"],
        HOPPER
    );
}

#[test]
fn an_exploration_with_a_shelf_plays_its_bots_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "shelf/odd.toml",
        "start = 's'\nstates.s.press = 'l r x left right'",
    );
    let explore = |options: &str| {
        sandbox.json(&format!("crawl demo.sfc --frames 9000 {options}"))["corpus"].take()
    };
    let corpus = explore("--shelf shelf --threads 1");
    assert_eq!(explore("--shelf shelf --threads 2 --library other"), corpus);
    assert_ne!(explore("--library plain"), corpus);
    let tree = format!("games/demo/{}/tree.bin", corpus.as_str().unwrap());
    assert_eq!(
        sandbox.read(&format!("library/{tree}")),
        sandbox.read(&format!("other/{tree}"))
    );
    let tree: moments_tree::MomentTree =
        moments_stored::decode(&sandbox.read(&format!("library/{tree}"))).unwrap();
    let odd = moments_bot::pressed("l r x left right").unwrap();
    assert!(
        tree.moments()
            .iter()
            .any(|moment| moment.inputs.iter().any(|input| input.pads[0] == odd))
    );
}

#[test]
fn the_experiment_says_that_it_is_simulated_and_more_suggestions_save_more() {
    let report = Sandbox::new().json("bots eval --bots 60 --traces 1 --seed 7");
    assert_eq!(
        (&report["simulated"], &report["bots"]),
        (&json!(true), &json!(60))
    );
    let saved = Vec::from_iter((0..15).map(|k| report["saved"][k]["mean"].as_f64().unwrap()));
    assert!(
        saved.is_sorted() && saved[0] > 0.4 && saved[2] > 0.55,
        "{saved:?}"
    );
    assert_eq!(report["ranks"][9]["median"], 1);
}
