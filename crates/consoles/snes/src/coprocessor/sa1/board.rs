//! The SA-1's memories, as each of the two processors sees them.

use moments_emulator::registers;

use super::io::{self, Calculator};
use crate::cartridge::mirror;
use crate::coprocessor::{Memories, SA1_BWRAM, SA1_IRAM, system_offset};

/// The SA-1's time is in this part of a master cycle.
pub(super) const FINE: i32 = 64;
pub(super) const CYCLE: i32 = 2 * FINE;
pub(super) const LINE: i32 = 1364;
/// The master cycles for which an access by the console keeps a memory from the SA-1.
const CONSOLES_ACCESS: i32 = 4;
/// For each memory, the master cycles of a line that the two compete for. On hardware the SA-1 does
/// not gain the ROM or BW-RAM while the console refreshes its RAM.
const CONTESTED: [i32; 3] = [LINE - 40, LINE, LINE - 40];
/// The most that a console can make in a line, at six cycles each.
const MOST_ACCESSES: u16 = LINE as u16 / 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Console,
    Sa1,
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Rom(usize),
    IRam(usize),
    BwRam(usize),
    /// A pixel of two or four bits in BW-RAM.
    Bitmap(usize),
    Register(u16),
    Nothing,
}

impl Place {
    /// Its memory's index among those that the two compete for.
    #[inline(always)]
    fn memory(self) -> Option<usize> {
        match self {
            Self::Rom(_) => Some(0),
            Self::IRam(_) => Some(1),
            Self::BwRam(_) | Self::Bitmap(_) => Some(2),
            Self::Register(_) | Self::Nothing => None,
        }
    }
}

pub(super) struct Board {
    /// `$2200` to `$225F`, as they were written.
    pub written: [u8; 0x60],
    /// The interrupts that each side has not acknowledged, as its flags have them.
    pub consoles_flags: u8,
    pub flags: u8,
    pub nmi_is_new: bool,
    /// The processor has yet to read its reset vector.
    pub must_restart: bool,
    pub calculator: Calculator,
    /// Master cycles since the timer began, and that time when its counters were latched.
    pub timer: u32,
    pub latched: u32,
    /// Where the reader of variable lengths is, in bits.
    pub bit_address: u32,
    /// The console reads tiles in place of BW-RAM's bitmap.
    pub is_converting: bool,
    /// The rows of pixels that the SA-1 has given for conversion, of two tiles.
    pub rows_converted: u8,
    pub open_bus: u8,
    /// The time that the SA-1 has yet to run for.
    pub credit: i32,
    /// The console's accesses to each memory, in this line and in the last.
    accesses: [u16; 3],
    last_accesses: [u16; 3],
    /// What an access by the SA-1 takes in each.
    costs: [i32; 3],
    /// Where each 32 KiB of the address space lies in the ROM.
    rom_banks: Box<[u32; 512]>,
    rom_bytes: usize,
    ram_bytes: usize,
    pub lines: u16,
    pub skips: bool,
}
registers!(Board: written, consoles_flags, flags, nmi_is_new, must_restart, calculator, timer, latched,
    bit_address, is_converting, rows_converted, open_bus, credit, accesses, last_accesses);

impl Board {
    pub fn new(rom_bytes: usize, ram_bytes: usize, lines: u16) -> Self {
        let mut written = [0; 0x60];
        (written[io::CONTROL], written[io::PROTECTED_AREA]) = (io::RESET, 0xFF);
        written[io::ROM_BLOCKS..][..4].copy_from_slice(&[0, 1, 2, 3]);
        let mut board = Self {
            written,
            consoles_flags: 0,
            flags: 0,
            nmi_is_new: false,
            must_restart: true,
            calculator: Calculator::default(),
            timer: 0,
            latched: 0,
            bit_address: 0,
            is_converting: false,
            rows_converted: 0,
            open_bus: 0,
            credit: 0,
            accesses: [0; 3],
            last_accesses: [0; 3],
            costs: [0; 3],
            rom_banks: Box::new([0; 512]),
            rom_bytes,
            ram_bytes,
            lines,
            skips: true,
        };
        board.restored();
        board
    }

    pub fn reset(&mut self) {
        *self = Self {
            skips: self.skips,
            ..Self::new(self.rom_bytes, self.ram_bytes, self.lines)
        };
    }

    pub fn restored(&mut self) {
        self.credit = self.credit.clamp(-(1 << 30), 0);
        self.timer %= self.timer_period();
        self.map_rom();
        self.find_costs();
    }

    /// A register gives a megabyte its place in the upper banks. It moves that of the lower banks
    /// only if its top bit is set.
    pub fn map_rom(&mut self) {
        for (half, start) in self.rom_banks.iter_mut().enumerate() {
            let (bank, is_upper) = (half / 2, half >= 0xC0 * 2);
            let (block, within) = match is_upper {
                true => (bank >> 4 & 3, half % 32),
                false => (bank >> 6 & 2 | bank >> 5 & 1, bank % 32),
            };
            let register = usize::from(self.written[io::ROM_BLOCKS + block]);
            let megabyte = if is_upper || register >= 0x80 {
                register & 7
            } else {
                block
            };
            *start = mirror(megabyte << 20 | within << 15, self.rom_bytes) as u32;
        }
    }

