//! The SA-1: a second 65C816, four times as fast, which shares the cartridge with the console.

mod board;
mod dma;
mod io;
mod processor;

use moments_emulator::registers;

use self::board::{Board, Place, Side};
use super::{Coprocessor, Memories, system_offset};
use crate::cartridge::{Cartridge, Mapped};
use crate::config::Region;
use crate::cpu;

pub(super) struct Sa1 {
    r: cpu::Registers,
    board: Board,
}
registers!(Sa1: r, board);

impl Sa1 {
    pub fn new(cartridge: &Cartridge, region: Region) -> Self {
        Self {
            r: cpu::Registers::default(),
            board: Board::new(cartridge.rom().len(), cartridge.ram_size(), region.lines()),
        }
    }
}

impl Coprocessor for Sa1 {
    fn map(&self, _: &Cartridge, address: u32) -> Mapped {
        match self.board.place(Side::Console, address) {
            Place::Nothing => Mapped::Nothing,
            _ => Mapped::Coprocessor,
        }
    }

    fn run(&mut self, memories: Memories, cycles: u32) {
        processor::run(&mut self.r, &mut self.board, memories, cycles);
    }

    fn read(&mut self, mut memories: Memories, address: u32) -> Option<u8> {
        let place = self.board.place(Side::Console, address);
        self.board.note_contention(place);
        if let Some(vector) = self.board.consoles_vector(address & !1) {
            return Some(vector.to_le_bytes()[address as usize % 2]);
        }
        match place {
            Place::BwRam(offset) if self.board.is_converting => {
                Some(self.board.converted_byte(offset, &mut memories))
            }
            _ => self.board.read(Side::Console, place, &memories),
        }
    }

    fn write(&mut self, mut memories: Memories, address: u32, value: u8) -> bool {
        let place = self.board.place(Side::Console, address);
        self.board.note_contention(place);
        self.board.write(Side::Console, place, value, &mut memories);
        false
    }

    fn reset(&mut self) {
        self.board.reset();
    }

    fn restored(&mut self) {
        self.board.restored();
    }

    fn read_contended(&mut self, address: u32) -> Option<usize> {
        let is_rom = system_offset(address).map_or(address >= 0xC0_0000, |at| at >= 0x8000);
        // The SA-1 may answer for the vectors itself, whatever the console reads them for.
        (is_rom && address >> 4 != 0xFFE).then(|| {
            self.board.note_contention(Place::Rom(0));
            self.board.rom_index(address)
        })
    }

    fn end_line(&mut self) {
        self.board.end_line();
    }

    fn may_interrupt(&self) -> bool {
        self.board.may_interrupt_console()
    }

    fn interrupts(&self) -> bool {
        self.board.interrupts_console()
    }

    #[cfg(test)]
    fn disable_shortcuts(&mut self) {
        self.board.skips = false;
    }
}
