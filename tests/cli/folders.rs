//! Files as they lie in people's folders: what is used, and what is said of the rest.

use std::fs;

use serde_json::{Value, json};

use crate::movie::zip;
use crate::movie_roms::nes_rom;
use crate::sandbox::Sandbox;

const PLAN: &str = "add roms --dry-run --no-estimate";

fn profiles(plan: &Value) -> Value {
    let games = plan["games"].as_array().unwrap().iter();
    games.map(|game| game["profile"].clone()).collect()
}

#[cfg(target_os = "linux")]
#[test]
fn a_profile_is_found_in_any_case_unless_it_is_another_files() {
    let sandbox = Sandbox::new();
    let names = ["A.SFC", "B.SFC.ZIP", "C.sfc", "D.sfc", "d.smc"];
    for (number, name) in (1..).zip(names) {
        sandbox.write(&format!("roms/{name}"), sandbox.variant_rom(number));
    }
    for name in ["A.TOML", "B.Toml", "c.toml", "d.toml"] {
        sandbox.write(&format!("roms/{name}"), "redistributable = true");
    }
    let plan = sandbox.json(PLAN);
    let expected = json!([
        "roms/A.TOML",
        "roms/B.Toml",
        "roms/c.toml",
        null,
        "roms/d.toml"
    ]);
    assert_eq!(profiles(&plan), expected);
    assert_eq!(plan["skipped"], json!([]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_profile_with_a_latin_1_name_is_found() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    let sandbox = Sandbox::new();
    let folder = sandbox.path("roms");
    fs::create_dir(&folder).unwrap();
    for (from, to) in [
        ("demo.sfc", &b"caf\xE9.sfc"[..]),
        ("profile.toml", b"caf\xE9.toml"),
    ] {
        fs::rename(sandbox.path(from), folder.join(OsStr::from_bytes(to))).unwrap();
    }
    assert_eq!(
        profiles(&sandbox.json(PLAN)),
        json!(["roms/caf\u{FFFD}.toml"])
    );
    sandbox.json("add roms --frames 100");
    assert!(sandbox.moments("")[0]["variables"]["room"].is_number());
}

#[test]
fn each_skipped_file_is_named_with_the_reason() {
    let sandbox = Sandbox::new();
    let rom = sandbox.read("demo.sfc");
    sandbox.write("roms/caves.sfc", &rom);
    let cases: [(&str, &[u8], &str); 10] = [
        ("a.7z", b"7z\xBC\xAF\x27\x1C", "the archive is damaged"),
        ("b.RAR", b"Rar!\x1A\x07", "a .rar archive"),
        ("c.sfc.gz", b"\x1F\x8B\x08", "the archive is damaged"),
        ("copy.smc", &rom, "the same game as roms/caves.sfc"),
        ("cut.bin", &rom[..40_000], "truncated"),
        ("fix.ips", b"PATCHEOF", "the patch changes nothing"),
        ("lost.toml", b"title = 'Lost'", "this profile's name"),
        (
            "papers.zip",
            &zip(&[("a.txt", b"a")]),
            "holds no SNES, NES or GBA ROM",
        ),
        (
            "pocket.gb",
            b"",
            "a .gb file is no SNES, NES or GBA cartridge",
        ),
        ("readme.txt", b"Dumped in 1998.", "neither a ROM"),
    ];
    for (name, bytes, _) in cases {
        sandbox.write(&format!("roms/{name}"), bytes);
    }
    let warnings = sandbox.warnings("add roms --frames 100");
    let added = sandbox.json("add roms --frames 100");
    assert_eq!(added["skipped"].as_array().unwrap().len(), cases.len());
    assert_eq!(added["skipped"], sandbox.json(PLAN)["skipped"]);
    for (index, (name, _, cause)) in cases.into_iter().enumerate() {
        let skipped = &added["skipped"][index];
        let reason = skipped["reason"].as_str().unwrap();
        assert!(
            skipped["path"] == format!("roms/{name}") && reason.contains(cause),
            "{skipped}"
        );
        assert!(warnings.contains(&format!("skipped roms/{name}: {reason}\n")));
    }
}

#[test]
fn an_archive_is_named_when_there_is_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.write("roms/set.rar", b"Rar!\x1A\x07");
    for command in [
        "add roms",
        "add roms/set.rar",
        "crawl roms/set.rar",
        "movie roms/set.rar",
    ] {
        let error = sandbox.error(command);
        assert!(
            error.contains("set.rar: a .rar archive cannot be read"),
            "{error}"
        );
    }
}

#[test]
fn a_bad_profile_is_a_fault_whatever_its_rom_is_called() {
    let sandbox = Sandbox::new();
    sandbox.write("roms/caves.bin", sandbox.read("demo.sfc"));
    sandbox.write("roms/caves.toml", "titel = 'Caves'");
    let error = sandbox.error("add roms");
    assert!(
        error.contains("titel") && error.matches("caves.toml").count() == 1,
        "{error}"
    );
}

#[test]
fn add_gives_the_hash_that_sha256sum_does() {
    let sandbox = Sandbox::new();
    for options in ["--dry-run --no-estimate", "--frames 0"] {
        let game = &sandbox.json(&format!("add demo.sfc {options}"))["games"][0];
        let hashes = ["dump_sha256", "rom_hash"].map(|key| &game[key].as_str().unwrap()[..8]);
        assert_eq!(hashes, ["cafb63ac", "e17834d5"]);
    }
}

#[test]
fn add_and_crawl_warn_of_a_game_that_hangs() {
    let sandbox = Sandbox::new();
    sandbox.write("stuck.nes", nes_rom(&[]));
    for command in ["add stuck.nes", "crawl stuck --seed 1"] {
        let warnings = sandbox.warnings(&format!("{command} --frames 1500"));
        assert!(warnings.contains("stuck shows one picture"), "{warnings}");
    }
}

#[test]
fn a_damaged_game_stops_only_commands_about_itself() {
    let sandbox = Sandbox::new();
    sandbox.write("hack.sfc", sandbox.variant_rom(1));
    sandbox.json("add hack.sfc --frames 300");
    let mut names = sandbox.files("library/games/hack").into_keys();
    let tree = names.find(|name| name.ends_with("tree.bin"));
    sandbox.write(&format!("library/games/hack/{}", tree.unwrap()), "damaged");

    let added = sandbox.json("add demo.sfc --profile profile.toml --frames 600");
    let corpus = added["games"][0]["corpora"][1]["corpus"].as_str().unwrap();
    for command in ["coverage", "eval --count 4"] {
        assert!(sandbox.warnings(command).contains("tree.bin"));
    }
    sandbox.json(&format!("crawl demo.sfc --from {corpus} --frames 300"));
    let error = sandbox.error("add hack.sfc --frames 300 --seed 1");
    assert!(error.contains("tree.bin"), "{error}");
}

#[test]
fn a_picture_from_a_phone_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.json("add demo.sfc --frames 100");
    for (brands, name) in [("avif\0\0\0\0mif1", "AVIF"), ("mif1\0\0\0\0heic", "HEIC")] {
        sandbox.write("shot.jpg", format!("\0\0\0\x14ftyp{brands}\0\0\0\x08meta"));
        let error = sandbox.error("search shot.jpg");
        assert!(
            error.contains(&format!("{name} pictures cannot be read")),
            "{error}"
        );
    }
}
