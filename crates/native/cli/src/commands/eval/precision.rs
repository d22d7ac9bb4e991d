//! Mean average precision within one game.

use std::{fmt, path::PathBuf};

use anyhow::Result;
use moments_eval::{PrecisionOptions, PrecisionRow, precision};
use moments_library::Library;
use moments_tree::Filter;
use moments_vision::{Embedder, MemoryEncoder};
use serde::Serialize;

use super::sample::{MAY_BE_SEEN, Sample};
use crate::commands::index::{find_corpus, read_model};

#[derive(clap::Args)]
#[command(next_help_heading = "Mean average precision within one game")]
#[group(requires = "corpus")]
pub struct PrecisionArgs {
    /// The corpus to rank
    #[arg(long, value_name = "GAME/CORPUS")]
    pub corpus: Option<String>,

    /// The corpus whose moments are the queries [default: the same]
    #[arg(long, value_name = "GAME/CORPUS")]
    queries: Option<String>,

    /// Take as queries only the moments that match, such as "mode == 1"
    #[arg(long = "where", value_name = "EXPRESSION")]
    filter: Option<Filter>,

    /// The profile's variable that says which room a moment is in
    #[arg(long, value_name = "NAME", default_value = "room")]
    variable: String,

    /// How close in play two moments must be to be relevant in time
    #[arg(long, value_name = "N", default_value_t = 60)]
    seconds: u32,

    /// An ONNX picture encoder to try in place of the library's
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,

    /// An ONNX memory encoder to try in place of the game's
    #[arg(long, value_name = "FILE")]
    memory_model: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct PrecisionReport {
    rows: Vec<PrecisionRow>,
    note: &'static str,
}

pub fn measure(
    library: &Library,
    corpus: &str,
    args: &PrecisionArgs,
    sample: &Sample,
) -> Result<PrecisionReport> {
    let PrecisionArgs {
        queries,
        filter,
        variable,
        seconds,
        model,
        memory_model,
        ..
    } = args;
    let model = read_model(model.as_deref(), Embedder::from_onnx)?;
    let memory_model = read_model(memory_model.as_deref(), MemoryEncoder::from_onnx)?;
    let options = PrecisionOptions {
        corpus: &find_corpus(library, corpus)?,
        queries: &find_corpus(library, queries.as_deref().unwrap_or(corpus))?,
        count: sample.count as usize,
        variable,
        filter: filter.as_ref(),
        seconds: f64::from(*seconds),
        model: model.as_deref(),
        memory_model: memory_model.as_deref(),
        seed: sample.seed,
    };
    Ok(PrecisionReport {
        rows: precision(library, &options)?,
        note: MAY_BE_SEEN,
    })
}

impl fmt::Display for PrecisionReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{:<10}{:<20}{:>8}{:>8}{:>14}{:>8}",
            "relevance", "method", "queries", "mAP", "95% interval", "P@10"
        )?;
        for PrecisionRow {
            method,
            relevance,
            queries,
            map,
            precision_at_10,
            map_interval: [low, high],
            ..
        } in &self.rows
        {
            writeln!(
                f,
                "{relevance:<10}{method:<20}{queries:>8}{map:>8.3}{low:>8.3}-{high:.3}{precision_at_10:>8.3}"
            )?;
        }
        writeln!(f, "\n{}", self.note)
    }
}
