//! The files in a .zip, a .7z or a .gz.

use std::io::{Cursor, Read};

use flate2::read::MultiGzDecoder;
use sevenz_rust2::{ArchiveReader, Password};
use zip::ZipArchive;

use crate::error::{MAX_ARCHIVE_BYTES, MAX_MEMBERS, MAX_ROM_BYTES, MAX_UNPACKED, RomError};

/// The endings of archives' names.
pub(crate) const EXTENSIONS: [&str; 3] = ["zip", "7z", "gz"];
const ZIP: &[u8] = b"PK\x03\x04";
const SEVEN_ZIP: &[u8] = b"7z\xBC\xAF\x27\x1C";
const GZIP: &[u8] = b"\x1F\x8B\x08";
/// For a .7z's dictionary. 7-Zip's strongest setting takes half of this.
const MAX_MEMORY_KIB: usize = 512 << 10;

/// Whether a file that begins with these bytes is an archive.
pub fn is_archive(file: &[u8]) -> bool {
    [ZIP, SEVEN_ZIP, GZIP]
        .iter()
        .any(|magic| file.starts_with(magic))
}

/// Gives `visit` each member of an archive with its path, until it answers `false`. Any other file
/// is given itself, with no path. A member is cut short just past the size of the largest ROM.
pub fn visit_files(
    file: &[u8],
    mut visit: impl FnMut(Option<&str>, &[u8]) -> bool,
) -> Result<(), RomError> {
    if !is_archive(file) {
        visit(None, file);
        return Ok(());
    }
    if file.len() > MAX_ARCHIVE_BYTES {
        return Err(RomError::ArchiveTooLarge);
    }
    let mut bytes = Vec::new();
    let mut unpack = |path: Option<&str>, member: &mut dyn Read, size: u64| {
        bytes.clear();
        member
            .take(size.min(MAX_ROM_BYTES as u64) + 1)
            .read_to_end(&mut bytes)?;
        // macOS stores each file's metadata beside it under such a name.
        let is_metadata = path.is_some_and(|path| path.starts_with("._") || path.contains("/._"));
        Ok::<_, std::io::Error>(is_metadata || visit(path, &bytes))
    };
    if file.starts_with(GZIP) {
        unpack(None, &mut MultiGzDecoder::new(file), u64::MAX).map_err(unreadable)?;
    } else if file.starts_with(ZIP) {
        let mut zip = ZipArchive::new(Cursor::new(file)).map_err(unreadable)?;
        let size_of = |index| {
            zip.clone()
                .by_index_raw(index)
                .map_or(0, |member| member.size())
        };
        check_limits((0..zip.len()).map(size_of))?;
        for index in 0..zip.len() {
            let mut member = zip.by_index(index).map_err(unreadable)?;
            let (path, size) = (
                String::from_utf8_lossy(member.name_raw()).into_owned(),
                member.size(),
            );
            if !unpack(Some(&path), &mut member, size).map_err(unreadable)? {
                break;
            }
        }
    } else {
        let reader = ArchiveReader::new_with_memory_limit(
            Cursor::new(file),
            Password::empty(),
            MAX_MEMORY_KIB,
        );
        let mut reader = reader.map_err(unreadable_7z)?;
        check_limits(reader.archive().files.iter().map(|member| member.size))?;
        reader.set_thread_count(1);
        let mut goes_on = true;
        let read = reader.for_each_entries(|member, content| {
            goes_on = goes_on && unpack(Some(&member.name), content, member.size)?;
            // Members are compressed together, so the next begins only where this one ends.
            if goes_on {
                std::io::copy(content, &mut std::io::sink())?;
            }
            Ok(goes_on)
        });
        read.map_err(unreadable_7z)?;
    }
    Ok(())
}

fn check_limits(sizes: impl ExactSizeIterator<Item = u64>) -> Result<(), RomError> {
    match sizes.len() <= MAX_MEMBERS && sizes.fold(0, u64::saturating_add) <= MAX_UNPACKED {
        true => Ok(()),
        false => Err(RomError::ArchiveTooLarge),
    }
}

/// The one game that `read` finds in a file or, if that is an archive, among its members. Copies of
/// a game count once.
pub(crate) fn only_game<Game: PartialEq>(
    file: &[u8],
    read: fn(&[u8]) -> Result<Game, RomError>,
) -> Result<Game, RomError> {
    let mut names = Vec::new();
    let (mut first, mut fault) = (None, RomError::NoRomInArchive);
    visit_files(file, |name, bytes| {
        match (read(bytes), name) {
            (Ok(game), _) if first.as_ref() == Some(&game) => {}
            (Ok(game), _) => {
                names.push(name.unwrap_or_default().to_owned());
                first.get_or_insert(game);
            }
            (Err(cause), None) => fault = cause,
            (Err(RomError::Empty | RomError::NotARom), _) => {}
            (Err(cause), Some(name)) => {
                let (name, cause) = (name.into(), cause.into());
                fault = RomError::InArchive { name, cause };
            }
        }
        true
    })?;
    match names.len() {
        0 | 1 => first.ok_or(fault),
        _ => Err(RomError::SeveralInArchive(names)),
    }
}

fn unreadable(cause: impl ToString) -> RomError {
    RomError::Archive(cause.to_string())
}

/// That crate's errors have no sentences of their own.
fn unreadable_7z(cause: sevenz_rust2::Error) -> RomError {
    use sevenz_rust2::Error;
    match cause {
        Error::Io(cause, _) => unreadable(cause),
        Error::PasswordRequired | Error::MaybeBadPassword(_) => unreadable("it has a password"),
        Error::UnsupportedCompressionMethod(name) => unreadable(format!("its method is {name}")),
        Error::MaxMemLimited { .. } => unreadable("it needs too much memory"),
        _ => unreadable("its contents do not match its headers"),
    }
}
