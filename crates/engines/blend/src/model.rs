//! A trained autoencoder's file, and running it with tract.

use std::array;

use moments_level::{Column, Jump, Level, ROWS, SEGMENT_COLUMNS, Tile};
use moments_stored::{Invalid, Kind, Stored, StoredError, ensure};
use rand::{SeedableRng, rngs::ChaCha8Rng};
use rand_distr::{Distribution, StandardNormal};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tract_onnx::prelude::*;

use crate::{Corpus, Game, Signature};

/// A column as a model has it: for each row from the top, a value for each kind of tile.
pub const COLUMN_VALUES: usize = ROWS * Tile::COUNT;
/// How many steps a GRU takes with the first column's code before the one that gives that column.
/// Without them it has no state to go by, and that column is noise.
pub const LEAD_IN: usize = 3;
/// How many of a game's segments its style is taken from.
const STYLE_SEGMENTS: usize = 300;

/// Why a model cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    #[error(transparent)]
    File(#[from] StoredError),
    #[error("the model of levels does not run ({0})")]
    Graph(String),
    #[error(
        "Every level that came of this is too like one that the model learned from. Move the slider, or draw another."
    )]
    OnlyCopies,
    #[error("Give at least one of the model's games some weight.")]
    NoStyle,
}

impl From<TractError> for ModelError {
    fn from(error: TractError) -> Self {
        Self::Graph(format!("{error:#}"))
    }
}

pub(crate) type Result<T> = std::result::Result<T, ModelError>;

/// The networks, each in ONNX.
#[derive(Clone, Serialize, Deserialize)]
pub struct Graphs {
    /// From a segment's columns to the means of the latent vector, and then its log variances.
    pub encoder: ByteBuf,
    /// From a latent vector to a code for each column. Without a `step`, that is its tiles' scores.
    pub decoder: ByteBuf,
    /// From a code, the column before and a state, to the tiles' scores and the next state.
    pub step: Option<ByteBuf>,
}

/// Where a game's segments lie in the latent space.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Style {
    pub title: String,
    pub jump: Jump,
    pub(crate) mean: Vec<f32>,
    pub(crate) deviation: Vec<f32>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ModelFile {
    graphs: Graphs,
    styles: Vec<Style>,
    /// Those of the training segments that are not ours to copy.
    signatures: Vec<Signature>,
}

impl Stored for ModelFile {
    const KIND: Kind = Kind {
        magic: *b"MVAE",
        version: 1,
        name: "model of levels",
        max_bytes: 64 << 20,
    };

    fn validate(&self) -> std::result::Result<(), Invalid> {
        let are_sound = self.styles.iter().all(|style| style.jump.checked().is_ok());
        ensure(
            are_sound && !self.styles.is_empty(),
            "its games are missing or impossible",
        )
    }
}

impl ModelFile {
    /// Adds to trained networks what is known of the corpus that they learned from.
    pub fn new(graphs: Graphs, Corpus(games): &Corpus) -> Result<Self> {
        let mut file = Self {
            graphs,
            styles: Vec::new(),
            signatures: Vec::new(),
        };
        let model = Model::of(file.clone())?;
        file.styles = games
            .iter()
            .map(|game| model.style_of(game))
            .collect::<Result<_>>()?;
        let others = games.iter().filter(|game| !game.is_ours);
        file.signatures = others
            .flat_map(|game| &game.segments)
            .map(Signature::of)
            .collect();
        file.signatures.sort_unstable();
        file.signatures.dedup();
        Ok(file)
    }
}

/// A model that is ready to run.
pub struct Model {
    encoder: Network,
    decoder: Network,
    step: Option<Network>,
    /// One for each game that it learned from.
    pub styles: Vec<Style>,
    signatures: Vec<Signature>,
}

impl Model {
    pub fn load(file: &[u8]) -> Result<Self> {
        Self::of(moments_stored::decode(file)?)
    }

