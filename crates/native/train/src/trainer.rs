//! The training loop, one step at a time.

use std::time::{Duration, Instant};

use burn::tensor::{Device, Tensor};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use xxhash_rust::xxh3::Xxh3;

use crate::architecture::{Architecture, Encoder, Input, Tower};
use crate::batch::{self, Example, GROUP, Needs};
use crate::dataset::{Game, Storage};
use crate::forward::Statistics;
use crate::network::{Affine, Matrix, Network};
use crate::objectives::{Objective, Task, Vectors, pca};
use crate::parameters::Parameters;
use crate::run::{Budget, Checkpoint, Training, learning_rate};
use crate::{Processor, TrainError, device};

const SCRATCH_RATE: f64 = 0.02;
const FINE_TUNING_RATE: f64 = 0.001;
/// How many batches the statistics of batch normalisation are averaged over.
const CALIBRATION_BATCHES: u32 = 8;
const PCA_DIMENSIONS: usize = 256;

/// The weights that training begins with.
#[derive(Clone, Debug)]
pub enum Start {
    /// Random ones.
    Scratch(Encoder),
    /// Those of a trained model, which is fine-tuned gently.
    Model(Network),
}

/// All that decides a run, besides its data.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The first weights.
    pub start: Start,
    /// The tasks, whose losses are added. None means contrastive and place, as far as the
    /// encoder has those parts, or memory for a memory encoder.
    pub objectives: Vec<Objective>,
    /// The length of the run.
    pub budget: Budget,
    /// Moments in a step, rounded up to a multiple of 16.
    pub batch: usize,
    /// Decides the first weights and every batch.
    pub seed: u64,
}

/// A run in progress.
pub struct Trainer<'a> {
    games: &'a [Game],
    plan: Plan,
    /// Gives the architecture; the current weights are in `parameters`.
    network: Network,
    /// Each with the number of layers in its head.
    tasks: Vec<(Task, usize)>,
    /// The encoder's layers, then the heads'.
    parameters: Parameters,
    /// The next step's batch, if it was drawn while a GPU was busy.
    ahead: Option<Drawn<'a>>,
    device: Device,
    fingerprint: u64,
    steps: u32,
    elapsed: Duration,
}

/// A step's batch, and its generator as the drawing left it.
type Drawn<'a> = (Vec<Example<'a>>, ChaCha8Rng);

impl Start {
    /// How to hold the samples for this encoder.
    pub fn storage(&self) -> Storage {
        match self {
            Self::Scratch(encoder) => Storage::for_input(Architecture::of(*encoder).input),
            Self::Model(network) => network.storage(),
        }
    }
}

impl Plan {
    /// Whether a trained model is to get a place part, and nothing else.
    fn adds_place(&self) -> bool {
        matches!(&self.start, Start::Model(network) if network.architecture.place.is_empty())
            && self.objectives == [Objective::Place]
    }
}

impl<'a> Trainer<'a> {
    /// Prepares a run on samples made by the plan's [`Start::storage`].
    ///
    /// [`Objective::Pca`] alone and from scratch needs no steps: the run is finished at once,
    /// and its encoder is the linear projection itself.
    pub fn new(mut plan: Plan, games: &'a [Game]) -> Result<Self, TrainError> {
        if games.is_empty() || games.iter().any(|game| game.samples.is_empty()) {
            return Err(TrainError::NoSamples);
        }
        plan.objectives.sort_unstable();
        plan.objectives.dedup();
        let mut rng = ChaCha8Rng::seed_from_u64(plan.seed);
        let mut network = match &plan.start {
            Start::Scratch(encoder) => {
                let mut architecture = Architecture::of(*encoder);
                if plan.objectives.is_empty() || plan.objectives.contains(&Objective::Place) {
                    architecture = architecture.with_place();
                }
                Network::random(architecture, games, &mut rng)
            }
            Start::Model(network) if plan.adds_place() => network.with_place(games, &mut rng)?,
            Start::Model(network) => network.clone(),
        };
        if network.architecture.input == Input::Memory {
            Game::require_ram(games)?;
        }
        if plan.objectives.is_empty() {
            plan.objectives.push(match network.architecture.input {
                Input::Picture { .. } => Objective::Contrastive,
                Input::Memory => Objective::Memory,
            });
            if !network.architecture.place.is_empty() {
                plan.objectives.push(Objective::Place);
            }
        }
        if plan.objectives == [Objective::Pca] && matches!(plan.start, Start::Scratch(_)) {
            network = pca::fit(network.architecture.input, PCA_DIMENSIONS, games);
            plan.objectives.clear();
            plan.budget = Budget::Steps(0);
        }

        let mut layers = network.layers.clone();
        let mut tasks = Vec::new();
        for &objective in &plan.objectives {
            let task = Task::new(objective, &network, games)?;
            let head = task.head(network.architecture.dimensions(Tower::Main), &mut rng);
            tasks.push((task, head.len()));
            layers.extend(head);
        }
        let device = device().autodiff();
        Ok(Self {
            games,
            fingerprint: fingerprint(&plan, &network, games),
            plan,
            network,
            tasks,
            parameters: Parameters::new(layers, &device),
            ahead: None,
            device,
            steps: 0,
            elapsed: Duration::ZERO,
        })
    }

