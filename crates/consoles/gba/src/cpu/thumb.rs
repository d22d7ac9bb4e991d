//! The 16-bit instructions. `HIGH` is always the upper byte of `op`, so that what depends on it is
//! decided when this is compiled.

use moments_emulator::Access;

use super::{
    Cpu, LR, PC, SP,
    alu::{ASR, LSL, LSR, ROR, multiply_cycles, shift, shift_by_constant},
    transfer::{Block, Unit},
};

fn register(op: u32, lowest_bit: u32) -> usize {
    (op >> lowest_bit & 7) as usize
}

impl Cpu {
    pub(super) fn thumb<const HIGH: u32>(&mut self, op: u32) {
        let named = register(HIGH, 0);
        let is_load = HIGH & 8 != 0;
        let (byte, words) = (op & 0xFF, (op & 0xFF) * 4);
        match HIGH {
            0x00..=0x17 => {
                let (value, carry) = (self.r[register(op, 3)], self.flags.carry);
                let result;
                (result, self.flags.carry) =
                    shift_by_constant(HIGH >> 3, value, op >> 6 & 31, carry);
                self.r[register(op, 0)] = self.flags.test(result);
            }
            0x18..=0x1F => self.add_or_subtract::<HIGH>(op),
            0x20..=0x27 => self.r[named] = self.flags.test(byte),
            0x28..=0x2F => _ = self.flags.subtract(self.r[named], byte),
            0x30..=0x37 => self.r[named] = self.flags.add(self.r[named], byte),
            0x38..=0x3F => self.r[named] = self.flags.subtract(self.r[named], byte),
            0x40..=0x43 => self.two_registers::<HIGH>(op),
            0x44..=0x47 => self.high_registers::<HIGH>(op),
            0x48..=0x4F => {
                let address = (self.r[PC] & !3).wrapping_add(words);
                self.r[named] = self.load(Unit::Word, address, Access::IndexedRead);
            }
            0x50..=0x5F => self.register_offset::<HIGH>(op),
            0x60..=0x6F => self.constant_offset(op, is_load, Unit::Word, 4),
            0x70..=0x7F => self.constant_offset(op, is_load, Unit::Byte, 1),
            0x80..=0x8F => self.constant_offset(op, is_load, Unit::Halfword, 2),
            0x90..=0x9F => {
                let address = self.r[SP].wrapping_add(words);
                self.move_one(is_load, Unit::Word, named, address, Access::IndexedRead);
            }
            0xA0..=0xA7 => self.r[named] = (self.r[PC] & !3).wrapping_add(words),
            0xA8..=0xAF => self.r[named] = self.r[SP].wrapping_add(words),
            0xB0 if op & 0x80 == 0 => self.r[SP] = self.r[SP].wrapping_add(words),
            0xB0 => self.r[SP] = self.r[SP].wrapping_sub((op & 0x7F) * 4),
            0xB4 | 0xB5 => self.store_block(Block {
                goes_up: false,
                steps_first: true,
                ..Block::increment_after(SP, byte | (HIGH & 1) << LR)
            }),
            0xBC | 0xBD => self.pop(SP, byte | (HIGH & 1) << PC),
            0xC0..=0xC7 => self.store_block(Block::increment_after(named, byte)),
            0xC8..=0xCF => self.pop(named, byte),
            0xD0..=0xDD => {
                if self.flags.meet(HIGH & 15) {
                    self.branch::<2>(i32::from(op as i8) * 2);
                }
            }
            0xDF => self.software_interrupt(),
            0xE0..=0xE7 => self.branch::<2>((op << 21) as i32 >> 20),
            // A call is two instructions, and the first has the upper part of the distance.
            0xF0..=0xF7 => self.r[LR] = self.r[PC].wrapping_add_signed((op << 21) as i32 >> 9),
            0xF8..=0xFF => {
                let target = self.r[LR].wrapping_add((op & 0x7FF) * 2);
                self.r[LR] = self.r[PC].wrapping_sub(2) | 1;
                self.jump(target);
            }
            _ => self.undefined(),
        }
    }

