//! What holds for a cartridge with any coprocessor, whatever the two programs are.
//! `tests/chips` has the comparisons with another emulator.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::program::{Code, DATA, IRQ_HANDLER, NMI_HANDLER, Program, code};
use super::properties::Dice;
use super::{EVERYTHING, run};
use crate::bus::WORK_RAM;
use crate::coprocessor::Chip;
use crate::{Cartridge, Config, Input, Output, Snes, cx4_data_rom};

const CHIPS: [Chip; 5] = [
    Chip::SuperFx,
    Chip::Sa1,
    Chip::Dsp(1),
    Chip::Cx4,
    Chip::Sdd1,
];
const DSP_DATA: u32 = 0x30_8000;
const DSP_STATUS: u32 = 0x30_C000;

fn console(chip: Chip, program: &Program, firmware: &[u8]) -> Snes {
    let mut rom = program.rom();
    rom[0x7FD5..0x7FD7].copy_from_slice(&match chip {
        Chip::SuperFx => [0x20, 0x15],
        Chip::Sa1 => [0x23, 0x35],
        Chip::Dsp(_) => [0x20, 0x05],
        Chip::Cx4 => [0x20, 0xF3],
        Chip::Sdd1 => [0x32, 0x45],
    });
    let cartridge = Cartridge::new(&rom).unwrap().with_firmware(firmware);
    assert_eq!(cartridge.chip(), Some(chip));
    let config = Config::new(cartridge.region());
    Snes::new(cartridge, config)
}

/// An instruction with a long address.
fn long(opcode: u8, address: u32) -> Code {
    code().bytes(&[opcode]).bytes(&address.to_le_bytes()[..3])
}

/// Starts the chip somewhere in the program's data.
fn start(chip: Chip, dice: &mut Dice) -> Code {
    let entry = DATA + u16::from(dice.byte()) * 16;
    match chip {
        Chip::SuperFx => (code().set(0x3030, 0).set(0x3034, 0))
            .set(0x303A, dice.byte() | dice.of(&[0x18, 0x18, 0]))
            .set_word(0x301E, entry),
        Chip::Sa1 => (code().set(0x2200, 0x20).set_word(0x2203, entry))
            .set(0x2226, 0x80)
            .set(0x2200, 0),
        Chip::Dsp(_) => long(0x8F, DSP_DATA).then(long(0x8F, DSP_DATA)),
        Chip::Cx4 => (code().set_word(0x7F49, DATA).set(0x7F4B, 0))
            .set_word(0x7F4D, (dice.byte() % 16).into())
            .set(0x7F4F, dice.byte()),
        Chip::Sdd1 => (code().channel(0, 0x08, 0x80, entry).set(0x4304, 0xC0))
            .set_word(0x2181, 0x4000)
            .set_word(0x4305, 300)
            .set_word(0x4800, 0x0101)
            .set(0x420B, 1),
    }
}

/// One of the chip's registers, or a byte of its RAM.
fn address(chip: Chip, dice: &mut Dice) -> u32 {
    let low = u32::from(dice.byte());
    match chip {
        Chip::SuperFx => dice.of(&[
            0x3000 + low % 0x40,
            0x3100 + low,
            0x6000 + low,
            0x70_0000 + low,
        ]),
        Chip::Sa1 => dice.of(&[0x2200 + low % 0x40, 0x2300, 0x3000 + low, 0x40_0000 + low]),
        Chip::Dsp(_) => dice.of(&[DSP_DATA, DSP_STATUS]),
        Chip::Cx4 => dice.of(&[0x7F40 + low % 0x20, 0x7F80 + low % 0x30, 0x6000 + low]),
        Chip::Sdd1 => dice.of(&[0x4800 + low % 8, 0xC0_4000 + low]),
    }
}

