//! The Super FX's instructions. The byte after a jump still runs.

use seq_macro::seq;

use super::{Gsu, HAS_RAM, HAS_ROM, MULTIPLIES_FAST, Memories, NOP, PC, Prefix, ROM_POINTER};

const STOP: u8 = 0x00;
const LINK: usize = 11;
const COUNTER: usize = 12;
const LOOP_START: usize = 13;

impl Gsu {
    #[inline(always)]
    fn set(&mut self, register: usize, value: u16, memories: &Memories) {
        match register % 16 {
            plain @ ..ROM_POINTER => self.r[plain] = value,
            ROM_POINTER => {
                self.r[ROM_POINTER] = value;
                self.fill_rom_buffer(memories);
            }
            // It steps on after every instruction.
            _ => self.r[PC] = value.wrapping_sub(1),
        }
    }

    /// Sets S and Z.
    #[inline(always)]
    fn test(&mut self, result: u16) -> u16 {
        (self.sign, self.zero) = (result >> 15 != 0, result == 0);
        result
    }

    #[inline(always)]
    fn add(&mut self, a: u16, b: u16, carry: bool) -> u16 {
        let sum = u32::from(a) + u32::from(b) + u32::from(carry);
        self.carry = sum >> 16 != 0;
        self.overflow = ((a ^ sum as u16) & (b ^ sum as u16)) >> 15 != 0;
        self.test(sum as u16)
    }

    #[inline(always)]
    fn shift(&mut self, result: u16, carry: u16) -> u16 {
        self.carry = carry & 1 != 0;
        self.test(result)
    }

    #[inline(always)]
    fn operand(&mut self, memories: &Memories) -> u8 {
        self.r[PC] = self.r[PC].wrapping_add(1);
        self.fetch(self.cycle(), memories)
    }

    /// An odd address has the bytes of its word the other way round.
    fn ram_indexes(&mut self, address: u16) -> [usize; 2] {
        self.last_ram_address = address;
        self.credit = self.credit.min(self.ram_ready);
        let first = usize::from(self.ram_bank) << 16 | usize::from(address);
        [self.ram_index(first), self.ram_index(first ^ 1)]
    }

    #[inline(never)]
    fn load(&mut self, address: u16, bytes: i32, memories: &Memories) -> u16 {
        let [low, high] = self.ram_indexes(address).map(|index| memories.ram[index]);
        self.credit -= bytes * self.access();
        u16::from_le_bytes([low, if bytes == 2 { high } else { 0 }])
    }

    /// A store is buffered, so only the next access waits for it.
    #[inline(never)]
    fn store(&mut self, address: u16, bytes: i32, value: u16, memories: &mut Memories) {
        let stores = self
            .ram_indexes(address)
            .into_iter()
            .zip(value.to_le_bytes());
        for (index, byte) in stores.take(bytes as usize) {
            memories.ram[index] = byte;
        }
        self.ram_ready = self.credit - bytes * self.access();
    }

    fn rom_byte(&mut self) -> u8 {
        self.credit = self.credit.min(self.rom_ready);
        self.rom_buffer
    }

    fn multiply_for(&mut self, slow: i32, fast: i32) {
        let is_fast = self.configuration & MULTIPLIES_FAST != 0;
        self.credit -= self.cycle() * if is_fast { fast } else { slow };
    }

    /// Runs instructions until its time is spent, it stops, or it needs a memory that it lacks.
    pub(super) fn spend_credit(&mut self, memories: &mut Memories) {
        let has_both = !self.screen_mode & (HAS_RAM | HAS_ROM) == 0;
        self.prepare_plotting();
        while self.credit > 0 && self.is_running && (has_both || !self.must_wait()) {
            self.run_down_to(if has_both { 0 } else { i32::MAX }, memories);
        }
    }

