//! Which chip answers at each I/O address.

use super::{Bus, part_of, timing::Prefetch};

const SOUND: usize = 0x60;
const DMA: usize = 0xB0;
const TIMERS: usize = 0x100;
const SERIAL: usize = 0x120;
const KEYINPUT: usize = 0x130;
const KEYCNT: usize = 0x132;
const IE: usize = 0x200;
const IF: usize = 0x202;
const WAITCNT: usize = 0x204;
const IME: usize = 0x208;
/// `HALTCNT` is its upper byte.
const POSTFLG: usize = 0x300;
/// This one alone repeats every 64 KiB.
const MEMORY_CONTROL: usize = 0x800;

fn offset_of(address: u32) -> usize {
    match address as usize & 0xFFFC {
        MEMORY_CONTROL => address as usize & 0xFFFE,
        _ => address as usize & 0xFF_FFFE,
    }
}

impl Bus {
    #[inline(never)]
    pub(super) fn read_io<const BYTES: u32>(&mut self, address: u32) -> Option<u32> {
        if BYTES == 4 {
            let low = self.read_register(offset_of(address & !3))?;
            let high = self.read_register(offset_of(address | 2)).unwrap_or(0);
            return Some(u32::from(low) | u32::from(high) << 16);
        }
        let halfword = self.read_register(offset_of(address))?;
        Some(part_of::<BYTES>(halfword.into(), address & 1))
    }

    #[inline(always)]
    fn read_register(&mut self, offset: usize) -> Option<u16> {
        Some(match offset {
            ..SOUND => return self.ppu.read_register(offset),
            SOUND..DMA => {
                self.changes = 1;
                self.run_timers();
                return self.apu.read(offset, self.now);
            }
            DMA..0xE0 => return self.dma.read(offset - DMA),
            TIMERS..0x110 => self.read_timer(offset - TIMERS),
            KEYINPUT => self.interrupts.released_keys(),
            KEYCNT => self.interrupts.key_control,
            SERIAL..0x12C | 0x134..0x138 | 0x140..0x144 | 0x150..0x15C => {
                self.serial.read(offset - SERIAL)
            }
            IE => self.interrupts.enabled,
            IF => self.interrupts.requested,
            WAITCNT => self.waits.control,
            IME => self.interrupts.master.into(),
            POSTFLG => self.interrupts.has_booted.into(),
            0x206 | 0x20A | 0x302 => 0,
            MEMORY_CONTROL => self.waits.memory_control as u16,
            0x802 => (self.waits.memory_control >> 16) as u16,
            _ => return None,
        })
    }

    #[inline(never)]
    pub(super) fn write_io<const BYTES: u32>(&mut self, address: u32, value: u32) {
        let offset = offset_of(address & !(BYTES - 1));
        // The picture's registers move no event, and the rest may.
        if offset >= SOUND {
            self.run_timers();
        }
        if BYTES == 1 {
            let shift = address % 2 * 8;
            self.write_register(offset, (value as u16) << shift, 0xFF << shift);
        } else {
            self.write_register(offset, value as u16, 0xFFFF);
        }
        if BYTES == 4 {
            self.write_register(offset + 2, (value >> 16) as u16, 0xFFFF);
        }
        if offset >= SOUND {
            self.plan_timers();
            self.schedule();
        }
    }

    /// Only the bits of `mask` are written.
    fn write_register(&mut self, offset: usize, value: u16, mask: u16) {
        let onto = |old: u16| old & !mask | value & mask;
        let interrupts = &mut self.interrupts;
        match offset {
            ..SOUND => self.ppu.write_register(offset, value, mask),
            SOUND..DMA => self.apu.write(offset, value, mask, self.now),
            DMA..0xE0 => self.write_dma(offset - DMA, value, mask),
            TIMERS..0x110 => self.write_timer(offset - TIMERS, value, mask),
            KEYCNT => {
                interrupts.key_control = onto(interrupts.key_control) & 0xC3FF;
                interrupts.check_keys(self.now);
            }
            SERIAL..0x15C => self.serial.write(offset - SERIAL, value, mask, self.now),
            IE => interrupts.enable(onto(interrupts.enabled), self.now),
            IF => interrupts.requested &= !(value & mask),
            WAITCNT => {
                let control = onto(self.waits.control) & 0x5FFF;
                if control != self.waits.control {
                    self.waits.control = control;
                    self.waits.tabulate();
                    self.prefetch = Prefetch::STOPPED;
                }
            }
            IME => interrupts.set_master(onto(interrupts.master.into()) & 1 != 0, self.now),
            // These two take no notice of code outside the BIOS.
            POSTFLG if self.is_in_bios => {
                interrupts.has_booted |= value & mask & 1 != 0;
                if mask >> 8 != 0 {
                    interrupts.halt(value >> 15 != 0);
                }
            }
            MEMORY_CONTROL | 0x802 => {
                let shift = offset % 4 * 8;
                let mask = u32::from(mask) << shift & 0xFF00_002F;
                let control = &mut self.waits.memory_control;
                *control = *control & !mask | u32::from(value) << shift & mask;
                self.waits.tabulate();
            }
            _ => {}
        }
    }
}
