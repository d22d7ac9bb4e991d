//! What the crawler asks of a strategy.

use std::sync::Arc;

use moments_bot::Program;
use moments_console::Console;
use moments_library::Snapshot;
use moments_tree::MomentNumber;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::CrawlError;
use crate::rng::SeededRng;
use crate::rollout::{HeldByte, Observation, Rollout};
use crate::waypoints::{Waypoint, Waypoints};

/// Whether an observation becomes a moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decision {
    /// Yes: the strategy may return to it.
    Keep,
    /// Unless it looks like the moment before it. A recording keeps its whole course this way.
    IfChanged,
    /// Unless it looks like the moment before it, or any other in the corpus.
    IfUnseen,
    /// No, but the strategy may return to its waypoint.
    Remember,
    /// No.
    Skip,
}

/// An observation, as the crawler puts it to the strategy.
pub(crate) struct Candidate<'a> {
    pub observation: &'a Observation,
    /// Work RAM before the step.
    pub ram_before: &'a [u8],
    /// The number that it gets if it is kept.
    pub number: MomentNumber,
    /// The waypoints at the start and at the end of the step, if the strategy uses them.
    pub from: Waypoint,
    pub waypoint: Waypoint,
    /// Frames since power-on.
    pub frame: u32,
    /// The step belongs to the prefix and not to a rollout that the strategy planned.
    pub in_prefix: bool,
    /// The step is the last of its rollout.
    pub is_last: bool,
}

/// A byte that chooses the level.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LevelVariable {
    /// An offset into work RAM.
    pub address: u32,
    /// Those that were written and led to a new place.
    pub values: Vec<u8>,
}

/// What a crawl has done so far.
#[derive(Clone, Copy)]
pub(crate) struct Crawled<'a> {
    /// Frames charged to the budget.
    pub frames: u64,
    pub waypoints: &'a Waypoints,
}

/// A way to choose rollouts.
///
/// The `&mut self` methods are called in one fixed order. The `&self` methods run on any thread
/// and at any point of that order, so they must not read what the others change.
pub(crate) trait Strategy: Sync {
    /// The next round. An empty one ends the crawl.
    fn plan(&mut self, rng: &mut SeededRng, crawled: Crawled) -> Vec<Rollout>;

    /// Whether its rollouts start from waypoints.
    fn uses_waypoints(&self) -> bool {
        false
    }

    /// What is held in RAM throughout its rollouts.
    fn held_bytes(&self) -> &[HeldByte] {
        &[]
    }

    /// The bots that its rollouts may be played by.
    fn shelf(&self) -> &[(Arc<Program>, u64)] {
        &[]
    }

    /// The variables that it has found.
    fn variables(&self) -> Vec<LevelVariable> {
        Vec::new()
    }

    /// Where a state lies in the strategy's space.
    fn locate(&self, _snapshot: &Snapshot) -> Result<Vec<f32>, CrawlError> {
        Ok(Vec::new())
    }

    /// Runs a probe from the console's state, and gives its findings for [`Strategy::start_rollout`].
    fn probe(&self, _console: &mut dyn Console) -> Result<Vec<u8>, CrawlError> {
        Ok(Vec::new())
    }

    /// The same for a trial, with the number of frames that it played.
    fn trial(
        &self,
        _console: &mut dyn Console,
        _plan: &[u8],
    ) -> Result<(Vec<u8>, u32), CrawlError> {
        Ok((Vec::new(), 0))
    }

    /// The next planned rollout's results follow.
    fn start_rollout(&mut self, _findings: &[u8]) -> Result<(), CrawlError> {
        Ok(())
    }

    fn consider(&mut self, candidate: &Candidate) -> Decision;

    /// All that it has learned, between two rollouts.
    fn save(&self) -> Result<Vec<u8>, CrawlError> {
        Ok(Vec::new())
    }
}

/// What a strategy saved, or its blank state for a new crawl.
pub(crate) fn load<T: DeserializeOwned + Default>(saved: &[u8]) -> Result<T, CrawlError> {
    Ok(if saved.is_empty() {
        T::default()
    } else {
        postcard::from_bytes(saved)?
    })
}

pub(crate) fn save(state: &impl Serialize) -> Result<Vec<u8>, CrawlError> {
    Ok(postcard::to_stdvec(state)?)
}
