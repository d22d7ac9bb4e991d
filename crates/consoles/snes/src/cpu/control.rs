//! Instructions with a cycle pattern of their own: jumps, calls, mode changes and block moves.

use super::addressing::Operand;
use super::{Activity, Bus, Cpu, Vector};

impl<B: Bus> Cpu<B> {
    #[inline(always)]
    fn jump(&mut self, target: u16) {
        let backwards = target < self.r.pc;
        self.r.pc = target;
        if backwards {
            self.bus.jumped_back(&self.r);
        }
    }

    fn jump_far(&mut self, target: u32) {
        (self.r.program_bank, self.r.pc) = ((target >> 16) as u8, target as u16);
    }

    #[inline(always)]
    pub(super) fn idle_twice(&mut self) {
        self.bus.idle();
        self.bus.idle();
    }

    #[inline(always)]
    pub(super) fn branch(&mut self, taken: bool) {
        let displacement = self.fetch() as i8;
        if taken {
            let target = self.r.pc.wrapping_add_signed(displacement.into());
            self.bus.idle();
            if self.r.emulation && (target ^ self.r.pc) > 0xFF {
                self.bus.idle();
            }
            self.jump(target);
        }
    }

    /// Fetches a 16-bit displacement and resolves it.
    #[inline(always)]
    fn relative_long(&mut self) -> u16 {
        let displacement = self.fetch_word();
        self.bus.idle();
        self.r.pc.wrapping_add(displacement)
    }

    pub(super) fn brl(&mut self) {
        let target = self.relative_long();
        self.jump(target);
    }

    pub(super) fn jmp(&mut self) {
        let target = self.fetch_word();
        self.jump(target);
    }

    pub(super) fn jml(&mut self) {
        let target = self.long().low;
        self.r.program_bank = (target >> 16) as u8;
        self.jump(target as u16);
    }

    pub(super) fn jmp_indirect(&mut self) {
        let pointer = self.fetch_word();
        self.r.pc = self.load::<true>(Operand::in_bank(0, pointer));
    }

    pub(super) fn jml_indirect(&mut self) {
        let pointer = self.fetch_word();
        let target = self.long_pointer(pointer);
        self.jump_far(target);
    }

    fn jump_through_table(&mut self, table: u16) {
        self.bus.idle();
        self.r.pc = self.load::<true>(Operand::in_bank(
            self.r.program_bank,
            table.wrapping_add(self.r.x),
        ));
    }

    pub(super) fn jmp_indexed(&mut self) {
        let table = self.fetch_word();
        self.jump_through_table(table);
    }

    pub(super) fn jsr(&mut self) {
        let target = self.fetch_word();
        self.bus.idle();
        self.push_word(self.r.pc.wrapping_sub(1));
        self.r.pc = target;
    }

    pub(super) fn jsr_indexed(&mut self) {
        let low = self.fetch();
        self.push_word_unconfined(self.r.pc);
        let high = self.fetch();
        self.jump_through_table(u16::from_le_bytes([low, high]));
    }

    pub(super) fn jsl(&mut self) {
        let target = self.fetch_word();
        self.push_unconfined(self.r.program_bank);
        self.bus.idle();
        let bank = self.fetch();
        self.push_word_unconfined(self.r.pc.wrapping_sub(1));
        (self.r.program_bank, self.r.pc) = (bank, target);
    }

    pub(super) fn rts(&mut self) {
        self.idle_twice();
        self.r.pc = self.pull_word().wrapping_add(1);
        self.bus.idle();
    }

    pub(super) fn rtl(&mut self) {
        self.idle_twice();
        self.r.pc =
            u16::from_le_bytes([self.pull_unconfined(), self.pull_unconfined()]).wrapping_add(1);
        self.r.program_bank = self.pull_unconfined();
        self.r.confine_stack();
    }

    pub(super) fn rti(&mut self) {
        self.idle_twice();
        let status = self.pull();
        self.r.set_status(status);
        self.r.pc = self.pull_word();
        if !self.r.emulation {
            self.r.program_bank = self.pull();
        }
        if !self.r.irq_masked {
            self.bus.irq_unmasked(false);
        }
    }

    pub(super) fn software_interrupt(&mut self, vector: Vector) {
        self.fetch();
        self.enter_handler(vector, self.r.status());
    }

