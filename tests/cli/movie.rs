use std::io::{Cursor, Write};
use std::path::PathBuf;

use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::sandbox::Sandbox;

const CRAWL: &str = "crawl demo.sfc --strategy movie --movie";

pub fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A movie as BizHawk would write it. The first of two equal header keys counts.
pub fn snes_bk2(header: &str, rows: &str) -> Vec<u8> {
    let header = format!("{header}\nPlatform SNES\nCore BSNESv115+\nemuVersion Version 2.9\n");
    let pad = [
        "Up", "Down", "Left", "Right", "Select", "Start", "Y", "B", "X", "A", "L", "R",
    ];
    let pad = pad.map(|button| format!("P1 {button}|")).concat();
    let log = format!("[Input]\nLogKey:#Reset|Power|#{pad}\n{rows}[/Input]\n");
    zip(&[
        ("Header.txt", header.as_bytes()),
        ("Input Log.txt", log.as_bytes()),
    ])
}

/// 720 frames that start a game of the demo and walk to and fro in its first room.
pub fn play() -> String {
    let hold = |pad: &str, frames| format!("|..|{pad}|\n").repeat(frames);
    let start = hold(".....S......", 5) + &hold("............", 35);
    let walk = hold("...R........", 70) + &hold("..L....B....", 50);
    hold("............", 120) + &start.repeat(3) + &walk.repeat(4)
}

fn last_frame(sandbox: &Sandbox, report: &Value) -> u64 {
    let moments = sandbox.moments("");
    let last = moments
        .iter()
        .rfind(|moment| moment["corpus"] == report["corpus"]);
    last.unwrap()["frame"].as_u64().unwrap()
}

#[test]
fn a_movie_of_any_platform_is_described() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "RUN.TXT",
        snes_bk2("Platform N64\nAuthor Ann, Bo", "|..|\n|..|\n"),
    );
    let described = sandbox.json("movie RUN.TXT");
    let fields = ["format", "platform", "frames", "authors"].map(|name| &described[name]);
    assert_eq!(json!(fields), json!(["bk2", "n64", 2, ["Ann", "Bo"]]));
}

/// `MOMENTS_TEST_ROMS/movies` holds movies and `expected.tsv`: a heading, then file and frames.
#[test]
#[ignore = "needs movies in MOMENTS_TEST_ROMS"]
fn published_movies_have_their_published_lengths() {
    let root = std::env::var_os("MOMENTS_TEST_ROMS").expect("MOMENTS_TEST_ROMS is not set");
    let folder = PathBuf::from(root).join("movies");
    let sandbox = Sandbox::new();
    for line in std::fs::read_to_string(folder.join("expected.tsv"))
        .unwrap()
        .lines()
        .skip(1)
    {
        let fields: Vec<_> = line.split('\t').collect();
        sandbox.write("movie", std::fs::read(folder.join(fields[0])).unwrap());
        assert_eq!(
            sandbox.json("movie movie")["frames"].to_string(),
            fields[1],
            "{}",
            fields[0]
        );
    }
}

#[test]
fn another_emulators_movie_is_unverified_until_it_is_marked() {
    let sandbox = Sandbox::new();
    sandbox.write("play.bk2", snes_bk2("Author Ann", &play()));
    let report = sandbox.json(&format!("{CRAWL} play.bk2 --frames 1"));
    assert_eq!(last_frame(&sandbox, &report), 720);
    let credit = json!({
        "name": "play.bk2", "authors": ["Ann"], "emulator": "BizHawk 2.9 BSNESv115+", "verified_until": null
    });
    assert_eq!(
        (&report["movie"], &report["suspected_drift"]),
        (&credit, &Value::Null)
    );
    assert!(
        image::load_from_memory(&sandbox.read(report["contact_sheet"].as_str().unwrap())).is_ok()
    );

    sandbox.json(&format!("{CRAWL} play.bk2 --verified-until 500"));
    let again = sandbox.json(&format!("{CRAWL} play.bk2"));
    assert_eq!(again["corpus"], report["corpus"]);
    assert_eq!(again["movie"]["verified_until"], 500);
}

