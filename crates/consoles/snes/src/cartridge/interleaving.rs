//! Some copiers dumped a HiROM's upper halves of banks first, and then its lower ones.

use super::header::Header;
use super::{BANK, Board, mirror};

/// The image in the cartridge's order, if it is interleaved.
///
/// Its header is then where a LoROM's is, and says HiROM. So does that of a LoROM with a wrong
/// header, and the checksum is the same in either order. The program's own calls tell them apart,
/// or failing those the banks that it names.
pub(super) fn put_in_order(image: &[u8]) -> Option<Vec<u8>> {
    let header = Header::find(image).filter(|header| header.board == Board::Lo)?;
    if !header.says_hi_rom() || !image.len().is_multiple_of(2 * BANK) {
        return None;
    }
    let (uppers, lowers) = image.split_at(image.len() / 2);
    let banks = lowers.chunks(BANK).zip(uppers.chunks(BANK));
    let ordered = Vec::from_iter(banks.flat_map(|(lower, upper)| [lower, upper])).concat();
    let as_hi_rom = sound_calls(&ordered, |address| address & 0x3F_FFFF);
    let as_lo_rom = sound_calls(image, |address| address >> 1 & 0x3F_8000 | address & 0x7FFF);
    let (hi_rom_banks, lo_rom_banks) = (image.len() / (2 * BANK), image.len() / BANK);
    let in_hi_rom = long_addresses(image, |bank, _| (0x40..0x40 + hi_rom_banks).contains(&bank));
    let in_lo_rom = long_addresses(image, |bank, is_upper| {
        is_upper && (1..lo_rom_banks).contains(&bank)
    });
    ((as_hi_rom, in_hi_rom) >= (as_lo_rom, in_lo_rom)).then_some(ordered)
}

/// How many long jumps and loads in the first bank lead to some banks, or to their upper halves.
fn long_addresses(rom: &[u8], is_counted: impl Fn(usize, bool) -> bool) -> usize {
    const JML_AND_LDA: [u8; 3] = [0x5C, 0xAF, 0xBF];
    let long = rom[..BANK]
        .windows(4)
        .filter(|code| JML_AND_LDA.contains(&code[0]));
    long.filter(|code| is_counted(usize::from(code[3] & 0x7F), code[2] >= 0x80))
        .count()
}

/// How many long calls lead to just after a return, where a subroutine is likely to begin.
fn sound_calls(rom: &[u8], index_of: impl Fn(usize) -> usize) -> usize {
    const JSL: u8 = 0x22;
    const RETURNS: [u8; 3] = [0x40, 0x60, 0x6B];
    let is_sound = |call: &&[u8]| {
        let target = u32::from_le_bytes([call[1], call[2], call[3], 0]) as usize;
        let before = mirror(index_of(target), rom.len()).checked_sub(1);
        target & 0x40_8000 != 0 && before.is_some_and(|at| RETURNS.contains(&rom[at]))
    };
    rom.windows(4)
        .filter(|call| call[0] == JSL)
        .filter(is_sound)
        .count()
}