    fn of(
        ModelFile {
            graphs,
            styles,
            signatures,
        }: ModelFile,
    ) -> Result<Self> {
        let model = Self {
            encoder: Network::load(&graphs.encoder, 1, 1)?,
            decoder: Network::load(&graphs.decoder, 1, 1)?,
            step: graphs
                .step
                .map(|step| Network::load(&step, 3, 2))
                .transpose()?,
            styles,
            signatures,
        };
        let fits =
            |style: &Style| [style.mean.len(), style.deviation.len()] == [model.latent_size(); 2];
        match model.styles.iter().all(fits) {
            true => Ok(model),
            false => Err(misfit()),
        }
    }

    /// As the paper's tables have it, such as `GRU-128`.
    pub fn name(&self) -> String {
        let kind = if self.step.is_some() { "GRU" } else { "LIN" };
        format!("{kind}-{}", self.latent_size())
    }

    pub fn latent_size(&self) -> usize {
        self.decoder.input_size(0)
    }

    /// A jump that is as high and as long as that of any of its games.
    pub fn greatest_jump(&self) -> Jump {
        let most = |of: fn(&Style) -> f32| self.styles.iter().map(of).fold(0.0, f32::max);
        Jump {
            height: most(|style| style.jump.height),
            length: most(|style| style.jump.length),
        }
    }

    /// The segment of a latent vector from the standard normal distribution.
    pub fn sample(&self, seed: u64, number: u64) -> Result<Level> {
        self.decode(&self.noise(seed, number))
    }

    /// The segments of evenly spaced latent vectors, from that of one segment to that of another.
    pub fn mix(&self, ends: [&Level; 2], steps: usize) -> Result<Vec<Level>> {
        let (from, to) = (self.encode(ends[0])?, self.encode(ends[1])?);
        let at = |step: usize| {
            let share = if steps > 1 {
                step as f32 / (steps - 1) as f32
            } else {
                0.5
            };
            self.decode(&Vec::from_iter(
                from.iter().zip(&to).map(|(a, b)| a + share * (b - a)),
            ))
        };
        (0..steps).map(at).collect()
    }

    /// Whether a segment, or its mirror image, may be a near copy of another game's.
    pub fn may_be_copy(&self, segment: &Level) -> bool {
        let own = [Signature::of(segment), Signature::of(&segment.mirrored())];
        self.signatures
            .iter()
            .any(|other| own.iter().any(|own| own.is_near(other)))
    }

