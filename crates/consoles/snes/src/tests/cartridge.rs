//! Headers, boards and refusals.

use super::program::{Program, code};
use crate::cartridge::Mapped;
use crate::{Cartridge, CartridgeError, Region, cartridge::declared_size};

const MIB: usize = 1 << 20;

/// A ROM with a header at `at`. `fields` are the map mode, chips, ROM size, RAM size and country.
fn rom(size: usize, at: usize, fields: [u8; 5]) -> Vec<u8> {
    let mut rom = vec![0; size];
    rom[at..][..21].copy_from_slice(b"A \xB9\xDE\xB0\xD1               ");
    rom[at + 21..][..5].copy_from_slice(&fields);
    rom[at + 0x3D] = 0x80;
    rom[at & !0x7FFF] = 0x78;
    rom
}

fn map(rom: &[u8], addresses: &[u32]) -> Vec<Mapped> {
    let cartridge = Cartridge::new(rom).unwrap();
    addresses
        .iter()
        .map(|&address| cartridge.map(address))
        .collect()
}

#[test]
fn each_board_puts_rom_and_ram_in_its_place() {
    use Mapped::{Nothing, Ram, Rom};
    let low = rom(4 * MIB, 0x7FC0, [0x30, 2, 12, 1, 1]);
    assert_eq!(
        map(
            &low,
            &[0x81_8001, 0x40_0000, 0x70_0801, 0xF0_8000, 0x00_6000]
        ),
        [Rom(0x8001), Rom(2 * MIB), Ram(1), Rom(0x38_0000), Nothing]
    );
    let high = rom(2 * MIB, 0xFFC0, [0x31, 2, 11, 5, 1]);
    assert_eq!(
        map(&high, &[0xC1_0001, 0x01_8000, 0x31_6001, 0x00_6000]),
        [Rom(0x1_0001), Rom(0x1_8000), Ram(0x2001), Nothing]
    );
    let extended = rom(6 * MIB, 0x40_FFC0, [0x35, 2, 13, 3, 0]);
    assert_eq!(
        map(&extended, &[0xC0_0000, 0x40_0000, 0x00_8000, 0x80_6000]),
        [Rom(0), Rom(4 * MIB), Rom(4 * MIB + 0x8000), Ram(0)]
    );
}

#[test]
fn the_smaller_chip_of_an_odd_size_repeats() {
    let twenty_megabits = rom(5 * MIB / 2, 0xFFC0, [0x21, 0, 12, 0, 1]);
    assert_eq!(
        map(&twenty_megabits, &[0xE0_0000, 0xE8_0000, 0xF8_0000]),
        [Mapped::Rom(2 * MIB); 3]
    );
    assert_eq!(declared_size(&twenty_megabits), Some(4 * MIB));
}

#[test]
fn the_header_gives_title_and_region() {
    let cartridge = Cartridge::new(&rom(MIB + 100, 0x7FC0, [0x20, 0, 10, 0, 2])).unwrap();
    assert_eq!(
        (cartridge.title().as_str(), cartridge.region()),
        ("A ｹﾞｰﾑ", Region::Pal)
    );
}

#[test]
fn the_last_two_country_codes_are_pal() {
    let region = |country| {
        Cartridge::new(&rom(MIB, 0x7FC0, [0x20, 0, 10, 0, country]))
            .unwrap()
            .region()
    };
    assert_eq!(
        [0x10, 0x11, 0x12].map(region),
        [Region::Ntsc, Region::Pal, Region::Pal]
    );
}

#[test]
fn vectors_alone_are_header_enough() {
    for fill in [0x00, 0xFF] {
        let mut rom = Program::from(code()).rom();
        rom[0x7FC0..0x7FE0].fill(fill);
        assert_eq!(Cartridge::new(&rom).unwrap().region(), Region::Ntsc);
    }
}

#[test]
fn a_wrong_map_mode_loses_to_working_code() {
    assert_eq!(
        map(&rom(MIB, 0x7FC0, [0x35, 0, 10, 0, 1]), &[0x01_8000]),
        [Mapped::Rom(0x8000)]
    );
}

#[test]
fn refusals_name_their_cause() {
    let error = |rom: &[u8]| Cartridge::new(rom).unwrap_err();
    assert_eq!(error(&[0; 100]), CartridgeError::TooSmall(100));
    assert_eq!(error(&vec![0; 9 * MIB]), CartridgeError::TooLarge(9 * MIB));
    assert_eq!(error(&vec![0; MIB]), CartridgeError::NoHeader);
    assert_eq!(
        error("xé xé  ".repeat(20_000).as_bytes()),
        CartridgeError::NoHeader
    );
    for (chips, name) in [(0x25, "OBC1"), (0x55, "S-RTC"), (0xF9, "SPC7110")] {
        assert_eq!(
            error(&rom(MIB, 0x7FC0, [0x20, chips, 10, 0, 1])),
            CartridgeError::Coprocessor(name)
        );
    }
}

#[test]
fn missing_data_is_truncation_and_missing_padding_is_not() {
    let with_checksum = |last_byte| {
        let mut rom = rom(MIB, 0x7FC0, [0x20, 0, 10, 0, 1]);
        rom[MIB - 1] = last_byte;
        let sum = rom
            .iter()
            .fold(0x1FEu16, |sum, &byte| sum.wrapping_add(byte.into()));
        rom[0x7FDC..0x7FE0]
            .copy_from_slice([(!sum).to_le_bytes(), sum.to_le_bytes()].as_flattened());
        Cartridge::new(&rom[..700_000]).err()
    };
    assert_eq!(
        with_checksum(1),
        Some(CartridgeError::Truncated {
            declared: MIB,
            found: 700_000
        })
    );
    assert_eq!(with_checksum(0), None);
}
