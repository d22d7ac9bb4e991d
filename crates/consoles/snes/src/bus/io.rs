//! The console's registers: the B bus, and those inside the CPU's package.

use moments_emulator::registers;

use super::arithmetic::Arithmetic;
use super::{Bus, WORK_RAM};

const CPU_VERSION: u8 = 2;
const JOYPAD_READ_LENGTH: u32 = 4224;
const JOYPAD_BIT_LENGTH: u32 = 256;
/// The horizontal-blank flag is clear between these cycles of a line.
const HBLANK_END: u32 = 4;
const HBLANK_START: u32 = 1096;

/// The register that an address selects, if it is one of the console's. The cartridge has the rest.
#[inline(always)]
pub(super) fn register(address: u32) -> Option<u16> {
    matches!(address & 0x40_FFFF, 0x2100..0x2200 | 0x4000..0x4400).then_some(address as u16)
}

pub(super) struct CpuIo {
    pub fast_rom: bool,
    work_ram_address: u32,
    /// `$4201`. Bit 7 is wired to the PPU's counter latch.
    pins: u8,
    pub arithmetic: Arithmetic,
    read_joypads: bool,
    joypads_ready_at: u32,
    /// What `$4218-$421B` hold before and after `joypads_ready_at`.
    old_joypads: [u16; 2],
    joypads: [u16; 2],
}
registers!(CpuIo: fast_rom, work_ram_address, pins, arithmetic,
    read_joypads, joypads_ready_at, old_joypads, joypads);

impl Default for CpuIo {
    fn default() -> Self {
        Self {
            fast_rom: false,
            work_ram_address: 0,
            pins: 0xFF,
            arithmetic: Arithmetic::default(),
            read_joypads: false,
            joypads_ready_at: 0,
            old_joypads: [0; 2],
            joypads: [0; 2],
        }
    }
}

impl CpuIo {
    pub fn reset(&mut self) {
        *self = Self {
            arithmetic: std::mem::take(&mut self.arithmetic),
            ..Self::default()
        };
    }

    pub fn move_origin(&mut self, origin: u32) {
        self.joypads_ready_at = self.joypads_ready_at.saturating_sub(origin);
    }

    fn next_work_ram_index(&mut self) -> usize {
        let index = self.work_ram_address as usize % WORK_RAM;
        self.work_ram_address = ((index + 1) % WORK_RAM) as u32;
        index
    }
}

fn byte_of(word: u16, register: u16) -> u8 {
    word.to_le_bytes()[usize::from(register & 1)]
}

impl Bus {
    pub(super) fn start_joypad_read(&mut self, now: u32) {
        self.watch.disturb();
        if self.io.read_joypads {
            let words = self.ports.read_words(self.io.pins);
            self.io.old_joypads = std::mem::replace(&mut self.io.joypads, words);
            self.io.joypads_ready_at = now + JOYPAD_READ_LENGTH;
        }
    }

    /// Reads for the CPU. Bits that a register does not drive come from `floating`.
    #[inline(always)]
    pub(super) fn read_register(&mut self, register: u16, floating: u8) -> u8 {
        match register {
            0x2100..=0x21FF => {
                self.watch.disturb();
                self.read_b_bus(register as u8, self.clock)
            }
            0x4016 | 0x4017 => {
                self.watch.disturb();
                let fixed = if register == 0x4016 {
                    floating & 0xFC
                } else {
                    floating & 0xE0 | 0x1C
                };
                fixed
                    | self
                        .ports
                        .read_lines(usize::from(register & 1), self.io.pins)
            }
            0x4210 => {
                let flag = self.interrupts.take_nmi_flag(self.clock);
                self.flag_bit(flag, self.next_vblank_edge()) | floating & 0x70 | CPU_VERSION
            }
            0x4211 => {
                let flag = self.interrupts.take_irq_flag(self.clock);
                let next_match = self
                    .interrupts
                    .next_match(self.beam.line, self.beam.line_start);
                self.flag_bit(flag, next_match.min(self.next_vblank_edge())) | floating & 0x7F
            }
            0x4212 => self.read_blanking() | floating & 0x3E,
            0x4213 => self.io.pins,
            0x4214 | 0x4215 => byte_of(self.io.arithmetic.quotient, register),
            0x4216 | 0x4217 => byte_of(self.io.arithmetic.product, register),
            0x4218..=0x421B => byte_of(self.joypad(usize::from(register >> 1 & 1)), register),
            0x421C..=0x421F => {
                let port = usize::from(register >> 1 & 1);
                byte_of(self.ports.second_words[port], register)
            }
            0x4300..=0x437F => {
                self.watch.disturb();
                self.dma.read(register).unwrap_or(self.open_bus)
            }
            _ => self.read_unmapped(),
        }
    }

    /// Bit 7 for an interrupt flag. A loop that polls a clear one is idle until `next_rise`.
    fn flag_bit(&mut self, flag: Option<bool>, next_rise: u32) -> u8 {
        if flag.is_some() {
            self.watch.disturb();
            self.deadline = 0;
        }
        self.watch.valid_until(next_rise.into());
        u8::from(flag == Some(true)) << 7
    }

