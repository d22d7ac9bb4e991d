//! The publisher's bots, as a site carries them.

use moments_bot::{Measurements, SiteBots};
use moments_library::{Game, Library, LibraryError};

use crate::Result;

/// The page reads all of them when its editor opens.
const MAX_BOTS: usize = 5000;

/// The file with the library's bots and these games' measurements, unless there is neither.
pub fn file(library: &Library, games: &[&Game]) -> Result<Option<Vec<u8>>> {
    let mut site = SiteBots::default();
    site.bots
        .extend(library.bots()?.into_iter().map(|bot| bot.file));
    let bytes: usize = site.bots.iter().map(|bot| bot.text.len()).sum();
    if site.bots.len() > MAX_BOTS || bytes > SiteBots::MAX_TEXT_BYTES {
        let cause = format!(
            "a site may carry {MAX_BOTS} bots, of {} MB together",
            SiteBots::MAX_TEXT_BYTES >> 20
        );
        return Err(LibraryError::new(&library.bots_dir(), cause).into());
    }
    for game in games {
        // Trials whose corpus has been removed cannot be repeated in the page.
        let corpora = game.corpus_names()?;
        let is_whole = |of: &Measurements| of.starts.iter().all(|id| corpora.contains(&id.corpus));
        site.measurements
            .extend(library.measurements(game.rom_hash())?.filter(is_whole));
    }
    Ok((site != SiteBots::default()).then(|| moments_stored::encode(&site)))
}
