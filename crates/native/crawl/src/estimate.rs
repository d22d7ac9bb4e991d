//! What is left of some games' default plans, and what will that cost on this machine?

use std::path::Path;
use std::time::Instant;

use moments_collection::{FoundGame, LoadedRom, RomSource};
use moments_console::Platform;
use moments_library::Library;
use serde::Serialize;
use walkdir::WalkDir;

use crate::budget::CrawlOptions;
use crate::error::CrawlError;
use crate::explore::allowance;
use crate::plan::Plan;
use crate::run::Monitor;

/// Games differ tenfold in size, so fewer of a console would often miss the large ones.
const TRIAL_GAMES: usize = 16;
/// A trial is the default budget divided by this: long enough to get past a title screen.
const TRIAL_DIVISOR: u64 = 50;

/// A game, and how much of its plan is left.
#[derive(Serialize)]
pub struct PlannedGame {
    /// The file that holds it. Here and below, U+FFFD stands for a byte that is not UTF-8.
    pub rom: String,
    /// Its path within that file, if that is an archive of several games.
    pub member: Option<String>,
    /// The file that holds the patch which makes it of that ROM, if it is a hack.
    pub patch: Option<String>,
    /// The patch's path within that file, if that is an archive.
    pub patch_member: Option<String>,
    /// The files of the firmware that lies beside it.
    pub firmware: Vec<String>,
    /// Its identity, in hexadecimal.
    pub rom_hash: String,
    /// The SHA-256 of its ordinary dump.
    pub dump_sha256: String,
    /// The file of its profile.
    pub profile: Option<String>,
    /// The files that hold its movies.
    pub movies: Vec<String>,
    /// With a budget of time, those of its movies alone.
    pub frames_left: u64,
    /// The library has all of it.
    pub done: bool,
    #[serde(skip)]
    movie_frames: u64,
    #[serde(skip)]
    platform: Platform,
    #[serde(skip)]
    source: RomSource,
}

/// What crawling and indexing takes.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Estimate {
    /// By the wall clock.
    pub seconds: f64,
    /// In the library.
    pub bytes: u64,
}

/// What one frame costs, crawled and indexed.
struct Rate {
    seconds: f64,
    bytes: f64,
    moments: f64,
}

impl PlannedGame {
    /// Reads the library, if there is one, and writes nothing in it.
    pub fn of(
        found: &FoundGame,
        library: Option<&Library>,
        options: &CrawlOptions,
    ) -> Result<Self, CrawlError> {
        let rom = options.console.equip(found.source.load()?.rom);
        let game = library.map(|library| library.game_with(found.hash));
        let game = game.transpose()?.flatten();
        let frames_left = Plan::new(&rom, &found.movies, options)?.frames_left(game.as_ref())?;

        // A zip's member has a path below that of the zip.
        let name = |path: &Path| path.to_string_lossy().into_owned();
        let file = |path: &Path| path.ancestors().find(|path| path.is_file()).map(name);
        let member = |path: &Path| {
            let archive = path.ancestors().skip(1).find(|path| path.is_file())?;
            path.strip_prefix(archive).ok().map(name)
        };
        let source = &found.source;
        let patch = source.patch.as_ref().map(|patch| &*patch.path);
        let mut movies: Vec<_> = found
            .movies
            .iter()
            .filter_map(|movie| file(&movie.path))
            .collect();
        movies.dedup();
        Ok(Self {
            rom: file(&source.path).unwrap_or_else(|| name(&source.path)),
            member: member(&source.path),
            patch: patch.and_then(file),
            patch_member: patch.and_then(member),
            firmware: source
                .firmware_files(&rom)
                .iter()
                .map(|path| name(path))
                .collect(),
            rom_hash: found.hash.to_string(),
            dump_sha256: rom.sha256().to_string(),
            profile: found.profile.as_ref().map(|(path, _)| name(path)),
            movies,
            frames_left,
            done: game.is_some() && frames_left == 0 && options.time.is_none(),
            movie_frames: found
                .movies
                .iter()
                .map(|loaded| u64::from(loaded.movie.rows.frames()))
                .sum(),
            platform: rom.platform(),
            source: source.clone(),
        })
    }
}

