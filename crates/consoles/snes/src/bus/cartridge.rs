//! The bus's side of the cartridge: its RAM, and the keeping in step of a coprocessor.

use moments_emulator::{Registers, Transfer};

use super::timing::LINE;
use super::{Bus, NEVER, WORK_RAM};
use crate::cartridge::Mapped;
use crate::coprocessor::{Coprocessor, Memories};

pub(super) struct Slot {
    chip: Box<dyn Coprocessor>,
    /// The time that it has caught up to.
    time: u32,
    may_interrupt: bool,
}

impl Slot {
    pub fn new(chip: Box<dyn Coprocessor>) -> Self {
        Self {
            chip,
            time: 0,
            may_interrupt: false,
        }
    }
}

impl Bus {
    pub(super) fn map(&self, address: u32) -> Mapped {
        match &self.slot {
            Some(slot) => slot.chip.map(&self.cartridge, address),
            None => self.cartridge.map(address),
        }
    }

    /// The coprocessor as it is at `now`, with what it is wired to.
    fn coprocessor(&mut self, now: u32) -> Option<(&mut dyn Coprocessor, Memories<'_>)> {
        let slot = self.slot.as_mut()?;
        let (ram, rom) = self.memory[WORK_RAM..].split_at_mut(self.rom_start - WORK_RAM);
        if now > slot.time {
            slot.chip.run(Memories { ram, rom }, now - slot.time);
            slot.time = now;
        }
        Some((&mut *slot.chip, Memories { ram, rom }))
    }

    /// Reads what the cartridge has outside the pages of `memory`.
    #[inline(always)]
    pub(super) fn read_cartridge(&mut self, address: u32, now: u32) -> u8 {
        match (self.slot.as_mut()).and_then(|slot| slot.chip.read_contended(address)) {
            Some(index) => {
                self.watch.disturb();
                self.memory[self.rom_start + index]
            }
            None => self.read_uncontended(address, now),
        }
    }

    #[inline(never)]
    fn read_uncontended(&mut self, address: u32, now: u32) -> u8 {
        match self.map(address) {
            Mapped::Ram(index) => self.cartridge_ram[index],
            Mapped::Coprocessor => {
                let chip = self.coprocessor(now);
                let value = chip.and_then(|(chip, memories)| chip.read(memories, address));
                self.follow_coprocessor();
                value.unwrap_or(self.open_bus)
            }
            Mapped::Rom(_) | Mapped::Nothing => self.read_unmapped(),
        }
    }

    pub(super) fn write_cartridge(&mut self, address: u32, value: u8, now: u32) {
        match self.map(address) {
            Mapped::Ram(index) => self.cartridge_ram[index] = value,
            Mapped::Coprocessor => {
                let chip = self.coprocessor(now);
                if chip.is_some_and(|(chip, memories)| chip.write(memories, address, value)) {
                    self.map_pages();
                }
                self.follow_coprocessor();
            }
            Mapped::Rom(_) | Mapped::Nothing => {}
        }
    }

    /// An access may end the coprocessor's interrupt, or allow it one.
    fn follow_coprocessor(&mut self) {
        self.watch.disturb();
        if let Some(slot) = &mut self.slot {
            let may_interrupt = slot.chip.may_interrupt();
            if std::mem::replace(&mut slot.may_interrupt, may_interrupt) != may_interrupt {
                self.deadline = 0;
            }
            if self.interrupts.cartridge_holds_irq && !slot.chip.interrupts() {
                self.interrupts.release_cartridge_irq();
            }
        }
    }

    /// No later than the coprocessor's next interrupt.
    #[inline(always)]
    pub(super) fn next_cartridge_irq(&self) -> u32 {
        match &self.slot {
            Some(slot) if slot.may_interrupt => self.beam.line_start + LINE - 4,
            _ => NEVER,
        }
    }

    #[inline(never)]
    pub(super) fn end_coprocessors_line(&mut self, now: u32) {
        if let Some((chip, _)) = self.coprocessor(now) {
            chip.end_line();
            if chip.interrupts() {
                self.interrupts.raise_cartridge_irq(now);
                self.watch.disturb();
            }
        }
    }

    /// Lets the coprocessor catch up, before the clock's origin moves.
    pub(super) fn end_coprocessors_frame(&mut self) {
        self.coprocessor(self.clock);
    }

    /// Call this when the clock has been set.
    pub(super) fn resume_coprocessor(&mut self) {
        if let Some(slot) = &mut self.slot {
            (slot.time, slot.may_interrupt) = (self.clock, slot.chip.may_interrupt());
        }
    }

    pub(super) fn reset_coprocessor(&mut self) {
        if let Some(slot) = &mut self.slot {
            slot.chip.reset();
            self.map_pages();
        }
    }

    pub fn transfer_coprocessor(&mut self, transfer: &mut Transfer) {
        if let Some(slot) = &mut self.slot {
            slot.chip.transfer(transfer);
            self.interrupts.cartridge_holds_irq.transfer(transfer);
            if let Transfer::Load(_) = transfer {
                slot.chip.restored();
                self.map_pages();
            }
        }
    }

    /// A vector that has just been read, or what the coprocessor gives in its place.
    pub(super) fn vector_at(&mut self, address: u16, read: u16) -> u16 {
        if self.slot.is_some() {
            self.catch_up();
        }
        let chip = self.coprocessor(self.clock);
        chip.and_then(|(chip, _)| chip.vector(address))
            .unwrap_or(read)
    }

    /// Whether the coprocessor makes the bytes of this channel's block.
    pub(super) fn is_fed(&self, channel: usize) -> bool {
        (self.slot.as_ref()).is_some_and(|slot| slot.chip.feeds(channel))
    }

    /// The next of those, if it does.
    #[inline(always)]
    pub(super) fn fed_byte(&mut self, channel: usize, address: u32, is_last: bool) -> Option<u8> {
        let chip = &mut self.slot.as_mut()?.chip;
        let rom = &self.memory[self.rom_start..];
        (chip.feeds(channel)).then(|| chip.feed(rom, channel, address, is_last))
    }

    #[cfg(test)]
    pub(super) fn disable_coprocessors_shortcuts(&mut self) {
        if let Some(slot) = &mut self.slot {
            slot.chip.disable_shortcuts();
        }
    }
}
