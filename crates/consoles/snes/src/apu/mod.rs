//! The sound module: an SPC700, 64 KiB of RAM, three timers and the DSP, on a clock of its own.
//!
//! It runs only when the main CPU touches one of the four ports between them, or the frame ends.

mod board;
mod boot;
mod dsp;
mod port;
pub(crate) mod spc700;
mod timer;

use moments_emulator::{Registers, Transfer};

use crate::config::Region;
use crate::revision::Quirks;
use board::Board;
use spc700::Spc700;

/// Stereo samples a second. Real consoles run slightly above the nominal 32,000.
pub const SAMPLE_RATE: u32 = 32_040;

/// Cycles a second, for 32,040.5 samples. Resonators differ between consoles; this is the rate of
/// the emulator that the core is measured against.
const CLOCK: u64 = 1_025_296;
const CYCLES_PER_SAMPLE: u64 = 32;
const RAM_BYTES: usize = 0x1_0000;
type Ram = [u8; RAM_BYTES];

/// The SPC700 runs whole instructions, so both sides' writes to the ports are dated. It is kept
/// this far behind the main CPU, since no instruction writes a port in its first three cycles.
const LAG: u64 = 3;
/// No instruction reads a port after this many cycles.
const LATEST_READ: u64 = 6;

pub(crate) struct Apu {
    spc: Spc700<Board>,
    /// SPC700 cycles in a master cycle, with 32 fractional bits.
    ratio: u64,
    /// The SPC700's time when the master clock reads zero: whole cycles, and a 32-bit fraction.
    origin: u64,
    origin_fraction: u32,
}

impl Registers for Apu {
    fn transfer(&mut self, transfer: &mut Transfer) {
        self.spc.r.transfer(transfer);
        self.spc.bus.transfer(transfer);
        self.origin.transfer(transfer);
        self.origin_fraction.transfer(transfer);
    }
}

impl Apu {
    pub fn new(region: Region, quirks: Quirks) -> Self {
        let clock = if quirks.sound_clock_is_rounded {
            u64::from(SAMPLE_RATE) * CYCLES_PER_SAMPLE
        } else {
            CLOCK
        };
        let ratio = (clock << 32) / u64::from(region.master_clock());
        Self {
            spc: Spc700::new(Board::new(quirks)),
            ratio,
            origin: 0,
            origin_fraction: 0,
        }
    }

    pub fn transfer_additions(&mut self, transfer: &mut Transfer) {
        self.spc.bus.transfer_additions(transfer);
    }

    pub fn reset(&mut self) {
        self.spc.bus.reset();
        self.spc.r = spc700::Registers::default();
        self.spc.r.pc = boot::START;
        (self.origin, self.origin_fraction) = (self.spc.bus.cycle, 0);
    }

    /// Limits loaded times to those that can occur between frames.
    pub fn restored(&mut self) {
        self.origin = self.origin.min(u64::MAX / 2);
        self.spc.bus.restored(self.lagged(self.origin));
    }

    pub fn ram(&mut self) -> &mut [u8] {
        &mut self.spc.bus.ram[..]
    }

    pub fn samples(&self) -> &[i16] {
        self.spc.bus.dsp.samples()
    }

    #[cfg(test)]
    pub fn disable_skipping(&mut self) {
        self.spc.bus.watch.disable();
    }

    pub fn start_frame(&mut self, sound: bool) {
        self.spc.bus.dsp.start_frame(sound);
        self.spc.bus.watch.disturb();
    }

    /// Catches up, then takes master time `origin` as the new zero.
    pub fn finish_frame(&mut self, now: u32, origin: u32) {
        self.run_to(self.lagged(self.own_time(now).0));
        self.spc.bus.catch_up();
        (self.origin, self.origin_fraction) = self.own_time(origin);
    }

    #[inline(always)]
    pub fn read_port(&mut self, port: u8, now: u32) -> u8 {
        self.run_to(self.lagged(self.own_time(now).0));
        self.spc
            .bus
            .output(usize::from(port % 4), self.spc.bus.target + LAG)
    }

    pub fn write_port(&mut self, port: u8, value: u8, now: u32) {
        let (cycle, fraction) = self.own_time(now);
        let seen_from = if self.spc.bus.quirks.sound_ports_are_read_early {
            self.run_to(cycle);
            0
        } else {
            // The SPC700 samples a port in the middle of a cycle.
            let seen_from = cycle + 1 + u64::from(fraction >> 31);
            self.run_to(seen_from.saturating_sub(LATEST_READ));
            seen_from
        };
        self.spc
            .bus
            .set_input(usize::from(port % 4), value, seen_from);
    }

    fn own_time(&self, master: u32) -> (u64, u32) {
        let elapsed = u64::from(master) * self.ratio + u64::from(self.origin_fraction);
        (self.origin + (elapsed >> 32), elapsed as u32)
    }

    /// How far the SPC700 may run when its clock reads `cycle`. The quirk runs it all the way, and
    /// so takes its clock to be ahead of the main CPU's from power-on.
    fn lagged(&self, cycle: u64) -> u64 {
        if self.spc.bus.quirks.sound_ports_are_read_early {
            cycle
        } else {
            cycle.saturating_sub(LAG)
        }
    }

    #[inline(always)]
    fn run_to(&mut self, cycle: u64) {
        self.spc.bus.target = cycle;
        if self.spc.bus.cycle < cycle {
            self.run_to_target();
        }
    }

    #[inline(never)]
    fn run_to_target(&mut self) {
        while self.spc.bus.cycle < self.spc.bus.target {
            if self.spc.r.halted || self.spc.bus.has_crashed() {
                self.spc.bus.cycle = self.spc.bus.target;
            } else if self.spc.bus.is_boot_rom(self.spc.r.pc) {
                boot::step(&mut self.spc);
            } else {
                self.spc.run();
            }
        }
    }
}
