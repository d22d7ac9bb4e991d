//! The Super FX, or GSU: a RISC processor that draws into the cartridge's RAM.

mod execute;
mod plot;
mod register_file;

use moments_emulator::registers;

use self::{
    plot::{PixelCache, Plotting},
    register_file::RegisterFile,
};
use super::{Coprocessor, GSU_RAM, Memories, lo_rom, system_offset};
use crate::cartridge::{Cartridge, Mapped, mirror};

const VERSION: u8 = 4;
const CACHE_BYTES: usize = 512;
const LINE_BYTES: usize = 16;
const ROM_POINTER: usize = 14;
const PC: usize = 15;
const NOP: u8 = 0x01;

/// Bits of the screen mode, which give it the two memories.
const HAS_RAM: u8 = 1 << 3;
const HAS_ROM: u8 = 1 << 4;
/// Bits of the configuration.
const MULTIPLIES_FAST: u8 = 1 << 5;
const MASKS_IRQ: u8 = 1 << 7;

/// What an instruction leaves for the next.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Prefix {
    /// `ALT1` and `ALT2`.
    alternative: u8,
    /// `WITH` turns `TO` and `FROM` into moves.
    with: bool,
    source: u8,
    destination: u8,
}
registers!(Prefix: alternative, with, source, destination);

impl Prefix {
    const NONE: Self = Self {
        alternative: 0,
        with: false,
        source: 0,
        destination: 0,
    };
}

pub(super) struct Gsu {
    /// `r[PC]` is the address of the byte after `pipeline`.
    r: RegisterFile,
    pipeline: u8,
    prefix: Prefix,
    zero: bool,
    carry: bool,
    sign: bool,
    overflow: bool,
    is_running: bool,
    has_stopped: bool,
    program_bank: u8,
    rom_bank: u8,
    ram_bank: u8,
    configuration: u8,
    is_fast: bool,
    screen_base: u8,
    screen_mode: u8,
    colour: u8,
    plot_options: u8,
    plotting: Plotting,
    pixels: PixelCache,
    cache: [u8; CACHE_BYTES],
    cache_base: u16,
    /// A bit for each line.
    cache_valid: u32,
    /// The address and length of some code that the cache is known to hold.
    cached: (u16, u16),
    rom_buffer: u8,
    last_ram_address: u16,
    /// The low byte that the console has written for a register.
    latch: u8,
    /// The master cycles that it has yet to run for, and what that will be when the ROM's buffer is
    /// filled and when the RAM's is emptied.
    credit: i32,
    rom_ready: i32,
    ram_ready: i32,
    /// Where each 32 KiB that it sees lies in the ROM.
    rom_banks: [u32; 64],
    ram_mask: usize,
}
registers!(Gsu: r, pipeline, prefix, zero, carry, sign, overflow, is_running, has_stopped, program_bank,
    rom_bank, ram_bank, configuration, is_fast, screen_base, screen_mode, colour, plot_options, pixels,
    cache, cache_base, cache_valid, rom_buffer, last_ram_address, latch, credit, rom_ready, ram_ready);

/// The same ROM is in banks `$00-$3F` in halves, and in `$40-$5F` whole.
fn rom_offset(address: u32) -> usize {
    match address & 0x40_0000 {
        0 => lo_rom(address),
        _ => address as usize & 0x1F_FFFF,
    }
}

impl Gsu {
    pub fn new(cartridge: &Cartridge) -> Self {
        let banks = std::array::from_fn(|bank| mirror(bank << 15, cartridge.rom().len()) as u32);
        Self::with_memories(banks, cartridge.ram_size().min(GSU_RAM.len()) - 1)
    }

    fn with_memories(rom_banks: [u32; 64], ram_mask: usize) -> Self {
        Self {
            r: RegisterFile::default(),
            pipeline: NOP,
            prefix: Prefix::NONE,
            zero: false,
            carry: false,
            sign: false,
            overflow: false,
            is_running: false,
            has_stopped: false,
            program_bank: 0,
            rom_bank: 0,
            ram_bank: 0,
            configuration: 0,
            is_fast: false,
            screen_base: 0,
            screen_mode: 0,
            colour: 0,
            plot_options: 0,
            plotting: Plotting::default(),
            pixels: PixelCache::default(),
            cache: [0; CACHE_BYTES],
            cache_base: 0,
            cache_valid: 0,
            cached: (0, 0),
            rom_buffer: 0,
            last_ram_address: 0,
            latch: 0,
            credit: 0,
            rom_ready: 0,
            ram_ready: 0,
            rom_banks,
            ram_mask,
        }
    }

    /// The master cycles in one of its own.
    #[inline(always)]
    fn cycle(&self) -> i32 {
        2 - i32::from(self.is_fast)
    }

    /// Those for a byte of ROM or RAM.
    #[inline(always)]
    fn access(&self) -> i32 {
        6 - i32::from(self.is_fast)
    }

