//! What holds for any program: determinism, exact shortcuts, and no panic.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::program::{Code, DATA, Program, code, dsp_writes};
use super::{EVERYTHING, power_on_with, revision, run};
use crate::revision::REVISIONS;
use crate::{Cartridge, Input, Output, Quirks, Snes};

/// A generator of our own, so that the programs behind the pinned hashes never change.
pub struct Dice(pub u64);

impl Dice {
    pub fn byte(&mut self) -> u8 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 56) as u8
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        (0..count).map(|_| self.byte()).collect()
    }

    pub fn of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[usize::from(self.byte()) % choices.len()]
    }

    /// Register traffic of every kind.
    fn traffic(&mut self, count: usize) -> Code {
        (0..count).fold(code(), |code, _| {
            let (value, slot) = (self.byte(), u16::from(self.byte()));
            match self.byte() % 16 {
                0 => code.set(0x2100, value % 0x90),
                1..=7 => code.set(0x2101 + slot % 0x33, value),
                8 => code.copy(0x2134 + slot % 0x10, 0x100 + slot),
                9 => code.copy(0x4210 + slot % 0x10, 0x100 + slot),
                10 => code.set(0x2140 + slot % 4, value),
                11 => code.set_word(self.of(&[0x4207, 0x4209]), u16::from(value) + slot % 90),
                12 => code.set(0x420C, value & 0x0F).set(0x420D, value >> 7),
                13 => code.channel(slot % 4, value & 0x47, self.byte() % 0x34, DATA + slot),
                14 => code
                    .channel(7, value & 0x1F, self.of(&[0x04, 0x18, 0x22]), DATA + slot)
                    .set_word(0x4375, slot + 1)
                    .set(0x420B, 0x80),
                _ => code.latch_beam(0x200 + slot),
            }
        })
    }

    /// The ways in which games wait.
    pub fn wait(&mut self) -> Code {
        match self.byte() % 9 {
            0 => code().bytes(&[0xCB]),
            1 => code().wait_for(0x4212, 0x80, self.byte() & 0x80),
            2 => code().wait_for(0x4212, 0x40, self.byte() & 0x40),
            3 => code().wait_for(0x4212, 0x80, 0x80).wait_for(0x4212, 1, 0),
            4 => code()
                .absolute(self.of(&[0xAD, 0x2C]), 0x4212)
                .bytes(&[self.of(&[0x10, 0x30]), 0xFB]),
            5 => code()
                .absolute(0xAD, 0x4212)
                .bytes(&[0x29, self.of(&[0x80, 0xC0]), 0xF0, 0xF9]),
            // PHA : PHX : PLX : PLA, on the way round.
            6 => code()
                .set(0, 0)
                .bytes(&[0x48, 0xDA, 0xFA, 0x68, 0xA5, 0x00, 0xF0, 0xF8]),
            7 => code()
                .set(0x4200, 1)
                .wait_for(0x4210, 0x80, 0x80)
                .set(0x4200, 0x81),
            _ => code().set(0, 0).wait_for(0, 0xFF, 1),
        }
    }

    /// A sound driver that changes DSP registers, waits for a timer, and starts again.
    fn driver(&mut self) -> Vec<u8> {
        let mut driver = vec![0x8F, self.byte() % 32 + 1, 0xFA, 0x8F, 0x01, 0xF1];
        driver.extend(dsp_writes(&[
            (0x6D, 0x80),
            (0x6C, self.byte() & 0x3F),
            (0x0C, 90),
            (0x3C, 70),
        ]));
        for _ in 0..8 {
            let voice = self.byte() & 0x70;
            let mut writes = [0, 1, 3, 4, 5, 6, 7]
                .map(|register| (voice + register, self.byte()))
                .to_vec();
            writes.extend([
                (
                    self.of(&[0x0D, 0x2D, 0x3D, 0x4D, 0x7C, 0x7D, 0x0F, 0x7F]),
                    self.byte(),
                ),
                (0x5C, self.byte() & self.byte()),
                (0x4C, 1 << (voice >> 4)),
            ]);
            driver.extend(dsp_writes(&writes));
            // Show ENVX, OUTX or ENDX on port 2; then MOV A,$FD : BEQ back.
            driver.extend([
                0x8F,
                self.of(&[voice + 8, voice + 9, 0x7C]),
                0xF2,
                0xFA,
                0xF3,
                0xF6,
                0xE4,
                0xFD,
                0xF0,
                0xFC,
            ]);
        }
        [driver, vec![0x5F, 0x06, 0x02]].concat()
    }
}

