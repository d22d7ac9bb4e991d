//! Finds games' levels in folders.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, bail, ensure};
use moments_blend::{Corpus, Game};
use moments_level::{Legend, MAX_FILE_BYTES, SEGMENT_COLUMNS};
use moments_library::files::read_limited;
use rayon::prelude::*;

const LEGEND: &str = "legend.toml";
/// The limit on one game's levels together.
const MOST_COLUMNS: usize = 500_000;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of one game's .txt levels with a legend.toml, or a copy of the Video Game Level Corpus. Wicklight's rooms are always used
    #[arg(value_name = "FOLDER")]
    folders: Vec<PathBuf>,
}

impl Args {
    pub fn load(&self) -> Result<Corpus> {
        let mut found = Vec::new();
        for folder in &self.folders {
            found.extend(games_in(folder)?);
        }
        let games = found
            .par_iter()
            .map(|(legend, folder)| game(legend, folder));
        let mut games: Vec<Game> = games.collect::<Result<_>>()?;
        games.push(Game::wicklight());
        games.sort_by(|a, b| a.title.cmp(&b.title));
        if let Some(pair) = games.windows(2).find(|pair| pair[0].title == pair[1].title) {
            bail!("two games have the title {:?}", pair[0].title);
        }
        Ok(Corpus(games))
    }
}

fn games_in(folder: &Path) -> Result<Vec<(Legend, PathBuf)>> {
    ensure!(folder.is_dir(), "{} is not a folder", folder.display());
    let own = folder.join(LEGEND);
    if own.exists() {
        let legend = Legend::read(&read_limited(&own, MAX_FILE_BYTES)?)
            .with_context(|| own.display().to_string())?;
        let levels = folder.join(legend.folder.as_deref().unwrap_or_default());
        return Ok(vec![(legend, levels)]);
    }
    let place = |legend: Legend| Some((folder.join(legend.folder.as_ref()?), legend));
    let known = Legend::shipped()
        .into_iter()
        .filter_map(place)
        .filter(|(path, _)| path.is_dir());
    let known = Vec::from_iter(known.map(|(path, legend)| (legend, path)));
    ensure!(
        !known.is_empty(),
        "{} has no {LEGEND}, and no folder of a game that Moments has a legend for",
        folder.display()
    );
    Ok(known)
}

fn game(legend: &Legend, folder: &Path) -> Result<Game> {
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.with_context(|| folder.display().to_string())?;
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_excepted =
            name.starts_with('.') || legend.except.iter().any(|part| name.contains(part));
        !is_excepted
            && path
                .extension()
                .is_some_and(|ending| ending.eq_ignore_ascii_case("txt"))
    });
    paths.sort();
    let (mut levels, mut columns) = (Vec::new(), 0);
    for path in paths {
        let own = legend
            .levels(&read_limited(&path, MAX_FILE_BYTES)?)
            .with_context(|| path.display().to_string())?;
        columns += own.iter().map(|level| level.width()).sum::<usize>();
        ensure!(
            columns <= MOST_COLUMNS,
            "{}: a game may have at most {MOST_COLUMNS} columns",
            folder.display()
        );
        levels.extend(own);
    }
    let game = Game::new(legend, &levels);
    ensure!(
        !game.segments.is_empty(),
        "{}: no .txt file has {SEGMENT_COLUMNS} columns that the agent can cross with a jump of {}",
        folder.display(),
        legend.jump,
    );
    Ok(game)
}

/// For each game, its title, and how many segments are used and left out.
pub fn describe(Corpus(games): &Corpus) -> (serde_json::Value, String) {
    let object = |game: &Game| serde_json::json!({ "title": game.title, "segments": game.segments.len(), "left_out": game.left_out });
    let line = |game: &Game| {
        format!(
            "{}: {} segments, and {} that the agent cannot cross.\n",
            game.title,
            game.segments.len(),
            game.left_out
        )
    };
    (
        games.iter().map(object).collect(),
        games.iter().map(line).collect(),
    )
}