#[test]
fn an_offset_or_a_ram_fill_makes_another_corpus() {
    let sandbox = Sandbox::new();
    sandbox.write("play.bk2", snes_bk2("", &play()));
    for (options, frames) in [
        ("--offset 2", 722),
        ("--offset -3", 717),
        ("--ram-fill ones", 720),
        ("", 720),
    ] {
        let report = sandbox.json(&format!("{CRAWL} play.bk2 {options}"));
        assert_ne!(report["new_moments"], 0);
        assert_eq!(last_frame(&sandbox, &report), frames);
    }
}

#[test]
fn buttons_pressed_against_a_menu_are_reported_as_drift() {
    let sandbox = Sandbox::new();
    let stuck = ("|..|...R........|\n".repeat(10) + &"|..|..L.........|\n".repeat(10)).repeat(90);
    sandbox.write("stuck.bk2", snes_bk2("", &stuck));
    let report = sandbox.json(&format!("{CRAWL} stuck.bk2"));
    assert!(
        report["suspected_drift"]["start"].as_u64().unwrap() < 600,
        "{report}"
    );
}

#[test]
fn an_exported_moment_comes_back_as_the_same_state_and_in_sync() {
    let sandbox = Sandbox::new();
    sandbox.json("crawl demo.sfc --frames 1200");
    let moment = sandbox.moments("").pop().unwrap();
    let id = moment["id"].as_str().unwrap();
    sandbox.json(&format!("replay {id} --movie out.bk2 --ram before.bin"));

    let report = sandbox.json(&format!("{CRAWL} out.bk2 --library other"));
    assert_eq!(report["movie"]["verified_until"], moment["frame"]);
    let end = sandbox.moments("--library other").pop().unwrap();
    sandbox.json(&format!(
        "replay {} --library other --ram after.bin",
        end["id"].as_str().unwrap()
    ));
    assert!(sandbox.read("before.bin") == sandbox.read("after.bin"));
}

#[test]
fn the_movie_for_a_rom_is_picked_from_a_folder_with_zips() {
    let sandbox = Sandbox::new();
    let other = snes_bk2(&format!("SHA1 {}", "12".repeat(20)), &play());
    let own = snes_bk2("", "|..|............|\n");
    sandbox.write("runs/other.bk2", &other);
    sandbox.write(
        "runs/rom.zip",
        zip(&[("demo.sfc", &sandbox.read("demo.sfc"))]),
    );
    sandbox.write(
        "runs/more/RUNS.ZIP",
        zip(&[("readme.txt", b"hi"), ("a/own.bk2", &own)]),
    );
    assert_eq!(
        sandbox.json(&format!("{CRAWL} runs"))["movie"]["name"],
        "own.bk2"
    );
}

#[test]
fn a_movie_that_cannot_be_played_is_named_with_the_cause() {
    let sandbox = Sandbox::new();
    let whole = snes_bk2("", &play());
    for (file, cause) in [
        (Vec::new(), "empty"),
        (b"a letter".to_vec(), "not a .bk2"),
        (whole[..whole.len() / 2].to_vec(), "truncated"),
        (snes_bk2("", ""), "no frames"),
        (
            snes_bk2(&format!("SHA1 {}", "12".repeat(20)), &play()),
            "wrong ROM",
        ),
        (snes_bk2("Platform GBA", &play()), "another platform"),
        (snes_bk2("StartsFromSavestate True", &play()), "save state"),
    ] {
        sandbox.write("bad.bk2", file);
        let error = sandbox.error(&format!("{CRAWL} bad.bk2"));
        assert!(
            error.contains("bad.bk2") && error.contains(cause),
            "{error}"
        );
    }
    assert!(!sandbox.path("library").exists());
}
