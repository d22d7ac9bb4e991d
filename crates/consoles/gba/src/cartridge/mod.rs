//! The cartridge: its ROM, the chip that keeps saved games, and its clock.

mod clock;
mod eeprom;
pub(crate) mod file;
mod flash;

use std::{ops::Range, sync::Arc};

use moments_emulator::registers;

use self::{clock::Clock, eeprom::Eeprom, flash::Flash};
use crate::bus::{part_of, region};

pub(crate) const MAX_ROM_BYTES: usize = 32 << 20;
/// The registers of the port that the clock is on, as offsets into the ROM.
const PORT: Range<u32> = 0xC4..0xCA;

/// The chip that keeps saved games.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Backup {
    /// The ROM does not say, so the program's first write will.
    Unknown,
    Sram,
    Flash,
    LargeFlash,
    Eeprom,
}

registers!(enum Backup: Unknown, Sram, Flash, LargeFlash, Eeprom);

impl Backup {
    /// The vendor's libraries leave their names in the ROM, at the start of a word.
    pub fn named_in(rom: &[u8]) -> Self {
        let names: [(&[u8], Self); 6] = [
            (b"EEPROM_V", Self::Eeprom),
            (b"SRAM_V", Self::Sram),
            (b"SRAM_F_V", Self::Sram),
            (b"FLASH_V", Self::Flash),
            (b"FLASH512_V", Self::Flash),
            (b"FLASH1M_V", Self::LargeFlash),
        ];
        let words = rom.as_chunks::<4>().0.iter().enumerate();
        let mut found = words
            .filter(|(_, word)| matches!(*word, b"EEPR" | b"SRAM" | b"FLAS"))
            .filter_map(|(at, _)| names.iter().find(|of| rom[at * 4..].starts_with(of.0)))
            .map(|of| of.1);
        match found.next() {
            Some(first) if found.all(|other| other == first) => first,
            _ => Self::Unknown,
        }
    }

    /// The most that it may hold.
    pub fn bytes(self) -> usize {
        match self {
            Self::Eeprom => 8 << 10,
            Self::Sram => 32 << 10,
            Self::Flash | Self::Unknown => 64 << 10,
            Self::LargeFlash => 128 << 10,
        }
    }
}

pub(crate) struct Cartridge {
    pub rom: Arc<[u8]>,
    backup: Backup,
    /// What the backup chip holds.
    pub saved: Vec<u8>,
    flash: Flash,
    eeprom: Eeprom,
    clock: Clock,
}

registers!(Cartridge: backup, flash, eeprom, clock);

impl Cartridge {
    pub fn new(rom: Arc<[u8]>) -> Self {
        let backup = Backup::named_in(&rom);
        Self {
            rom,
            backup,
            saved: vec![0xFF; backup.bytes()],
            flash: Flash::default(),
            eeprom: Eeprom::default(),
            clock: Clock::default(),
        }
    }

    /// The same cartridge in a console that has just been turned on, after this many cycles of use.
    pub fn taken_out(&self, now: u64) -> Self {
        Self {
            rom: self.rom.clone(),
            backup: self.backup,
            saved: self.saved.clone(),
            flash: Flash::default(),
            eeprom: Eeprom::default(),
            clock: self.clock.kept(now),
        }
    }

    /// As much of `saved` as the chip has, now that its kind may be known.
    pub fn save_file(&self) -> &[u8] {
        let bytes = match self.backup {
            Backup::Eeprom if !self.eeprom.is_large => 512,
            Backup::Sram if self.saved.iter().skip(32 << 10).any(|&byte| byte != 0xFF) => 64 << 10,
            backup => backup.bytes(),
        };
        &self.saved[..bytes.min(self.saved.len())]
    }

