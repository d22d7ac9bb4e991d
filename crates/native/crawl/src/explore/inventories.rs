//! Carries what has been found across a wide world, to the obstacle that needs it.
//!
//! An *inventory* is a set of those milestones that stand alone in RAM, as items do. Each has a
//! [`Rung`], and so a map of its own. The richest gets the most tries.

use std::mem;

use serde::{Deserialize, Serialize};

use super::cell::{Departure, Visit};
use super::memory::Milestones;
use super::rung::{self, Rung};
use crate::rng::SeededRng;

/// A milestone is an item if it is worth this much.
const LEAST_WORTH: f32 = 0.06;
const INVENTORIES_KEPT: usize = 32;
const PATIENCE: f32 = 60.0;
const STEEPNESS: i32 = 4;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Inventories {
    /// The richest first, as of the last review.
    rungs: Vec<(Milestones, Rung)>,
}

fn items(held: Milestones, worth: &[f32]) -> Milestones {
    held.slots()
        .filter(|slot| worth[*slot] >= LEAST_WORTH)
        .collect()
}

impl Inventories {
    /// Whether a rung takes the state. `worth` is that of each milestone.
    pub fn arrive(&mut self, visit: &Visit, worth: &[f32]) -> bool {
        self.rung(items(visit.reading.held, worth)).arrive(visit)
    }

    fn rung(&mut self, inventory: Milestones) -> &mut Rung {
        let known = self.rungs.iter().position(|(known, _)| *known == inventory);
        let at = known.unwrap_or_else(|| {
            self.rungs.push((inventory, Rung::default()));
            self.rungs.len() - 1
        });
        &mut self.rungs[at].1
    }

    /// Clears slots that no longer stand for the same milestones.
    pub fn forget(&mut self, retired: Milestones) {
        for (inventory, _) in &mut self.rungs {
            *inventory = inventory.without(retired);
        }
    }

    /// Joins the inventories that differ in no item any more, and ranks them anew.
    pub fn review(&mut self, worth: &[f32]) {
        for (inventory, rung) in mem::take(&mut self.rungs) {
            let inventory = items(inventory, worth);
            match self.rungs.iter_mut().find(|(known, _)| *known == inventory) {
                Some((_, known)) => known.absorb(rung),
                None => self.rungs.push((inventory, rung)),
            }
        }
        let wealth = |inventory: Milestones| {
            inventory
                .slots()
                .map(|slot| worth[slot].sqrt())
                .sum::<f32>()
        };
        self.rungs
            .sort_by(|a, b| wealth(b.0).total_cmp(&wealth(a.0)));
        self.rungs.truncate(INVENTORIES_KEPT);
    }

    /// Chooses a state, and counts the try.
    pub fn draw(&mut self, rng: &mut SeededRng) -> Option<Departure> {
        let rank = rung::choose(self.rungs.iter().map(|(_, rung)| rung), PATIENCE, rng);
        self.rungs.get_mut(rank)?.1.draw(STEEPNESS, rng)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::explore::cell;
    use crate::waypoints::Waypoint;

    const KEY: usize = 0;
    const COIN: usize = 1;

    fn visit(number: u16, held: &[usize]) -> Visit {
        let mut visit = cell::tests::visit(number);
        visit.reading.held = held.iter().copied().collect();
        visit
    }

    #[test]
    fn the_one_state_with_a_key_gets_most_tries_until_the_key_is_undone() {
        let (mut inventories, worth) = (Inventories::default(), [1.0, 0.01]);
        for number in 0..100 {
            inventories.arrive(&visit(number, &[COIN]), &worth);
        }
        inventories.arrive(&visit(100, &[KEY]), &worth);
        let tries_with_key = |inventories: &mut Inventories| {
            inventories.review(&worth);
            let mut rng = SeededRng::new(0, 0);
            let tries = (0..50).filter_map(|_| inventories.draw(&mut rng));
            tries
                .filter(|start| start.waypoint == Waypoint(100))
                .count()
        };
        assert!(tries_with_key(&mut inventories) > 35);
        inventories.forget([KEY].into_iter().collect());
        assert_eq!(tries_with_key(&mut inventories), 0);
    }
}
