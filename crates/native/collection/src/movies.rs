//! Movies as they lie in a user's folders, and which ROMs they go with.

use std::path::{Path, PathBuf};

use moments_console::{Input, Inputs, RamFill, Rom, Setup};
use moments_library::files;
use moments_movie::{EXTENSIONS, MAX_MOVIE_BYTES, Movie, MovieError};
use moments_tree::MovieCredit;
use walkdir::{DirEntry, WalkDir};

use crate::choice::{ConsoleChoice, setup_for};
use crate::error::{CollectionError, Result};
use crate::skipped::{SkipReason, Skipped};

/// What the user asks of movies and their ROMs.
#[derive(Clone, Copy, Default)]
pub struct MovieRules {
    /// What every game and movie must run on.
    pub console: ConsoleChoice,
    /// A movie may be played on a ROM whose hash is not the one that it names.
    pub ignore_hash: bool,
}

/// A movie, and where it came from.
#[derive(Clone)]
pub struct LoadedMovie {
    /// The file, followed by the member's path if it is in a zip.
    pub path: PathBuf,
    /// What the file says.
    pub movie: Movie,
    /// Its play as far as a guide has kept it on course, and the fill of RAM that that starts from.
    pub guided: Option<(Inputs, RamFill)>,
}

/// A movie's play on one console, with whose it is.
#[derive(Clone)]
pub struct Recording {
    /// From power-on.
    pub inputs: Inputs,
    /// What a corpus says of the movie.
    pub credit: MovieCredit,
}

impl LoadedMovie {
    /// Only a guided movie, or one that Moments wrote on this console, is credited as being in sync.
    pub fn recording(&self, setup: &Setup) -> Recording {
        let Self {
            path,
            movie,
            guided,
        } = self;
        let inputs =
            (guided.as_ref()).map_or_else(|| movie.play(setup), |(inputs, _)| inputs.clone());
        let name = path.file_name().unwrap_or_default();
        Recording {
            credit: MovieCredit {
                name: name.to_string_lossy().into_owned(),
                authors: movie.authors.clone(),
                emulator: movie.emulator.clone(),
                verified_until: (guided.is_some() || movie.is_native(setup))
                    .then(|| inputs.frames()),
            },
            inputs,
        }
    }

    /// Its rows as they are, after `offset` frames of waiting or, if that is negative, without as
    /// many from its start. That takes the place of its emulator's convention.
    pub fn recording_at(&self, setup: &Setup, offset: i16) -> Recording {
        let mut inputs = Inputs::new();
        inputs.push(Input::default(), offset.max(0).unsigned_abs().into());
        inputs.extend(&(self.movie.rows).slice(offset.min(0).unsigned_abs().into()..u32::MAX));
        let mut credit = self.recording(setup).credit;
        credit.verified_until.take_if(|_| offset != 0);
        Recording { inputs, credit }
    }

    /// Fails unless it can be played on this ROM. From then on it plays on every copy of the game,
    /// such as a library's, whose header may be another.
    pub fn assigned_to(mut self, rom: &Rom, rules: MovieRules) -> Result<Self> {
        if !rules.ignore_hash {
            setup_for(rom, Some(&self), rules.console)?;
        }
        self.movie.assign_to(rom);
        setup_for(rom, Some(&self), rules.console)?;
        Ok(self)
    }

    /// The same, and it must have frames.
    pub(crate) fn playable_on(self, rom: &Rom, rules: MovieRules) -> Result<Self> {
        let assigned = self.assigned_to(rom, rules)?;
        if assigned.movie.rows.runs().is_empty() {
            return Err(CollectionError::EmptyMovie(assigned.path));
        }
        Ok(assigned)
    }
}

pub(crate) fn blame(path: &Path) -> impl FnOnce(MovieError) -> CollectionError {
    move |cause| CollectionError::Movie {
        path: path.into(),
        cause,
    }
}

/// Whether a file's name says that it is a movie.
pub(crate) fn is_movie_path(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// Whether a file has an ending that movies share with other things.
pub(crate) fn may_be_movie_path(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("zip") || extension.eq_ignore_ascii_case("sol")
}

/// Whether a search of a folder passes over this entry. The folder itself may have any name.
pub(crate) fn is_hidden(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// Reads one movie, zipped or not.
pub fn load_movie(path: &Path) -> Result<LoadedMovie> {
    let mut movies = load_movies(path)?;
    match movies.len() {
        1 => Ok(movies.remove(0)),
        count => Err(CollectionError::SeveralMovies {
            path: path.into(),
            count,
        }),
    }
}

/// The one movie in a file, zip or folder that can be played on the ROM.
pub fn movie_for(path: &Path, rom: &Rom, rules: MovieRules) -> Result<LoadedMovie> {
    setup_for(rom, None, rules.console)?;
    let (mut matched, mut failures) = (Vec::new(), Vec::new());
    for loaded in load_movies(path)? {
        match loaded.playable_on(rom, rules) {
            Ok(loaded) => matched.push(loaded),
            Err(error) => failures.push(error),
        }
    }
    match matched.len() {
        0 => Err(CollectionError::NothingUsable(failures)),
        1 => Ok(matched.remove(0)),
        count => Err(CollectionError::SeveralMoviesForRom {
            path: path.into(),
            count,
        }),
    }
}

/// Reads a movie, or all those in a zip or a folder. Fails if any is broken or there is none.
pub fn load_movies(path: &Path) -> Result<Vec<LoadedMovie>> {
    if !path.is_dir() {
        return read_file(path)?.into_iter().collect();
    }
    let mut movies = Vec::new();
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(|entry| !is_hidden(entry)) {
        let entry = entry.map_err(CollectionError::Folder)?;
        let may_be_one = may_be_movie_path(entry.path());
        if !entry.file_type().is_file() || !(may_be_one || is_movie_path(entry.path())) {
            continue;
        }
        match read_file(entry.path()) {
            // Something else, such as a zip of the ROM.
            Err(CollectionError::Movie {
                cause: MovieError::Unrecognised,
                ..
            }) if may_be_one => {}
            packed => movies.extend(packed?.into_iter().collect::<Result<Vec<_>>>()?),
        }
    }
    if movies.is_empty() {
        return Err(CollectionError::NoMovieInFolder(path.into()));
    }
    Ok(movies)
}

/// Each movie in a file, or what is wrong with it.
fn read_file(path: &Path) -> Result<Vec<Result<LoadedMovie>>> {
    let bytes = files::read_limited(path, MAX_MOVIE_BYTES)?;
    let packed = moments_movie::read_all(&bytes).map_err(|cause| {
        match (cause, SkipReason::by_name(path)) {
            (MovieError::Unrecognised, Some(reason)) => {
                let path = path.into();
                CollectionError::Unreadable(Skipped { path, reason })
            }
            (cause, _) => blame(path)(cause),
        }
    })?;
    let load = |packed: moments_movie::Packed| {
        let path = match packed.member {
            Some(member) => path.join(member.trim_start_matches('/')),
            None => path.to_owned(),
        };
        let movie = packed.movie.map_err(blame(&path))?;
        Ok(LoadedMovie {
            path,
            movie,
            guided: None,
        })
    };
    Ok(packed.into_iter().map(load).collect())
}