    #[inline(always)]
    pub fn rom_index(&self, address: u32) -> usize {
        self.rom_banks[address as usize >> 15 & 511] as usize + address as usize % 0x8000
    }

    #[inline(always)]
    pub fn note_contention(&mut self, place: Place) {
        if let Some(memory) = place.memory() {
            self.accesses[memory] = self.accesses[memory].saturating_add(1);
        }
    }

    pub fn end_line(&mut self) {
        self.last_accesses = std::mem::take(&mut self.accesses);
        self.find_costs();
    }

    /// The SA-1 gets the share of each memory's time that the console left it in the last line.
    fn find_costs(&mut self) {
        self.costs = std::array::from_fn(|memory| {
            let taken = i32::from(self.last_accesses[memory].min(MOST_ACCESSES)) * CONSOLES_ACCESS;
            [CYCLE, CYCLE, 2 * CYCLE][memory] * CONTESTED[memory] / (CONTESTED[memory] - taken)
        });
    }

    #[inline(always)]
    pub fn cost(&self, place: Place) -> i32 {
        place.memory().map_or(CYCLE, |memory| self.costs[memory])
    }

    #[inline(always)]
    pub fn place(&self, side: Side, address: u32) -> Place {
        let (is_sa1, offset) = (side == Side::Sa1, address as usize);
        let window = usize::from(self.written[io::WINDOWS + usize::from(is_sa1)]);
        match (system_offset(address), address >> 20) {
            (Some(0x8000..), _) | (None, 0xC..) => Place::Rom(self.rom_index(address)),
            (Some(..0x800), _) if is_sa1 => Place::IRam(offset % 0x800),
            (Some(0x3000..0x3800), _) => Place::IRam(offset % 0x800),
            (Some(register @ 0x2200..0x2400), _) => Place::Register(register),
            (Some(0x6000..), _) if is_sa1 && window >= 0x80 => {
                Place::Bitmap(window % 0x80 * 0x2000 + offset % 0x2000)
            }
            (Some(0x6000..), _) => Place::BwRam(window % 0x20 * 0x2000 + offset % 0x2000),
            (None, 4) => Place::BwRam(offset % SA1_BWRAM.len()),
            (None, 5) if is_sa1 => Place::BwRam(offset % SA1_BWRAM.len()),
            (None, 6) if is_sa1 => Place::Bitmap(offset & 0xF_FFFF),
            _ => Place::Nothing,
        }
    }

    pub fn bwram_mask(&self) -> usize {
        self.ram_bytes.saturating_sub(1)
    }

    /// The index into what follows work RAM, if the cartridge has BW-RAM.
    #[inline(always)]
    pub fn bwram_index(&self, offset: usize) -> Option<usize> {
        Some(SA1_BWRAM.start + (offset & self.ram_bytes.checked_sub(1)?))
    }

    /// A pixel's offset into BW-RAM, its lowest bit there, and its mask.
    fn pixel(&self, number: usize) -> (usize, usize, u8) {
        match self.written[io::BITMAP_FORMAT] >> 7 {
            0 => (number / 2, number % 2 * 4, 15),
            _ => (number / 4, number % 4 * 2, 3),
        }
    }

    #[inline(always)]
    pub fn read(&mut self, side: Side, place: Place, memories: &Memories) -> Option<u8> {
        Some(match place {
            Place::Rom(index) => memories.rom[index],
            Place::IRam(offset) => memories.ram[SA1_IRAM.start + offset],
            Place::BwRam(offset) => memories.ram[self.bwram_index(offset)?],
            Place::Bitmap(number) => {
                let (offset, shift, mask) = self.pixel(number);
                memories.ram[self.bwram_index(offset)?] >> shift & mask
            }
            Place::Register(register) => return self.read_register(side, register, memories),
            Place::Nothing => return None,
        })
    }

    /// The start of BW-RAM is protected only while neither side has allowed writes.
    #[inline(always)]
    fn writable_bwram(&self, offset: usize) -> Option<usize> {
        let is_allowed =
            (self.written[io::BWRAM_WRITES] | self.written[io::BWRAM_WRITES + 1]) >= 0x80;
        let protected = 0x100 << (self.written[io::PROTECTED_AREA] & 15);
        self.bwram_index(offset)
            .filter(|_| is_allowed || offset >= protected)
    }

    /// Says whether anything may have changed.
    #[inline(always)]
    pub fn write(&mut self, side: Side, place: Place, value: u8, memories: &mut Memories) -> bool {
        let (index, mask, value) = match place {
            Place::IRam(offset) => {
                let pages = self.written[io::IRAM_WRITES + usize::from(side == Side::Sa1)];
                let is_allowed = pages >> (offset / 0x100) & 1 != 0;
                (is_allowed.then_some(SA1_IRAM.start + offset), 0xFF, value)
            }
            Place::BwRam(offset) => (self.writable_bwram(offset), 0xFF, value),
            Place::Bitmap(number) => {
                let (offset, shift, mask) = self.pixel(number);
                (self.writable_bwram(offset), mask << shift, value << shift)
            }
            Place::Register(register) => {
                self.write_register(side, register, value, memories);
                return true;
            }
            Place::Rom(_) | Place::Nothing => return false,
        };
        index.is_some_and(|index| {
            let changed = (memories.ram[index] ^ value) & mask;
            memories.ram[index] ^= changed;
            changed != 0
        })
    }
}
