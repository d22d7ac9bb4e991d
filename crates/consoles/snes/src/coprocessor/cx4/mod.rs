//! Capcom's Cx4, a Hitachi HG51B169 that runs code from the cartridge's ROM.

mod execute;
mod tables;

use moments_emulator::registers;

pub(crate) use self::tables::DATA_ROM;
use super::{CX4_RAM, Coprocessor, Memories, lo_rom, set_byte, system_offset};
use crate::cartridge::{Cartridge, Mapped, mirror};

/// Offsets within the 4 KiB that the console sees twice.
const RAM_END: usize = 0xC00;
const PORTS: usize = 0xF40;
const VECTORS: usize = 0xF60;
const REGISTERS: usize = 0xF80;

/// Indexes of ports.
const DMA_SOURCE: usize = 0x00;
const DMA_LENGTH: usize = 0x03;
const DMA_DESTINATION: usize = 0x05;
const DMA_START: usize = 0x07;
const PROGRAM_BASE: usize = 0x09;
const PAGE: usize = 0x0D;
const START: usize = 0x0F;
const STATUS: usize = 0x13;

const BUSY: u8 = 0x40;
/// A cycle at 20 MHz, in 256ths of a master cycle.
const CYCLE: i32 = 275;
/// The cycles for a byte of the cartridge's ROM.
const ROM_CYCLES: i32 = 4;

#[derive(Default)]
pub(super) struct Cx4 {
    /// `$7F40` to `$7F7F`, as they were written.
    ports: [[u8; 32]; 2],
    is_running: bool,
    /// The page is in the upper bits.
    pc: u32,
    stack: [u32; 8],
    /// The page of a far jump.
    page: u32,
    /// The two pages that its cache holds, plus one, the latest first.
    cached: [u32; 2],
    a: u32,
    negative: bool,
    zero: bool,
    carry: bool,
    /// The product's two halves, and the data and address registers of the three memories.
    special: [u32; 32],
    general: [u32; 16],
    /// The time that it has yet to run for. It is busy while it owes more than a cycle.
    credit: i32,
}
registers!(Cx4: ports, is_running, pc, stack, page, cached, a, negative, zero, carry, special, general, credit);

/// What the chip itself finds at an address of the cartridge.
fn read_rom(rom: &[u8], address: u32) -> u8 {
    rom[mirror(lo_rom(address), rom.len())]
}

impl Cx4 {
    fn port(&self, first: usize, bytes: usize) -> u32 {
        let bytes = self.ports[0][first..first + bytes].iter().rev();
        bytes.fold(0, |value, &byte| value << 8 | u32::from(byte))
    }

    fn is_busy(&self) -> bool {
        self.is_running || self.credit < -CYCLE
    }

    /// The bytes move at once, and the chip is busy for as long as they would take.
    fn transfer_block(&mut self, memories: Memories) {
        let (source, length) = (self.port(DMA_SOURCE, 3), self.port(DMA_LENGTH, 2));
        let ram = &mut memories.ram[CX4_RAM];
        let place =
            |address: u32| (address & 0x40_E000 == 0x6000).then_some(address as usize & 0xFFF);
        for (from, to) in (source..source + length).zip(self.port(DMA_DESTINATION, 2)..) {
            let value = match place(from) {
                Some(offset) => ram.get(offset).copied().unwrap_or(0),
                None => read_rom(memories.rom, from),
            };
            if let Some(byte) = place(to).and_then(|offset| ram.get_mut(offset)) {
                *byte = value;
            }
        }
        self.credit = -(length as i32) * ROM_CYCLES * CYCLE;
    }

    fn write_port(&mut self, memories: Memories, index: usize, value: u8) {
        self.ports[0][index] = value
            & match index {
                0x08 | 0x11 | 0x12 => 0x01,
                0x0C => 0x03,
                0x0E => 0x7F,
                0x10 => 0x77,
                _ => 0xFF,
            };
        match index {
            DMA_START if !self.is_running => self.transfer_block(memories),
            START if !self.is_running => {
                self.is_running = true;
                self.page = self.port(PAGE, 2);
                self.go_to(self.page << 8 | u32::from(value));
            }
            STATUS => self.is_running = false,
            _ => {}
        }
    }
}

impl Coprocessor for Cx4 {
    fn map(&self, cartridge: &Cartridge, address: u32) -> Mapped {
        match system_offset(address) {
            Some(0x6000..0x8000) => Mapped::Coprocessor,
            _ => cartridge.map(address),
        }
    }

    fn run(&mut self, memories: Memories, cycles: u32) {
        self.credit += cycles as i32 * 256;
        let base = self.port(PROGRAM_BASE, 3);
        while self.is_running && self.credit > 0 {
            let address = base + self.pc % (1 << 23) * 2;
            let op = [address, address + 1].map(|address| read_rom(memories.rom, address));
            self.credit -= CYCLE;
            self.step_on();
            self.execute(
                u16::from_le_bytes(op),
                &mut memories.ram[CX4_RAM],
                memories.rom,
            );
        }
        self.credit = self.credit.min(0);
    }

    fn read(&mut self, memories: Memories, address: u32) -> Option<u8> {
        Some(match address as usize & 0xFFF {
            offset @ ..RAM_END => memories.ram[CX4_RAM][offset],
            RAM_END..PORTS => return None,
            offset @ PORTS..VECTORS if offset - PORTS >= STATUS => u8::from(self.is_busy()) * BUSY,
            offset @ PORTS..REGISTERS => self.ports.as_flattened()[offset - PORTS],
            offset => {
                let register = self.general.get(offset % 64 / 3);
                register.map_or(0, |value| value.to_le_bytes()[offset % 64 % 3])
            }
        })
    }

    fn write(&mut self, memories: Memories, address: u32, value: u8) -> bool {
        match address as usize & 0xFFF {
            offset @ ..RAM_END => memories.ram[CX4_RAM][offset] = value,
            RAM_END..PORTS => {}
            offset @ PORTS..VECTORS => self.write_port(memories, offset - PORTS, value),
            offset @ VECTORS..REGISTERS => self.ports[1][offset - VECTORS] = value,
            offset => {
                if let Some(register) = self.general.get_mut(offset % 64 / 3) {
                    set_byte(register, offset as u32 % 64 % 3, value);
                }
            }
        }
        false
    }

    fn reset(&mut self) {
        *self = Self::default();
    }

    fn restored(&mut self) {
        self.credit = self.credit.clamp(-0x1_0000 * ROM_CYCLES * CYCLE, 0);
    }

    fn vector(&self, address: u16) -> Option<u16> {
        let bytes = self.ports[1].as_chunks().0[usize::from(address) % 32 / 2];
        self.is_running.then_some(u16::from_le_bytes(bytes))
    }
}
