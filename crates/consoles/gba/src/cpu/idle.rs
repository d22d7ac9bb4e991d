//! Skips the passes of a loop that only waits.
//!
//! If a pass changes no memory, reads nothing that depends on the time, and leaves the processor
//! as it found it, then each later pass does the same and takes as long, until the next event.

use super::{Cpu, PC, alu::Flags};

/// A loop may hold others, or call functions that do. Its head is kept over this many jumps back.
const PATIENCE: u32 = 6;

/// The processor when it last jumped back.
#[derive(Default)]
pub(super) struct LastPass {
    r: [u32; 16],
    flags: Flags,
    control: u32,
    prefetch: (u32, i64),
    at: u64,
    /// Zero if there is no such pass.
    patience: u32,
}

impl Cpu {
    /// Call this after a jump back.
    #[inline(always)]
    pub(super) fn skip_if_idle(&mut self) {
        if self.bus.changes != 0 {
            self.bus.changes = 0;
            self.last_pass.patience = 0;
        } else {
            self.compare_passes();
        }
    }

    fn compare_passes(&mut self) {
        let (last, bus) = (&mut self.last_pass, &mut self.bus);
        if last.patience > 1 && last.r[PC] != self.r[PC] {
            last.patience -= 1;
            return;
        }
        let prefetch = bus.prefetch_progress();
        if last.patience > 0
            && (last.r.iter().zip(self.r)).fold(0, |differing, (a, b)| differing | a ^ b) == 0
            && (last.flags, last.control, last.prefetch) == (self.flags, self.control, prefetch)
            && bus.takes_shortcuts
        {
            let period = bus.now - last.at;
            let passes = bus.next_event.saturating_sub(bus.now + 1) / period;
            bus.skip(passes * period);
        }
        *last = LastPass {
            r: self.r,
            flags: self.flags,
            control: self.control,
            prefetch,
            at: bus.now,
            patience: PATIENCE,
        };
    }
}
