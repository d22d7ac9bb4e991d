//! Why a user's file cannot be used.

use std::path::PathBuf;

use moments_console::{ConsoleError, PatchError, Platform, RomError};
use moments_library::LibraryError;
use moments_movie::MovieError;

use crate::skipped::Skipped;

pub(crate) type Result<T> = std::result::Result<T, CollectionError>;

/// Why a user's file cannot be used. A message names the file at fault.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CollectionError {
    /// A file cannot be read, or a profile does not fit its game.
    #[error(transparent)]
    File(#[from] LibraryError),
    /// A folder cannot be searched.
    #[error("{0}")]
    Folder(walkdir::Error),
    /// A file is not a game that can be run.
    #[error("{}: {cause}", path.display())]
    Rom {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: RomError,
    },
    /// A path leads into a file that has no such member.
    #[error("{}: there is no such file, and no archive has it", .0.display())]
    NoMember(PathBuf),
    /// A member of an archive cannot be copied.
    #[error("{}: it cannot be unpacked to the temporary folder: {cause}", path.display())]
    Unpacking {
        /// The member.
        path: PathBuf,
        /// Why not.
        cause: std::io::Error,
    },
    /// A patch cannot be read, or does not fit its game.
    #[error("{}: {cause}", path.display())]
    Patch {
        /// The patch.
        path: PathBuf,
        /// What is wrong with it.
        cause: PatchError,
    },
    /// A patch makes the game that it was given.
    #[error("{}: the patch changes nothing, so the ROM may have been patched already", .0.display())]
    NeedlessPatch(PathBuf),
    /// One patch was wanted, and an archive holds these.
    #[error(
        "the archive holds several patches; name one: {}",
        Vec::from_iter(.0.iter().map(|path| path.to_string_lossy())).join(", ")
    )]
    SeveralPatches(Vec<PathBuf>),
    /// It cannot be told which of the games a patch is for. The flag says if it names its base.
    #[error("{}: {}", .0.display(), no_base(*.1))]
    NoBase(PathBuf, bool),
    /// One saved game was given for several games.
    #[error("--save is of one game, and here are several")]
    SaveForSeveralGames,
    /// A saved game is not the size of the cartridge's RAM.
    #[error("{}: the saved game has {found} bytes, and {}", path.display(), match expected {
        0 => "this cartridge keeps none".into(),
        bytes => format!("this cartridge keeps {bytes}"),
    })]
    SaveSize {
        /// The saved game.
        path: PathBuf,
        /// Its size.
        found: usize,
        /// That of the RAM.
        expected: usize,
    },
    /// A file is no catalogue of dumps.
    #[error("{}: not a DAT file in No-Intro's XML: {cause}", path.display())]
    Dat {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A file is of a kind that is known and cannot be used.
    #[error("{0}")]
    Unreadable(Skipped),
    /// A folder was given for its games, and has none.
    #[error("{}: the folder holds no {} ROM", .0.display(), Platform::names())]
    NoRomInFolder(PathBuf),
    /// One profile was given for several games.
    #[error(
        "--profile describes one game; for several, put NAME.toml beside each NAME.{}",
        Platform::ALL[0].extensions[0]
    )]
    ProfileForSeveralGames,
    /// A movie cannot be read, or not be played on its ROM.
    #[error("{}: {cause}{}", path.display(), remedy(cause))]
    Movie {
        /// The movie.
        path: PathBuf,
        /// What is wrong with it.
        cause: MovieError,
    },
    /// A movie has nothing to play.
    #[error("{}: the movie has no frames", .0.display())]
    EmptyMovie(PathBuf),
    /// A folder was given for its movies, and has none.
    #[error("{}: the folder holds no movie", .0.display())]
    NoMovieInFolder(PathBuf),
    /// One movie was wanted, and a zip or folder holds more.
    #[error("{}: it holds {count} movies, and one is needed", path.display())]
    SeveralMovies {
        /// The zip or folder.
        path: PathBuf,
        /// How many it holds.
        count: usize,
    },
    /// The movie for a ROM was wanted, and a zip or folder holds several that fit.
    #[error("{}: {count} movies are for this ROM; name one, or use `moments add`", path.display())]
    SeveralMoviesForRom {
        /// The zip or folder.
        path: PathBuf,
        /// How many fit.
        count: usize,
    },
    /// A movie fits none of the games.
    #[error(
        "{}: none of the ROMs is the {platform} game that the movie was recorded on, \
         {recorded_on}; add it with its ROM alone and, if the hash differs, --ignore-movie-hash",
        path.display()
    )]
    NoRomForMovie {
        /// The movie.
        path: PathBuf,
        /// The console that it names.
        platform: String,
        /// The game that it names.
        recorded_on: String,
    },
    /// A movie has no hash, and there are several games.
    #[error(
        "{}: the movie names no ROM; put it beside its ROM under the same name, or add the two alone",
        .0.display()
    )]
    MovieNamesNoRom(PathBuf),
    /// The core has no such revision, or lacks the game's firmware.
    #[error(transparent)]
    Console(ConsoleError),
    /// A movie records another revision of the core than the chosen one.
    #[error(
        "{}: the movie was recorded on revision {recorded} of the core, and --revision asks for \
         {chosen}",
        path.display()
    )]
    OtherRevision {
        /// The movie.
        path: PathBuf,
        /// The revision that it records.
        recorded: u32,
        /// The one that was asked for.
        chosen: u32,
    },
    /// Every file that was given is at fault. The message has a line for each.
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
    NothingUsable(Vec<CollectionError>),
}

fn no_base(names_it: bool) -> &'static str {
    match names_it {
        true => "none of these ROMs is the one that the patch was made for",
        false => {
            "an .ips does not say which ROM it is for; give it with --patch, or name it after its ROM"
        }
    }
}

fn remedy(cause: &MovieError) -> &'static str {
    match cause {
        MovieError::WrongRom { .. } => "; if it is the right game, --ignore-movie-hash plays it",
        _ => "",
    }
}