    fn learn(&mut self, (mut batch, mut rng): Drawn) -> Result<f32, TrainError> {
        let layers = self.parameters.layers();
        let (encoder, mut heads) = layers.split_at(self.network.layers.len());
        let (vectors, _) = self.encode(encoder, &mut batch);

        let mut loss = Tensor::zeros([1], &self.device);
        for (task, depth) in &self.tasks {
            let (head, rest) = heads.split_at(*depth);
            heads = rest;
            loss = loss + task.loss(head, &batch, &vectors, &mut rng);
        }
        let value: f32 = loss.clone().into_scalar();
        if !value.is_finite() {
            return Err(TrainError::Diverged(self.steps));
        }
        if loss.is_tracked() {
            self.parameters.descend(&loss, self.learning_rate());
        }
        Ok(value)
    }

    /// The encoder as it stands, with batch normalisation folded into its weights.
    pub fn network(&self) -> Network {
        let mut encoder = self.parameters.layers();
        encoder.truncate(self.network.layers.len());
        let encoder: Vec<_> = (encoder.into_iter())
            .map(|layer| Affine {
                weight: layer.weight.inner().autodiff(),
                bias: layer.bias.inner().autodiff(),
            })
            .collect();
        let mut network = self.network.clone();
        let normalises = (network.architecture.stages()).any(|(layer, _)| layer.batch_norm);
        let passes: Vec<_> = (0..if normalises { CALIBRATION_BATCHES } else { 0 })
            .map(|batch| self.encode(&encoder, &mut self.sampler(batch)().0).1)
            .collect();

        for (
            index,
            Affine {
                mut weight,
                mut bias,
            },
        ) in encoder.into_iter().enumerate()
        {
            let measured: Vec<&Statistics> = passes
                .iter()
                .filter_map(|pass| pass.get(index)?.as_ref())
                .collect();
            if !measured.is_empty() {
                let average = |part: fn(&Statistics) -> Tensor<2>| {
                    Tensor::cat(measured.iter().map(|&batch| part(batch)).collect(), 0).mean_dim(0)
                };
                let deviation = average(|batch| batch.deviation.clone());
                bias = bias - average(|batch| batch.mean.clone()) / deviation.clone();
                weight = weight / deviation;
            }
            network.layers[index] = Affine {
                weight: Matrix::from_tensor(weight),
                bias: Matrix::from_tensor(bias),
            };
        }
        let Architecture { layers, place, .. } = &mut network.architecture;
        for layer in layers.iter_mut().chain(place) {
            layer.batch_norm = false;
        }
        network
    }

