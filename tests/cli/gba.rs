//! The Game Boy Advance, from its files to a site.

use std::io::{Cursor, Write};

use moments_console::{Buttons, Input, Inputs, Rom, Setup};
use moments_library::files;
use moments_site::{CATALOG, Catalog, RomFile};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::sandbox::Sandbox;

const ROVER: &[u8] = include_bytes!("../gba/rover.gba");
const PROFILE: &str = "redistributable = true
[variables.x]
address = 0x03000010
width = 16
[variables.room]
address = 0x02000020
";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("rover.gba", ROVER);
    sandbox.write("rover.toml", PROFILE);
    sandbox
}

/// A BIOS that only starts the cartridge, and returns from each call at once.
fn own_bios() -> Vec<u8> {
    // mov pc, #0x08000000; movs pc, lr; movs pc, lr
    let words = [0xE3A0_F302_u32, 0xE1B0_F00E, 0xE1B0_F00E];
    let mut bios = Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes));
    bios.resize(16 << 10, 0xB1);
    bios
}

/// A movie that waits, and then holds Right for 150 frames.
fn movie(header: &str, key: &str, axes: &str, wait: usize) -> Vec<u8> {
    let rows = format!("|{axes}...........|\n").repeat(wait)
        + &format!("|{axes}...R.......|\n").repeat(150);
    let log = format!("[Input]\nLogKey:{key}\n{rows}[/Input]\n");
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("Header.txt", header), ("Input Log.txt", &log)] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_game_is_crawled_found_by_its_picture_and_read_in_both_rams() {
    let sandbox = sandbox();
    sandbox.json("add rover.gba --frames 6000");
    let moments = sandbox.moments("--where room>=2");
    let moment = moments.iter().find(|of| of["altered"] == false).unwrap();
    let [x, room] = ["x", "room"].map(|name| moment["variables"][name].as_u64().unwrap());
    assert_eq!(x / 224, room);

    let id = moment["id"].as_str().unwrap();
    sandbox.json(&format!("replay {id} --png frame.png"));
    let frame = image::open(sandbox.path("frame.png")).unwrap();
    assert_eq!((frame.width(), frame.height()), (240, 160));
    // On a television, the picture has a border all round.
    let mut bordered = image::RgbImage::from_pixel(640, 480, image::Rgb([60, 50, 110]));
    let enlarged = frame.resize_exact(480, 320, image::imageops::Triangle);
    image::imageops::overlay(&mut bordered, &enlarged.into_rgb8(), 80, 80);
    bordered.save(sandbox.path("television.jpg")).unwrap();
    let answer = sandbox.json("search television.jpg");
    assert_eq!(answer["confident"], true);
    assert_eq!(answer["results"][0]["variables"]["room"], room);
}

#[test]
fn movies_of_mgba_gbahawk_and_our_own_play_alike() {
    let sandbox = sandbox();
    let buttons = "Up|Down|Left|Right|Start|Select|B|A|L|R|Power|";
    let numbered = String::from_iter(buttons.split_inclusive('|').map(|of| format!("P1 {of}")));
    let header = "MovieVersion GBAHawk v1.0\nemuVersion Version 1.0.0\nPlatform GBA\nCore GBAHawk";
    sandbox.write("hawk.gbmv", movie(header, &format!("#{numbered}"), "", 270));
    let key = format!("#Tilt X|Tilt Y|Tilt Z|Light Sensor|{buttons}");
    let mgba = |axes| movie("Platform GBA\nCore mGBA", &key, axes, 0);
    sandbox.write("mgba.bk2", mgba("    0,    0,    0,    0,"));
    sandbox.write("tilted.bk2", mgba("    5,    0,    0,    0,"));
    let (rom, mut inputs) = (Rom::load(ROVER).unwrap(), Inputs::new());
    inputs.push(Input::pad(Buttons::RIGHT), 150);
    let own = moments_movie::write_bk2(&rom, &Setup::of(&rom), &inputs, "", "");
    sandbox.write("own.bk2", own.unwrap());

    let state = |play: &str| sandbox.json(&format!("run rover.gba {play}"))["state_hash"].take();
    let expected = state("--movie own.bk2");
    assert_ne!(state("--frames 150"), expected);
    assert_eq!(state("--movie hawk.gbmv"), expected);
    assert_eq!(state("--movie mgba.bk2"), expected);
    sandbox.write("bios.bin", own_bios());
    let with_bios = sandbox.json("run rover.gba --movie hawk.gbmv --firmware bios.bin");
    assert_eq!(with_bios["frames"], 420);
    assert_eq!(sandbox.json("movie hawk.gbmv")["emulator"], "GBAHawk 1.0.0");
    let refusal = sandbox.error("run rover.gba --movie tilted.bk2");
    assert!(refusal.contains("Tilt X"), "{refusal}");
}

#[test]
fn a_users_bios_stays_in_the_library_and_off_the_site() {
    let sandbox = sandbox();
    sandbox.write("bios.bin", own_bios());
    sandbox.write("short.bin", [0; 100]);
    let refusal = sandbox.error("add rover.gba --firmware short.bin");
    assert!(refusal.contains("16384 bytes") && refusal.contains("has 100"));
    let refusal = sandbox.error("run demo.sfc --frames 1 --firmware bios.bin");
    assert!(refusal.contains("takes none"), "{refusal}");

    let crawl = "crawl rover.gba --profile rover.toml --frames 300";
    let [ours, theirs] = ["", " --firmware bios.bin"]
        .map(|option| sandbox.json(&format!("{crawl}{option}"))["corpus"].take());
    assert_ne!(ours, theirs);
    std::fs::remove_file(sandbox.path("bios.bin")).unwrap();
    sandbox.json("merge library --library other");
    sandbox.json("verify --library other");
    sandbox.json("publish site --data-only --library other");
    for name in sandbox.files("site").keys() {
        let file = sandbox.read(&format!("site/{name}"));
        assert!(!file.starts_with(b"MFRM") && !file.windows(64).any(|of| of == [0xB1; 64]));
    }
}

#[test]
fn the_largest_rom_is_its_trimmed_game_and_a_site_has_it_in_parts() {
    let sandbox = sandbox();
    let mut padded = ROVER.to_vec();
    padded.resize(32 << 20, 0xFF);
    sandbox.write("PADDED.GBA", &padded);
    let added = sandbox.json("add PADDED.GBA rover.gba --profile rover.toml --frames 100");
    assert_eq!(added["games"].as_array().unwrap().len(), 1);
    sandbox.json("publish data --data-only");
    let catalog: Catalog = files::read(&sandbox.path("data").join(CATALOG)).unwrap();
    let parts = catalog.games[0].rom.iter().map(|part| {
        assert!(part.bytes < 10_000_000);
        let path = sandbox.path("data").join(part.file_name());
        files::read::<RomFile>(&path).unwrap().0
    });
    assert!(Vec::from_iter(parts).concat() == padded);
}
