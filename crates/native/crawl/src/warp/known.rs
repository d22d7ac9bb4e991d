//! What the experiments of a warp crawl have found so far.

use std::collections::{BTreeMap, BTreeSet};

use moments_console::Inputs;
use serde::{Deserialize, Serialize};

use super::look::Look;
use crate::rollout::HeldByte;
use crate::waypoints::Waypoint;

const SURVEYS_OF_A_GAME_WITHOUT_DIRECTIONS: u32 = 5;

/// A way into a new stage.
#[derive(Serialize, Deserialize)]
pub(super) struct Way {
    pub from: Waypoint,
    pub inputs: Inputs,
    /// The byte that numbers the level, as it is on arrival.
    pub level: Option<HeldByte>,
    pub look: Look,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Known {
    pub places: Vec<Look>,
    /// Bytes that choose the level, and those that follow from them.
    pub settled: BTreeSet<u32>,
    /// The most that follow from one.
    pub dependents: usize,
    /// Levels with places of their own have been reached.
    pub has_levels: bool,
    /// The values of each byte that numbers levels.
    pub variables: BTreeMap<u32, BTreeSet<u8>>,
    /// Lives, health and timers, each with the value to hold it at.
    pub vitals: BTreeMap<u32, u8>,
    /// Accepted, and not yet played.
    pub ways: Vec<Way>,
    has_had_control: bool,
    /// Before the first that had it.
    surveys_without_control: u32,
}

impl Known {
    /// Whether directions alone seem to do nothing in this game.
    pub fn needs_actions(&self) -> bool {
        self.surveys_without_control >= SURVEYS_OF_A_GAME_WITHOUT_DIRECTIONS
    }

    pub fn count_survey(&mut self, has_control: bool) {
        self.has_had_control |= has_control;
        self.surveys_without_control += u32::from(!self.has_had_control);
    }

    pub fn accept(&mut self, ways: impl IntoIterator<Item = Way>) {
        for way in ways {
            if let Some((address, value)) = way.level {
                self.variables.entry(address).or_default().insert(value);
            }
            self.places.push(way.look.clone());
            self.ways.push(way);
        }
    }
}
