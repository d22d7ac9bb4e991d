//! The S-DD1: four switchable megabytes of ROM, and a decompressor that feeds DMA.

use moments_emulator::registers;

use super::{Coprocessor, Memories, lo_rom, system_offset};
use crate::cartridge::{Cartridge, Mapped, mirror};

const FIRST_REGISTER: u16 = 0x4800;
const ENABLED: usize = 0;
/// The channels whose next transfer is decompressed.
const ARMED: usize = 1;
const FIRST_BANK: usize = 4;

pub(super) struct Sdd1 {
    registers: [u8; 8],
    is_decompressing: bool,
    stream: Stream,
}
registers!(Sdd1: registers, is_decompressing, stream);

impl Sdd1 {
    pub fn new() -> Self {
        Self {
            registers: [0, 0, 0, 0, 0, 1, 2, 3],
            is_decompressing: false,
            stream: Stream::default(),
        }
    }
}

/// For an address in the banks from `$C0` on.
fn rom_index(registers: [u8; 8], address: u32, rom: &[u8]) -> usize {
    let megabyte = usize::from(registers[FIRST_BANK + (address >> 20 & 3) as usize] & 15);
    mirror(megabyte << 20 | address as usize & 0xF_FFFF, rom.len())
}

impl Coprocessor for Sdd1 {
    fn map(&self, cartridge: &Cartridge, address: u32) -> Mapped {
        let ram = |index: usize| match cartridge.ram_size() {
            0 => Mapped::Nothing,
            size => Mapped::Ram(index % size),
        };
        match (address >> 16, system_offset(address)) {
            (_, Some(0x4800..0x4808)) => Mapped::Coprocessor,
            (_, Some(offset @ 0x6000..0x8000)) => ram(usize::from(offset) & 0x1FFF),
            (_, Some(0x8000..)) => Mapped::Rom(mirror(lo_rom(address), cartridge.rom().len())),
            (0x70..0x74, _) => ram(lo_rom(address)),
            (0xC0.., _) => Mapped::Rom(rom_index(self.registers, address, cartridge.rom())),
            _ => Mapped::Nothing,
        }
    }

    fn read(&mut self, _: Memories, address: u32) -> Option<u8> {
        Some(self.registers[usize::from(address as u16 - FIRST_REGISTER)])
    }

    fn write(&mut self, _: Memories, address: u32, value: u8) -> bool {
        let index = usize::from(address as u16 - FIRST_REGISTER);
        self.is_decompressing &= index != ARMED;
        std::mem::replace(&mut self.registers[index], value) != value && index >= FIRST_BANK
    }

    fn reset(&mut self) {
        *self = Self::new();
    }

    fn feeds(&self, channel: usize) -> bool {
        (self.registers[ENABLED] & self.registers[ARMED]) >> channel & 1 != 0
    }

    fn feed(&mut self, rom: &[u8], channel: usize, address: u32, is_last: bool) -> u8 {
        let registers = self.registers;
        let byte_at = |address: u32| rom[rom_index(registers, address, rom)];
        if !std::mem::replace(&mut self.is_decompressing, !is_last) {
            self.stream = Stream {
                header: byte_at(address) >> 4,
                position: address * 8 + 4,
                ..Stream::default()
            };
        }
        self.registers[ARMED] &= !(u8::from(is_last) << channel);
        self.stream.next_byte(&byte_at)
    }
}

/// A context's confidence in its likelier bit. States 1 to 24 are a ladder. 0, and those from 25
/// on, climb faster until the first surprise.
#[derive(Clone, Copy, Default)]
struct Context {
    state: u8,
    likely: bool,
}
registers!(Context: state, likely);

impl Context {
    /// Its runs of likely bits are up to 2 to this power long.
    fn order(self) -> u8 {
        match self.state {
            0 => 0,
            state @ 1..=16 => (state - 1) / 4,
            state @ 17..=24 => (state - 9) / 2,
            state => (state - 25) % 8,
        }
    }

    fn end_run(&mut self, is_surprise: bool) {
        self.likely ^= is_surprise && self.state < 2;
        self.state = match (self.state, is_surprise) {
            (0, _) => 25,
            (24 | 32.., false) => 24,
            (state, false) => state + 1,
            (state @ 1..=24, true) => (state - 1).max(1),
            (_, true) => [1, 2, 4, 8, 12, 16, 18, 22][usize::from(self.order())],
        };
    }
}

/// Golomb codes of runs, whose order adapts to the pixels before.
#[derive(Default)]
struct Stream {
    /// Two bits for the planes, and two for the pixels that make a context.
    header: u8,
    /// In bits.
    position: u32,
    /// For each order, the bits left in its run, and whether the last is a surprise.
    lengths: [u8; 8],
    surprises: [bool; 8],
    contexts: [Context; 32],
    /// Each plane's latest bits.
    histories: [u16; 8],
    bytes_given: u8,
}
registers!(Stream: header, position, lengths, surprises, contexts, histories, bytes_given);

impl Stream {
    fn input_bit(&mut self, byte_at: &impl Fn(u32) -> u8) -> u8 {
        let position = self.position;
        self.position = position.wrapping_add(1);
        byte_at(position / 8) >> (7 - position % 8) & 1
    }

    fn next_bit(&mut self, plane: usize, byte_at: &impl Fn(u32) -> u8) -> u8 {
        let (above, left) =
            [(0x1C0, 1), (0x180, 1), (0xC0, 1), (0x180, 3)][self.header as usize % 4];
        let history = self.histories[plane];
        let index = plane % 2 * 16 + usize::from((history & above) >> 5 | history & left);
        let order = self.contexts[index].order();
        let run = usize::from(order);
        if self.lengths[run] == 0 {
            self.surprises[run] = self.input_bit(byte_at) != 0;
            // A run that ends in a surprise says how much shorter it is, lowest bit first.
            let bits = if self.surprises[run] { order } else { 0 };
            let shorter: u8 = (0..bits).map(|bit| self.input_bit(byte_at) << bit).sum();
            self.lengths[run] = (1 << order) - shorter;
        }
        self.lengths[run] -= 1;
        let context = &mut self.contexts[index];
        let bit = u8::from(context.likely != (self.lengths[run] == 0 && self.surprises[run]));
        if self.lengths[run] == 0 {
            context.end_run(self.surprises[run]);
        }
        self.histories[plane] = history << 1 | u16::from(bit);
        bit
    }

    fn next_byte(&mut self, byte_at: &impl Fn(u32) -> u8) -> u8 {
        let given = usize::from(self.bytes_given);
        self.bytes_given = self.bytes_given.wrapping_add(1);
        let Some(pairs) = [1, 4, 2].get(usize::from(self.header >> 2)) else {
            // Mode 7 has a byte for each pixel.
            return (0..8)
                .map(|plane| self.next_bit(plane, byte_at) << plane)
                .sum();
        };
        // A tile has eight rows of one pair of planes, then those of the next.
        let plane = given / 16 % pairs * 2 + given % 2;
        if given % 2 == 0 {
            for bit in 0..16 {
                self.next_bit(plane + bit % 2, byte_at);
            }
        }
        self.histories[plane] as u8
    }
}
