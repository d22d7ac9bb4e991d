//! `moments blend train`.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use clap::{ValueEnum, value_parser};
use moments_train::{Budget, LevelPlan, LevelTrainer, Processor, Training, Vae};
use serde_json::json;

use super::corpus;
use crate::{Context, training};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    corpus: corpus::Args,

    /// The model file to write. An unfinished run is kept in FILE.checkpoint
    #[arg(long, value_name = "FILE", default_value = "levels.bin")]
    out: PathBuf,

    /// The kind of autoencoder
    #[arg(long, value_enum, default_value = "gru")]
    vae: Kind,

    /// The size of the latent vector
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = value_parser!(u16).range(2..=1024))]
    latent: u16,

    /// How many batches to learn from
    #[arg(long, value_name = "N", default_value_t = 2000)]
    steps: u32,

    /// Train for this long instead, such as 20m
    #[arg(long, conflicts_with = "steps", value_parser = humantime::parse_duration)]
    time: Option<Duration>,

    /// Decides the first weights and every batch
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// Gated recurrent units that take a column a step
    Gru,
    /// Fully connected layers
    Linear,
}

pub fn run(args: &Args, context: &Context) -> Result<()> {
    training::check_out(&args.out)?;
    let corpus = args.corpus.load()?;
    let plan = LevelPlan {
        vae: match args.vae {
            Kind::Gru => Vae::Gru,
            Kind::Linear => Vae::Linear,
        },
        latent_size: args.latent.into(),
        budget: args.time.map_or(Budget::Steps(args.steps), Budget::Time),
        seed: args.seed,
    };
    let mut trainer = LevelTrainer::new(plan, &corpus);
    let finished = training::train(&mut trainer, &args.out, context)?;
    let file = moments_stored::encode(&trainer.model()?);
    finished.save(&file)?;

    let (games, lines) = corpus::describe(&corpus);
    let (out, bytes, steps) = (args.out.display(), file.len(), trainer.steps());
    let report = json!({
        "model": out.to_string(),
        "bytes": bytes,
        "games": games,
        "steps": steps,
        "resumed_at": finished.resumed_at,
        "processor": Processor::in_use(),
        "loss": finished.loss,
    });
    context.report(
        &report,
        format_args!("{lines}Wrote {out} ({bytes} bytes) after {steps} steps."),
    )
}
