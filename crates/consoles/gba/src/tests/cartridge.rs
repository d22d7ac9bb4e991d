//! Files, saved games and the clock.

use moments_emulator::{Console, Input, Output, Reset};

use super::{EWRAM, IO, ROVER, power_on, running};
use crate::{
    Gba,
    cartridge::{Backup, file},
};

const SRAM: u32 = 0x0E00_0000;

#[test]
fn a_padded_and_a_trimmed_rom_have_one_body() {
    let body = |bytes: &[u8]| file::detect(bytes).map(|found| bytes[found.body].to_vec());
    for filler in [0, 0xFF] {
        assert_eq!(body(&[ROVER, &[filler; 5000]].concat()), body(ROVER));
    }
    assert!(body(ROVER).is_some());
    assert_eq!(body(&ROVER[..0xC0]), None);
    assert_eq!(body(&[0xEA; 5000]), None);
}

#[test]
fn a_multiboot_image_runs_in_ewram() {
    // ldr pc, =in_ewram; in_ewram: mov r4, pc; b .
    let program = [0xE51F_F004, EWRAM + 0xC8, 0xE1A0_400F, 0xEAFF_FFFE];
    let mut gba = running(&[&[0xEA00_002E][..], &[0; 47], &program].concat());
    assert_eq!(gba.run(1).cpu.r[4], EWRAM + 0xD0);
    assert!(!file::is_multiboot(ROVER));
}

#[test]
fn the_backup_chip_is_named_in_the_rom_or_told_by_its_first_write() {
    assert_eq!(Backup::named_in(b"....FLASH1M_V103"), Backup::LargeFlash);
    assert_eq!(Backup::named_in(b"SRAM_Vnnn...EEPROM_V"), Backup::Unknown);

    let write = |gba: &mut Gba, writes: &[(u32, u32)]| {
        for &(offset, byte) in writes {
            gba.cpu.bus.store::<1>(SRAM + offset, byte);
        }
        [5, 0x5555].map(|offset| gba.get(SRAM + offset) as u8)
    };
    let command = |code| [(0x5555, 0xAA), (0x2AAA, 0x55), (0x5555, code)];
    let (mut sram, mut flash) = (running(&[]), running(&[]));
    write(&mut sram, &[(5, 1)]);
    assert_eq!(write(&mut sram, &command(0xA0)), [1, 0xA0]);
    write(&mut flash, &command(0xA0));
    assert_eq!(write(&mut flash, &[(5, 2), (5, 3)]), [2, 0xFF]);
    write(&mut flash, &command(0x80));
    assert_eq!(write(&mut flash, &command(0x30)), [2, 0xFF]);
    write(&mut flash, &command(0x80));
    assert_eq!(write(&mut flash, &command(0x10)), [0xFF, 0xFF]);
}

#[test]
fn an_eeprom_of_either_size_gives_back_what_dma_wrote() {
    const DATA: u64 = 0x0123_4567_89AB_CDEF;
    let bits = |value: u64, count: u32| (0..count).rev().map(move |bit| (value >> bit) as u16 & 1);
    for (address_bits, block) in [(6, 63), (14, 1000)] {
        let mut gba = running(&[]);
        let head = |kind| bits(kind, 2).chain(bits(block, address_bits));
        let write = Vec::from_iter(head(2).chain(bits(DATA, 64)).chain([0]));
        for request in [write, head(3).chain([0]).collect()] {
            let transfer = [0, 0x0200, 0, 0x0D00, request.len() as u16, 0x8000];
            gba.put(EWRAM, &request).put(IO + 0xD4, &transfer).run(1);
        }
        let answer = (0..68).fold(0, |data, _| data << 1 | u64::from(gba.get(0x0D00_0000)));
        assert_eq!(answer, DATA);
        let stored = &gba.cartridge_ram_mut()[block as usize * 8..][..8];
        assert_eq!(stored, DATA.to_be_bytes());
    }
}

/// Sends bytes to the clock, and takes so many back.
fn ask_clock(gba: &mut Gba, sent: &[u8], taken: usize) -> Vec<u8> {
    const PINS: u32 = 0x0800_00C4;
    gba.put(PINS + 2, &[7, 1]).put(PINS, &[1]).put(PINS, &[5]);
    for bit in sent
        .iter()
        .flat_map(|byte| (0..8).map(move |bit| u16::from(byte >> bit & 1)))
    {
        gba.put(PINS, &[4 | bit << 1]).put(PINS, &[5 | bit << 1]);
    }
    gba.put(PINS + 2, &[5]);
    let mut take = |bit| (gba.put(PINS, &[4]).put(PINS, &[5]).get(PINS) as u8 >> 1 & 1) << bit;
    (0..taken).map(|_| (0..8).map(&mut take).sum()).collect()
}

#[test]
fn the_clock_counts_emulated_time_through_a_power_cycle() {
    let mut gba = running(&[]);
    assert_eq!(ask_clock(&mut gba, &[0xA6], 7), [0, 1, 1, 6, 0, 0, 0]);
    ask_clock(&mut gba, &[0x26, 0x24, 2, 0x28, 3, 0x23, 0x59, 0x59], 0);
    let off_and_on = Input {
        reset: Reset::Power,
        ..Input::default()
    };
    gba.run(130).step(&off_and_on, Output::NONE);
    assert_eq!(ask_clock(&mut gba, &[0xA6], 7), [0x24, 2, 0x29, 4, 0, 0, 1]);
}

#[test]
fn past_its_end_a_rom_gives_its_address() {
    let mut gba = power_on(&[1, 2, 3]);
    let read = [0, 2, 0x2468].map(|offset| gba.get(0x0800_0000 + offset));
    assert_eq!(read, [0x0201, 0x0003, 0x1234]);
}