/// Adds a few of each console's games to a temporary library for a short while, and scales that
/// up. `index` makes a library's moments searchable, which is a part of the cost.
pub fn estimate<E: From<CrawlError>>(
    games: &[PlannedGame],
    options: &CrawlOptions,
    monitor: &dyn Monitor,
    index: impl Fn(&Library) -> Result<(), E>,
) -> Result<Estimate, E> {
    let mut estimate = Estimate::default();
    for &platform in Platform::ALL {
        let is_left = |game: &&PlannedGame| game.platform == platform && !game.done;
        let left: Vec<&PlannedGame> = games.iter().filter(is_left).collect();
        if left.is_empty() {
            continue;
        }
        let sample = left.iter().step_by(left.len().div_ceil(TRIAL_GAMES));
        let sample: Vec<&RomSource> = sample.map(|game| &game.source).collect();
        let trial = CrawlOptions {
            frames: Some(platform.cost.default_budget / TRIAL_DIVISOR),
            time: None,
            ..*options
        };
        let rate = Rate::measure(&sample, &trial, monitor, &index)?;

        let timed = options
            .time
            .map_or(0.0, |time| time.as_secs_f64() / rate.seconds);
        let frames: f64 = left
            .iter()
            .map(|game| game.frames_left as f64 + timed)
            .sum();
        estimate.seconds += frames * rate.seconds;
        // A movie is stored at the trial's rate. The rest is held to the allowances of two crawls.
        let stored_frames = |game: &&PlannedGame| {
            let frames = game.frames_left as f64 + timed;
            let allowed = (allowance(0) + allowance(frames as u64)) as f64 / rate.moments;
            frames.min(game.movie_frames as f64 + allowed)
        };
        let bytes = left.iter().map(stored_frames).sum::<f64>() * rate.bytes;
        estimate.bytes = estimate.bytes.saturating_add(bytes as u64);
    }
    Ok(estimate)
}

impl Rate {
    fn measure<E: From<CrawlError>>(
        roms: &[&RomSource],
        options: &CrawlOptions,
        monitor: &dyn Monitor,
        index: impl Fn(&Library) -> Result<(), E>,
    ) -> Result<Self, E> {
        let dir = tempfile::tempdir().map_err(CrawlError::TemporaryFolder)?;
        let library = Library::lock(dir.path()).map_err(CrawlError::from)?;
        let add = |source: &&RomSource| -> Result<_, CrawlError> {
            let LoadedRom { rom, stem } = source.load()?;
            let rom = options.console.equip(rom);
            Ok((
                library.add_game(&rom, &stem, None)?,
                Plan::new(&rom, &[], options)?,
            ))
        };
        let plans = roms.iter().map(add).collect::<Result<Vec<_>, _>>()?;
        // The model and the ROMs are there however long a crawl is.
        index(&library)?;
        let (empty, started) = (size(dir.path()), Instant::now());

        let (mut frames, mut moments) = (0, 0);
        for (game, plan) in plans {
            let reports = plan.run(&library, &game, monitor)?;
            frames += reports.iter().map(|report| report.frames).sum::<u64>();
            moments += reports.iter().map(|report| report.moments).sum::<usize>();
        }
        index(&library)?;
        let frames = frames.max(1) as f64;
        Ok(Self {
            seconds: started.elapsed().as_secs_f64() / frames,
            bytes: size(dir.path()).saturating_sub(empty) as f64 / frames,
            moments: moments as f64 / frames,
        })
    }
}

fn size(dir: &Path) -> u64 {
    let entries = WalkDir::new(dir).into_iter();
    let files = entries.filter_map(|entry| entry.ok()?.metadata().ok());
    files
        .filter(|file| file.is_file())
        .map(|file| file.len())
        .sum()
}
