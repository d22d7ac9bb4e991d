//! A game that can be run.

use std::{ops::Deref, sync::Arc};

use moments_emulator::{Board, FirmwareSlot, Region};

use crate::{
    archive::{self, only_game},
    dump::Dump,
    error::{MAX_ARCHIVE_BYTES, MAX_ROM_BYTES, RomError},
    firmware::Firmware,
    patch::Hack,
    platform::Platform,
};

/// A [`Dump`] that its console's core accepts. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Rom {
    dump: Dump,
    board: Board,
    hack: Option<Arc<Hack>>,
}

impl Rom {
    /// The limit on a ROM file.
    pub const MAX_BYTES: usize = MAX_ROM_BYTES;
    /// The limit on an archive.
    pub const MAX_ARCHIVE_BYTES: usize = MAX_ARCHIVE_BYTES;

    /// The endings of files that are meant as ROMs, in lower case.
    pub fn extensions() -> impl Iterator<Item = &'static str> + Clone {
        let own = Platform::ALL.iter().flat_map(|of| of.extensions);
        own.copied().chain(archive::EXTENSIONS)
    }

    /// Reads a ROM file, or an archive that holds one, by content alone. This links every core.
    pub fn load(file: &[u8]) -> Result<Self, RomError> {
        only_game(file, |file| Self::of(Dump::load_unpacked(file)?))
    }

    /// Fails if no revision of its console's core accepts it.
    pub fn of(dump: Dump) -> Result<Self, RomError> {
        let inspect = |revision| (dump.platform().core(revision).inspect)(dump.file());
        let board = inspect(u32::MAX).or_else(|refusal| inspect(1).or(Err(refusal)))?;
        Ok(Self {
            dump,
            board,
            hack: None,
        })
    }

    /// How it is made from another game, if that is known.
    pub fn hack(&self) -> Option<&Hack> {
        self.hack.as_deref()
    }

    /// The same game, known to be made in this way.
    pub fn with_hack(self, hack: Option<Hack>) -> Self {
        Self {
            hack: hack.map(Arc::new),
            ..self
        }
    }

    /// The same game, known to be for this region if its header names none but NTSC.
    pub fn with_region(mut self, region: Option<Region>) -> Self {
        let differs = |region: &Region| {
            self.platform().frame_rate(*region) != self.platform().frame_rate(Region::Ntsc)
        };
        if self.board.region == Region::Ntsc {
            self.board.region = region.filter(differs).unwrap_or(Region::Ntsc);
        }
        self
    }

    /// The region that the cartridge declares.
    pub fn region(&self) -> Region {
        self.board.region
    }

    /// The size of its work RAM, with that of any coprocessor.
    pub fn work_ram_bytes(&self) -> usize {
        self.platform().work_ram_bytes() + self.board.coprocessor_ram_bytes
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