/// The chip runs random code, while the console pokes it, polls it and waits as games do.
fn restless(chip: Chip, seed: u64) -> Snes {
    let mut dice = Dice(seed);
    // The vectors that a running Cx4 or Super FX gives lead to the handlers too.
    let mut main = code();
    for (handler, cx4, gsu) in [(NMI_HANDLER, 0x7F6A, 0x108), (IRQ_HANDLER, 0x7F6E, 0x10C)] {
        main = main
            .set_word(cx4, handler)
            .set(gsu, 0x4C)
            .set_word(gsu + 1, handler);
    }
    main = main.set(0x4200, 0x81).bytes(&[dice.of(&[0x58, 0x78])]);
    for step in 0..300 {
        let (place, value) = (address(chip, &mut dice), dice.byte());
        main = main.then(match dice.byte() % 32 {
            _ if step % 10 == 0 => start(chip, &mut dice),
            0 => dice.wait(),
            // Until the byte changes or the next NMI: STZ $00 : LDA place : LDX $00 : BNE on : CMP place : BEQ back
            1 => (code()
                .set_word(0, 0)
                .then(long(0xAF, place))
                .bytes(&[0xA6, 0x00, 0xD0, 0x06]))
            .then(long(0xCF, place))
            .bytes(&[0xF0, 0xF6]),
            2..16 => code().bytes(&[0xA9, value]).then(long(0x8F, place)),
            _ => long(0xAF, place).absolute(0x8D, 0x200 + step),
        });
    }
    let mut data = dice.bytes(0x2000);
    if chip == Chip::Sa1 {
        for entry in data.chunks_mut(16) {
            // It allows itself to write, and then changes a byte, polls one, or goes on at random.
            let allow = code().set(0x222A, 0xFF).0;
            let work = dice.of(&[
                [0xE6, 0x00, 0x80, 0xFC],
                [0xA5, 0x01, 0xF0, 0xFC],
                [0xEA; 4],
            ]);
            entry[..9].copy_from_slice(&[&allow[..], &work].concat());
        }
    }
    let program = Program {
        main,
        nmi: code().set(0, 1),
        irq: code().absolute(0xAD, 0x3031).set(0x2202, 0xFF).count(2),
        data,
    };
    console(chip, &program, &dice.bytes(8192))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_chips_state_does_not_depend_on_output_or_on_skipping(seed: u64) {
        for chip in CHIPS {
            let (mut plain, mut quick) = (restless(chip, seed), restless(chip, seed));
            plain.cpu.bus.disable_shortcuts();
            for frame in 0..10 {
                plain.run_frame(&Input::default(), EVERYTHING);
                quick.run_frame(&Input::default(), Output::default());
                prop_assert_eq!(plain.state_hash(), quick.state_hash(), "{:?}, frame {}", chip, frame);
            }
        }
    }

    #[test]
    fn saving_and_loading_a_chip_equals_an_unbroken_run(seed: u64) {
        for chip in CHIPS {
            let (mut unbroken, mut other) = (restless(chip, seed), restless(chip, seed));
            for frame in 0..8 {
                let mut state = Vec::new();
                unbroken.save_state(&mut state);
                run(&mut other, 1);
                other.load_state(&state).unwrap();
                for snes in [&mut unbroken, &mut other] {
                    if frame == 6 {
                        snes.reset();
                    }
                    run(snes, 1);
                }
                prop_assert_eq!(unbroken.state_hash(), other.state_hash(), "{:?}, frame {}", chip, frame);
            }
        }
    }

    #[test]
    fn random_bytes_as_a_chips_state_run(seed: u64, damage in 1..=255u8) {
        for chip in CHIPS {
            let (mut snes, mut dice, mut state) = (restless(chip, seed), Dice(seed), Vec::new());
            run(&mut snes, 2);
            snes.save_state(&mut state);
            for byte in &mut state[crate::state::MAGIC_LENGTH..] {
                if dice.byte() < damage {
                    let any = dice.byte();
                    *byte = dice.of(&[0, 0xFF, any, any]);
                }
            }
            prop_assert_eq!(snes.load_state(&state), Ok(()));
            run(&mut snes, 2);
        }
    }
}