    /// Runs one instruction, and more while it has not stopped and its credit is above `floor`.
    fn run_down_to(&mut self, floor: i32, memories: &mut Memories) {
        // These stay in the host's registers from one instruction to the next.
        let (mut prefix, mut pc, mut op, mut credit) =
            (self.prefix, self.r[PC], self.pipeline, self.credit);
        let cycle = self.cycle();
        'run: loop {
            // Each opcode gets a copy of the code, of which little is left once it is known.
            macro_rules! step {
                ($op:expr) => {
                    (self.r[PC], self.credit) = (pc, credit);
                    self.fetch(cycle, memories);
                    self.execute($op, &mut prefix, memories);
                    (pc, op, credit) = (self.r[PC].wrapping_add(1), self.pipeline, self.credit);
                    if $op == STOP || credit <= floor {
                        break 'run;
                    }
                };
            }
            loop {
                seq!(OP in 0..=255 {
                    match op {
                        #(OP => {
                            step!(OP);
                            if prefix == Prefix::NONE {
                                break;
                            }
                        })*
                    }
                });
            }
            // Still less is left where there is no prefix.
            loop {
                seq!(OP in 0..=255 {
                    match op {
                        #(OP => {
                            prefix = Prefix::NONE;
                            step!(OP);
                            if prefix != Prefix::NONE {
                                break;
                            }
                        })*
                    }
                });
            }
        }
        (self.prefix, self.r[PC]) = (prefix, pc);
    }

    #[inline(always)]
    fn execute(&mut self, op: u8, prefix: &mut Prefix, memories: &mut Memories) {
        let named = op % 16;
        match op {
            0x05..=0x0F => self.branch(op, memories),
            0x10..=0x1F if !prefix.with => prefix.destination = named,
            0xB0..=0xBF if !prefix.with => prefix.source = named,
            0x20..=0x2F => {
                (prefix.source, prefix.destination) = (named, named);
                prefix.with = true;
            }
            0x3D..=0x3F => {
                prefix.alternative |= op - 0x3C;
                prefix.with = false;
            }
            _ => {
                let prefix = std::mem::replace(prefix, Prefix::NONE);
                if let Some(result) = self.compute(op, prefix, memories) {
                    self.set(prefix.destination.into(), result, memories);
                }
            }
        }
    }

    #[inline(always)]
    fn branch(&mut self, op: u8, memories: &Memories) {
        let distance = self.operand(memories) as i8;
        let flag = match op / 2 {
            2 => true,
            3 => self.sign != self.overflow,
            4 => self.zero,
            5 => self.sign,
            6 => self.carry,
            _ => self.overflow,
        };
        if flag == (op % 2 == 1) {
            self.set(
                PC,
                self.r[PC].wrapping_add_signed(distance.into()),
                memories,
            );
        }
    }

    /// Gives the value for the destination register, if the instruction has one.
    #[inline(always)]
    fn compute(&mut self, op: u8, prefix: Prefix, memories: &mut Memories) -> Option<u16> {
        let (first, second) = (prefix.alternative & 1 != 0, prefix.alternative & 2 != 0);
        let (source, named) = (
            self.r[usize::from(prefix.source % 16)],
            usize::from(op % 16),
        );
        let other = if second { named as u16 } else { self.r[named] };
        let bytes = 2 - i32::from(first);
        Some(match op {
            0x03 => self.shift(source >> 1, source),
            0x04 => self.shift(source << 1 | u16::from(self.carry), source >> 15),
            0x40..=0x4B => self.load(self.r[named], bytes, memories),
            0x4C if first => {
                let colour = self.read_pixel(memories.ram);
                self.test(colour.into())
            }
            0x4D => self.test(source.swap_bytes()),
            0x4F => self.test(!source),
            0x50..=0x5F => self.add(source, other, first && self.carry),
            0x60..=0x6F if first && second => {
                self.add(source, !self.r[named], true);
                return None;
            }
            0x60..=0x6F => self.add(source, !other, !first || self.carry),
            0x70 => {
                let merged = self.r[7] & 0xFF00 | self.r[8] >> 8;
                [self.sign, self.overflow, self.carry, self.zero] =
                    [0x8080, 0xC0C0, 0xE0E0, 0xF0F0].map(|bits| merged & bits != 0);
                merged
            }
            0x71..=0x7F => self.test(source & if first { !other } else { other }),
            0x80..=0x8F => {
                self.multiply_for(1, 0);
                self.test(match first {
                    true => (source & 0xFF) * (other & 0xFF),
                    false => (i16::from(source as i8) * i16::from(other as i8)) as u16,
                })
            }
            0x95 => self.test(source as i8 as u16),
            0x96 if first && source == 0xFFFF => self.shift(0, source),
            0x96 => self.shift((source as i16 >> 1) as u16, source),
            0x97 => self.shift(source >> 1 | u16::from(self.carry) << 15, source),
            0x9E => self.test(source << 8) >> 8,
            0x9F => {
                self.multiply_for(7, 3);
                let product = i32::from(source as i16) * i32::from(self.r[6] as i16);
                if first {
                    self.r[4] = product as u16;
                }
                self.shift((product >> 16) as u16, (product >> 15) as u16)
            }
            0xB0..=0xBF => {
                self.overflow = self.r[named] & 0x80 != 0;
                self.test(self.r[named])
            }
            0xC0 => self.test(source & 0xFF00) >> 8,
            0xC1..=0xCF => self.test(if first {
                source ^ other
            } else {
                source | other
            }),
            0xEF => match (first, second, self.rom_byte()) {
                (false, false, byte) => byte.into(),
                (true, false, byte) => u16::from_le_bytes([source as u8, byte]),
                (false, true, byte) => source & 0xFF00 | u16::from(byte),
                (true, true, byte) => byte as i8 as u16,
            },
            _ => {
                self.act(op, (first, second), source, memories);
                return None;
            }
        })
    }

    /// The instructions that have no destination register.
    #[inline(always)]
    fn act(&mut self, op: u8, (first, second): (bool, bool), source: u16, memories: &mut Memories) {
        let named = usize::from(op % 16);
        match op {
            STOP => (self.is_running, self.has_stopped, self.pipeline) = (false, true, NOP),
            0x02 if self.cache_base != self.r[PC] & !15 => self.move_cache(self.r[PC]),
            0x10..=0x1F => self.set(named, source, memories),
            0x30..=0x3B => self.store(self.r[named], 2 - i32::from(first), source, memories),
            0x3C => {
                self.r[COUNTER] = self.test(self.r[COUNTER].wrapping_sub(1));
                if !self.zero {
                    self.set(PC, self.r[LOOP_START], memories);
                }
            }
            0x4C => self.plot(memories.ram),
            0x4E if first => {
                self.plot_options = source as u8 & 0x1F;
                self.prepare_plotting();
            }
            0x4E => self.set_colour(source as u8),
            0x90 => self.store(self.last_ram_address, 2, source, memories),
            0x91..=0x94 => self.r[LINK] = self.r[PC].wrapping_add(named as u16),
            0x98..=0x9D if first => {
                self.program_bank = self.r[named] as u8;
                self.move_cache(source);
                self.set(PC, source, memories);
            }
            0x98..=0x9D => self.set(PC, self.r[named], memories),
            0xA0..=0xAF | 0xF0..=0xFF => {
                let low = self.operand(memories);
                let (value, address) = if op >= 0xF0 {
                    let word = u16::from_le_bytes([low, self.operand(memories)]);
                    (word, word)
                } else {
                    (low as i8 as u16, u16::from(low) * 2)
                };
                if first {
                    let loaded = self.load(address, 2, memories);
                    self.set(named, loaded, memories);
                } else if second {
                    self.store(address, 2, self.r[named], memories);
                } else {
                    self.set(named, value, memories);
                }
            }
            0xD0..=0xDE | 0xE0..=0xEE => {
                let step = if op < 0xE0 { 1 } else { -1 };
                let stepped = self.test(self.r[named].wrapping_add_signed(step));
                self.set(named, stepped, memories);
            }
            0xDF if first && second => self.rom_bank = source as u8,
            0xDF if second => self.ram_bank = source as u8 & 1,
            0xDF => {
                let colour = self.rom_byte();
                self.set_colour(colour);
            }
            _ => {}
        }
    }
}
