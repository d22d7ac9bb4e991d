//! Runs an agent's episodes within a budget, and keeps their results.

use std::{
    io::{BufRead, Write},
    sync::atomic::Ordering::Relaxed,
    time::{Duration, Instant},
};

use moments_console::{Buttons, MAX_PORTS};
use moments_tree::{MomentNumber, Reading};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{
    error::{AgentError, Refusal, Result},
    host::Host,
    process::Activity,
    wire::{self, Reply, Request},
};

/// Progress is told once in this many frames, as showing it reads the clock.
const PROGRESS_EVERY: u64 = 256;

pub struct Limits {
    pub episodes: u32,
    pub episode_frames: u64,
    pub frames: u64,
    pub time: Option<Duration>,
}

/// How far an agent's run has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// Frames played in all episodes.
    pub frames: u64,
    /// The most that the limits allow.
    pub total: u64,
    /// The episode that is under way, counted from zero.
    pub episode: usize,
}

/// Why an episode ended.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum End {
    /// `--until` came true.
    Until,
    /// The agent ended it.
    Agent,
    /// It ran for `--episode-frames`.
    Limit,
    /// The whole run's budget was spent, or Ctrl-C was pressed.
    Budget,
    /// The agent crashed or hung.
    Failure,
}

pub struct Episode {
    /// An index into the starts.
    pub start: usize,
    pub frames: u64,
    pub end: End,
    pub moment: MomentNumber,
    pub variables: Vec<Reading>,
    pub results: Map<String, Value>,
}

pub struct Episodes<'a> {
    pub host: Host,
    pub finished: Vec<Episode>,
    /// In all episodes, those that a restore undid included.
    pub frames: u64,
    /// When the first one began.
    pub began: Option<Instant>,
    limits: Limits,
    /// The frames of the one that is under way.
    current: Option<u64>,
    on_progress: &'a dyn Fn(Progress),
}

impl<'a> Episodes<'a> {
    pub fn new(host: Host, limits: Limits, on_progress: &'a dyn Fn(Progress)) -> Self {
        Self {
            host,
            finished: Vec::new(),
            frames: 0,
            began: None,
            limits,
            current: None,
            on_progress,
        }
    }

    /// Answers Python until the last episode is over, which gives true, or until Python has gone.
    pub fn serve(
        &mut self,
        mut requests: impl BufRead,
        mut replies: impl Write,
        activity: &Activity,
    ) -> Result<bool> {
        while let Some(request) = wire::read(&mut requests)? {
            activity.is_answering.store(true, Relaxed);
            let before = (self.frames, self.current);
            let is_done = matches!(request, Request::Begin(_)) && self.are_over();
            let reply = if is_done {
                Ok(Vec::new())
            } else {
                self.answer(request)?
            };
            if (self.frames, self.current) != before {
                activity.steps.fetch_add(1, Relaxed);
            }
            activity.is_answering.store(false, Relaxed);
            if wire::write(&mut replies, reply).is_err() || is_done {
                return Ok(is_done);
            }
        }
        Ok(false)
    }

    /// No other is to begin.
    pub fn are_over(&self) -> bool {
        self.current.is_none()
            && (self.finished.len() >= self.limits.episodes as usize || self.is_spent())
    }

    /// Starts the next one, from its start.
    pub fn begin(&mut self) -> Result<()> {
        self.began.get_or_insert_with(Instant::now);
        self.current = Some(0);
        self.tell_progress();
        let Host {
            session, starts, ..
        } = &mut self.host;
        Ok(session.begin(&starts[self.finished.len() % starts.len()])?)
    }

    /// Why the one that is under way would end now.
    pub fn end(&self) -> End {
        if self.host.is_at_end() {
            End::Until
        } else if self.is_spent() {
            End::Budget
        } else if self.frames_left() == 0 {
            End::Limit
        } else {
            End::Agent
        }
    }

    fn answer(&mut self, request: Request) -> Result<Reply> {
        match request {
            Request::Begin(_) if self.current.is_some() => Ok(Err(Refusal::EpisodeUnderWay)),
            Request::Begin(_) => {
                self.begin()?;
                Ok(Ok(self.host.status(false)))
            }
            Request::Step { pads, frames } => {
                self.step(pads, frames)?;
                Ok(Ok(self.host.status(self.frames_left() == 0)))
            }
            Request::Finish(results) => {
                self.finish(self.end(), results)?;
                Ok(Ok(Vec::new()))
            }
            Request::Fail(message) => Err(AgentError::Traceback(message)),
            Request::Restore(_) => {
                let reply = self.host.answer(request)?;
                Ok(reply.map(|_| self.host.status(self.frames_left() == 0)))
            }
            _ => self.host.answer(request),
        }
    }

    pub fn step(&mut self, pads: [Buttons; MAX_PORTS], frames: u32) -> Result<()> {
        let frames = self.frames_left().min(frames.into()) as u32;
        let played = u64::from(self.host.step(pads, frames)?);
        self.frames += played;
        self.current = self.current.map(|frames| frames + played);
        if self.frames % PROGRESS_EVERY < played {
            self.tell_progress();
        }
        Ok(())
    }

    fn tell_progress(&self) {
        let Limits {
            episodes,
            episode_frames,
            frames,
            ..
        } = self.limits;
        (self.on_progress)(Progress {
            frames: self.frames,
            total: episode_frames.saturating_mul(episodes.into()).min(frames),
            episode: self.finished.len(),
        });
    }

    fn is_spent(&self) -> bool {
        let is_late = |(time, began): (Duration, Instant)| began.elapsed() >= time;
        self.frames >= self.limits.frames || self.limits.time.zip(self.began).is_some_and(is_late)
    }

    pub fn frames_left(&self) -> u64 {
        match self.current {
            Some(frames) if !self.is_spent() => {
                (self.limits.episode_frames - frames).min(self.limits.frames - self.frames)
            }
            _ => 0,
        }
    }

    /// Ends the episode that is under way, if one is.
    pub fn finish(&mut self, end: End, results: Map<String, Value>) -> Result<()> {
        let Some(frames) = self.current.take() else {
            return Ok(());
        };
        let Host {
            session,
            starts,
            variables,
            ..
        } = &mut self.host;
        // A moment where the budget ran out would keep a larger budget from extending the corpus.
        if end != End::Budget {
            session.keep()?;
        }
        let readings = (variables.iter())
            .map(|variable| variable.reading(variable.read(session.ram()).unwrap_or(0)));
        self.finished.push(Episode {
            start: self.finished.len() % starts.len(),
            frames,
            end,
            moment: session.moment(),
            variables: readings.collect(),
            results,
        });
        Ok(())
    }
}