    /// Past the ROM's end, the address is still on the lines that it shares with the data.
    #[inline(always)]
    pub fn rom<const BYTES: u32>(&self, address: u32) -> u32 {
        let (offset, size) = (
            (address & !(BYTES - 1)) as usize % MAX_ROM_BYTES,
            BYTES as usize,
        );
        let mut word = [0; 4];
        match self.rom.get(offset..offset + size) {
            Some(bytes) => word[..size].copy_from_slice(bytes),
            None => return part_of::<BYTES>(self.last_word(offset & !3), address),
        }
        u32::from_le_bytes(word)
    }

    #[cold]
    fn last_word(&self, offset: usize) -> u32 {
        u32::from_le_bytes(std::array::from_fn(|byte| {
            let at = offset + byte;
            (self.rom.get(at).copied()).unwrap_or((at >> (1 + at % 2 * 8)) as u8)
        }))
    }

    #[inline(always)]
    pub fn is_plain_rom(&self, address: u32) -> bool {
        address >> 24 != region::LAST_ROM && !PORT.contains(&(address & 0x1FF_FFFF))
    }

    fn is_eeprom(&self, address: u32) -> bool {
        let first = if self.rom.len() > MAX_ROM_BYTES / 2 {
            0x0DFF_FF00
        } else {
            0x0D00_0000
        };
        self.backup == Backup::Eeprom && (first..0x0E00_0000).contains(&address)
    }

    /// DMA is about to write so many units. For an EEPROM, that tells its size.
    pub fn expect_stream(&mut self, address: u32, units: u32) {
        if address >> 24 == region::LAST_ROM
            && matches!(self.backup, Backup::Unknown | Backup::Eeprom)
            && self.eeprom.expect(units)
        {
            self.backup = Backup::Eeprom;
        }
    }

    /// The bus to SRAM and flash is one byte wide.
    #[inline(never)]
    pub fn read<const BYTES: u32>(&mut self, address: u32) -> u32 {
        if address >> 24 >= region::SRAM {
            let byte = match self.backup {
                Backup::Eeprom => 0xFF,
                Backup::Unknown | Backup::Sram => self.saved[self.sram_offset(address)],
                _ => self.flash.read(&self.saved, address as u16),
            };
            return part_of::<BYTES>(u32::from(byte) * 0x0101_0101, 0);
        }
        let offset = address & 0x1FF_FFFF;
        if self.is_eeprom(address) {
            self.eeprom.read(&self.saved).into()
        } else if PORT.contains(&offset) && self.clock.is_readable {
            let register = |offset: u32| u32::from(self.clock.read(offset - PORT.start));
            part_of::<BYTES>(register(offset & !3) | register(offset | 2) << 16, address)
        } else {
            self.rom::<BYTES>(address)
        }
    }

    fn sram_offset(&self, address: u32) -> usize {
        address as usize % self.saved.len().min(64 << 10)
    }

    #[inline(never)]
    pub fn write<const BYTES: u32>(&mut self, address: u32, value: u32, now: u64) {
        let offset = address & 0x1FF_FFFF & !(BYTES - 1);
        if address >> 24 >= region::SRAM {
            self.write_backup(address, (value >> (address % BYTES * 8)) as u8);
        } else if self.is_eeprom(address) {
            self.eeprom.write(&mut self.saved, value & 1 != 0);
        } else if PORT.contains(&offset) && BYTES > 1 {
            self.clock.write(offset - PORT.start, value as u8, now);
            if BYTES == 4 {
                (self.clock).write(offset - PORT.start + 2, (value >> 16) as u8, now);
            }
        }
    }

    fn write_backup(&mut self, address: u32, byte: u8) {
        if self.backup == Backup::Unknown {
            self.backup = match Flash::begins_command(address as u16, byte) {
                true => Backup::Flash,
                false => Backup::Sram,
            };
        }
        let offset = self.sram_offset(address);
        match self.backup {
            Backup::Eeprom => {}
            Backup::Unknown | Backup::Sram => self.saved[offset] = byte,
            _ => self.flash.write(&mut self.saved, address as u16, byte),
        }
    }
}
