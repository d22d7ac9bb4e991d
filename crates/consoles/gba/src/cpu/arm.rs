//! The 32-bit instructions. `HIGH` is always bits 20 to 27 of `op`, so that what depends on those
//! is decided when this is compiled.

use moments_emulator::Access;

use super::{
    Cpu, LR, PC,
    alu::{multiply_cycles, shift, shift_by_constant},
    control,
    transfer::{Block, Unit},
};

/// Whether this bit of the instruction is set, for bits 20 to 27.
const fn has(high: u32, bit: u32) -> bool {
    high >> (bit - 20) & 1 != 0
}

fn register(op: u32, lowest_bit: u32) -> usize {
    (op >> lowest_bit & 15) as usize
}

fn constant(op: u32) -> u32 {
    (op & 0xFF).rotate_right(op >> 7 & 30)
}

impl Cpu {
    pub(super) fn arm<const HIGH: u32>(&mut self, op: u32) {
        match HIGH {
            0x00..=0x1F if op & 0x90 == 0x90 => match (op >> 5 & 3, HIGH) {
                (0, 0x00..=0x03) => self.multiply::<HIGH>(op),
                (0, 0x08..=0x0F) => self.multiply_long::<HIGH>(op),
                (0, 0x10 | 0x14) => self.swap::<HIGH>(op),
                (0, _) => self.undefined(),
                (1, _) => self.halfword_transfer::<HIGH>(op, Unit::Halfword),
                (2, _) => self.halfword_transfer::<HIGH>(op, Unit::SignedByte),
                _ => self.halfword_transfer::<HIGH>(op, Unit::SignedHalfword),
            },
            0x12 if op & 0xF0 == 0x10 => self.exchange(self.r[register(op, 0)]),
            0x10 => self.set_register(register(op, 12), self.status()),
            0x14 => self.set_register(register(op, 12), self.saved_status()),
            0x12 | 0x16 => self.move_to_status(op, self.r[register(op, 0)]),
            0x32 | 0x36 => self.move_to_status(op, constant(op)),
            0x30 | 0x34 => self.undefined(),
            0x00..=0x3F => self.data_processing::<HIGH>(op),
            0x60..=0x7F if op & 0x10 != 0 => self.undefined(),
            0x40..=0x7F => self.single_transfer::<HIGH>(op),
            0x80..=0x9F => self.block_transfer::<HIGH>(op),
            0xA0..=0xAF => self.branch::<4>((op << 8) as i32 >> 6),
            0xB0..=0xBF => {
                self.r[LR] = self.r[PC].wrapping_sub(4);
                self.jump(self.r[PC].wrapping_add_signed((op << 8) as i32 >> 6));
            }
            0xC0..=0xEF => match self.bios_trap {
                Some(trap) if self.bus.is_in_bios => trap(self, op),
                _ => self.undefined(),
            },
            _ => self.software_interrupt(),
        }
    }

    #[inline(always)]
    fn set_register(&mut self, register: usize, value: u32) {
        if register == PC {
            self.jump(value);
        } else {
            self.r[register] = value;
        }
    }

    /// The two operands, and the shifter's carry.
    #[inline(always)]
    fn operands<const HIGH: u32>(&mut self, op: u32) -> (u32, (u32, bool)) {
        let (first, second) = (register(op, 16), register(op, 0));
        let (kind, carry) = (op >> 5 & 3, self.flags.carry);
        if has(HIGH, 25) {
            let value = constant(op);
            let is_rotated = op & 0xF00 != 0;
            let carry = if is_rotated { value >> 31 != 0 } else { carry };
            (self.r[first], (value, carry))
        } else if op & 0xFF0 == 0 {
            (self.r[first], (self.r[second], carry))
        } else if op & 0x10 == 0 {
            let shifted = shift_by_constant(kind, self.r[second], op >> 7 & 31, carry);
            (self.r[first], shifted)
        } else {
            // Reading the amount takes a cycle, in which `PC` moves on.
            self.bus.wait(1);
            let late = |register: usize| {
                let ahead = if register == PC { 4 } else { 0 };
                self.r[register].wrapping_add(ahead)
            };
            let amount = self.r[register(op, 8)] & 0xFF;
            (late(first), shift(kind, late(second), amount, carry))
        }
    }

    #[inline(always)]
    fn data_processing<const HIGH: u32>(&mut self, op: u32) {
        let (a, (b, carry)) = self.operands::<HIGH>(op);
        let mut flags = self.flags;
        let mut logical = |result| {
            flags.carry = carry;
            flags.test(result)
        };
        let opcode = HIGH >> 1 & 15;
        let result = match opcode {
            0x0 | 0x8 => logical(a & b),
            0x1 | 0x9 => logical(a ^ b),
            0x2 | 0xA => flags.subtract(a, b),
            0x3 => flags.subtract(b, a),
            0x4 | 0xB => flags.add(a, b),
            0x5 => flags.add_with_carry(a, b),
            0x6 => flags.add_with_carry(a, !b),
            0x7 => flags.add_with_carry(b, !a),
            0xC => logical(a | b),
            0xD => logical(b),
            0xE => logical(a & !b),
            _ => logical(!b),
        };
        let destination = register(op, 12);
        if has(HIGH, 20) {
            self.flags = flags;
            if destination == PC {
                self.set_status(self.saved_status());
            }
        }
        let only_compares = matches!(opcode, 0x8..=0xB);
        if !only_compares {
            self.set_register(destination, result);
        }
    }

