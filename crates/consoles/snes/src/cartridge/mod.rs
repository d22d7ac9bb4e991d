//! A cartridge: its ROM, and where its board puts ROM and RAM in the address space.

pub(crate) mod file;
mod header;
mod interleaving;

use std::sync::Arc;

use crate::config::Region;
use crate::coprocessor::Chip;
use header::Header;

const BANK: usize = 0x8000;
const EXTENDED: usize = 0x40_0000;
const LARGEST: usize = 0x80_0000;

/// Why some bytes cannot be run as a cartridge.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CartridgeError {
    /// Shorter than one bank, so without room for a header.
    #[error("too small for a SNES ROM: {0} bytes, where the smallest has 32 KiB")]
    TooSmall(usize),
    /// Longer than the console can address.
    #[error("too large for a SNES ROM: {0} bytes, where the largest has 8 MiB")]
    TooLarge(usize),
    /// No place where a header could be holds a plausible one.
    #[error("not a SNES ROM: it has no plausible header")]
    NoHeader,
    /// Much shorter than its header says, and its checksum agrees that data is missing.
    #[error("the ROM is truncated: it has {found} bytes, and its header declares {declared}")]
    Truncated {
        /// The size in the header.
        declared: usize,
        /// The size given.
        found: usize,
    },
    /// The cartridge holds a chip, named here, that is not emulated.
    #[error("the cartridge needs the {0} coprocessor, which is not supported")]
    Coprocessor(&'static str),
}

/// LoROM, HiROM, and their extensions past 4 MiB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Board {
    Lo,
    Hi,
    ExLo,
    ExHi,
}

/// What the cartridge answers with at an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mapped {
    Rom(usize),
    Ram(usize),
    Coprocessor,
    Nothing,
}

/// A ROM and what its header says of it. Clones share the ROM.
#[derive(Clone)]
pub struct Cartridge {
    rom: Arc<[u8]>,
    title: Arc<str>,
    board: Board,
    region: Region,
    ram_size: usize,
    chip: Option<Chip>,
    firmware: Arc<[u8]>,
}

/// The ROM size that the header declares, if there is a header and the size is a possible one.
///
/// It is rounded up to a power of two: a 3 MiB game declares 4 MiB.
pub(crate) fn declared_size(rom: &[u8]) -> Option<usize> {
    Header::find(rom)?.rom_size()
}

/// Whether a ROM image has the checksum that its header gives.
pub fn has_right_checksum(rom: &[u8]) -> bool {
    let bytes = (0..rom.len().next_power_of_two()).map(|index| rom[mirror(index, rom.len())]);
    (Header::find(rom).and_then(|header| header.checksum())).is_some_and(|checksum| {
        bytes.fold(0_u16, |sum, byte| sum.wrapping_add(byte.into())) == checksum
    })
}

/// How convincing the best header is, if any is plausible. Of two readings of one file, such as
/// with and without a copier header, the one that scores higher is the likelier.
fn header_score(rom: &[u8]) -> Option<i32> {
    Some(Header::find(rom)?.score())
}

impl Cartridge {
    /// Reads a ROM image of any size, without a copier header.
    pub fn new(rom: &[u8]) -> Result<Self, CartridgeError> {
        if rom.len() < BANK {
            return Err(CartridgeError::TooSmall(rom.len()));
        }
        if rom.len() > LARGEST {
            return Err(CartridgeError::TooLarge(rom.len()));
        }
        let header = Header::find(rom).ok_or(CartridgeError::NoHeader)?;
        let chip = header.chip().map_err(CartridgeError::Coprocessor)?;
        if let Some(declared) = header.truncated_from() {
            return Err(CartridgeError::Truncated {
                declared,
                found: rom.len(),
            });
        }
        let mut padded = rom.to_vec();
        padded.resize(rom.len().next_multiple_of(BANK), 0);
        Ok(Self {
            rom: padded.into(),
            title: header.title().into(),
            board: header.board,
            region: header.region(),
            ram_size: header.ram_size(),
            chip,
            firmware: Arc::default(),
        })
    }

    /// The same with a program in its DSP.
    pub fn with_firmware(self, firmware: &[u8]) -> Self {
        Self {
            firmware: firmware.into(),
            ..self
        }
    }

    pub(crate) fn firmware(&self) -> &[u8] {
        &self.firmware
    }

    pub(crate) fn chip(&self) -> Option<Chip> {
        self.chip
    }

    pub(crate) fn is_hi_rom(&self) -> bool {
        matches!(self.board, Board::Hi | Board::ExHi)
    }

    /// The television standard of the country in the header.
    pub fn region(&self) -> Region {
        self.region
    }

    /// The title in the header, which may be empty.
    pub fn title(&self) -> String {
        self.title.to_string()
    }

    pub(crate) fn rom(&self) -> &[u8] {
        &self.rom
    }

    pub(crate) fn ram_size(&self) -> usize {
        self.ram_size
    }

    /// Decodes an address at which the console itself has nothing.
    pub(crate) fn map(&self, address: u32) -> Mapped {
        let (bank, offset) = (address as usize >> 16 & 0xFF, address as usize & 0xFFFF);
        let rom_selected = bank & 0x40 != 0 || offset >= BANK;
        let extended = matches!(self.board, Board::ExLo | Board::ExHi) && bank < 0x80;
        let rom = |index| {
            Mapped::Rom(mirror(
                index + if extended { EXTENDED } else { 0 },
                self.rom.len(),
            ))
        };
        let ram = |index| Mapped::Ram(index & (self.ram_size - 1));
        match self.board {
            Board::Lo | Board::ExLo => {
                // Small boards do not decode A15 in the RAM banks.
                let whole_bank = self.rom.len() <= 0x20_0000 && self.ram_size <= BANK;
                if self.ram_size > 0 && bank & 0x7F >= 0x70 && (offset < BANK || whole_bank) {
                    ram((bank & 0x0F) * BANK + offset % BANK)
                } else if rom_selected {
                    rom((bank & 0x7F) * BANK + offset % BANK)
                } else {
                    Mapped::Nothing
                }
            }
            Board::Hi | Board::ExHi => {
                let ram_bank = bank & 0x20 != 0 || (self.board == Board::ExHi && bank >= 0x80);
                if rom_selected {
                    rom((bank & 0x3F) << 16 | offset)
                } else if self.ram_size > 0 && ram_bank && offset >= 0x6000 {
                    ram((bank & 0x1F) << 13 | offset & 0x1FFF)
                } else {
                    Mapped::Nothing
                }
            }
        }
    }
}

impl std::fmt::Debug for Cartridge {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "{:?}ROM cartridge {:?} of {} bytes",
            self.board,
            self.title,
            self.rom.len()
        )
    }
}

/// Folds an index into a ROM that is built from chips whose sizes are descending powers of two.
/// The smaller chips repeat until they fill as much space as the largest.
pub(crate) fn mirror(index: usize, size: usize) -> usize {
    let span = size.next_power_of_two();
    let index = index & (span - 1);
    if index < size {
        index
    } else {
        span / 2 + mirror(index - span / 2, size - span / 2)
    }
}
