//! Plays a team's episodes.

use std::sync::Arc;

use moments_bot::{Bot, Program, Team};
use serde_json::Map;

use crate::episodes::Episodes;
use crate::error::{AgentError, Result};

/// One pad's bot.
pub struct TeamBot {
    /// As it was written.
    pub bot: Bot,
    /// As it is bound to the game.
    pub program: Arc<Program>,
}

pub(crate) fn play(
    bots: &[TeamBot],
    episodes: &mut Episodes,
    seed: u64,
    is_interrupted: &dyn Fn() -> bool,
) -> Result<()> {
    let programs = Vec::from_iter(bots.iter().map(|of| of.program.clone()));
    while !episodes.are_over() {
        let mut team = Team::new(
            &programs,
            &episodes.host.setup,
            seed,
            episodes.finished.len() as u64,
        );
        episodes.begin()?;
        while episodes.frames_left() > 0 {
            if is_interrupted() {
                return Err(AgentError::Interrupted);
            }
            let input = team.press(episodes.host.session.ram());
            episodes.step(input.pads, 1)?;
            if episodes.host.is_at_end() {
                break;
            }
            if team.needs_pictures() {
                team.see(episodes.host.session.picture()?);
            }
        }
        let state = bots
            .first()
            .map(|first| ("state".into(), first.bot.root.names(&team.active()).into()));
        episodes.finish(episodes.end(), Map::from_iter(state))?;
    }
    Ok(())
}
