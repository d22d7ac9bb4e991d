//! The beam's position, the events tied to it, and the loop that runs a frame.
//!
//! An event may be handled a little late, but acts as of its own time and pauses the CPU for a
//! length that does not depend on when it was handled. HDMA's length does depend on the CPU's
//! cycle, so its events only ask for the bus, unless instructions run whole.

use moments_emulator::registers;

use super::handover::HdmaTask;
use super::{Bus, FAST, NEVER, SLOW};
use crate::config::Region;
use crate::cpu::{Activity, Bus as _, Cpu, Vector};
use crate::ppu::Position;

/// Master cycles in an ordinary line.
pub(super) const LINE: u32 = 1364;
/// The first line of vertical blanking, without and with overscan.
pub(super) const VBLANK_LINE: u16 = 225;
const OVERSCAN_VBLANK_LINE: u16 = 240;
/// From reset to the fetch of the reset vector.
pub(super) const RESET_DELAY: u32 = 170;

/// These two follow the phase that the DMA clock has when the line starts.
const HDMA_SETUP_EARLIEST: u32 = 12;
const REFRESH_LATEST: u32 = 538;
/// What stands for them where instructions run whole.
const HDMA_SETUP_AT: u32 = 20;
const REFRESH_EARLIEST: u32 = 532;
const JOYPAD_EARLIEST: u32 = 130;
pub(super) const REFRESH_LENGTH: u32 = 40;
const HDMA_AT: u32 = 1104;
/// The joypad and DMA clocks divide the master clock by this or by a factor of it.
const DIVIDER: u32 = 256;

