//! Runs any training to its end, with a checkpoint beside its model's file.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context as _, Result, bail};
use moments_library::files;
use moments_train::Training;

use crate::Context;

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(10);
const PROGRESS_TICKS: u64 = 1000;

/// A run that has spent its budget.
pub struct Finished {
    pub resumed_at: Option<u32>,
    /// A running mean over the last steps.
    pub loss: Option<f32>,
    out: PathBuf,
    checkpoint: PathBuf,
}

pub fn check_out(out: &Path) -> Result<()> {
    if out.is_dir() {
        bail!("{}: --out must name a file, not a folder", out.display());
    }
    Ok(())
}

/// Resumes from the checkpoint of `out` if there is one, and steps to the end of the budget.
pub fn train(trainer: &mut dyn Training, out: &Path, context: &Context) -> Result<Finished> {
    let checkpoint = out.with_added_extension("checkpoint");
    files::discard_unfinished(out)?;
    files::discard_unfinished(&checkpoint)?;
    let resumed = checkpoint.exists();
    if resumed {
        let mut resume = || -> Result<()> {
            let saved = files::read(&checkpoint)?;
            trainer
                .resume(saved)
                .with_context(|| checkpoint.display().to_string())
        };
        resume().context("cannot resume; delete the checkpoint to start afresh")?;
    }
    let resumed_at = resumed.then(|| trainer.steps());

    // A folder that cannot be written to should be found before the work, not after it.
    files::write(&checkpoint, &trainer.checkpoint())?;
    let mut saved = Instant::now();
    let bar = context.progress("training", PROGRESS_TICKS);
    let mut recent_loss = None;
    while trainer.progress() < 1.0 {
        let interrupted = context.interrupted();
        if interrupted || saved.elapsed() > CHECKPOINT_INTERVAL {
            files::write(&checkpoint, &trainer.checkpoint())?;
            saved = Instant::now();
        }
        if interrupted {
            bail!(
                "stopped after {} steps; run the same command to continue",
                trainer.steps()
            );
        }
        let loss = trainer.step()?;
        recent_loss = Some(recent_loss.map_or(loss, |recent| 0.95 * recent + 0.05 * loss));
        bar.set_position((trainer.progress() * PROGRESS_TICKS as f64) as u64);
    }
    Ok(Finished {
        resumed_at,
        loss: recent_loss,
        out: out.into(),
        checkpoint,
    })
}

impl Finished {
    /// Writes the model, and only then removes the checkpoint.
    pub fn save(&self, model: &[u8]) -> Result<()> {
        files::write_bytes(&self.out, model)?;
        fs::remove_file(&self.checkpoint).with_context(|| self.checkpoint.display().to_string())
    }
}
