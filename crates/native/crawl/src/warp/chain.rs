//! Does using one exit again and again lead from level to level?
//!
//! The game then loads each level itself, so this works even where no byte numbers them.

use moments_console::{Inputs, RamWrite};
use serde::{Deserialize, Serialize};

use super::known::{Known, Way};
use super::look::Look;
use super::poke::{Change, Sequel};
use crate::explore::Explorer;
use crate::waypoints::Waypoint;

/// It is trusted after this many links. Up to two are also what losing a life gives.
const FEWEST_LINKS: usize = 3;
/// It ends after this many links in a row to known places, or this many in all that no byte counts, as in a
/// game that makes up its levels.
const MOST_LOOKALIKES: usize = 5;
const MOST_UNCOUNTED: usize = 12;

#[derive(Serialize, Deserialize)]
pub(super) struct Chain {
    pub exit: RamWrite,
    /// Where the next link starts, once `passage` is played.
    pub from: Waypoint,
    /// The last link, while it has yet to be played into a waypoint.
    pub passage: Option<Inputs>,
    /// The steady bytes that every link has raised by one.
    counters: Vec<u32>,
    links: usize,
    lookalikes: usize,
    has_new_places: bool,
    /// Held back until the chain is trusted.
    ways: Vec<Way>,
}

impl Chain {
    pub fn new(exit: RamWrite, from: Waypoint) -> Self {
        Self {
            exit: RamWrite { frame: 0, ..exit },
            from,
            passage: None,
            counters: Vec::new(),
            links: 0,
            lookalikes: 0,
            has_new_places: false,
            ways: Vec::new(),
        }
    }

    pub fn is_trusted(&self) -> bool {
        self.links >= FEWEST_LINKS
    }

    /// Takes in where the exit has led from `self.from`. False if the chain ends there.
    pub fn extend(
        &mut self,
        sequel: Sequel,
        unaltered: &Look,
        known: &mut Known,
        play: &Explorer,
    ) -> bool {
        if !sequel.is_play || !sequel.was_interrupted {
            return false;
        }
        let mut risen = sequel.changes.steady_by(1, play);
        risen.retain(|(address, _)| self.links == 0 || self.counters.contains(address));
        // The others are its digits on the screen, or places in tables.
        let level = risen.iter().copied().min_by_key(|(_, value)| *value);
        let has_wrapped =
            |(address, [_, new]): &Change| *new <= 1 && self.counters.contains(address);
        let is_past_the_end = self.is_trusted()
            && !self.counters.is_empty()
            && level.is_none()
            && !sequel.changes.0.iter().any(has_wrapped);
        let own = self.ways.iter().map(|way| &way.look);
        let is_new = !sequel
            .look
            .is_among(known.places.iter().chain(own).chain([unaltered]));
        // Levels may differ only in their enemies.
        let is_lookalike = level.is_some() && sequel.changes.are_of_a_load(play);
        if is_past_the_end || !is_new && !is_lookalike {
            return false;
        }
        self.links += 1;
        self.lookalikes = if is_new { 0 } else { self.lookalikes + 1 };
        self.has_new_places |= is_new && self.links > 1;
        self.counters = risen.into_iter().map(|(address, _)| address).collect();
        self.passage = Some(sequel.inputs.clone());
        self.ways.push(Way {
            from: self.from,
            inputs: sequel.inputs,
            level,
            look: sequel.look,
        });
        if self.is_trusted() {
            // Only now is it known which byte has risen every time.
            for (back, way) in (0..).zip(self.ways.iter_mut().rev()) {
                way.level = level.map(|(address, value)| (address, value.wrapping_sub(back)));
            }
            known.settled.extend(&self.counters);
            known.has_levels |=
                self.has_new_places && (level.is_some() || self.links > MOST_LOOKALIKES);
            known.accept(self.ways.drain(..));
        }
        self.lookalikes < MOST_LOOKALIKES && (level.is_some() || self.links < MOST_UNCOUNTED)
    }
}
