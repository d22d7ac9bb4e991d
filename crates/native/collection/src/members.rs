//! A path may lead into an archive, as `games.7z/Game.sfc` does.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use moments_console::{Rom, RomError, is_archive, visit_files};
use moments_library::files;

use crate::error::{CollectionError, Result};

/// The archive that a path leads into, if it does.
fn archive_of(path: &Path) -> Option<&Path> {
    let file = path.ancestors().find(|path| path.exists())?;
    (file != path && file.is_file()).then_some(file)
}

/// The path of an archive's member, whatever it calls itself.
pub(crate) fn member_path(archive: &Path, member: &str) -> PathBuf {
    let parts = member
        .split(['/', '\\'])
        .filter(|part| !["", ".", ".."].contains(part));
    parts.fold(archive.into(), |path, part| path.join(part))
}

/// Where a file lies, or would if its archive were unpacked.
pub(crate) fn unpacked_path(path: &Path) -> PathBuf {
    archive_of(path).map_or(path.into(), |archive| {
        archive.with_file_name(path.file_name().unwrap_or_default())
    })
}

/// A pipe is not looked into, as it can be read only once.
pub(crate) fn begins_as_archive(path: &Path) -> bool {
    let mut start = [0; 6];
    let read = |mut file: File| file.read_exact(&mut start);
    path.is_file() && File::open(path).and_then(read).is_ok() && is_archive(&start)
}

/// The bytes of a file, or of an archive's member.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let Some(archive) = archive_of(path) else {
        let limit = if begins_as_archive(path) {
            Rom::MAX_ARCHIVE_BYTES
        } else {
            Rom::MAX_BYTES
        };
        return Ok(files::read_limited(path, limit)?);
    };
    let mut found = None;
    let visited = visit_files(&read(archive)?, |name, bytes| {
        found = name
            .filter(|name| member_path(archive, name) == path)
            .map(|_| bytes.to_vec());
        found.is_none()
    });
    visited.map_err(blame(archive))?;
    found.ok_or_else(|| CollectionError::NoMember(path.into()))
}

pub(crate) fn blame(path: &Path) -> impl FnOnce(RomError) -> CollectionError {
    move |cause| CollectionError::Rom {
        path: path.into(),
        cause,
    }
}
