use std::fmt;

use image::RgbImage;
use serde::{Deserialize, Serialize};

use crate::{Access, FirmwareSlot, Input};

/// XXH3-128 of a console's architectural state, big-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StateHash(pub [u8; 16]);

impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

/// What a frame should produce. It never changes the emulated state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Output {
    /// Draw the frame.
    pub picture: bool,
    /// Mix its sound.
    pub sound: bool,
}

impl Output {
    /// Neither picture nor sound: the fastest.
    pub const NONE: Self = Self {
        picture: false,
        sound: false,
    };
    /// The picture alone.
    pub const PICTURE: Self = Self {
        picture: true,
        sound: false,
    };
    /// Picture and sound.
    pub const ALL: Self = Self {
        picture: true,
        sound: true,
    };
}

/// A deterministic console with a game in it.
pub trait Console: Send + 'static {
    /// Runs one frame.
    fn step(&mut self, input: &Input, output: Output);

    /// Runs one frame without output, and gives the offsets into work RAM that the CPU used, as an
    /// [`AccessLog`](crate::AccessLog) has them. A core that cannot tell gives none.
    fn step_noting_accesses(&mut self, input: &Input) -> Vec<(u32, Access)> {
        self.step(input, Output::NONE);
        Vec::new()
    }

    /// The last step's picture, if it asked for one, at the console's own size. Black at
    /// power-on. It is not part of a saved state.
    fn picture(&mut self) -> RgbImage;

    /// The last step's samples, if it asked for them: left, right, left, right.
    fn sound(&self) -> &[i16];

    /// Sample pairs a second.
    fn sample_rate(&self) -> u32;

    /// The RAM that a game keeps its variables in: the console's, and then a coprocessor's.
    fn work_ram(&self) -> &[u8];

    /// Work RAM, to write to.
    fn work_ram_mut(&mut self) -> &mut [u8];

    /// What the cartridge keeps saved games in, as other emulators write it to a file.
    fn cartridge_ram(&mut self) -> Vec<u8>;

    /// The offset into work RAM that the stack has grown down to, if the core tells.
    fn stack_pointer(&self) -> Option<usize> {
        None
    }

    /// The whole state, in the encoding that [`Console::state_encoding`] names.
    fn save_state(&mut self) -> Vec<u8>;

    /// Returns to a state that a console with the same ROM and setup saved.
    fn load_state(&mut self, state: &[u8]) -> Result<(), ConsoleError>;

    /// Names the layout of saved states, which may differ between releases.
    fn state_encoding(&self) -> &'static str;

    /// Identifies the state, equally in every release and on every machine.
    fn state_hash(&mut self) -> StateHash;
}

/// Why a console cannot be built or restored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ConsoleError {
    /// The setup comes from a later release, or is for another platform.
    #[error("this release cannot run the game on the core {0:?}")]
    UnknownCore(String),
    /// A revision was asked for that the core does not have.
    #[error("the core {core:?} has no revision {revision}; {}", revisions_up_to(*.newest))]
    UnknownRevision {
        /// The core's name.
        core: &'static str,
        /// The revision asked for.
        revision: u32,
        /// The last one that there is.
        newest: u32,
    },
    /// The core cannot emulate the cartridge or a device.
    #[error("{0}")]
    Unsupported(String),
    /// The cartridge has a chip whose program was not given.
    #[error(
        "the cartridge needs the {}, which Moments does not have: put {} beside the ROM, append it \
         to the ROM, or give it with --firmware",
        .0.name,
        .0.required_file.unwrap_or("its file")
    )]
    Firmware(FirmwareSlot),
    /// The bytes are not a state of this console.
    #[error("the saved state cannot be loaded: {0}")]
    State(String),
}

impl ConsoleError {
    /// [`Self::Unsupported`], from a core's own error.
    pub fn unsupported(cause: impl ToString) -> Self {
        Self::Unsupported(cause.to_string())
    }

    /// [`Self::State`], from a core's own error.
    pub fn state(cause: impl ToString) -> Self {
        Self::State(cause.to_string())
    }
}

fn revisions_up_to(newest: u32) -> String {
    match newest {
        1 => "this release has only revision 1".into(),
        _ => format!("this release has revisions 1 to {newest}"),
    }
}
