//! The multiplier and the divider, which work out one bit in each of the CPU's cycles.
//!
//! They do so in the result registers, so a program that reads too early sees a partial result.

use moments_emulator::{Registers, Transfer, registers};

pub(super) struct Arithmetic {
    pub multiplicand: u8,
    pub dividend: u16,
    /// `$4214`. A multiplication keeps both factors here, and shifts them out.
    pub quotient: u16,
    /// `$4216`: the product or the remainder.
    pub product: u16,
    /// The multiplier or the divisor, lined up with the next bit.
    shifter: u32,
    dividing: bool,
    steps_left: u8,
}
registers!(Arithmetic: multiplicand, dividend, quotient, product);

impl Default for Arithmetic {
    fn default() -> Self {
        Self {
            multiplicand: 0xFF,
            dividend: 0xFFFF,
            quotient: 0,
            product: 0,
            shifter: 0,
            dividing: false,
            steps_left: 0,
        }
    }
}

impl Arithmetic {
    pub fn transfer_additions(&mut self, transfer: &mut Transfer) {
        self.shifter.transfer(transfer);
        self.dividing.transfer(transfer);
        self.steps_left.transfer(transfer);
    }

    pub fn is_busy(&self) -> bool {
        self.steps_left != 0
    }

    /// Writes `$4203`. While the unit is busy, this only clears the sum so far.
    pub fn multiply(&mut self, multiplier: u8) {
        self.product = 0;
        if !self.is_busy() {
            self.quotient = u16::from_le_bytes([self.multiplicand, multiplier]);
            (self.shifter, self.dividing, self.steps_left) = (multiplier.into(), false, 8);
        }
    }

    /// Writes `$4206`. While the unit is busy, this only reloads the remainder.
    pub fn divide(&mut self, divisor: u8) {
        self.product = self.dividend;
        if !self.is_busy() {
            (self.shifter, self.dividing, self.steps_left) = (u32::from(divisor) << 15, true, 16);
        }
    }

    pub fn multiply_at_once(&mut self, multiplier: u8) {
        self.product = u16::from(self.multiplicand) * u16::from(multiplier);
        self.quotient = multiplier.into();
    }

    pub fn divide_at_once(&mut self, divisor: u8) {
        let (dividend, divisor) = (self.dividend, divisor.into());
        self.quotient = dividend.checked_div(divisor).unwrap_or(0xFFFF);
        self.product = dividend.checked_rem(divisor).unwrap_or(dividend);
    }

    /// Works out the next bit. The unit must be busy.
    pub fn step(&mut self) {
        self.steps_left -= 1;
        if self.dividing {
            let rest = u32::from(self.product).checked_sub(self.shifter);
            self.product = rest.map_or(self.product, |rest| rest as u16);
            self.quotient = self.quotient << 1 | u16::from(rest.is_some());
            self.shifter >>= 1;
        } else {
            let term = self.shifter as u16 * (self.quotient & 1);
            self.product = self.product.wrapping_add(term);
            self.quotient >>= 1;
            self.shifter <<= 1;
        }
    }
}
