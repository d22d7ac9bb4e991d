//! Telling formats apart, and finding the movies in a zip.

use crate::archive::Archive;
use crate::error::MovieError;
use crate::limits::{MAX_DEPTH, MAX_MOVIE_BYTES};
use crate::movie::Movie;
use crate::{bk2, fm2, log, lsmv, smv, text};

/// The endings of files that are meant as movies, in lower case.
pub const EXTENSIONS: [&str; 7] = ["bk2", "gbmv", "tasproj", "lsmv", "smv", "fm2", "sol"];

impl Movie {
    /// Reads a movie, or a zip that holds one. The format is told by content.
    pub fn read(bytes: &[u8]) -> Result<Self, MovieError> {
        let mut packed = read_all(bytes)?;
        match packed.len() {
            1 => packed.remove(0).movie,
            count => Err(MovieError::Several(count)),
        }
    }
}

/// One of the movies in a file.
#[derive(Debug)]
pub struct Packed {
    /// Its path inside the zip, or `None` if the file is the movie itself.
    pub member: Option<String>,
    /// The movie, or why that member is not one.
    pub movie: Result<Movie, MovieError>,
}

/// Reads a movie, or all the movies in a zip. The list is never empty.
pub fn read_all(bytes: &[u8]) -> Result<Vec<Packed>, MovieError> {
    if bytes.len() > MAX_MOVIE_BYTES {
        return Err(MovieError::TooLarge);
    }
    let mut allowance = MAX_MOVIE_BYTES;
    let packed = unpack(bytes, 1, &mut allowance)?;
    if packed.is_empty() {
        Err(MovieError::Unrecognised)
    } else {
        Ok(packed)
    }
}

fn unpack(bytes: &[u8], depth: u32, allowance: &mut usize) -> Result<Vec<Packed>, MovieError> {
    let movie = if bytes.is_empty() {
        return Err(MovieError::Empty);
    } else if bytes.starts_with(smv::MAGIC) {
        smv::read(bytes)?
    } else if bytes.starts_with(lsmv::BINARY_MAGIC) {
        return Err(MovieError::Unsupported(
            "binary .lsmv movies cannot be read; save it from lsnes in the zip form",
        ));
    } else if fm2::recognises(bytes) {
        fm2::read(bytes)?
    } else if log::recognises(bytes) {
        log::read(bytes)?
    } else if text::is_utf16(bytes) {
        return Err(MovieError::Unsupported(
            "the text is in UTF-16, which no movie is; save it as UTF-8",
        ));
    } else if bytes.starts_with(b"PK") {
        if depth > MAX_DEPTH {
            return Err(MovieError::TooDeep);
        }
        let mut archive = Archive::open(bytes, allowance)?;
        if bk2::recognises(&archive) {
            bk2::read(&mut archive)?
        } else if lsmv::recognises(&archive) {
            lsmv::read(&mut archive)?
        } else {
            return members(&mut archive, depth);
        }
    } else {
        return Err(MovieError::Unrecognised);
    };
    Ok(vec![Packed {
        member: None,
        movie: Ok(movie),
    }])
}

fn members(archive: &mut Archive, depth: u32) -> Result<Vec<Packed>, MovieError> {
    let mut packed = Vec::new();
    for (index, name) in archive.names().enumerate().collect::<Vec<_>>() {
        // macOS stores each file's metadata beside it under such a name.
        if name.is_empty() || name.starts_with("._") {
            continue;
        }
        let path = archive.path(index).to_owned();
        let is_named_a_movie = name
            .rsplit_once('.')
            .is_some_and(|(_, end)| EXTENSIONS.contains(&end));
        let bytes = archive.bytes(index);
        match bytes.and_then(|bytes| unpack(&bytes, depth + 1, archive.allowance)) {
            Ok(inner) => packed.extend(inner.into_iter().map(|inner| Packed {
                member: inner.member.or_else(|| Some(path.clone())),
                movie: inner.movie,
            })),
            Err(
                error @ (MovieError::TooLarge | MovieError::TooDeep | MovieError::TooManyMembers),
            ) => return Err(error),
            Err(error) if is_named_a_movie => {
                packed.push(Packed {
                    member: Some(path),
                    movie: Err(error),
                });
            }
            Err(_) => {}
        }
    }
    packed.sort_by(|a, b| a.member.cmp(&b.member));
    Ok(packed)
}