    #[inline(always)]
    fn ram_index(&self, address: usize) -> usize {
        GSU_RAM.start + (address & self.ram_mask)
    }

    #[inline(always)]
    fn rom_index(&self, address: u32) -> usize {
        let offset = rom_offset(address);
        self.rom_banks[offset >> 15 & 63] as usize + offset % 0x8000
    }

    fn code_is_in_ram(&self) -> bool {
        self.program_bank & 0x7F >= 0x60
    }

    fn read_code(&mut self, memories: &Memories, offset: u16) -> u8 {
        let address = u32::from(self.program_bank) << 16 | u32::from(offset);
        let (ready, byte) = match self.code_is_in_ram() {
            true => (
                self.ram_ready,
                memories.ram[self.ram_index(address as usize)],
            ),
            false => (self.rom_ready, memories.rom[self.rom_index(address)]),
        };
        self.credit = self.credit.min(ready) - self.access();
        byte
    }

    /// The place in the cache of the code at `PC`, if it has one.
    #[inline(always)]
    fn cache_index(&self) -> Option<usize> {
        let pc = self.r[PC];
        (usize::from(pc.wrapping_sub(self.cache_base)) < CACHE_BYTES)
            .then_some(usize::from(pc) % CACHE_BYTES)
    }

    /// Takes the byte in the pipeline, and fetches the one at `PC`.
    #[inline(always)]
    fn fetch(&mut self, cycle: i32, memories: &Memories) -> u8 {
        let (pc, (start, length)) = (self.r[PC], self.cached);
        let next = if pc.wrapping_sub(start) < length {
            self.credit -= cycle;
            self.cache[usize::from(pc) % CACHE_BYTES]
        } else {
            self.fetch_slowly(memories)
        };
        std::mem::replace(&mut self.pipeline, next)
    }

    #[cold]
    #[inline(never)]
    fn fetch_slowly(&mut self, memories: &Memories) -> u8 {
        let Some(index) = self.cache_index() else {
            return self.read_code(memories, self.r[PC]);
        };
        if self.cache_valid >> (index / LINE_BYTES) & 1 == 0 {
            self.fill_line(memories, index / LINE_BYTES);
        }
        self.note_cached_code();
        self.credit -= self.cycle();
        self.cache[index]
    }

    /// Finds the valid lines on both sides of `PC`, whose own line is valid.
    fn note_cached_code(&mut self) {
        const LINE: u16 = LINE_BYTES as u16;
        let valid = (self.cache_valid).rotate_right((self.cache_base / LINE).into());
        let line = self.r[PC].wrapping_sub(self.cache_base) / LINE;
        let first = line + 1 - (valid << (31 - line)).leading_ones() as u16;
        let lines = (valid >> first).trailing_ones() as u16;
        self.cached = (self.cache_base.wrapping_add(first * LINE), lines * LINE);
    }

    #[cold]
    fn fill_line(&mut self, memories: &Memories, line: usize) {
        for byte in 0..LINE_BYTES {
            let offset = self.r[PC] & !15 | byte as u16;
            self.cache[line * LINE_BYTES + byte] = self.read_code(memories, offset);
        }
        self.cache_valid |= 1 << line;
    }

    fn move_cache(&mut self, base: u16) {
        (self.cache_base, self.cache_valid, self.cached) = (base & !15, 0, (0, 0));
    }

    /// The byte at the ROM's pointer is fetched while other instructions run.
    #[inline(never)]
    fn fill_rom_buffer(&mut self, memories: &Memories) {
        let address = u32::from(self.rom_bank) << 16 | u32::from(self.r[ROM_POINTER]);
        self.rom_buffer = memories.rom[self.rom_index(address)];
        self.rom_ready = self.credit - self.access();
    }

    /// Whether the next instruction needs a memory that the console has.
    #[inline(never)]
    fn must_wait(&self) -> bool {
        let is_cached =
            (self.cache_index()).is_some_and(|at| self.cache_valid >> (at / LINE_BYTES) & 1 != 0);
        let for_code = match is_cached {
            true => 0,
            false if self.code_is_in_ram() => HAS_RAM,
            false => HAS_ROM,
        };
        let for_data = match (self.pipeline, self.prefix.alternative & 3) {
            (0x30..=0x3B | 0x40..=0x4C | 0x90, _) | (0xA0..=0xAF | 0xF0..=0xFF, 1..) => HAS_RAM,
            (0xEF, _) | (0xDF, 0 | 1) => HAS_ROM,
            _ => 0,
        };
        (for_code | for_data) & !self.screen_mode != 0
    }

    fn status(&self) -> [u8; 2] {
        let flags = [
            self.zero,
            self.carry,
            self.sign,
            self.overflow,
            self.is_running,
        ];
        let low = (1..).zip(flags).map(|(bit, flag)| u8::from(flag) << bit);
        let high = self.prefix.alternative & 3 | u8::from(self.prefix.with) << 4;
        [low.sum(), high | u8::from(self.has_stopped) << 7]
    }

