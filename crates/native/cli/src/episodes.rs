//! The arguments that say where an exploration or an agent's episodes start and end.

use anyhow::Result;
use moments_agent::{Environment, GameSetup};
use moments_collection::ConsoleChoice;
use moments_tree::{Filter, MomentId};

use crate::Context;

#[derive(clap::Args)]
#[command(next_help_heading = "Explore, agent and bot options")]
pub struct EpisodeArgs {
    /// Start from these moments [default: the end of --movie, or power-on]
    #[arg(
        long,
        value_name = "ID,...",
        value_delimiter = ',',
        conflicts_with = "movie"
    )]
    pub start: Vec<MomentId>,

    /// End the exploration, or an episode, once this holds, such as "health == 0"
    #[arg(long, value_name = "FILTER")]
    pub until: Option<Filter>,
}

impl EpisodeArgs {
    pub fn are_given(&self) -> bool {
        !self.start.is_empty() || self.until.is_some()
    }

    pub fn environment(
        &self,
        game: GameSetup,
        choice: ConsoleChoice,
        context: &Context,
    ) -> Result<Environment> {
        let until = self.until.as_ref();
        Ok(Environment::new(
            game,
            &context.library,
            &self.start,
            until,
            choice,
        )?)
    }
}
