//! The scale benchmark: makes a large synthetic library from a real one, and measures a site.
//! `moments index` and `moments publish` do the steps between; docs/figures.md has the commands.

mod generate;
mod replay;
mod search;
mod site;
mod text;
mod transform;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
enum Command {
    /// Multiply a library's crawls into synthetic games
    Generate(generate::Args),
    /// Search a site for degraded frames, routed and exhaustively
    Search(search::Args),
    /// Replay moments from a site's keyframes
    Replay(replay::Args),
    /// Give a small site the text index of many games, and search it
    Text(text::Args),
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Generate(args) => generate::run(&args),
        Command::Search(args) => search::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Text(args) => text::run(&args),
    }
}

/// The median, the 95th percentile and the largest of some values.
fn spread(mut values: Vec<f64>) -> String {
    values.sort_by(f64::total_cmp);
    let at = |share: f64| {
        let place = (values.len().saturating_sub(1) as f64 * share).round();
        values.get(place as usize).copied().unwrap_or(f64::NAN)
    };
    format!(
        "median {:.0}, 95% {:.0}, most {:.0}",
        at(0.5),
        at(0.95),
        at(1.0)
    )
}
