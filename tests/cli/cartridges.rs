//! Games as people keep them: patched, packed, saved, catalogued, or in need of firmware.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::sandbox::Sandbox;

const ADD: &str = "--frames 200 --no-warps";
/// It changes the first letters of the title in the header.
const IPS: &[u8] = b"PATCH\0\x7F\xC0\0\x08zzzzzzzzEOF";

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A .ups that flips a bit of the title, for a ROM of the demo's size.
fn ups(base: &[u8]) -> Vec<u8> {
    let mut target = base.to_vec();
    target[0x7FC1] ^= 2;
    let number = |value: usize| {
        [
            value as u8 & 0x7F,
            ((value >> 7) - 1) as u8 & 0x7F,
            ((((value >> 7) - 1) >> 7) - 1) as u8 | 0x80,
        ]
    };
    let (size, sum) = (number(base.len()), |bytes| {
        crc32fast::hash(bytes).to_le_bytes()
    });
    let body = [
        b"UPS1",
        &size[..],
        &size,
        &number(0x7FC1),
        &[2, 0],
        &sum(base),
        &sum(&target),
    ]
    .concat();
    [&body[..], &sum(&body)].concat()
}

fn field(list: &Value, name: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[name].clone())
        .collect()
}

#[test]
fn patches_in_a_folder_find_their_bases_and_the_rest_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("roms/Moth.sfc", sandbox.read("demo.sfc"));
    sandbox.write(
        "roms/Other.smc",
        [vec![0; 512], sandbox.variant_rom(1)].concat(),
    );
    sandbox.write("roms/Moth - Hard.IPS", IPS);
    sandbox.write(
        "roms/hacks/night.zip",
        zipped(&[
            ("readme.txt", b"PATCH it"),
            ("Night.ups", &ups(&sandbox.variant_rom(1))),
        ]),
    );
    sandbox.write("roms/Moth 2.ips", IPS);
    sandbox.write("roms/cut.ips", &IPS[..12]);
    sandbox.write("roms/hacks/stray.ups", ups(&sandbox.variant_rom(2)));
    let added = sandbox.json(&format!("add roms {ADD}"));
    assert_eq!(
        field(&added["games"], "game"),
        json!(["moth", "other", "moth-hard", "night"])
    );
    let dumps = field(&added["games"], "dump_sha256");
    assert_eq!(
        field(&added["games"], "base_sha256"),
        json!([null, null, dumps[0], dumps[1]])
    );
    let reasons = field(&added["skipped"], "reason");
    for (place, cause) in ["does not say which ROM", "cut short", "none of these ROMs"]
        .iter()
        .enumerate()
    {
        assert!(
            reasons[place].as_str().unwrap().contains(cause),
            "{reasons}"
        );
    }

    // The hack shows the same pictures as its base, and is folded with it.
    let id = &sandbox.moments("--game moth").pop().unwrap()["id"];
    sandbox.json(&format!("replay {} --png shot.png", id.as_str().unwrap()));
    let found = sandbox.json("search shot.png --top 2");
    assert!(
        found["results"][0].to_string().contains("moth-hard/")
            && found["results"][0].to_string().contains("moth/"),
        "{found}"
    );
    assert_eq!(sandbox.json("verify")["ok"], true);
}

#[test]
fn a_named_patch_makes_the_one_game_of_add_crawl_and_run() {
    let sandbox = Sandbox::new();
    let mut hack = sandbox.read("demo.sfc");
    hack[0x7FC0..0x7FC8].fill(b'z');
    sandbox.write("hack.sfc", hack);
    sandbox.write("demo.ips", IPS);
    let added = sandbox.json(&format!("add demo.sfc --patch demo.ips {ADD}"));
    assert_eq!(field(&added["games"], "game"), json!(["demo-patched"]));
    let same = sandbox.json(&format!("add hack.sfc {ADD}"));
    assert_eq!(
        same["games"][0]["base_sha256"],
        added["games"][0]["base_sha256"]
    );
    let crawled = sandbox.json("crawl demo.sfc --patch demo.ips --strategy attract --frames 60");
    assert_eq!(crawled["game"], "demo-patched");

    sandbox.write("other.ups", ups(&sandbox.variant_rom(1)));
    let error = sandbox.error("run demo.sfc --patch other.ups --frames 1");
    assert!(
        error.contains("other.ups: the patch is for another ROM"),
        "{error}"
    );
    assert!(
        sandbox
            .error("run hack.sfc --patch demo.ips --frames 1")
            .contains("changes nothing")
    );
    assert!(sandbox.error("run demo.ips --frames 1").contains("--patch"));
}

#[test]
fn an_archive_of_several_games_adds_them_all_and_a_path_may_lead_into_it() {
    let sandbox = Sandbox::new();
    let [one, two] = [1, 2].map(|number| sandbox.variant_rom(number));
    let members = [
        ("a/One.sfc", &one[..]),
        ("../Two.smc", &two),
        ("Same.sfc", &one),
        ("notes.txt", b"Hello"),
    ];
    sandbox.write("set.zip", zipped(&members));
    let planned = sandbox.json("add set.zip --dry-run --no-estimate");
    assert_eq!(
        field(&planned["games"], "member"),
        json!(["a/One.sfc", "Two.smc"])
    );
    let added = sandbox.json(&format!("add set.zip {ADD}"));
    assert_eq!(field(&added["games"], "game"), json!(["one", "two"]));
    assert_eq!(
        field(&added["skipped"], "path"),
        json!(["set.zip/Same.sfc"])
    );
    assert!(
        sandbox
            .error("run set.zip --frames 1")
            .contains("several games")
    );
    assert_eq!(sandbox.json("run set.zip/Two.smc --frames 1")["frames"], 1);
    assert!(
        sandbox
            .error("run set.zip/Three.smc --frames 1")
            .contains("no such file")
    );
}

