//! Everything around the processor: the memory map, and the chips that are on it.

mod bulk;
mod dma;
mod events;
mod interrupts;
mod io;
mod serial;
mod timers;
mod timing;

use moments_emulator::{Access, AccessLog, registers};

use self::{
    dma::Dma,
    interrupts::Interrupts,
    serial::Serial,
    timers::Timers,
    timing::{Prefetch, WaitStates},
};
use crate::{
    apu::Apu,
    cartridge::Cartridge,
    memory::{Memory, replace, unit},
    ppu::Ppu,
};

pub(crate) const BIOS_BYTES: usize = 16 << 10;
pub(crate) const EWRAM_BYTES: usize = 256 << 10;
pub(crate) const IWRAM_BYTES: usize = 32 << 10;

/// The upper bytes of addresses.
pub(crate) mod region {
    pub const BIOS: u32 = 0;
    pub const EWRAM: u32 = 2;
    pub const IWRAM: u32 = 3;
    pub const IO: u32 = 4;
    pub const PALETTE: u32 = 5;
    pub const VRAM: u32 = 6;
    pub const OAM: u32 = 7;
    pub const ROM: u32 = 8;
    pub const LAST_ROM: u32 = 0xD;
    pub const SRAM: u32 = 0xE;
    pub const LAST_SRAM: u32 = 0xF;
}

pub(crate) struct Bus {
    /// Cycles of 2^-24 seconds since power-on.
    pub now: u64,
    /// When something next happens that is not the processor's doing.
    pub next_event: u64,
    /// From this time on the processor pauses after each instruction, and an access first catches
    /// up with events. It is never after `next_event`.
    pub stop_at: u64,
    /// Becomes nonzero when memory changes, or anything else that a waiting loop may depend on.
    pub changes: u32,
    pub frame_is_done: bool,
    /// Idle loops are skipped, and DMA copies in bulk. The tests show that this changes no state.
    pub takes_shortcuts: bool,
    /// The next fetch follows the last, with no other cycle between them.
    is_sequential: bool,
    pub is_in_bios: bool,
    /// The last word fetched from the BIOS, which is all that other code can read of it.
    pub bios_latch: u32,
    prefetch: Prefetch,
    waits: WaitStates,
    /// EWRAM, then IWRAM.
    pub ram: Memory<{ EWRAM_BYTES + IWRAM_BYTES }>,
    pub cartridge: Cartridge,
    pub bios: Memory<BIOS_BYTES>,
    pub interrupts: Interrupts,
    dma: Dma,
    timers: Timers,
    serial: Serial,
    pub ppu: Ppu,
    pub apu: Apu,
    pub accesses: Option<AccessLog>,
}

registers!(Bus: now, is_sequential, is_in_bios, bios_latch, prefetch, waits, cartridge, interrupts,
    dma, timers, serial, ppu, apu);

/// The bytes of a word that an access at `address` gets.
pub(crate) fn part_of<const BYTES: u32>(word: u32, address: u32) -> u32 {
    word >> ((address & 3 & !(BYTES - 1)) * 8) & u32::MAX >> (32 - BYTES * 8)
}

/// The offset into work RAM, for an address in either of its regions.
#[inline(always)]
pub(crate) fn ram_offset(address: u32) -> usize {
    match address >> 24 {
        region::EWRAM => address as usize % EWRAM_BYTES,
        _ => EWRAM_BYTES + address as usize % IWRAM_BYTES,
    }
}

impl Bus {
    pub fn new(cartridge: Cartridge, bios: Memory<BIOS_BYTES>) -> Self {
        Self {
            now: 0,
            next_event: 0,
            stop_at: 0,
            changes: 1,
            frame_is_done: false,
            takes_shortcuts: true,
            is_sequential: false,
            is_in_bios: true,
            bios_latch: 0,
            prefetch: Prefetch::STOPPED,
            waits: WaitStates::new(),
            ram: Memory::default(),
            cartridge,
            bios,
            interrupts: Interrupts::default(),
            dma: Dma::default(),
            timers: Timers::default(),
            serial: Serial::default(),
            ppu: Ppu::new(),
            apu: Apu::new(),
            accesses: None,
        }
    }

    /// The next fetch is at `target`.
    #[inline(always)]
    pub fn jump(&mut self, target: u32) {
        self.is_sequential = false;
        self.is_in_bios = target < BIOS_BYTES as u32;
    }

    /// Cycles in which the processor does not use the bus.
    #[inline(always)]
    pub fn wait(&mut self, cycles: u32) {
        self.now += u64::from(cycles);
        self.is_sequential = false;
    }

