//! The SA-1's DMA, which copies between its memories, or turns pixels into tiles.

use super::board::{Board, CYCLE};
use super::io::DMA_DONE;
use crate::coprocessor::{Memories, SA1_IRAM, bit_plane, plane_offset};

/// Offsets from `$2200`.
const CONTROL: usize = 0x30;
const FORMAT: usize = 0x31;
const SOURCE: usize = 0x32;
const DESTINATION: usize = 0x35;
const LENGTH: usize = 0x38;
const PIXELS: usize = 0x40;

const TO_BWRAM: u8 = 1 << 2;
const IS_AUTOMATIC: u8 = 1 << 4;
const CONVERTS: u8 = 1 << 5;
const ENABLED: u8 = 1 << 7;

fn iram_index(offset: usize) -> usize {
    SA1_IRAM.start + offset % SA1_IRAM.len()
}

impl Board {
    /// Does what a write to this register starts.
    pub fn start_dma(&mut self, index: usize, memories: &mut Memories) {
        let control = self.written[CONTROL];
        let (is_enabled, converts) = (control & ENABLED != 0, control & CONVERTS != 0);
        let last_of_destination = DESTINATION + 1 + usize::from(control & TO_BWRAM != 0);
        match index {
            CONTROL if !is_enabled => self.rows_converted = 0,
            FORMAT if self.written[FORMAT] >= 0x80 => self.is_converting = false,
            _ if !is_enabled => {}
            _ if !converts && index == last_of_destination => self.copy(memories),
            _ if !converts => {}
            _ if control & IS_AUTOMATIC != 0 && index == DESTINATION + 1 => {
                self.is_converting = true;
                self.consoles_flags |= DMA_DONE;
            }
            0x47 | 0x4F if control & IS_AUTOMATIC == 0 => {
                let pixels = self.written[PIXELS..].as_chunks().0[(index - PIXELS) / 8];
                let row = usize::from(self.rows_converted % 16);
                self.put_row(row, pixels, memories);
                self.rows_converted = (row as u8 + 1) % 16;
            }
            _ => {}
        }
    }

    /// The bytes move at once, and the processor waits for as long as they would take.
    fn copy(&mut self, memories: &mut Memories) {
        let (control, length) = (self.written[CONTROL], self.word(LENGTH));
        let (source, destination) = (self.long(SOURCE), self.long(DESTINATION) as usize);
        for (from, to) in (source..source + u32::from(length)).zip(destination..) {
            let value = match control & 3 {
                0 => memories.rom[self.rom_index(from)],
                1 => self.bwram_byte(from as usize, memories),
                _ => memories.ram[iram_index(from as usize)],
            };
            let index = match control & TO_BWRAM {
                0 => Some(iram_index(to)),
                _ => self.bwram_index(to),
            };
            if let Some(index) = index {
                memories.ram[index] = value;
            }
        }
        let cycles = if control & 7 == 0 { 1 } else { 2 };
        self.credit = (self.credit - i32::from(length) * cycles * CYCLE).max(-(1 << 30));
        self.flags |= DMA_DONE;
    }

    fn bwram_byte(&self, offset: usize, memories: &Memories) -> u8 {
        self.bwram_index(offset)
            .map_or(0, |index| memories.ram[index])
    }

    fn planes(&self) -> usize {
        [8, 4, 2, 2][usize::from(self.written[FORMAT] & 3)]
    }

    /// Where the buffer of two tiles is in I-RAM.
    fn buffer(&self) -> usize {
        usize::from(self.word(DESTINATION)) & !(self.planes() * 16 - 1)
    }

    /// Writes one of the buffer's 16 rows.
    fn put_row(&self, row: usize, pixels: [u8; 8], memories: &mut Memories) {
        let start = self.buffer() + row / 8 * self.planes() * 8 + row % 8 * 2;
        for plane in 0..self.planes() {
            memories.ram[iram_index(start + plane_offset(plane))] = bit_plane(pixels, plane);
        }
    }

    /// What the console reads at this offset into BW-RAM, while the bitmap there is converted.
    pub fn converted_byte(&self, offset: usize, memories: &mut Memories) -> u8 {
        let (planes, source) = (self.planes(), self.long(SOURCE) as usize);
        let within = offset.wrapping_sub(source) & self.bwram_mask();
        let (tile, width) = (
            within / (planes * 8),
            1 << (self.written[FORMAT] >> 2 & 7).min(5),
        );
        if within.is_multiple_of(planes * 8) {
            for row in 0..8 {
                let start = source + ((tile / width * 8 + row) * width + tile % width) * planes;
                let bytes = std::array::from_fn(|at| self.bwram_byte(start + at, memories));
                let pixel = |x: usize| (u64::from_le_bytes(bytes) >> (x * planes)) as u8;
                self.put_row(tile % 2 * 8 + row, std::array::from_fn(pixel), memories);
            }
        }
        memories.ram[iram_index(self.buffer() + within % (planes * 16))]
    }
}
