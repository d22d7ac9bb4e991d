//! `moments blend eval`: the paper's tables, and a test of blends on the cartridge.

use std::{iter, path::PathBuf};

use anyhow::Result;
use clap::value_parser;
use moments_blend::Model;
use moments_eval::{BlendReport, Playtest, blend_report, playtest};
use serde::Serialize;
use serde_json::json;

use super::{corpus, files};
use crate::{Context, table::aligned};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    corpus: corpus::Args,

    /// A file from `blend train`; repeat it to compare several [default: the shipped model]
    #[arg(long, value_name = "FILE")]
    model: Vec<PathBuf>,

    /// How many samples to measure
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=20_000))]
    count: u32,

    /// Also search for inputs that finish so many of the blends that the page would offer as playable
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=20_000))]
    play: Option<u32>,

    /// Decides the samples and the blends
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    report: BlendReport,
    playtest: Option<Playtest>,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let models: Vec<Model> = match &args.model[..] {
        [] => vec![files::model(None)?],
        paths => paths
            .iter()
            .map(|path| files::model(Some(path)))
            .collect::<Result<_>>()?,
    };
    let corpus = args.corpus.load()?;
    let mut rows = Vec::new();
    for model in &models {
        let report = blend_report(model, &corpus, args.count as usize, args.seed)?;
        let bar = context.progress(
            format!("playing {}", report.name),
            args.play.unwrap_or(0).into(),
        );
        let playtest = args
            .play
            .map(|count| playtest(model, count as usize, args.seed, || bar.inc(1)));
        rows.push(Row {
            report,
            playtest: playtest.transpose()?,
        });
    }
    let (games, lines) = corpus::describe(&corpus);
    let titles = corpus.0.iter().map(|game| game.title.clone());
    let text = format!(
        "{lines}\nE-distance\n{}\n{}",
        distances(&rows, titles),
        playability(&rows)
    );
    context.report(&json!({ "games": games, "models": rows }), text)
}

fn distances(rows: &[Row], titles: impl Iterator<Item = String>) -> String {
    let heading = ["Model".into(), "All".into()]
        .into_iter()
        .chain(titles)
        .collect();
    let line = |Row { report, .. }: &Row| {
        let figures = iter::once(&report.e_distance).chain(&report.e_distances);
        iter::once(report.name.clone())
            .chain(figures.map(|figure| format!("{figure:.2}")))
            .collect()
    };
    aligned(&Vec::from_iter(
        iter::once(heading).chain(rows.iter().map(line)),
    ))
}

fn playability(rows: &[Row]) -> String {
    let heading = [
        "Model",
        "Agent fails",
        "Fréchet distance",
        "Near copies",
        "Nearest similarity",
        "Finished",
    ];
    let percent = |share: f32| format!("{:.1}%", 100.0 * share);
    let line = |Row { report, playtest }: &Row| {
        vec![
            report.name.clone(),
            percent(report.failure_rate),
            report
                .frechet_distance
                .map_or("-".into(), |distance| format!("{distance:.2}")),
            percent(report.near_copies),
            format!("{:.2}", report.nearest_similarity),
            playtest.as_ref().map_or("-".into(), |test| {
                format!("{} of {}", test.finished, test.played)
            }),
        ]
    };
    aligned(&Vec::from_iter(
        iter::once(heading.map(String::from).into()).chain(rows.iter().map(line)),
    ))
}
