//! One jump or fall, with the body and the speeds of the stage cartridge's player.
//!
//! That player needs a few frames to reach full speed, and this one does not. In return this one
//! leaves from the middle of a tile, and not from past its edge.

use moments_level::{Cell, Level, Physics, ROWS, Tile};

use super::can_stand;

// In 256ths of a pixel.
const PIXEL: i32 = 256;
const TILE: i32 = 16 * PIXEL;
const HALF_WIDTH: i32 = 5 * PIXEL;
const HEIGHT: i32 = 14 * PIXEL;
const FALL_SPEED: i32 = 5 * PIXEL;

/// The buttons of one flight.
#[derive(Clone, Copy)]
pub(super) struct Flight {
    pub from: Cell,
    /// For how many frames the jump button is held. A fall has none.
    hold: u32,
    /// The frame at which steering begins.
    delay: u32,
    /// 1 for right, and -1 for left.
    direction: i32,
    /// How far it is steered, before it drops straight.
    pub tiles: i32,
}

impl Flight {
    pub fn falls(from: Cell) -> impl Iterator<Item = Self> {
        [1, -1].into_iter().map(move |direction| Self {
            from,
            hold: 0,
            delay: 0,
            direction,
            tiles: 0,
        })
    }

    /// A hop, a middling jump and a full one, and two full ones that first rise past an overhang.
    pub fn jumps(from: Cell, physics: Physics) -> impl Iterator<Item = Self> {
        let rise = u32::from(physics.jump / physics.gravity);
        let shapes = [
            (1, 0),
            (rise / 3, 0),
            (rise, 0),
            (rise, rise / 3),
            (rise, 2 * rise / 3),
        ];
        let both_ways = move |(hold, delay)| {
            [1, -1].map(|direction| Self {
                from,
                hold,
                delay,
                direction,
                tiles: 0,
            })
        };
        shapes.into_iter().flat_map(both_ways)
    }
}

pub(super) struct Outcome {
    /// Where the player then stands, or reaches the right edge.
    pub landing: Option<Cell>,
    pub used_all_steering: bool,
}

pub(super) struct Terrain<'a> {
    level: &'a Level,
    pub physics: Physics,
    /// For each column, a bit for each row.
    walls: Vec<u16>,
}

impl<'a> Terrain<'a> {
    pub fn new(level: &'a Level, physics: Physics) -> Self {
        let bits =
            |column: &[Tile; ROWS]| (0..ROWS).map(|y| u16::from(column[y].is_wall()) << y).sum();
        Self {
            level,
            physics,
            walls: level.columns.iter().map(bits).collect(),
        }
    }

    /// Past an edge the nearest cell continues.
    fn cell(&self, x: i32, y: i32) -> Cell {
        let within = |at: i32, count: usize| ((at / TILE).max(0) as usize).min(count - 1);
        (within(x, self.walls.len()), within(y, ROWS))
    }

    fn is_wall(&self, x: i32, y: i32) -> bool {
        let (column, row) = self.cell(x, y);
        x < 0 || self.walls[column] >> row & 1 == 1
    }

    /// Flies, and tells `pass` of the cell that the player's middle is in at each frame.
    pub fn fly(&self, flight: Flight, mut pass: impl FnMut(Cell)) -> Outcome {
        let [run, gravity, jump] =
            [self.physics.run, self.physics.gravity, self.physics.jump].map(i32::from);
        // The middle of the feet.
        let (mut x, mut y) = (
            flight.from.0 as i32 * TILE + TILE / 2,
            (flight.from.1 as i32 + 1) * TILE,
        );
        let mut speed = if flight.hold > 0 { -jump } else { 0 };
        let (mut steering, right_edge) = (
            flight.tiles * TILE,
            self.walls.len() as i32 * TILE - TILE / 2,
        );
        let mut landing = None;
        for frame in 0.. {
            let is_cut_short = speed < 0 && frame >= flight.hold;
            speed = FALL_SPEED.min(speed + if is_cut_short { 2 * gravity } else { gravity });

            let step = if frame < flight.delay {
                0
            } else {
                run.min(steering)
            };
            let front = x + flight.direction * (step + HALF_WIDTH);
            if !self.is_wall(front, y - 1) && !self.is_wall(front, y - HEIGHT) {
                x += flight.direction * step;
                steering -= step;
            }

            let sides = [x, x - HALF_WIDTH, x + HALF_WIDTH - 1];
            let (before, floor) = (y, (y + speed).div_euclid(TILE) * TILE);
            if speed < 0 && sides.iter().any(|&x| self.is_wall(x, y + speed - HEIGHT)) {
                speed = 0;
            }
            y += speed;
            if y >= ROWS as i32 * TILE {
                break;
            }
            if speed > 0 && floor >= before && floor > 0 {
                let is_floor = |&(x, y): &Cell| {
                    self.level.columns[x][y].is_wall() || self.level.columns[x][y].is_ledge()
                };
                if let Some((column, row)) = sides
                    .map(|x| self.cell(x, floor))
                    .into_iter()
                    .find(is_floor)
                {
                    landing = Some((column, row - 1)).filter(|&cell| can_stand(self.level, cell));
                    break;
                }
            }

            let middle @ (column, row) = self.cell(x, y - TILE / 2);
            if self.level.columns[column][row] == Tile::Hazard {
                break;
            }
            pass(middle);
            if x >= right_edge {
                landing = Some(middle);
                break;
            }
        }
        Outcome {
            landing,
            used_all_steering: steering == 0,
        }
    }
}
