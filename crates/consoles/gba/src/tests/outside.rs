//! Test ROMs from other projects.

use std::{env, fs, path::PathBuf};

use moments_emulator::{Buttons, Console, Input, Output};

use super::power_on;
use crate::Gba;

fn load(path: &str) -> Gba {
    let folder = PathBuf::from(env::var_os("MOMENTS_TEST_ROMS").expect("MOMENTS_TEST_ROMS"));
    power_on(&fs::read(folder.join(path)).unwrap())
}

#[test]
#[ignore = "needs gba-tests in MOMENTS_TEST_ROMS"]
fn jsmolkas_tests_pass() {
    let passed = load("gba-tests/arm/arm.gba").run(200).picture();
    let saves = ["flash64", "flash128", "none", "sram"].map(|name| format!("save/{name}"));
    let others = ["arm", "bios", "memory", "nes", "thumb", "unsafe"].map(|of| format!("{of}/{of}"));
    for name in saves.iter().chain(&others) {
        let mut gba = load(&format!("gba-tests/{name}.gba"));
        assert_eq!(gba.run(200).cpu.r[12], 0, "{name}");
        assert!(gba.picture() == passed, "{name}");
    }
}

#[test]
#[ignore = "needs FuzzARM in MOMENTS_TEST_ROMS"]
fn fuzzarm_finds_no_fault() {
    let names = [
        "ARM_Any",
        "ARM_DataProcessing",
        "THUMB_Any",
        "THUMB_DataProcessing",
        "FuzzARM",
    ];
    for name in names {
        let mut gba = load(&format!("FuzzARM/{name}.gba"));
        assert_eq!(gba.run(1200).work_ram()[..4], [0; 4], "{name}");
    }
}

/// The suite writes a line to SRAM for each failure.
#[test]
#[ignore = "needs fluorite in MOMENTS_TEST_ROMS"]
fn mgbas_suite_has_no_new_failure() {
    let failures = std::array::from_fn(|part| {
        let mut gba = load("fluorite/roms/suite.gba");
        gba.run(30);
        for button in std::iter::repeat_n(Buttons::DOWN, part).chain([Buttons::A]) {
            (0..2).for_each(|_| gba.step(&Input::pad(button), Output::NONE));
            gba.run(2);
        }
        let log = gba.run(1200).cartridge_ram_mut();
        log.windows(4).filter(|word| word == b"FAIL").count()
    });
    assert_eq!(failures, [0, 0, 60, 0, 0, 0, 0, 0, 0, 2]);
}