#[test]
fn a_saved_game_starts_a_crawl_and_comes_out_of_any_moment() {
    let sandbox = Sandbox::new();
    let mut rom = sandbox.read("demo.sfc");
    (rom[0x7FD6], rom[0x7FD8]) = (2, 1);
    sandbox.write("game.sfc", rom);
    let save = Vec::from_iter((0..2048).map(|at| (at % 251) as u8));
    sandbox.write("game.srm", &save);
    sandbox.write("padded.sav", [&save[..], &[0xFF; 30 << 10]].concat());
    let corpora = |save: &str| {
        field(
            &sandbox.json(&format!("add game.sfc {save} {ADD}"))["games"][0]["corpora"],
            "corpus",
        )
    };
    assert_eq!(corpora("--save game.srm"), corpora("--save padded.sav"));
    let id = sandbox.moments("").pop().unwrap()["id"].take();
    sandbox.json(&format!(
        "replay {} --save-game out.srm",
        id.as_str().unwrap()
    ));
    assert_eq!(sandbox.read("out.srm"), save);
    assert_ne!(corpora("--save game.srm"), corpora(""));

    sandbox.write("short.srm", &save[..1000]);
    let error = sandbox.error("add game.sfc --save short.srm");
    assert!(
        error.contains("short.srm: the saved game has 1000 bytes, and this cartridge keeps 2048"),
        "{error}"
    );
    assert!(
        sandbox
            .error("run demo.sfc --frames 1 --save game.srm")
            .contains("keeps none")
    );
    assert!(
        sandbox
            .error("add game.sfc demo.sfc --save game.srm")
            .contains("one game")
    );
}

#[test]
fn a_dat_gives_titles_and_regions_and_points_out_unknown_dumps() {
    let sandbox = Sandbox::new();
    let rom = sandbox.read("demo.sfc");
    sandbox.write("roms/x1.smc", [&[0; 512], &rom[..]].concat());
    sandbox.write("roms/x2.sfc", sandbox.variant_rom(1));
    let dat = format!(
        "\u{FEFF}<?xml version=\"1.0\"?>\r\n<!DOCTYPE datafile PUBLIC \"-//Logiqx//DTD ROM Management Datafile//EN\" \"datafile.dtd\">\r\n\
         <datafile><game name=\"Moth &amp; Light (Europe) (Rev 1)\"><rom size=\"{}\" crc=\"{:08X}\"/></game></datafile>",
        rom.len(),
        crc32fast::hash(&rom)
    );
    sandbox.write("snes.zip", zipped(&[("snes.dat", dat.as_bytes())]));
    let added = sandbox.json(&format!("add roms --dat snes.zip {ADD}"));
    assert_eq!(
        field(&added["games"], "game"),
        json!(["moth-light-europe-rev-1", "x2"])
    );
    assert_eq!(added["unknown_dumps"], json!(["roms/x2.sfc"]));
    let as_pal = sandbox.json(&format!("add roms/x1.smc --region pal {ADD}"));
    assert_eq!(
        field(&as_pal["games"][0]["corpora"], "new_moments"),
        json!([0, 0])
    );
    assert!(
        sandbox
            .error("add roms --dat profile.toml")
            .contains("profile.toml: not a DAT file")
    );
}

#[test]
fn a_dsp_takes_its_firmware_from_the_rom_its_folder_or_the_option() {
    let sandbox = Sandbox::new();
    let mut rom = sandbox.read("demo.sfc");
    rom[0x7FD6] = 3;
    let firmware = Vec::from_iter((0..8192).map(|at| (at % 251) as u8));
    for folder in ["bare", "beside", "halves"] {
        sandbox.write(&format!("{folder}/kart.sfc"), &rom);
    }
    sandbox.write("beside/DSP1B.ROM", &firmware);
    sandbox.write("halves/dsp1.program.rom", &firmware[..6144]);
    sandbox.write("halves/dsp1.data.rom", &firmware[6144..]);
    sandbox.write("appended/kart.sfc", [&rom[..], &firmware].concat());
    let error = sandbox.error("add bare");
    assert!(
        error.contains("kart.sfc") && error.contains("dsp1b.rom"),
        "{error}"
    );
    assert!(!sandbox.path("library").exists());

    let corpora = [
        "beside",
        "halves",
        "appended",
        "bare --firmware beside/DSP1B.ROM",
    ]
    .map(|source| {
        let added = sandbox.json(&format!("add {source} {ADD}"));
        assert_eq!(added["skipped"], json!([]));
        field(&added["games"][0]["corpora"], "corpus")
    });
    assert!(corpora.iter().all(|of| *of == corpora[0]));
    // The library has it from then on.
    sandbox.json("crawl bare/kart.sfc --strategy random --frames 60");
}

#[test]
fn a_profile_may_name_a_byte_of_a_coprocessors_ram() {
    let sandbox = Sandbox::new();
    let mut rom = sandbox.read("demo.sfc");
    (rom[0x7FD5], rom[0x7FD6], rom[0x7FD8]) = (0x23, 0x35, 1);
    sandbox.write("rpg.sfc", rom);
    sandbox.write("rpg.srm", Vec::from_iter((0..2048).map(|at| at as u8)));
    sandbox.write("rpg.toml", "[variables.gold]\naddress = 0x400007\n");
    sandbox.json(&format!("add rpg.sfc --save rpg.srm {ADD}"));
    assert_eq!(sandbox.moments("").pop().unwrap()["variables"]["gold"], 7);
    let error = sandbox.error("add demo.sfc --profile rpg.toml");
    assert!(
        error.contains("rpg.toml") && error.contains("gold"),
        "{error}"
    );
}
