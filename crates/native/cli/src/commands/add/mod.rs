mod dry_run;
mod skipped;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use moments_collection::{Collection, FoundGame, LoadedRom, Sources};
use moments_crawl::{CrawlError, CrawlOptions, CrawlReport, Plan};
use moments_library::Library;
use serde::Serialize;

use self::skipped::SkippedFile;
use crate::{
    Context,
    commands::index,
    context::{on_one_line, warn},
    crawling::{CrawlArgs, CrawlText, warn_if_frozen},
    emulation::{MovieHashArgs, PatchArgs, equip},
    failures::Failures,
    guiding::{GuideArgs, GuideText, guide, open_trace},
};

#[derive(clap::Args)]
pub struct Args {
    /// ROMs, archives, or folders of them; patches and movies in a folder go with their ROMs
    #[arg(value_name = "ROM_OR_FOLDER", required = true)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    patch: PatchArgs,

    /// A No-Intro DAT file, which gives games their proper titles and regions
    #[arg(long, value_name = "FILE")]
    dat: Vec<PathBuf>,

    /// A movie to play whole and explore from, or a folder or zip of them
    #[arg(long, value_name = "FILE")]
    movie: Vec<PathBuf>,

    #[command(flatten)]
    movie_hash: MovieHashArgs,

    #[command(flatten)]
    guide: GuideArgs,

    /// The game's title, licence and variables [default: the .toml file of the ROM's name]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,

    /// Do not reach later levels by writing to RAM
    #[arg(long)]
    no_warps: bool,

    /// Leave the library alone: list what is left to do, and estimate its time and disk space
    #[arg(long)]
    dry_run: bool,

    /// With --dry-run, skip the trial crawl that the estimate comes from
    #[arg(long, requires = "dry_run")]
    no_estimate: bool,

    #[command(flatten)]
    crawl: CrawlArgs,
}

#[derive(Serialize)]
struct Summary {
    games: Vec<Added>,
    failures: Failures,
    skipped: Vec<SkippedFile>,
    /// The ROMs that no DAT lists, if one was given.
    unknown_dumps: Vec<String>,
}

#[derive(Serialize)]
struct Added {
    game: String,
    rom_hash: String,
    dump_sha256: String,
    /// The SHA-256 of the dump that it is a hack of, if it is one.
    base_sha256: Option<String>,
    corpora: Vec<CrawlReport>,
    /// For each of its movies, if they were guided.
    guides: Vec<moments_guide::Report>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let options = CrawlOptions {
        no_warps: args.no_warps,
        ..args.crawl.options()
    };
    let collection = Collection::gather(&Sources {
        paths: &args.paths,
        patch: args.patch.patch.as_deref(),
        dats: &args.dat,
        movies: &args.movie,
        profile: args.profile.as_deref(),
        rules: args.movie_hash.rules(options.console),
        library: &context.library,
    })?;
    let mut failures = Failures::default();
    for error in collection.failures {
        failures.note(&error.into());
    }
    let unknown_dumps = Vec::from_iter(
        collection
            .unknown_dumps
            .iter()
            .map(|path| path.display().to_string()),
    );
    for path in &unknown_dumps {
        warn(on_one_line(&format!(
            "{path}: the DAT does not list this dump, so it may be bad, changed or homebrew"
        )));
    }
    let (games, skipped) = (collection.games, skipped::tell(&collection.skipped));
    if options.console.firmware.is_some() {
        let fits = |game: &FoundGame| equip(game.source.load()?.rom, options.console);
        // If it fits no game, the first says why.
        if !games.iter().any(|game| fits(game).is_ok()) {
            fits(&games[0])?;
        }
    }
    let guide = args.guide.guide.as_deref();
    if let Some(guide) = guide {
        ensure!(
            options.console.ram_fill.is_none(),
            "--guide finds the --ram-fill"
        );
        let movies: usize = games.iter().map(|game| game.movies.len()).sum();
        ensure!(
            movies > 0,
            "--guide needs a movie, and none of these games has one"
        );
        ensure!(
            open_trace(guide)?.is_none() || movies == 1,
            "{}: a trace is of one movie, and here are {movies}; a core can guide them all",
            guide.display()
        );
    }
    if args.dry_run {
        return dry_run::run(
            &games,
            failures,
            skipped,
            &options,
            !args.no_estimate,
            context,
        );
    }

    let library = Library::lock(&context.library)?;
    let mut summary = Summary {
        games: Vec::new(),
        failures,
        skipped,
        unknown_dumps,
    };
    for found in games.iter().take_while(|_| !context.interrupted()) {
        match add(found, guide, &library, &options, context) {
            Ok(added) => summary.games.push(added),
            // Every later game would fail too.
            Err(error) if error.downcast_ref().is_some_and(CrawlError::is_disk_full) => {
                let hint = "the disk is full; the same command goes on from here";
                return Err(error.context(hint));
            }
            Err(error) => {
                let error = error.context(found.source.own_path().display().to_string());
                summary.failures.note(&error);
            }
        }
    }
    if !context.interrupted() {
        for damaged in index::update(&library, context)?.skipped {
            if summary.games.iter().any(|added| added.game == damaged.game) {
                summary.failures.keep(&damaged);
            }
        }
    }

    context.report(&summary, &summary)?;
    summary
        .failures
        .verdict("files that were not added", context)
}

fn add(
    found: &FoundGame,
    guide_path: Option<&Path>,
    library: &Library,
    options: &CrawlOptions,
    context: &Context,
) -> Result<Added> {
    let LoadedRom { rom, stem } = found.source.load()?;
    let rom = options.console.equip(rom);
    let profile = found.profile.as_ref().map(|(_, profile)| profile);
    let mut game = (library.add_game(&rom, &stem, profile)).map_err(CrawlError::from)?;
    if found.source.proper_name.is_some() && rom.hack().is_none() {
        game = game.with_source_name(&stem)?;
    }
    game.profile_notes().iter().for_each(warn);
    let held = game.rom()?.with_region(found.source.region());
    let (mut movies, mut guides) = (found.movies.clone(), Vec::new());
    if let Some(path) = guide_path {
        for movie in &mut movies {
            guides.push(guide(movie, path, &held, options.console, context)?);
        }
    }
    let corpora = Plan::new(&held, &movies, options)?.run(library, &game, context)?;
    warn_if_frozen(&game);
    Ok(Added {
        game: game.name().into(),
        rom_hash: rom.hash().to_string(),
        dump_sha256: held.sha256().to_string(),
        base_sha256: held.hack().map(|hack| hack.base.dump_sha256.to_string()),
        corpora,
        guides,
    })
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for game in &self.games {
            // The movies' corpora come first.
            for (place, corpus) in game.corpora.iter().enumerate() {
                writeln!(f, "{}", CrawlText(corpus))?;
                if let Some(guide) = game.guides.get(place) {
                    writeln!(f, "  {}", GuideText(guide))?;
                }
            }
        }
        let new_in = |game: &Added| game.corpora.iter().map(|corpus| corpus.new_moments).sum();
        let new: Vec<usize> = self.games.iter().map(new_in).collect();
        let unchanged = new.iter().filter(|moments| **moments == 0).count();
        write!(
            f,
            "Games added or extended: {}; unchanged: {unchanged}; files at fault: {}; new moments: {}",
            new.len() - unchanged,
            self.failures.count(),
            new.iter().sum::<usize>()
        )
    }
}
