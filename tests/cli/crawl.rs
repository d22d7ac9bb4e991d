use std::collections::BTreeSet;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::movie::{play, snes_bk2};
use crate::sandbox::Sandbox;

/// A sandbox that also holds `play.bk2`: 720 frames that start a game and walk.
fn with_movie() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("play.bk2", snes_bk2("Author Ann", &play()));
    sandbox
}

fn tree(sandbox: &Sandbox, library: &str, report: &Value) -> Vec<u8> {
    sandbox.read(&format!(
        "{library}/games/demo/{}/tree.bin",
        report["corpus"].as_str().unwrap()
    ))
}

/// The rooms in which the player was in control.
fn rooms(moments: &[Value]) -> BTreeSet<i64> {
    let variables = moments.iter().map(|moment| &moment["variables"]);
    variables
        .filter(|v| v["mode"] == 1)
        .map(|v| v["room"].as_i64().unwrap())
        .collect()
}

#[test]
fn threads_and_resuming_change_no_tree() {
    let sandbox = with_movie();
    for (strategy, frames) in [
        ("explore", 6000),
        ("explore --movie play.bk2", 1200),
        ("attract", 900),
        ("random", 900),
        ("branches --movie play.bk2", 1200),
        ("rrt --variables mode,x,y", 900),
        (
            "rrt-branches --movie play.bk2 --variables x,y --actions learned",
            600,
        ),
    ] {
        let crawl = |library: &str, threads: u32, frames: u32| {
            sandbox.json(&format!(
                "crawl demo.sfc --profile profile.toml --seed 7 --strategy {strategy} \
                 --library {library} --threads {threads} --frames {frames}"
            ))
        };
        let whole = crawl("whole", 1, frames);
        crawl("parts", 2, frames / 5);
        crawl("parts", 1, frames * 4 / 5);
        let parts = crawl("parts", 2, frames);
        assert!(whole["moments"].as_u64().unwrap() > 5, "{strategy}");
        assert!(
            tree(&sandbox, "whole", &whole) == tree(&sandbox, "parts", &parts),
            "{strategy}"
        );
        let spent = whole["frames"].as_u64().unwrap() as u32;
        assert!(
            spent <= frames && spent + 480 > frames,
            "{strategy} spent {spent}"
        );
    }
    for corpus in sandbox.json("coverage --library parts")["corpora"]
        .as_array()
        .unwrap()
    {
        let last = corpus["moments"].as_u64().unwrap() - 1;
        sandbox.json(&format!(
            "replay demo/{}/{last} --library parts",
            corpus["corpus"].as_str().unwrap()
        ));
    }
}

/// An id is a citation, so a strategy that plays otherwise must raise its version, and so get
/// other names.
#[test]
fn released_recipes_give_their_released_ids_and_states() {
    let sandbox = Sandbox::new();
    for (strategy, last, hash) in [
        (
            "attract --frames 300",
            "demo/attract-1ca337edd0/10",
            "3adfa86247e592caa20babd35df0f7d8",
        ),
        (
            "random --frames 600",
            "demo/random-f0a5474dce/19",
            "5ec4a08178b1591cd70bc4b83868dc6c",
        ),
        (
            "rrt --variables x,y --frames 600",
            "demo/rrt-02c2a724a7/20",
            "04351d66324f5126da47e93a246823bb",
        ),
    ] {
        sandbox.json(&format!(
            "crawl demo.sfc --profile profile.toml --seed 7 --revision 1 --strategy {strategy}"
        ));
        assert_eq!(sandbox.json(&format!("replay {last}"))["state_hash"], hash);
    }
    let sweep = sandbox.json("sweep demo/random-f0a5474dce/3 x --from 1 --to 2");
    assert_eq!(sweep["corpus"], "sweep-55edb3479a");
}

/// An explorer that chooses otherwise needs a new version, or these ids would name other states.
#[test]
fn the_present_explorer_gives_its_ids_and_states() {
    let sandbox = Sandbox::new();
    sandbox.json("crawl demo.sfc --seed 7 --revision 2 --frames 3000");
    let last = sandbox.json("replay demo/explore-0ede092782/86");
    assert_eq!(last["state_hash"], "424a026b1c2ea70479b9ce2b69cfe716");
}

#[test]
fn the_same_crawl_changes_nothing_and_a_new_seed_adds_a_corpus() {
    let sandbox = Sandbox::new();
    let first = sandbox.json("crawl demo.sfc --frames 600");
    let files = sandbox.files("library");
    for frames in [600, 100] {
        assert_eq!(
            sandbox.json(&format!("crawl demo.sfc --frames {frames}"))["new_moments"],
            0
        );
        assert_eq!(sandbox.files("library"), files);
    }
    assert_ne!(
        sandbox.json("crawl demo.sfc --frames 600 --seed 1")["corpus"],
        first["corpus"]
    );
}

