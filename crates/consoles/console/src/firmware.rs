//! A BIOS or a coprocessor's program, which a user gives beside a game.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::dump::DumpHash;

/// The bytes of one. Cloning is cheap.
#[derive(Clone, PartialEq, Eq)]
pub struct Firmware {
    hash: DumpHash,
    bytes: Arc<[u8]>,
}

impl Firmware {
    /// No chip holds more.
    pub const MAX_BYTES: usize = 1 << 20;

    /// Any bytes may be firmware. Only their number says what for. A DSP's is put in its usual form.
    pub fn new(file: &[u8]) -> Self {
        let bytes = &*moments_snes::usual_firmware(file);
        Self {
            hash: DumpHash::of(bytes),
            bytes: bytes.into(),
        }
    }

    /// Its SHA-256.
    pub fn hash(&self) -> DumpHash {
        self.hash
    }

    /// Its file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl fmt::Debug for Firmware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "firmware {}", self.hash)
    }
}

/// How a setup names its firmware. It never holds the bytes, because setups are published.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FirmwareId {
    /// What it is called, such as "GBA BIOS".
    pub name: String,
    /// Its SHA-256.
    pub hash: DumpHash,
}

impl fmt::Display for FirmwareId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the {} whose SHA-256 begins {:.12}",
            self.name, self.hash
        )
    }
}
