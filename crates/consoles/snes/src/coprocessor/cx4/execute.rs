//! The Cx4's instructions. Its registers have 24 bits. Flags that no document gives are as test
//! programs find them on bsnes-mercury.

use super::{CYCLE, Cx4, DATA_ROM, ROM_CYCLES, read_rom, set_byte};

const MASK: u32 = 0xFF_FFFF;

/// The numbers of special registers.
const PRODUCT_HIGH: usize = 0x01;
const PRODUCT_LOW: usize = 0x02;
const BUS_DATA: usize = 0x03;
const ROM_DATA: usize = 0x08;
const RAM_DATA: usize = 0x0C;
const BUS_ADDRESS: usize = 0x13;
const RAM_ADDRESS: usize = 0x1C;
/// To read this is to read the cartridge.
const BUS: usize = 0x2E;

const CONSTANTS: [u32; 16] = [
    0x00_0000, 0xFF_FFFF, 0x00_FF00, 0xFF_0000, 0x00_FFFF, 0xFF_FF00, 0x80_0000, 0x7F_FFFF,
    0x00_8000, 0x00_7FFF, 0xFF_7FFF, 0xFF_FF7F, 0x01_0000, 0xFE_FFFF, 0x00_0100, 0x00_FEFF,
];

fn signed(value: u32) -> i32 {
    (value << 8) as i32 >> 8
}

impl Cx4 {
    /// A page that is not in the cache takes the time of its 512 bytes.
    pub(super) fn go_to(&mut self, pc: u32) {
        self.pc = pc % (1 << 23);
        let page = (self.pc >> 8) + 1;
        if !self.cached.contains(&page) {
            self.credit -= 512 * ROM_CYCLES * CYCLE;
        }
        if self.cached[0] != page {
            self.cached = [page, self.cached[0]];
        }
    }

    pub(super) fn step_on(&mut self) {
        self.go_to(self.pc.wrapping_add(1));
    }

    fn register(&mut self, number: usize, rom: &[u8]) -> u32 {
        MASK & match number {
            0 => self.a,
            PRODUCT_HIGH..=BUS_DATA | ROM_DATA | RAM_DATA | BUS_ADDRESS | RAM_ADDRESS => {
                self.special[number]
            }
            BUS => {
                self.credit -= ROM_CYCLES * CYCLE;
                read_rom(rom, self.special[BUS_ADDRESS]).into()
            }
            0x50..0x60 => CONSTANTS[number % 16],
            0x60..0x70 => self.general[number % 16],
            _ => 0,
        }
    }

    fn set_register(&mut self, number: usize, value: u32) {
        match number {
            0 => self.a = value,
            1..0x20 => self.special[number] = value,
            0x60..0x70 => self.general[number % 16] = value,
            _ => {}
        }
    }

    /// Sets N and Z.
    fn test(&mut self, result: u32) -> u32 {
        (self.negative, self.zero) = (result >> 23 & 1 != 0, result & MASK == 0);
        result & MASK
    }

    fn subtract(&mut self, a: u32, b: u32) -> u32 {
        self.carry = a >= b;
        self.test(a.wrapping_sub(b))
    }

    pub(super) fn execute(&mut self, op: u16, ram: &mut [u8], rom: &[u8]) {
        let (kind, choice, low) = (op >> 10, u32::from(op >> 8 & 3), u32::from(op & 0xFF));
        if kind < 0x10 {
            return self.control(kind, choice, low);
        }
        let a = self.a & MASK;
        let shifted = a << [0, 1, 8, 16][choice as usize] & MASK;
        let operand = match kind & 1 {
            0 => self.register(low as usize, rom),
            _ => low,
        };
        let in_ram = match kind & 1 {
            0 => operand,
            _ => self.special[RAM_ADDRESS].wrapping_add(low) & MASK,
        } as usize;
        let count = operand % 32;
        match kind & !1 {
            0x10 if kind == 0x10 => {
                self.special[BUS_ADDRESS] = self.special[BUS_ADDRESS].wrapping_add(1) & MASK;
            }
            0x12 => _ = self.subtract(operand, shifted),
            0x14 => _ = self.subtract(shifted, operand),
            0x16 if choice == 1 => self.a = a as i8 as u32 & MASK,
            0x16 if choice == 2 => self.a = a as i16 as u32 & MASK,
            0x18 => match choice {
                0 => self.a = operand,
                1 => self.special[BUS_DATA] = operand,
                2 => self.special[BUS_ADDRESS] = operand,
                _ => self.page = operand & 0x7FFF,
            },
            0x1A if choice < 3 => {
                let value = ram.get(in_ram).copied().unwrap_or(0);
                set_byte(&mut self.special[RAM_DATA], choice, value);
            }
            0x1C => self.special[ROM_DATA] = DATA_ROM[operand as usize % DATA_ROM.len()],
            0x1E if choice < 2 => set_byte(&mut self.page, choice, operand as u8),
            0x20 => {
                self.carry = shifted + operand > MASK;
                self.a = self.test(shifted + operand);
            }
            0x22 => self.a = self.subtract(operand, shifted),
            0x24 => self.a = self.subtract(shifted, operand),
            0x26 => {
                let product = i64::from(signed(a)) * i64::from(signed(operand));
                self.special[PRODUCT_HIGH] = (product >> 24) as u32 & MASK;
                (self.negative, self.zero) = (product < 0, product == 0);
                self.special[PRODUCT_LOW] = product as u32 & MASK;
            }
            0x2A => self.a = self.test(shifted ^ operand),
            0x2C => self.a = self.test(shifted & operand),
            0x2E => self.a = self.test(shifted | operand),
            0x30 => self.a = self.test(a >> count),
            0x32 => self.a = self.test((signed(a) >> count) as u32),
            0x34 => self.a = self.test(a >> count | a << (24_u32.wrapping_sub(count) % 32)),
            0x36 => self.a = self.test(a << count),
            0x38 if kind == 0x38 => self.set_register(low as usize, a),
            0x3A if choice < 3 => {
                if let Some(byte) = ram.get_mut(in_ram) {
                    *byte = self.special[RAM_DATA].to_le_bytes()[choice as usize];
                }
            }
            0x3C if kind == 0x3C => {
                self.a = operand;
                self.set_register(low as usize, a);
            }
            0x3E if kind == 0x3F => self.is_running = false,
            _ => {}
        }
    }

    /// Jumps, calls, skips and returns.
    fn control(&mut self, kind: u16, choice: u32, low: u32) {
        let conditions = [true, self.zero, self.carry, self.negative];
        match kind {
            0x02..=0x05 | 0x0A..=0x0D if conditions[usize::from(kind % 8 - 2)] => {
                if kind >= 0x0A {
                    self.stack.rotate_right(1);
                    self.stack[0] = self.pc;
                }
                let page = if choice & 2 != 0 {
                    self.page
                } else {
                    self.pc >> 8
                };
                self.credit -= 2 * CYCLE;
                self.go_to(page << 8 | low);
            }
            0x09 if [false, self.carry, self.zero, self.negative][choice as usize]
                == (low & 1 != 0) =>
            {
                self.credit -= CYCLE;
                self.step_on();
            }
            0x0F => {
                self.credit -= 2 * CYCLE;
                self.go_to(self.stack[0]);
                self.stack.rotate_left(1);
            }
            _ => {}
        }
    }
}
