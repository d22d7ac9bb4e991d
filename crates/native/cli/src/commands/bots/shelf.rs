//! `moments bots list`, `show` and `add`.

use std::path::PathBuf;

use anyhow::Result;
use moments_library::{Library, ReadBot};
use serde_json::json;

use crate::context::on_one_line;
use crate::{Context, bot_argument};

#[derive(clap::Args)]
pub struct ShowArgs {
    /// A bot's file, or shelf:NAME
    bot: PathBuf,
}

#[derive(clap::Args)]
pub struct AddArgs {
    /// The bots' files
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

pub fn list(context: &Context) -> Result<()> {
    let (mut rows, mut text) = (Vec::new(), String::new());
    for ReadBot { path, file, source } in bot_argument::shelf(None, context)? {
        let (path, about, states) = (
            path.to_string_lossy(),
            &source.bot.about,
            source.bot.root.state_count(),
        );
        text += &format!("{}\t{}\n", on_one_line(&path), on_one_line(about));
        rows.push(json!({ "bot": path, "name": file.name, "about": about, "states": states }));
    }
    context.report(&json!({ "bots": rows }), text)
}

pub fn show(args: &ShowArgs, context: &Context) -> Result<()> {
    let file = bot_argument::load(&args.bot, context)?.file;
    context.report(&file, &file.text)
}

pub fn add(args: &AddArgs, context: &Context) -> Result<()> {
    let bots = args
        .files
        .iter()
        .map(|path| ReadBot::read(path)?.finished());
    let (bots, library) = (
        bots.collect::<Result<Vec<_>, _>>()?,
        Library::lock(&context.library)?,
    );
    let mut added = Vec::new();
    for ReadBot { file, .. } in &bots {
        added.extend(library.add_bot(file)?.then_some(&file.name));
    }
    let text = format!(
        "New on the shelf: {}; already there: {}",
        added.len(),
        bots.len() - added.len()
    );
    context.report(&json!({ "added": added }), text)
}
