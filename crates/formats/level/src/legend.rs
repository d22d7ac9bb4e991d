//! What a game's own tiles afford.

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};
use serde::Deserialize;

use crate::{Jump, Level, LevelError, ROWS, Tile, text::read_grid};

static LEGENDS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../assets/blend/legends");
static ROOMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../assets/demo/rooms");

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Legend {
    pub title: String,
    /// Where a collection of several games keeps this one's levels.
    pub folder: Option<String>,
    /// Text files with any of these in their names are not levels.
    #[serde(default)]
    pub except: Vec<String>,
    /// The line that comes before the rows of tiles, if a file has more than those.
    begins_after: Option<String>,
    pub jump: Jump,
    /// For the symbol of an affordance, the game's own symbols that have it.
    tiles: BTreeMap<char, String>,
}

/// Why a file is not a legend.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LegendError {
    #[error("{}", .0.to_string().trim_end())]
    Toml(#[from] toml::de::Error),
    #[error("in [tiles], {0:?} is not the symbol of an affordance")]
    UnknownAffordance(char),
    #[error("in [tiles], the game's tile {0:?} is listed twice")]
    Repeated(char),
    #[error("{0}")]
    Jump(&'static str),
}

/// One of Wicklight's rooms.
pub struct Room {
    pub name: String,
    /// As [`Legend::levels`] gives them.
    pub levels: Vec<Level>,
}

impl Legend {
    pub fn read(file: &[u8]) -> Result<Self, LegendError> {
        let legend: Self = toml::from_slice(file)?;
        legend.jump.checked().map_err(LegendError::Jump)?;
        if let Some(&key) = legend
            .tiles
            .keys()
            .find(|&&key| Tile::from_symbol(key).is_none())
        {
            return Err(LegendError::UnknownAffordance(key));
        }
        match legend
            .symbols()
            .windows(2)
            .find(|pair| pair[0].0 == pair[1].0)
        {
            Some(pair) => Err(LegendError::Repeated(pair[0].0)),
            None => Ok(legend),
        }
    }

    /// The legends that come with Moments.
    pub fn shipped() -> Vec<Self> {
        let read =
            |file: &include_dir::File| Self::read(file.contents()).expect("a test reads each");
        LEGENDS.files().map(read).collect()
    }

    pub fn wicklight() -> Self {
        let file = LEGENDS.get_file("wicklight.toml").expect("it is shipped");
        Self::read(file.contents()).expect("a test reads it")
    }

    /// A game's map as levels: one for each 15 rows from the bottom up, and one along the top if more
    /// than half as many are left.
    pub fn levels(&self, file: &[u8]) -> Result<Vec<Level>, LevelError> {
        let rows = read_grid(file, &self.symbols(), self.begins_after.as_deref())?.rows;
        let bottoms = (1..=rows.len()).rev().step_by(ROWS);
        let bottoms = bottoms.filter(|&bottom| bottom == rows.len() || bottom > ROWS / 2);
        let level = |bottom: usize| Level::from_bottom(&rows[..bottom.max(ROWS).min(rows.len())]);
        Ok(bottoms.map(level).collect())
    }

    fn symbols(&self) -> Vec<(char, Tile)> {
        let own = |(&key, symbols): (&char, &String)| {
            let tile = Tile::from_symbol(key).unwrap_or_default();
            Vec::from_iter(symbols.chars().map(|symbol| (symbol, tile)))
        };
        let mut symbols = Vec::from_iter(self.tiles.iter().flat_map(own));
        symbols.sort_by_key(|(symbol, _)| *symbol);
        symbols
    }
}

/// The rooms that are played in, which are those with a number.
pub fn wicklight_rooms() -> Vec<Room> {
    let legend = Legend::wicklight();
    let room = |file: &include_dir::File| {
        file.path()
            .to_str()?
            .split_once('-')?
            .0
            .parse::<u8>()
            .ok()?;
        let mut lines = file.contents_utf8()?.lines();
        Some(Room {
            name: lines.find_map(|line| line.strip_prefix("name "))?.into(),
            levels: legend.levels(file.contents()).ok()?,
        })
    };
    ROOMS.files().filter_map(room).collect()
}
