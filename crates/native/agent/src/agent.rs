//! Runs an agent's file or a team of bots, and records its play.

use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use moments_crawl::{CrawlOptions, Recorder};
use moments_library::{CorpusWriter, Game, files};
use moments_stored::Address;
use moments_tree::Origin;
use serde_json::{Map, json};

use crate::bots::{self, TeamBot};
use crate::environment::Environment;
use crate::episodes::{End, Episodes, Limits, Progress};
use crate::error::{AgentError, Result};
use crate::process::{Activity, Exit, Python};
use crate::report::Report;

/// Five minutes of play.
const EPISODE_FRAMES: u64 = 18_000;
const MOST_SOURCE_BYTES: usize = 16 << 20;

/// How an agent's episodes are run and recorded.
pub struct AgentOptions {
    /// How many episodes to run; by default one for each start.
    pub episodes: Option<u32>,
    /// The longest episode; by default an equal share of the budget.
    pub episode_frames: Option<u64>,
    /// A moment is kept after this many frames.
    pub keep_every: u32,
}

/// How an agent's file is run.
pub struct PythonOptions {
    /// A Python file with a function `act`.
    pub path: PathBuf,
    /// The interpreter.
    pub python: PathBuf,
    /// For how many frames each action is held.
    pub step_frames: u32,
    /// An agent that takes longer over one step has hung.
    pub timeout: Duration,
}

/// Who plays, read before the library is touched.
pub struct Agent {
    options: AgentOptions,
    player: Player,
}

enum Player {
    /// With the address of its file's content.
    Python(PythonOptions, Address),
    Team(Vec<TeamBot>),
}

/// What a run has left in the library.
pub struct Outcome {
    /// Its corpus and its episodes.
    pub report: Report,
    /// What ended it early. The corpus is kept up to there.
    pub failure: Option<AgentError>,
}

impl Agent {
    /// Reads the file, whose content is a part of its corpus's name.
    pub fn read(python: PythonOptions, options: AgentOptions) -> Result<Self> {
        let source = Address::of(&files::read_limited(&python.path, MOST_SOURCE_BYTES)?);
        Ok(Self {
            options,
            player: Player::Python(python, source),
        })
    }

    /// A bot for each pad, from the first on.
    pub fn team(bots: Vec<TeamBot>, options: AgentOptions) -> Self {
        Self {
            options,
            player: Player::Team(bots),
        }
    }

    /// The strategy that its corpus is named for.
    pub fn strategy(&self) -> &'static str {
        match self.player {
            Player::Python(..) => "agent",
            Player::Team(_) => "bot",
        }
    }

    /// Runs its episodes into a corpus. An agent that fails before its first leaves none.
    pub fn crawl(
        &self,
        game: &Game,
        environment: Environment,
        options: &CrawlOptions,
        on_progress: &dyn Fn(Progress),
        is_interrupted: &(dyn Fn() -> bool + Sync),
    ) -> Result<Outcome> {
        let recorder = self.recorder(game, &environment, options.seed)?;
        let host = environment.recording_host(self.options.keep_every, Some(recorder))?;
        let limits = self.limits(options, host.starts.len());
        let mut episodes = Episodes::new(host, limits, on_progress);

        let failure = match &self.player {
            Player::Python(python, _) => python.run(&mut episodes, options.seed, is_interrupted),
            Player::Team(team) => bots::play(team, &mut episodes, options.seed, is_interrupted),
        };
        let failure = failure.err();
        let end = if is_interrupted() {
            End::Budget
        } else {
            End::Failure
        };
        episodes.finish(end, Map::new())?;
        let Episodes {
            mut host,
            finished,
            began,
            ..
        } = episodes;
        let failure = match failure {
            Some(failure) if finished.is_empty() => return Err(failure),
            failure => failure,
        };
        let mut recorder = host
            .session
            .take_recorder()
            .expect("the host was given one");
        recorder.commit()?;

        let seconds = began.map_or(0.0, |began| began.elapsed().as_secs_f64());
        let report = Report::new(
            &recorder,
            &host,
            self.strategy(),
            options.seed,
            seconds,
            finished,
        );
        Ok(Outcome { report, failure })
    }

    /// Whether the game has the corpus that [`Self::crawl`] would start in.
    pub fn has_played(&self, game: &Game, environment: &Environment, seed: u64) -> bool {
        let (origin, recipe) = self.identity(environment, seed);
        let name = CorpusWriter::name_for(game, &origin, environment.setup(), &recipe);
        game.corpus(&name).is_ok()
    }

    fn recorder(&self, game: &Game, environment: &Environment, seed: u64) -> Result<Recorder> {
        let (origin, recipe) = self.identity(environment, seed);
        Ok(Recorder::open(
            game,
            origin,
            environment.setup().clone(),
            recipe,
        )?)
    }

    /// What decides its corpus beside the game and the console.
    fn identity(&self, environment: &Environment, seed: u64) -> (Origin, Vec<u8>) {
        let origin = Origin {
            strategy: self.strategy().into(),
            seed,
            movie: environment.credit(),
        };
        let (source, step_frames) = match &self.player {
            Player::Python(python, source) => (json!(source.file_name()), python.step_frames),
            Player::Team(team) => (team.iter().map(|of| of.bot.fingerprint()).collect(), 1),
        };
        let recipe = json!([
            source,
            environment.recipe(),
            step_frames,
            self.options.keep_every,
            self.options.episode_frames
        ]);
        (origin, recipe.to_string().into())
    }

    fn limits(&self, budget: &CrawlOptions, starts: usize) -> Limits {
        let episodes = self.options.episodes.unwrap_or(starts as u32);
        let episode_frames = match budget.frames {
            Some(frames) => frames.div_ceil(episodes.max(1).into()),
            None if budget.time.is_some() && episodes == 1 => u64::MAX,
            None => EPISODE_FRAMES,
        };
        Limits {
            episodes,
            episode_frames: self.options.episode_frames.unwrap_or(episode_frames),
            frames: budget.frames.unwrap_or(u64::MAX),
            time: budget.time,
        }
    }
}

impl PythonOptions {
    fn run(
        &self,
        episodes: &mut Episodes,
        seed: u64,
        is_interrupted: &(dyn Fn() -> bool + Sync),
    ) -> Result<()> {
        let Self {
            ref path,
            ref python,
            step_frames,
            timeout,
        } = *self;
        let settings = json!({ "seed": seed, "step_frames": step_frames });
        let (python, requests, replies) = Python::start(python, settings, path, timeout)?;
        let activity = &Activity::default();
        let (served, exit) = thread::scope(|scope| {
            let (done, is_done) = mpsc::channel();
            let watch =
                scope.spawn(move || python.watch(activity, is_done, timeout, is_interrupted));
            let served = episodes.serve(requests, replies, activity);
            drop(done);
            (served, watch.join())
        });
        let cause = match (served, exit) {
            (Ok(true), _) => return Ok(()),
            (_, Ok(Exit::Interrupted)) => AgentError::Interrupted,
            (Err(error), _) => error,
            (_, Ok(Exit::Ended(status))) => AgentError::Crashed(status),
            _ => AgentError::Hung(timeout),
        };
        Err(AgentError::Running {
            path: path.clone(),
            source: cause.into(),
        })
    }
}
