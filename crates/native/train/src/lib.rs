//! Trains the encoders that turn a picture, or work RAM, into a vector.
//!
//! It takes plain data and does no I/O. Make [`Sample`]s with the [`Storage`] of a [`Start`],
//! step a [`Trainer`] until its progress is one, and write its [`Network`] as ONNX. A
//! [`LevelTrainer`] is stepped in the same way, and gives a model of levels.

mod architecture;
mod augmentation;
mod batch;
mod colours;
mod dataset;
mod forward;
mod graph;
mod levels;
mod network;
mod objectives;
mod onnx;
mod parameters;
mod place_tower;
mod processor;
mod run;
#[cfg(test)]
mod tests;
mod trainer;
mod validation;
mod views;
mod windows;

pub use architecture::Encoder;
pub use dataset::{BUTTONS, Game, Link, Sample, Storage};
pub use levels::{LevelPlan, LevelTrainer, Vae};
pub use network::Network;
pub use objectives::Objective;
pub use processor::Processor;
use processor::device;
pub use run::{Budget, Checkpoint, Training};
pub use trainer::{Plan, Start, Trainer};
pub use validation::{Recall, Validation};

/// Why a model cannot be read or trained.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum TrainError {
    /// The bytes do not decode.
    #[error("not an ONNX model")]
    NotOnnx,
    /// The model does not describe its architecture as ours do.
    #[error("only models written by `moments train` can be fine-tuned")]
    ForeignModel,
    /// The named part of the model does not fit the rest.
    #[error("the model is damaged: its {0} is missing or invalid")]
    DamagedModel(String),
    /// There are no games, or one has no samples.
    #[error("there are no moments to train on")]
    NoSamples,
    /// The objective does not suit the encoder.
    #[error("the contrastive and place objectives need a picture encoder, not a memory encoder")]
    NeedsPictures,
    /// The place objective was asked, among others, of a model that was made without it.
    #[error("the model has no place part; add one with `--objective place` alone")]
    NoPlacePart,
    /// The named game has only pictures.
    #[error("{0} has no RAM, which the memory objective and the memory encoder need")]
    NoMemory(String),
    /// The named game has only pictures.
    #[error("{0} has no recorded buttons, which the action objective needs")]
    NoButtons(String),
    /// There is nothing for the memory objective to predict.
    #[error("the first 4 KB of RAM are the same in every moment")]
    ConstantMemory,
    /// The checkpoint is of another plan or other data.
    #[error("it was made with other settings or other data")]
    OtherRun,
    /// The loss was not finite at this step.
    #[error("training diverged at step {0}; try another seed")]
    Diverged(u32),
}
