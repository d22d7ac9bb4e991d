//! The flags, the adder, the barrel shifter and the multiplier's timing.

use moments_emulator::registers;

pub(super) const ALWAYS: u32 = 14;

pub(super) const LSL: u32 = 0;
pub(super) const LSR: u32 = 1;
pub(super) const ASR: u32 = 2;
pub(super) const ROR: u32 = 3;

/// N and Z are kept as the results that they describe, which is quicker than working them out.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Flags {
    /// Its highest bit is N.
    pub sign: u32,
    /// Zero if Z is set.
    pub nonzero: u32,
    pub carry: bool,
    pub overflow: bool,
}

registers!(Flags: sign, nonzero, carry, overflow);

impl Flags {
    pub const fn from_bits(status: u32) -> Self {
        Self {
            sign: status & 1 << 31,
            nonzero: !status & 1 << 30,
            carry: status & 1 << 29 != 0,
            overflow: status & 1 << 28 != 0,
        }
    }

    pub fn bits(self) -> u32 {
        self.sign & 1 << 31
            | u32::from(self.nonzero == 0) << 30
            | u32::from(self.carry) << 29
            | u32::from(self.overflow) << 28
    }

    /// For a condition that is known when this is compiled.
    #[inline(always)]
    pub const fn meet(&self, condition: u32) -> bool {
        let (negative, zero) = (self.sign >> 31 != 0, self.nonzero == 0);
        let even = match condition >> 1 {
            0 => zero,
            1 => self.carry,
            2 => negative,
            3 => self.overflow,
            4 => self.carry & !zero,
            5 => negative == self.overflow,
            6 => !zero & (negative == self.overflow),
            _ => true,
        };
        even != (condition & 1 != 0)
    }

    /// The same for any condition, with no branch.
    #[inline(always)]
    pub fn meet_any(&self, condition: u32) -> bool {
        /// For each value of N, Z, C and V, a bit for each condition.
        const MET: [u16; 16] = {
            let (mut table, mut case) = ([0; 16], 0);
            while case < 256 {
                let is_met = Flags::from_bits(case << 28).meet(case / 16);
                table[case as usize % 16] |= (is_met as u16) << (case / 16);
                case += 1;
            }
            table
        };
        // Through `bits`, a whole word would be loaded where a byte was just stored, which is slow.
        let high = (self.sign >> 31) as usize * 2 + usize::from(self.nonzero == 0);
        let low = usize::from(self.carry) * 2 + usize::from(self.overflow);
        MET[high * 4 + low] >> (condition % 16) & 1 != 0
    }

    /// Sets N and Z.
    #[inline(always)]
    pub fn test(&mut self, result: u32) -> u32 {
        (self.sign, self.nonzero) = (result, result);
        result
    }

    #[inline(always)]
    pub fn add(&mut self, a: u32, b: u32) -> u32 {
        let result;
        (result, self.carry) = a.overflowing_add(b);
        self.overflow = (a as i32).overflowing_add(b as i32).1;
        self.test(result)
    }

    #[inline(always)]
    pub fn subtract(&mut self, a: u32, b: u32) -> u32 {
        self.carry = a >= b;
        self.overflow = (a as i32).overflowing_sub(b as i32).1;
        self.test(a.wrapping_sub(b))
    }

    /// With `!b`, this is also the subtraction with carry.
    #[inline(always)]
    pub fn add_with_carry(&mut self, a: u32, b: u32) -> u32 {
        let sum = u64::from(a) + u64::from(b) + u64::from(self.carry);
        let result = sum as u32;
        self.carry = sum >> 32 != 0;
        self.overflow = ((a ^ result) & (b ^ result)) >> 31 != 0;
        self.test(result)
    }
}

/// The result and the carry of a shift by 0 to 255.
#[inline(always)]
pub(super) fn shift(kind: u32, value: u32, amount: u32, carry: bool) -> (u32, bool) {
    if amount == 0 {
        return (value, carry);
    }
    let most = amount.min(33);
    match kind {
        LSL => {
            let wide = u64::from(value) << most;
            (wide as u32, wide >> 32 & 1 != 0)
        }
        LSR => {
            let wide = u64::from(value) << 1 >> most;
            ((wide >> 1) as u32, wide & 1 != 0)
        }
        ASR => {
            let wide = i64::from(value as i32) << 1 >> most;
            ((wide >> 1) as u32, wide & 1 != 0)
        }
        _ => {
            let result = value.rotate_right(amount);
            (result, result >> 31 != 0)
        }
    }
}

/// A shift whose amount is in the instruction, where zero has other meanings.
#[inline(always)]
pub(super) fn shift_by_constant(kind: u32, value: u32, amount: u32, carry: bool) -> (u32, bool) {
    match (kind, amount) {
        (LSR | ASR, 0) => shift(kind, value, 32, carry),
        (ROR, 0) => (u32::from(carry) << 31 | value >> 1, value & 1 != 0),
        _ => shift(kind, value, amount, carry),
    }
}

/// The multiplier takes a byte a cycle, and stops when the rest is only the sign.
#[inline(always)]
pub(super) fn multiply_cycles(multiplier: u32, is_signed: bool) -> u32 {
    let sign = if is_signed {
        (multiplier as i32 >> 31) as u32
    } else {
        0
    };
    4 - ((multiplier ^ sign) | 1).leading_zeros() / 8
}
