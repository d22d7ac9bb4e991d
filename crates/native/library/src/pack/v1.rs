//! The packs as version 1 stored them, with every memory XORed with the first.

use moments_stored::{Kind, Stored};
use moments_tree::MomentNumber;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::delta::{Deltas, Entry};

/// Each with its length.
type Memories = Vec<(MomentNumber, u32, ByteBuf)>;

#[derive(Serialize, Deserialize)]
pub(super) struct RamPack(Memories);

#[derive(Serialize, Deserialize)]
pub(super) struct StatePack {
    encoding: String,
    states: Memories,
}

impl Stored for RamPack {
    const KIND: Kind = Kind {
        magic: *b"MRAM",
        version: 1,
        name: "RAM pack",
        max_bytes: 64 << 20,
    };
}

impl Stored for StatePack {
    const KIND: Kind = Kind {
        magic: *b"MKFS",
        version: 1,
        name: "keyframe pack",
        max_bytes: 128 << 20,
    };
}

fn upgrade(memories: Memories) -> Deltas {
    let entry = |(index, (number, length, packed))| {
        Entry::new(number, length, (index > 0).then_some(0), packed)
    };
    memories.into_iter().enumerate().map(entry).collect()
}

impl From<RamPack> for super::RamPack {
    fn from(pack: RamPack) -> Self {
        Self(upgrade(pack.0))
    }
}

impl From<StatePack> for super::StatePack {
    fn from(StatePack { encoding, states }: StatePack) -> Self {
        Self {
            encoding,
            states: upgrade(states),
        }
    }
}
