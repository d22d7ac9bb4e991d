//! An EEPROM of 512 bytes or 8 KiB, which takes and gives a bit at a time. It is never busy.
//!
//! ```text
//! to read:   1 1 | address | 0          and then it gives 4 bits of nothing and 64 of data
//! to write:  1 0 | address | data | 0
//! ```

use moments_emulator::registers;

const DATA_BITS: u8 = 64;

#[derive(Default)]
pub(super) struct Eeprom {
    pub is_large: bool,
    /// The bits of the request so far.
    received: u8,
    /// The two bits of the request's kind, and its address.
    head: u16,
    data: u64,
    to_send: u8,
}

registers!(Eeprom: is_large, received, head, data, to_send);

impl Eeprom {
    /// Says whether a request can have this many bits. Nothing but that tells the chip's size.
    pub fn expect(&mut self, bits: u32) -> bool {
        match bits {
            9 | 73 => self.is_large = false,
            17 | 81 => self.is_large = true,
            _ => return false,
        }
        self.received = 0;
        true
    }

    fn address_bits(&self) -> u8 {
        if self.is_large { 14 } else { 6 }
    }

    fn block(&self) -> usize {
        usize::from(self.head) % if self.is_large { 1024 } else { 64 }
    }

    pub fn read(&mut self, memory: &[u8]) -> bool {
        let Some(bit) = self.to_send.checked_sub(1) else {
            return true;
        };
        self.to_send = bit;
        bit < DATA_BITS && u64::from_be_bytes(memory.as_chunks().0[self.block()]) >> bit & 1 != 0
    }

    pub fn write(&mut self, memory: &mut [u8], bit: bool) {
        let head_bits = 2 + self.address_bits();
        let is_read = self.head >> self.address_bits() & 1 != 0;
        if self.received < head_bits {
            self.head = self.head << 1 | u16::from(bit);
        } else if is_read {
            return (self.received, self.to_send) = (0, 4 + DATA_BITS);
        } else if self.received < head_bits + DATA_BITS {
            self.data = self.data << 1 | u64::from(bit);
        } else {
            memory.as_chunks_mut().0[self.block()] = self.data.to_be_bytes();
            return (self.received, self.to_send) = (0, 0);
        }
        self.received += 1;
    }
}
