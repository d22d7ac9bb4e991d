//! `moments train`: fine-tunes or trains an encoder and writes it as ONNX.

mod data;

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use moments_library::files;
use moments_train::{
    Budget, Encoder, Network, Objective, Plan, Processor, Start, Trainer, Training, Validation,
};
use serde::Serialize;

use crate::{Context, training};

const MAX_MODEL_BYTES: usize = 64 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The model file to write. An unfinished run is kept in FILE.checkpoint
    #[arg(long, value_name = "FILE", default_value = "model.onnx")]
    out: PathBuf,
    #[command(flatten)]
    data: data::Args,
    /// Train this encoder from scratch, instead of fine-tuning
    #[arg(long, value_parser = choices(ENCODERS))]
    encoder: Option<Encoder>,
    /// Fine-tune this model, instead of the default one
    #[arg(long, value_name = "FILE", conflicts_with = "encoder")]
    from: Option<PathBuf>,
    /// What to learn; several are added [default: contrastive,place, or memory for a memory encoder]
    #[arg(long, value_delimiter = ',', value_parser = choices(OBJECTIVES))]
    objective: Vec<Objective>,
    /// How many batches to learn from
    #[arg(long, value_name = "N", default_value_t = 1000)]
    steps: u32,
    /// Train for this long instead, such as 5m
    #[arg(long, conflicts_with = "steps", value_parser = humantime::parse_duration)]
    time: Option<Duration>,
    /// Moments in a batch
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = clap::value_parser!(u16).range(16..=1024))]
    batch: u16,
    /// Decides the first weights and every batch
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

/// A flag's values, each with its name and help.
type Choices<T> = &'static [(T, &'static str, &'static str)];

const ENCODERS: Choices<Encoder> = &[
    (Encoder::Compact, "compact", "The default model's shape"),
    (
        Encoder::Paper,
        "paper",
        "The paper's full-size picture encoder",
    ),
    (
        Encoder::Memory,
        "memory",
        "Embeds the first 4 KB of work RAM",
    ),
];

const OBJECTIVES: Choices<Objective> = &[
    (
        Objective::Contrastive,
        "contrastive",
        "Find a moment from a damaged screenshot",
    ),
    (
        Objective::Place,
        "place",
        "Know a place by its colours, in a part of the vector",
    ),
    (
        Objective::Memory,
        "memory",
        "Predict the first 4 KB of work RAM",
    ),
    (
        Objective::Temporal,
        "temporal",
        "Keep moments seconds apart close together",
    ),
    (
        Objective::Action,
        "action",
        "Predict the buttons pressed between two moments",
    ),
    (Objective::Pca, "pca", "Principal components"),
];

/// Other names that are accepted for a value.
const ALIASES: &[(&str, &str)] = &[("scene", "place")];

fn choices<T: Copy + Send + Sync>(choices: Choices<T>) -> impl TypedValueParser<Value = T> {
    let value = |&(_, name, help): &(T, &'static str, &'static str)| {
        let aliases = ALIASES.iter().filter(|(_, of)| *of == name);
        PossibleValue::new(name)
            .help(help)
            .aliases(aliases.map(|(alias, _)| *alias))
    };
    PossibleValuesParser::new(choices.iter().map(value)).try_map(move |chosen| {
        let choice = choices
            .iter()
            .find(|choice| value(choice).matches(&chosen, false));
        choice
            .map(|(value, ..)| *value)
            .ok_or("not a possible value")
    })
}

#[derive(Serialize)]
struct Report {
    model: PathBuf,
    bytes: usize,
    dimensions: usize,
    games: usize,
    moments: usize,
    steps: u32,
    resumed_at: Option<u32>,
    processor: Processor,
    /// A running mean over the last steps.
    loss: Option<f32>,
    held_out: Option<Validation>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let plan = args.plan()?;
    training::check_out(&args.out)?;
    let data = data::load(&args.data, plan.start.storage(), context)?;
    let mut trainer = Trainer::new(plan, &data.training)?;
    let finished = training::train(&mut trainer, &args.out, context)?;

    let network = trainer.network();
    let file = network.to_onnx();
    finished.save(&file)?;
    let report = Report {
        model: args.out,
        bytes: file.len(),
        dimensions: network.dimensions(),
        games: data.training.len(),
        moments: data.training.iter().map(|game| game.samples.len()).sum(),
        steps: trainer.steps(),
        resumed_at: finished.resumed_at,
        processor: Processor::in_use(),
        loss: finished.loss,
        // Of the file, whose weights are rounded.
        held_out: Network::from_onnx(&file)?.validate(&data.held_out),
    };
    context.report(&report, &report)
}

impl Args {
    fn plan(&self) -> Result<Plan> {
        let start = match (self.encoder, &self.from) {
            (Some(encoder), _) => Start::Scratch(encoder),
            (None, Some(path)) => {
                let file = files::read_limited(path, MAX_MODEL_BYTES)?;
                Start::Model(Network::from_onnx(&file).with_context(|| path.display().to_string())?)
            }
            (None, None) => Start::Model(Network::from_onnx(moments_indexer::DEFAULT_MODEL)?),
        };
        Ok(Plan {
            start,
            objectives: self.objective.clone(),
            budget: self.time.map_or(Budget::Steps(self.steps), Budget::Time),
            batch: self.batch.into(),
            seed: self.seed,
        })
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            bytes,
            steps,
            moments,
            games,
            ..
        } = self;
        write!(f, "Wrote {} ({bytes} bytes). ", self.model.display())?;
        write!(f, "Steps: {steps}, moments: {moments}, games: {games}.")?;
        if self.processor == Processor::Gpu {
            write!(f, " Trained on the GPU.")?;
        }
        if let Some(held_out) = &self.held_out {
            write!(f, "\nRecall among {} held-out pictures:", held_out.pictures)?;
            for (kind, recall) in [("video", held_out.video), ("cropped", held_out.cropped)] {
                write!(
                    f,
                    "\n  {kind:8} top 1: {:.3}  top 10: {:.3}  top 100: {:.3}",
                    recall.top_1, recall.top_10, recall.top_100
                )?;
            }
        }
        Ok(())
    }
}
