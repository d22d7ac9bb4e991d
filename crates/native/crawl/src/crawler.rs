//! Plays a strategy's rounds on all threads and writes what it keeps.

use std::mem;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use moments_bot::Team;
use moments_console::{Console, Output, Rom, power_on};
use moments_library::{Corpus, CorpusWriter, Game, Snapshot};
use moments_tree::MomentNumber;

use crate::checkpoint::{Checkpoint, Cursor};
use crate::coarse::CoarsePicture;
use crate::rng::SeededRng;
use crate::rollout::{HeldByte, Observation, Rollout, RolloutKind, Start, play_holding, play_team};
use crate::scheduler::Scheduler;
use crate::states::{PagedState, StateCache};
use crate::strategy::{Candidate, Crawled, Decision, LevelVariable, Strategy};
use crate::{Budget, CrawlError, Method, Prefix, Recipe};

const STATE_CACHE_BYTES: usize = 256 << 20;
/// Even a frozen picture is kept once a minute, which bounds the replay on resuming.
const LONGEST_GAP_FRAMES: u32 = 3600;
const COMMIT_INTERVAL: Duration = Duration::from_secs(4);
/// A long crawl's checkpoint is large, so commits are spaced to take a fiftieth of the time.
const WORK_PER_COMMIT: u32 = 50;

/// How far a crawl has come, over all its runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// Frames of the prefix played.
    pub prefix_frames: u64,
    /// Frames charged to the budget.
    pub frames: u64,
    /// The length of the next rollout if it is planned, or else 0. It is played whole or not at all.
    pub next_frames: u64,
    /// Moments in the corpus.
    pub moments: usize,
}

impl Status {
    /// How far a corpus's crawl has come. Nothing is written.
    pub(crate) fn of(corpus: &Corpus) -> Result<Self, CrawlError> {
        // The writer starts again from the root if the checkpoint is lost.
        let checkpoint = Checkpoint::read(corpus.checkpoint().ok().flatten().as_deref())?;
        Ok(Self {
            prefix_frames: checkpoint.prefix_frames,
            frames: checkpoint.frames,
            next_frames: checkpoint.next_frames(),
            moments: corpus.tree().moments().len(),
        })
    }

    /// What the recipe has still to play from here. With a budget of time only its prefix counts.
    pub(crate) fn frames_left(self, recipe: &Recipe, budget: Budget) -> u64 {
        let prefix = recipe.prefix.frames().saturating_sub(self.prefix_frames);
        let left = budget.frames.saturating_sub(self.frames);
        let is_counted = budget.time.is_none() && !matches!(recipe.method, Method::Movie);
        prefix.saturating_add(if is_counted && left >= self.next_frames {
            left
        } else {
            0
        })
    }
}

/// A crawl of one game into one corpus.
pub struct Crawler<'a> {
    rom: Rom,
    writer: CorpusWriter,
    strategy: Box<dyn Strategy + 'a>,
    prefix: Prefix,
    seed: u64,
    checkpoint: Checkpoint,
    states: StateCache,
    cursor_state: Option<PagedState>,
    scheduler: Scheduler,
    idle_consoles: Mutex<Vec<Box<dyn Console>>>,
}

/// What playing a rollout gave.
struct Outcome {
    start_ram: Vec<u8>,
    start_state: PagedState,
    observations: Vec<Observation>,
    findings: Vec<u8>,
    frames: u64,
}

/// Whose rollout it is.
#[derive(Clone, Copy)]
enum Planner {
    Prefix { must_keep: bool },
    Strategy,
}

