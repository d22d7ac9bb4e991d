//! `moments bots measure` and `find`: attribute-based retrieval.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};
use clap::value_parser;
use moments_bot::{Measurements, Program, Statistic, Statistics, Trial, nearest_by};
use moments_library::{Corpus, Game, Library, ReadBot};
use moments_tree::{Filter, MomentId, MomentNumber};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use crate::{Context, bot_argument, numbers, table};

/// How many starting moments are chosen.
const STARTS: usize = 6;

#[derive(clap::Args)]
pub struct MeasureArgs {
    /// Bots' files, or shelf:NAME [default: all of the shelf that fit the game]
    bots: Vec<PathBuf>,

    /// The game [default: the library's only one]
    #[arg(long)]
    game: Option<String>,

    /// Play from these moments [default: those of the last time, or six that are evenly spaced]
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    start: Vec<MomentId>,

    /// Choose the six among the moments where this holds, such as "mode == 1"
    #[arg(long = "where", value_name = "FILTER", conflicts_with = "start")]
    filter: Option<Filter>,

    /// How long each bot plays from each [default: as the last time, or 600]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=Measurements::MAX_FRAMES.into()))]
    frames: Option<u32>,
}

#[derive(clap::Args)]
pub struct FindArgs {
    /// Values of distance, right, up, places, damage, alive or presses
    #[arg(value_name = "NAME=VALUE", required = true, value_parser = wanted)]
    wanted: Vec<(Statistic, f32)>,

    /// The game [default: the library's only one]
    #[arg(long)]
    game: Option<String>,

    /// Search the bots of this folder [default: the shelf]
    #[arg(long, value_name = "DIR")]
    among: Option<PathBuf>,

    /// How many bots to give
    #[arg(long, value_name = "K", default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    top: u32,
}

fn wanted(text: &str) -> Result<(Statistic, f32), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().parse()?, numbers::real(value.trim())? as f32))
}

fn chosen_game(library: &Library, name: Option<&str>) -> Result<Game> {
    match (name, &library.game_names()?[..]) {
        (Some(name), _) => Ok(library.game(name)?),
        (None, [only]) => Ok(library.game(only)?),
        (None, names) => bail!(
            "the library has {} games; name one with --game",
            names.len()
        ),
    }
}

pub fn measure(args: &MeasureArgs, context: &Context) -> Result<()> {
    let library = context.lock_library()?;
    let game = chosen_game(
        &library,
        args.game
            .as_deref()
            .or(args.start.first().map(|id| id.game.as_str())),
    )?;
    let bots = match args.bots.is_empty() {
        true => bot_argument::shelf(None, context)?,
        false => args
            .bots
            .iter()
            .map(|bot| bot_argument::load(bot, context))
            .collect::<Result<_>>()?,
    };
    let bots = bot_argument::bind_each(&bots, game.platform(), &game.profile().variables)?;
    let mut measurements = args.measurements(&library, &game)?;
    let start = |id: &MomentId| -> Result<_> {
        let corpus = library.corpus(&id.game, &id.corpus)?;
        ensure!(
            corpus.game().rom_hash() == game.rom_hash(),
            "{id} is a moment of another game"
        );
        corpus.moment(id.number)?;
        Ok((corpus, id.number))
    };
    let starts = measurements
        .starts
        .iter()
        .map(start)
        .collect::<Result<Vec<_>>>()?;

    let bar = context.progress(format!("{} bots", game.name()), bots.len() as u64);
    let row = |(bot, program): &(&ReadBot, Arc<Program>)| {
        ensure!(!context.interrupted(), "interrupted");
        bar.inc(1);
        Ok((
            bot.source.bot.fingerprint(),
            play(program, &starts, measurements.frames)?,
        ))
    };
    let measured = bots.par_iter().map(row).collect::<Result<Vec<_>>>()?;
    drop(bar);
    measurements
        .bots
        .retain(|old| measured.iter().all(|new| new.0 != old.0));
    measurements.bots.extend(&measured);
    library.set_measurements(&measurements)?;

    let rows = Vec::from_iter(
        bots.iter()
            .zip(measured)
            .map(|((bot, _), (_, statistics))| (*bot, statistics)),
    );
    let Measurements { starts, frames, .. } = measurements;
    let report = json!({ "game": game.name(), "starts": starts, "frames": frames, "bots": Vec::from_iter(rows.iter().map(described)) });
    context.report(
        &report,
        text(&rows) + &format!("Means over {} starts of {frames} frames.", starts.len()),
    )
}

