//! The four DMA channels.

use moments_emulator::registers;

use super::{Bus, interrupts, part_of, region};

const REPEATS: u16 = 1 << 9;
const MOVES_WORDS: u16 = 1 << 10;
const INTERRUPTS: u16 = 1 << 14;
const ENABLED: u16 = 1 << 15;
/// Cycles from a trigger until the channel takes the bus.
const START_DELAY: u64 = 2;
/// Fewer units than this are quicker to move one by one.
const LEAST_BULK: u32 = 24;
const FIFO_A: u32 = 0x0400_00A0;
/// The lines on which channel 3 captures video.
const CAPTURE: std::ops::Range<u8> = 2..162;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trigger {
    Start,
    VBlank,
    HBlank,
    Fifo(usize),
    Capture,
}

#[derive(Clone, Copy, Default)]
struct Channel {
    /// The source, the destination and the count, as they were written.
    written: [u16; 5],
    control: u16,
    source: u32,
    destination: u32,
    /// Units to go. It is zero between transfers.
    left: u32,
    starts_at: u64,
    /// The last unit read, which is written again if nothing answers at the source.
    latch: u32,
}

registers!(Channel: written, control, source, destination, left, starts_at, latch);

impl Channel {
    fn trigger(&self, index: usize) -> Option<Trigger> {
        match (self.control >> 12 & 3, index) {
            _ if self.control & ENABLED == 0 => None,
            (0, _) => Some(Trigger::Start),
            (1, _) => Some(Trigger::VBlank),
            (2, _) => Some(Trigger::HBlank),
            (_, 0) => None,
            (_, 3) => Some(Trigger::Capture),
            _ => Some(Trigger::Fifo(usize::from(self.destination != FIFO_A))),
        }
    }

    fn feeds_fifo(&self, index: usize) -> bool {
        matches!(self.trigger(index), Some(Trigger::Fifo(_)))
    }

    fn count(&self, index: usize) -> u32 {
        let most = if index == 3 { 0xFFFF } else { 0x3FFF };
        match self.feeds_fifo(index) {
            true => 4,
            false => u32::from(self.written[4].wrapping_sub(1) & most) + 1,
        }
    }

    fn address(&self, first: usize) -> u32 {
        u32::from(self.written[first]) | u32::from(self.written[first + 1]) << 16
    }
}

/// The address lines of a channel's source and destination. Some do not reach the cartridge.
fn reach(index: usize) -> (u32, u32) {
    let lines = |has_all: bool| if has_all { 0x0FFF_FFFF } else { 0x07FF_FFFF };
    (lines(index > 0), lines(index == 3))
}

fn is_rom(address: u32) -> bool {
    matches!(address >> 24, region::ROM..=region::LAST_ROM)
}

#[derive(Default)]
pub(super) struct Dma {
    channels: [Channel; 4],
    /// One more than the channel that has the bus, or zero.
    running: u8,
    /// The last unit that any channel moved, and when the processor got the bus back.
    last_unit: u32,
    ended_at: u64,
    /// When a channel wants the bus.
    pub due: u64,
}

registers!(Dma: channels, running, last_unit, ended_at);

impl Dma {
    pub fn awaits(&self, trigger: Trigger) -> bool {
        (0..4).any(|index| self.channels[index].trigger(index) == Some(trigger))
    }

    pub fn trigger(&mut self, trigger: Trigger, at: u64) {
        for (index, channel) in self.channels.iter_mut().enumerate() {
            if channel.trigger(index) == Some(trigger) && channel.left == 0 {
                channel.left = channel.count(index);
                channel.starts_at = at + START_DELAY;
                self.due = self.due.min(channel.starts_at);
            }
        }
    }

    /// A line begins.
    pub fn capture(&mut self, line: u8, at: u64) {
        if self.channels[3].trigger(3) != Some(Trigger::Capture) {
        } else if CAPTURE.contains(&line) {
            self.trigger(Trigger::Capture, at);
        } else if line == CAPTURE.end {
            self.channels[3].control &= !ENABLED;
        }
    }

    /// When the first of the channels before `end` wants the bus.
    fn first_start(&self, end: usize) -> u64 {
        let active = self.channels[..end].iter().filter(|of| of.left > 0);
        active.map(|of| of.starts_at).min().unwrap_or(u64::MAX)
    }

    pub fn settle(&mut self, now: u64) {
        for channel in &mut self.channels {
            channel.starts_at = channel.starts_at.clamp(now, now + START_DELAY + 1);
        }
        self.ended_at = self.ended_at.clamp(now.saturating_sub(LINGERS), now);
        self.due = self.first_start(4);
    }

    /// `offset` is from the first channel's source. The addresses cannot be read.
    pub fn read(&self, offset: usize) -> Option<u16> {
        match offset % 12 {
            8 => Some(0),
            10 => Some(self.channels[offset / 12].control),
            _ => None,
        }
    }
}

/// An access that ends within this many cycles of a transfer is the first after it.
const LINGERS: u64 = 2;

impl Bus {
    /// A transfer's last unit, if no fetch has replaced it on the bus.
    pub fn left_by_dma(&self) -> Option<u32> {
        (self.now < self.dma.ended_at + LINGERS).then_some(self.dma.last_unit)
    }

