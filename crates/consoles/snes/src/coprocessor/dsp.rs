//! NEC's uPD77C25. With one program or another inside, it is the DSP-1, 2, 3 or 4.

use std::borrow::Cow;

use moments_emulator::registers;

use super::{Coprocessor, Memories};
use crate::cartridge::{Cartridge, Mapped};

const INSTRUCTIONS: usize = 2048;
const CONSTANTS: usize = 1024;
/// Instructions of three bytes, then constants of two, all little-endian.
pub(super) const FIRMWARE_BYTES: usize = INSTRUCTIONS * 3 + CONSTANTS * 2;
/// An instruction's time at 7.6 MHz, in 256ths of a master cycle.
const INSTRUCTION_TIME: i32 = 723;

/// Bits of the status register: the console's turn, half a word has passed, and bytes for words.
const REQUEST: u16 = 1 << 15;
const HALF_DONE: u16 = 1 << 12;
const NARROW: u16 = 1 << 10;
const WRITABLE_STATUS: u16 = 0x6F83;

/// A DSP's firmware in today's form, if it is in one of the two older ones. Those are big-endian,
/// and the oldest pads each instruction. Every program waits for the console near its start.
pub fn usual_firmware(file: &[u8]) -> Cow<'_, [u8]> {
    let Some(size) = [3, 4]
        .into_iter()
        .find(|size| file.len() == INSTRUCTIONS * size + CONSTANTS * 2)
    else {
        return file.into();
    };
    let (program, constants) = file.split_at(INSTRUCTIONS * size);
    let waits = |(place, bytes): (u8, &[u8])| bytes[..3] == [0x97, 0xC0, place * 4];
    if !(0..4).zip(program.chunks(size)).any(waits) {
        return file.into();
    }
    let words = (program.chunks(size).map(|bytes| &bytes[..3])).chain(constants.chunks(2));
    words
        .flat_map(|bytes| bytes.iter().rev().copied())
        .collect()
}

#[derive(Clone, Copy, Default)]
struct Accumulator {
    value: u16,
    /// In the order in which jumps number them.
    flags: [bool; 6],
}
registers!(Accumulator: value, flags);

const CARRY: usize = 0;
const ZERO: usize = 1;
const OVERFLOW: usize = 2;
/// An odd number of overflows, and the sign that the last one left.
const OVERFLOWED: usize = 3;
const SIGN: usize = 4;
const OVERFLOW_SIGN: usize = 5;

impl Accumulator {
    fn compute(&mut self, operation: u32, operand: u16, other_carry: bool) {
        let (own, carry_in) = (self.value, u16::from(other_carry));
        let (result, carry) = match operation {
            1 => (own | operand, false),
            2 => (own & operand, false),
            3 => (own ^ operand, false),
            4 | 5 => return self.add(operation == 4, operand, 0),
            6 | 7 => return self.add(operation == 6, operand, carry_in),
            8 | 9 => return self.add(operation == 8, 1, 0),
            10 => (!own, false),
            11 => ((own as i16 >> 1) as u16, own & 1 != 0),
            12 => (own << 1 | carry_in, own >> 15 != 0),
            13 => (own << 2 | 3, false),
            14 => (own << 4 | 15, false),
            _ => (own.swap_bytes(), false),
        };
        let sign = result >> 15 != 0;
        (self.value, self.flags) = (result, [carry, result == 0, false, false, sign, sign]);
    }

    fn add(&mut self, subtracts: bool, operand: u16, carry: u16) {
        let direction = if subtracts { -1 } else { 1 };
        let unsigned = i32::from(self.value) + direction * (i32::from(operand) + i32::from(carry));
        let signed = i32::from(self.value as i16)
            + direction * (i32::from(operand as i16) + i32::from(carry));
        self.value = unsigned as u16;
        let flags = &mut self.flags;
        (flags[CARRY], flags[ZERO]) = (unsigned >> 16 != 0, self.value == 0);
        (flags[OVERFLOW], flags[SIGN]) = (i16::try_from(signed).is_err(), self.value >> 15 != 0);
        if flags[OVERFLOW] {
            (flags[OVERFLOWED], flags[OVERFLOW_SIGN]) = (!flags[OVERFLOWED], flags[SIGN]);
        }
    }
}

