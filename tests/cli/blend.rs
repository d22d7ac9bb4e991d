//! Blending levels, and playing them on the stage cartridge.

use moments_blend::{cross, stage_of};
use moments_console::{Inputs, Rom};
use moments_level::{Area, Level};
use moments_stage::Sighting;
use serde_json::Value;

use crate::sandbox::Sandbox;

const HILL: &str = "\
------------------------
-----------oo-----------
----------XXXX----------
--E------XXXXXX-----|X--
XXXXX--XXXXXXXXXX--XXXXX
";

const LEGEND: &str =
    "title = 'Hills'\njump = { height = 3, length = 5 }\n[tiles]\n'-' = '.'\nX = '#'\n";

fn rows(level: &Value) -> Vec<String> {
    serde_json::from_value(level["rows"].clone()).unwrap()
}

/// Builds `stage.sfc`, and writes `win.bk2`, which a search over real inputs finds.
fn build_and_finish(sandbox: &Sandbox, text: &str) -> Inputs {
    sandbox.write("level.txt", text);
    let built = sandbox.json("blend build level.txt --out stage.sfc");
    let (level, jump) = (
        Level::read(text.as_bytes()).unwrap(),
        built["jump"].as_str().unwrap().parse().unwrap(),
    );
    let (stage, way) = (
        stage_of(&level, jump, Area::Woods).unwrap(),
        cross(&level, jump).unwrap(),
    );
    let inputs = moments_eval::finish(&stage, &way.path).unwrap();
    let rom = Rom::load(&sandbox.read("stage.sfc")).unwrap();
    sandbox.write(
        "win.bk2",
        moments_movie::write_bk2(&rom, &moments_stage::setup(&rom), &inputs, "", "").unwrap(),
    );
    inputs
}

#[test]
fn samples_follow_their_seed_and_a_mix_has_its_steps() {
    let sandbox = Sandbox::new();
    let samples = sandbox.json("blend sample --count 3 --seed 5 --png sheet.png");
    assert_eq!(
        samples,
        sandbox.json("blend sample --count 3 --seed 5 --threads 1")
    );
    assert_ne!(samples, sandbox.json("blend sample --count 3 --seed 6"));
    assert_eq!(
        image::load_from_memory(&sandbox.read("sheet.png"))
            .unwrap()
            .width(),
        3 * 512 + 2 * 16
    );

    sandbox.write("a.txt", rows(&samples["levels"][0]).join("\r\n"));
    sandbox.write("b.txt", HILL);
    let mixed = sandbox.json("blend mix a.txt b.txt --steps 4")["levels"].take();
    let mixed = Vec::from_iter(mixed.as_array().unwrap().iter().map(rows));
    assert!(mixed.len() == 4 && mixed[0] != mixed[3]);
    assert!(
        mixed
            .iter()
            .all(|level| level.len() == 15 && level.iter().all(|row| row.len() == 32))
    );
}

#[test]
fn a_built_level_is_finished_with_a_pad_and_crawled_as_any_game() {
    let sandbox = Sandbox::new();
    build_and_finish(&sandbox, HILL);
    sandbox.json("run stage.sfc --movie win.bk2 --ram end.ram");
    assert!(Sighting::of(&sandbox.read("end.ram")).has_crossed);

    assert_eq!(
        sandbox.json("add stage.sfc --frames 3000")["games"][0]["game"],
        "stage"
    );
    assert!(sandbox.moments("").len() > 10);
    assert_eq!(sandbox.json("verify")["ok"], true);
}

#[test]
fn a_bad_level_is_explained_and_no_other_file_is_replaced() {
    let sandbox = Sandbox::new();
    for (text, cause) in [
        (
            "---\n--\nXXX".into(),
            "bad.txt: line 2 has 2 tiles, but line 1 has 3",
        ),
        (
            "---\n-?-".into(),
            "bad.txt: line 2, column 2: '?' is not one of",
        ),
        ("---\n---".into(), "bad.txt: there is nowhere to stand"),
        ("-".repeat(2 << 20), "bad.txt"),
    ] {
        sandbox.write("bad.txt", text);
        assert!(
            sandbox.error("blend build bad.txt").contains(cause),
            "{cause}"
        );
    }
    sandbox.write("hill.txt", HILL);
    let demo = sandbox.read("demo.sfc");
    assert!(
        sandbox
            .error("blend build hill.txt --out demo.sfc")
            .contains("is not a stage's cartridge")
    );
    assert!(sandbox.read("demo.sfc") == demo && !sandbox.path("stage.sfc").exists());
    assert!(
        sandbox
            .error("blend sample --model demo.sfc")
            .contains("not a model of levels")
    );

    sandbox.write("gap.txt", "-".repeat(16) + "\nXXX---------XXXX");
    assert!(
        sandbox
            .warnings("blend build gap.txt --jump 3x5")
            .contains("no way across with a jump of 3x5")
    );
    assert_eq!(
        sandbox.json("blend build gap.txt --jump 5x14")["playable"],
        true
    );
}

#[cfg(feature = "train")]
#[test]
fn a_users_game_joins_the_corpus_by_its_legend() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "hills/ONE.TXT",
        ".".repeat(40) + "\r\n" + &"####..####".repeat(4),
    );
    assert!(
        sandbox
            .error("blend train hills")
            .contains("hills has no legend.toml")
    );
    sandbox.write("hills/legend.toml", LEGEND);
    let trained = sandbox.json("blend train hills --latent 8 --steps 3 --out own.bin");
    assert_eq!(
        trained["games"][0],
        serde_json::json!({ "title": "Hills", "segments": 8, "left_out": 1 })
    );
    assert!(trained["steps"] == 3 && !sandbox.path("own.bin.checkpoint").exists());

    let measured = sandbox.json("blend eval hills --model own.bin --count 10")["models"][0].take();
    assert!(measured["name"] == "GRU-8" && measured["e_distances"].as_array().unwrap().len() == 2);
    sandbox.write("hills/two.txt", "..\n#x");
    assert!(
        sandbox
            .error("blend eval hills")
            .contains("two.txt: line 2, column 2: 'x' is not one of the symbols #.")
    );
}

#[test]
fn the_shipped_models_blends_are_finished_on_the_cartridge() {
    let report = Sandbox::new().json("blend eval --count 50 --play 3")["models"][0].take();
    assert_eq!(report["playtest"]["finished"], 3);
    assert!(report["failure_rate"].as_f64().unwrap() <= 0.1);
}

#[cfg(unix)]
mod other_emulators {
    use super::*;

    #[test]
    #[ignore = "needs Debian's libretro-bsnes-mercury-accuracy"]
    fn a_stage_is_finished_on_bsnes_with_the_same_inputs() {
        let sandbox = Sandbox::new();
        let frames = build_and_finish(&sandbox, HILL).frames();
        let core = format!(
            "/usr/lib/{}-linux-gnu/libretro/bsnes_mercury_accuracy_libretro.so",
            std::env::consts::ARCH
        );
        sandbox.json(&format!(
            "trace stage.sfc --movie win.bk2 --core {core} --out win.trace"
        ));
        let crawl =
            sandbox.json("crawl stage.sfc --strategy movie --movie win.bk2 --guide win.trace");
        assert_eq!(crawl["guide"]["on_course_frames"], frames, "{crawl}");
        assert!(
            sandbox
                .moments("")
                .iter()
                .all(|moment| moment["altered"] == false)
        );
    }
}
