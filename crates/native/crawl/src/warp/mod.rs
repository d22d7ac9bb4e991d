//! Reaches the levels that skill does not, by writing to the bytes that choose them.
//!
//! An explorer first plays as usual, which shows each [`entrance`] to a level. An [`inquiry`] then
//! makes [`trial`]s of the bytes that the entrance reads. If that finds nothing, [`poke`]s seek an
//! [`exit`], which makes a better entrance. Each value that leads to a new place becomes a stage,
//! and the explorer takes the stages in turn. The [`agenda`] says which of these is next.

mod agenda;
mod chain;
mod entrance;
mod exit;
mod inquiry;
mod known;
mod look;
mod poke;
mod rig;
mod rooms;
mod screening;
mod trial;

use std::collections::{BTreeSet, VecDeque};

use moments_console::{Buttons, Console, Inputs, Setup};
use serde::{Deserialize, Serialize};

use self::agenda::{Agenda, Spending, Task};
use self::entrance::{History, Script};
use self::exit::Request;
use self::inquiry::Question;
use self::known::{Known, Way};
use self::poke::Poke;
use self::rig::Rig;
use self::trial::Trial;
use crate::CrawlError;
use crate::explore::{Explorer, Knowledge, Stage, Steering};
use crate::rng::SeededRng;
use crate::rollout::{HeldByte, Rollout, RolloutKind, Start};
use crate::strategy::{self, Candidate, Crawled, Decision, LevelVariable, Strategy};
use crate::waypoints::Waypoint;

const ACTIONS: Buttons = Buttons::A.union(Buttons::B);
const TRIALS_OF_A_ROUND: usize = 4;
/// A level's number changes in fewer than one step of this many.
const STEADY_STEPS: u32 = 60;
/// A stage gets twice the frames after this many new views.
const VIEWS_OF_A_WIDE_STAGE: u64 = 20;
const MOST_STAGES: usize = 100;

pub(crate) struct Warp {
    explorer: Explorer,
    search: Search,
}

#[derive(Default, Serialize, Deserialize)]
struct Search {
    agenda: Agenda,
    task: Option<Task>,
    known: Known,
    /// What is held in the present round.
    held: Vec<HeldByte>,
    /// The ends of the latest round's unaltered rollouts.
    ends: Vec<Waypoint>,
    /// By stage.
    frames: Vec<u64>,
    /// Who takes the results of each rollout left in the round.
    askers: VecDeque<Asker>,
}

#[derive(Default, Serialize, Deserialize)]
enum Asker {
    #[default]
    Explorer,
    Inquiry(Question),
    ExitSearch,
}

/// What a trial's rollout does with its stretch of play.
#[derive(Serialize, Deserialize)]
enum Experiment {
    Trial(Trial),
    Poke(Poke),
}

impl Experiment {
    fn rollout(self, from: Waypoint, inputs: &Inputs, actions: Buttons) -> Rollout {
        let frames = match &self {
            Self::Trial(trial) => trial.most_frames(inputs),
            Self::Poke(poke) => poke.most_frames(inputs),
        };
        let plan =
            postcard::to_stdvec(&(self, inputs, actions)).expect("a plan has a known length");
        Rollout {
            start: Start::From(from),
            kind: RolloutKind::Trial { frames, plan },
        }
    }
}

impl Warp {
    pub fn new(setup: &Setup, saved: &[u8]) -> Result<Self, CrawlError> {
        let (knowledge, mut search): (Knowledge, Search) = strategy::load(saved)?;
        search.frames.resize(search.frames.len().max(1), 0);
        Ok(Self {
            explorer: Explorer::new(setup, Steering::default(), knowledge),
            search,
        })
    }

    fn plan_ways(&mut self) -> Vec<(Rollout, Asker)> {
        let search = &mut self.search;
        let enter = |way: Way| {
            search.frames.push(0);
            (
                self.explorer.plan_warp(way.from, &way.inputs, way.level),
                Asker::Explorer,
            )
        };
        search.known.ways.drain(..).map(enter).collect()
    }

    fn plan_experiments(&mut self, frames_spent: u64) -> Vec<(Rollout, Asker)> {
        let search = &mut self.search;
        if search.frames.len() > MOST_STAGES {
            return Vec::new();
        }
        let spending = Spending {
            unaltered: search.frames[0],
            experiments: frames_spent.saturating_sub(search.frames.iter().sum()),
            all: frames_spent,
            has_levels: search.known.has_levels,
        };
        search.task = search.task.take().or_else(|| search.agenda.next(spending));
        let actions = if search.known.needs_actions() {
            ACTIONS
        } else {
            Buttons::empty()
        };
        let round = match &mut search.task {
            None => Vec::new(),
            Some(Task::Inquiry(inquiry)) => {
                let trials = inquiry.ask(TRIALS_OF_A_ROUND, &mut search.known);
                let (from, inputs) = (inquiry.entrance.from, &inquiry.entrance.inputs);
                let rollout = |(question, trial)| {
                    (
                        Experiment::Trial(trial).rollout(from, inputs, actions),
                        Asker::Inquiry(question),
                    )
                };
                trials.into_iter().map(rollout).collect()
            }
            Some(Task::ExitSearch(exits)) => {
                let requests = exits.ask(TRIALS_OF_A_ROUND, &mut search.known, &self.explorer);
                let rollout = |request| match request {
                    Request::Poke(Script { from, inputs }, poke) => (
                        Experiment::Poke(poke).rollout(from, &inputs, actions),
                        Asker::ExitSearch,
                    ),
                    Request::Passage(Script { from, inputs }) => {
                        (self.explorer.plan_passage(from, inputs), Asker::Explorer)
                    }
                };
                requests.into_iter().map(rollout).collect()
            }
        };
        if let Some(task) = search.task.take_if(|_| round.is_empty()) {
            search.agenda.finish(task, &mut search.known);
        }
        round
    }

