//! The limits on ROM files, and why one is refused.

use moments_emulator::{CartridgeError, ConsoleError};

use crate::platform::Platform;

/// The largest cartridges hold this much.
pub(crate) const MAX_ROM_BYTES: usize = 32 << 20;
pub(crate) const MAX_MEMBERS: usize = 10_000;
pub(crate) const MAX_UNPACKED: u64 = 4 * MAX_ROM_BYTES as u64;

/// Why a file is not a game that can be run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RomError {
    /// No bytes at all.
    #[error("the file is empty")]
    Empty,
    /// Past [`Rom::MAX_BYTES`](crate::Rom::MAX_BYTES).
    #[error("the file is larger than {} MiB, the limit for a ROM", MAX_ROM_BYTES >> 20)]
    TooLarge,
    /// Some other kind of file.
    #[error("not a {} ROM: it has no cartridge header", Platform::names())]
    NotARom,
    /// A console's file that holds no whole game.
    #[error(transparent)]
    Cartridge(#[from] CartridgeError),
    /// A cartridge that its core refuses.
    #[error(transparent)]
    Core(#[from] ConsoleError),
    /// A zip that cannot be read.
    #[error("the zip is damaged or unsupported: {0}")]
    Zip(String),
    /// A zip of far more than a game and its papers.
    #[error(
        "the zip is past the limit of {} members or {} MiB unpacked",
        MAX_MEMBERS,
        MAX_UNPACKED >> 20
    )]
    ZipTooLarge,
    /// A zip of other things.
    #[error("the zip holds no {} ROM", Platform::names())]
    NoRomInZip,
    /// A zip with more than one game.
    #[error("the zip holds several games ({}); unpack it and choose one", .0.join(", "))]
    SeveralInZip(Vec<String>),
    /// A zip whose only ROM is at fault.
    #[error("{name} in the zip: {cause}")]
    InZip {
        /// The member's name.
        name: String,
        /// What is wrong with it.
        cause: Box<RomError>,
    },
}
