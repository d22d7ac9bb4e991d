//! ROMs and profiles as they lie in a user's folders.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use moments_console::{Dump, Region, Rom, RomError, visit_files};
use moments_library::{LibraryError, ProfileFile};
use tempfile::{NamedTempFile, TempPath};

use crate::error::{CollectionError, Result};
use crate::members::{self, member_path};
use crate::patches::LoadedPatch;
use crate::skipped::{SkipReason, Skipped};
use crate::{dat, firmware};

/// A game as it was given on the command line.
pub struct LoadedRom {
    /// The game.
    pub rom: Rom,
    /// The file's name without its extensions.
    pub stem: String,
}

/// Where a game is to be had. It is small, as a collection may hold gigabytes of ROMs.
#[derive(Clone)]
pub struct RomSource {
    /// The ROM's file, or its place in an archive of several. For a hack, that of its base.
    pub path: PathBuf,
    /// A copy of such a member, as reaching it may mean unpacking all before it.
    unpacked: Option<Arc<TempPath>>,
    /// What a DAT calls that ROM.
    pub proper_name: Option<String>,
    /// What makes the game of that ROM, if it is a hack.
    pub patch: Option<Arc<LoadedPatch>>,
}

impl RomSource {
    pub(crate) fn at(path: &Path) -> Self {
        Self {
            path: path.into(),
            unpacked: None,
            proper_name: None,
            patch: None,
        }
    }

    /// The file that is this game's own: a hack's patch, or else the ROM.
    pub fn own_path(&self) -> &Path {
        self.patch.as_ref().map_or(&self.path, |patch| &patch.path)
    }

    /// The region that its proper name implies. Many NES headers have none.
    pub fn region(&self) -> Option<Region> {
        dat::region_in(self.proper_name.as_ref()?)
    }

    /// The files beside it that hold the firmware which its game needs.
    pub fn firmware_files(&self, rom: &Rom) -> Vec<PathBuf> {
        firmware::beside(&self.path, rom).map_or_else(Vec::new, |(_, files)| files)
    }

    /// Reads the game, with any firmware that it needs and that lies beside it.
    pub fn load(&self) -> Result<LoadedRom> {
        let file = members::read(self.unpacked.as_deref().map_or(&self.path, |copy| copy))?;
        let rom = Rom::load(&file).map_err(|cause| refusal(&self.path, cause))?;
        let firmware = firmware::beside(&self.path, &rom).map(|(firmware, _)| firmware);
        let stem = || stem_of(&self.path).to_string_lossy().into_owned();
        let loaded = LoadedRom {
            rom: rom.with_firmware(firmware),
            stem: self.proper_name.clone().unwrap_or_else(stem),
        };
        let LoadedRom { rom, stem } = match &self.patch {
            Some(patch) => patch.apply(&loaded)?,
            None => loaded,
        };
        Ok(LoadedRom {
            rom: rom.with_region(self.region()),
            stem,
        })
    }
}

fn refusal(path: &Path, cause: RomError) -> CollectionError {
    let path = path.to_owned();
    match SkipReason::by_name(&path) {
        Some(reason) if cause == RomError::NotARom => {
            CollectionError::Unreadable(Skipped { path, reason })
        }
        _ => CollectionError::Rom { path, cause },
    }
}

/// Reads a ROM by its content.
pub fn load_rom(path: &Path) -> Result<LoadedRom> {
    RomSource::at(path).load()
}

/// Each member of an archive that is a game, or is meant as one and at fault.
pub(crate) fn unpack_games(archive: &Path) -> Result<Vec<Result<RomSource>>> {
    let mut games = Vec::new();
    let visited = visit_files(&members::read(archive)?, |name, bytes| {
        let path = member_path(archive, name.unwrap_or_default());
        let copy = || {
            let copy = NamedTempFile::new()?.into_temp_path();
            fs::write(&copy, bytes).map(|()| Arc::new(copy))
        };
        match Dump::load_unpacked(bytes) {
            Err(RomError::Empty | RomError::NotARom) if !is_rom_path(&path) => {}
            Err(cause) => games.push(Err(refusal(&path, cause))),
            Ok(_) => games.push(match copy() {
                Ok(copy) => Ok(RomSource {
                    unpacked: Some(copy),
                    ..RomSource::at(&path)
                }),
                Err(cause) => Err(CollectionError::Unpacking { path, cause }),
            }),
        }
        true
    });
    visited.map_err(members::blame(archive))?;
    Ok(games)
}

/// A file's name without its ending, or without both of `game.sfc.zip`.
pub(crate) fn stem_of(path: &Path) -> &OsStr {
    let stem = path.file_stem().unwrap_or_default();
    match Path::new(stem) {
        inner if is_rom_path(inner) => inner.file_stem().unwrap_or_default(),
        _ => stem,
    }
}

/// Whether a file's name says that it is a ROM.
pub(crate) fn is_rom_path(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    Rom::extensions().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Reads a profile and checks that it fits a game.
pub fn load_profile(path: &Path, rom: &Rom) -> Result<ProfileFile> {
    let profile = ProfileFile::read(path)?;
    let fits = profile.check(rom.platform());
    fits.map_err(|cause| LibraryError::new(path, cause))?;
    for variable in profile.profile_on(rom.platform()).variables {
        let fits = variable.check_within(rom.work_ram_bytes());
        fits.map_err(|cause| LibraryError::new(path, cause))?;
    }
    Ok(profile)
}
