//! One entry of the archive: a kind of situation, and the best known state in it.

use serde::{Deserialize, Serialize};

use super::memory::{Milestones, Reading};
use super::play::ActionHints;
use super::trail::Stage;
use crate::waypoints::Waypoint;

/// A state that is this much quicker to reach has probably lost less on the way.
const QUICKER_FRAMES: u32 = 240;
/// A state that has been tried this often may be doomed, and gives way to the next to arrive.
const TRIES_OF_A_STATE: u32 = 2;
/// Setting out from an area counts as much as passing through it this often.
const PASSAGES_OF_A_TRY: u8 = 2;
/// A state replaces a cell's own if it is this many times as fresh.
const REPLACE_RATIO: f32 = 1.1;
/// The same, once the cell's own has been tried enough or is much slower to reach.
const REPLACE_RATIO_WHEN_DUE: f32 = 0.9;
/// The priority of a state that may come from attract mode, compared with one from play.
const ATTRACT_TRUST: f32 = 0.1;
/// Views and rare values count for less within this many frames of power-on.
const OPENING_FRAMES: f32 = 3600.0;
/// The side of a view's square, in those of an area.
const SQUARES_IN_VIEW_SQUARE: u16 = 2;

/// How many kinds of [`Key`] there are.
pub(super) const KINDS: usize = 4;

/// What a cell stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Key {
    /// A square of a zone that the player is in, whatever the camera does.
    Area { zone: u32, square: [u16; 2] },
    /// A view, with the player in a larger square. It tells apart rooms of the same colours.
    View { view: u32, square: [u16; 2] },
    /// A state with a rare value in RAM.
    RareValue(Waypoint),
    /// A state whose picture had unusually many new details.
    NovelPicture(Waypoint),
}

impl Key {
    pub fn kind(self) -> usize {
        match self {
            Self::Area { .. } => 0,
            Self::View { .. } => 1,
            Self::RareValue(_) => 2,
            Self::NovelPicture(_) => 3,
        }
    }
}

/// An observation, in the archive's terms.
pub(super) struct Visit {
    pub waypoint: Waypoint,
    pub frame: u32,
    pub stage: Stage,
    pub zone: u32,
    pub view: u32,
    /// Where the player is, once that can be told.
    pub square: Option<[u16; 2]>,
    pub hints: ActionHints,
    /// Above zero while the state may come from the game's own demonstration.
    pub attract_steps: u8,
    pub reading: Reading,
    pub is_novel: bool,
}

/// A state to set out from.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Departure {
    pub waypoint: Waypoint,
    pub hints: ActionHints,
}

