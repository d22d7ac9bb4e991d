//! The limits on ROM files, and why one is refused.

use moments_emulator::{CartridgeError, ConsoleError};

use crate::platform::Platform;

/// The largest cartridges hold this much.
pub(crate) const MAX_ROM_BYTES: usize = 32 << 20;
pub(crate) const MAX_MEMBERS: usize = 10_000;
pub(crate) const MAX_ARCHIVE_BYTES: usize = 512 << 20;
pub(crate) const MAX_UNPACKED: u64 = 1 << 30;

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
    /// An archive that cannot be read.
    #[error("the archive is damaged or unsupported: {0}")]
    Archive(String),
    /// An archive of far more than a shelf of games.
    #[error(
        "the archive is past the limit of {} MiB, {} members or {} MiB unpacked",
        MAX_ARCHIVE_BYTES >> 20,
        MAX_MEMBERS,
        MAX_UNPACKED >> 20
    )]
    ArchiveTooLarge,
    /// An archive of other things.
    #[error("the archive holds no {} ROM", Platform::names())]
    NoRomInArchive,
    /// An archive with more than one game, where one is wanted.
    #[error("the archive holds several games ({}); unpack it and choose one", .0.join(", "))]
    SeveralInArchive(Vec<String>),
    /// An archive whose only ROM is at fault.
    #[error("{name} in the archive: {cause}")]
    InArchive {
        /// The member's name.
        name: String,
        /// What is wrong with it.
        cause: Box<RomError>,
    },
}
