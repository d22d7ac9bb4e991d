//! Version 1, which knew no stages.

use moments_console::{Inputs, RomHash, Setup, StateHash};
use moments_stored::{Kind, Stored};
use serde::{Deserialize, Serialize};

use super::{Landmark, Shortcut};

#[derive(Serialize, Deserialize)]
pub struct MomentFile {
    title: String,
    source_name: String,
    rom: RomHash,
    setup: Setup,
    inputs: Inputs,
    state: StateHash,
    #[serde(with = "serde_bytes")]
    picture: Vec<u8>,
    landmark: Option<Landmark>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedMoment {
    file: MomentFile,
    shortcut: Option<Shortcut>,
}

impl Stored for MomentFile {
    const KIND: Kind = Kind {
        magic: *b"MMNT",
        version: 1,
        name: "moment",
        max_bytes: 32 << 20,
    };
}

impl Stored for SavedMoment {
    const KIND: Kind = Kind {
        magic: *b"MSAV",
        version: 1,
        name: "saved moment",
        max_bytes: 40 << 20,
    };
}

impl From<MomentFile> for super::MomentFile {
    fn from(old: MomentFile) -> Self {
        Self {
            title: old.title,
            source_name: old.source_name,
            rom: old.rom,
            setup: old.setup,
            inputs: old.inputs,
            state: old.state,
            picture: old.picture,
            landmark: old.landmark,
            stage: None,
        }
    }
}

impl From<SavedMoment> for super::SavedMoment {
    fn from(old: SavedMoment) -> Self {
        Self {
            file: old.file.into(),
            shortcut: old.shortcut,
        }
    }
}
