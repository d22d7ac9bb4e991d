mod pictures;

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context as _, Result, anyhow, ensure};
use image::RgbImage;
use moments_collection::{ConsoleChoice, load_movie, setup_for};
use moments_crawl::coverage::{self, Coverage, Sample, Settings};
use moments_crawl::places::{self, Place};
use moments_crawl::{Embed, SheetRow, contact_sheet, plot, write_png};
use moments_library::{Corpus, Game, files};
use moments_tree::{Condition, Filter, Profile, Variable};
use moments_vision::Embedder;
use serde::Serialize;

use crate::{Context, emulation::MovieHashArgs};

#[derive(clap::Args)]
pub struct Args {
    /// Corpora to compare, as CORPUS or GAME/CORPUS [default: all]
    #[arg(value_name = "CORPUS")]
    corpora: Vec<String>,

    /// Only this game's corpora
    #[arg(long)]
    game: Option<String>,

    /// Instead, say which of the screenshots in this folder show a place that no corpus has
    #[arg(long, value_name = "DIR", conflicts_with_all = ["variable", "conditions", "reference", "frames", "out"])]
    pictures: Option<PathBuf>,

    /// Count the distinct values of this profile variable
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,

    /// Count them only where this holds, such as "lives >= 1"; without --variable, measure only there
    #[arg(long = "where", value_name = "FILTER")]
    conditions: Vec<String>,

    /// Give the share of this movie's moments that have a close neighbour
    #[arg(long, value_name = "MOVIE")]
    reference: Option<PathBuf>,

    #[command(flatten)]
    movie_hash: MovieHashArgs,

    /// The cosine from which a neighbour is close
    #[arg(
        long,
        value_name = "COSINE",
        default_value_t = 0.9,
        requires = "reference"
    )]
    close: f32,

    /// Count only what each crawl had found after this many frames
    #[arg(long, value_name = "N")]
    frames: Option<u64>,

    /// The folder for each game's chart, GAME.svg, and contact sheets, GAME.png and GAME.places.png [default: reports in the library]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Default, Serialize)]
struct Comparison {
    corpora: Vec<Measured>,
    /// Of all the corpora together, whatever --frames and --where say.
    places: Vec<Place>,
    files: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Measured {
    game: String,
    corpus: String,
    strategy: String,
    seed: u64,
    altered_moments: usize,
    #[serde(flatten)]
    last: Sample,
    growth: Vec<Sample>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    ensure!(
        (-1.0..=1.0).contains(&args.close),
        "--close is a cosine, from -1 to 1"
    );
    let corpora = chosen_corpora(&args, context)?;
    if let Some(folder) = &args.pictures {
        return pictures::run(folder, &corpora, context);
    }
    let model = current_model(context)?;
    let embed = |picture: &RgbImage| model.embed(picture);
    let mut comparison = Comparison::default();
    for of_game in corpora.chunk_by(|a, b| a.game().name() == b.game().name()) {
        compare(of_game, &args, &embed, context, &mut comparison)?;
    }
    context.report(&comparison, &comparison)
}

fn chosen_corpora(args: &Args, context: &Context) -> Result<Vec<Corpus>> {
    let mut corpora = context.corpora(args.game.as_deref())?;
    let is_named = |corpus: &Corpus, name: &str| {
        name == corpus.name() || name.split_once('/') == Some((corpus.game().name(), corpus.name()))
    };
    for name in &args.corpora {
        let exists = corpora.iter().any(|corpus| is_named(corpus, name));
        ensure!(
            exists,
            "{}: there is no corpus {name}",
            context.library.display()
        );
    }
    if !args.corpora.is_empty() {
        corpora.retain(|corpus| args.corpora.iter().any(|name| is_named(corpus, name)));
    }
    ensure!(
        !corpora.is_empty(),
        "{}: there is no corpus to measure",
        context.library.display()
    );
    Ok(corpora)
}

/// Measures the corpora of one game, and writes its chart and contact sheet.
fn compare(
    corpora: &[Corpus],
    args: &Args,
    embed: Embed,
    context: &Context,
    comparison: &mut Comparison,
) -> Result<()> {
    let game = corpora[0].game();
    let named =
        |name: &String| variable(game.profile(), name).with_context(|| game.name().to_owned());
    let conditions = args
        .conditions
        .iter()
        .map(|text| condition(text, game).with_context(|| format!("{}: --where", game.name())));
    let mut settings = Settings {
        embed,
        variable: args.variable.as_ref().map(named).transpose()?,
        conditions: conditions.collect::<Result<_>>()?,
        reference: None,
        close: args.close,
        frames: args.frames.unwrap_or(u64::MAX),
    };
    let bar = context.progress(game.name(), corpora.len() as u64);
    bar.set_message("corpora");
    if let Some(path) = &args.reference {
        let rom = game.rom()?;
        let loaded =
            load_movie(path)?.assigned_to(&rom, args.movie_hash.rules(ConsoleChoice::default()));
        let loaded = loaded.with_context(|| game.name().to_owned())?;
        let setup = setup_for(&rom, Some(&loaded), ConsoleChoice::default())?;
        ensure!(
            loaded.movie.rows.frames() > 0,
            "{}: the movie has no frames",
            path.display()
        );
        settings.reference = Some(coverage::embed_movie(
            &rom,
            &setup,
            &loaded.movie.play(&setup),
            embed,
        )?);
    }

    let (first, mut rows) = (comparison.corpora.len(), Vec::new());
    for corpus in bar.wrap_iter(corpora.iter()) {
        let Coverage { growth, sheet } = coverage::measure(corpus, &settings)?;
        rows.push(sheet);
        comparison.corpora.push(Measured {
            game: game.name().to_owned(),
            corpus: corpus.name().to_owned(),
            strategy: corpus.origin().strategy.clone(),
            seed: corpus.origin().seed,
            altered_moments: corpus.tree().altered().count(),
            last: growth
                .last()
                .context("a corpus has at least its root")?
                .clone(),
            growth,
        });
    }

    let out = args
        .out
        .clone()
        .unwrap_or_else(|| context.library.join("reports"));
    let [chart, sheet] = ["svg", "png"].map(|kind| out.join(format!("{}.{kind}", game.name())));
    let measured = comparison.corpora[first..].iter();
    let curves: Vec<_> = measured
        .map(|one| (one.corpus.as_str(), one.growth.as_slice()))
        .collect();
    files::write_bytes(&chart, plot(game.title(), &curves)?.as_bytes())?;
    write_png(&sheet, &contact_sheet(&rows, &game.platform().screen))?;
    let places = places::places(corpora)?;
    let places_sheet = out.join(format!("{}.places.png", game.name()));
    write_png(
        &places_sheet,
        &contact_sheet(&place_rows(corpora, &places)?, &game.platform().screen),
    )?;
    comparison.places.extend(places);
    comparison.files.extend([chart, sheet, places_sheet]);
    Ok(())
}

/// A row for each corpus, with the places whose clearest picture it has.
fn place_rows(corpora: &[Corpus], places: &[Place]) -> Result<Vec<SheetRow>> {
    const MOST_PICTURES: usize = 300;
    let shown = places
        .iter()
        .step_by(places.len().div_ceil(MOST_PICTURES).max(1));
    let row = |corpus: &Corpus| {
        let captioned = |place: &Place| {
            let (number, mark) = (place.id.number, if place.altered { " altered" } else { "" });
            Ok((format!("{number}{mark}"), corpus.picture(number)?))
        };
        let own = shown
            .clone()
            .filter(|place| place.id.corpus == corpus.name());
        Ok(SheetRow {
            title: corpus.name().to_owned(),
            pictures: own.map(captioned).collect::<Result<_>>()?,
        })
    };
    corpora.iter().map(row).collect()
}

/// The library's picture model, or the default one if there is no library yet.
pub fn current_model(context: &Context) -> Result<Embedder> {
    let onnx = match context.open_library() {
        Ok(library) => moments_indexer::model(&library)?,
        Err(_) => moments_indexer::DEFAULT_MODEL.to_vec(),
    };
    Ok(Embedder::from_onnx(&onnx)?)
}

/// A profile's variable, or an error that lists those it has.
pub fn variable<'a>(profile: &'a Profile, name: &str) -> Result<&'a Variable> {
    profile
        .variables
        .iter()
        .find(|variable| variable.name == name)
        .ok_or_else(|| {
            let names: Vec<_> = profile
                .variables
                .iter()
                .map(|variable| variable.name.as_str())
                .collect();
            match names.join(", ").as_str() {
                "" => {
                    anyhow!("there is no variable {name:?}: the game has no profile that names any")
                }
                names => anyhow!("the profile has no variable {name:?}; it has {names}"),
            }
        })
}

