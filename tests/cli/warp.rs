//! Warps, on a small SNES game whose levels no play can reach.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const LEVEL: u8 = 0x20;
const REQUEST: u8 = 0x21;
const TIMER: u8 = 0x22;
const LEVELS: u8 = 5;

/// What makes the game load a level, once it has begun.
#[derive(Clone, Copy)]
enum Loading {
    /// Every 256 frames.
    Periodic,
    /// The next one, when `REQUEST` is not zero.
    WhenFinished,
    /// The one that `REQUEST` names, when that is another.
    WhenRoomChanges,
    /// When `TIMER` is zero. That falls every 64 frames, and a load fills it.
    WhenTimeIsUp,
}

/// Loads the level that $20 names behind a blank screen. A level is a map of solid and empty tiles,
/// kept at $400. The pad moves one sprite, and changes nothing else. Past the last level the maps
/// are empty. At power-on $20 is set and read in one frame.
fn game(loading: Loading) -> Vec<u8> {
    let set = |register: u16, value: u8| {
        [[0xA9, value, 0x8D].as_slice(), &register.to_le_bytes()].concat()
    };
    let sets = |pairs: &[(u16, u8)]| {
        Vec::from_iter(
            pairs
                .iter()
                .flat_map(|&(register, value)| set(register, value)),
        )
    };
    // Waits for the NMI flag, and then for the automatic read to begin and to end.
    let wait = [
        0xAD, 0x10, 0x42, 0x10, 0xFB, 0xAD, 0x12, 0x42, 0x4A, 0x90, 0xFA, 0xAD, 0x12, 0x42, 0x4A,
        0xB0, 0xFA,
    ];
    #[rustfmt::skip]
    let boot = [
        &[0x78, 0x18, 0xFB, 0xC2, 0x10, 0x64, LEVEL, 0x64, REQUEST, 0x64, 0x10, 0x64, 0x11][..], // native mode, long indexes
        &sets(&[(0x2100, 0x80), (0x2105, 0), (0x2107, 4), (0x210B, 0), (0x2101, 0), (0x212C, 0x11), (0x2115, 0x80), (0x4200, 1)]),
        &sets(&[(0x2121, 3), (0x2122, 0xFF), (0x2122, 0x7F), (0x2121, 0x83), (0x2122, 0x1F), (0x2122, 0)]),
        &sets(&[(0x2116, 8), (0x2117, 0)]),
        &sets(&[(0x2118, 0xFF), (0x2119, 0xFF)]).repeat(8),                       // tile 1 is solid
        &sets(&[(0x2116, 32), (0x2117, 0)]),
        &sets(&[(0x2118, 0xFF), (0x2119, 0xFF)]).repeat(8),                       // so is sprite tile 2
    ].concat();
    #[rustfmt::skip]
    let load = [
        &set(0x2100, 0x80)[..],
        &sets(&[(0x2116, 0), (0x2117, 4)]),
        &[0xA5, LEVEL, 0x0A, 0x0A, 0xEB, 0xA9, 0, 0xAA, 0xA0, 0, 0],              // X = level * 1024
        &[0xBD, 0x00, 0x90, 0x99, 0x00, 0x04, 0x8D, 0x18, 0x21, 0x9C, 0x19, 0x21],
        &[0xE8, 0xC8, 0xC0, 0x00, 0x04, 0xD0, 0xED],                              // copy its map
        &[0xA0, 45, 0], &wait, &[0x88, 0xD0, 0xEC],                               // 45 blank frames
        &sets(&[(TIMER.into(), 200), (0x2100, 0x0F)]),
    ].concat();
    #[rustfmt::skip]
    let play = [
        &wait[..],
        &[0xAD, 0x19, 0x42, 0x4A, 0x90, 0x02, 0xE6, 0x10, 0x4A, 0x90, 0x02, 0xC6, 0x10], // right and left
        &sets(&[(0x2102, 0), (0x2103, 0)]),
        &[0xA5, 0x10, 0x8D, 0x04, 0x21],
        &sets(&[(0x2104, 100), (0x2104, 2), (0x2104, 0x30)]),
        &[0xE6, 0x11],
    ].concat();
    let jump =
        |offset: usize| [[0x4C].as_slice(), &(0x8000 + offset as u16).to_le_bytes()].concat();
    // Each of these skips the jump to the load, or runs into it.
    #[rustfmt::skip]
    let test: &[u8] = match loading {
        Loading::Periodic => &[0xD0, 3],
        Loading::WhenFinished => &[0xA5, REQUEST, 0xF0, 7, 0x64, REQUEST, 0xE6, LEVEL],
        Loading::WhenRoomChanges => &[0xA5, REQUEST, 0xC5, LEVEL, 0xF0, 5, 0x85, LEVEL],
        Loading::WhenTimeIsUp => &[
            0xA5, TIMER, 0xF0, 10, 0xA5, 0x11, 0x29, 63, 0xD0, 7, 0xC6, TIMER, 0x80, 3,
        ],
    };
    let mut rom = [
        &boot[..],
        &load,
        &play,
        test,
        &jump(boot.len()),
        &jump(boot.len() + load.len()),
    ]
    .concat();
    rom.resize(0x1000, 0);
    for level in 0..u32::from(LEVELS) {
        let is_solid =
            |tile: u32| (tile / 2 % 16 + tile / 64 * 16 + 1).pow(2) * (2 * level + 3) % 251 < 100;
        rom.extend((0..1024).map(|tile| u8::from(is_solid(tile))));
    }
    rom.resize(0x8000, 0);
    rom[0x7FC0..0x7FD8].copy_from_slice(b"FIVE LEVELS          \x20\x00\x05");
    rom[0x7FDC..0x7FE0].copy_from_slice(&[0xFF, 0xFF, 0, 0]);
    rom[0x7FFC..0x7FFE].copy_from_slice(&[0x00, 0x80]);
    rom
}

