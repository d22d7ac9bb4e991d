//! The files that hold what a tree does not: pictures, work RAM and keyframes.
//!
//! A pack covers a fixed range of moment numbers, so a corpus's files do not depend on when its
//! crawl was stopped and resumed.

mod v1;

use std::{
    ops::{DerefMut, Range},
    path::{Path, PathBuf},
};

use moments_console::Console;
use moments_replay::{Replay, ReplayError, Script};
use moments_site::PicturePack;
use moments_stored::{Invalid, Kind, Stored, Upgrade};
use moments_tree::{Keyframe, MomentNumber, MomentTree};
use serde::{Deserialize, Serialize};

use crate::{Result, delta::Deltas, files};

pub(crate) const MOMENTS: u32 = 128;

/// The ranges that packs cover in a corpus of `count` moments.
pub(crate) fn ranges(count: u32) -> Vec<Range<u32>> {
    (0..count)
        .step_by(MOMENTS as usize)
        .map(|first| first..count.min(first + MOMENTS))
        .collect()
}

pub(crate) trait Pack: Stored {
    const STEM: &str;

    /// The file in a corpus's folder that covers `number`.
    fn path(dir: &Path, number: MomentNumber) -> PathBuf {
        dir.join(format!("{}-{:05}.bin", Self::STEM, number.0 / MOMENTS))
    }

    fn read(dir: &Path, number: MomentNumber) -> Result<Self> {
        files::read(&Self::path(dir, number))
    }

    fn write(&self, dir: &Path, number: MomentNumber) -> Result<()> {
        files::write(&Self::path(dir, number), self)
    }
}

impl Pack for PicturePack {
    const STEM: &str = "pictures";
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct RamPack(pub Deltas);

impl Stored for RamPack {
    const KIND: Kind = Kind {
        magic: *b"MRAM",
        version: 2,
        name: "RAM pack",
        max_bytes: 64 << 20,
    };

    const UPGRADE: Option<Upgrade<Self>> = Some(Upgrade::from::<v1::RamPack>());

    fn validate(&self) -> std::result::Result<(), Invalid> {
        self.0.validate()
    }
}

impl Pack for RamPack {
    const STEM: &str = "ram";
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct StatePack {
    pub encoding: String,
    pub states: Deltas,
}

impl Stored for StatePack {
    const KIND: Kind = Kind {
        magic: *b"MKFS",
        version: 2,
        name: "keyframe pack",
        max_bytes: 128 << 20,
    };

    const UPGRADE: Option<Upgrade<Self>> = Some(Upgrade::from::<v1::StatePack>());

    fn validate(&self) -> std::result::Result<(), Invalid> {
        self.states.validate()
    }
}

impl Pack for StatePack {
    const STEM: &str = "keyframes";
}

impl StatePack {
    pub(crate) fn new(encoding: &str) -> Self {
        Self {
            encoding: encoding.into(),
            states: Deltas::default(),
        }
    }

    pub(crate) fn keyframe(&self, number: MomentNumber, encoding: &str) -> Option<Keyframe> {
        let state = self
            .states
            .get(number)
            .filter(|_| self.encoding == encoding)?;
        Some(Keyframe { number, state })
    }
}

/// Takes a console from power-on to `target`, by way of the first of `starts` that has a sound
/// keyframe. Keyframes are a cache, so a missing, damaged or outdated one only makes the way longer.
pub(crate) fn replay(
    tree: &MomentTree,
    console: &mut dyn Console,
    starts: impl Iterator<Item = MomentNumber>,
    target: MomentNumber,
    keyframe: impl Fn(MomentNumber) -> Option<Keyframe>,
) -> std::result::Result<(), ReplayError> {
    let script = Script::through(tree, target)?;
    let mut replay = Replay::new(console, &script)?;
    jump(&mut replay, &script, tree, starts, keyframe);
    replay.seek(&script, script.end())
}

/// Takes a replay to the first of `starts` that has a sound keyframe, if any has.
pub(crate) fn jump(
    replay: &mut Replay<impl DerefMut<Target = dyn Console>>,
    script: &Script,
    tree: &MomentTree,
    starts: impl Iterator<Item = MomentNumber>,
    keyframe: impl Fn(MomentNumber) -> Option<Keyframe>,
) {
    let keyframes = (starts.filter(|start| tree.wants_keyframe(*start))).filter_map(keyframe);
    for Keyframe { number, state } in keyframes {
        let frame = tree.moments()[number.index()].frame;
        if replay.jump(script, frame, &state).is_ok() {
            break;
        }
    }
}
