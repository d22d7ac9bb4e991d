//! The echo: a delay line in sound RAM, read through an eight-tap filter.

use moments_emulator::registers;

use super::{BATCH, Ram, clamp, scale};

const TAPS: usize = 8;

/// The echo's registers.
pub(super) struct EchoControls {
    pub start: u16,
    pub delay: u8,
    pub feedback: u8,
    pub coefficients: [u8; TAPS],
    pub writes: bool,
}

#[derive(Default)]
pub(super) struct Echo {
    /// For each side, the last samples read from the delay line, oldest first.
    history: [[i16; TAPS]; 2],
    offset: u16,
    /// The line's length in bytes, which follows the delay register only when the offset wraps.
    length: u16,
}
registers!(Echo: history, offset, length);

impl Echo {
    /// Feeds `sides` in for `count` samples. If `heard`, replaces them with the filter's output.
    pub fn run(
        &mut self,
        controls: &EchoControls,
        ram: &mut Ram,
        sides: &mut [[i16; BATCH]; 2],
        count: usize,
        heard: bool,
    ) {
        let coefficients = controls
            .coefficients
            .map(|coefficient| i32::from(coefficient as i8));
        let filtering =
            (heard || (controls.writes && controls.feedback != 0)) && coefficients != [0; TAPS];
        if !filtering && !controls.writes && count > TAPS {
            // Only the last reads leave a trace.
            for _ in TAPS..count {
                self.advance(controls);
            }
            return self.run(controls, ram, sides, TAPS, heard);
        }
        let mut history = [[0; TAPS + BATCH]; 2];
        for (history, kept) in history.iter_mut().zip(&self.history) {
            history[..TAPS].copy_from_slice(kept);
        }
        let words: &mut [[u8; 2]] = ram.as_chunks_mut().0;
        for at in 0..count.min(BATCH) {
            let first_word = usize::from(controls.start.wrapping_add(self.offset) / 4) * 2;
            self.advance(controls);
            for side in 0..2 {
                let word = &mut words[first_word + side];
                history[side][TAPS + at] = i16::from_le_bytes(*word) >> 1;
                let filtered = if filtering {
                    filter(&history[side][at + 1..][..TAPS], &coefficients)
                } else {
                    0
                };
                let input = std::mem::replace(&mut sides[side][at], filtered);
                if controls.writes {
                    *word = (clamp(
                        i32::from(input) + i32::from(scale(filtered, controls.feedback) as i16),
                    ) & !1)
                        .to_le_bytes();
                }
            }
        }
        for (history, kept) in history.iter().zip(&mut self.history) {
            kept.copy_from_slice(&history[count..][..TAPS]);
        }
    }

    /// How many bytes from its start the echo can reach, before and after it next wraps.
    pub fn reach(&self, delay: u8) -> u32 {
        let bytes = self.length.max(u16::from(delay & 15) * 0x800);
        bytes.max(4).into()
    }

    fn advance(&mut self, controls: &EchoControls) {
        if self.offset == 0 {
            self.length = u16::from(controls.delay & 15) * 0x800;
        }
        self.offset = if self.offset.saturating_add(4) < self.length {
            self.offset + 4
        } else {
            0
        };
    }
}

/// The first seven taps wrap; only the last addition saturates.
#[inline(always)]
fn filter(samples: &[i16], coefficients: &[i32; TAPS]) -> i16 {
    let tap = |tap: usize| ((i32::from(samples[tap]) * coefficients[tap]) >> 6) as i16;
    let wrapped = (0..TAPS - 1).fold(0i16, |sum, index| sum.wrapping_add(tap(index)));
    wrapped.saturating_add(tap(TAPS - 1)) & !1
}