impl<'a> Crawler<'a> {
    /// Creates the recipe's corpus, or resumes it if the game has it already.
    pub fn open(game: &Game, recipe: Recipe<'a>) -> Result<Self, CrawlError> {
        recipe.check()?;
        let origin = recipe.origin();
        let seed = origin.seed;
        let writer = CorpusWriter::open(game, origin, recipe.setup.clone(), &recipe.identity()?)?;
        let mut checkpoint = Checkpoint::read(writer.checkpoint())?;
        let rom = game.rom()?;
        let strategy = recipe.strategy(&rom, &mem::take(&mut checkpoint.strategy))?;
        Ok(Self {
            rom,
            scheduler: Scheduler::new(writer.background_tasks()),
            writer,
            strategy,
            prefix: recipe.prefix,
            seed,
            checkpoint,
            states: StateCache::new(STATE_CACHE_BYTES),
            cursor_state: None,
            idle_consoles: Mutex::default(),
        })
    }

    /// The corpus's name.
    pub fn corpus_name(&self) -> &str {
        self.writer.name()
    }

    /// How far the crawl has come.
    pub fn status(&self) -> Status {
        Status {
            prefix_frames: self.checkpoint.prefix_frames,
            frames: self.checkpoint.frames,
            next_frames: self.checkpoint.next_frames(),
            moments: self.writer.tree().moments().len(),
        }
    }

    /// The variables that the strategy has found.
    pub fn variables(&self) -> Vec<LevelVariable> {
        self.strategy.variables()
    }

    /// Plays the prefix, then rollouts for as long as they fit in a total of `budget` frames.
    ///
    /// `go_on` is asked between rounds; if it says no, the crawl is saved and can be resumed.
    pub fn run(
        &mut self,
        budget: u64,
        mut go_on: impl FnMut(Status) -> bool,
    ) -> Result<(), CrawlError> {
        let mut is_saved = self.writer.checkpoint().is_some();
        let mut next_commit = Instant::now() + COMMIT_INTERVAL;
        while go_on(self.status()) && self.advance(budget)? {
            is_saved = false;
            let now = Instant::now();
            if now >= next_commit {
                self.commit()?;
                is_saved = true;
                next_commit = Instant::now() + COMMIT_INTERVAL.max(now.elapsed() * WORK_PER_COMMIT);
            }
        }
        if is_saved { Ok(()) } else { self.commit() }
    }

    fn commit(&mut self) -> Result<(), CrawlError> {
        self.checkpoint.strategy = self.strategy.save()?;
        let mut bytes = postcard::to_stdvec(&self.checkpoint)?;
        if self.strategy.uses_waypoints() {
            bytes = postcard::to_extend(&self.checkpoint.waypoints, bytes)?;
        }
        self.checkpoint.strategy = Vec::new();
        Ok(self.writer.commit(bytes)?)
    }

    /// Plays a step of the prefix or what fits of a round. False if there was nothing to play.
    fn advance(&mut self, budget: u64) -> Result<bool, CrawlError> {
        if let Some((rollout, must_keep)) = self.prefix.step(self.checkpoint.prefix_steps) {
            let outcome = self
                .play_round(std::slice::from_ref(&rollout), &[])?
                .remove(0);
            self.checkpoint.prefix_steps += 1;
            self.checkpoint.prefix_frames += rollout.frames();
            self.take(rollout, outcome, Planner::Prefix { must_keep })?;
            return Ok(true);
        }

        let checkpoint = &mut self.checkpoint;
        if checkpoint.planned.is_empty() {
            let mut rng = SeededRng::new(self.seed, checkpoint.rounds);
            let crawled = Crawled {
                frames: checkpoint.frames,
                waypoints: &checkpoint.waypoints,
            };
            checkpoint.planned = self.strategy.plan(&mut rng, crawled).into();
            checkpoint.rounds += 1;
        }
        let mut total = checkpoint.frames;
        let fitting = checkpoint.planned.iter().take_while(|rollout| {
            total += rollout.frames();
            total <= budget
        });
        let count = fitting.count();
        let round: Vec<Rollout> = checkpoint.planned.drain(..count).collect();

        let outcomes = self.play_round(&round, self.strategy.held_bytes())?;
        for (rollout, outcome) in round.into_iter().zip(outcomes) {
            self.checkpoint.frames += outcome.frames;
            self.strategy.start_rollout(&outcome.findings)?;
            self.take(rollout, outcome, Planner::Strategy)?;
        }
        Ok(count > 0)
    }