/// A console with a program that keeps every chip busy, and that waits as games do.
fn busy_console_with(seed: u64, quirks: Quirks) -> Snes {
    let mut dice = Dice(seed);
    let mut main = code().upload(0x0200, &dice.driver());
    for channel in 0..4 {
        main = main
            .channel(channel, 0, 0x26, DATA)
            .set(0x4307 + 0x10 * channel, 0);
    }
    main = main
        .set(0x2100, 15)
        .set(0x212C, 0x1F)
        .set(0x4200, 0x81 | dice.of(&[0, 0x10, 0x20, 0x30]))
        .bytes(&[0x58]);
    for _ in 0..16 {
        main = main.then(dice.traffic(10)).then(dice.wait());
    }
    let program = Program {
        main,
        nmi: dice.traffic(20).set(0, 1),
        irq: dice.traffic(1).copy(0x4211, 1),
        data: dice.bytes(0x2000),
    };
    let mut snes = power_on_with(&program.rom(), quirks);
    let [_, _, vram, sound_ram] = snes.cpu.bus.memories();
    vram.copy_from_slice(&dice.bytes(vram.len()));
    // Most blocks neither end nor loop, so that voices play for a while.
    sound_ram.fill_with(|| dice.byte() & if dice.byte() < 16 { 0xFF } else { 0xFE });
    snes
}

/// A console whose program keeps meeting what depends on single cycles: arithmetic, interrupts
/// around transfers, both ends of the sound ports, the echo buffer and the TEST register.
fn restless_console(seed: u64, quirks: Quirks) -> Snes {
    let mut dice = Dice(seed);
    let mut driver = dsp_writes(&[(0x6D, 0x80), (0x7D, dice.byte() % 3), (0x6C, 0)]);
    for _ in 0..12 {
        let (value, port) = (dice.byte(), 0xF4 + dice.byte() % 4);
        driver.extend(match dice.byte() % 6 {
            0 => vec![0x8F, dice.of(&[0x0A, 0x0A, 0x0B, 0x08]), 0xF0],
            1 => vec![0x8F, value & 0x37, 0xF1],
            // MOVW YA,$F4 : MOVW $F6,YA
            2 => vec![0xBA, 0xF4, 0xDA, 0xF6],
            // INC $80xx : MOV A,$80xx : MOV port,A
            3 => vec![0xAC, value, 0x80, 0xE5, value, 0x80, 0xC4, port],
            // MOV A,port : CBNE port,on : BRA back, which waits for the port to change.
            _ => vec![0xE4, port, 0x2E, port, 0x02, 0x2F, 0xFB],
        });
    }
    driver.extend([0x5F, 0x12, 0x02]);
    let mut main = code()
        .upload(0x0200, &driver)
        .set(0x2100, 15)
        .set(0x212C, 0x1F);
    for channel in 0..4 {
        main = main.channel(
            channel,
            dice.of(&[0, 1, 0x80]),
            dice.of(&[0x04, 0x22, 0x26, 0x40]),
            DATA + channel * 0x400,
        );
    }
    main = main.set(0x420C, dice.byte() & 15).set(0x4200, 0x81);
    for _ in 0..300 {
        let (word, slot) = (
            u16::from_le_bytes([dice.byte(), dice.byte()]),
            u16::from(dice.byte()),
        );
        main = match dice.byte() % 64 {
            0 => main.then(dice.wait()),
            1..4 => main.set(0x4200, 0x81 | dice.of(&[0, 0x10, 0x20, 0x30])),
            4..8 => main
                .channel(7, 1, 0x18, DATA)
                .set_word(0x4375, slot + 1)
                .set_word(dice.of(&[0x420A, 0x420B]), 0x8080),
            8..20 => main.set_word(0x4202 + slot % 4, word),
            20..32 => main.copy(0x4214 + slot % 4, 0x100 + slot),
            32..40 => main.set_word(0x2140 + slot % 3, word),
            // CLI, SEI, NOP, XBA
            40..52 => main.bytes(&[dice.of(&[0x58, 0x78, 0xEA, 0xEB])]),
            _ => main.then(dice.traffic(1)),
        };
    }
    let program = Program {
        main,
        nmi: dice.traffic(4).set_word(0x2140, 0).count(0x2142).set(0, 1),
        irq: code().copy(0x4211, 1),
        data: dice.bytes(0x2000),
    };
    let mut snes = power_on_with(&program.rom(), quirks);
    let [_, _, vram, _] = snes.cpu.bus.memories();
    vram.copy_from_slice(&dice.bytes(vram.len()));
    snes
}

fn any_console(seed: u64, quirks: Quirks) -> Snes {
    if seed.is_multiple_of(2) {
        busy_console_with(seed, quirks)
    } else {
        restless_console(seed, quirks)
    }
}

fn any_revision() -> impl Strategy<Value = Quirks> {
    prop::sample::select(REVISIONS.to_vec())
}

