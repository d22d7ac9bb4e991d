//! Patches as they lie in a user's folders, and the hacks that they make.

use std::path::{Path, PathBuf};

use moments_console::{Hack, Patch, PatchError, Rom, visit_files};

use crate::error::{CollectionError, Result};
use crate::members::{self, member_path};
use crate::roms::{LoadedRom, stem_of};

/// A patch, and where it came from.
#[derive(Debug)]
pub struct LoadedPatch {
    /// Its file, or its place in an archive.
    pub path: PathBuf,
    pub(crate) patch: Patch,
}

fn blame(path: &Path) -> impl FnOnce(PatchError) -> CollectionError {
    move |cause| CollectionError::Patch {
        path: path.into(),
        cause,
    }
}

/// Whether a file's name says that it is a patch.
pub(crate) fn is_patch_path(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    (Patch::EXTENSIONS.iter()).any(|known| extension.eq_ignore_ascii_case(known))
}

/// The patch that a file is, or those that it holds, each of which may be damaged.
pub(crate) fn load_patches(path: &Path) -> Result<Vec<Result<LoadedPatch>>> {
    let mut patches = Vec::new();
    let visited = visit_files(&members::read(path)?, |name, bytes| {
        let path = name.map_or(path.into(), |name| member_path(path, name));
        match Patch::read(bytes) {
            Ok(patch) => patches.push(Ok(LoadedPatch { path, patch })),
            // A readme may begin with the word that an .ips does.
            Err(cause) if is_patch_path(&path) => patches.push(Err(blame(&path)(cause))),
            Err(_) => {}
        }
        true
    });
    visited.map_err(members::blame(path))?;
    Ok(patches)
}

/// Reads a patch by its content, or the only one in an archive.
pub fn load_patch(path: &Path) -> Result<LoadedPatch> {
    let mut patches = load_patches(path)?;
    match patches.len() {
        0 => {
            let fault = Patch::read(&members::read(path)?).err();
            Err(blame(path)(fault.unwrap_or(PatchError::NotAPatch)))
        }
        1 => patches.remove(0),
        _ => Err(CollectionError::SeveralPatches(
            patches.into_iter().flatten().map(|of| of.path).collect(),
        )),
    }
}

impl LoadedPatch {
    /// The hack that it makes of a game.
    pub fn apply(&self, LoadedRom { rom: base, stem }: &LoadedRom) -> Result<LoadedRom> {
        let made = || {
            let hack = Hack::new(base, stem, self.patch.clone())?;
            let rom = Rom::of(hack.make(base)?).map_err(PatchError::Result)?;
            Ok(rom.with_hack(Some(hack)))
        };
        let rom = made().map_err(blame(&self.path))?;
        if rom == *base {
            return Err(CollectionError::NeedlessPatch(self.path.clone()));
        }
        let own = stem_of(&self.path).to_string_lossy();
        let stem = match own.eq_ignore_ascii_case(stem) {
            true => format!("{own} (patched)"),
            false => own.into(),
        };
        Ok(LoadedRom { rom, stem })
    }
}
