//! Follows up a byte that has just begun to count, such as a boss's health.
//!
//! In a wide world the score and the trinkets drown such a byte in the measure of progress, so the
//! latest few each get a [`Ladder`] of their own.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::cell::{Departure, Visit};
use super::ladder::Ladder;
use super::memory::Record;
use crate::rng::SeededRng;

const PURSUITS_KEPT: usize = 4;
/// A pursuit's weight falls to a quarter after this many tries without a new record.
const PATIENCE: f32 = 120.0;
/// The weight of all other ways to spend a try, where that of a fresh pursuit is 1.
const OTHER_WEIGHT: f32 = 1.0;

#[derive(Serialize, Deserialize)]
struct Pursuit {
    record: Record,
    /// The byte's height when the pursuit began.
    start: i64,
    ladder: Ladder,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Pursuits(VecDeque<Pursuit>);

fn height(record: Record, ram: &[u8]) -> i64 {
    let value = i64::from(ram[record.address as usize]);
    if record.rises { value } else { -value }
}

impl Pursuits {
    /// Whether a ladder takes the state, which `before` has led to.
    pub fn arrive(&mut self, visit: &Visit, before: &[u8], after: &[u8]) -> bool {
        let is_new = |record: &Record| self.0.iter().all(|known| known.record != *record);
        if let Some(record) = visit.reading.record.filter(is_new) {
            self.0.push_front(Pursuit {
                record,
                start: height(record, after),
                ladder: Ladder::default(),
            });
            self.0.truncate(PURSUITS_KEPT);
        }
        let mut is_taken = false;
        for Pursuit {
            record,
            start,
            ladder,
        } in &mut self.0
        {
            // Elsewhere in the game the byte may hold anything.
            let (old, new) = (height(*record, before), height(*record, after));
            let has_climbed =
                old <= ladder.top().unwrap_or(*start) && (0..=1).contains(&(new - old));
            is_taken |= has_climbed && new >= *start && ladder.arrive(new, visit);
        }
        is_taken
    }

    /// Chooses a state, unless the try is better spent otherwise.
    pub fn draw(&mut self, rng: &mut SeededRng) -> Option<Departure> {
        let weight =
            |pursuit: &Pursuit| (1.0 + pursuit.ladder.tries_at_top as f32 / PATIENCE).powi(-2);
        let chosen = rng.weighted(self.0.iter().map(weight).chain([OTHER_WEIGHT]));
        self.0.get_mut(chosen)?.ladder.draw(rng)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::explore::cell::tests::visit;
    use crate::waypoints::Waypoint;

    #[test]
    fn the_weakest_boss_is_tried_and_not_a_room_without_one() {
        let mut pursuits = Pursuits::default();
        let mut first = visit(0);
        first.reading.record = Some(Record {
            address: 0,
            rises: false,
        });
        assert!(pursuits.arrive(&first, &[9], &[8]));
        assert!(pursuits.arrive(&visit(1), &[8], &[7]));
        assert!(!pursuits.arrive(&visit(2), &[7], &[0]) && !pursuits.arrive(&visit(3), &[0], &[0]));
        let mut rng = SeededRng::new(0, 0);
        let first_try = (0..20).find_map(|_| pursuits.draw(&mut rng));
        assert_eq!(first_try.map(|start| start.waypoint), Some(Waypoint(1)));
    }
}
