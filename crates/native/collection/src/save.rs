//! A saved game, as another emulator or a cartridge reader wrote it.

use std::path::{Path, PathBuf};

use moments_console::{CartridgeRam, Rom};
use moments_library::files;

use crate::error::{CollectionError, Result};

/// The endings of their names.
pub(crate) const EXTENSIONS: [&str; 2] = ["srm", "sav"];
const MAX_BYTES: usize = 1 << 20;
/// mGBA puts the state of a cartridge's clock after its RAM.
const CLOCK_BYTES: usize = 16;

/// The contents of a cartridge's RAM.
#[derive(Debug)]
pub struct SavedGame {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl SavedGame {
    /// Any bytes may be one.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self {
            path: path.into(),
            bytes: files::read_limited(path, MAX_BYTES)?,
        })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Fails if it is not of the cartridge's size. Some tools pad it or repeat it to a size of their own.
    pub fn ram_for(&self, rom: &Rom) -> Result<CartridgeRam> {
        let (found, expected) = (self.bytes.len(), rom.cartridge_ram_bytes());
        let bytes = &self.bytes[..found
            - if found % 512 == CLOCK_BYTES {
                CLOCK_BYTES
            } else {
                0
            }];
        let (own, rest) = bytes.split_at(bytes.len().min(expected));
        let is_filler = rest.iter().all(|byte| *byte == rest[0])
            || rest.iter().zip(own.iter().cycle()).all(|(a, b)| a == b);
        match expected > 0 && rom.takes_save_of(own.len()) && is_filler {
            true => Ok(CartridgeRam::new(own, expected)),
            false => Err(CollectionError::SaveSize {
                path: self.path.clone(),
                found,
                expected,
            }),
        }
    }
}