/// Stored trees replay only while this holds. A change that breaks it needs a new revision.
#[test]
fn each_chip_keeps_its_states() {
    let hash = |chip| {
        let hashes = (0..16).flat_map(|seed| {
            let mut snes = restless(chip, seed);
            run(&mut snes, 10);
            snes.state_hash().to_le_bytes()
        });
        xxhash_rust::xxh3::xxh3_64(&Vec::from_iter(hashes))
    };
    assert_eq!(
        CHIPS.map(hash),
        [
            8_607_035_949_411_647_118,
            8_351_563_742_844_185_468,
            12_788_337_827_547_218_412,
            363_149_225_986_508_224,
            1_703_530_946_368_592_319
        ]
    );
}

#[test]
fn a_loop_that_polls_shared_ram_sees_the_sa1_write_and_interrupt() {
    // It counts to 65,536 in X, which takes a few frames, and then writes and interrupts.
    let sa1 = code().bytes(&[0x18, 0xFB, 0xC2, 0x10, 0xA2, 0, 0, 0xE8, 0xD0, 0xFD]);
    let sa1 = sa1.set(0x222A, 0xFF).set(0x0007, 42).set(0x2209, 0x80);
    let main = code()
        .set(0x2201, 0x80)
        .set_word(0x2203, DATA)
        .set(0x2200, 0);
    let program = Program {
        main: main.bytes(&[0x58]).wait_for(0x3007, 0xFF, 42).set(0, 1),
        irq: code().set(0x2202, 0x80).set(1, 1),
        data: sa1.bytes(&[0xDB]).0,
        ..Program::default()
    };
    let mut snes = console(Chip::Sa1, &program, &[]);
    snes.work_ram_mut()[..2].fill(0);
    run(&mut snes, 1);
    assert_eq!(snes.work_ram()[..2], [0, 0]);
    run(&mut snes, 6);
    assert_eq!(snes.work_ram()[..2], [1, 1]);
    assert_eq!(snes.work_ram()[WORK_RAM + 7], 42);
}

/// The two uses that fullsnes gives.
#[test]
fn the_dsps_operand_sgn_saturates_a_sum_and_follows_a_sign() {
    let load = |value: u32, register: u32| 3 << 22 | value << 6 | register;
    let [add, or] = [5, 1].map(|operation: u32| 1 << 20 | operation << 16 | 1 << 4);
    for (value, operation, expected) in [
        (0x4000, add, 0x7FFF),
        (0x8001, add, 0x8000),
        (0x8001, or, 0x7FFF),
        (5, or, 0x8000),
    ] {
        // A with itself, SGN to the data register, and a jump to itself.
        let firmware = [
            load(value, 1),
            operation,
            7 << 4 | 6,
            2 << 22 | 0x100 << 13 | 3 << 2,
        ];
        let firmware = Vec::from_iter(
            firmware
                .iter()
                .flat_map(|word| word.to_le_bytes().into_iter().take(3)),
        );
        let receive = |to| long(0xAF, DSP_DATA).absolute(0x8D, to);
        let mut snes = console(Chip::Dsp(1), &receive(0).then(receive(1)).into(), &firmware);
        run(&mut snes, 1);
        assert_eq!(snes.work_ram()[..2], u16::to_le_bytes(expected));
    }
}

/// These are the first and last entries that fullsnes gives.
#[test]
fn the_cx4s_tables_have_their_documented_ends() {
    let file = cx4_data_rom();
    let entry = |index: usize| {
        u32::from_le_bytes([file[3 * index], file[3 * index + 1], file[3 * index + 2], 0])
    };
    let ends = [0, 0xFF, 0x1FF, 0x27F, 0x2FF, 0x37F, 0x380, 0x3FF].map(entry);
    assert_eq!(
        ends,
        [
            0xFF_FFFF, 0x8080, 0xFF_7FDF, 0xFF_FB10, 0x75_CEB4, 0x51_7BB5, 0xFF_FFFF, 0x03_243A
        ]
    );
}
