//! The arguments that name a bot, or a shelf of them.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, ensure};
use moments_bot::{Program, shipped};
use moments_console::Platform;
use moments_library::{Library, ReadBot};
use moments_tree::Variable;

use crate::context::{Context, warn};

/// Before the name of a bot on the shelf.
const SHELF: &str = "shelf:";

/// A file, or `shelf:NAME`.
pub fn load(argument: &Path, context: &Context) -> Result<ReadBot> {
    let Some(name) = argument.to_str().and_then(|text| text.strip_prefix(SHELF)) else {
        return Ok(ReadBot::read(argument)?);
    };
    let found = shelf(None, context)?
        .into_iter()
        .find(|bot| bot.file.name == name);
    found.with_context(|| format!("the shelf has no bot {name:?}; see `moments bots list`"))
}

/// The bots of a folder. Without one, the shipped bots and those of the library if there is one,
/// which replace any of the same name.
pub fn shelf(folder: Option<&Path>, context: &Context) -> Result<Vec<ReadBot>> {
    let mut bots = Vec::new();
    if let Some(folder) = folder {
        for bot in ReadBot::each_in(folder)? {
            bots.extend(bot.map_err(|error| warn(format_args!("left out: {error}"))));
        }
        ensure!(
            !bots.is_empty(),
            "{}: this folder has no bot",
            folder.display()
        );
        return Ok(bots);
    }
    let own = match Library::exists(&context.library) {
        true => context.open_library()?.bots()?,
        false => Vec::new(),
    };
    for file in shipped()
        .into_iter()
        .filter(|file| own.iter().all(|bot| bot.file.name != file.name))
    {
        bots.push(ReadBot::new(format!("{SHELF}{}", file.name).into(), file)?);
    }
    Ok([bots, own].concat())
}

/// Binds a bot to a game. The error has a line for each fault.
pub fn bind(bot: &ReadBot, platform: Platform, variables: &[Variable]) -> Result<Arc<Program>> {
    Program::new(&bot.source.bot, platform, variables)
        .map(Arc::new)
        .map_err(|faults| {
            let line = |fault| format!("{}: {}", bot.path.display(), bot.source.locate(fault));
            anyhow!(Vec::from_iter(faults.iter().map(line)).join("\n"))
        })
}

/// Those of some bots that can play a game. The others are named in a warning.
pub fn bind_each<'a>(
    bots: &'a [ReadBot],
    platform: Platform,
    variables: &[Variable],
) -> Result<Vec<(&'a ReadBot, Arc<Program>)>> {
    let (mut bound, mut unfit) = (Vec::new(), Vec::new());
    for bot in bots {
        match bind(bot, platform, variables) {
            Ok(program) => bound.push((bot, program)),
            Err(error) if bots.len() == 1 => return Err(error),
            Err(_) => unfit.push(bot.file.name.as_str()),
        }
    }
    if !unfit.is_empty() {
        warn(format_args!(
            "left out, as they do not fit this game: {}",
            unfit.join(", ")
        ));
    }
    ensure!(!bound.is_empty(), "no bot fits this game");
    Ok(bound)
}
