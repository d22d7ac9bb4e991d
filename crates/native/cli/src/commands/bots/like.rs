//! `moments bots like`: sketch-based retrieval.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::value_parser;
use moments_bot::{CaseBase, Part, Suggestion};
use serde_json::json;

use crate::context::on_one_line;
use crate::{Context, bot_argument};

#[derive(clap::Args)]
pub struct Args {
    /// A bot's file, which may be unfinished
    sketch: PathBuf,

    /// Search the bots of this folder [default: the shelf]
    #[arg(long, value_name = "DIR")]
    among: Option<PathBuf>,

    /// How many bots to give
    #[arg(long, value_name = "K", default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    top: u32,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    let sketch = bot_argument::load(&args.sketch, context)?;
    // A sketch may lack a start, but what it says must be readable.
    if let Some(fault) = sketch
        .source
        .bot
        .faults()
        .iter()
        .find(|of| of.site.part != Part::Start)
    {
        bail!("{}: {}", sketch.path.display(), sketch.source.locate(fault));
    }
    let (bots, mut cases) = (
        bot_argument::shelf(args.among.as_deref(), context)?,
        CaseBase::default(),
    );
    bots.iter().for_each(|bot| cases.add(&bot.source.bot));
    let (mut results, mut text) = (Vec::new(), String::new());
    for Suggestion { bot, distance } in cases.nearest(&sketch.source.bot, args.top as usize) {
        let (path, about) = (
            bots[bot].path.to_string_lossy(),
            &bots[bot].source.bot.about,
        );
        text += &format!(
            "{distance:.2}\t{}\t{}\n",
            on_one_line(&path),
            on_one_line(about)
        );
        results.push(json!({ "bot": path, "distance": (f64::from(distance) * 1e4).round() / 1e4, "about": about }));
    }
    context.report(&json!({ "results": results }), text)
}