#[test]
fn every_level_is_reached_by_its_number_whatever_the_threads_and_pauses() {
    let sandbox = Sandbox::new();
    sandbox.write("five.sfc", game(Loading::Periodic));
    sandbox.write("five.toml", format!("[variables.level]\naddress = {LEVEL}"));
    let crawl = |options: &str| {
        sandbox.json(&format!(
            "crawl five.sfc --profile five.toml --strategy warp {options}"
        ))
    };
    let report = crawl("--frames 20000 --threads 1");
    assert_eq!(
        report["level_variables"],
        json!([{"address": LEVEL, "values": [1, 2, 3, 4]}])
    );
    let moments = sandbox.moments("");
    let altered = moments.iter().filter(|moment| moment["altered"] == true);
    let levels =
        BTreeSet::from_iter(altered.map(|moment| moment["variables"]["level"].as_u64().unwrap()));
    assert!(levels.into_iter().eq(1..u64::from(LEVELS)));
    sandbox.json("verify");

    for frames in [7_000, 9_000, 11_000, 20_000] {
        crawl(&format!("--frames {frames} --threads 2 --library parts"));
    }
    let tree = |library| {
        sandbox.read(&format!(
            "{library}/games/five/{}/tree.bin",
            report["corpus"].as_str().unwrap()
        ))
    };
    assert!(tree("parts") == tree("library"));
}

#[test]
fn add_warps_within_its_budget_unless_told_not_to() {
    let sandbox = Sandbox::new();
    sandbox.write("five.sfc", game(Loading::Periodic));
    for (options, strategies) in [
        ("--no-warps", &["attract", "explore"][..]),
        ("--library other", &["attract", "explore", "warp"]),
    ] {
        let added = sandbox.json(&format!("add five.sfc --frames 30000 {options}"));
        let corpora = added["games"][0]["corpora"].as_array().unwrap();
        assert!(
            corpora
                .iter()
                .map(|corpus| &corpus["strategy"])
                .eq(strategies)
        );
        let frames: u64 = corpora
            .iter()
            .map(|corpus| corpus["frames"].as_u64().unwrap())
            .sum();
        assert!((28_000..=30_000).contains(&frames), "{frames}");
    }
}

/// The report of a warp crawl, and the values of a variable in its altered moments.
fn warp(loading: Loading, variable: u8) -> (Value, BTreeSet<u64>) {
    let sandbox = Sandbox::new();
    sandbox.write("five.sfc", game(loading));
    sandbox.write("five.toml", format!("[variables.it]\naddress = {variable}"));
    let report = sandbox.json("crawl five.sfc --profile five.toml --strategy warp --frames 45000");
    sandbox.json("verify");
    let moments = sandbox.moments("");
    let altered = moments.iter().filter(|moment| moment["altered"] == true);
    let values = altered.map(|moment| moment["variables"]["it"].as_u64().unwrap());
    (report, values.collect())
}

#[test]
fn a_game_that_never_loads_again_is_led_on_by_its_flag_or_its_room_number() {
    for (loading, address) in [
        (Loading::WhenFinished, LEVEL),
        (Loading::WhenRoomChanges, REQUEST),
    ] {
        let (report, levels) = warp(loading, LEVEL);
        assert_eq!(
            report["level_variables"],
            json!([{"address": address, "values": [1, 2, 3, 4]}])
        );
        assert!(
            (1..u64::from(LEVELS)).all(|level| levels.contains(&level)),
            "{levels:?}"
        );
    }
}

#[test]
fn a_timer_that_ends_play_is_held_in_the_warped_levels() {
    let (report, times) = warp(Loading::WhenTimeIsUp, TIMER);
    assert_eq!(report["level_variables"][0]["address"], LEVEL);
    // Zero is the exit itself, 200 is a level's start, and the rest are the held value and its tick.
    let held = Vec::from_iter(times.into_iter().filter(|time| (1..199).contains(time)));
    assert!(
        matches!(held[..], [_] | [_, _]) && held[held.len() - 1] - held[0] <= 1,
        "{held:?}"
    );
}