    #[inline(always)]
    pub fn fetch<const BYTES: u32>(&mut self, address: u32) -> u32 {
        let region = address >> 24;
        // ARM code is mostly in IWRAM, and Thumb code in the ROM.
        let op = if BYTES == 4 && region == region::IWRAM {
            self.fetch_from_iwram::<BYTES>(address)
        } else if matches!(region, region::ROM..=region::LAST_ROM) {
            self.spend_on_rom_fetch::<BYTES>(address);
            self.cartridge.rom::<BYTES>(address)
        } else if region == region::IWRAM {
            self.fetch_from_iwram::<BYTES>(address)
        } else if region == region::EWRAM {
            self.now += self.waits.cycles::<BYTES>(address, true);
            unit::<BYTES>(&*self.ram, ram_offset(address))
        } else {
            self.fetch_elsewhere::<BYTES>(address)
        };
        self.is_sequential = true;
        op
    }

    #[inline(always)]
    fn fetch_from_iwram<const BYTES: u32>(&mut self, address: u32) -> u32 {
        self.now += 1;
        unit::<BYTES>(&*self.ram, EWRAM_BYTES + address as usize % IWRAM_BYTES)
    }

    #[inline(never)]
    fn fetch_elsewhere<const BYTES: u32>(&mut self, address: u32) -> u32 {
        self.now += self.waits.cycles::<BYTES>(address, true);
        self.changes = 1;
        if address < BIOS_BYTES as u32 {
            self.bios_latch = unit::<4>(&*self.bios, address as usize);
            return part_of::<BYTES>(self.bios_latch, address);
        }
        self.load::<BYTES>(address).unwrap_or(0)
    }

    /// A read by the processor. It gets `None` where nothing answers.
    #[inline(always)]
    pub fn read<const BYTES: u32>(
        &mut self,
        address: u32,
        follows: bool,
        access: Access,
    ) -> Option<u32> {
        if address >> 24 == region::IWRAM && self.now < self.stop_at {
            self.wait(1);
            return Some(unit::<BYTES>(&*self.ram, ram_offset(address)));
        }
        self.read_slowly::<BYTES>(address, follows, access)
    }

    #[inline(never)]
    fn read_slowly<const BYTES: u32>(
        &mut self,
        address: u32,
        follows: bool,
        access: Access,
    ) -> Option<u32> {
        if self.now >= self.stop_at {
            self.before_access(address, BYTES, access);
        }
        self.spend_on_data::<BYTES>(address, follows);
        self.load::<BYTES>(address)
    }

    /// A write by the processor.
    #[inline(always)]
    pub fn write<const BYTES: u32>(&mut self, address: u32, value: u32, follows: bool) {
        if address >> 24 == region::IWRAM && self.now < self.stop_at {
            self.wait(1);
            self.changes |= replace::<BYTES>(&mut *self.ram, ram_offset(address), value);
        } else {
            self.write_slowly::<BYTES>(address, value, follows);
        }
    }

    #[inline(never)]
    fn write_slowly<const BYTES: u32>(&mut self, address: u32, value: u32, follows: bool) {
        if self.now >= self.stop_at {
            self.before_access(address, BYTES, Access::Write);
        }
        self.spend_on_data::<BYTES>(address, follows);
        self.store::<BYTES>(address, value);
    }

    #[cold]
    fn before_access(&mut self, address: u32, bytes: u32, access: Access) {
        self.catch_up();
        if let (Some(log), region::EWRAM | region::IWRAM) = (&mut self.accesses, address >> 24) {
            let first = ram_offset(address & !(bytes - 1));
            (first..first + bytes as usize).for_each(|offset| log.note(offset, access));
        }
    }

    /// A read that takes no time.
    #[inline(always)]
    pub fn load<const BYTES: u32>(&mut self, address: u32) -> Option<u32> {
        Some(match address >> 24 {
            region::EWRAM | region::IWRAM => unit::<BYTES>(&*self.ram, ram_offset(address)),
            region::IO => return self.read_io::<BYTES>(address),
            region::PALETTE..=region::OAM => self.ppu.read::<BYTES>(address),
            region::ROM..=region::LAST_ROM if self.cartridge.is_plain_rom(address) => {
                self.cartridge.rom::<BYTES>(address)
            }
            region::ROM..=region::LAST_SRAM => {
                self.changes = 1;
                self.cartridge.read::<BYTES>(address)
            }
            region::BIOS if address < BIOS_BYTES as u32 => match self.is_in_bios {
                true => unit::<BYTES>(&*self.bios, address as usize),
                false => part_of::<BYTES>(self.bios_latch, address),
            },
            _ => return None,
        })
    }

    /// A write that takes no time.
    #[inline(always)]
    pub fn store<const BYTES: u32>(&mut self, address: u32, value: u32) {
        self.changes |= match address >> 24 {
            region::EWRAM | region::IWRAM => {
                replace::<BYTES>(&mut *self.ram, ram_offset(address), value)
            }
            region::PALETTE..=region::OAM => self.ppu.write::<BYTES>(address, value),
            region::IO => {
                self.write_io::<BYTES>(address, value);
                1
            }
            region::ROM..=region::LAST_SRAM => {
                self.cartridge.write::<BYTES>(address, value, self.now);
                1
            }
            _ => 0,
        };
    }
}
