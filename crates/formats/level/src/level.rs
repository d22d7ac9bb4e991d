//! A strip of tiles that is crossed from left to right.

use std::{array, fmt};

use serde::{Deserialize, Serialize};

use crate::{LevelError, Tile, text::read_grid};

/// The height of every level.
pub const ROWS: usize = 15;
/// The width of what a model reads and writes.
pub const SEGMENT_COLUMNS: usize = 32;
/// The width of the stage cartridge's slot.
pub const MAX_COLUMNS: usize = 256;

/// From the top down.
pub type Column = [Tile; ROWS];

/// A tile's column and row.
pub type Cell = (usize, usize);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Level {
    pub columns: Vec<Column>,
}

impl Level {
    /// Reads rows of the paper's symbols. With fewer than 15, they are the lowest.
    pub fn read(file: &[u8]) -> Result<Self, LevelError> {
        let symbols = Vec::from_iter(Tile::all().map(|tile| (tile.symbol(), tile)));
        let grid = read_grid(file, &symbols, None)?;
        let (line, found) = (grid.first_line, grid.rows[0].len());
        if grid.rows.len() > ROWS {
            Err(LevelError::TooTall(line + ROWS))
        } else if found > MAX_COLUMNS {
            Err(LevelError::TooWide { line, found })
        } else {
            Ok(Self::from_bottom(&grid.rows))
        }
    }

    /// The last 15 rows. Only the walls of the top one go on upwards, if there are too few.
    pub(crate) fn from_bottom(rows: &[Vec<Tile>]) -> Self {
        let tile = |x: usize, y: usize| match (rows.len() + y).checked_sub(ROWS) {
            Some(row) => rows[row][x],
            None if rows[0][x].is_wall() => rows[0][x],
            None => Tile::Air,
        };
        let columns = (0..rows[0].len()).map(|x| array::from_fn(|y| tile(x, y)));
        Self {
            columns: columns.collect(),
        }
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn tiles(&self) -> impl Iterator<Item = Tile> + '_ {
        self.columns.iter().flatten().copied()
    }

    /// Its symbols, from the top row down.
    pub fn rows(&self) -> Vec<String> {
        let row = |y| {
            self.columns
                .iter()
                .map(|column: &Column| Tile::symbol(column[y]))
                .collect()
        };
        (0..ROWS).map(row).collect()
    }

    /// So many columns from `first` on. Past the end, the last one's ground goes on.
    pub fn part(&self, first: usize, width: usize) -> Self {
        let last = self.columns.last().copied().unwrap_or_default();
        let beyond = last.map(|tile| if tile.is_wall() { tile } else { Tile::Air });
        let column = |x| self.columns.get(x).copied().unwrap_or(beyond);
        Self {
            columns: (first..first + width).map(column).collect(),
        }
    }

    /// Every segment, each a column on from the last.
    pub fn segments(&self) -> impl Iterator<Item = Self> + '_ {
        (self.columns.windows(SEGMENT_COLUMNS)).map(|columns| Self {
            columns: columns.to_vec(),
        })
    }

    pub fn mirrored(&self) -> Self {
        Self {
            columns: self.columns.iter().rev().copied().collect(),
        }
    }

    /// The same with this path marked in its air, and no other.
    pub fn with_path(&self, path: &[Cell]) -> Self {
        let clear = |tile: Tile| if tile.is_empty() { Tile::Air } else { tile };
        let mut columns = Vec::from_iter(self.columns.iter().map(|column| column.map(clear)));
        for &(x, y) in path {
            if columns[x][y].is_empty() {
                columns[x][y] = Tile::Path;
            }
        }
        Self { columns }
    }
}

/// The level's file.
impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows().iter().try_for_each(|row| writeln!(f, "{row}"))
    }
}
