//! How our own cores turn their state into bytes and back.
//!
//! Each chip lists its registers once, with [`registers!`](crate::registers!); that one list saves,
//! loads and hashes them, little-endian and in the order listed, whatever their layout in memory.
//! Caches are not listed. A loaded register may hold any value, so its users mask or clamp it.

/// One pass over the registers, in either direction.
pub enum Transfer<'a> {
    /// Appends them.
    Save(&'a mut Vec<u8>),
    /// Takes them from the front.
    Load(&'a [u8]),
}

impl Transfer<'_> {
    /// Saves or loads a memory.
    pub fn bytes(&mut self, bytes: &mut [u8]) {
        match self {
            Transfer::Save(out) => out.extend_from_slice(bytes),
            Transfer::Load(rest) => {
                if let Some(stored) = rest.split_off(..bytes.len()) {
                    bytes.copy_from_slice(stored);
                }
            }
        }
    }
}

/// A part of the architectural state.
pub trait Registers {
    /// Saves or loads it.
    fn transfer(&mut self, transfer: &mut Transfer);
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Registers for $integer {
            fn transfer(&mut self, transfer: &mut Transfer) {
                let mut bytes = self.to_le_bytes();
                transfer.bytes(&mut bytes);
                *self = Self::from_le_bytes(bytes);
            }
        }
    )*};
}
integers!(u8, u16, i16, u32, i32, u64);

impl Registers for bool {
    fn transfer(&mut self, transfer: &mut Transfer) {
        let mut byte = u8::from(*self);
        byte.transfer(transfer);
        *self = byte != 0;
    }
}

impl<T: Registers, const N: usize> Registers for [T; N] {
    fn transfer(&mut self, transfer: &mut Transfer) {
        for item in self {
            item.transfer(transfer);
        }
    }
}

/// Lists the fields of a struct, or the variants of an enum, that make up its stored form.
#[macro_export]
macro_rules! registers {
    (enum $type:ident: $first:ident $(, $variant:ident)*) => {
        impl $crate::Registers for $type {
            fn transfer(&mut self, transfer: &mut $crate::Transfer) {
                let all = [Self::$first $(, Self::$variant)*];
                let mut index = all.iter().position(|variant| variant == self).unwrap_or(0) as u8;
                index.transfer(transfer);
                *self = all.get(usize::from(index)).copied().unwrap_or(Self::$first);
            }
        }
    };
    ($type:ty: $($field:ident),*) => {
        impl $crate::Registers for $type {
            fn transfer(&mut self, transfer: &mut $crate::Transfer) {
                $($crate::Registers::transfer(&mut self.$field, transfer);)*
            }
        }
    };
}
