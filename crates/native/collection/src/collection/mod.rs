//! Sorts what a publisher points at into games, with their profiles and movies.

mod assigning;
mod hacks;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use moments_console::{Rom, RomError, RomHash};
use moments_library::ProfileFile;
use moments_movie::MovieError;
use walkdir::{DirEntry, WalkDir};

use crate::choice::{ConsoleChoice, setup_for};
use crate::dat::Dat;
use crate::error::{CollectionError, Result};
use crate::members::{self, unpacked_path};
use crate::movies::{self, LoadedMovie, MovieRules};
use crate::patches::{LoadedPatch, is_patch_path, load_patches};
use crate::profiles::{ProfileFinder, is_profile_path};
use crate::roms::{self, RomSource, stem_of};
use crate::skipped::{SkipReason, Skipped};

/// What a publisher points at.
pub struct Sources<'a> {
    /// ROMs, and folders to search for ROMs, patches, profiles and movies.
    pub paths: &'a [PathBuf],
    /// A patch, whose hack is then the one game.
    pub patch: Option<&'a Path>,
    /// DAT files, which give the games their proper names.
    pub dats: &'a [PathBuf],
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
    /// The first place that was found to hold it.
    pub source: RomSource,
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
    /// The ROMs that the DAT files do not list, if any were given.
    pub unknown_dumps: Vec<PathBuf>,
    dat: Option<Dat>,
    loose_movies: Vec<LoadedMovie>,
    loose_patches: Vec<LoadedPatch>,
    profiles: ProfileFinder,
    /// Files that may seem unused where they lie, by their canonical paths.
    claimed: HashSet<PathBuf>,
    rules: MovieRules,
}

impl Collection {
    /// Reads all sources. Fails if there is no game, or if movies were named and none fits.
    pub fn gather(sources: &Sources) -> Result<Self> {
        let mut collection = Self {
            rules: sources.rules,
            ..Self::default()
        };
        for path in sources.dats {
            collection.dat.get_or_insert_default().read(path)?;
            collection.claim(path);
        }
        for path in sources.paths {
            let found = if path.is_dir() {
                collection.search(path, sources.library)
            } else {
                collection.take_games(path).and_then(|outcome| outcome)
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
        match sources.patch {
            Some(path) => collection.take_patch(path)?,
            None => collection.take_loose_patches()?,
        }
        for LoadedPatch { path, .. } in std::mem::take(&mut collection.loose_patches) {
            collection.skip(&path, SkipReason::Unusable("--patch names another".into()));
        }
        if let Some(save) = sources.rules.console.save {
            let [game] = &collection.games[..] else {
                return Err(CollectionError::SaveForSeveralGames);
            };
            save.ram_for(&game.source.load()?.rom)?;
            collection.claim(save.path());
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

    /// Takes the game in a file, or each in an archive. The outer error says why it holds none.
    fn take_games(&mut self, path: &Path) -> Result<Result<()>> {
        let source = RomSource::at(path);
        match source.load() {
            Ok(loaded) => Ok(self.take_rom(source, &loaded.rom)),
            Err(CollectionError::Rom {
                cause: RomError::SeveralInArchive(_),
                ..
            }) => {
                for source in roms::unpack_games(path)? {
                    let taken = source.and_then(|source| {
                        let rom = source.load()?.rom;
                        self.take_rom(source, &rom)
                    });
                    self.failures.extend(taken.err());
                }
                Ok(Ok(()))
            }
            Err(error) => Err(error),
        }
    }

    /// Takes the patches that a file is or holds, and tells whether there are any.
    fn take_patches(&mut self, path: &Path) -> Result<bool> {
        let patches = load_patches(path)?;
        let any = !patches.is_empty();
        for patch in patches {
            match patch {
                Ok(patch) => self.loose_patches.push(patch),
                Err(error) => self.skip(path, unusable(&error, path)),
            }
        }
        Ok(any)
    }

    /// Takes a file of a folder, and tells whether it is a ROM. A folder holds all sorts of
    /// files, so only one that is named like a ROM or a movie can be at fault.
    fn take_file(&mut self, path: &Path) -> Result<bool> {
        if is_patch_path(path) && self.take_patches(path)? {
            return Ok(false);
        }
        let error = match self.take_games(path) {
            Ok(taken) => {
                taken?;
                if members::begins_as_archive(path) {
                    self.take_patches(path)?;
                }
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
        let holds_others = cause == Some(&RomError::NoRomInArchive);
        let may_be_patch = holds_others || cause == Some(&RomError::NotARom);
        if may_be_patch && self.take_patches(path)? {
            return Ok(false);
        }
        // These are used for all sorts of things, where a zip is nearly always a game's.
        let is_other_archive = ["7z", "gz"].iter().any(|of| {
            path.extension()
                .is_some_and(|own| own.eq_ignore_ascii_case(of))
        });
        if movies::is_movie_path(path) && !movies::may_be_movie_path(path) {
            self.loose_movies.extend(movies::load_movies(path)?);
        } else if holds_others || movies::is_movie_path(path) {
            self.take_if_movies(path);
        } else if roms::is_rom_path(path) && !is_other_archive {
            return Err(error);
        } else if is_profile_path(path) {
            self.skip(path, SkipReason::LoneProfile);
        } else {
            let by_content = match error {
                CollectionError::Rom {
                    cause: RomError::Empty | RomError::NotARom | RomError::TooLarge,
                    ..
                } if !is_other_archive => SkipReason::Unrelated,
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
    fn take_rom(&mut self, mut source: RomSource, rom: &Rom) -> Result<()> {
        let path = source.own_path().to_owned();
        if let Some(first) = self.games.iter().find(|game| game.hash == rom.hash()) {
            let first = first.source.own_path();
            if first != path
                && first
                    .canonicalize()
                    .ok()
                    .is_none_or(|first| Some(first) != path.canonicalize().ok())
            {
                self.skip(&path, SkipReason::Copy(first.into()));
            }
            return Ok(());
        }
        let choice = ConsoleChoice {
            save: None,
            ..self.rules.console
        };
        if let Err(CollectionError::Console(cause)) =
            setup_for(&choice.equip(rom.clone()), None, choice)
        {
            return Err(members::blame(&path)(cause.into()));
        }
        for file in source.firmware_files(rom) {
            self.claim(&file);
        }
        if let Some(dat) = self.dat.as_ref().filter(|_| source.patch.is_none()) {
            source.proper_name = dat.name_of(rom).map(String::from);
            self.unknown_dumps
                .extend(source.proper_name.is_none().then(|| path.clone()));
        }
        // A patch that has its base's name does not get that game's profile, and its licence.
        let has_own_name =
            source.patch.is_none() || !stem_of(&path).eq_ignore_ascii_case(stem_of(&source.path));
        let mut profile = None;
        if let Some(beside) = self
            .profiles
            .beside(&unpacked_path(&path))
            .filter(|_| has_own_name)
        {
            self.claim(&beside);
            profile = Some((beside.clone(), roms::load_profile(&beside, rom)?));
        }
        self.games.push(FoundGame {
            source,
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
        let profile = roms::load_profile(path, &game.source.load()?.rom)?;
        game.profile = Some((path.into(), profile));
        self.claim(path);
        Ok(())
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
