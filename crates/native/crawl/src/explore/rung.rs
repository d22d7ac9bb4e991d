//! States that have come equally far: one for each place, and which to try next.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::cell::{Departure, Visit};
use crate::rng::SeededRng;

/// What is left of a rung's tries when it gains a place.
const TRIES_AFTER_NEWS: f32 = 0.85;
/// A state gives way to the next to arrive after this many tries, or to one this much quicker.
const TRIES_OF_A_STATE: u32 = 2;
const QUICKER_FRAMES: u32 = 45;

#[derive(Serialize, Deserialize)]
struct Foothold {
    departure: Departure,
    frame: u32,
    /// Arrivals, and departures twice over.
    passages: u32,
    state_tries: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Rung {
    /// By zone and square, or by view while the player's position is unknown.
    places: BTreeMap<(u32, Option<[u16; 2]>), Foothold>,
    tries: f32,
}

/// Chooses among rungs, given from the top down. The top one gets most tries, but its states may
/// all be doomed, so a rung's weight halves after `patience` tries that show no new place.
pub(super) fn choose<'a>(
    rungs: impl Iterator<Item = &'a Rung> + Clone,
    patience: f32,
    rng: &mut SeededRng,
) -> usize {
    let weight = |(rank, rung): (usize, &Rung)| {
        1.0 / ((1 + rank).pow(3) as f32 * (1.0 + rung.tries / patience))
    };
    rng.weighted(rungs.enumerate().map(weight))
}

impl Rung {
    /// Whether it takes the state.
    pub fn arrive(&mut self, visit: &Visit) -> bool {
        let arrival = Foothold {
            departure: visit.departure(),
            frame: visit.frame,
            passages: 0,
            state_tries: 0,
        };
        let place = (
            visit.square.map_or(visit.view, |_| visit.zone),
            visit.square,
        );
        let Some(known) = self.places.get_mut(&place) else {
            self.places.insert(place, arrival);
            self.tries *= TRIES_AFTER_NEWS;
            return true;
        };
        known.passages += 1;
        let is_better =
            known.state_tries >= TRIES_OF_A_STATE || visit.frame + QUICKER_FRAMES < known.frame;
        if is_better {
            *known = Foothold {
                passages: known.passages,
                ..arrival
            };
        }
        is_better
    }

    /// Takes in a rung that has turned out to be no further.
    pub fn absorb(&mut self, other: Self) {
        for (place, foothold) in other.places {
            let passages = foothold.passages;
            let entry = self.places.entry(place);
            entry
                .and_modify(|own| own.passages += passages)
                .or_insert(foothold);
        }
        self.tries = self.tries.min(other.tries);
    }

    /// Chooses a state, and counts the try. The greater `steepness`, the more go to rare places.
    pub fn draw(&mut self, steepness: i32, rng: &mut SeededRng) -> Option<Departure> {
        let weight = |place: &Foothold| (1.0 + place.passages as f32).powi(-steepness);
        let chosen = rng.weighted(self.places.values().map(weight));
        let foothold = self.places.values_mut().nth(chosen)?;
        foothold.passages += 2;
        foothold.state_tries += 1;
        self.tries += 1.0;
        Some(foothold.departure)
    }
}