    /// Explores the stage that has had the fewest frames for its size.
    fn plan_exploration(&mut self, rng: &mut SeededRng) -> Vec<Rollout> {
        let frames = &mut self.search.frames;
        let sizes = self
            .explorer
            .new_views()
            .map(|views| VIEWS_OF_A_WIDE_STAGE + u64::from(views));
        let shares = frames.iter().zip(sizes).map(|(frames, size)| frames / size);
        let stage = shares.zip(0..).min().map_or(0, |(_, stage)| stage);
        let spent = frames.iter().sum();
        if stage > 0 {
            self.search.held.extend(self.search.known.vitals.clone());
        }
        let round = self.explorer.plan_round(Stage(stage), spent, rng);
        frames[stage as usize] += round.iter().map(Rollout::frames).sum::<u64>();
        round
    }
}

impl Strategy for Warp {
    fn plan(&mut self, rng: &mut SeededRng, crawled: Crawled) -> Vec<Rollout> {
        for end in std::mem::take(&mut self.search.ends) {
            (self.search.agenda).note(&History::to(end, crawled.waypoints, &self.explorer));
        }
        self.search.held.clear();
        let mut round = self.plan_ways();
        round.extend(self.plan_experiments(crawled.frames));
        let (round, askers): (Vec<_>, _) = round.into_iter().unzip();
        self.search.askers = askers;
        if round.is_empty() {
            self.plan_exploration(rng)
        } else {
            round
        }
    }

    fn uses_waypoints(&self) -> bool {
        true
    }

    fn variables(&self) -> Vec<LevelVariable> {
        let variable = |(&address, values): (&u32, &BTreeSet<u8>)| LevelVariable {
            address,
            values: values.iter().copied().collect(),
        };
        self.search.known.variables.iter().map(variable).collect()
    }

    fn held_bytes(&self) -> &[HeldByte] {
        &self.search.held
    }

    fn probe(&self, console: &mut dyn Console) -> Result<Vec<u8>, CrawlError> {
        self.explorer.probe(console)
    }

    fn trial(&self, console: &mut dyn Console, plan: &[u8]) -> Result<(Vec<u8>, u32), CrawlError> {
        let (experiment, inputs, actions) = postcard::from_bytes(plan)?;
        let mut rig = Rig {
            console,
            actions,
            frames: 0,
        };
        let findings = match experiment {
            Experiment::Trial(trial) => strategy::save(&trial.run(&inputs, &mut rig)?),
            Experiment::Poke(poke) => strategy::save(&poke.run(&inputs, &mut rig)?),
        };
        Ok((findings?, rig.frames))
    }

    fn start_rollout(&mut self, findings: &[u8]) -> Result<(), CrawlError> {
        let search = &mut self.search;
        match (
            search.askers.pop_front().unwrap_or_default(),
            &mut search.task,
        ) {
            (Asker::Inquiry(question), Some(Task::Inquiry(inquiry))) => inquiry.answer(
                question,
                strategy::load(findings)?,
                &mut search.known,
                &self.explorer,
            ),
            (Asker::ExitSearch, Some(Task::ExitSearch(exits))) => {
                exits.answer(strategy::load(findings)?, &mut search.known, &self.explorer)
            }
            _ => self.explorer.start_rollout(findings)?,
        }
        Ok(())
    }

    fn consider(&mut self, candidate: &Candidate) -> Decision {
        let decision = self.explorer.consider(candidate);
        if let Some(Task::ExitSearch(exits)) = &mut self.search.task
            && self.explorer.is_passing()
        {
            exits.pass(candidate.waypoint);
            return decision;
        }
        let is_unaltered = self.explorer.trail(candidate.waypoint).stage == Stage::default()
            && !self.explorer.is_warping();
        if is_unaltered && candidate.is_last {
            self.search.ends.push(candidate.waypoint);
        }
        // Those are the pictures that `explore` finds.
        match decision {
            Decision::Keep if is_unaltered => Decision::Remember,
            Decision::IfUnseen if is_unaltered => Decision::Skip,
            _ => decision,
        }
    }

    fn save(&self) -> Result<Vec<u8>, CrawlError> {
        strategy::save(&(&self.explorer.knowledge, &self.search))
    }
}
