//! The Super FX's sixteen registers, laid out for the host's speed.

use std::ops::{Index, IndexMut};

use moments_emulator::{Registers, Transfer};

/// Each is the second half of an aligned word. A first half would be loaded as the whole word, and
/// that stalls the host when the half has just been stored.
#[derive(Default)]
#[repr(align(4))]
pub(super) struct RegisterFile([[u16; 2]; 16]);

impl Index<usize> for RegisterFile {
    type Output = u16;

    #[inline(always)]
    fn index(&self, register: usize) -> &u16 {
        &self.0[register][1]
    }
}

impl IndexMut<usize> for RegisterFile {
    #[inline(always)]
    fn index_mut(&mut self, register: usize) -> &mut u16 {
        &mut self.0[register][1]
    }
}

impl Registers for RegisterFile {
    fn transfer(&mut self, transfer: &mut Transfer) {
        for [_, register] in &mut self.0 {
            register.transfer(transfer);
        }
    }
}