    fn read_register(&mut self, index: usize) -> u8 {
        match index {
            ..0x20 => self.r[index / 2].to_le_bytes()[index % 2],
            _ => match index % 16 {
                0x0 => self.status()[0],
                0x1 => {
                    let high = self.status()[1];
                    self.has_stopped = false;
                    high
                }
                0x4 => self.program_bank,
                0x6 => self.rom_bank,
                0xB => VERSION,
                0xC => self.ram_bank,
                0xE | 0xF => self.cache_base.to_le_bytes()[index % 2],
                _ => 0,
            },
        }
    }

    fn write_register(&mut self, memories: &Memories, index: usize, value: u8) {
        match index {
            ..0x20 if index.is_multiple_of(2) => self.latch = value,
            ..0x20 => {
                self.r[index / 2] = u16::from_le_bytes([self.latch, value]);
                self.is_running |= index / 2 == PC;
                if index / 2 == ROM_POINTER {
                    self.fill_rom_buffer(memories);
                }
            }
            0x30 => {
                [
                    self.zero,
                    self.carry,
                    self.sign,
                    self.overflow,
                    self.is_running,
                ] = [1, 2, 3, 4, 5].map(|bit| value >> bit & 1 != 0);
                if !self.is_running {
                    self.move_cache(0);
                    self.pipeline = NOP;
                }
            }
            0x34 if value != self.program_bank => {
                (self.program_bank, self.cache_valid, self.cached) = (value, 0, (0, 0))
            }
            0x37 => self.configuration = value,
            0x38 => self.screen_base = value,
            0x39 => self.is_fast = value & 1 != 0,
            0x3A => self.screen_mode = value,
            _ => {}
        }
    }

    /// Time in which it stood still is lost, and no instruction takes longer than a line.
    fn settle_times(&mut self) {
        for time in [&mut self.credit, &mut self.rom_ready, &mut self.ram_ready] {
            *time = (*time).clamp(-1364, 0);
        }
    }

    /// The console sees the start of the RAM in every system bank.
    fn consoles_ram_index(&self, address: u32) -> usize {
        self.ram_index(
            system_offset(address).map_or(address as usize, |at| usize::from(at) & 0x1FFF),
        )
    }
}

impl Coprocessor for Gsu {
    fn map(&self, _: &Cartridge, address: u32) -> Mapped {
        match (address >> 16 & 0x7F, system_offset(address)) {
            (_, Some(0x3000..0x3500 | 0x6000..0x8000)) | (0x60.., _) => Mapped::Coprocessor,
            (_, Some(..0x8000)) => Mapped::Nothing,
            _ => Mapped::Rom(self.rom_index(address)),
        }
    }

    fn run(&mut self, mut memories: Memories, cycles: u32) {
        for time in [&mut self.credit, &mut self.rom_ready, &mut self.ram_ready] {
            *time += cycles as i32;
        }
        self.spend_credit(&mut memories);
        self.settle_times();
    }

    fn read(&mut self, memories: Memories, address: u32) -> Option<u8> {
        Some(match system_offset(address).map(usize::from) {
            Some(offset @ 0x3100..0x3300) => self.cache[offset - 0x3100],
            Some(offset @ ..0x3500) => self.read_register(offset % 0x40),
            _ => memories.ram[self.consoles_ram_index(address)],
        })
    }

    fn write(&mut self, memories: Memories, address: u32, value: u8) -> bool {
        match system_offset(address).map(usize::from) {
            Some(offset @ 0x3100..0x3300) => {
                let index = offset - 0x3100;
                self.cache[index] = value;
                self.cache_valid |= u32::from(index % LINE_BYTES == 15) << (index / LINE_BYTES);
            }
            Some(offset @ ..0x3500) => self.write_register(&memories, offset % 0x40, value),
            _ => memories.ram[self.consoles_ram_index(address)] = value,
        }
        false
    }

    fn reset(&mut self) {
        *self = Self::with_memories(self.rom_banks, self.ram_mask);
    }

    fn restored(&mut self) {
        self.cache_base &= !15;
        self.cached = (0, 0);
        self.settle_times();
    }

    fn may_interrupt(&self) -> bool {
        self.configuration & MASKS_IRQ == 0
    }

    fn interrupts(&self) -> bool {
        self.has_stopped && self.may_interrupt()
    }

    /// While it has the ROM, the console's vectors lead into work RAM.
    fn vector(&self, address: u16) -> Option<u16> {
        (self.is_running && self.screen_mode & HAS_ROM != 0).then_some(match address % 16 {
            0x4 => 0x104,
            0xA => 0x108,
            0xE => 0x10C,
            _ => 0x100,
        })
    }
}
