//! `moments script`: the text that a game shows.

use anyhow::Result;
use moments_library_search::LibrarySearcher;
use moments_search::Line;
use serde_json::json;

use crate::Context;
use crate::commands::search::warn_of_unindexed;

#[derive(clap::Args)]
pub struct Args {
    /// The game's name
    game: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let library = context.open_library()?;
    let mut searcher = LibrarySearcher::open(&library)?;
    warn_of_unindexed(searcher.unindexed());
    let lines = searcher.script(library.game(&args.game)?.name())?;
    let row = |Line {
                   id,
                   frame,
                   altered,
                   text,
               }: &Line| {
        format!(
            "{id}\tframe {frame}\t{text}{}\n",
            if *altered { "\taltered" } else { "" }
        )
    };
    let text = match lines.is_empty() {
        true => "No text was read in this game.".into(),
        false => String::from_iter(lines.iter().map(row)),
    };
    context.report(&json!({ "lines": lines }), text)
}