    pub(crate) fn noise(&self, seed: u64, number: u64) -> Vec<f32> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(number);
        StandardNormal
            .sample_iter(rng)
            .take(self.latent_size())
            .collect()
    }

    /// The likeliest latent vector of a level's first segment. A model has only seen segments with a
    /// path, so the agent marks one if it can.
    pub(crate) fn encode(&self, level: &Level) -> Result<Vec<f32>> {
        let mut segment = level.part(0, SEGMENT_COLUMNS);
        if !segment.tiles().any(|tile| tile == Tile::Path)
            && let Some(crossing) = crate::cross(&segment, self.greatest_jump())
        {
            segment = segment.with_path(&crossing.path);
        }
        let mut posterior = self.posterior(&segment)?;
        posterior.truncate(self.latent_size());
        Ok(posterior)
    }

    /// Each tile is the likeliest, given the columns before it.
    pub(crate) fn decode(&self, latent: &[f32]) -> Result<Level> {
        let codes = self.decoder.run(&[latent])?.remove(0);
        let mut state = vec![0.0; self.step.as_ref().map_or(0, |step| step.input_size(2))];
        let mut columns: Vec<Column> = Vec::new();
        for code in codes.chunks_exact((codes.len() / SEGMENT_COLUMNS).max(1)) {
            let scores = match &self.step {
                None => code.to_vec(),
                Some(step) => {
                    let before = columns.last().map_or([0.0; COLUMN_VALUES], one_hot);
                    for _ in 0..if columns.is_empty() { LEAD_IN } else { 0 } {
                        state = step.run(&[code, &before, &state])?.remove(1);
                    }
                    let mut outputs = step.run(&[code, &before, &state])?;
                    state = outputs.remove(1);
                    outputs.remove(0)
                }
            };
            columns.push(likeliest(
                scores.as_slice().try_into().map_err(|_| misfit())?,
            ));
        }
        Ok(Level { columns }.part(0, SEGMENT_COLUMNS))
    }

    fn posterior(&self, segment: &Level) -> Result<Vec<f32>> {
        let input = Vec::from_iter(segment.columns.iter().flat_map(one_hot));
        let output = self.encoder.run(&[&input])?.remove(0);
        (output.len() == 2 * self.latent_size())
            .then_some(output)
            .ok_or_else(misfit)
    }

    fn style_of(&self, game: &Game) -> Result<Style> {
        let segments = game
            .segments
            .iter()
            .step_by(game.segments.len().div_ceil(STYLE_SEGMENTS));
        let posteriors: Vec<_> = segments
            .map(|segment| self.posterior(segment))
            .collect::<Result<_>>()?;
        let mean_of = |value: &dyn Fn(&[f32]) -> f32| {
            posteriors
                .iter()
                .map(|posterior| value(posterior))
                .sum::<f32>()
                / posteriors.len() as f32
        };
        let size = self.latent_size();
        let mean = Vec::from_iter((0..size).map(|at| mean_of(&|of| of[at])));
        let deviation =
            |at: usize| mean_of(&|of| (of[at] - mean[at]).powi(2) + of[size + at].exp()).sqrt();
        Ok(Style {
            title: game.title.clone(),
            jump: game.jump,
            deviation: (0..size).map(deviation).collect(),
            mean,
        })
    }
}

pub fn one_hot(column: &Column) -> [f32; COLUMN_VALUES] {
    let mut values = [0.0; COLUMN_VALUES];
    for (row, &tile) in column.iter().enumerate() {
        values[row * Tile::COUNT + tile as usize] = 1.0;
    }
    values
}

fn likeliest(scores: &[f32; COLUMN_VALUES]) -> Column {
    array::from_fn(|row| {
        let score = |tile: &Tile| scores[row * Tile::COUNT + *tile as usize];
        Tile::all()
            .max_by(|a, b| score(a).total_cmp(&score(b)))
            .unwrap_or_default()
    })
}

fn misfit() -> ModelError {
    ModelError::Graph("its parts do not fit each other".into())
}

struct Network {
    plan: Arc<TypedSimplePlan>,
    shapes: Vec<Vec<usize>>,
}

impl Network {
    fn load(mut onnx: &[u8], inputs: usize, outputs: usize) -> Result<Self> {
        let graph = tract_onnx::onnx()
            .model_for_read(&mut onnx)?
            .into_optimized()?;
        if (graph.inputs.len(), graph.outputs.len()) != (inputs, outputs) {
            return Err(misfit());
        }
        let shape = |input| {
            Ok(graph
                .input_fact(input)?
                .shape
                .as_concrete()
                .ok_or_else(misfit)?
                .to_vec())
        };
        let shapes = (0..inputs).map(shape).collect::<Result<_>>()?;
        Ok(Self {
            plan: TypedSimplePlan::new(graph)?,
            shapes,
        })
    }

    fn input_size(&self, input: usize) -> usize {
        self.shapes[input].iter().product()
    }

    fn run(&self, inputs: &[&[f32]]) -> Result<Vec<Vec<f32>>> {
        let tensor =
            |(shape, values): (&Vec<usize>, &&[f32])| Ok(Tensor::from_shape(shape, values)?.into());
        let outputs = self.plan.run(
            self.shapes
                .iter()
                .zip(inputs)
                .map(tensor)
                .collect::<Result<_>>()?,
        )?;
        let values = |output: &TValue| {
            Ok(output
                .to_plain_array_view::<f32>()?
                .iter()
                .copied()
                .collect())
        };
        outputs.iter().map(values).collect()
    }
}
