//! What happens while the processor runs, and when.

use super::{Bus, dma::Trigger, interrupts};
use crate::ppu::{LINE_CYCLES, VISIBLE_LINES};

/// No console runs for so long: 136 years.
const LATEST: u64 = 1 << 56;

impl Bus {
    pub fn begin_frame(&mut self, keys: u16) {
        self.frame_is_done = false;
        self.changes = 1;
        self.interrupts.hold_keys(keys, self.now);
        self.schedule();
    }

    /// Brings every lazy part up to the present, so that equal states have equal fields.
    pub fn end_frame(&mut self) {
        self.run_timers();
        self.apu.run(self.now);
        self.settle();
    }

    /// Works out what a saved state leaves out, and puts its times near the present.
    pub fn after_loading(&mut self) {
        self.now %= LATEST;
        self.waits.tabulate();
        let earliest = self.now.saturating_sub(LINE_CYCLES);
        self.ppu.due = self.ppu.due.clamp(earliest, self.now + LINE_CYCLES);
        self.ppu.forget_drawing();
        self.apu.resume(self.now);
        self.settle();
    }

    fn settle(&mut self) {
        self.prefetch.settle(self.now);
        self.interrupts.settle(self.now);
        self.timers.settle(self.now);
        self.dma.settle(self.now);
        self.plan_timers();
    }

    /// Call this when the time of an event may have changed.
    pub(super) fn schedule(&mut self) {
        self.interrupts.wake_if_due(self.now);
        self.next_event = (self.ppu.due.min(self.timers.due))
            .min(self.dma.due.min(self.serial.due()))
            .min(self.interrupts.due(self.now));
        self.stop_at = 0;
    }

    pub fn let_cpu_run(&mut self) {
        if self.accesses.is_none() {
            self.stop_at = self.next_event;
        }
    }

    /// Runs the events that are due. DMA takes time, so more may come due; the frame's end
    /// interrupts it.
    #[inline(always)]
    pub fn catch_up(&mut self) {
        while self.now >= self.next_event && !self.frame_is_done {
            self.run_events();
        }
    }

    fn run_events(&mut self) {
        self.changes = 1;
        if self.now >= self.timers.due {
            self.run_timers();
            self.plan_timers();
        }
        if self.now >= self.serial.due() && self.serial.finish() {
            self.interrupts.request(interrupts::SERIAL, self.now);
        }
        if self.now >= self.ppu.due {
            self.run_video();
        } else if self.now >= self.dma.due {
            self.run_dma();
        }
        self.schedule();
    }

    fn run_video(&mut self) {
        let at = self.ppu.due;
        let mut sources = 0;
        if self.ppu.is_in_hblank {
            let line = self.ppu.begin_line();
            if line == VISIBLE_LINES {
                sources |= interrupts::VBLANK;
                self.dma.trigger(Trigger::VBlank, at);
                self.frame_is_done = true;
            }
            if self.ppu.line_matches() {
                sources |= interrupts::VCOUNT;
            }
            self.dma.capture(line, at);
        } else {
            sources |= interrupts::HBLANK;
            if self.ppu.begin_hblank() < VISIBLE_LINES {
                self.dma.trigger(Trigger::HBlank, at);
            }
        }
        (self.interrupts).request(sources & self.ppu.enabled_interrupts(), at);
    }
}