pub(super) struct Dsp {
    program: Box<[u32; INSTRUCTIONS]>,
    constants: Box<[u16; CONSTANTS]>,
    /// The address line that tells the status register from the data register.
    status_line: u32,
    ram: [u16; 256],
    accumulators: [Accumulator; 2],
    pc: u16,
    stack: [u16; 4],
    ram_pointer: u8,
    rom_pointer: u16,
    factors: [u16; 2],
    temporaries: [u16; 2],
    data: u16,
    status: u16,
    /// The time that it has yet to run for.
    credit: i32,
    skips: bool,
}
registers!(Dsp: ram, accumulators, pc, stack, ram_pointer, rom_pointer, factors, temporaries, data,
    status, credit);

impl Dsp {
    pub fn new(cartridge: &Cartridge) -> Self {
        let byte = |at: usize| cartridge.firmware().get(at).copied().unwrap_or(0);
        let instruction = |at: usize| u32::from_le_bytes([byte(at), byte(at + 1), byte(at + 2), 0]);
        let constant = |index: usize| instruction(INSTRUCTIONS * 3 + index * 2) as u16;
        Self {
            program: Box::new(std::array::from_fn(|index| instruction(index * 3))),
            constants: Box::new(std::array::from_fn(constant)),
            status_line: if cartridge.is_hi_rom() {
                0x1000
            } else {
                0x4000
            },
            ram: [0; 256],
            accumulators: Default::default(),
            pc: 0,
            stack: [0; 4],
            ram_pointer: 0,
            rom_pointer: 0,
            factors: [0; 2],
            temporaries: [0; 2],
            data: 0,
            status: 0,
            credit: 0,
            skips: true,
        }
    }

    fn constant(&self) -> u16 {
        self.constants[usize::from(self.rom_pointer) % CONSTANTS]
    }

    fn source(&mut self, field: u32) -> u16 {
        match field {
            0 => self.temporaries[1],
            1 | 2 => self.accumulators[field as usize - 1].value,
            3 => self.temporaries[0],
            4 => self.ram_pointer.into(),
            5 => self.rom_pointer,
            6 => self.constant(),
            7 => 0x8000 - u16::from(self.accumulators[0].flags[OVERFLOW_SIGN]),
            8 => {
                self.status |= REQUEST;
                self.data
            }
            9 => self.data,
            10 => self.status,
            // Nothing is on the serial port.
            11 | 12 => 0,
            13 | 14 => self.factors[field as usize - 13],
            _ => self.ram[usize::from(self.ram_pointer)],
        }
    }

    fn store(&mut self, field: u32, value: u16) {
        match field {
            1 | 2 => self.accumulators[field as usize - 1].value = value,
            3 => self.temporaries[0] = value,
            4 => self.ram_pointer = value as u8,
            5 => self.rom_pointer = value % CONSTANTS as u16,
            6 => (self.data, self.status) = (value, self.status | REQUEST),
            7 => self.status = self.status & !WRITABLE_STATUS | value & WRITABLE_STATUS,
            10 => self.factors[0] = value,
            11 => self.factors = [value, self.constant()],
            12 => self.factors = [self.ram[usize::from(self.ram_pointer | 0x40)], value],
            13 => self.factors[1] = value,
            14 => self.temporaries[1] = value,
            15 => self.ram[usize::from(self.ram_pointer)] = value,
            _ => {}
        }
    }

    /// One instruction computes, moves a value, steps both pointers, and may return.
    fn operate(&mut self, op: u32) {
        let moved = self.source(op >> 4 & 15);
        if op >> 16 & 15 != 0 {
            let [k, l] = self.factors.map(|factor| i32::from(factor as i16));
            let operand = match op >> 20 & 3 {
                0 => self.ram[usize::from(self.ram_pointer)],
                1 => moved,
                2 => ((k * l) >> 15) as u16,
                _ => ((k * l) << 1) as u16,
            };
            let which = (op >> 15 & 1) as usize;
            let other_carry = self.accumulators[which ^ 1].flags[CARRY];
            self.accumulators[which].compute(op >> 16 & 15, operand, other_carry);
        }
        self.store(op & 15, moved);
        let low = self.ram_pointer & 15;
        let low = [low, low + 1, low + 15, 0][(op >> 13 & 3) as usize] & 15;
        self.ram_pointer = (self.ram_pointer & 0xF0 | low) ^ (op >> 5 & 0xF0) as u8;
        self.rom_pointer = self.rom_pointer.wrapping_sub(op as u16 >> 8 & 1) % CONSTANTS as u16;
        if op >> 22 != 0 {
            self.pc = self.stack[0];
            self.stack.rotate_left(1);
        }
    }