/// Frames a second, without interlace.
pub(crate) fn frame_rate(region: Region) -> f64 {
    // NTSC drops four cycles from every other frame.
    let dropped = if region == Region::Ntsc { 2 } else { 0 };
    f64::from(region.master_clock()) / f64::from(u32::from(region.lines()) * LINE - dropped)
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Event {
    #[default]
    HdmaSetup,
    JoypadRead,
    Refresh,
    Hdma,
    LineEnd,
}
registers!(enum Event: HdmaSetup, JoypadRead, Refresh, Hdma, LineEnd);

#[derive(Default)]
pub(super) struct Beam {
    pub line: u16,
    pub line_start: u32,
    pub in_vblank: bool,
    odd_field: bool,
    /// The PPU's interlace switch as it stood when the field began.
    interlaced: bool,
    event: Event,
    event_at: u32,
    /// The earlier of `event_at` and the IRQ timer's next match.
    pub next_event: u32,
    /// Cycles of this frame during which events kept the CPU paused.
    pub paused: u32,
    pub frame_ended: bool,
}
registers!(Beam: line, line_start, in_vblank, odd_field, interlaced, event);

impl Bus {
    pub(super) fn position(&self, now: u32) -> Position {
        let Beam {
            line,
            line_start,
            in_vblank,
            odd_field,
            ..
        } = self.beam;
        Position {
            line,
            cycle: now.saturating_sub(line_start),
            in_vblank,
            odd_field,
        }
    }

    fn line_length(&self) -> u32 {
        let Beam {
            line,
            odd_field,
            interlaced,
            ..
        } = self.beam;
        match (line, self.region) {
            (240, Region::Ntsc) if odd_field && !interlaced => LINE - 4,
            (311, Region::Pal) if odd_field && interlaced => LINE + 4,
            _ => LINE,
        }
    }

    /// No later than when vertical blanking next begins or ends.
    pub(super) fn next_vblank_edge(&self) -> u32 {
        let edge = if self.beam.in_vblank {
            self.region.lines()
        } else {
            VBLANK_LINE
        };
        self.beam.line_start + u32::from(edge.saturating_sub(self.beam.line).max(1)) * LINE - 4
    }

    /// No later than the next interrupt, or change in the flags of one.
    #[inline(always)]
    pub(super) fn next_wake(&self, irq_masked: bool) -> u32 {
        self.next_vblank_edge()
            .min(
                self.interrupts
                    .next_match(self.beam.line, self.beam.line_start),
            )
            .min(self.interrupts.next(irq_masked))
            .min(self.next_cartridge_irq())
    }

    /// No later than when HDMA next asks for the bus in this field.
    #[inline(always)]
    pub(super) fn next_hdma(&self) -> u32 {
        match self.beam.event {
            Event::HdmaSetup => self.beam.event_at,
            _ if self.dma.hdma_running() == 0 || self.beam.in_vblank => NEVER,
            Event::LineEnd => self.beam.event_at + HDMA_AT,
            _ => self.beam.line_start + HDMA_AT,
        }
    }

    #[inline(always)]
    fn schedule(&mut self, event: Event) {
        let start = self.beam.line_start;
        let whole = self.quirks.cpu_runs_whole_instructions;
        self.beam.event = event;
        self.beam.event_at = match event {
            Event::HdmaSetup if whole => start + HDMA_SETUP_AT,
            Event::HdmaSetup => start + HDMA_SETUP_EARLIEST + start % SLOW,
            Event::JoypadRead => (start + JOYPAD_EARLIEST).next_multiple_of(DIVIDER),
            Event::Refresh if whole => (start + REFRESH_EARLIEST).next_multiple_of(SLOW),
            Event::Refresh => start + REFRESH_LATEST - start % SLOW,
            Event::Hdma => start + HDMA_AT,
            Event::LineEnd => start + self.line_length(),
        };
    }

    pub(super) fn find_next_event(&mut self) {
        self.beam.next_event = self.beam.event_at.min(self.interrupts.timer_at);
        self.deadline = 0;
    }

    /// The time after a few more of the CPU's own cycles, allowing for a refresh among them.
    pub(super) fn time_after(&self, cycles: u32) -> u32 {
        let refreshes =
            self.beam.event == Event::Refresh && self.beam.event_at <= self.clock + cycles;
        self.clock + cycles + if refreshes { REFRESH_LENGTH } else { 0 }
    }

    /// Handles the events that are due.
    #[inline(always)]
    pub(super) fn catch_up(&mut self) {
        if self.clock >= self.beam.next_event {
            self.run_events();
        }
    }

    fn run_events(&mut self) {
        while self.clock >= self.beam.next_event {
            if self.interrupts.timer_at < self.beam.event_at {
                self.interrupts.timer_matched();
            } else {
                self.run_line_event();
            }
            self.find_next_event();
        }
    }

    #[inline(always)]
    fn run_line_event(&mut self) {
        let now = self.beam.event_at;
        let whole = self.quirks.cpu_runs_whole_instructions;
        let pause = match self.beam.event {
            Event::HdmaSetup => {
                self.schedule(Event::Refresh);
                if whole || self.dma.hdma_enabled == 0 {
                    self.set_up_hdma()
                } else {
                    self.handover.request_hdma(HdmaTask::SetUp);
                    0
                }
            }
            Event::JoypadRead => {
                self.schedule(Event::Refresh);
                self.start_joypad_read(now);
                0
            }
            Event::Refresh => {
                self.schedule(if self.beam.in_vblank {
                    Event::LineEnd
                } else {
                    Event::Hdma
                });
                REFRESH_LENGTH
            }
            Event::Hdma => {
                self.schedule(Event::LineEnd);
                if whole {
                    self.run_hdma(now)
                } else {
                    if self.dma.hdma_running() != 0 {
                        self.handover.request_hdma(HdmaTask::Line);
                    }
                    0
                }
            }
            Event::LineEnd => {
                if self.slot.is_some() {
                    self.end_coprocessors_line(now);
                }
                self.start_line(now);
                0
            }
        };
        self.clock += pause;
        self.beam.paused += pause;
    }

    #[inline(always)]
    fn start_line(&mut self, now: u32) {
        let beam = &mut self.beam;
        let after_short_line = now - beam.line_start < LINE;
        beam.line += 1;
        beam.line_start = now;
        let extra_line = u16::from(beam.interlaced && !beam.odd_field);
        if beam.line >= self.region.lines() + extra_line {
            (beam.line, beam.in_vblank) = (0, false);
            (beam.odd_field, beam.interlaced) = (!beam.odd_field, self.ppu.interlace());
            self.interrupts.end_vblank();
            self.ppu.start_field();
            self.schedule(Event::HdmaSetup);
        } else if !beam.in_vblank
            && beam.line
                >= if self.ppu.overscan() {
                    OVERSCAN_VBLANK_LINE
                } else {
                    VBLANK_LINE
                }
        {
            (beam.in_vblank, beam.frame_ended) = (true, true);
            self.ppu.start_vblank(beam.line);
            self.interrupts.start_vblank(now);
            self.schedule(Event::JoypadRead);
        } else {
            self.schedule(Event::Refresh);
        }
        self.interrupts.arm_timer(self.beam.line, now, now);
        // The short line has no last dot, and the timer never matches on that of a field.
        if (after_short_line || self.beam.line == 0) && !self.quirks.timer_matches_every_last_dot {
            self.interrupts.drop_last_dot();
        }
    }

    /// Whether the frame has ended, or the next has yet to read the joypads.
    pub(super) fn at_frame_boundary(&self) -> bool {
        self.beam.frame_ended || self.beam.event == Event::JoypadRead
    }

    /// Brings the sound up to date and moves the clock's origin up, so that times stay small.
    fn finish_frame(&mut self) {
        let origin = self.beam.line_start / DIVIDER * DIVIDER;
        self.end_coprocessors_frame();
        self.apu.finish_frame(self.clock, origin);
        self.interrupts.move_origin(origin);
        self.io.move_origin(origin);
        self.clock -= origin;
        self.beam.line_start -= origin;
    }

    /// Limits loaded times to those that can occur between frames.
    pub(super) fn restore_timing(&mut self) {
        self.beam.line = self.beam.line.min(self.region.lines());
        self.beam.line_start %= DIVIDER;
        self.clock = self.clock.min(2 * LINE);
    }

    fn start_frame(&mut self) {
        (self.beam.frame_ended, self.beam.paused) = (false, 0);
        self.watch.disturb();
        self.resume_coprocessor();
        self.schedule(self.beam.event);
        self.find_next_event();
    }

    /// Lets time pass with the CPU halted, until `wake` or the next event.
    pub(super) fn sleep(&mut self, wake: u32) {
        self.clock += (wake.min(self.beam.next_event) - self.clock).next_multiple_of(FAST);
    }
}

impl Cpu<Bus> {
    /// Runs to the first gap between instructions, or between DMA bytes, in vertical blanking.
    pub fn run_frame(&mut self) {
        self.bus.start_frame();
        if self.bus.quirks.cpu_runs_whole_instructions {
            self.run_by_instructions();
        } else {
            self.run_by_cycles();
        }
        self.bus.finish_frame();
    }

    fn run_by_instructions(&mut self) {
        loop {
            self.bus.catch_up();
            if self.bus.beam.frame_ended {
                break;
            }
            let (now, nmi_at, irq_at) = (
                self.bus.clock,
                self.bus.interrupts.nmi_at,
                self.bus.interrupts.irq_at,
            );
            match self.r.activity {
                _ if self.bus.dma.is_active() => self.bus.run_dma(self.r.program_address()),
                Activity::Stopped => self.bus.sleep(NEVER),
                Activity::Waiting if nmi_at.min(irq_at) > now => self.bus.sleep(nmi_at.min(irq_at)),
                Activity::Waiting => {
                    self.r.activity = Activity::Running;
                    self.bus.idle();
                }
                Activity::Running if nmi_at <= now => {
                    self.bus.interrupts.nmi_at = NEVER;
                    self.bus.watch.disturb();
                    self.interrupt(Vector::NMI);
                }
                Activity::Running
                    if self.r.irq_accepted || (irq_at <= now && !self.r.irq_masked) =>
                {
                    self.bus.watch.disturb();
                    self.interrupt(Vector::IRQ);
                }
                Activity::Running => {
                    self.bus.deadline = self
                        .bus
                        .beam
                        .next_event
                        .min(self.bus.interrupts.next(self.r.irq_masked));
                    self.run();
                }
            }
        }
    }
}