/// A filter, or `NAME=NUMBER`, which takes any name unquoted and compares what RAM holds.
fn condition(text: &str, game: &Game) -> Result<Condition> {
    let profile = game.profile();
    if let Some((name, value)) = text.split_once('=')
        && let (Ok(variable), Ok(raw)) = (profile.variable(name), value.parse())
    {
        return Ok(Condition::raw_equals(variable, raw));
    }
    let filter: Filter = text.parse()?;
    Ok(filter.bind(game.platform(), &profile.variables)?)
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |one: &Measured| format!("{}/{}", one.game, one.corpus);
        let width = self
            .corpora
            .iter()
            .map(|one| name(one).len())
            .max()
            .unwrap_or(0);
        let headings = [
            "frames",
            "moments",
            "box sum",
            "nuclear",
            "values",
            "reference",
        ];
        let row = |cells: &[&str]| {
            cells
                .iter()
                .map(|cell| format!("{cell:>10}"))
                .collect::<Vec<_>>()
                .concat()
        };
        writeln!(f, "{:width$}{}", "corpus", row(&headings))?;
        for one in &self.corpora {
            let Sample {
                frames,
                moments,
                bounding_box_sum,
                nuclear_norm,
                ..
            } = one.last;
            let cells = [
                frames.to_string(),
                moments.to_string(),
                format!("{bounding_box_sum:.1}"),
                format!("{nuclear_norm:.1}"),
                one.last
                    .distinct_values
                    .map_or("-".into(), |count| count.to_string()),
                one.last
                    .reference_share
                    .map_or("-".into(), |share| format!("{:.1}%", share * 100.0)),
            ];
            writeln!(
                f,
                "{:width$}{}{}",
                name(one),
                row(&cells.each_ref().map(String::as_str)),
                match one.altered_moments {
                    0 => String::new(),
                    count => format!("  {count} altered"),
                }
            )?;
        }
        writeln!(f, "Distinct places: {}", self.places.len())?;
        self.files
            .iter()
            .try_for_each(|path| writeln!(f, "Wrote {}", path.display()))
    }
}
