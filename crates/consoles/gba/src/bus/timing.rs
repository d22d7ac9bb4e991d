//! How long an access takes: wait states, and the cartridge's prefetch buffer.

use moments_emulator::registers;

use super::{Bus, region};

/// The halfwords that the buffer holds.
const CAPACITY: u64 = 8;
/// The cartridge counts addresses only within a block of this size.
pub(super) const ROM_BLOCK: u32 = 128 << 10;

pub(super) struct WaitStates {
    /// `WAITCNT`.
    pub control: u16,
    /// The undocumented register that sets EWRAM's speed.
    pub memory_control: u32,
    /// For 16 and 32 bits, for a first and a sequential access, and for each region.
    table: [[[u8; 256]; 2]; 2],
}

registers!(WaitStates: control, memory_control);

impl WaitStates {
    pub fn new() -> Self {
        let mut waits = Self {
            control: 0,
            memory_control: 0x0D00_0020,
            table: [[[1; 256]; 2]; 2],
        };
        waits.tabulate();
        waits
    }

    /// Call this when a register has changed.
    pub fn tabulate(&mut self) {
        let control = usize::from(self.control);
        let first = |shift: usize| [5, 4, 3, 9][control >> shift & 3];
        let second = |shift: usize, slow: u8| if control >> shift & 1 != 0 { 2 } else { slow };
        let ewram = (16 - (self.memory_control >> 24 & 15) as u8).max(2);
        // Those whose bus is 16 bits wide: the regions, a first access and a sequential one.
        let narrow = [
            (2..3, ewram, ewram),
            (5..7, 1, 1),
            (8..10, first(2), second(4, 3)),
            (10..12, first(5), second(7, 5)),
            (12..14, first(8), second(10, 9)),
        ];
        for (regions, first, second) in narrow {
            self.table[0][0][regions.clone()].fill(first);
            self.table[0][1][regions.clone()].fill(second);
            self.table[1][0][regions.clone()].fill(first + second);
            self.table[1][1][regions].fill(2 * second);
        }
        for row in self.table.as_flattened_mut() {
            row[14..16].fill(first(0));
        }
    }

    #[inline(always)]
    pub fn cycles<const BYTES: u32>(&self, address: u32, is_sequential: bool) -> u64 {
        self.table[BYTES as usize / 4][usize::from(is_sequential)][(address >> 24) as usize].into()
    }

    fn prefetches(&self) -> bool {
        self.control & 1 << 14 != 0
    }
}

/// While the processor leaves the cartridge alone, the buffer reads on from its last fetch.
#[derive(Clone, Copy)]
pub(super) struct Prefetch {
    /// The address of the oldest halfword that it has, or is reading. It is odd if it has stopped.
    next: u32,
    /// When that halfword arrived or will arrive. The others follow at equal steps.
    arrival: u64,
    step: u8,
}

registers!(Prefetch: next, arrival, step);

impl Prefetch {
    pub const STOPPED: Self = Self {
        next: 1,
        arrival: 0,
        step: 0,
    };

    fn is_running(&self) -> bool {
        self.next & 1 == 0
    }

    /// The earliest arrival that makes a difference: that of a buffer which has just become full.
    #[inline(always)]
    fn earliest(&self, now: u64) -> u64 {
        now.saturating_sub((CAPACITY - 1) * u64::from(self.step))
    }

    /// Gives equal buffers equal fields, and those of a loaded state sane ones.
    pub fn settle(&mut self, now: u64) {
        if self.is_running() {
            self.step = self.step.max(1);
            self.arrival = (self.arrival).clamp(self.earliest(now), now + u64::from(self.step));
        } else {
            *self = Self::STOPPED;
        }
    }
}

impl Bus {
    #[inline(always)]
    pub(super) fn spend_on_rom_fetch<const BYTES: u32>(&mut self, address: u32) {
        let buffer = &mut self.prefetch;
        if buffer.next == address {
            let step = u64::from(buffer.step);
            let first = buffer.arrival.max(buffer.earliest(self.now));
            let last = if BYTES == 4 { first + step } else { first };
            self.now = last.max(self.now + 1);
            buffer.arrival = last + step;
            buffer.next = address + BYTES;
        } else if self.waits.prefetches() {
            self.restart_prefetch::<BYTES>(address);
        } else {
            self.now += self.waits.cycles::<BYTES>(address, self.is_sequential);
        }
    }

    fn restart_prefetch<const BYTES: u32>(&mut self, address: u32) {
        self.stop_prefetch();
        self.now += self.waits.cycles::<BYTES>(address, self.is_sequential);
        let step = self.waits.cycles::<2>(address, true);
        self.prefetch = Prefetch {
            next: address + BYTES,
            arrival: self.now + step,
            step: step as u8,
        };
    }

    /// A halfword that is in its last cycle is finished first.
    #[inline(always)]
    pub(super) fn stop_prefetch(&mut self) {
        let buffer = &mut self.prefetch;
        if buffer.is_running() {
            let (next_cycle, is_full) = (self.now + 1, buffer.arrival <= buffer.earliest(self.now));
            if !is_full && next_cycle >= buffer.arrival {
                let since = (next_cycle - buffer.arrival) as u32;
                self.now += u64::from(since.is_multiple_of(buffer.step.into()));
            }
            buffer.next = 1;
        }
    }

    /// `follows` says that the last access was to the unit before.
    #[inline(always)]
    pub(super) fn spend_on_data<const BYTES: u32>(&mut self, address: u32, mut follows: bool) {
        if matches!(address >> 24, region::ROM..=region::LAST_SRAM) {
            self.stop_prefetch();
            follows &= address % ROM_BLOCK >= BYTES;
        }
        self.now += self.waits.cycles::<BYTES>(address, follows);
        self.is_sequential = false;
    }

    /// What an access would take, for a caller that counts its own time.
    pub fn cost<const BYTES: u32>(&self, address: u32, follows: bool) -> u32 {
        self.waits.cycles::<BYTES>(address, follows) as u32
    }

    /// The buffer's state, without the time of day.
    pub fn prefetch_progress(&self) -> (u32, i64) {
        let buffer = &self.prefetch;
        let arrival = buffer.arrival.max(buffer.earliest(self.now));
        let lead = arrival.wrapping_sub(self.now) as i64;
        (buffer.next, if buffer.is_running() { lead } else { 0 })
    }

    /// Lets time pass in a loop after which the buffer is as it was.
    pub fn skip(&mut self, cycles: u64) {
        self.now += cycles;
        self.prefetch.arrival += cycles;
    }
}
