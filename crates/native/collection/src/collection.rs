//! Sorts what a publisher points at into games, with their profiles and movies.

use std::collections::HashSet;
use std::mem;
use std::path::{Path, PathBuf};

use moments_console::{Rom, RomError, RomHash, Setup};
use moments_library::ProfileFile;
use moments_movie::{Format, MovieError, RomForms};
use walkdir::{DirEntry, WalkDir};

use crate::error::{CollectionError, Result};
use crate::movies::{self, LoadedMovie, MovieRules};
use crate::profiles::{ProfileFinder, is_profile_path};
use crate::roms::{self, stem_of};
use crate::skipped::{SkipReason, Skipped};

/// What a publisher points at.
pub struct Sources<'a> {
    /// ROMs, and folders to search for ROMs, profiles and movies.
    pub paths: &'a [PathBuf],
    /// Further movies, and zips or folders of them.
    pub movies: &'a [PathBuf],
    /// The profile of the one game, in place of any that lies beside its ROM.
    pub profile: Option<&'a Path>,
    /// What every game and movie must meet.
    pub rules: MovieRules,
    /// A library, which is not searched even if it lies in one of the folders.
    pub library: &'a Path,
}

/// A game that loads. Its ROM is not kept, as a collection may hold gigabytes of them.
pub struct FoundGame {
    /// The first file that was found to hold it.
    pub path: PathBuf,
    /// What tells it from other games.
    pub hash: RomHash,
    /// Its profile, and the file that that came from.
    pub profile: Option<(PathBuf, ProfileFile)>,
    /// The movies that can be played on it.
    pub movies: Vec<LoadedMovie>,
}

/// The games under some paths, and every other file there that is not hidden.
#[derive(Default)]
pub struct Collection {
    /// Each game once, in the order of the paths.
    pub games: Vec<FoundGame>,
    /// What is wrong with each file that is meant as a ROM or a movie, and cannot be used.
    pub failures: Vec<CollectionError>,
    /// The files that are neither used nor at fault, in order of path.
    pub skipped: Vec<Skipped>,
    loose_movies: Vec<LoadedMovie>,
    profiles: ProfileFinder,
    /// Files that may seem unused where they lie, by their canonical paths.
    claimed: HashSet<PathBuf>,
    rules: MovieRules,
}

/// A movie that fits no game.
struct Misfit {
    path: PathBuf,
    format: Format,
    error: CollectionError,
}

impl Collection {
    /// Reads all sources. Fails if there is no game, or if movies were named and none fits.
    pub fn gather(sources: &Sources) -> Result<Self> {
        let mut collection = Self {
            rules: sources.rules,
            ..Self::default()
        };
        for path in sources.paths {
            let found = if path.is_dir() {
                collection.search(path, sources.library)
            } else {
                roms::load_rom(path).and_then(|loaded| collection.take_rom(path, &loaded.rom))
            };
            collection.failures.extend(found.err());
        }
        if collection.games.is_empty() {
            collection.settle_skipped();
            let notable = collection.skipped.into_iter().filter(Skipped::is_notable);
            let mut failures = collection.failures;
            failures.extend(notable.map(CollectionError::Unreadable));
            return Err(CollectionError::NothingUsable(failures));
        }
        if let Some(path) = sources.profile {
            collection.take_profile(path)?;
        }
        collection.take_movies(sources.movies)?;
        collection.settle_skipped();
        Ok(collection)
    }