    /// What the automatic read has so far of one port.
    fn joypad(&mut self, port: usize) -> u16 {
        if !self.reading_joypads() {
            return self.io.joypads[port];
        }
        if self.quirks.joypads_change_at_once {
            return self.io.old_joypads[port];
        }
        self.watch.disturb();
        let bits_to_come = (self.io.joypads_ready_at - self.clock).div_ceil(JOYPAD_BIT_LENGTH);
        self.io.joypads[port].unbounded_shr(bits_to_come)
    }

    fn reading_joypads(&mut self) -> bool {
        let reading = self.clock < self.io.joypads_ready_at;
        if reading {
            self.watch.valid_until(self.io.joypads_ready_at.into());
        }
        reading
    }

    fn read_blanking(&mut self) -> u8 {
        let start = self.beam.line_start;
        let (in_hblank, changes_at) = match self.clock.saturating_sub(start) {
            ..HBLANK_END => (true, HBLANK_END),
            HBLANK_END..HBLANK_START => (false, HBLANK_START),
            _ => (true, super::timing::LINE - 4),
        };
        self.watch.valid_until((start + changes_at).into());
        u8::from(self.beam.in_vblank) << 7
            | u8::from(in_hblank) << 6
            | u8::from(self.reading_joypads())
    }

    #[inline(always)]
    pub(super) fn write_register(&mut self, register: u16, value: u8) {
        let io = &mut self.io;
        match register {
            0x2100..=0x21FF => self.write_b_bus(register as u8, value, self.clock),
            0x4016 => self.ports.set_strobe(value & 1 != 0),
            0x4200 | 0x4207..=0x420A => self.write_interrupt_register(register, value),
            0x4201 => {
                if std::mem::replace(&mut io.pins, value) & !value & 0x80 != 0 {
                    self.ppu.latch_counters(self.position(self.clock));
                }
            }
            0x4202..=0x4206 => self.write_arithmetic_register(register, value),
            0x420B => {
                self.dma.request(value);
                if !self.quirks.cpu_runs_whole_instructions {
                    self.handover.request();
                }
                self.deadline = 0;
            }
            0x420C => (self.dma.hdma_enabled, self.deadline) = (value, 0),
            0x420D => self.set_fast_rom(value & 1 != 0),
            0x4300..=0x437F => self.dma.write(register, value),
            _ => {}
        }
    }

    #[inline(always)]
    fn write_arithmetic_register(&mut self, register: u16, value: u8) {
        let at_once = self.quirks.cpu_runs_whole_instructions;
        let unit = &mut self.io.arithmetic;
        match register {
            0x4202 => unit.multiplicand = value,
            0x4203 if at_once => unit.multiply_at_once(value),
            0x4203 => unit.multiply(value),
            0x4204 => unit.dividend = unit.dividend & 0xFF00 | u16::from(value),
            0x4205 => unit.dividend = unit.dividend & 0x00FF | u16::from(value) << 8,
            _ if at_once => unit.divide_at_once(value),
            _ => unit.divide(value),
        }
        if unit.is_busy() {
            self.deadline = 0;
        }
    }

    fn write_interrupt_register(&mut self, register: u16, value: u8) {
        let (now, line) = (self.clock, self.beam.line);
        let interrupts = &mut self.interrupts;
        let matched = interrupts.matches_whole_line(line);
        let (low, high) = (u16::from(value), u16::from(value & 1) << 8);
        match register {
            0x4207 => interrupts.h_time = interrupts.h_time & 0x100 | low,
            0x4208 => interrupts.h_time = interrupts.h_time & 0xFF | high,
            0x4209 => interrupts.v_time = interrupts.v_time & 0x100 | low,
            0x420A => interrupts.v_time = interrupts.v_time & 0xFF | high,
            _ => {
                self.io.read_joypads = value & 1 != 0;
                interrupts.set_enables(value, now);
            }
        }
        interrupts.arm_timer(line, self.beam.line_start, now + 1);
        if !matched && interrupts.matches_whole_line(line) && interrupts.timer_at == super::NEVER {
            // The timer compares once in each dot, half way through it.
            interrupts.timer_at = if self.quirks.cpu_runs_whole_instructions {
                now
            } else {
                (now + 3).next_multiple_of(4) - 2
            };
        }
        self.find_next_event();
    }

    pub(super) fn read_b_bus(&mut self, port: u8, now: u32) -> u8 {
        match port {
            0x00..=0x3F => self
                .ppu
                .read(port, self.position(now), self.io.pins & 0x80 != 0)
                .unwrap_or(self.open_bus),
            0x40..=0x7F => self.apu.read_port(port, now),
            0x80 => self.memory[self.io.next_work_ram_index()],
            _ => self.open_bus,
        }
    }

    #[inline(always)]
    pub(super) fn write_b_bus(&mut self, port: u8, value: u8, now: u32) {
        match port {
            0x00..=0x3F => self.ppu.write(port, value, self.position(now)),
            0x40..=0x7F => self.apu.write_port(port, value, now),
            0x80 => self.memory[self.io.next_work_ram_index()] = value,
            0x81..=0x83 => {
                let mut bytes = self.io.work_ram_address.to_le_bytes();
                bytes[usize::from(port - 0x81)] = value;
                self.io.work_ram_address = u32::from_le_bytes(bytes) % WORK_RAM as u32;
            }
            _ => {}
        }
    }
}
