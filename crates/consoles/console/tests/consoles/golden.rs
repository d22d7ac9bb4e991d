//! Stored NES trees replay only while these runs give these states. A release of tetanes-core
//! that changes one is a new revision.

use moments_console::{Buttons, Input, Output, Region, Reset, Rom, Setup, power_on};
use sha2::{Digest, Sha256};

use crate::nes_programs::{self as programs, BANKS_SEEN, IRQS, OVERFLOWS, SPRITE_HITS};

const FRAMES: u32 = 150;

struct Golden {
    name: &'static str,
    rom: fn() -> Vec<u8>,
    region: Region,
    /// Where the program counts what it is there to exercise.
    counters: &'static [u8],
    /// For each revision, the state after the last frame.
    states: [&'static str; 2],
    /// For each, how the SHA-256 of every frame's state hash and picture begins.
    all_frames: [&'static str; 2],
}

const RUNS: [Golden; 5] = [
    Golden {
        name: "sprites",
        rom: programs::sprites,
        region: Region::Ntsc,
        counters: &[SPRITE_HITS, OVERFLOWS],
        states: [
            "f3a397787749cad3eea2c14a47891221",
            "f3a397787749cad3eea2c14a47891221",
        ],
        all_frames: ["1cf9fc9be67d045d", "c179cee133ab69ab"],
    },
    Golden {
        name: "MMC1",
        rom: programs::mmc1,
        region: Region::Ntsc,
        counters: &[SPRITE_HITS, BANKS_SEEN],
        states: [
            "f03c64b052412dd673c152e385cb43f1",
            "f03c64b052412dd673c152e385cb43f1",
        ],
        all_frames: ["0b4d5e8cae52fff5", "9bb7c3855df8e604"],
    },
    Golden {
        name: "MMC3",
        rom: programs::mmc3,
        region: Region::Ntsc,
        counters: &[SPRITE_HITS, BANKS_SEEN, IRQS],
        states: [
            "e0f6b4891de4d766c630d3e0cf026456",
            "e0f6b4891de4d766c630d3e0cf026456",
        ],
        all_frames: ["c9a273e690fb1a24", "c9a273e690fb1a24"],
    },
    Golden {
        name: "DMC",
        rom: programs::dmc,
        region: Region::Ntsc,
        counters: &[SPRITE_HITS, IRQS],
        states: [
            "0309e88ebb4b21a724ac5e181de3ab84",
            "a2b0666def5b88e4cb29d367a299368e",
        ],
        all_frames: ["5c53aca93873af07", "09579e959b1c8261"],
    },
    Golden {
        name: "DMC on a PAL console",
        rom: programs::dmc,
        region: Region::Pal,
        counters: &[SPRITE_HITS, IRQS],
        states: [
            "f3ede4ace000a136ca90b5d603982659",
            "d4b29f49ef92c0b1c859a217661549e2",
        ],
        all_frames: ["c408724b5848ea04", "1acafcac46888858"],
    },
];

fn input(frame: u32) -> Input {
    let reset = match frame {
        40 => Reset::Soft,
        80 => Reset::Power,
        _ => Reset::None,
    };
    let buttons = Buttons::from_bits_truncate((frame / 3).wrapping_mul(0x9E37) as u16);
    Input {
        reset,
        ..Input::pad(buttons)
    }
}

#[test]
fn each_nes_revision_keeps_its_states_and_pictures() {
    (1..=2).for_each(check);
}

fn check(revision: u32) {
    let run = |golden: &Golden| {
        let rom = Rom::load(&(golden.rom)()).unwrap();
        let setup = Setup {
            revision,
            region: golden.region,
            ..Setup::of(&rom)
        };
        let mut nes = power_on(&rom, &setup).unwrap();
        let mut all_frames = Sha256::new();
        for frame in 0..FRAMES {
            nes.step(&input(frame), Output::PICTURE);
            all_frames.update(nes.state_hash().0);
            all_frames.update(nes.picture().as_raw());
        }
        for &counter in golden.counters {
            let count = nes.work_ram()[usize::from(counter)];
            assert!(count >= 10, "{}: ${counter:02X} is {count}", golden.name);
        }
        let all_frames = hex::encode(&all_frames.finalize()[..8]);
        (golden.name, nes.state_hash().to_string(), all_frames)
    };
    let at = revision as usize - 1;
    let expected = |of: &Golden| (of.name, of.states[at].into(), of.all_frames[at].into());
    assert_eq!(RUNS.each_ref().map(run), RUNS.each_ref().map(expected));
}
