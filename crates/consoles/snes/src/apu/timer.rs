//! One of the sound module's timers, computed from the time when it is looked at.

use moments_emulator::registers;

#[derive(Clone, Copy, Default)]
pub(super) struct Timer {
    enabled: bool,
    /// Ticks to a count; 0 stands for 256.
    pub period: u8,
    ticks: u8,
    /// Four bits, cleared by reading.
    pub count: u8,
    /// Ticks of the free-running divider that have been applied.
    applied: u64,
}
registers!(Timer: enabled, period, ticks, count, applied);

impl Timer {
    /// The comparison is for equality, so a period that was lowered too late takes a wrap.
    fn ticks_to_count(&self) -> u64 {
        u64::from(self.period.wrapping_sub(self.ticks).wrapping_sub(1)) + 1
    }

    /// Advances to the divider's tick number `now`.
    #[inline(always)]
    pub fn catch_up(&mut self, now: u64) {
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.applied, now));
        if !self.enabled {
            return;
        }
        match elapsed.checked_sub(self.ticks_to_count()) {
            None => self.ticks = self.ticks.wrapping_add(elapsed as u8),
            Some(beyond) => {
                let period = u64::from(self.period.wrapping_sub(1)) + 1;
                self.count = self.count.wrapping_add((1 + beyond / period) as u8) & 15;
                self.ticks = (beyond % period) as u8;
            }
        }
    }

    /// Lets the divider reach tick number `now` without counting.
    pub fn hold(&mut self, now: u64) {
        self.applied = now;
    }

    /// The tick at which the count next goes up.
    pub fn next_count(&self) -> Option<u64> {
        self.enabled.then(|| self.applied + self.ticks_to_count())
    }

    pub fn set_enabled(&mut self, enabled: bool) {
        if enabled && !self.enabled {
            (self.ticks, self.count) = (0, 0);
        }
        self.enabled = enabled;
    }
}
