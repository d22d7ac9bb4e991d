//! An A* search from a level's left edge to its right, over the cells that a player can stand in.
//!
//! It keeps off hazards that stay put. It takes no notice of those that move, breaks no block, uses no
//! door, and finds each moving platform at its home.

mod flight;

use std::{cmp::Reverse, collections::BinaryHeap};

use moments_level::{Cell, Jump, Level, ROWS, Tile};

use self::flight::{Flight, Terrain};

/// A level may begin with a wall or a gap of one tile.
pub const START_COLUMNS: usize = 2;
/// What a jump costs beside its length, in steps.
const JUMP_COST: usize = 2;

/// A way through a level.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crossing {
    /// Where it begins, standing.
    pub start: Cell,
    /// The cells that the player's middle passes, in order.
    pub path: Vec<Cell>,
}

/// The cheapest way that is known to a cell.
#[derive(Clone, Copy)]
struct Arrival {
    cost: usize,
    from: Option<(Cell, Option<Flight>)>,
}

/// Most cells are walked on from, so their many jumps are tried only once those could pay.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Moves {
    Jumps,
    Steps,
}

struct Search<'a> {
    terrain: Terrain<'a>,
    arrivals: Vec<[Option<Arrival>; ROWS]>,
    /// By the least cost of a crossing that goes on so, and then from the right.
    open: BinaryHeap<(Reverse<usize>, Cell, Moves, usize)>,
}

/// The shortest way across, if there is one.
pub fn cross(level: &Level, jump: Jump) -> Option<Crossing> {
    let mut search = Search {
        terrain: Terrain::new(level, jump.physics()),
        arrivals: vec![[None; ROWS]; level.width()],
        open: BinaryHeap::new(),
    };
    for cell @ (x, y) in standing_cells(level).take_while(|(x, _)| *x < START_COLUMNS) {
        // A low start is better, so that a cave is crossed and not its roof.
        search.reach(
            cell,
            Arrival {
                cost: 2 * x + 2 * (ROWS - y),
                from: None,
            },
        );
    }
    while let Some((_, cell, moves, cost)) = search.open.pop() {
        if search.arrivals[cell.0][cell.1].is_some_and(|best| best.cost < cost) {
            continue;
        }
        match moves {
            _ if cell.0 + 1 == level.width() => return Some(search.crossing(cell)),
            Moves::Steps => search.step(level, cell, cost),
            Moves::Jumps => search.jump(cell, cost + JUMP_COST),
        }
    }
    None
}

/// From the left, and in each column from the bottom.
pub(crate) fn standing_cells(level: &Level) -> impl Iterator<Item = Cell> + '_ {
    let cells = (0..level.width()).flat_map(|x| (0..ROWS).rev().map(move |y| (x, y)));
    cells.filter(|&cell| can_stand(level, cell))
}

fn can_enter(level: &Level, (x, y): Cell) -> bool {
    let tile = level.columns.get(x).and_then(|column| column.get(y));
    tile.is_some_and(|&tile| !tile.is_wall() && tile != Tile::Hazard)
}

fn can_stand(level: &Level, (x, y): Cell) -> bool {
    let holds = |tile: &Tile| (tile.is_wall() || tile.is_ledge()) && !tile.hurts();
    can_enter(level, (x, y)) && level.columns[x].get(y + 1).is_some_and(holds)
}

impl Search<'_> {
    fn reach(&mut self, cell @ (x, y): Cell, arrival: Arrival) {
        if self.arrivals[x][y].is_none_or(|best| arrival.cost < best.cost) {
            self.arrivals[x][y] = Some(arrival);
            let least = arrival.cost + self.arrivals.len() - x;
            for (moves, extra) in [(Moves::Steps, 0), (Moves::Jumps, JUMP_COST)] {
                self.open
                    .push((Reverse(least + extra), cell, moves, arrival.cost));
            }
        }
    }

    /// Walks or climbs one cell, and falls if nothing is under that.
    fn step(&mut self, level: &Level, from @ (x, y): Cell, cost: usize) {
        let is_ladder = |y: usize| level.columns[x][y] == Tile::Climbable;
        let moves = [
            ((x + 1, y), true),
            ((x.wrapping_sub(1), y), true),
            ((x, y.wrapping_sub(1)), is_ladder(y)),
            ((x, y + 1), is_ladder(y + 1)),
        ];
        for (to, _) in moves
            .into_iter()
            .filter(|&(to, can)| can && can_enter(level, to))
        {
            if can_stand(level, to) {
                self.reach(
                    to,
                    Arrival {
                        cost: cost + 1,
                        from: Some((from, None)),
                    },
                );
            } else {
                Flight::falls(to).for_each(|flight| self.fly(from, flight, cost + 1));
            }
        }
    }

    fn jump(&mut self, from: Cell, cost: usize) {
        Flight::jumps(from, self.terrain.physics).for_each(|flight| self.fly(from, flight, cost));
    }

    /// Tries a flight with ever more steering, for as long as that makes a difference.
    fn fly(&mut self, from: Cell, mut flight: Flight, cost: usize) {
        loop {
            let outcome = self.terrain.fly(flight, |_| {});
            if let Some(to) = outcome.landing {
                let cost = cost + to.0.abs_diff(flight.from.0);
                self.reach(
                    to,
                    Arrival {
                        cost,
                        from: Some((from, Some(flight))),
                    },
                );
            }
            if !outcome.used_all_steering {
                return;
            }
            flight.tiles += 1;
        }
    }

    fn crossing(&self, mut cell: Cell) -> Crossing {
        let mut path = vec![cell];
        while let Some((from, flight)) =
            self.arrivals[cell.0][cell.1].and_then(|arrival| arrival.from)
        {
            let mut leg = vec![from];
            if let Some(flight) = flight {
                self.terrain.fly(flight, |passed| leg.push(passed));
            }
            path.extend(leg.into_iter().rev());
            cell = from;
        }
        path.reverse();
        path.dedup();
        Crossing { start: cell, path }
    }
}
