//! The folder of content-hashed search files. A library's has no bundles.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use moments_index::SearchIndex;
use moments_library::{HashedFolder, Library, LibraryError, files};
use moments_stored::{Address, Part, Stored, decode, encode};
use moments_text::TextIndex;

use crate::Result;

pub(crate) const ROOT: &str = "root.bin";
pub(crate) const PENDING: &str = "pending.bin";

/// A library's search files. Other crates can only read them.
pub struct Store {
    folder: HashedFolder,
}

impl Store {
    /// The search files of a library, which need not have any yet.
    pub fn of(library: &Library) -> Self {
        Self {
            folder: HashedFolder::new(&library.index_dir()),
        }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.dir().join(name)
    }

    /// [`ROOT`] or [`PENDING`], if it exists.
    pub(crate) fn index(&self, name: &str) -> Result<Option<SearchIndex>> {
        let advised = |error: LibraryError| error.advising("`moments verify` rebuilds it");
        Ok(files::read_optional(&self.path(name)).map_err(advised)?)
    }

    /// The root, unless nothing is indexed yet.
    pub fn optional_root(&self) -> Result<Option<SearchIndex>> {
        self.index(ROOT)
    }

    /// The root, which must exist.
    pub fn root(&self) -> Result<SearchIndex> {
        let cause = "nothing is indexed yet; run `moments index`";
        let absent = || LibraryError::new(self.folder.dir(), cause).into();
        self.index(ROOT)?.ok_or_else(absent)
    }

    pub(crate) fn set_index(&self, name: &str, index: &SearchIndex) -> Result<()> {
        self.folder.sync()?;
        Ok(files::write(&self.path(name), index)?)
    }

    pub(crate) fn remove(&self, name: &str) -> Result<()> {
        let path = self.path(name);
        if path.exists() {
            fs::remove_file(&path).map_err(|cause| LibraryError::new(&path, cause))?;
        }
        Ok(())
    }

    /// A file's bytes, checked against its name.
    pub fn bytes(&self, part: impl Into<Part>) -> Result<Vec<u8>> {
        Ok(self.folder.get(part.into().file)?)
    }

    /// A file, checked and decoded.
    pub fn get<T: Stored>(&self, part: impl Into<Part>) -> Result<T> {
        let part = part.into();
        Ok(decode(&self.bytes(part)?)
            .map_err(|cause| LibraryError::new(&self.folder.path(part.file), cause))?)
    }

    pub(crate) fn put<T: Stored>(&self, value: &T) -> Result<Part> {
        Ok(self.put_bytes(&encode(value))?.into())
    }

    pub(crate) fn put_bytes(&self, file: &[u8]) -> Result<Address> {
        Ok(self.folder.put(file)?)
    }

    /// The root of an index's text, and all that it leads to.
    pub fn text_files(&self, index: &SearchIndex) -> Result<Vec<Address>> {
        let Some(root) = index.text else {
            return Ok(Vec::new());
        };
        Ok(self.get::<TextIndex>(root)?.files().chain([root]).collect())
    }

    /// Copies files from another library.
    pub(crate) fn copy(&self, from: &Self, files: impl IntoIterator<Item = Address>) -> Result<()> {
        for file in files {
            self.folder.put(&from.bytes(file)?)?;
        }
        Ok(())
    }

    /// Deletes the hashed files that an index does not lead to.
    pub(crate) fn remove_unused(&self, index: &SearchIndex) -> Result<()> {
        let mut kept = BTreeSet::from([index.model]);
        kept.extend(self.text_files(index)?);
        for game in &index.games {
            kept.insert(game.memory_model.file);
            for corpus in &game.corpora {
                // A damaged directory may lead to any file, so all stay until `verify` has run.
                let Ok(directory) = self.get(corpus.directory) else {
                    return Ok(());
                };
                kept.extend(corpus.files(&directory));
            }
        }
        Ok(self.folder.retain(&kept)?)
    }
}
