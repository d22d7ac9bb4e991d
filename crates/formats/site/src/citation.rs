//! What identifies one console state.

use serde::{Deserialize, Serialize};

/// What every form says of an altered state.
pub const ALTERED: &str = "altered by writing to RAM";

/// What a reader needs to find one console state again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Citation {
    /// The game's title.
    pub title: String,
    /// The console's name.
    pub platform: String,
    /// The state's place in words, such as `moment GAME/CORPUS/7`.
    pub place: String,
    /// Frames since power-on.
    pub frame: u32,
    /// The game's [`RomHash`](moments_console::RomHash), in hex.
    pub rom: String,
    /// The SHA-256 of its dump in hex, if the catalog has it or the ROM is at hand.
    pub dump_sha256: Option<String>,
    /// The emulator core's name.
    pub core: String,
    /// The core's revision.
    pub revision: u32,
    /// The other files that the console was given, each with its hash.
    pub given: Vec<String>,
    /// The state's hash in hex, or as much of it as is known.
    pub state: String,
    /// Whether the state was reached by writing to RAM.
    pub altered: bool,
}

impl Citation {
    /// The name and the value of the hash that best tells a reader which ROM it is.
    pub fn rom_hash(&self) -> (&'static str, &str) {
        match &self.dump_sha256 {
            Some(hash) => ("ROM SHA-256", hash),
            None => ("ROM hash without header or padding", &self.rom),
        }
    }

    /// The state's frame in words, and whether it is altered. It follows the game's title.
    pub fn frame_in_words(&self) -> String {
        match self.altered {
            true => format!("frame {}, {ALTERED}", self.frame),
            false => format!("frame {}", self.frame),
        }
    }

    /// The hashes and the core, by which a reader can check a replay.
    pub(crate) fn proof(&self) -> String {
        let Self {
            core,
            revision,
            state,
            ..
        } = self;
        let (kind, hash) = self.rom_hash();
        let given = String::from_iter(self.given.iter().map(|file| format!("{file}; ")));
        format!("State {state}; {kind} {hash}; {given}core {core}, revision {revision}")
    }
}
