//! Why a movie cannot be read, played or written.

use moments_console::ConsoleError;

use crate::format::Format;
use crate::limits::{MAX_DEPTH, MAX_MEMBERS, MAX_MOVIE_BYTES, MAX_MOVIE_FRAMES};

/// Why a movie cannot be read, played or written. Messages read well after a file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MovieError {
    /// The file has no bytes.
    #[error("the file is empty")]
    Empty,
    /// The file is in none of the known formats.
    #[error("not a .bk2, .gbmv, .lsmv, .smv or .fm2 movie, nor an input log")]
    Unrecognised,
    /// The file is a zip that cannot be opened.
    #[error("the zip is damaged or truncated: {0}")]
    Zip(String),
    /// One movie was wanted and a zip holds more.
    #[error("the zip holds {0} movies, and one is needed")]
    Several(usize),
    /// The file starts as a movie and then breaks its format's rules.
    #[error("the {} is damaged: {cause}", format.noun())]
    Damaged {
        /// The format that the file claims.
        format: Format,
        /// What is wrong, and where.
        cause: String,
    },
    /// The file, or what it unpacks to, is past [`MAX_MOVIE_BYTES`].
    #[error("the movie is larger than the limit of {} MiB", MAX_MOVIE_BYTES >> 20)]
    TooLarge,
    /// Zips lie inside zips further than any real collection's do.
    #[error("zips are nested deeper than the limit of {MAX_DEPTH}")]
    TooDeep,
    /// A zip holds too many files.
    #[error("the zip holds more files than the limit of {MAX_MEMBERS}")]
    TooManyMembers,
    /// The movie is past [`MAX_MOVIE_FRAMES`].
    #[error("the movie is longer than the limit of {MAX_MOVIE_FRAMES} frames")]
    TooLong,
    /// A kind of movie that is known and cannot be used.
    #[error("{0}")]
    Unsupported(&'static str),
    /// The movie is for another console than the ROM.
    #[error("the movie is for another platform: it is for {movie}, and the ROM is for {rom}")]
    OtherPlatform {
        /// The movie's platform.
        movie: String,
        /// The ROM's platform.
        rom: String,
    },
    /// The movie names another ROM.
    #[error("wrong ROM: the movie was recorded on {recorded_on}, and this ROM's hash is {found}")]
    WrongRom {
        /// The game's name, if the movie gives it, and its hash.
        recorded_on: String,
        /// The same kind of hash of the ROM at hand.
        found: String,
    },
    /// A later release of Moments wrote the movie.
    #[error("the movie was recorded by a later release: {0}")]
    Revision(ConsoleError),
    /// Moments wrote the movie with firmware of this hash, which is not at hand.
    #[error("the movie needs the firmware whose SHA-256 is {0}; give it with --firmware")]
    Firmware(String),
    /// The movie starts from another emulator's save state.
    #[error("the movie starts from a save state; only movies from power-on can be played")]
    FromSaveState,
    /// The movie sets memory other than the cartridge's.
    #[error("the movie starts with preset console RAM; only cartridge RAM can be set at power-on")]
    FromPresetRam,
    /// The movie starts from a saved game that does not fit the cartridge.
    #[error("the movie starts from {found} bytes of saved RAM, and this cartridge has {expected}")]
    SaveSize {
        /// The size of the movie's saved RAM.
        found: usize,
        /// The size of the cartridge's.
        expected: usize,
    },
    /// The movie needs a controller that is not emulated.
    #[error(
        "the movie uses an unsupported device ({0}); only pads work, and multitaps and one mouse where the console has them"
    )]
    Device(String),
    /// The inputs to be written change memory directly.
    #[error("this moment is reached by writing to RAM, which a movie cannot record")]
    RamWrites,
}

impl Format {
    pub(crate) fn damaged(self, cause: impl Into<String>) -> MovieError {
        MovieError::Damaged {
            format: self,
            cause: cause.into(),
        }
    }
}