    /// What draws a step's batch. Each step has a stream of its own, so that a checkpoint need
    /// not hold a generator.
    fn sampler(&self, step: u32) -> impl FnOnce() -> Drawn<'a> + Send + use<'a> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.plan.seed);
        rng.set_stream(u64::from(step) + 1);
        let groups = self.plan.batch.div_ceil(GROUP).max(1);
        let needs = Needs::of(&self.plan.objectives);
        let (games, input) = (self.games, self.network.architecture.input);
        move || (batch::draw(games, groups, input, needs, &mut rng), rng)
    }

    /// Takes the views out of a batch and runs them, in one pass for each tower.
    fn encode(
        &self,
        encoder: &[Affine<Tensor<2>>],
        batch: &mut [Example],
    ) -> (Vectors, Vec<Option<Statistics>>) {
        let needs = Needs::of(&self.plan.objectives);
        let mut inputs: Vec<Vec<f32>> = batch
            .iter_mut()
            .map(|example| std::mem::take(&mut example.clean))
            .collect();
        inputs.extend(
            batch
                .iter_mut()
                .filter_map(|example| example.screenshot.take()),
        );
        inputs.extend(
            batch
                .iter_mut()
                .filter_map(|example| example.earlier.take()),
        );
        let run = |tower, inputs: &[Vec<f32>]| {
            (self.network).forward(tower, encoder, inputs, Processor::in_use())
        };
        let main = &self.network.architecture.layers;
        let (rows, mut statistics) = if needs.clean || main.iter().any(|layer| layer.batch_norm) {
            let pass = run(Tower::Main, &inputs);
            (Some(pass.vectors), pass.statistics)
        } else {
            (None, main.iter().map(|_| None).collect())
        };
        let places = needs.places.then(|| {
            let pairs = batch.iter_mut().filter_map(|example| example.place.take());
            let (mut views, seconds): (Vec<_>, Vec<_>) = pairs.map(<(_, _)>::from).unzip();
            views.extend(seconds);
            let places = run(Tower::Place, &views);
            statistics.extend(places.statistics);
            places.vectors
        });
        let part = |index: usize, is_drawn: bool| {
            let rows = rows.clone().filter(|_| is_drawn)?;
            Some(rows.narrow(0, index * batch.len(), batch.len()))
        };
        let vectors = Vectors {
            places,
            clean: part(0, true),
            screenshots: part(1, needs.screenshots),
            earlier: part(1 + usize::from(needs.screenshots), needs.earlier),
        };
        (vectors, statistics)
    }

    fn learning_rate(&self) -> f64 {
        let peak = match self.plan.start {
            Start::Scratch(_) => SCRATCH_RATE,
            Start::Model(_) if self.plan.adds_place() => SCRATCH_RATE,
            Start::Model(_) => FINE_TUNING_RATE,
        };
        learning_rate(peak, self.steps, self.progress())
    }
}

impl Training for Trainer<'_> {
    fn resume(&mut self, checkpoint: Checkpoint) -> Result<(), TrainError> {
        (self.steps, self.elapsed) =
            checkpoint.restore(self.fingerprint, &mut self.parameters, &self.device)?;
        self.ahead = None;
        Ok(())
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint::new(self.fingerprint, self.steps, self.elapsed, &self.parameters)
    }

    fn steps(&self) -> u32 {
        self.steps
    }

    fn progress(&self) -> f64 {
        self.plan.budget.share(self.steps, self.elapsed)
    }

    fn step(&mut self) -> Result<f32, TrainError> {
        let began = Instant::now();
        let drawn = (self.ahead.take()).unwrap_or_else(|| self.sampler(self.steps)());
        let draw_next = self.sampler(self.steps + 1);
        let mut next = None;
        let loss = rayon::in_place_scope(|scope| {
            if Processor::in_use() == Processor::Gpu {
                scope.spawn(|_| next = Some(draw_next()));
            }
            self.learn(drawn)
        })?;
        self.ahead = next;
        self.steps += 1;
        self.elapsed += began.elapsed();
        Ok(loss)
    }
}

fn fingerprint(plan: &Plan, first: &Network, games: &[Game]) -> u64 {
    let mut hash = Xxh3::new();
    let settings = format!(
        "{:?}",
        (&plan.objectives, plan.budget, plan.batch, plan.seed)
    );
    // Checkpoints know the place objective by its other name.
    hash.update(settings.replace("Place", "Scene").as_bytes());
    hash.update(&first.to_onnx());
    for sample in games.iter().flat_map(|game| &game.samples) {
        hash.update(&sample.picture);
        hash.update(sample.ram.as_deref().unwrap_or_default());
    }
    hash.digest()
}
