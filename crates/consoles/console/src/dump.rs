//! Which game is in a file, whatever surrounds it? No core is needed to tell.

use std::{fmt, ops::Range, sync::Arc};

use moments_emulator::Cartridge;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    archive::only_game,
    error::{MAX_ROM_BYTES, RomError},
    firmware::Firmware,
    platform::Platform,
};

/// A game's identity: the SHA-256 of its ROM without header or padding. No other tool gives it, so
/// people are shown a [`DumpHash`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RomHash(pub [u8; 32]);

impl fmt::Display for RomHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

/// The SHA-256 of a game's ordinary dump, as `sha256sum` gives it for a clean file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DumpHash(pub [u8; 32]);

impl DumpHash {
    pub(crate) fn of(file: &[u8]) -> Self {
        Self(Sha256::digest(file).into())
    }
}

impl fmt::Display for DumpHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

/// A copy of a game. Copies of one game are equal, and cloning is cheap.
#[derive(Clone)]
pub struct Dump {
    platform: Platform,
    hash: RomHash,
    file: Arc<[u8]>,
    /// The file as it was found, if cleaning changed it.
    given: Option<Arc<[u8]>>,
    /// The part of `file` between header and padding.
    body: Range<usize>,
    firmware: Vec<Firmware>,
}

impl Dump {
    /// Reads a ROM file, or an archive that holds one, by content alone.
    pub fn load(file: &[u8]) -> Result<Self, RomError> {
        only_game(file, Self::load_unpacked)
    }

    /// Reads a file that is no archive, and puts an interleaved dump in order.
    pub fn load_unpacked(given: &[u8]) -> Result<Self, RomError> {
        let literal = Self::load_as_it_lies(given)?;
        match literal.platform.put_in_order(given) {
            Some(ordered) => Ok(Self {
                given: Some(given.into()),
                ..Self::load_as_it_lies(&ordered)?
            }),
            None => Ok(literal),
        }
    }

    /// Reads a file without reordering it, as a stored copy must be: a library may hold a dump that
    /// was crawled while it was still interleaved.
    pub fn load_as_it_lies(given: &[u8]) -> Result<Self, RomError> {
        if given.is_empty() {
            return Err(RomError::Empty);
        }
        if given.len() > MAX_ROM_BYTES {
            return Err(RomError::TooLarge);
        }
        let with_signature = Platform::ALL.iter().filter(|of| of.has_signature);
        let without = Platform::ALL.iter().filter(|of| !of.has_signature);
        for &platform in with_signature.chain(without) {
            if let Some(Cartridge {
                file,
                body,
                firmware,
            }) = platform.detect(given)?
            {
                return Ok(Self {
                    platform,
                    hash: RomHash(Sha256::digest(&file[body.clone()]).into()),
                    given: (*file != *given).then(|| given.into()),
                    file: file.into(),
                    body,
                    firmware: Vec::from_iter(firmware.map(Firmware::new)),
                });
            }
        }
        Err(RomError::NotARom)
    }

    /// The console that it is for.
    pub fn platform(&self) -> Platform {
        self.platform
    }

    /// The game's identity.
    pub fn hash(&self) -> RomHash {
        self.hash
    }

    /// The SHA-256 of [`Self::file`]. It differs between copies of one game whose iNES headers do.
    pub fn sha256(&self) -> DumpHash {
        DumpHash::of(&self.file)
    }

    /// The bytes that every copy of this game shares: no header and no padding.
    pub fn body(&self) -> &[u8] {
        &self.file[self.body.clone()]
    }

    /// A clean file of the game: unpacked, with no copier header. It keeps a header that the core
    /// needs.
    pub fn file(&self) -> &[u8] {
        &self.file
    }

    /// The file as it was found, unpacked: with a copier's header, padding or a tool's signature.
    pub fn given(&self) -> &[u8] {
        self.given.as_ref().unwrap_or(&self.file)
    }

    /// The contents of the cartridge's chips: the file without any header.
    pub fn headerless(&self) -> &[u8] {
        &self.file[self.body.start..]
    }

    /// The firmware that is at hand for it. A setup says which is used, if any.
    pub fn firmware(&self) -> &[Firmware] {
        &self.firmware
    }

    /// Puts more firmware at hand.
    pub fn add_firmware(&mut self, firmware: Firmware) {
        if !self.firmware.contains(&firmware) {
            self.firmware.push(firmware);
        }
    }

    pub(crate) fn shared_file(&self) -> Arc<[u8]> {
        self.file.clone()
    }

    /// What the file has before and after the body.
    pub(crate) fn margins(&self) -> (&[u8], &[u8]) {
        (&self.file[..self.body.start], &self.file[self.body.end..])
    }
}

impl PartialEq for Dump {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl fmt::Debug for Dump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ROM {}", self.platform, self.hash)
    }
}
