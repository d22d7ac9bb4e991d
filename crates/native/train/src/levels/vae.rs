//! The two autoencoders, in burn. docs/internals/blending.md gives their shapes and the reasons.

use burn::tensor::{
    Device, Tensor,
    activation::{log_softmax, relu, sigmoid, tanh},
};
use moments_blend::{COLUMN_VALUES, LEAD_IN, START_COLUMNS, one_hot};
use moments_level::{Level, ROWS, SEGMENT_COLUMNS, Tile};
use rand::{Rng, RngExt};

use crate::network::{Affine, Matrix};

pub(super) struct Tuning {
    pub batch: usize,
    pub rate: f64,
    /// The weight of the divergence from the prior, beside that of the reconstruction.
    pub beta: f64,
    /// The share of the run over which that weight rises from zero.
    pub annealing: f64,
    /// How often the decoder is not shown the column before, so that it must heed the latent vector.
    pub column_dropout: f64,
    /// How much an item or a creature counts beside other tiles. The likeliest tile is otherwise
    /// never one of those.
    pub rare_weight: f32,
    /// The same for the path, and for ground that it runs on. In doubt, a model then keeps the way
    /// open and the floor whole.
    pub path_weight: f32,
    pub foothold_weight: f32,
    /// The same for the ground that the path starts on, which no earlier column gives away.
    pub start_weight: f32,
}

pub(super) const TUNING: Tuning = Tuning {
    batch: 64,
    rate: 0.02,
    beta: 0.5,
    annealing: 0.3,
    column_dropout: 0.3,
    rare_weight: 2.0,
    path_weight: 1.5,
    foothold_weight: 2.5,
    start_weight: 8.0,
};

const SEGMENT_VALUES: usize = SEGMENT_COLUMNS * COLUMN_VALUES;
const LINEAR_HIDDEN: usize = 256;
const ENCODER_STATE: usize = 32;
const DECODER_STATE: usize = 128;
/// What the latent vector says of one column.
const CODE: usize = 24;
/// What the decoder makes of the column before.
const EMBEDDING: usize = 48;

/// The paper's two kinds of model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vae {
    /// Fully connected layers over a whole segment.
    Linear,
    /// Gated recurrent units that take a column a step.
    Gru,
}

type Layer = Affine<Tensor<2>>;

/// Both in nats for a segment.
pub(super) struct Loss {
    pub reconstruction: Tensor<1>,
    pub divergence: Tensor<1>,
}

impl Vae {
    /// The encoder's layers, and then the decoder's. A GRU is two layers: its gates, and its candidate.
    pub(super) fn random_layers(self, latent: usize, rng: &mut impl Rng) -> Vec<Affine<Matrix>> {
        let shapes: &[(usize, usize)] = match self {
            Self::Linear => &[
                (SEGMENT_VALUES, LINEAR_HIDDEN),
                (LINEAR_HIDDEN, 2 * latent),
                (latent, LINEAR_HIDDEN),
                (LINEAR_HIDDEN, SEGMENT_VALUES),
            ],
            Self::Gru => &[
                (COLUMN_VALUES + ENCODER_STATE, 2 * ENCODER_STATE),
                (COLUMN_VALUES + ENCODER_STATE, ENCODER_STATE),
                (SEGMENT_COLUMNS * ENCODER_STATE, 2 * latent),
                (latent, SEGMENT_COLUMNS * CODE),
                (COLUMN_VALUES, EMBEDDING),
                (CODE + EMBEDDING + DECODER_STATE, 2 * DECODER_STATE),
                (CODE + EMBEDDING + DECODER_STATE, DECODER_STATE),
                (DECODER_STATE, COLUMN_VALUES),
            ],
        };
        shapes
            .iter()
            .map(|&(inputs, outputs)| Affine::random(inputs, outputs, rng))
            .collect()
    }

    pub(super) fn loss(self, layers: &[Layer], batch: &[&Level], rng: &mut impl Rng) -> Loss {
        let device = layers[0].weight.device();
        let posterior = self.encode(layers, batch, &device);
        let size = posterior.dims()[1] / 2;
        let (mean, log_variance) = (
            posterior.clone().narrow(1, 0, size),
            posterior.narrow(1, size, size),
        );
        let noise = Matrix::random(batch.len(), size, 1.0, rng).into_tensor(&device);
        let latent = mean.clone() + (log_variance.clone() / 2.0).exp() * noise;
        let scores = self.decode(layers, latent, batch, || {
            !rng.random_bool(TUNING.column_dropout)
        });

        let mut targets = vec![0.0; batch.len() * SEGMENT_VALUES];
        let weighed = batch.iter().flat_map(|segment| weights(segment));
        for (values, (tile, weight)) in targets.chunks_mut(Tile::COUNT).zip(weighed) {
            values[tile as usize] = weight;
        }
        let targets = Matrix::new(Tile::COUNT, targets).into_tensor(&device);
        let likelihoods = log_softmax(scores.reshape(targets.dims()), 1) * targets;
        let divergences = mean.clone() * mean + log_variance.clone().exp() - log_variance - 1.0;
        Loss {
            reconstruction: likelihoods.sum() / -(batch.len() as f32),
            divergence: divergences.sum() / (2 * batch.len()) as f32,
        }
    }

