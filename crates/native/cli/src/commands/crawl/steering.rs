//! The arguments that steer an exploration.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use moments_bot::Program;
use moments_console::Platform;
use moments_crawl::Steering;
use moments_tree::Profile;

use crate::commands::coverage::variable;
use crate::episodes::EpisodeArgs;
use crate::{Context, bot_argument, numbers, screenshots};

#[derive(clap::Args)]
#[group(id = "steering")]
#[command(next_help_heading = "Explore options")]
pub struct Args {
    /// Go toward these screenshots
    #[arg(long, value_name = "PICTURE", num_args = 1..)]
    toward: Vec<PathBuf>,

    /// Raise this profile variable
    #[arg(long, value_name = "VAR", alias = "maximize")]
    maximise: Option<String>,

    /// Hold a profile variable at a value; the moments are then altered
    #[arg(long, value_name = "VAR=N", value_parser = held)]
    hold: Vec<(String, f64)>,

    /// Let the bots of the shelf, or of this folder, play some of the tries
    #[arg(long, value_name = "DIR")]
    shelf: Option<Option<PathBuf>>,
}

fn held(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text.rsplit_once('=').ok_or("expected VAR=N")?;
    Ok((name.trim().into(), numbers::real(value.trim())?))
}

impl Args {
    pub fn are_given(&self) -> bool {
        !self.toward.is_empty()
            || self.maximise.is_some()
            || !self.hold.is_empty()
            || self.shelf.is_some()
    }

    pub fn shelf(
        &self,
        platform: Platform,
        profile: &Profile,
        context: &Context,
    ) -> Result<Vec<(Arc<Program>, u64)>> {
        let Some(folder) = &self.shelf else {
            return Ok(Vec::new());
        };
        let bots = bot_argument::shelf(folder.as_deref(), context)?;
        let bound = bot_argument::bind_each(&bots, platform, &profile.variables)?.into_iter();
        Ok(bound
            .map(|(bot, program)| (program, bot.source.bot.fingerprint()))
            .collect())
    }

    pub fn steering(
        &self,
        ends: &EpisodeArgs,
        profile: &Profile,
        platform: Platform,
    ) -> Result<Steering> {
        let mut steering = Steering {
            has_chosen_starts: !ends.start.is_empty(),
            ..Steering::default()
        };
        for path in &self.toward {
            let edges = screenshots::Screenshot::read(path)?.edges.swap_remove(0);
            ensure!(
                !edges.is_blank(),
                "{}: the picture is blank",
                path.display()
            );
            steering.toward.push(edges);
        }
        if let Some(name) = &self.maximise {
            steering.maximise = Some(variable(profile, name)?.clone());
        }
        if let Some(filter) = &ends.until {
            let condition = filter
                .bind(platform, &profile.variables)
                .context("--until")?;
            steering.until = Some((condition, filter.to_string()));
        }
        for (name, value) in &self.hold {
            let variable = variable(profile, name)?;
            let raw = variable
                .raw(*value)
                .with_context(|| format!("{name:?} cannot hold {value}"))?;
            steering.held.extend(variable.bytes(raw));
        }
        Ok(steering)
    }
}
