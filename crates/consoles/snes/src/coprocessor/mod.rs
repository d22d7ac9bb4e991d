//! The chips that some cartridges have beside their ROM.
//!
//! Each has a clock of its own, and lags behind the console. It catches up when the console touches
//! it, and at the end of each line, which is also when it can interrupt.

mod cx4;
mod dsp;
mod gsu;
mod sa1;
mod sdd1;

use std::ops::Range;

use moments_emulator::{FirmwareSlot, RamRegion, Registers};

pub use self::dsp::usual_firmware;
use crate::{
    cartridge::{Cartridge, Mapped},
    config::Region,
};

/// The Cx4's constants as a file, which other emulators ask for.
pub fn cx4_data_rom() -> Vec<u8> {
    (cx4::DATA_ROM.iter())
        .flat_map(|word| word.to_le_bytes().into_iter().take(3))
        .collect()
}

const fn region(name: &'static str, bus_address: u32, range: Range<usize>) -> RamRegion {
    RamRegion {
        name,
        bus_address,
        bytes: (range.end - range.start) as u32,
    }
}

/// Where each chip's RAM lies after work RAM. No two overlap, so an offset has one bus address.
const SA1_IRAM: Range<usize> = 0..0x800;
const CX4_RAM: Range<usize> = 0x800..0x1400;
const GSU_RAM: Range<usize> = 0x1400..0x2_1400;
const SA1_BWRAM: Range<usize> = 0x2_1400..0x6_1400;

/// The addresses in bank 0 are as small as offsets, so these are their mirrors in bank `$80`.
pub(crate) const RAM_REGIONS: [RamRegion; 4] = [
    region("SA-1 I-RAM", 0x80_3000, SA1_IRAM),
    region("Cx4 RAM", 0x80_6000, CX4_RAM),
    region("Super FX RAM", 0x70_0000, GSU_RAM),
    region("SA-1 BW-RAM", 0x40_0000, SA1_BWRAM),
];

/// A coprocessor that is emulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Chip {
    SuperFx,
    Sa1,
    /// From 1 to 4.
    Dsp(u8),
    Cx4,
    Sdd1,
}

impl Chip {
    pub fn firmware(self) -> Option<FirmwareSlot> {
        let (name, file_name) = match self {
            Self::Dsp(1) => ("DSP-1 firmware", "dsp1b.rom"),
            Self::Dsp(2) => ("DSP-2 firmware", "dsp2.rom"),
            Self::Dsp(3) => ("DSP-3 firmware", "dsp3.rom"),
            Self::Dsp(_) => ("DSP-4 firmware", "dsp4.rom"),
            _ => return None,
        };
        Some(FirmwareSlot {
            name,
            bytes: dsp::FIRMWARE_BYTES,
            required_file: Some(file_name),
        })
    }

    /// What some dumps have after the ROM: the contents of the chip's own.
    pub fn appendix_bytes(self) -> usize {
        match self {
            Self::Dsp(_) => dsp::FIRMWARE_BYTES,
            Self::Cx4 => cx4::DATA_ROM.len() * 3,
            _ => 0,
        }
    }

    /// Where cartridge RAM of this size lies after work RAM, if the chip works in it.
    pub fn shared_ram(self, bytes: usize) -> Option<Range<usize>> {
        let room = match self {
            Self::SuperFx => GSU_RAM,
            Self::Sa1 => SA1_BWRAM,
            _ => return None,
        };
        Some(room.start..room.start + bytes.min(room.len()))
    }

    /// How many bytes follow work RAM.
    pub fn ram_bytes(self, cartridge_ram: usize) -> usize {
        match self.shared_ram(cartridge_ram) {
            Some(shared) => shared.end,
            None if self == Self::Cx4 => CX4_RAM.end,
            None => 0,
        }
    }

    pub fn build(self, cartridge: &Cartridge, region: Region) -> Box<dyn Coprocessor> {
        match self {
            Self::SuperFx => Box::new(gsu::Gsu::new(cartridge)),
            Self::Sa1 => Box::new(sa1::Sa1::new(cartridge, region)),
            Self::Dsp(_) => Box::new(dsp::Dsp::new(cartridge)),
            Self::Cx4 => Box::new(cx4::Cx4::default()),
            Self::Sdd1 => Box::new(sdd1::Sdd1::new()),
        }
    }
}

/// What a coprocessor is wired to.
pub(crate) struct Memories<'a> {
    /// What follows work RAM.
    pub ram: &'a mut [u8],
    pub rom: &'a [u8],
}

pub(crate) trait Coprocessor: Registers + Send {
    /// What the console finds at an address where it has nothing itself.
    fn map(&self, cartridge: &Cartridge, address: u32) -> Mapped;

    /// Lets so many master cycles pass.
    fn run(&mut self, _memories: Memories, _cycles: u32) {}

    /// A read of [`Mapped::Coprocessor`]. `None` leaves the bus open.
    fn read(&mut self, memories: Memories, address: u32) -> Option<u8>;

    /// Says whether [`Self::map`] has changed.
    fn write(&mut self, memories: Memories, address: u32, value: u8) -> bool;

    fn reset(&mut self);

    /// Makes loaded registers consistent.
    fn restored(&mut self) {}

    /// A read of a ROM for which the chip competes, and which is therefore not mapped. It gives the
    /// index, and needs no catching up.
    fn read_contended(&mut self, _address: u32) -> Option<usize> {
        None
    }

    fn end_line(&mut self) {}

    /// Only the console's writes change this.
    fn may_interrupt(&self) -> bool {
        false
    }

    fn interrupts(&self) -> bool {
        false
    }

    /// What it gives in place of the vector at this address.
    fn vector(&self, _address: u16) -> Option<u16> {
        None
    }

    /// Whether it makes the bytes of this DMA channel itself.
    fn feeds(&self, _channel: usize) -> bool {
        false
    }

    /// The next such byte.
    fn feed(&mut self, _rom: &[u8], _channel: usize, _address: u32, _is_last: bool) -> u8 {
        0
    }

    #[cfg(test)]
    fn disable_shortcuts(&mut self) {}
}

/// The offset within a bank, if the address is in a bank that has the console's registers.
fn system_offset(address: u32) -> Option<u16> {
    (address & 0x40_0000 == 0).then_some(address as u16)
}

/// The offset into a ROM that shows 32 KiB in each bank.
fn lo_rom(address: u32) -> usize {
    (address >> 1 & 0x1F_8000 | address & 0x7FFF) as usize
}

/// Replaces one byte of a register, counted from the lowest.
fn set_byte(register: &mut u32, byte: u32, value: u8) {
    *register = *register & !(0xFF << (byte * 8)) | u32::from(value) << (byte * 8);
}

/// One bit of each of eight pixels, the first highest, as a row of a tile has them.
fn bit_plane(pixels: [u8; 8], plane: usize) -> u8 {
    let bits = u64::from_le_bytes(pixels) >> plane & 0x0101_0101_0101_0101;
    (bits.wrapping_mul(0x8040_2010_0804_0201) >> 56) as u8
}

/// Where a tile's row has a plane, from where it has the first.
fn plane_offset(plane: usize) -> usize {
    plane / 2 * 16 + plane % 2
}
