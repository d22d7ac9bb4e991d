//! `moments bots eval`: the experiment of the paper on sketch-based retrieval.

use std::path::PathBuf;
use std::{fmt, fs};

use anyhow::{Context as _, Result, ensure};
use clap::value_parser;
use moments_eval::{SketchReport, compositions, sketch_experiment};

use crate::{Context, bot_argument, table};

#[derive(clap::Args)]
pub struct Args {
    /// Take the targets from this folder [default: the shelf]
    #[arg(long, value_name = "DIR")]
    among: Option<PathBuf>,

    /// Add random compositions of the targets until there are this many bots
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = value_parser!(u32).range(1..=100_000))]
    bots: u32,

    /// How often the editing of each target is simulated
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..=1000))]
    traces: u32,

    /// The seed of the compositions and the editing
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// Also save the compositions in this new folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let shelf = bot_argument::shelf(args.among.as_deref(), context)?.into_iter();
    let shelf = shelf
        .map(|bot| bot.finished().map(|bot| (bot.file.name, bot.source.bot)))
        .collect::<Result<Vec<_>, _>>()?;
    let others = compositions(
        &shelf,
        (args.bots as usize).saturating_sub(shelf.len()),
        args.seed,
    );
    if let Some(folder) = &args.save {
        ensure!(
            !folder.exists(),
            "{}: this exists already",
            folder.display()
        );
        fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        for (number, bot) in others.iter().enumerate() {
            moments_library::files::write_bytes(
                &folder.join(format!("composed-{number}.toml")),
                bot.to_string().as_bytes(),
            )?;
        }
    }
    let report = sketch_experiment(&shelf, &others, args.traces, args.seed);
    context.report(&report, Text(&report))
}

struct Text<'a>(&'a SketchReport);

fn rows<T>(headings: &[&str], items: &[T], cells: impl Fn(&T) -> Vec<String>) -> String {
    let headings = Vec::from_iter(headings.iter().map(|heading| heading.to_string()));
    table::aligned(&Vec::from_iter(
        [headings].into_iter().chain(items.iter().map(cells)),
    ))
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let SketchReport {
            bots,
            targets,
            traces,
            saved,
            by_size,
            ranks,
            exact,
            query_ms,
            ..
        } = self.0;
        let percent = |share: f64| format!("{:.1}%", 100.0 * share);
        writeln!(
            f,
            "{traces} simulated editing traces of {targets} targets, among {bots} bots. No person edited.\n"
        )?;
        let table = rows(
            &["k", "steps saved", "deviation", "saving over half"],
            saved,
            |row| {
                vec![
                    row.k.to_string(),
                    percent(row.mean),
                    percent(row.deviation),
                    percent(row.over_half),
                ]
            },
        );
        writeln!(f, "{table}\nSteps needed, by the target's states:")?;
        let table = rows(
            &[
                "states",
                "traces",
                "all steps",
                "k=1",
                "2",
                "3",
                "5",
                "10",
                "15",
            ],
            by_size,
            |row| {
                let steps = [row.steps]
                    .into_iter()
                    .chain([1, 2, 3, 5, 10, 15].map(|k| row.needed[k - 1]));
                [row.states.clone(), row.traces.to_string()]
                    .into_iter()
                    .chain(steps.map(|steps| format!("{steps:.1}")))
                    .collect()
            },
        );
        writeln!(f, "{table}\nThe target's rank as the editing goes on:")?;
        let table = rows(
            &["steps taken", "median rank", "in the top three"],
            ranks,
            |row| {
                vec![
                    percent(row.progress),
                    row.median.map_or("over 15".into(), |rank| rank.to_string()),
                    percent(row.in_top_three),
                ]
            },
        );
        writeln!(
            f,
            "{table}\nOn graphs of up to seven states, the top three are those of the exact distance in {} of {} queries.",
            percent(exact.agreement),
            exact.queries
        )?;
        write!(
            f,
            "A query for three bots takes {query_ms:.3} ms of CPU time."
        )
    }
}
