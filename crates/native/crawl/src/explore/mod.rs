//! The default strategy: return to the states that have come furthest or are rarely seen, and play.
//!
//! It knows nothing of the game. It learns which pictures are one view ([`Views`]), which bytes
//! are the player's [`position`], which are [`counters`] of achievements, and which changes of RAM
//! are rare or lasting ([`memory`]). The [`archive`], a [`ladder`] and the [`inventories`] hold the
//! states to return to. [`play`] makes up what to do from there, and a long [`trajectory`] sees
//! what only time brings. [`planning`] divides a round among these, and [`learning`] takes in what
//! was seen.

mod allocation;
mod archive;
mod cell;
mod counters;
mod details;
mod inventories;
mod ladder;
mod learning;
mod memory;
mod planning;
mod play;
mod position;
mod pursuits;
mod rung;
mod selection;
mod steering;
mod trail;
mod trajectory;
mod transitions;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use moments_bot::Program;
use moments_console::{Console, Setup};
use moments_library::Snapshot;
use moments_vision::Edges;
use serde::{Deserialize, Serialize};

use self::allocation::Allocation;
use self::archive::{Archive, CellNumber};
use self::counters::Counters;
pub(crate) use self::counters::MOST_LIVES;
use self::details::Details;
use self::inventories::Inventories;
use self::ladder::Ladder;
use self::learning::CurrentRollout;
use self::memory::Memory;
pub(crate) use self::memory::changed_addresses;
use self::play::{Player, Style};
use self::position::PositionFinder;
use self::pursuits::Pursuits;
use self::selection::Selection;
pub(crate) use self::selection::allowance;
pub use self::steering::Steering;
pub(crate) use self::trail::{Cut, Stage, Trail};
use self::trajectory::Trajectory;
use self::transitions::Transitions;
use crate::CrawlError;
use crate::rng::SeededRng;
use crate::rollout::{HeldByte, Rollout};
use crate::strategy::{self, Candidate, Crawled, Decision, Strategy};
use crate::views::Views;
use crate::waypoints::Waypoint;

pub(crate) struct Explorer {
    player: Player,
    steering: Steering,
    pub knowledge: Knowledge,
    current: CurrentRollout,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Knowledge {
    views: Views,
    /// Levels may share their colours, so each stage numbers the zones of [`Views`] anew.
    zones: BTreeMap<(Stage, u32), u32>,
    details: Details,
    selection: Selection,
    allocation: Allocation,
    transitions: Transitions,
    position: PositionFinder,
    memory: Memory,
    counters: Counters,
    archive: Archive,
    stages: Vec<StageKnowledge>,
    /// One for each goal of the steering, until that is reached.
    goals: Vec<Option<Ladder>>,
    /// By waypoint.
    trails: Vec<Trail>,
    /// How many bytes of RAM a step usually changes.
    usual_changes: f32,
    rounds: u32,
    rollouts_since_news: u32,
    is_finished: bool,
    /// What each rollout left in the round is for.
    intents: VecDeque<Intent>,
}

#[derive(Default, Serialize, Deserialize)]
struct StageKnowledge {
    /// By progress.
    ladder: Ladder,
    inventories: Inventories,
    pursuits: Pursuits,
    long_play: Trajectory,
    long_idle: Trajectory,
    /// The byte that numbers its level, and its value on arrival.
    level: Option<HeldByte>,
    new_views: u32,
    rungs_since_new_view: u32,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
enum Intent {
    Play {
        /// The archive's cell, unless the state is a ladder's.
        from: Option<CellNumber>,
        style: Style,
        is_interrupted: bool,
    },
    /// With the style that it ends in.
    LongPlay(Style),
    LongIdle,
    /// A short wait, which shows what changes by itself.
    Rest,
    /// A transition, played again for its pictures alone.
    Transition,
    /// The way into a stage.
    Warp(Stage),
    /// Altered play that only leads to a waypoint.
    Passage,
    /// A probe or the prefix.
    #[default]
    Watch,
}

impl Explorer {
    pub fn new(setup: &Setup, steering: Steering, mut knowledge: Knowledge) -> Self {
        knowledge.archive.reindex();
        knowledge.memory.fill = Some(setup.ram_fill);
        if knowledge.stages.is_empty() {
            knowledge.stages.push(StageKnowledge::default());
            knowledge.stages[0].long_idle.has_begun = steering.has_chosen_starts;
            knowledge.trails.push(Trail::default());
            let goals = steering.toward.len() + usize::from(steering.maximise.is_some());
            knowledge
                .goals
                .resize_with(goals, || Some(Ladder::default()));
        }
        Self {
            player: Player::new(setup),
            steering,
            knowledge,
            current: CurrentRollout::default(),
        }
    }

    pub fn trail(&self, waypoint: Waypoint) -> Trail {
        self.knowledge.trails[waypoint.index()]
    }

    /// Whether a byte changes in fewer than one step of so many.
    pub fn is_steady(&self, address: u32, steps: u32) -> bool {
        self.knowledge.counters.is_steady(address, steps)
    }

    /// Whether play lowers a byte far more often than it raises it.
    pub fn runs_down(&self, address: u32) -> bool {
        self.knowledge.counters.runs_down(address)
    }

    /// How many views each stage was the first to show.
    pub fn new_views(&self) -> impl Iterator<Item = u32> {
        self.knowledge.stages.iter().map(|stage| stage.new_views)
    }
}

impl Strategy for Explorer {
    fn plan(&mut self, rng: &mut SeededRng, crawled: Crawled) -> Vec<Rollout> {
        if self.knowledge.is_finished {
            return Vec::new();
        }
        self.plan_round(Stage::default(), crawled.frames, rng)
    }

    fn uses_waypoints(&self) -> bool {
        true
    }

    fn held_bytes(&self) -> &[HeldByte] {
        &self.steering.held
    }

    fn shelf(&self) -> &[(Arc<Program>, u64)] {
        &self.steering.shelf
    }

    /// The likeness to each picture that it is steered toward.
    fn locate(&self, snapshot: &Snapshot) -> Result<Vec<f32>, CrawlError> {
        let toward = &self.steering.toward;
        let edges = toward.first().map(|_| Edges::of_frame(&snapshot.picture));
        let likenesses = |edges: Edges| toward.iter().map(|goal| goal.likeness(&edges)).collect();
        Ok(edges.map_or_else(Vec::new, likenesses))
    }

    fn probe(&self, console: &mut dyn Console) -> Result<Vec<u8>, CrawlError> {
        strategy::save(&position::probe(console, self.player.pad)?)
    }

    fn start_rollout(&mut self, findings: &[u8]) -> Result<(), CrawlError> {
        let knowledge = &mut self.knowledge;
        let intent = knowledge.intents.pop_front().unwrap_or_default();
        (knowledge.position).learn(&strategy::load::<Vec<_>>(findings)?);
        knowledge.rollouts_since_news += 1;
        if let Intent::Play {
            from: Some(from), ..
        } = intent
        {
            knowledge.archive.leave(from);
        }
        self.current = CurrentRollout::new(intent);
        Ok(())
    }

    fn consider(&mut self, candidate: &Candidate) -> Decision {
        self.learn(candidate)
    }

    fn save(&self) -> Result<Vec<u8>, CrawlError> {
        strategy::save(&self.knowledge)
    }
}
