//! `add --dry-run`: what is left to do, and what it will cost on this machine.

use std::{fmt, time::Duration};

use anyhow::Result;
use indicatif::{DecimalBytes, HumanCount, HumanDuration};
use moments_collection::FoundGame;
use moments_crawl::CrawlOptions;
use moments_crawl::estimate::{Estimate, PlannedGame, estimate};
use moments_library::Library;
use serde::Serialize;

use super::skipped::SkippedFile;
use crate::{Context, commands::index, context::on_one_line, failures::Failures};

#[derive(Serialize)]
struct Report {
    games: Vec<PlannedGame>,
    /// Absent if no trial was asked for.
    #[serde(flatten)]
    estimate: Option<Estimate>,
    failures: Failures,
    skipped: Vec<SkippedFile>,
}

pub fn run(
    found: &[FoundGame],
    mut failures: Failures,
    skipped: Vec<SkippedFile>,
    options: &CrawlOptions,
    with_estimate: bool,
    context: &Context,
) -> Result<()> {
    let library = Library::exists(&context.library)
        .then(|| context.open_library())
        .transpose()?;
    let mut games = Vec::new();
    for game in found {
        match PlannedGame::of(game, library.as_ref(), options) {
            Ok(planned) => games.push(planned),
            Err(error) => failures.note(&error.into()),
        }
    }
    let index = |library: &Library| index::update(library, context).map(drop);
    let estimate = with_estimate.then(|| estimate(&games, options, context, index));
    let report = Report {
        estimate: estimate.transpose()?,
        games,
        failures,
        skipped,
    };
    context.report(&report, &report)?;
    report
        .failures
        .verdict("files that would not be added", context)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for game in &self.games {
            let left = match game.frames_left {
                _ if game.done => "done".into(),
                0 => "to add".into(),
                frames => format!("{} frames", HumanCount(frames)),
            };
            let (file, member) = match &game.patch {
                Some(patch) => (patch, &game.patch_member),
                None => (&game.rom, &game.member),
            };
            let path = Vec::from_iter([file].into_iter().chain(member).cloned()).join("/");
            writeln!(f, "{}: {left}", on_one_line(&path))?;
        }
        let done = self.games.iter().filter(|game| game.done).count();
        let (left, failed) = (self.games.len() - done, self.failures.count());
        writeln!(
            f,
            "Games to add: {left}; done: {done}; files at fault: {failed}"
        )?;
        if let Some(Estimate { seconds, bytes }) = self.estimate.filter(|_| left > 0) {
            let time = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
            let time = HumanDuration(time.min(Duration::from_secs(u32::MAX.into())));
            write!(
                f,
                "From a short trial: about {time} and {}",
                DecimalBytes(bytes)
            )?;
        }
        Ok(())
    }
}