fn input(frame: u16) -> Input {
    Input {
        pads: [frame.wrapping_mul(0x9E30), frame << 8],
        ..Input::default()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_state_does_not_depend_on_output_or_on_skipping(seed: u64, quirks in any_revision()) {
        let (mut plain, mut quick) = (any_console(seed, quirks), any_console(seed, quirks));
        plain.cpu.bus.disable_shortcuts();
        for frame in 0..20 {
            let output = Output { picture: frame % 7 == 6, sound: frame % 5 == 4 };
            plain.run_frame(&input(frame), EVERYTHING);
            quick.run_frame(&input(frame), output);
            prop_assert_eq!(plain.state_hash(), quick.state_hash(), "frame {}", frame);
            prop_assert!(!output.picture || plain.frame() == quick.frame());
            prop_assert!(!output.sound || plain.samples() == quick.samples());
        }
    }

    #[test]
    fn saving_loading_and_going_on_equals_an_unbroken_run(seed: u64, quirks in any_revision()) {
        let (mut unbroken, mut other) = (any_console(seed, quirks), any_console(seed, quirks));
        for frame in 0..14 {
            let mut state = Vec::new();
            unbroken.save_state(&mut state);
            other.run_frame(&input(99), Output::default());
            other.load_state(&state).unwrap();
            prop_assert_eq!(unbroken.state_hash(), other.state_hash());
            for snes in [&mut unbroken, &mut other] {
                if frame == 11 {
                    snes.reset();
                }
                snes.run_frame(&input(frame), EVERYTHING);
            }
            prop_assert_eq!(unbroken.state_hash(), other.state_hash());
            prop_assert!(unbroken.frame() == other.frame() && unbroken.samples() == other.samples());
        }
    }

    #[test]
    fn random_bytes_as_a_rom_are_refused_or_run(seed: u64, quirks in any_revision(), length in 0x8000..0x3_0000usize) {
        let mut rom = Dice(seed).bytes(length);
        drop(Cartridge::new(&rom));
        rom[0x7FC0..0x7FDA].copy_from_slice(&Program::default().rom()[0x7FC0..0x7FDA]);
        (rom[0x7FFC], rom[0x7FFD], rom[0]) = (0, 0x80, 0x78);
        // Without STP and WAI, the code gets further.
        rom.iter_mut().filter(|byte| matches!(byte, 0xCB | 0xDB)).for_each(|byte| *byte = 0x8D);
        let mut snes = power_on_with(&rom, quirks);
        run(&mut snes, 5);
        prop_assert_eq!(snes.frame().pixels.len(), snes.frame().width * snes.frame().height);
    }

    #[test]
    fn random_bytes_as_a_state_run(seed: u64, quirks in any_revision(), damage in 1..=255u8) {
        let (mut snes, mut dice, mut state) = (any_console(seed, quirks), Dice(seed), Vec::new());
        run(&mut snes, 6);
        snes.save_state(&mut state);
        for _ in 0..4 {
            for byte in &mut state[crate::state::MAGIC_LENGTH..] {
                if dice.byte() < damage {
                    let any = dice.byte();
                    *byte = dice.of(&[0, 0xFF, any, any]);
                }
            }
            prop_assert_eq!(snes.load_state(&state), Ok(()));
            snes.run_frame(&input(1), EVERYTHING);
            snes.run_frame(&input(2), Output::default());
        }
    }
}

#[test]
fn most_generated_programs_draw_and_play() {
    let lively = (0..16).filter(|&seed| {
        let mut snes = busy_console_with(seed, Quirks::NEWEST);
        let (mut drew, mut played) = (false, false);
        for frame in 0..14 {
            snes.run_frame(&input(frame), EVERYTHING);
            drew |= snes
                .frame()
                .pixels
                .iter()
                .any(|&pixel| pixel != snes.frame().pixels[0]);
            played |= snes.samples().iter().any(|&sample| sample != 0);
        }
        drew && played
    });
    assert!(lively.count() >= 12);
}

/// Stored trees replay only while this holds. A change that breaks it needs a new revision.
#[test]
fn revision_1_keeps_its_states() {
    let mut hashes = Vec::new();
    for seed in 0..32 {
        let mut snes = busy_console_with(seed, Quirks::of_revision(1).unwrap());
        (0..30).for_each(|frame| snes.run_frame(&input(frame), Output::default()));
        hashes.extend(snes.state_hash().to_le_bytes());
    }
    assert_eq!(
        xxhash_rust::xxh3::xxh3_64(&hashes),
        10_576_492_749_385_505_461
    );
}

#[test]
fn revision_2_keeps_its_states() {
    let mut hashes = Vec::new();
    for seed in 0..64 {
        let mut snes = any_console(seed, revision(2));
        (0..30).for_each(|frame| snes.run_frame(&input(frame), Output::default()));
        hashes.extend(snes.state_hash().to_le_bytes());
    }
    assert_eq!(
        xxhash_rust::xxh3::xxh3_64(&hashes),
        11_060_066_619_589_634_969
    );
}

/// Keyframes hold these bytes. A change that breaks this needs a new encoding.
#[test]
fn each_encoding_keeps_its_bytes() {
    let saved = [1, 2].map(|number| {
        let (mut snes, mut state) = (busy_console_with(0, revision(number)), Vec::new());
        run(&mut snes, 10);
        snes.save_state(&mut state);
        (
            snes.state_encoding(),
            state.len(),
            xxhash_rust::xxh3::xxh3_64(&state),
        )
    });
    assert_eq!(
        saved,
        [
            ("snes-1", 272_277, 4_867_389_757_336_717_475),
            ("snes-2", 272_327, 15_271_993_235_170_657_852)
        ]
    );
}
