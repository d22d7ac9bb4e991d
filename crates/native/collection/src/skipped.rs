//! The files of a folder that are passed over without being at fault, and why.

use std::fmt;
use std::path::{Path, PathBuf};

use moments_console::Platform;

use crate::{patches::is_patch_path, save};

const ARCHIVES: [&str; 11] = [
    "rar", "tgz", "bz2", "xz", "zst", "lz", "lzma", "lzh", "lha", "tar", "jma",
];
const OTHER_PATCHES: [&str; 3] = ["xdelta", "vcdiff", "ppf"];
const OTHER_ROMS: [&str; 14] = [
    "fds", "unf", "unif", "bs", "gb", "gbc", "nds", "n64", "z64", "sms", "gg", "gen", "smd", "pce",
];
const OTHER_MOVIES: [&str; 9] = [
    "fcm", "fm3", "fmv", "vmv", "mmo", "zmv", "bkm", "vbm", "gmv",
];

/// A file that was passed over.
#[derive(Debug)]
pub struct Skipped {
    /// The file.
    pub path: PathBuf,
    /// Why.
    pub reason: SkipReason,
}

/// Why a file is passed over.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SkipReason {
    /// An archive with this ending.
    #[error("a .{0} archive cannot be read; unpack it, or make it a zip")]
    Archive(&'static str),
    /// A patch where a ROM is wanted.
    #[error("a patch is no ROM; give its ROM, and the patch with --patch")]
    Patch,
    /// A patch with this ending.
    #[error("a .{0} patch cannot be read; patch its ROM first, and add the result")]
    OtherPatch(&'static str),
    /// A saved game that nobody asked for.
    #[error("a saved game is used only if --save names it")]
    SavedGame,
    /// A game with this ending.
    #[error("a .{} file is no {} cartridge that can be run", .0, Platform::names())]
    OtherRom(&'static str),
    /// A movie with this ending.
    #[error("a .{0} movie cannot be read; convert it to .bk2")]
    OtherMovie(&'static str),
    /// A profile without a game.
    #[error("no ROM that is added has this profile's name and folder")]
    LoneProfile,
    /// A second file of the game in this one.
    #[error("the same game as {}", .0.display())]
    Copy(PathBuf),
    /// Movies in the zip that a game came from.
    #[error("the movies beside the ROM in this zip are played only if --movie names it")]
    MoviesWithRom,
    /// An archive, or another file that might have held games, patches or movies.
    #[error("it holds no {} ROM, no patch and no movie", Platform::names())]
    NothingWithin,
    /// A file that is not named as a ROM or a movie, and has this fault if it is meant as one.
    #[error("{0}")]
    Unusable(String),
    /// Anything else, such as a readme or a picture.
    #[error("neither a ROM, a movie nor a profile")]
    Unrelated,
}

impl SkipReason {
    /// What a file's ending tells, if that is of a kind which people expect to work.
    pub(crate) fn by_name(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let among = |known: &[&'static str]| {
            (known.iter().copied()).find(|known| extension.eq_ignore_ascii_case(known))
        };
        (among(&ARCHIVES).map(Self::Archive))
            .or(is_patch_path(path).then_some(Self::Patch))
            .or(among(&OTHER_PATCHES).map(Self::OtherPatch))
            .or(among(&save::EXTENSIONS).map(|_| Self::SavedGame))
            .or(among(&OTHER_ROMS).map(Self::OtherRom))
            .or(among(&OTHER_MOVIES).map(Self::OtherMovie))
    }
}

impl Skipped {
    /// Whether its owner may have expected it to be used.
    pub fn is_notable(&self) -> bool {
        !matches!(self.reason, SkipReason::Unrelated)
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.reason)
    }
}
