//! Which game is each movie for?

use std::mem;
use std::path::PathBuf;

use moments_movie::{Format, RomForms};

use super::{Collection, unusable};
use crate::error::{CollectionError, Result};
use crate::members::unpacked_path;
use crate::movies::{self, LoadedMovie};
use crate::roms::{RomSource, stem_of};

/// A movie that fits no game.
struct Misfit {
    path: PathBuf,
    format: Format,
    error: CollectionError,
}

impl Collection {
    /// Gives each game its movies: first those from the folders, then those at `paths`.
    pub(super) fn take_movies(&mut self, paths: &[PathBuf]) -> Result<()> {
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
        let originals = self.games.iter().filter(|game| game.source.patch.is_none());
        let (originals, games, ignore_hash) =
            (originals.count(), self.games.len(), self.rules.ignore_hash);
        let mut misfits = self.offer(&mut movies, |loaded, _, forms| {
            games == 1 || loaded.movie.names_one_of(forms)
        })?;
        misfits.extend(self.offer(&mut movies, |loaded, source, _| {
            let own = unpacked_path(source.own_path());
            (ignore_hash || !loaded.movie.names_any_rom())
                && loaded.path.parent() == own.parent()
                && stem_of(&loaded.path).eq_ignore_ascii_case(stem_of(&own))
        })?);
        // A lone ROM takes a movie without a hash, and gives the fuller message otherwise.
        misfits.extend(self.offer(&mut movies, |_, source, _| {
            originals == 1 && source.patch.is_none()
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
        is_its_own: impl Fn(&LoadedMovie, &RomSource, &mut RomForms) -> bool,
    ) -> Result<Vec<Misfit>> {
        let mut misfits = Vec::new();
        for game in &mut self.games {
            if movies.is_empty() {
                break;
            }
            let rom = self.rules.console.equip(game.source.load()?.rom);
            let mut forms = RomForms::of(&rom);
            for loaded in movies.extract_if(.., |of| is_its_own(of, &game.source, &mut forms)) {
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
}
