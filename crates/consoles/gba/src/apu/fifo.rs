//! A queue of signed 8-bit samples, which a timer empties and DMA fills.

use moments_emulator::registers;

const CAPACITY: u8 = 32;

#[derive(Default)]
pub(super) struct Fifo {
    ring: [u8; CAPACITY as usize],
    first: u8,
    length: u8,
    pub playing: u8,
}

registers!(Fifo: ring, first, length, playing);

impl Fifo {
    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// What does not fit is lost.
    pub fn write(&mut self, value: u16, mask: u16) {
        for (sample, is_written) in value.to_le_bytes().into_iter().zip(mask.to_le_bytes()) {
            if is_written != 0 && self.length < CAPACITY {
                self.ring[usize::from(self.first.wrapping_add(self.length) % CAPACITY)] = sample;
                self.length += 1;
            }
        }
    }

    /// An empty one repeats its last sample.
    pub fn play(&mut self, count: u64) {
        let count = count.min(self.length.into()) as u8;
        if count > 0 {
            self.first = self.first.wrapping_add(count) % CAPACITY;
            self.playing = self.ring[usize::from(self.first.wrapping_sub(1) % CAPACITY)];
            self.length -= count;
        }
    }

    /// It asks for more when it is half empty.
    pub fn samples_until_hungry(&self) -> u64 {
        self.length.saturating_sub(CAPACITY / 2).max(1).into()
    }
}