impl MeasureArgs {
    /// Those so far, if they were of the same trials.
    fn measurements(&self, library: &Library, game: &Game) -> Result<Measurements> {
        let last = library
            .measurements(game.rom_hash())?
            .filter(|last| last.starts.iter().all(|id| game.corpus(&id.corpus).is_ok()));
        let starts = match &last {
            _ if !self.start.is_empty() => self.start.clone(),
            Some(last) if self.filter.is_none() => last.starts.clone(),
            _ => evenly_spaced(game, self.filter.as_ref())?,
        };
        ensure!(
            starts.len() <= Measurements::MAX_STARTS,
            "there may be {} starts",
            Measurements::MAX_STARTS
        );
        let frames = self
            .frames
            .or(last.as_ref().map(|last| last.frames))
            .unwrap_or(Trial::FRAMES);
        let same = last.filter(|last| last.starts == starts && last.frames == frames);
        Ok(same.unwrap_or(Measurements {
            rom: game.rom_hash(),
            starts,
            frames,
            bots: Vec::new(),
        }))
    }
}

/// Of the corpus that has the most unaltered moments which pass.
fn evenly_spaced(game: &Game, filter: Option<&Filter>) -> Result<Vec<MomentId>> {
    let condition = filter
        .map(|filter| filter.bind(game.platform(), &game.profile().variables))
        .transpose()
        .context("--where")?;
    let mut most = Vec::new();
    for corpus in game.corpora()? {
        let (columns, altered) = (
            condition
                .as_ref()
                .map(|of| corpus.columns_of(of.variables()))
                .transpose()?,
            corpus.tree().altered(),
        );
        let passes = |number: &MomentNumber| {
            let mut tests = condition.iter().zip(&columns);
            !altered.contains(*number)
                && tests.all(|(of, columns)| of.matches(|column| columns.0[column][number.index()]))
        };
        let passing = Vec::from_iter(
            corpus
                .tree()
                .numbers()
                .skip(1)
                .filter(passes)
                .map(|number| corpus.id().moment(number)),
        );
        most = std::cmp::max_by_key(passing, most, Vec::len);
    }
    ensure!(
        !most.is_empty(),
        "{} has no such moment to start from",
        game.name()
    );
    let count = STARTS.min(most.len());
    Ok((0..count)
        .map(|at| most[(2 * at + 1) * most.len() / (2 * count)].clone())
        .collect())
}

fn play(
    program: &Arc<Program>,
    starts: &[(Corpus, MomentNumber)],
    frames: u32,
) -> Result<Statistics> {
    let mut trials = Vec::new();
    for (place, (corpus, number)) in starts.iter().enumerate() {
        let (mut console, mut trial) = (
            corpus.replay(*number)?,
            Trial::new(program.clone(), corpus.tree().setup(), place),
        );
        (0..frames).for_each(|_| trial.step(&mut *console));
        trials.push(trial.statistics());
    }
    Ok(Statistics::mean(&trials))
}

pub fn find(args: &FindArgs, context: &Context) -> Result<()> {
    let library = context.open_library()?;
    let game = chosen_game(&library, args.game.as_deref())?;
    let unmeasured = || {
        format!(
            "these bots have not been measured in {}; run `moments bots measure`",
            game.name()
        )
    };
    let measurements = library
        .measurements(game.rom_hash())?
        .with_context(unmeasured)?;
    let bots = bot_argument::shelf(args.among.as_deref(), context)?;
    let measured = Vec::from_iter(
        bots.iter()
            .filter_map(|bot| Some((bot, measurements.of(&bot.source.bot)?))),
    );
    ensure!(!measured.is_empty(), unmeasured());
    let mut found = nearest_by(
        &Vec::from_iter(measured.iter().map(|of| of.1)),
        &args.wanted,
    );
    ensure!(
        !found.is_empty(),
        "damage and alive need a variable named health or lives in the game's profile"
    );
    found.truncate(args.top as usize);
    let rows = Vec::from_iter(found.iter().map(|(place, _)| measured[*place]));
    let mut results = Vec::from_iter(rows.iter().map(described));
    results
        .iter_mut()
        .zip(found)
        .for_each(|(result, (_, distance))| result["distance"] = distance.into());
    let unmeasured = bots.len() - measured.len();
    let note = (unmeasured > 0)
        .then(|| format!("Bots that have not been measured in this game: {unmeasured}."));
    context.report(
        &json!({ "results": results, "unmeasured": unmeasured }),
        text(&rows) + &note.unwrap_or_default(),
    )
}

fn described((bot, statistics): &(&ReadBot, Statistics)) -> Value {
    let values = Statistic::ALL.map(|of| (of.name().into(), statistics.get(of).into()));
    json!({ "bot": bot.path.to_string_lossy(), "statistics": Map::from_iter(values) })
}

fn text(rows: &[(&ReadBot, Statistics)]) -> String {
    let mut lines = vec![
        ["bot"]
            .into_iter()
            .chain(Statistic::ALL.map(Statistic::name))
            .map(String::from)
            .collect(),
    ];
    for (bot, statistics) in rows {
        let cells = Statistic::ALL.map(|of| {
            statistics
                .get(of)
                .map_or("-".into(), |value| format!("{value:.1}"))
        });
        lines.push([bot.file.name.clone()].into_iter().chain(cells).collect());
    }
    table::aligned(&lines)
}