    fn move_to_status(&mut self, op: u32, value: u32) {
        let field = |bit: u32, bits: u32| if op >> bit & 1 != 0 { bits } else { 0 };
        let mask = field(19, 0xF000_0000) | field(16, 0xFF);
        if op & 1 << 22 != 0 {
            self.set_saved_status(self.saved_status() & !mask | value & mask);
        } else {
            let protected = match self.control & control::MODE {
                control::USER => 0xFF,
                _ => control::THUMB,
            };
            let mask = mask & !protected;
            self.set_status(self.status() & !mask | value & mask);
        }
    }

    fn multiply<const HIGH: u32>(&mut self, op: u32) {
        let multiplier = self.r[register(op, 8)];
        let mut result = self.r[register(op, 0)].wrapping_mul(multiplier);
        if has(HIGH, 21) {
            result = result.wrapping_add(self.r[register(op, 12)]);
        }
        (self.bus).wait(multiply_cycles(multiplier, true) + u32::from(has(HIGH, 21)));
        if has(HIGH, 20) {
            self.flags.test(result);
        }
        self.set_register(register(op, 16), result);
    }

    fn multiply_long<const HIGH: u32>(&mut self, op: u32) {
        let (low, high) = (register(op, 12), register(op, 16));
        let (a, multiplier) = (self.r[register(op, 0)], self.r[register(op, 8)]);
        let mut result = if has(HIGH, 22) {
            (i64::from(a as i32) * i64::from(multiplier as i32)) as u64
        } else {
            u64::from(a) * u64::from(multiplier)
        };
        if has(HIGH, 21) {
            result = result.wrapping_add(u64::from(self.r[high]) << 32 | u64::from(self.r[low]));
        }
        (self.bus).wait(multiply_cycles(multiplier, has(HIGH, 22)) + 1 + u32::from(has(HIGH, 21)));
        if has(HIGH, 20) {
            self.flags.sign = (result >> 32) as u32;
            self.flags.nonzero = u32::from(result != 0);
        }
        self.set_register(low, result as u32);
        self.set_register(high, (result >> 32) as u32);
    }

    fn swap<const HIGH: u32>(&mut self, op: u32) {
        let unit = if has(HIGH, 22) {
            Unit::Byte
        } else {
            Unit::Word
        };
        let address = self.r[register(op, 16)];
        let old = self.load(unit, address, Access::DirectRead);
        self.store(unit, address, self.stored_register(register(op, 0)));
        self.set_register(register(op, 12), old);
    }

    #[inline(always)]
    fn single_transfer<const HIGH: u32>(&mut self, op: u32) {
        let unit = if has(HIGH, 22) {
            Unit::Byte
        } else {
            Unit::Word
        };
        if has(HIGH, 25) {
            let index = self.r[register(op, 0)];
            let offset = shift_by_constant(op >> 5 & 3, index, op >> 7 & 31, self.flags.carry).0;
            self.indexed::<HIGH>(op, unit, offset, Access::IndexedRead);
        } else {
            self.indexed::<HIGH>(op, unit, op & 0xFFF, Access::DirectRead);
        }
    }

    #[inline(never)]
    fn halfword_transfer<const HIGH: u32>(&mut self, op: u32, unit: Unit) {
        let (offset, access) = if has(HIGH, 22) {
            (op >> 4 & 0xF0 | op & 15, Access::DirectRead)
        } else {
            (self.r[register(op, 0)], Access::IndexedRead)
        };
        self.indexed::<HIGH>(op, unit, offset, access);
    }

    #[inline(always)]
    fn indexed<const HIGH: u32>(&mut self, op: u32, unit: Unit, offset: u32, access: Access) {
        let (base, data) = (register(op, 16), register(op, 12));
        let stepped = if has(HIGH, 23) {
            self.r[base].wrapping_add(offset)
        } else {
            self.r[base].wrapping_sub(offset)
        };
        let address = if has(HIGH, 24) { stepped } else { self.r[base] };
        let stored = self.stored_register(data);
        if (has(HIGH, 21) || !has(HIGH, 24)) && base != PC {
            self.r[base] = stepped;
        }
        if has(HIGH, 20) {
            let value = self.load(unit, address, access);
            self.set_register(data, value);
        } else {
            self.store(unit, address, stored);
        }
    }

    #[inline(always)]
    fn block_transfer<const HIGH: u32>(&mut self, op: u32) {
        let block = Block {
            base: register(op, 16),
            list: op & 0xFFFF,
            goes_up: has(HIGH, 23),
            steps_first: has(HIGH, 24),
            writes_back: has(HIGH, 21),
        };
        let is_load = has(HIGH, 20);
        if has(HIGH, 22) && !(is_load && op & 1 << PC != 0) {
            self.move_user_block(block, is_load);
        } else if !is_load {
            self.store_block(block);
        } else if let Some(target) = self.load_block(block) {
            if has(HIGH, 22) {
                self.set_status(self.saved_status());
            }
            self.jump(target);
        }
    }
}
