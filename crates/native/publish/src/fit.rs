//! Writes a site's data under one plan after another, until it fits.

use moments_library::Library;
use moments_site::Catalog;
use rayon::prelude::*;

use crate::{
    Progress, PublishError, Result, Size, Stage, bots, data_folder::DataFolder,
    destination::Destination, examples, identity::Publisher, measured_game::MeasuredGame,
    plan::Plan, search_files::SearchFiles,
};

/// All that goes into a site's data folder.
pub struct Contents<'a> {
    games: &'a [MeasuredGame],
    publisher: &'a Publisher,
    search: SearchFiles,
    /// JPEG files.
    examples: Vec<Vec<u8>>,
    bots: Option<Vec<u8>>,
    with_patches: bool,
}

impl<'a> Contents<'a> {
    /// Takes these games from a library whose index is up to date.
    pub fn gather(
        library: &Library,
        games: &'a [MeasuredGame],
        publisher: &'a Publisher,
        with_patches: bool,
    ) -> Result<Self> {
        let plain: Vec<_> = games.iter().map(MeasuredGame::game).collect();
        let names: Vec<_> = plain.iter().map(|game| game.name()).collect();
        Ok(Self {
            games,
            search: SearchFiles::open(library, &names)?,
            publisher,
            examples: match &publisher.examples {
                Some(chosen) => examples::degraded(chosen),
                None => examples::screenshots(&plain)?,
            },
            bots: bots::file(library, &plain)?,
            with_patches,
        })
    }

    /// Writes every data file but the catalog, which it returns. Sizes are known only once files
    /// are compressed, so the plan that the estimate chose may turn out not to fit.
    pub fn write_to_fit(&self, destination: &Destination, progress: Progress) -> Result<Catalog> {
        let (data, room) = (destination.data(), destination.room());
        let mut plan = Plan::first_to_fit(room, |plan| self.estimate(plan));
        loop {
            let catalog = self.write(data, plan, progress)?;
            let size = data.size_with(&catalog);
            if size.fits(room) {
                return Ok(catalog);
            }
            data.discard()?;
            plan = (plan.after(size, room)).ok_or_else(|| destination.overflow(size))?;
        }
    }

    fn estimate(&self, plan: Plan) -> Size {
        let games = self.games.iter().map(|game| game.estimate(plan));
        let others = self
            .examples
            .iter()
            .chain(&self.bots)
            .chain(self.publisher.files());
        games
            .chain(others.map(|file| Size::of_file(file.len() as u64)))
            .sum::<Size>()
            + self.search.estimate(plan.bundle_sizes())
    }

    fn write(&self, data: &DataFolder, plan: Plan, progress: Progress) -> Result<Catalog> {
        // Each game is two steps: its own files, and later its search files.
        let count = self.games.len();
        let report = |done: usize| {
            let goes_on = progress(Stage::Writing, done as u64, 2 * count as u64);
            goes_on.then_some(()).ok_or(PublishError::Interrupted)
        };

        let mut games = Vec::new();
        for batch in self.games.chunks(2 * rayon::current_num_threads()) {
            report(games.len())?;
            let write = |game: &MeasuredGame| data.put_game(game.game(), &self.search, plan);
            games.extend(batch.par_iter().map(write).collect::<Result<Vec<_>>>()?);
        }
        let (sizes, put) = (plan.bundle_sizes(), |file: &[u8]| data.put(file));
        let search = (self.search).write(sizes, &put, |done| report(count + done))?;
        let examples = self.examples.iter().map(|jpeg| put(jpeg));
        let hack = |game: &MeasuredGame| data.put_hack(game.game(), self.with_patches).transpose();
        Ok(Catalog {
            search,
            bundled: sizes.joins_any(),
            games,
            examples: examples.collect::<Result<_>>()?,
            bots: self.bots.as_deref().map(put).transpose()?,
            identity: self.publisher.write(&put)?,
            hacks: self.games.iter().filter_map(hack).collect::<Result<_>>()?,
        })
    }
}
