//! Trains a variational autoencoder of level segments.

mod export;
#[cfg(test)]
mod tests;
mod vae;

use std::time::{Duration, Instant};

use burn::tensor::Device;
use moments_blend::{Corpus, ModelError, ModelFile};
use moments_level::Level;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use xxhash_rust::xxh3::Xxh3;

pub use self::vae::Vae;
use self::vae::{Loss, TUNING};
use crate::{Budget, Checkpoint, TrainError, Training, device, parameters::Parameters};

/// All that decides a run, besides its corpus.
#[derive(Clone, Copy, Debug)]
pub struct LevelPlan {
    pub vae: Vae,
    pub latent_size: usize,
    pub budget: Budget,
    /// Decides the first weights and every batch.
    pub seed: u64,
}

/// A run in progress.
pub struct LevelTrainer<'a> {
    corpus: &'a Corpus,
    plan: LevelPlan,
    parameters: Parameters,
    device: Device,
    fingerprint: u64,
    steps: u32,
    elapsed: Duration,
}

impl<'a> LevelTrainer<'a> {
    pub fn new(plan: LevelPlan, corpus: &'a Corpus) -> Self {
        let layers = plan
            .vae
            .random_layers(plan.latent_size, &mut ChaCha8Rng::seed_from_u64(plan.seed));
        let mut fingerprint = Xxh3::new();
        fingerprint.update(format!("{plan:?}").as_bytes());
        for segment in corpus.0.iter().flat_map(|game| game.training_segments()) {
            fingerprint.update(&Vec::from_iter(segment.tiles().map(|tile| tile as u8)));
        }
        let device = device().autodiff();
        Self {
            corpus,
            plan,
            parameters: Parameters::new(layers, &device),
            device,
            fingerprint: fingerprint.digest(),
            steps: 0,
            elapsed: Duration::ZERO,
        }
    }

    /// The model as it stands.
    pub fn model(&self) -> Result<ModelFile, ModelError> {
        ModelFile::new(
            export::graphs(self.plan.vae, self.parameters.layers()),
            self.corpus,
        )
    }

    fn draw(&self, rng: &mut ChaCha8Rng) -> &'a Level {
        let game = self.corpus.draw_game(rng);
        let number = rng.random_range(0..game.segments.len() + game.mirrored.len());
        game.training_segments()
            .nth(number)
            .expect("it was drawn from their count")
    }
}

impl Training for LevelTrainer<'_> {
    fn resume(&mut self, checkpoint: Checkpoint) -> Result<(), TrainError> {
        (self.steps, self.elapsed) =
            checkpoint.restore(self.fingerprint, &mut self.parameters, &self.device)?;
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
        let mut rng = ChaCha8Rng::seed_from_u64(self.plan.seed);
        rng.set_stream(u64::from(self.steps) + 1);
        let batch = Vec::from_iter((0..TUNING.batch).map(|_| self.draw(&mut rng)));
        let Loss {
            reconstruction,
            divergence,
        } = self
            .plan
            .vae
            .loss(&self.parameters.layers(), &batch, &mut rng);
        let loss = reconstruction
            + divergence * TUNING.beta * (self.progress() / TUNING.annealing).min(1.0);
        let value: f32 = loss.clone().into_scalar();
        if !value.is_finite() {
            return Err(TrainError::Diverged(self.steps));
        }
        self.parameters.descend(
            &loss,
            crate::run::learning_rate(TUNING.rate, self.steps, self.progress()),
        );
        self.steps += 1;
        self.elapsed += began.elapsed();
        Ok(value)
    }
}
