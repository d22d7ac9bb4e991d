//! Can this level be crossed, and what lies between it and that one?
//!
//! The agent [`cross`]es a level with a game's jump. A [`Corpus`] is the segments of some games that
//! it can cross. A [`Model`] is a variational autoencoder of those, which gives samples and mixes as
//! the paper does, and follows a visitor's recipe to a [`Blend`] that can be played.

mod agent;
mod copies;
mod corpus;
mod measures;
mod model;
mod recipes;
#[cfg(test)]
mod tests;

pub use agent::{Crossing, START_COLUMNS, cross};
pub use copies::{NEAR_COPY, Signature, Silhouette};
pub use corpus::{Corpus, Game};
pub use measures::{Measures, path_distance};
pub use model::{COLUMN_VALUES, Graphs, LEAD_IN, Model, ModelError, ModelFile, Style, one_hot};
pub use recipes::{Blend, stage_of};

/// The file of the model that comes with Moments.
pub const SHIPPED_MODEL: &[u8] = include_bytes!("../../../../assets/blend/model.bin");
