//! Finds the header in a ROM image. Nothing marks it, and real ones have wrong fields and
//! checksums, so each place where it could be is scored.

use super::{BANK, Board, mirror};
use crate::config::Region;
use crate::coprocessor::Chip;

/// A convincing first instruction and a few sane fields, or a well-formed header alone.
const PLAUSIBLE: i32 = 10;

/// The 64 bytes that the CPU sees at `$00:FFC0`.
pub(super) struct Header<'a> {
    pub board: Board,
    rom: &'a [u8],
    offset: usize,
    bytes: &'a [u8; 64],
}

impl<'a> Header<'a> {
    pub fn find(rom: &'a [u8]) -> Option<Self> {
        // Of equal scores the last wins. Extended boards often repeat their header in the first 4 MiB.
        let places = [
            (Board::Hi, 0xFFC0),
            (Board::Lo, 0x7FC0),
            (Board::ExLo, 0x40_7FC0),
            (Board::ExHi, 0x40_FFC0),
        ];
        places
            .into_iter()
            .filter_map(|(board, offset)| {
                Some(Header {
                    board,
                    rom,
                    offset,
                    bytes: rom.get(offset..)?.first_chunk()?,
                })
            })
            .filter(|header| header.score() >= PLAUSIBLE)
            .max_by_key(Header::score)
    }

    fn word(&self, at: usize) -> u16 {
        u16::from_le_bytes([self.bytes[at], self.bytes[at + 1]])
    }

    pub fn score(&self) -> i32 {
        let reset = usize::from(self.word(0x3C));
        let blank = [0x00, 0xFF]
            .iter()
            .any(|&fill| self.bytes[..32] == [fill; 32]);
        // Text has no bytes as small as a header's sizes and unused vectors are.
        if reset < 0x8000 || !(blank || self.bytes.iter().any(|&byte| byte <= 8)) {
            return 0;
        }
        let first_instruction = match self.rom.get((self.offset & !0x7FFF) + (reset & 0x7FFF)) {
            // SEI, CLC, SEC, STZ, JMP, JML
            Some(0x78 | 0x18 | 0x38 | 0x9C | 0x4C | 0x5C) => 8,
            // REP, SEP, loads, calls, CLD, PHK
            Some(0xC2 | 0xE2 | 0xA9 | 0xA2 | 0xA0 | 0xAD | 0xAF | 0x20 | 0x22 | 0xD8 | 0x4B) => 4,
            // BRK, COP, WDM, STP, returns, blank ROM
            Some(0x00 | 0x02 | 0x42 | 0xDB | 0x40 | 0x60 | 0x6B | 0xFF) | None => -4,
            Some(_) => 0,
        };
        let mode_fits = match self.board {
            Board::Lo | Board::ExLo => matches!(self.bytes[0x15] & 0xEF, 0x20 | 0x22 | 0x23),
            Board::Hi => matches!(self.bytes[0x15] & 0xEF, 0x21 | 0x2A),
            Board::ExHi => self.bytes[0x15] & 0xEF == 0x25,
        };
        let evidence = [
            (self.checksum().is_some(), 4),
            (mode_fits, 4),
            // Some homebrew fills in only the vectors.
            (blank, 2),
            (
                self.bytes[..21]
                    .iter()
                    .all(|&byte| title_character(byte).is_some()),
                4,
            ),
            (self.rom_size().is_some(), 1),
            (self.bytes[0x18] <= 8, 1),
            (self.bytes[0x19] <= 0x14, 1),
        ];
        first_instruction
            + evidence
                .iter()
                .filter(|(holds, _)| *holds)
                .map(|(_, weight)| weight)
                .sum::<i32>()
    }

    pub fn says_hi_rom(&self) -> bool {
        self.bytes[0x15] & 0xEF == 0x21
    }

    /// The checksum, if its complement stands beside it.
    pub fn checksum(&self) -> Option<u16> {
        (self.word(0x1C) == !self.word(0x1E)).then(|| self.word(0x1E))
    }

