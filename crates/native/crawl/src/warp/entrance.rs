//! Where in the play so far is a level loaded?

use std::ops::Range;

use moments_console::{Input, Inputs};
use serde::{Deserialize, Serialize};

use crate::explore::{Cut, Explorer, Trail};
use crate::rollout::STEP_FRAMES;
use crate::waypoints::{Waypoint, Waypoints};

/// Cuts that are at most this many steps apart are one entrance, with a title card between them.
const STEPS_BETWEEN_CUTS: usize = 6;
const LONGEST_STEPS: usize = 18;
/// An entrance begins this many steps before its first cut, and ends this many after its last.
const STEPS_BEFORE: usize = 3;
const STEPS_AFTER: usize = 2;
/// It leads into play if the player moves in most of this many steps after it.
const STEPS_OF_PLAY: usize = 6;
/// How far back along a way entrances are sought.
const STEPS_SEARCHED: usize = 400;

/// A stretch of play in which the scene changes.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entrance {
    pub from: Waypoint,
    pub inputs: Inputs,
    /// From 0: how many of the signs of a level's start it lacks.
    pub doubts: u64,
}

/// A step of play in which to seek an exit.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Script {
    pub from: Waypoint,
    pub inputs: Inputs,
}

/// The zones at an entrance's start and at its end.
pub(super) type Zones = [Option<u32>; 2];

/// The last stretch of the way to a waypoint.
pub(super) struct History<'a> {
    waypoints: &'a Waypoints,
    way: Vec<Waypoint>,
    trails: Vec<Trail>,
}

impl<'a> History<'a> {
    pub fn to(end: Waypoint, waypoints: &'a Waypoints, explorer: &Explorer) -> Self {
        let mut way = Vec::from_iter(waypoints.ancestry(end).take(STEPS_SEARCHED));
        way.reverse();
        let trails = way.iter().map(|at| explorer.trail(*at)).collect();
        Self {
            waypoints,
            way,
            trails,
        }
    }

    /// A step in the midst of play, with its zone and whether a counter moved on in it.
    pub fn script(&self) -> Option<((Option<u32>, bool), Script)> {
        let start = self.way.len().checked_sub(STEPS_OF_PLAY)?;
        let trails = &self.trails[start..];
        let is_play = trails
            .iter()
            .all(|trail| trail.cut < Cut::Memory && trail.attract_steps == 0)
            && trails.iter().filter(|trail| trail.has_moved).count() * 2 >= STEPS_OF_PLAY;
        let &[.., before, after, _, _] = trails else {
            return None;
        };
        let (from, end) = (self.way[self.way.len() - 4], self.way[self.way.len() - 3]);
        let script = || Script {
            from,
            inputs: self.waypoints.way(from, end),
        };
        let kind = (after.zone, after.progress > before.progress);
        is_play.then(|| (kind, script()))
    }

    /// Its entrances, of which `is_wanted` is told the zones and the doubts.
    pub fn entrances(&self, is_wanted: impl Fn(Zones, u64) -> bool) -> Vec<(Zones, Entrance)> {
        let Self {
            waypoints,
            way,
            trails,
        } = self;
        let is_cut = |at: &usize| trails[*at].cut != Cut::None;
        let cuts = Vec::from_iter((0..way.len()).filter(is_cut));
        let is_settled = |cut: &usize| {
            cut + STEPS_OF_PLAY < way.len() && !(cut + 1..=cut + STEPS_AFTER).any(|at| is_cut(&at))
        };

        let entrance = |(place, &last): (usize, &usize)| {
            let mut first = last;
            for &earlier in cuts[..place].iter().rev() {
                if first - earlier > STEPS_BETWEEN_CUTS || last - earlier > LONGEST_STEPS {
                    break;
                }
                first = earlier;
            }
            let (start, end) = (first.saturating_sub(STEPS_BEFORE), last + STEPS_AFTER);
            let is_play = |steps: Range<usize>| {
                let moves = trails[steps]
                    .iter()
                    .filter(|trail| trail.has_moved && trail.cut == Cut::None);
                moves.count() * 2 >= STEPS_OF_PLAY
            };
            let leads_into_play = is_play(last + 1..last + 1 + STEPS_OF_PLAY);
            // A new game sets the level's number just before reading it, and a lost life does not.
            let follows_play = is_play(start.saturating_sub(2 * STEPS_OF_PLAY)..start);
            let sharpest = trails[first..=last].iter().map(|trail| trail.cut).max();
            let zones = [trails[start].zone, trails[end].zone];
            let doubts = 2 * (Cut::Blank as u64 - sharpest.unwrap_or_default() as u64)
                + u64::from(!leads_into_play)
                + u64::from(!follows_play);
            is_wanted(zones, doubts).then(|| {
                let mut inputs = waypoints.way(way[start], way[last]);
                inputs.push(Input::default(), STEPS_AFTER as u32 * STEP_FRAMES);
                (
                    zones,
                    Entrance {
                        from: way[start],
                        inputs,
                        doubts,
                    },
                )
            })
        };
        let last_cuts = cuts
            .iter()
            .enumerate()
            .filter(|(_, cut)| is_settled(cut) && trails[**cut].attract_steps == 0);
        last_cuts.filter_map(entrance).collect()
    }
}
