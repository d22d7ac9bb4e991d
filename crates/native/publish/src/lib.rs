//! How does a library become a static site that fits its host?
//!
//! ```text
//! OUT/index.html ...          the web app, whatever files its build has
//!     preview.png             what a link to the site shows, if it has a public address
//!     builds.bin              which of those files belong to this build and to the one before
//!     _headers or .nojekyll   the host's configuration
//!     data/catalog.bin        the entry file; replacing it switches the site to new data at once
//!          generations.bin    which files this catalog and the one before lead to
//!          HASH.bin           everything else, named by its content
//! ```
//!
//! [`publish`] is the whole of it. The formats that visitors read are in `moments_site` and
//! `moments_index`.

mod accent;
mod app;
mod atlas;
mod bots;
mod data_folder;
mod destination;
mod error;
mod examples;
mod exhibits;
mod fit;
mod game_files;
mod host;
mod identity;
mod measured_game;
mod options;
mod ownership;
mod packer;
mod places;
mod plan;
mod progress;
mod report;
mod routing;
mod search_files;
mod size;
#[cfg(test)]
mod tests;
mod unfurl;

use moments_indexer::Skipped;
use moments_library::{Library, LibraryError};

pub use crate::{
    app::App,
    error::{PublishError, Result},
    host::Host,
    options::{Layout, Options},
    progress::{Progress, Stage},
    report::{KeptCount, Report},
    size::Size,
};
use crate::{
    destination::Destination, fit::Contents, identity::Publisher, measured_game::MeasuredGame,
};

/// Writes the games of a library to a folder, which must be empty or hold that library's site.
///
/// The library's index is brought up to date first, so the caller must hold its lock. Visitors see
/// the old data until the last step, and go on seeing it after any error.
pub fn publish(library: &Library, options: &Options, progress: Progress) -> Result<Report> {
    let games = chosen_games(library, options)?;
    let publisher = Publisher::read(library, &games)?;
    let app = match &options.layout {
        Layout::Site { app, .. } => Some(unfurl::personalised(app, &publisher, &games)?),
        Layout::DataOnly => None,
    };
    let destination = Destination::open(options, app.as_ref(), library, &games)?;

    let indexing = |done, total| progress(Stage::Indexing, done, total);
    let skipped = moments_indexer::update(library, None, &indexing)?.skipped;
    let is_chosen = |of: &Skipped| games.iter().any(|game| game.game().name() == of.game);
    if let Some(Skipped { game, cause }) = skipped.into_iter().find(is_chosen) {
        return Err(PublishError::DamagedGame { game, cause });
    }
    let mut frozen = Vec::new();
    for game in games.iter().map(MeasuredGame::game) {
        if game.is_frozen().map_err(damaged(game.name()))? {
            frozen.push(game.name().into());
        }
    }

    let catalog = Contents::gather(library, &games, &publisher, options.with_patches)?
        .write_to_fit(&destination, progress)?;
    Ok(Report {
        games: games.len(),
        moments: games.iter().map(MeasuredGame::moments).sum(),
        bundled: catalog.bundled,
        frozen,
        left_out: publisher.left_out.clone(),
        ..destination.switch_to(&catalog)?
    })
}

/// The games that the options ask for and that have moments, in order of name.
fn chosen_games(library: &Library, options: &Options) -> Result<Vec<MeasuredGame>> {
    let current_names = |given: &[String]| -> Result<Vec<String>> {
        given
            .iter()
            .map(|name| Ok(library.folder(name)?.name().into()))
            .collect()
    };
    let only = current_names(&options.only)?;
    let exclude = current_names(&options.exclude)?;
    let mut games = Vec::new();
    for name in library.game_names()? {
        if (only.is_empty() || only.contains(&name)) && !exclude.contains(&name) {
            games.push((library.game(&name).and_then(MeasuredGame::of)).map_err(damaged(&name))?);
        }
    }
    games.retain(|game| game.moments() > 0);
    if games.is_empty() {
        return Err(PublishError::NoGames(library.dir().into()));
    }
    Ok(games)
}

fn damaged(game: &str) -> impl FnOnce(LibraryError) -> PublishError {
    move |fault| PublishError::DamagedGame {
        game: game.into(),
        cause: fault.to_string().trim_end().into(),
    }
}