    pub(super) fn write_dma(&mut self, offset: usize, value: u16, mask: u16) {
        let index = offset / 12;
        let channel = &mut self.dma.channels[index];
        if let Some(register) = channel.written.get_mut(offset % 12 / 2) {
            *register = *register & !mask | value & mask;
            return;
        }
        let was_enabled = channel.control & ENABLED != 0;
        let bits = if index == 3 { 0xFFE0 } else { 0xF7E0 };
        channel.control = (channel.control & !mask | value & mask) & bits;
        if channel.control & ENABLED == 0 {
            channel.left = 0;
        } else if !was_enabled {
            channel.source = channel.address(0) & reach(index).0;
            channel.destination = channel.address(2) & reach(index).1;
            if index == 3 {
                (self.cartridge).expect_stream(channel.destination, channel.count(index));
            }
        }
        self.dma.due = self.dma.first_start(4);
        self.dma.trigger(Trigger::Start, self.now);
    }

    /// Runs the first channel that is due, until it is done or another event comes.
    pub(super) fn run_dma(&mut self) {
        let is_due = |of: &Channel| of.left > 0 && of.starts_at <= self.now;
        if let Some(index) = self.dma.channels.iter().position(is_due) {
            let channel = self.dma.channels[index];
            let feeds_fifo = channel.feeds_fifo(index);
            if self.dma.running == 0 {
                self.now += 1;
            }
            if feeds_fifo {
                self.run_timers();
                self.move_units::<4>(index, true);
                self.plan_timers();
            } else if channel.control & MOVES_WORDS != 0 {
                self.move_units::<4>(index, false);
            } else {
                self.move_units::<2>(index, false);
            }
            if self.dma.channels[index].left == 0 {
                self.finish_dma(index);
            }
        }
        self.dma.due = self.dma.first_start(4);
        if self.dma.due > self.now && self.dma.running != 0 {
            self.dma.running = 0;
            self.now += 1;
            self.dma.ended_at = self.now;
        }
    }

    fn move_units<const BYTES: u32>(&mut self, index: usize, feeds_fifo: bool) {
        let Channel {
            control,
            mut source,
            mut destination,
            mut latch,
            ..
        } = self.dma.channels[index];
        let step = |mode: u16| [BYTES, BYTES.wrapping_neg(), 0, BYTES][usize::from(mode & 3)];
        let source_step = step(control >> 7);
        let destination_step = if feeds_fifo { 0 } else { step(control >> 5) };
        let until = (self.ppu.due.min(self.timers.due)).min(self.dma.first_start(index));
        let mut follows = usize::from(self.dma.running) == index + 1;
        self.dma.running = index as u8 + 1;
        let mut may_be_bulk = self.takes_shortcuts && destination_step == BYTES;
        loop {
            let (from, to) = (source & !(BYTES - 1), destination & !(BYTES - 1));
            self.spend_on_data::<BYTES>(from, follows);
            if from >> 24 >= region::EWRAM
                && let Some(value) = self.load::<BYTES>(from)
            {
                latch = if BYTES == 2 { value * 0x1_0001 } else { value };
            }
            self.spend_on_data::<BYTES>(to, follows || is_rom(from));
            // A transfer may write to its own registers, so it counts first.
            self.dma.channels[index].left -= 1;
            if feeds_fifo && to & !4 == FIFO_A {
                self.apu.fill_fifo(usize::from(to != FIFO_A), latch);
            } else {
                self.store::<BYTES>(to, part_of::<BYTES>(latch, to));
            }
            // The cartridge counts its own addresses, and only upwards.
            let stride = if is_rom(source) { BYTES } else { source_step };
            source = source.wrapping_add(stride) & reach(index).0;
            destination = destination.wrapping_add(destination_step) & reach(index).1;
            follows = true;
            let left = self.dma.channels[index].left;
            if left == 0 || self.now >= until {
                break;
            }
            // The last unit is moved by itself, so that it is in the latch.
            let stays_in_regions = (source >> 24, destination >> 24) == (from >> 24, to >> 24);
            if may_be_bulk && left > LEAST_BULK && stays_in_regions && matches!(stride, 0..=4) {
                let next = (source & !(BYTES - 1), destination & !(BYTES - 1));
                let repeated = (stride == 0).then_some(latch);
                let units = self.move_in_bulk::<BYTES>(next, repeated, left - 1, until);
                self.dma.channels[index].left -= units;
                (source, destination) = (source + units * stride, destination + units * BYTES);
                may_be_bulk = units > 0;
            }
        }
        let channel = &mut self.dma.channels[index];
        (channel.source, channel.destination, channel.latch) = (source, destination, latch);
        self.dma.last_unit = latch;
    }

    fn finish_dma(&mut self, index: usize) {
        let channel = &mut self.dma.channels[index];
        if channel.control & REPEATS == 0 || channel.trigger(index) == Some(Trigger::Start) {
            channel.control &= !ENABLED;
        } else if channel.control >> 5 & 3 == 3 {
            channel.destination = channel.address(2) & reach(index).1;
        }
        if channel.control & INTERRUPTS != 0 {
            (self.interrupts).request(interrupts::DMA_0 << index, self.now);
        }
    }
}