impl Visit {
    pub fn departure(&self) -> Departure {
        Departure {
            waypoint: self.waypoint,
            hints: self.hints,
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> + use<> {
        let area = self.square.map(|square| Key::Area {
            zone: self.zone,
            square,
        });
        let square = self
            .square
            .unwrap_or_default()
            .map(|coordinate| coordinate / SQUARES_IN_VIEW_SQUARE);
        let rare_value = self
            .reading
            .rare_value
            .map(|_| Key::RareValue(self.waypoint));
        [
            area,
            Some(Key::View {
                view: self.view,
                square,
            }),
            rare_value,
            self.is_novel.then_some(Key::NovelPicture(self.waypoint)),
        ]
        .into_iter()
        .flatten()
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Cell {
    pub key: Key,
    pub stage: Stage,
    pub zone: u32,
    pub waypoint: Waypoint,
    pub hints: ActionHints,
    pub attract_steps: u8,
    frame: u32,
    /// The milestones that its state holds.
    held: Milestones,
    /// Up to 1: how much a rare value is worth.
    interest: f32,
    visits: u32,
    pub tries: u32,
    /// Departures with the present state.
    state_tries: u32,
    /// For an area, the visits and departures with each milestone in hand.
    #[serde(with = "serde_bytes")]
    passages: Vec<u8>,
}

impl Cell {
    pub fn new(key: Key, visit: &Visit) -> Self {
        let rare_value = visit
            .reading
            .rare_value
            .filter(|_| matches!(key, Key::RareValue(_)));
        let mut cell = Self {
            key,
            stage: visit.stage,
            zone: visit.zone,
            waypoint: visit.waypoint,
            hints: visit.hints,
            attract_steps: visit.attract_steps,
            frame: visit.frame,
            held: visit.reading.held,
            interest: rare_value.unwrap_or(1.0),
            visits: 0,
            tries: 0,
            state_tries: 0,
            passages: Vec::new(),
        };
        cell.count_passages(cell.held, 1);
        cell
    }

    /// Counts a visit, and takes its state if that is the better one to go on from.
    pub fn receive(&mut self, visit: &Visit, worth: &[f32]) -> bool {
        if visit.attract_steps > 0 && self.attract_steps == 0 {
            return false;
        }
        let held = visit.reading.held;
        let is_first_in_play = self.attract_steps > 0 && visit.attract_steps == 0;
        if is_first_in_play {
            (self.visits, self.tries) = (0, 0);
        } else {
            self.visits += 1;
        }
        let is_due =
            self.state_tries >= TRIES_OF_A_STATE || visit.frame + QUICKER_FRAMES < self.frame;
        let bar = if is_due {
            REPLACE_RATIO_WHEN_DUE
        } else {
            REPLACE_RATIO
        };
        let (offered, present) = (
            self.freshness(held, worth),
            self.freshness(self.held, worth),
        );
        self.count_passages(held, 1);
        let is_better = is_first_in_play || offered > present * bar;
        if is_better {
            (self.waypoint, self.frame, self.held) = (visit.waypoint, visit.frame, held);
            (self.hints, self.attract_steps) = (visit.hints, visit.attract_steps);
            self.state_tries = 0;
        }
        is_better
    }

    pub fn departure(&self) -> Departure {
        Departure {
            waypoint: self.waypoint,
            hints: self.hints,
        }
    }

    pub fn leave(&mut self) {
        self.tries += 1;
        self.state_tries += 1;
        self.count_passages(self.held, PASSAGES_OF_A_TRY);
    }

    /// Learns from how a rollout from here went. True if the cell takes its last state.
    pub fn review(&mut self, end: &Visit, moved: bool, changed: bool) -> bool {
        self.hints.review(moved, changed);
        // A frozen picture may be a timed one, so the next try starts later.
        let is_frozen =
            !changed && !moved && end.frame > self.frame && end.keys().any(|key| key == self.key);
        if is_frozen {
            (self.waypoint, self.frame) = (end.waypoint, end.frame);
        }
        is_frozen
    }

    /// Clears slots that no longer stand for the same milestones.
    pub fn forget(&mut self, retired: Milestones) {
        self.held = self.held.without(retired);
        for slot in retired.slots() {
            if let Some(passages) = self.passages.get_mut(slot) {
                *passages = 0;
            }
        }
    }

    /// How much another try from here may give, compared with cells of its kind.
    pub fn priority(&self, worth: &[f32], latest: Waypoint) -> f32 {
        let trust = if self.attract_steps > 0 {
            ATTRACT_TRUST
        } else {
            1.0
        };
        let (visits, tries) = (1.0 + self.visits as f32, 1.0 + self.tries as f32);
        match self.key {
            Key::Area { .. } => trust * self.freshness(self.held, worth),
            // What was new long ago has probably been followed up since.
            Key::NovelPicture(waypoint) => {
                let recency = (1.0 + waypoint.0 as f32) / (1.0 + latest.0 as f32);
                let squared = recency * recency;
                trust * squared * squared / (tries * tries)
            }
            // Late ones come first: a game's opening seconds are full of logos and first values.
            Key::View { .. } | Key::RareValue(_) => {
                let depth = (self.frame as f32 / OPENING_FRAMES).min(1.0).sqrt();
                trust * self.interest * depth / (visits * tries * tries)
            }
        }
    }

    /// Which cell to give up first in a full archive.
    pub fn staleness(&self) -> impl Ord + use<> {
        (self.key.kind(), self.tries)
    }

    /// How new it is to be here with these milestones. A known area is worth searching again with
    /// something new in hand.
    fn freshness(&self, held: Milestones, worth: &[f32]) -> f32 {
        // So steep that a few fresh areas outweigh thousands of well-known ones.
        let rarity = |passages: u32| {
            let count = 1.0 + passages as f32;
            1.0 / (count * count * count * count)
        };
        let passages = |slot: usize| self.passages.get(slot).copied().unwrap_or(0).into();
        let carried = held
            .slots()
            .map(|slot| worth[slot] * rarity(passages(slot)));
        rarity(1 + self.visits + u32::from(PASSAGES_OF_A_TRY) * self.tries) + carried.sum::<f32>()
    }

    fn count_passages(&mut self, held: Milestones, count: u8) {
        if matches!(self.key, Key::Area { .. }) {
            for slot in held.slots() {
                self.passages.resize(self.passages.len().max(slot + 1), 0);
                self.passages[slot] = self.passages[slot].saturating_add(count);
            }
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// To a square of its own.
    pub fn visit(number: u16) -> Visit {
        Visit {
            waypoint: Waypoint(number.into()),
            frame: 0,
            stage: Stage::default(),
            zone: 0,
            view: 0,
            square: Some([number, 0]),
            hints: ActionHints::default(),
            attract_steps: 0,
            reading: Reading::default(),
            is_novel: false,
        }
    }
}
