//! Which game is each patch for?

use std::mem;
use std::path::Path;
use std::sync::Arc;

use super::{Collection, unusable};
use crate::error::{CollectionError, Result};
use crate::members::unpacked_path;
use crate::patches::{LoadedPatch, load_patch};
use crate::roms::{RomSource, stem_of};

impl Collection {
    /// Adds a hack for each patch in the folders, beside its base.
    pub(super) fn take_loose_patches(&mut self) -> Result<()> {
        let patches = mem::take(&mut self.loose_patches);
        let bases = self.bases_of(&patches)?;
        for (patch, base) in patches.into_iter().zip(bases) {
            let path = patch.path.clone();
            if let Err(error) = self.take_hack(patch, base) {
                self.skip(&path, unusable(&error, &path));
            }
        }
        Ok(())
    }

    /// Makes the hack of this patch the only game.
    pub(super) fn take_patch(&mut self, path: &Path) -> Result<()> {
        let patch = load_patch(path)?;
        let base = match &self.games[..] {
            [only] => Some(only.source.clone()),
            _ => self.bases_of(std::slice::from_ref(&patch))?.remove(0),
        };
        self.claim(path);
        self.games.clear();
        self.take_hack(patch, base)
    }

    fn take_hack(&mut self, patch: LoadedPatch, base: Option<RomSource>) -> Result<()> {
        let Some(mut source) = base else {
            return Err(CollectionError::NoBase(
                patch.path,
                patch.patch.names_its_base(),
            ));
        };
        source.patch = Some(Arc::new(patch));
        let rom = source.load()?.rom;
        self.take_rom(source, &rom)
    }

    /// The game that each patch names, with one ROM in memory at a time.
    fn bases_of(&self, patches: &[LoadedPatch]) -> Result<Vec<Option<RomSource>>> {
        let mut bases = Vec::from_iter(patches.iter().map(|patch| self.neighbour_of(patch)));
        let any_names_it = patches.iter().any(|of| of.patch.names_its_base());
        for game in self.games.iter().filter(|_| any_names_it) {
            let rom = game.source.load()?.rom;
            for (base, LoadedPatch { patch, .. }) in bases.iter_mut().zip(patches) {
                if patch.is_for(&rom) {
                    *base = Some(game.source.clone());
                }
            }
        }
        Ok(bases)
    }

    /// The game in a patch's folder whose name its own begins with, or else the only one there.
    fn neighbour_of(&self, patch: &LoadedPatch) -> Option<RomSource> {
        let own = unpacked_path(&patch.path);
        let name = |path: &Path| stem_of(path).as_encoded_bytes().to_ascii_lowercase();
        let sources = self.games.iter().map(|game| &game.source);
        let near =
            Vec::from_iter(sources.filter(|of| unpacked_path(&of.path).parent() == own.parent()));
        let is_named = |source: &&&RomSource| {
            let own = name(&own);
            let rest = own.strip_prefix(&name(&source.path)[..]);
            // "Game 2" is not named after "Game".
            rest.is_some_and(|rest| {
                !rest
                    .trim_ascii_start()
                    .first()
                    .is_some_and(u8::is_ascii_alphanumeric)
            })
        };
        let named = near
            .iter()
            .filter(is_named)
            .max_by_key(|source| name(&source.path).len());
        named
            .or(near.first().filter(|_| near.len() == 1))
            .map(|source| (*source).clone())
    }
}
