//! A whole level in one picture.

use image::{Rgb, RgbImage};
use moments_level::{Area, Level, ROWS, Tile};

use crate::looks::Looks;

/// The side of a tile.
pub const TILE_PIXELS: usize = 16;

const DOT_INSIDE: [u8; 3] = [255, 248, 224];
const DOT_OUTLINE: [u8; 3] = [24, 20, 40];

/// What moves stands at its home, and the path is a line of dots.
pub fn picture(level: &Level, area: Area) -> RgbImage {
    let looks = Looks::of(area);
    let [width, height] = [level.width(), ROWS].map(|tiles| (tiles * TILE_PIXELS) as u32);
    let mut picture = RgbImage::from_pixel(width, height, Rgb(looks.sky()));
    for (column, row) in
        (0..level.width()).flat_map(|column| (0..ROWS).map(move |row| (column, row)))
    {
        let (tile, entry) = (
            level.columns[column][row],
            looks.entry(level, (column, row)),
        );
        if tile == Tile::Air {
            continue;
        }
        for (x, y) in (0..TILE_PIXELS).flat_map(|y| (0..TILE_PIXELS).map(move |x| (x, y))) {
            let colour = if tile == Tile::Path {
                dot(x, y)
            } else {
                looks.pixel(entry, x, y)
            };
            if let Some(colour) = colour {
                let (x, y) = (column * TILE_PIXELS + x, row * TILE_PIXELS + y);
                picture.put_pixel(x as u32, y as u32, Rgb(colour));
            }
        }
    }
    picture
}

fn dot(x: usize, y: usize) -> Option<[u8; 3]> {
    match [x, y]
        .map(|at| (2 * at).abs_diff(TILE_PIXELS - 1).pow(2))
        .iter()
        .sum()
    {
        0..12_usize => Some(DOT_INSIDE),
        12..36 => Some(DOT_OUTLINE),
        _ => None,
    }
}
