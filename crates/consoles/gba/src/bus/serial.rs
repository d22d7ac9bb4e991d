//! The serial port, with no cable in it.

use moments_emulator::registers;

/// Indexes of halfwords, from `SIODATA32`.
const CONTROL: usize = 4;
const DATA_8: usize = 5;
const MODE: usize = 10;

const OWN_CLOCK: u16 = 1 << 0;
const FAST: u16 = 1 << 1;
/// The input line is pulled up.
const INPUT_IS_HIGH: u16 = 1 << 2;
const ALL_ARE_READY: u16 = 1 << 3;
const BUSY: u16 = 1 << 7;
const SENDS_WORDS: u16 = 1 << 12;
const IS_LINKED: u16 = 1 << 13;
const INTERRUPTS: u16 = 1 << 14;

#[derive(Default)]
pub(super) struct Serial {
    registers: [u16; 30],
    /// When the transfer ends, or zero.
    ends_at: u64,
}

registers!(Serial: registers, ends_at);

impl Serial {
    pub fn due(&self) -> u64 {
        self.ends_at.wrapping_sub(1)
    }

    /// `offset` is from `SIODATA32`.
    pub fn read(&self, offset: usize) -> u16 {
        let value = self.registers[offset / 2];
        match offset / 2 {
            CONTROL if value & IS_LINKED != 0 => value | INPUT_IS_HIGH | ALL_ARE_READY,
            CONTROL => value | INPUT_IS_HIGH,
            _ => value,
        }
    }

    pub fn write(&mut self, offset: usize, value: u16, mask: u16, now: u64) {
        let writable = match offset / 2 {
            0 | 1 | DATA_8 => 0xFFFF,
            CONTROL => 0x7F8F,
            MODE => 0xC1FF,
            // JOY bus: its control, data and status.
            16 => 0x0040,
            24..=27 => 0xFFFF,
            28 => 0x0030,
            _ => 0,
        } & mask;
        let register = &mut self.registers[offset / 2];
        *register = *register & !writable | value & writable;

        // Only a transfer on the console's own clock ever ends.
        let control = self.registers[CONTROL];
        let is_general_purpose = self.registers[MODE] >> 15 != 0;
        if control & (BUSY | OWN_CLOCK | IS_LINKED) != BUSY | OWN_CLOCK || is_general_purpose {
            self.ends_at = 0;
        } else if self.ends_at == 0 {
            let bits = if control & SENDS_WORDS != 0 { 32 } else { 8 };
            self.ends_at = now + bits * if control & FAST != 0 { 8 } else { 64 };
        }
    }

    /// Ends the transfer, and says whether that requests an interrupt.
    pub fn finish(&mut self) -> bool {
        self.ends_at = 0;
        self.registers[CONTROL] &= !BUSY;
        if self.registers[CONTROL] & SENDS_WORDS != 0 {
            self.registers[..2].fill(0xFFFF);
        } else {
            self.registers[DATA_8] |= 0xFF;
        }
        self.registers[CONTROL] & INTERRUPTS != 0
    }
}