    fn play_round(&self, round: &[Rollout], held: &[HeldByte]) -> Result<Vec<Outcome>, CrawlError> {
        let outcomes = self
            .scheduler
            .map(round, |rollout| self.play(rollout, held));
        outcomes.into_iter().collect()
    }

    fn play(&self, rollout: &Rollout, held: &[HeldByte]) -> Result<Outcome, CrawlError> {
        let idle = || {
            self.idle_consoles
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let spare = idle().pop();
        let mut console = match spare {
            Some(console) => console,
            None => power_on(&self.rom, self.writer.tree().setup())?,
        };
        let start_state = self.return_to(rollout.start, &mut *console)?;
        let start_ram = console.work_ram().to_vec();
        let (mut observations, mut findings) = (Vec::<Observation>::new(), Vec::new());
        let mut frames = rollout.frames();
        let mut observe = |inputs, console: &mut dyn Console| -> Result<(), CrawlError> {
            let mut snapshot = Snapshot::take(console);
            let before = observations.last().map_or(&start_state, |last| &last.state);
            let state = self
                .states
                .page(&mem::take(&mut snapshot.state), Some(before));
            let coarse = CoarsePicture::of(&snapshot.picture);
            let point = self.strategy.locate(&snapshot)?;
            observations.push(Observation {
                inputs,
                snapshot,
                state,
                coarse,
                point,
            });
            Ok(())
        };
        match &rollout.kind {
            RolloutKind::Probe { .. } => findings = self.strategy.probe(&mut *console)?,
            RolloutKind::Trial { plan, .. } => {
                let (found, played) = self.strategy.trial(&mut *console, plan)?;
                (findings, frames) = (found, played.into());
            }
            RolloutKind::Play(steps) => {
                for step in steps {
                    observe(
                        play_holding(&mut *console, step, held, Output::PICTURE),
                        &mut *console,
                    )?;
                }
            }
            RolloutKind::Bot { bot, seed, steps } => {
                let program = self.strategy.shelf()[*bot].0.clone();
                let mut team = Team::new(&[program], self.writer.tree().setup(), *seed, 0);
                for frames in steps {
                    observe(
                        play_team(&mut *console, &mut team, *frames, held),
                        &mut *console,
                    )?;
                }
            }
        }
        idle().push(console);
        Ok(Outcome {
            start_ram,
            start_state,
            observations,
            findings,
            frames,
        })
    }

    /// A moment is also a waypoint if the strategy uses those, and its state is cached once.
    fn cache_key(&self, start: Start) -> Start {
        match start {
            Start::At(moment) if self.strategy.uses_waypoints() => {
                Start::From(self.checkpoint.waypoints.of_moment(moment))
            }
            _ => start,
        }
    }

    /// Puts the console at a rollout's start, and gives that state.
    fn return_to(&self, start: Start, console: &mut dyn Console) -> Result<PagedState, CrawlError> {
        let at_hand = match start {
            Start::Onward => self.cursor_state.as_ref(),
            _ => self.states.get(self.cache_key(start)),
        };
        if let Some(state) = at_hand {
            state.load(console)?;
            return Ok(state.clone());
        }
        let cursor = &self.checkpoint.cursor;
        match start {
            Start::At(moment) => self.writer.restore(moment, console)?,
            Start::Onward => {
                self.writer.restore(cursor.moment, console)?;
                cursor.since.play(console, Output::NONE);
            }
            Start::From(waypoint) => {
                let (moment, since) = self.checkpoint.waypoints.since_moment(waypoint);
                self.writer.restore(moment, console)?;
                since.play(console, Output::NONE);
            }
        }
        Ok(self.states.page(&console.save_state(), None))
    }

    /// Puts a rollout's observations to the strategy and keeps those that are worth it.
    fn take(
        &mut self,
        rollout: Rollout,
        outcome: Outcome,
        planner: Planner,
    ) -> Result<(), CrawlError> {
        if rollout.start != Start::Onward {
            self.states
                .insert(self.cache_key(rollout.start), outcome.start_state);
            self.move_cursor(rollout.start);
        }
        let (mut ram_before, steps) = (outcome.start_ram, outcome.observations.len());
        for (index, observation) in outcome.observations.into_iter().enumerate() {
            let Checkpoint {
                cursor, waypoints, ..
            } = &mut self.checkpoint;
            let moments = self.writer.tree().moments();
            cursor.since.extend(&observation.inputs);
            let decision = self.strategy.consider(&Candidate {
                observation: &observation,
                ram_before: &ram_before,
                number: MomentNumber(moments.len() as u32),
                from: waypoints.cursor,
                waypoint: waypoints.next(),
                frame: moments[cursor.moment.index()]
                    .frame
                    .saturating_add(cursor.since.frames()),
                in_prefix: matches!(planner, Planner::Prefix { .. }),
                is_last: index + 1 == steps,
            });
            let decision = match planner {
                Planner::Prefix { must_keep: true } => Decision::Keep,
                _ => decision,
            };
            if index + 1 < steps {
                ram_before.clone_from(&observation.snapshot.ram);
            }
            self.cursor_state = Some(observation.state.clone());
            self.follow(decision, observation)?;
        }
        let status = self.status();
        self.checkpoint
            .growth
            .record(status.prefix_frames + status.frames, status.moments as u32);
        Ok(())
    }

    fn move_cursor(&mut self, start: Start) {
        let Checkpoint {
            cursor, waypoints, ..
        } = &mut self.checkpoint;
        match start {
            Start::Onward => return,
            Start::At(moment) => {
                *cursor = Cursor::at(moment);
                if self.strategy.uses_waypoints() {
                    waypoints.cursor = waypoints.of_moment(moment);
                }
            }
            Start::From(waypoint) => {
                (cursor.moment, cursor.since) = waypoints.since_moment(waypoint);
                (cursor.coarse, waypoints.cursor) = (None, waypoint);
            }
        }
        self.cursor_state = None;
    }

    /// Moves the cursor to an observation, which becomes a moment if the decision allows.
    fn follow(&mut self, decision: Decision, observation: Observation) -> Result<(), CrawlError> {
        let Checkpoint {
            cursor,
            pictures,
            waypoints,
            ..
        } = &mut self.checkpoint;
        let fingerprint = observation.coarse.fingerprint();
        let has_changed = !cursor
            .coarse
            .as_ref()
            .is_some_and(|last| last.is_like(&observation.coarse));
        let is_wanted = match decision {
            Decision::Keep => true,
            Decision::IfChanged => has_changed,
            Decision::IfUnseen => has_changed && !pictures.contains(&fingerprint),
            Decision::Remember | Decision::Skip => false,
        };
        let mut moment = None;
        if is_wanted || cursor.since.frames() >= LONGEST_GAP_FRAMES {
            pictures.insert(fingerprint);
            let inputs = mem::take(&mut cursor.since);
            let (snapshot, state) = (observation.snapshot, || observation.state.bytes());
            cursor.moment =
                (self.writer).push_with_state(cursor.moment, inputs, snapshot, state)?;
            cursor.coarse = Some(observation.coarse);
            moment = Some(cursor.moment);
        }
        let start = if self.strategy.uses_waypoints() {
            Some(Start::From(waypoints.push(observation.inputs, moment)))
        } else {
            moment.map(Start::At)
        };
        match (start, decision) {
            (None, _) => {}
            (Some(start), Decision::Keep | Decision::Remember) => {
                self.states.insert(start, observation.state)
            }
            (Some(start), _) => self.states.insert_briefly(start, observation.state),
        }
        Ok(())
    }
}
