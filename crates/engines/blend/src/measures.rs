//! The paper's measures of a level. It names them and leaves their definitions open.

use moments_level::{Cell, Column, Level, ROWS, Tile};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Measures {
    /// The share of tiles that are neither air nor path.
    pub density: f32,
    /// The mean squared distance, in tiles, of the highest floor in each column from a straight line.
    pub nonlinearity: f32,
    /// One, less the gaps and half the hazards and enemies, for each column.
    pub leniency: f32,
    /// The share of tiles that are items, blocks with items, or doors.
    pub interestingness: f32,
    /// The share of tiles that are path.
    pub path_proportion: f32,
}

impl Measures {
    pub const NAMES: [&str; 5] = [
        "Density",
        "Nonlinearity",
        "Leniency",
        "Interestingness",
        "Path proportion",
    ];

    pub fn of(level: &Level) -> Self {
        let count = |is_counted: fn(Tile) -> bool| {
            level.tiles().filter(|&tile| is_counted(tile)).count() as f32
        };
        let (width, tiles) = (level.width() as f32, (level.width() * ROWS) as f32);
        let gaps = level
            .columns
            .iter()
            .filter(|column| !column[ROWS - 1].is_wall())
            .count() as f32;
        Self {
            density: count(|tile| !tile.is_empty()) / tiles,
            nonlinearity: residual(&Vec::from_iter(level.columns.iter().map(floor_height))),
            leniency: 1.0 - (gaps + count(|tile| tile.hurts() && tile != Tile::Null) / 2.0) / width,
            interestingness: count(Tile::is_interesting) / tiles,
            path_proportion: count(|tile| tile == Tile::Path) / tiles,
        }
    }

    /// In the order of [`Self::NAMES`].
    pub fn values(self) -> [f32; 5] {
        [
            self.density,
            self.nonlinearity,
            self.leniency,
            self.interestingness,
            self.path_proportion,
        ]
    }
}

/// A floor has room above it, so a ceiling is none.
fn floor_height(column: &Column) -> f32 {
    let is_floor =
        |&y: &usize| (column[y].is_wall() || column[y].is_ledge()) && !column[y - 1].is_wall();
    (1..ROWS).find(is_floor).map_or(0.0, |y| (ROWS - y) as f32)
}

/// The mean squared error of the least-squares line through evenly spaced heights.
fn residual(heights: &[f32]) -> f32 {
    let count = heights.len() as f32;
    let mean = heights.iter().sum::<f32>() / count;
    let centred =
        || (heights.iter().enumerate()).map(|(x, y)| (x as f32 - (count - 1.0) / 2.0, y - mean));
    let spread = centred().map(|(x, _)| x * x).sum::<f32>().max(f32::EPSILON);
    let slope = centred().map(|(x, y)| x * y).sum::<f32>() / spread;
    centred().map(|(x, y)| (y - slope * x).powi(2)).sum::<f32>() / count
}

/// The discrete Fréchet distance, in tiles, between the path that is marked in a level and another.
/// Marks have no order, so each path is taken as its mean row in each column.
pub fn path_distance(level: &Level, path: &[Cell]) -> Option<f32> {
    let [marked, other] = [level, &level.with_path(path)].map(|level| {
        let point = |(x, column): (usize, &Column)| {
            let rows = Vec::from_iter((0..ROWS).filter(|&y| column[y] == Tile::Path));
            (!rows.is_empty()).then(|| {
                (
                    x as f32,
                    rows.iter().sum::<usize>() as f32 / rows.len() as f32,
                )
            })
        };
        Vec::from_iter(level.columns.iter().enumerate().filter_map(point))
    });
    let mut leashes = vec![f32::INFINITY; other.len()];
    for (index, a) in marked.iter().enumerate() {
        let (mut diagonal, mut left) =
            (if index == 0 { 0.0 } else { f32::INFINITY }, f32::INFINITY);
        for (leash, b) in leashes.iter_mut().zip(&other) {
            left = (a.0 - b.0)
                .hypot(a.1 - b.1)
                .max(leash.min(diagonal).min(left));
            diagonal = std::mem::replace(leash, left);
        }
    }
    leashes.pop().filter(|leash| leash.is_finite())
}
