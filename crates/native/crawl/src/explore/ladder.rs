//! The states that have come furthest by some measure, with a [`Rung`] for each of its values.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::cell::{Departure, Visit};
use super::rung::{self, Rung};
use crate::rng::SeededRng;

const RUNGS_KEPT: usize = 48;
const PATIENCE: f32 = 6.0;
const STEEPNESS: i32 = 2;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ladder {
    rungs: BTreeMap<i64, Rung>,
    /// Tries since the top rung was reached.
    pub tries_at_top: u32,
}

impl Ladder {
    pub fn top(&self) -> Option<i64> {
        self.rungs.last_key_value().map(|(height, _)| *height)
    }

    /// Whether a rung takes the state.
    pub fn arrive(&mut self, height: i64, visit: &Visit) -> bool {
        if Some(height) > self.top() {
            self.tries_at_top = 0;
        }
        self.rungs.entry(height).or_default();
        if self.rungs.len() > RUNGS_KEPT {
            self.rungs.pop_first();
        }
        let rung = self.rungs.get_mut(&height);
        rung.is_some_and(|rung| rung.arrive(visit))
    }

    /// Chooses a state, and counts the try.
    pub fn draw(&mut self, rng: &mut SeededRng) -> Option<Departure> {
        let rank = rung::choose(self.rungs.values().rev(), PATIENCE, rng);
        let rung = self.rungs.values_mut().rev().nth(rank)?;
        self.tries_at_top += 1;
        rung.draw(STEEPNESS, rng)
    }
}
