//! `crawl --strategy agent` and `bot`: their options, and the table of their episodes.

use std::{collections::BTreeSet, fmt, path::PathBuf, time::Duration};

use anyhow::{Error, Result, bail, ensure};
use clap::value_parser;
use moments_agent::{
    Agent, AgentOptions, Environment, EpisodeReport, Outcome, Progress, PythonOptions, Report,
    TeamBot,
};
use moments_console::Setup;
use moments_crawl::CrawlOptions;
use moments_library::Game;
use moments_tree::{Reading, Variable};
use serde_json::{Value, json};

use crate::{
    Context, bot_argument,
    crawling::{advise_indexing, altered_note, warn_if_frozen},
    episodes::EpisodeArgs,
    table,
};

#[derive(clap::Args)]
#[group(id = "agent-options")]
#[command(next_help_heading = "Agent and bot options")]
pub struct Args {
    /// A Python file whose function act(game) returns the buttons to press
    #[arg(
        long,
        value_name = "FILE",
        required_if_eq("strategy", "agent"),
        group = "player"
    )]
    pub agent: Option<PathBuf>,

    /// A bot's file, or shelf:NAME; give it again for the next pad
    #[arg(
        long,
        value_name = "FILE",
        required_if_eq("strategy", "bot"),
        group = "player"
    )]
    pub bot: Vec<PathBuf>,

    #[command(flatten)]
    pub episode_args: EpisodeArgs,

    /// How many episodes to run [default: one for each start]
    #[arg(long, value_name = "N", requires = "player", value_parser = value_parser!(u32).range(1..=1_000_000))]
    episodes: Option<u32>,

    /// The longest episode [default: an equal share of --frames, or 18000]
    #[arg(long, value_name = "N", requires = "player", value_parser = value_parser!(u64).range(1..))]
    episode_frames: Option<u64>,

    /// For how many frames each action is held
    #[arg(long, value_name = "N", requires = "agent", default_value_t = 1, value_parser = value_parser!(u32).range(1..=3600))]
    step_frames: u32,

    /// Keep a moment after this many frames
    #[arg(long, value_name = "N", requires = "player", default_value_t = 60, value_parser = value_parser!(u32).range(1..=3600))]
    keep_every: u32,

    /// An agent that takes longer over one step has hung
    #[arg(long, value_name = "TIME", requires = "agent", default_value = "10s", value_parser = humantime::parse_duration)]
    timeout: Duration,

    /// The Python to run it with
    #[arg(
        long,
        value_name = "PROGRAM",
        env = "MOMENTS_PYTHON",
        default_value = "python3"
    )]
    python: PathBuf,
}

impl Args {
    /// The agent or the team, if one is given.
    pub fn read(
        &self,
        setup: &Setup,
        variables: &[Variable],
        context: &Context,
    ) -> Result<Option<Agent>> {
        let options = AgentOptions {
            episodes: self.episodes,
            episode_frames: self.episode_frames,
            keep_every: self.keep_every,
        };
        if let Some(path) = self.agent.clone() {
            let python = PythonOptions {
                path,
                python: self.python.clone(),
                step_frames: self.step_frames,
                timeout: self.timeout,
            };
            return Ok(Some(Agent::read(python, options)?));
        }
        let ports = setup.platform.ports.len();
        ensure!(
            self.bot.len() <= ports,
            "this console takes a bot for each of {ports} pads"
        );
        let mut team = Vec::new();
        for argument in &self.bot {
            let bot = bot_argument::load(argument, context)?;
            let program = bot_argument::bind(&bot, setup.platform, variables)?;
            team.push(TeamBot {
                bot: bot.source.bot,
                program,
            });
        }
        Ok((!team.is_empty()).then(|| Agent::team(team, options)))
    }
}

/// Reports the episodes, also if the agent fails on the way.
pub fn crawl(
    agent: &Agent,
    game: &Game,
    environment: Environment,
    options: &CrawlOptions,
    context: &Context,
) -> Result<()> {
    let bar = context.progress(format!("{} {}", game.name(), agent.strategy()), 0);
    let show = |progress: Progress| {
        bar.update(|state| {
            state.set_len(progress.total);
            state.set_pos(progress.frames);
        });
        bar.set_message(format!("frames, episode {}", progress.episode));
    };
    let Outcome { report, failure } =
        agent.crawl(game, environment, options, &show, &|| context.interrupted())?;
    drop(bar);

    warn_if_frozen(game);
    if report.new_moments > 0 {
        advise_indexing();
    }
    context.report(&report, Table(&report))?;
    match (failure.map(Error::from), report.episodes.last()) {
        (Some(error), Some(last)) => bail!("{error:#}\nThe corpus is kept up to {}.", last.id),
        (failure, _) => failure.map_or(Ok(()), Err),
    }
}

struct Table<'a>(&'a Report);

impl Table<'_> {
    /// The headings, then a line for each episode.
    fn cells(&self) -> Vec<Vec<String>> {
        let episodes = &self.0.episodes;
        let results: BTreeSet<&String> =
            episodes.iter().flat_map(|row| row.results.keys()).collect();
        let variables = episodes.iter().take(1).flat_map(|row| row.variables.keys());
        let mut headings = ["episode", "start", "frames", "end", "moment"]
            .map(String::from)
            .to_vec();
        headings.extend(results.iter().copied().chain(variables).cloned());
        let any_altered = episodes.iter().any(|row| row.altered);
        headings.extend(any_altered.then(|| "altered".into()));
        let text = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), String::from)
        };
        let line = |row: &EpisodeReport| {
            let mut cells = vec![
                row.episode.to_string(),
                row.start.number.to_string(),
                row.frames.to_string(),
                text(&json!(row.end)),
                row.id.number.to_string(),
            ];
            let result = |name: &&String| row.results.get(*name).map(text).unwrap_or_default();
            cells.extend(results.iter().map(result));
            cells.extend(row.variables.values().map(Reading::to_string));
            cells.extend(any_altered.then(|| if row.altered { "yes" } else { "no" }.into()));
            cells
        };
        [headings]
            .into_iter()
            .chain(episodes.iter().map(line))
            .collect()
    }
}

impl fmt::Display for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = self.0;
        if !report.episodes.is_empty() {
            f.write_str(&table::aligned(&self.cells()))?;
        }
        write!(
            f,
            "{}: {} moments ({} new) from {} frames in {:.1} s{}",
            report.id,
            report.moments,
            report.new_moments,
            report.frames,
            report.seconds,
            altered_note(report.altered_moments)
        )
    }
}
