//! A game that can be run.

use std::ops::Deref;

use moments_emulator::{Board, FirmwareSlot, Region};

use crate::{
    archive::only_game,
    dump::Dump,
    error::{MAX_ROM_BYTES, RomError},
    firmware::Firmware,
    platform::Platform,
};

/// A [`Dump`] that its console's core accepts. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Rom {
    dump: Dump,
    board: Board,
}

impl Rom {
    /// The limit on a ROM file or a zip.
    pub const MAX_BYTES: usize = MAX_ROM_BYTES;

    /// The endings of files that are meant as ROMs, in lower case.
    pub fn extensions() -> impl Iterator<Item = &'static str> + Clone {
        let own = Platform::ALL.iter().flat_map(|of| of.extensions);
        own.copied().chain(["zip"])
    }

    /// Reads a ROM file, or a zip that holds one, by content alone. This links every core.
    pub fn load(file: &[u8]) -> Result<Self, RomError> {
        only_game(file, |file| {
            let dump = Dump::load_unzipped(file)?;
            let board = (dump.platform().core().inspect)(dump.file())?;
            Ok(Self { dump, board })
        })
    }

    /// The region that the cartridge declares.
    pub fn region(&self) -> Region {
        self.board.region
    }

    /// The size of the RAM that the cartridge keeps saved games in.
    pub fn cartridge_ram_bytes(&self) -> usize {
        self.board.ram_bytes
    }

    /// Whether a saved game of so many bytes fills the cartridge's RAM, or a chip that it may have.
    pub fn takes_save_of(&self, bytes: usize) -> bool {
        bytes >= self.board.ram_bytes || self.board.smaller_rams.contains(&bytes)
    }

    /// The firmware that it can be given.
    pub fn firmware_slot(&self) -> Option<FirmwareSlot> {
        self.board.firmware
    }

    /// The slot that this firmware fits.
    pub fn slot_for(&self, firmware: &Firmware) -> Option<FirmwareSlot> {
        (self.board.firmware).filter(|slot| slot.bytes == firmware.bytes().len())
    }

    /// The same game, with as much of this firmware at hand as fits it.
    pub fn with_firmware(mut self, firmware: impl IntoIterator<Item = Firmware>) -> Self {
        for firmware in firmware {
            if self.slot_for(&firmware).is_some() {
                self.dump.add_firmware(firmware);
            }
        }
        self
    }
}

impl Deref for Rom {
    type Target = Dump;

    fn deref(&self) -> &Dump {
        &self.dump
    }
}

impl PartialEq for Rom {
    fn eq(&self, other: &Self) -> bool {
        self.dump == other.dump
    }
}