    pub(super) fn enter_handler(&mut self, Vector(native, emulation): Vector, status: u8) {
        if !self.r.emulation {
            self.push(self.r.program_bank);
        }
        self.push_word(self.r.pc);
        self.push(status);
        (self.r.irq_masked, self.r.decimal) = (true, false);
        let vector = if self.r.emulation { emulation } else { native };
        let handler = self.load::<true>(Operand::in_bank(0, vector));
        let handler = self.bus.vector(vector, handler);
        self.jump_far(handler.into());
    }

    /// Changes the flags in an instruction's last cycle. Interrupts are polled before that cycle,
    /// so the old I flag decides whether an IRQ follows.
    #[inline(always)]
    pub(super) fn change_status(&mut self, status: u8) {
        let was_masked = self.r.irq_masked;
        self.r.set_status(status);
        match (was_masked, self.r.irq_masked) {
            (true, false) => self.bus.irq_unmasked(true),
            (false, true) if self.bus.irq_due() => {
                self.r.irq_accepted = true;
                self.bus.pause();
            }
            _ => {}
        }
    }

    pub(super) fn rep(&mut self) {
        let flags = self.fetch();
        self.bus.idle();
        self.change_status(self.r.status() & !flags);
    }

    pub(super) fn sep(&mut self) {
        let flags = self.fetch();
        self.bus.idle();
        self.change_status(self.r.status() | flags);
    }

    pub(super) fn plp(&mut self) {
        self.idle_twice();
        let status = self.pull();
        self.change_status(status);
    }

    pub(super) fn xce(&mut self) {
        self.bus.idle_after_opcode(&self.r);
        std::mem::swap(&mut self.r.carry, &mut self.r.emulation);
        self.r.set_status(self.r.status());
        self.r.confine_stack();
    }

    pub(super) fn xba(&mut self) {
        self.idle_twice();
        self.r.a = self.r.a.swap_bytes();
        self.r.result::<false>(self.r.a);
    }

    pub(super) fn set_stack(&mut self, value: u16) {
        self.bus.idle_after_opcode(&self.r);
        self.r.s = value;
        self.r.confine_stack();
    }

    #[inline(always)]
    pub(super) fn push_register(&mut self, value: u16, narrow: bool) {
        self.bus.idle();
        if narrow {
            self.push(value as u8);
        } else {
            self.push_word(value);
        }
    }

    pub(super) fn phd(&mut self) {
        self.bus.idle();
        self.push_word_unconfined(self.r.d);
    }

    pub(super) fn pld(&mut self) {
        self.idle_twice();
        let value = u16::from_le_bytes([self.pull_unconfined(), self.pull_unconfined()]);
        self.r.d = self.r.result::<true>(value);
        self.r.confine_stack();
    }

    pub(super) fn plb(&mut self) {
        self.idle_twice();
        self.r.data_bank = self.pull_unconfined();
        self.r.result::<false>(self.r.data_bank.into());
        self.r.confine_stack();
    }

    pub(super) fn pea(&mut self) {
        let value = self.fetch_word();
        self.push_word_unconfined(value);
    }

    pub(super) fn pei(&mut self) {
        let at = self.direct();
        let value = self.load::<true>(at);
        self.push_word_unconfined(value);
    }

    pub(super) fn per(&mut self) {
        let value = self.relative_long();
        self.push_word_unconfined(value);
    }

    /// MVN and MVP move one byte and run again, so interrupts can come between bytes.
    pub(super) fn block_move(&mut self, step: i16) {
        let [destination, source] = self.fetch_word().to_le_bytes();
        self.r.data_bank = destination;
        let value = self.bus.read(Operand::in_bank(source, self.r.x).low);
        self.bus
            .write(Operand::in_bank(destination, self.r.y).low, value);
        self.idle_twice();
        let mask = if self.r.narrow_index { 0xFF } else { 0xFFFF };
        self.r.x = self.r.x.wrapping_add_signed(step) & mask;
        self.r.y = self.r.y.wrapping_add_signed(step) & mask;
        self.r.a = self.r.a.wrapping_sub(1);
        if self.r.a != 0xFFFF {
            self.r.pc = self.r.pc.wrapping_sub(3);
        }
    }

    pub(super) fn halt(&mut self, activity: Activity) {
        self.bus.begin_halt();
        self.r.activity = activity;
        self.bus.pause();
    }
}
