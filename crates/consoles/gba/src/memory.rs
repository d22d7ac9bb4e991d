//! Arrays of bytes, and the little-endian units in them.

use std::ops::{Deref, DerefMut};

/// So many bytes on the heap. With the size in the type, masked offsets need no bounds check.
#[derive(Clone)]
pub(crate) struct Memory<const BYTES: usize>(Box<[u8; BYTES]>);

impl<const BYTES: usize> Default for Memory<BYTES> {
    fn default() -> Self {
        Self(bytemuck::zeroed_box())
    }
}

impl<const BYTES: usize> Deref for Memory<BYTES> {
    type Target = [u8; BYTES];

    fn deref(&self) -> &[u8; BYTES] {
        &self.0
    }
}

impl<const BYTES: usize> DerefMut for Memory<BYTES> {
    fn deref_mut(&mut self) -> &mut [u8; BYTES] {
        &mut self.0
    }
}

/// The aligned unit that holds the byte at `offset`.
#[inline(always)]
pub(crate) fn unit<const BYTES: u32>(memory: &[u8], offset: usize) -> u32 {
    let size = BYTES as usize;
    let mut word = [0; 4];
    word[..size].copy_from_slice(&memory[offset & !(size - 1)..][..size]);
    u32::from_le_bytes(word)
}

/// Writes that unit, and gives the bits that changed.
#[inline(always)]
pub(crate) fn replace<const BYTES: u32>(memory: &mut [u8], offset: usize, value: u32) -> u32 {
    let size = BYTES as usize;
    let old = unit::<BYTES>(memory, offset);
    memory[offset & !(size - 1)..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
    (old ^ value) & u32::MAX >> (32 - BYTES * 8)
}