    #[inline(always)]
    fn add_or_subtract<const HIGH: u32>(&mut self, op: u32) {
        let a = self.r[register(op, 3)];
        let b = match HIGH & 4 {
            0 => self.r[register(op, 6)],
            _ => op >> 6 & 7,
        };
        self.r[register(op, 0)] = match HIGH & 2 {
            0 => self.flags.add(a, b),
            _ => self.flags.subtract(a, b),
        };
    }

    #[inline(always)]
    fn two_registers<const HIGH: u32>(&mut self, op: u32) {
        let (a, b) = (self.r[register(op, 0)], self.r[register(op, 3)]);
        let opcode = (HIGH & 3) << 2 | op >> 6 & 3;
        let result = match opcode {
            0x0 => a & b,
            0x1 => a ^ b,
            0x2 => self.shift_by_register(LSL, a, b),
            0x3 => self.shift_by_register(LSR, a, b),
            0x4 => self.shift_by_register(ASR, a, b),
            0x5 => self.flags.add_with_carry(a, b),
            0x6 => self.flags.add_with_carry(a, !b),
            0x7 => self.shift_by_register(ROR, a, b),
            0x8 => a & b,
            0x9 => self.flags.subtract(0, b),
            0xA => self.flags.subtract(a, b),
            0xB => self.flags.add(a, b),
            0xC => a | b,
            0xD => {
                self.bus.wait(multiply_cycles(a, true));
                a.wrapping_mul(b)
            }
            0xE => a & !b,
            _ => !b,
        };
        self.flags.test(result);
        let only_compares = matches!(opcode, 0x8 | 0xA | 0xB);
        if !only_compares {
            self.r[register(op, 0)] = result;
        }
    }

    #[inline(always)]
    fn shift_by_register(&mut self, kind: u32, value: u32, amount: u32) -> u32 {
        self.bus.wait(1);
        let result;
        (result, self.flags.carry) = shift(kind, value, amount & 0xFF, self.flags.carry);
        result
    }

    #[inline(always)]
    fn high_registers<const HIGH: u32>(&mut self, op: u32) {
        let destination = (op >> 4 & 8 | op & 7) as usize;
        let (a, b) = (self.r[destination], self.r[(op >> 3 & 15) as usize]);
        let result = match HIGH & 3 {
            0 => a.wrapping_add(b),
            1 => {
                self.flags.subtract(a, b);
                return;
            }
            2 => b,
            _ => return self.exchange(b),
        };
        if destination == PC {
            self.jump(result);
        } else {
            self.r[destination] = result;
        }
    }

    #[inline(always)]
    fn register_offset<const HIGH: u32>(&mut self, op: u32) {
        let address = self.r[register(op, 3)].wrapping_add(self.r[register(op, 6)]);
        let (is_load, unit) = match HIGH >> 1 & 7 {
            0 => (false, Unit::Word),
            1 => (false, Unit::Halfword),
            2 => (false, Unit::Byte),
            3 => (true, Unit::SignedByte),
            4 => (true, Unit::Word),
            5 => (true, Unit::Halfword),
            6 => (true, Unit::Byte),
            _ => (true, Unit::SignedHalfword),
        };
        // A signed load has no form with a constant offset, so this is how it reads a variable.
        let access = match unit {
            Unit::SignedByte | Unit::SignedHalfword => Access::DirectRead,
            _ => Access::IndexedRead,
        };
        self.move_one(is_load, unit, register(op, 0), address, access);
    }

    #[inline(always)]
    fn constant_offset(&mut self, op: u32, is_load: bool, unit: Unit, scale: u32) {
        let address = self.r[register(op, 3)].wrapping_add((op >> 6 & 31) * scale);
        self.move_one(is_load, unit, register(op, 0), address, Access::DirectRead);
    }

    #[inline(always)]
    fn move_one(&mut self, is_load: bool, unit: Unit, data: usize, address: u32, access: Access) {
        if is_load {
            self.r[data] = self.load(unit, address, access);
        } else {
            self.store(unit, address, self.r[data]);
        }
    }

    fn pop(&mut self, base: usize, list: u32) {
        if let Some(target) = self.load_block(Block::increment_after(base & 15, list)) {
            self.jump(target);
        }
    }
}