#[test]
fn explore_gets_through_the_title_and_name_entry_and_into_other_rooms() {
    let sandbox = Sandbox::new();
    sandbox.json("crawl demo.sfc --frames 25000 --profile profile.toml");
    assert!(rooms(&sandbox.moments("")).len() >= 3);
}

#[test]
fn a_time_budget_ends_the_crawl() {
    let report = Sandbox::new().json("crawl demo.sfc --time 200ms");
    assert!(report["frames"].as_u64().unwrap() > 0);
}

#[test]
fn rrt_grows_in_embedding_space_from_another_corpus() {
    let sandbox = with_movie();
    let movie = sandbox.json("crawl demo.sfc --strategy movie --movie play.bk2");
    let from = movie["corpus"].as_str().unwrap();
    let grown = sandbox.json(&format!(
        "crawl demo.sfc --strategy rrt-branches --from {from} --frames 600"
    ));
    assert_eq!(grown["strategy"], "rrt-branches");
    assert_eq!(
        grown["moments"],
        movie["moments"].as_u64().unwrap() + 600 / 30
    );
    assert_eq!(grown["movie"], movie["movie"]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_a_crawl_that_then_goes_on_as_if_it_had_not_stopped() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command("crawl demo.sfc --frames 100000000 --json");
    let child = child
        .stdout(std::process::Stdio::piped())
        .stderr(std::process::Stdio::null());
    let child = child.spawn().unwrap();
    let deadline = Instant::now() + Duration::from_secs(60);
    let has_corpus = || {
        let entries = std::fs::read_dir(sandbox.path("library/games/demo"));
        entries.is_ok_and(|entries| entries.flatten().any(|entry| entry.path().is_dir()))
    };
    while !has_corpus() && Instant::now() < deadline {
        sleep(Duration::from_millis(10));
    }
    sleep(Duration::from_millis(200));
    Command::new("kill")
        .args(["-INT", &child.id().to_string()])
        .status()
        .unwrap();
    let stopped: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();

    let frames = stopped["frames"].as_u64().unwrap() + 600;
    let resumed = sandbox.json(&format!("crawl demo.sfc --frames {frames}"));
    let unbroken = sandbox.json(&format!(
        "crawl demo.sfc --frames {frames} --library unbroken"
    ));
    assert!(tree(&sandbox, "library", &resumed) == tree(&sandbox, "unbroken", &unbroken));
}

#[test]
fn options_that_do_not_fit_are_refused_before_a_library_is_made() {
    let sandbox = with_movie();
    sandbox.write("short.bk2", snes_bk2("", "|..|............|\n"));
    for (options, cause) in [
        ("--strategy movie", "needs --movie"),
        ("--strategy attract --movie play.bk2", "takes no --movie"),
        ("--strategy rrt-branches", "--movie or --from"),
        ("--strategy rrt --actions learned", "need --movie"),
        (
            "--strategy rrt --variables lives --profile profile.toml",
            "no variable \"lives\"",
        ),
        (
            "--strategy branches --movie short.bk2",
            "short.bk2: the movie is too short",
        ),
        ("--variables x", "are for rrt"),
        ("--from explore-0", "no corpus"),
    ] {
        let error = sandbox.error(&format!("crawl demo.sfc {options}"));
        assert!(error.contains(cause), "{options}: {error}");
    }
    assert!(!sandbox.path("library").exists());
}

#[test]
fn coverage_compares_corpora_at_equal_frames() {
    let sandbox = with_movie();
    sandbox.json("crawl demo.sfc --strategy attract --frames 1500 --profile profile.toml");
    sandbox.json("crawl demo.sfc --strategy movie --movie play.bk2");
    let report = sandbox.json(
        "coverage --variable room --where mode=1 --reference play.bk2 --frames 720 --out charts",
    );
    let [attract, movie] = &report["corpora"].as_array().unwrap()[..] else {
        panic!("{report}")
    };

    assert_eq!(
        (&attract["frames"], &movie["frames"]),
        (&720.into(), &720.into())
    );
    assert_eq!(
        (&attract["distinct_values"], &movie["distinct_values"]),
        (&0.into(), &1.into())
    );
    assert_eq!(movie["reference_share"], 1.0);
    assert!(attract["reference_share"].as_f64().unwrap() < 1.0);
    let sums = movie["growth"]
        .as_array()
        .unwrap()
        .iter()
        .map(|at| at["bounding_box_sum"].as_f64());
    assert!(sums.is_sorted() && movie["bounding_box_sum"].as_f64().unwrap() > 0.0);

    let chart = String::from_utf8(sandbox.read("charts/demo.svg")).unwrap();
    assert!(chart.contains("Nuclear norm") && chart.contains(movie["corpus"].as_str().unwrap()));
    assert!(
        image::load_from_memory(&sandbox.read("charts/demo.png"))
            .unwrap()
            .height()
            > 280
    );
    assert!(
        sandbox
            .error("coverage nothing-0")
            .contains("no corpus nothing-0")
    );
}
