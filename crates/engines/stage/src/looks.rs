//! Which of the cartridge's tiles shows a cell. `assets/demo/tools/stage.py` lays them out.

use moments_level::{Area, Cell, Level, ROWS, Tile};

use crate::{BANK_BYTES, TEMPLATE};

// Offsets in an area's bank.
const ENTRIES: usize = 0x100;
const TILES: usize = 0x600;
const FIRST_PALETTE: usize = 2;

// The looks that follow those of the affordances.
const FLYING_ENEMY: usize = 17;
const LEDGES: usize = 18;
const ROCKS: usize = 21;

const FLIP_X: u16 = 0x4000;
const NEIGHBOURS: [(isize, isize); 8] = [
    (-1, -1),
    (0, -1),
    (1, -1),
    (-1, 0),
    (1, 0),
    (-1, 1),
    (0, 1),
    (1, 1),
];

/// An area's bank.
#[derive(Clone, Copy)]
pub(crate) struct Looks(&'static [u8]);

impl Looks {
    pub fn of(area: Area) -> Self {
        Self(&TEMPLATE[(1 + area as usize) * BANK_BYTES..])
    }

    /// A cell's entry in the map of a background layer.
    pub fn entry(self, level: &Level, (x, y): Cell) -> u16 {
        let beside = |(dx, dy): (isize, isize)| {
            let column = x.saturating_add_signed(dx).min(level.width() - 1);
            level.columns[column][y.saturating_add_signed(dy).min(ROWS - 1)]
        };
        let is_ladder = |dy| beside((0, dy)) == Tile::Climbable;
        let look = match level.columns[x][y] {
            Tile::Solid => {
                let air = |(bit, side)| usize::from(beside(side) != Tile::Solid) << bit;
                ROCKS + 2 * NEIGHBOURS.into_iter().enumerate().map(air).sum::<usize>() + x % 2
            }
            Tile::Climbable if !is_ladder(-1) && !is_ladder(1) => {
                match [-1, 1].map(|dx| matches!(beside((dx, 0)), Tile::Climbable | Tile::Solid)) {
                    [true, true] => LEDGES + 1,
                    [true, false] => LEDGES + 2,
                    [false, _] => LEDGES,
                }
            }
            Tile::Enemy if beside((0, 1)).is_empty() => FLYING_ENEMY,
            tile => tile as usize,
        };
        self.word(ENTRIES + 2 * look)
    }

    /// The colour of the sky at the horizon.
    pub fn sky(self) -> [u8; 3] {
        self.colour(0)
    }

    /// One of the 16 by 16 pixels of an entry, unless it is clear.
    pub fn pixel(self, entry: u16, x: usize, y: usize) -> Option<[u8; 3]> {
        let x = if entry & FLIP_X == 0 { x } else { 15 - x };
        let small_tile = usize::from(entry & 0x3FF) + x / 8 + y / 8 * 16;
        let row = TILES + small_tile * 32 + y % 8 * 2;
        let bit = |(plane, offset): (usize, usize)| {
            usize::from(self.0[row + offset] >> (7 - x % 8) & 1) << plane
        };
        let index: usize = [0, 1, 16, 17].into_iter().enumerate().map(bit).sum();
        (index > 0)
            .then(|| self.colour((usize::from(entry >> 10 & 7) - FIRST_PALETTE) * 16 + index))
    }

    fn colour(self, number: usize) -> [u8; 3] {
        [0, 5, 10].map(|shift| ((self.word(2 * number) >> shift & 31) * 255 / 31) as u8)
    }

    fn word(self, offset: usize) -> u16 {
        u16::from_le_bytes([self.0[offset], self.0[offset + 1]])
    }
}
