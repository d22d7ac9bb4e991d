//! The four timers. They are brought up to date only when that makes a difference.

use moments_emulator::registers;

use super::{Bus, dma::Trigger, interrupts};

const COUNTS_UP: u16 = 1 << 2;
const INTERRUPTS: u16 = 1 << 6;
const RUNS: u16 = 1 << 7;
/// Cycles from the write that starts a timer until it counts.
const START_DELAY: u64 = 2;
const RANGE: u64 = 1 << 16;

#[derive(Clone, Copy, Default)]
struct Timer {
    counter: u16,
    reload: u16,
    control: u16,
    /// The time that `counter` is right for.
    since: u64,
}

registers!(Timer: counter, reload, control, since);

impl Timer {
    /// It counts when so many low bits of the time are zero.
    fn shift(&self) -> u32 {
        [0, 6, 8, 10][usize::from(self.control & 3)]
    }

    /// The counts until its `nth` overflow from now, from 1.
    fn counts_until(&self, nth: u64) -> u64 {
        let period = RANGE - u64::from(self.reload);
        ((nth - 1).saturating_mul(period)).saturating_add(RANGE - u64::from(self.counter))
    }

    /// Gives the overflows.
    fn count(&mut self, counts: u64) -> u64 {
        let Some(past) = counts.checked_sub(self.counts_until(1)) else {
            self.counter += counts as u16;
            return 0;
        };
        let period = RANGE - u64::from(self.reload);
        self.counter = self.reload + (past % period) as u16;
        1 + past / period
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Timers {
    all: [Timer; 4],
    /// The next overflow that requests an interrupt or a DMA.
    pub due: u64,
}

registers!(Timers: all);

impl Timers {
    fn counts_up(&self, index: usize) -> bool {
        index > 0 && self.all[index].control & COUNTS_UP != 0
    }

    /// The time of a timer's `nth` overflow from now, from 1.
    fn overflow(&self, index: usize, nth: u64) -> u64 {
        let timer = &self.all[index];
        if timer.control & RUNS == 0 {
            u64::MAX
        } else if self.counts_up(index) {
            self.overflow(index - 1, timer.counts_until(nth))
        } else {
            let counts = (timer.since >> timer.shift()).saturating_add(timer.counts_until(nth));
            counts.saturating_mul(1 << timer.shift())
        }
    }

    pub fn settle(&mut self, now: u64) {
        for timer in &mut self.all {
            timer.since = timer.since.clamp(now, now + START_DELAY);
        }
    }
}

impl Bus {
    pub(super) fn run_timers(&mut self) {
        self.run_timers_until(self.now);
    }

    fn run_timers_until(&mut self, time: u64) {
        let before = self.timers;
        let mut overflows = [0; 4];
        for (index, timer) in self.timers.all.iter_mut().enumerate() {
            let until = time.max(timer.since);
            let counts = match timer.control & RUNS {
                0 => 0,
                _ if before.counts_up(index) => overflows[index - 1],
                _ => (until >> timer.shift()) - (timer.since >> timer.shift()),
            };
            timer.since = until;
            overflows[index] = timer.count(counts);
            if overflows[index] > 0 && timer.control & INTERRUPTS != 0 {
                let at = before.overflow(index, 1);
                self.interrupts.request(interrupts::TIMER_0 << index, at);
            }
        }
        self.play_fifos(&before, overflows);
    }

    /// Each overflow of a FIFO's timer plays a sample. Only the mixer needs the time of each.
    fn play_fifos(&mut self, before: &Timers, overflows: [u64; 4]) {
        let timers = [0, 1].map(|fifo| self.apu.timer_of(fifo));
        for (fifo, timer) in timers.into_iter().enumerate() {
            let nth = self.apu.samples_until_hungry(fifo);
            if let Some(timer) = timer.filter(|&timer| overflows[timer] >= nth) {
                (self.dma).trigger(Trigger::Fifo(fifo), before.overflow(timer, nth));
            }
            if let Some(timer) = timer.filter(|_| !self.apu.mixes) {
                self.apu.play_samples(fifo, overflows[timer]);
            }
        }
        if !self.apu.mixes {
            return;
        }
        let mut played = [0; 2];
        loop {
            let next = |fifo: usize| {
                let timer = timers[fifo].filter(|&timer| played[fifo] < overflows[timer])?;
                Some((before.overflow(timer, played[fifo] + 1), fifo))
            };
            let Some((at, fifo)) = next(0).into_iter().chain(next(1)).min() else {
                break;
            };
            played[fifo] += 1;
            self.apu.run(at.saturating_sub(1));
            self.apu.play_samples(fifo, 1);
        }
    }

    /// Call this after `run_timers`, when the timers, the FIFOs or their listeners have changed.
    pub(super) fn plan_timers(&mut self) {
        let mut due = u64::MAX;
        for (index, timer) in self.timers.all.iter().enumerate() {
            let is_requested = self.interrupts.requested & interrupts::TIMER_0 << index != 0;
            if timer.control & INTERRUPTS != 0 && !is_requested {
                due = due.min(self.timers.overflow(index, 1));
            }
        }
        for fifo in 0..2 {
            if let Some(timer) = self.apu.timer_of(fifo)
                && self.dma.awaits(Trigger::Fifo(fifo))
            {
                let samples = self.apu.samples_until_hungry(fifo);
                due = due.min(self.timers.overflow(timer, samples));
            }
        }
        self.timers.due = due;
    }

    /// `offset` is from the first timer's counter.
    pub(super) fn read_timer(&mut self, offset: usize) -> u16 {
        if offset & 2 != 0 {
            return self.timers.all[offset / 4].control;
        }
        self.changes = 1;
        self.run_timers();
        self.timers.all[offset / 4].counter
    }

    pub(super) fn write_timer(&mut self, offset: usize, value: u16, mask: u16) {
        // A write takes effect in the next cycle.
        self.run_timers_until(self.now + 1);
        let timer = &mut self.timers.all[offset / 4];
        if offset & 2 == 0 {
            timer.reload = timer.reload & !mask | value & mask;
        } else if mask & 0xFF != 0 {
            if value & !timer.control & RUNS != 0 {
                timer.counter = timer.reload;
                timer.since = self.now + START_DELAY;
            }
            timer.control = value & if offset == 2 { 0xC3 } else { 0xC7 };
        }
    }
}