    /// A row of means and log variances for each segment.
    pub(super) fn encode(self, layers: &[Layer], batch: &[&Level], device: &Device) -> Tensor<2> {
        match self {
            Self::Linear => {
                let values = batch
                    .iter()
                    .flat_map(|segment| &segment.columns)
                    .flat_map(one_hot);
                let segments = Matrix::new(SEGMENT_VALUES, values.collect()).into_tensor(device);
                layers[1].apply(relu(layers[0].apply(segments)))
            }
            Self::Gru => {
                let inputs = (0..SEGMENT_COLUMNS).map(|x| columns(batch, x, || true, device));
                layers[2].apply(recur(&layers[0], &layers[1], inputs))
            }
        }
    }

    /// A row of scores for each segment. A GRU is shown each true column before the one that it
    /// scores, if `is_shown` says so.
    pub(super) fn decode(
        self,
        layers: &[Layer],
        latent: Tensor<2>,
        batch: &[&Level],
        mut is_shown: impl FnMut() -> bool,
    ) -> Tensor<2> {
        match self {
            Self::Linear => layers[3].apply(relu(layers[2].apply(latent))),
            Self::Gru => {
                let (device, codes) = (latent.device(), layers[3].apply(latent));
                let inputs = [0; LEAD_IN].into_iter().chain(0..SEGMENT_COLUMNS).map(|x| {
                    let before =
                        columns(batch, x.saturating_sub(1), || x > 0 && is_shown(), &device);
                    Tensor::cat(
                        vec![
                            codes.clone().narrow(1, x * CODE, CODE),
                            layers[4].apply(before),
                        ],
                        1,
                    )
                });
                let states = recur(&layers[5], &layers[6], inputs)
                    .narrow(1, LEAD_IN * DECODER_STATE, SEGMENT_COLUMNS * DECODER_STATE)
                    .reshape([batch.len() * SEGMENT_COLUMNS, DECODER_STATE]);
                layers[7]
                    .apply(states)
                    .reshape([batch.len(), SEGMENT_VALUES])
            }
        }
    }
}

/// Each tile of a segment, with how much it counts.
fn weights(segment: &Level) -> impl Iterator<Item = (Tile, f32)> {
    let weighed = |(place, tile): (usize, Tile)| {
        let (x, y) = (place / ROWS, place % ROWS);
        let is_foothold =
            (tile.is_wall() || tile.is_ledge()) && y > 0 && segment.columns[x][y - 1] == Tile::Path;
        let weight = match tile {
            _ if is_foothold && x < START_COLUMNS => TUNING.start_weight,
            _ if is_foothold => TUNING.foothold_weight,
            Tile::Path => TUNING.path_weight,
            Tile::Enemy | Tile::MovingHazard => TUNING.rare_weight,
            _ if tile.is_interesting() => TUNING.rare_weight,
            _ => 1.0,
        };
        (tile, weight)
    };
    segment.tiles().enumerate().map(weighed)
}

/// A row for each segment: its column `x`, or zeros.
fn columns(
    batch: &[&Level],
    x: usize,
    mut is_shown: impl FnMut() -> bool,
    device: &Device,
) -> Tensor<2> {
    let mut values = Vec::with_capacity(batch.len() * COLUMN_VALUES);
    for segment in batch {
        values.extend(if is_shown() {
            one_hot(&segment.columns[x])
        } else {
            [0.0; COLUMN_VALUES]
        });
    }
    Matrix::new(COLUMN_VALUES, values).into_tensor(device)
}

/// A GRU as ONNX defines it. Gives its states side by side.
fn recur(gates: &Layer, candidate: &Layer, inputs: impl Iterator<Item = Tensor<2>>) -> Tensor<2> {
    let size = candidate.weight.dims()[1];
    let mut states: Vec<Tensor<2>> = Vec::new();
    for input in inputs {
        let state = (states.last().cloned())
            .unwrap_or_else(|| Tensor::zeros([input.dims()[0], size], &input.device()));
        let both = sigmoid(gates.apply(Tensor::cat(vec![input.clone(), state.clone()], 1)));
        let (update, reset) = (both.clone().narrow(1, 0, size), both.narrow(1, size, size));
        let new = tanh(candidate.apply(Tensor::cat(vec![input, reset * state.clone()], 1)));
        states.push(new.clone() + update * (state - new));
    }
    Tensor::cat(states, 1)
}
