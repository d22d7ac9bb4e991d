//! Tests of each chip through small programs, properties of the whole console, and hardware test
//! suites that are read from `MOMENTS_TEST_ROMS`.

mod bus;
mod cartridge;
mod coprocessors;
mod cpu;
mod cycles;
mod outside;
mod picture;
mod program;
mod properties;
mod single_step;
mod sound;

use std::path::{Path, PathBuf};

use crate::{Cartridge, Config, Input, Output, Quirks, Snes};

const EVERYTHING: Output = Output {
    picture: true,
    sound: true,
};

fn revision(number: u32) -> Quirks {
    Quirks::of_revision(number).unwrap()
}

fn power_on(rom: &[u8]) -> Snes {
    power_on_with(rom, Quirks::NEWEST)
}

fn power_on_with(rom: &[u8], quirks: Quirks) -> Snes {
    let cartridge = Cartridge::new(rom).unwrap();
    let config = Config {
        quirks,
        ..Config::new(cartridge.region())
    };
    Snes::new(cartridge, config)
}

/// Runs frames with no button held, and draws the last.
fn run(snes: &mut Snes, frames: usize) {
    for left in (0..frames).rev() {
        snes.run_frame(
            &Input::default(),
            Output {
                picture: left == 0,
                sound: left == 0,
            },
        );
    }
}

/// A folder of test material that is not part of the project.
fn outside(folder: &str) -> PathBuf {
    let root = std::env::var_os("MOMENTS_TEST_ROMS").expect("MOMENTS_TEST_ROMS is not set");
    let path = Path::new(&root).join(folder);
    assert!(path.exists(), "MOMENTS_TEST_ROMS has no {folder}");
    path
}

/// The files under a folder that have an extension, in order.
fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            found.extend(files(&path, extension));
        } else if path.extension().is_some_and(|own| own == extension) {
            found.push(path);
        }
    }
    found.sort();
    found
}