    fn search(&mut self, folder: &Path, library: &Path) -> Result<()> {
        let library = library.canonicalize().ok();
        let is_wanted = |entry: &DirEntry| {
            let is_library =
                entry.file_type().is_dir() && entry.path().canonicalize().ok() == library;
            entry.depth() == 0 || !(movies::is_hidden(entry) || is_library)
        };
        let before = self.failures.len();
        let mut any_rom = false;
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(is_wanted) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => match self.take_file(entry.path()) {
                    Ok(is_rom) => any_rom |= is_rom,
                    Err(error) => self.failures.push(error),
                },
                Ok(_) => {}
                Err(error) => self.failures.push(CollectionError::Folder(error)),
            }
        }
        if !any_rom && self.failures.len() == before {
            return Err(CollectionError::NoRomInFolder(folder.into()));
        }
        Ok(())
    }

    /// Takes a file of a folder, and tells whether it is a ROM. A folder holds all sorts of
    /// files, so only one that is named like a ROM or a movie can be at fault.
    fn take_file(&mut self, path: &Path) -> Result<bool> {
        let error = match roms::load_rom(path) {
            Ok(loaded) => {
                self.take_rom(path, &loaded.rom)?;
                if movies::may_be_movie_path(path) && movies::load_movies(path).is_ok() {
                    self.skip(path, SkipReason::MoviesWithRom);
                }
                return Ok(true);
            }
            Err(error) => error,
        };
        let cause = match &error {
            CollectionError::Rom { cause, .. } => Some(cause),
            _ => None,
        };
        let is_zip_of_others = cause == Some(&RomError::NoRomInZip);
        if movies::is_movie_path(path) && !movies::may_be_movie_path(path) {
            self.loose_movies.extend(movies::load_movies(path)?);
        } else if is_zip_of_others || movies::is_movie_path(path) {
            self.take_if_movies(path);
        } else if roms::is_rom_path(path) {
            return Err(error);
        } else if is_profile_path(path) {
            self.skip(path, SkipReason::LoneProfile);
        } else {
            let by_content = match error {
                CollectionError::Rom {
                    cause: RomError::Empty | RomError::NotARom | RomError::TooLarge,
                    ..
                } => SkipReason::Unrelated,
                error => unusable(&error, path),
            };
            self.skip(path, SkipReason::by_name(path).unwrap_or(by_content));
        }
        Ok(false)
    }

    fn take_if_movies(&mut self, path: &Path) {
        match movies::load_movies(path) {
            Ok(movies) => self.loose_movies.extend(movies),
            Err(CollectionError::Movie {
                cause: MovieError::Unrecognised,
                ..
            }) => self.skip(path, SkipReason::NothingWithin),
            Err(error) => self.skip(path, unusable(&error, path)),
        }
    }

    /// Takes a ROM, with the profile that lies beside it under the same stem.
    fn take_rom(&mut self, path: &Path, rom: &Rom) -> Result<()> {
        if let Some(first) = self.games.iter().find(|game| game.hash == rom.hash()) {
            if first.path.canonicalize().ok() != path.canonicalize().ok() {
                self.skip(path, SkipReason::Copy(first.path.clone()));
            }
            return Ok(());
        }
        if let Some(revision) = self.rules.console.revision {
            let revised = Setup::of(rom).with_revision(revision);
            revised.map_err(|cause| CollectionError::Rom {
                path: path.into(),
                cause: cause.into(),
            })?;
        }
        let mut profile = None;
        if let Some(beside) = self.profiles.beside(path) {
            self.claim(&beside);
            profile = Some((beside.clone(), roms::load_profile(&beside, rom)?));
        }
        self.games.push(FoundGame {
            path: path.into(),
            hash: rom.hash(),
            profile,
            movies: Vec::new(),
        });
        Ok(())
    }

    fn take_profile(&mut self, path: &Path) -> Result<()> {
        let [game] = &mut self.games[..] else {
            return Err(CollectionError::ProfileForSeveralGames);
        };
        let profile = roms::load_profile(path, &roms::load_rom(&game.path)?.rom)?;
        game.profile = Some((path.into(), profile));
        self.claim(path);
        Ok(())
    }

    /// Gives each game its movies: first those from the folders, then those at `paths`.
    fn take_movies(&mut self, paths: &[PathBuf]) -> Result<()> {
        let mut named = Vec::new();
        for path in paths {
            named.extend(movies::load_movies(path)?);
            self.claim(path);
        }
        let loose = mem::take(&mut self.loose_movies);
        for misfit in self.assign(loose)? {
            // A bare log does not say what it is for, so it may be for none of these games.
            if misfit.format == Format::Log {
                let reason = unusable(&misfit.error, &misfit.path);
                self.skip(&misfit.path, reason);
            } else {
                self.failures.push(misfit.error);
            }
        }

        let count = named.len();
        let misfits = self.assign(named)?.into_iter();
        let unfit: Vec<_> = misfits.map(|misfit| misfit.error).collect();
        if count > 0 && unfit.len() == count {
            return Err(CollectionError::NothingUsable(unfit));
        }
        self.failures.extend(unfit);
        Ok(())
    }

    /// Gives movies to their games, and says why the rest fit none.
    fn assign(&mut self, mut movies: Vec<LoadedMovie>) -> Result<Vec<Misfit>> {
        let (is_alone, ignore_hash) = (self.games.len() == 1, self.rules.ignore_hash);
        // A lone ROM takes a movie without a hash, and gives the fuller message otherwise.
        let mut misfits = self.offer(&mut movies, |loaded, _, forms| {
            is_alone || loaded.movie.names_one_of(forms)
        })?;
        misfits.extend(self.offer(&mut movies, |loaded, rom_path, _| {
            (ignore_hash || !loaded.movie.names_any_rom())
                && loaded.path.parent() == rom_path.parent()
                && stem_of(&loaded.path).eq_ignore_ascii_case(stem_of(rom_path))
        })?);
        for LoadedMovie { path, movie, .. } in movies {
            let error = match movie.names_any_rom() {
                true => CollectionError::NoRomForMovie {
                    path: path.clone(),
                    platform: movie.platform.to_uppercase(),
                    recorded_on: movie.recorded_on(),
                },
                false => CollectionError::MovieNamesNoRom(path.clone()),
            };
            let format = movie.format;
            misfits.push(Misfit {
                path,
                format,
                error,
            });
        }
        Ok(misfits)
    }

    /// Lets each game take the movies that are its own, with one ROM in memory at a time.
    fn offer(
        &mut self,
        movies: &mut Vec<LoadedMovie>,
        is_its_own: impl Fn(&LoadedMovie, &Path, &mut RomForms) -> bool,
    ) -> Result<Vec<Misfit>> {
        let mut misfits = Vec::new();
        for game in &mut self.games {
            if movies.is_empty() {
                break;
            }
            let rom = self.rules.console.equip(roms::load_rom(&game.path)?.rom);
            let mut forms = RomForms::of(&rom);
            for loaded in movies.extract_if(.., |of| is_its_own(of, &game.path, &mut forms)) {
                let (path, format) = (loaded.path.clone(), loaded.movie.format);
                match loaded.playable_on(&rom, self.rules) {
                    Ok(loaded) => game.movies.push(loaded),
                    Err(error) => misfits.push(Misfit {
                        path,
                        format,
                        error,
                    }),
                }
            }
        }
        Ok(misfits)
    }

    fn skip(&mut self, path: &Path, reason: SkipReason) {
        let path = path.into();
        self.skipped.push(Skipped { path, reason });
    }

    fn claim(&mut self, path: &Path) {
        self.claimed.extend(path.canonicalize());
    }

    /// Drops the files that turned out to be used, and puts the rest in order.
    fn settle_skipped(&mut self) {
        let is_claimed = |path: &Path| {
            path.canonicalize()
                .is_ok_and(|of| self.claimed.contains(&of))
        };
        self.skipped.retain(|skipped| !is_claimed(&skipped.path));
        self.skipped.sort_by(|a, b| a.path.cmp(&b.path));
    }
}

/// An error as the reason to skip a file, without that file's name before it.
fn unusable(error: &CollectionError, path: &Path) -> SkipReason {
    let (message, name) = (error.to_string(), format!("{}: ", path.display()));
    SkipReason::Unusable(message.strip_prefix(&name).unwrap_or(&message).into())
}