    /// The declared size, a power of two, if it is one that a cartridge can have.
    pub fn rom_size(&self) -> Option<usize> {
        matches!(self.bytes[0x17], 5..=13).then(|| 1024 << self.bytes[0x17])
    }

    /// The declared size, if the image has a length that no such cartridge has and the checksum
    /// shows that what is missing was not padding or a mirror.
    pub fn truncated_from(&self) -> Option<usize> {
        let (declared, length) = (self.rom_size()?, self.rom.len());
        if length >= declared || (length > declared / 2 && length.is_multiple_of(BANK)) {
            return None;
        }
        let placeholders = [0x0000, 0xFFFF, 0x5555, 0xAAAA];
        let checksum = self.checksum().filter(|sum| !placeholders.contains(sum))?;
        let sum_with = |byte: &dyn Fn(usize) -> u8| {
            (0..declared).fold(0u16, |sum, index| sum.wrapping_add(byte(index).into()))
        };
        let padded = |padding| sum_with(&|index| self.rom.get(index).copied().unwrap_or(padding));
        let mirrored = sum_with(&|index| self.rom[mirror(index, length)]);
        (![padded(0x00), padded(0xFF), mirrored].contains(&checksum)).then_some(declared)
    }

    pub fn ram_size(&self) -> usize {
        // The Super FX's is in the extended header, which its first games lack.
        if self.chip() == Ok(Some(Chip::SuperFx)) {
            return match (self.bytes[0x1A], self.rom[self.offset - 3]) {
                (0x33, size @ 5..=7) => 1024 << size,
                _ => 64 << 10,
            };
        }
        match self.bytes[0x18] {
            size @ 1..=8 => 1024 << size,
            _ => 0,
        }
    }

    pub fn region(&self) -> Region {
        match self.bytes[0x19] {
            0x02..=0x0C | 0x11 | 0x12 => Region::Pal,
            _ => Region::Ntsc,
        }
    }

    pub fn title(&self) -> String {
        let title: String = self.bytes[..21]
            .iter()
            .map(|&byte| title_character(byte).unwrap_or(' '))
            .collect();
        title.trim().to_owned()
    }

    /// Its coprocessor, or the name of one that is not emulated.
    pub fn chip(&self) -> Result<Option<Chip>, &'static str> {
        let chips = self.bytes[0x16];
        // Without a valid map mode, this byte is more likely code or the end of a long title.
        if self.bytes[0x15] & 0xE0 != 0x20 || !matches!(chips & 0x0F, 3..=6 | 9 | 0xA) {
            return Ok(None);
        }
        Ok(Some(match (chips >> 4, self.rom[self.offset - 1]) {
            (0x0, _) => Chip::Dsp(match self.title().as_str() {
                "DUNGEON MASTER" => 2,
                "SDｶﾞﾝﾀﾞﾑGX" => 3,
                "TOP GEAR 3000" | "PLANETS CHAMP TG3000" => 4,
                _ => 1,
            }),
            (0x1, _) => Chip::SuperFx,
            (0x2, _) => return Err("OBC1"),
            (0x3, _) => Chip::Sa1,
            (0x4, _) => Chip::Sdd1,
            (0x5, _) => return Err("S-RTC"),
            (0xE, _) if chips == 0xE3 => return Err("Super Game Boy"),
            (0xE, _) => return Err("Satellaview"),
            (0xF, 0x01) => return Err("ST010 or ST011"),
            (0xF, 0x02) => return Err("ST018"),
            (0xF, _) if chips == 0xF3 => Chip::Cx4,
            (0xF, _) => return Err("SPC7110"),
            _ => return Ok(None),
        }))
    }
}

/// Titles are in JIS X 0201: ASCII and half-width katakana.
fn title_character(byte: u8) -> Option<char> {
    match byte {
        0x20..=0x7E => Some(char::from(byte)),
        0xA1..=0xDF => char::from_u32(0xFF61 + u32::from(byte - 0xA1)),
        _ => None,
    }
}
