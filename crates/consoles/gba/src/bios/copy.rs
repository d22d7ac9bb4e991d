//! The calls that copy and fill.

use super::Call;
use crate::bus::region;

const COUNT: u32 = 0x1F_FFFF;
const FILLS: u32 = 1 << 24;
const MOVES_WORDS: u32 = 1 << 26;

impl Call<'_> {
    pub(super) fn cpu_set(&mut self) {
        let count = self.r[2] & COUNT;
        if self.r[2] & MOVES_WORDS != 0 {
            self.copy::<4>(count, 1, [6, 9]);
        } else {
            self.copy::<2>(count, 1, [7, 10]);
        }
    }

    pub(super) fn cpu_fast_set(&mut self) {
        self.copy::<4>((self.r[2] & COUNT).next_multiple_of(8), 8, [5, 7]);
    }

    /// Moves `burst` units at a time. `overheads` are the cycles of the loop around a burst, for
    /// filling and for copying.
    fn copy<const BYTES: u32>(&mut self, count: u32, burst: u32, overheads: [u32; 2]) {
        let (source, destination, fills) = (self.r[0], self.r[1], self.r[2] & FILLS != 0);
        self.spend(53 + count / burst * overheads[usize::from(!fills)]);
        if source >> 24 < region::EWRAM {
            return;
        }
        let mut value = 0;
        for unit in 0..count {
            if unit == 0 || !fills {
                let from = source.wrapping_add(unit * BYTES);
                value = self.read_next::<BYTES>(from, unit % burst != 0);
                if BYTES == 2 {
                    value = value.rotate_right(from % 2 * 8);
                }
            }
            self.write::<BYTES>(destination.wrapping_add(unit * BYTES), value);
        }
        if BYTES == 4 {
            self.r[0] = source.wrapping_add(if fills { 0 } else { count * 4 });
            self.r[1] = destination.wrapping_add(count * 4);
        }
    }
}