    fn jump(&mut self, op: u32) {
        let (kind, low) = ((op >> 13 & 0x1FF) as usize, self.ram_pointer & 15);
        let wanted = kind & 2 != 0;
        let is_taken = match kind {
            0x100 => true,
            0x140 => {
                self.stack.rotate_right(1);
                self.stack[0] = self.pc;
                true
            }
            0x80..0xB0 => self.accumulators[kind >> 2 & 1].flags[(kind - 0x80) >> 3] == wanted,
            0xB0..0xB4 => (low == if wanted { 15 } else { 0 }) == (kind & 1 == 0),
            0xB4..0xBC => !wanted,
            0xBC..0xC0 => (self.status & REQUEST != 0) == wanted,
            _ => false,
        };
        if is_taken {
            let target = (op >> 2) as u16 % INSTRUCTIONS as u16;
            // A jump to itself waits for the console.
            if target + 1 == self.pc && kind != 0x140 && self.skips && self.credit > 0 {
                self.credit = (self.credit - 1) % INSTRUCTION_TIME + 1 - INSTRUCTION_TIME;
            }
            self.pc = target;
        }
    }

    /// Which byte of the data register the console reaches now. The last ends its turn.
    fn pass_byte(&mut self) -> usize {
        let is_high = self.status & (NARROW | HALF_DONE) == HALF_DONE;
        if self.status & NARROW == 0 {
            self.status ^= HALF_DONE;
        }
        if is_high || self.status & NARROW != 0 {
            self.status &= !REQUEST;
        }
        is_high.into()
    }
}

impl Coprocessor for Dsp {
    fn map(&self, cartridge: &Cartridge, address: u32) -> Mapped {
        let (bank, offset) = (address >> 16 & 0x7F, address as u16);
        let is_port = if cartridge.is_hi_rom() {
            bank < 0x20 && (0x6000..0x8000).contains(&offset)
        } else if cartridge.rom().len() > 1 << 20 {
            (0x60..0x70).contains(&bank) && offset < 0x8000
        } else {
            (0x20..0x40).contains(&bank) && offset >= 0x8000
        };
        match is_port {
            true => Mapped::Coprocessor,
            false => cartridge.map(address),
        }
    }

    fn run(&mut self, _: Memories, cycles: u32) {
        self.credit += cycles as i32 * 256;
        while self.credit > 0 {
            self.credit -= INSTRUCTION_TIME;
            let op = self.program[usize::from(self.pc) % INSTRUCTIONS];
            self.pc = self.pc.wrapping_add(1) % INSTRUCTIONS as u16;
            match op >> 22 {
                0 | 1 => self.operate(op),
                2 => self.jump(op),
                _ => self.store(op & 15, (op >> 6) as u16),
            }
        }
    }

    fn read(&mut self, _: Memories, address: u32) -> Option<u8> {
        Some(match address & self.status_line {
            0 => self.data.to_le_bytes()[self.pass_byte()],
            _ => (self.status >> 8) as u8,
        })
    }

    fn write(&mut self, _: Memories, address: u32, value: u8) -> bool {
        if address & self.status_line == 0 {
            let mut bytes = self.data.to_le_bytes();
            bytes[self.pass_byte()] = value;
            self.data = u16::from_le_bytes(bytes);
        }
        false
    }

    fn reset(&mut self) {
        (self.pc, self.status, self.rom_pointer) = (0, 0, CONSTANTS as u16 - 1);
        for accumulator in &mut self.accumulators {
            accumulator.flags = [false; 6];
        }
    }

    fn restored(&mut self) {
        self.credit = self.credit.clamp(-INSTRUCTION_TIME, 0);
    }

    #[cfg(test)]
    fn disable_shortcuts(&mut self) {
        self.skips = false;
    }
}
