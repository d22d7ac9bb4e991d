//! One direction of a port between the two processors, either of which may be a little ahead.

use moments_emulator::registers;

#[derive(Clone, Copy, Default)]
pub(super) struct Port {
    pub value: u8,
    /// What the reader sees before the SPC700's cycle `written_at`.
    pub previous: u8,
    pub written_at: u64,
}
registers!(Port: value, previous, written_at);

impl Port {
    pub fn read(&self, cycle: u64) -> u8 {
        if cycle >= self.written_at {
            self.value
        } else {
            self.previous
        }
    }

    /// Returns whether the value is a new one.
    pub fn write(&mut self, value: u8, cycle: u64) -> bool {
        let changes = self.value != value;
        if changes {
            *self = Self {
                value,
                previous: self.value,
                written_at: cycle,
            };
        }
        changes
    }

    /// Zeroes what the reader sees in `cycle`. A write that is dated later still arrives.
    pub fn clear(&mut self, cycle: u64) {
        self.previous = 0;
        if cycle >= self.written_at {
            self.value = 0;
        }
    }
}
