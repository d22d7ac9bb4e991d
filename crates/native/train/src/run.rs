//! What every kind of training has: a budget, steps, and a checkpoint to resume from.

use std::time::Duration;

use burn::tensor::Device;
use moments_stored::{Kind, Stored};
use serde::{Deserialize, Serialize};

use crate::{
    TrainError,
    parameters::{Parameters, SavedGroup},
};

const WARM_UP_STEPS: f64 = 20.0;

/// A run in progress.
pub trait Training {
    /// Continues from a checkpoint of the same plan and data, as if never stopped.
    fn resume(&mut self, checkpoint: Checkpoint) -> Result<(), TrainError>;

    /// The state to resume from.
    fn checkpoint(&self) -> Checkpoint;

    /// The steps taken, including those before a resumption.
    fn steps(&self) -> u32;

    /// The share of the budget spent. The run is finished at one.
    fn progress(&self) -> f64;

    /// Learns from one batch and returns its loss.
    fn step(&mut self) -> Result<f32, TrainError>;
}

/// How long to train. The learning rate falls to zero over it.
#[derive(Clone, Copy, Debug)]
pub enum Budget {
    /// The same steps and seed give the same model.
    Steps(u32),
    /// Wall-clock time spent in steps.
    Time(Duration),
}

impl Budget {
    pub(crate) fn share(self, steps: u32, elapsed: Duration) -> f64 {
        let (spent, budget) = match self {
            Self::Steps(budget) => (f64::from(steps), f64::from(budget)),
            Self::Time(time) => (elapsed.as_secs_f64(), time.as_secs_f64()),
        };
        if spent < budget { spent / budget } else { 1.0 }
    }
}

pub(crate) fn learning_rate(peak: f64, steps: u32, progress: f64) -> f64 {
    peak * (f64::from(steps + 1) / WARM_UP_STEPS).min(1.0) * (1.0 - progress)
}

/// An unfinished run.
#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    fingerprint: u64,
    steps: u32,
    elapsed: Duration,
    groups: Vec<SavedGroup>,
}

impl Stored for Checkpoint {
    const KIND: Kind = Kind {
        magic: *b"MTRN",
        version: 1,
        name: "training checkpoint",
        max_bytes: 256 << 20,
    };
    const INCOMPRESSIBLE: bool = true;
}

impl Checkpoint {
    pub(crate) fn new(
        fingerprint: u64,
        steps: u32,
        elapsed: Duration,
        parameters: &Parameters,
    ) -> Self {
        Self {
            fingerprint,
            steps,
            elapsed,
            groups: parameters.save(),
        }
    }

    /// Puts its weights in `parameters`, and gives the steps and the time that they took.
    pub(crate) fn restore(
        self,
        fingerprint: u64,
        parameters: &mut Parameters,
        device: &Device,
    ) -> Result<(u32, Duration), TrainError> {
        if self.fingerprint != fingerprint {
            return Err(TrainError::OtherRun);
        }
        parameters
            .restore(self.groups, device)
            .ok_or(TrainError::OtherRun)?;
        Ok((self.steps, self.elapsed))
    }
}
