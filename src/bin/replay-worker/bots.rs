//! Bots that play on from the open moment, and their trials.

use std::{cell::Cell, sync::Arc};

use gloo::timers::future::TimeoutFuture;
use moments_app::{
    failure::{Failure, Result, fail},
    messages::replay::{Game, Measure},
};
use moments_bot::{Bot, Measurements, Program, Statistics, Team, Trial};
use moments_console::Setup;

use crate::{
    cores::Core, corpora::Corpora, job::Job, playback::Playback, playthrough::Playthrough,
    roms::Roms,
};

/// A trial lets other requests in after so many frames.
const YIELD_FRAMES: u32 = 60;

fn bind(bot: &Bot, game: &Game) -> Result<Arc<Program>> {
    let program = Program::new(bot, game.platform, &game.variables).map(Arc::new);
    program.map_err(|faults| {
        Failure::new(format!(
            "The bot cannot play this game: {}.",
            faults[0].cause
        ))
    })
}

/// The bots that have been chosen for the open moment.
#[derive(Default)]
pub struct Bots {
    programs: Vec<Arc<Program>>,
    /// With the frame that it has played up to.
    team: Option<(Team, u32)>,
}

impl Bots {
    pub fn new(bots: &[Bot], game: &Game) -> Result<Self> {
        Ok(Self {
            programs: bots
                .iter()
                .map(|bot| bind(bot, game))
                .collect::<Result<_>>()?,
            team: None,
        })
    }

    /// The team for the frame after `now`. It begins anew unless it has played up to there.
    pub fn next(&mut self, setup: &Setup, now: u32) -> &mut Team {
        self.team.take_if(|(_, frame)| *frame != now);
        let (team, frame) = self
            .team
            .get_or_insert_with(|| (Team::new(&self.programs, setup, 0, 0), now));
        *frame += 1;
        team
    }

    /// Someone else has played.
    pub fn interrupt(&mut self) {
        self.team = None;
    }

    pub fn active(&self, now: u32) -> Vec<usize> {
        let team = self.team.as_ref().filter(|(_, frame)| *frame == now);
        team.map(|(team, _)| team.active()).unwrap_or_default()
    }
}

/// Counts the measurements that have begun, so that an earlier one can stop.
#[derive(Default)]
pub struct Measurer(Cell<u32>);

impl Measurer {
    pub async fn measure(
        &self,
        call: Measure,
        game: Game,
        corpora: &Corpora,
        roms: &Roms,
        job: &Job,
    ) -> Result<Statistics> {
        let number = self.0.get().wrapping_add(1);
        self.0.set(number);
        let (program, mut trials) = (bind(&call.bot, &game)?, Vec::new());
        let Some(dump) = roms.find(game.rom, job.caller).await? else {
            return fail("That needs the game's ROM.");
        };
        for start in call.starts.iter().take(Measurements::MAX_STARTS) {
            let play = Playthrough::of_link(start, corpora, job.caller).await?;
            let core = Core::load(play.script.setup(), job.caller).await?;
            let mut playback = Playback::new(&core, dump.clone(), &play, None)?;
            playback.seek(&play, play.script.end(), job).await?;
            let mut trial = Trial::new(program.clone(), play.script.setup(), trials.len());
            for frame in 0..call.frames.min(Measurements::MAX_FRAMES) {
                if frame.is_multiple_of(YIELD_FRAMES) {
                    TimeoutFuture::new(0).await;
                    job.still_wanted()?;
                    if self.0.get() != number {
                        return fail("Another bot is being measured.");
                    }
                }
                trial.step(playback.replay.console());
            }
            trials.push(trial.statistics());
        }
        Ok(Statistics::mean(&trials))
    }
}
