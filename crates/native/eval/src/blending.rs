//! The tables of the paper on level blending, for one model.

use moments_blend::{
    Corpus, Measures, Model, ModelError, NEAR_COPY, Silhouette, cross, path_distance,
};
use moments_level::Level;
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};
use rayon::prelude::*;
use serde::Serialize;

/// How many of a game's segments, or of all games', the samples are compared with.
const REFERENCES: usize = 2000;

type Point = [f32; 5];

#[derive(Serialize)]
pub struct BlendReport {
    /// Such as `GRU-128`.
    pub name: String,
    pub samples: usize,
    /// The E-distance to all games, each weighed as in training.
    pub e_distance: f32,
    /// The same to each game of the corpus.
    pub e_distances: Vec<f32>,
    /// The share of samples that the agent cannot cross with the greatest jump of the model's games.
    pub failure_rate: f32,
    /// The mean Fréchet distance in tiles, over the samples that have a path and are crossed.
    pub frechet_distance: Option<f32>,
    /// The share of samples that are near copies of a training segment.
    pub near_copies: f32,
    /// The median similarity of a sample to the training segment that is most like it.
    pub nearest_similarity: f32,
}

/// Measures unfiltered samples of a model against a corpus.
pub fn blend_report(
    model: &Model,
    corpus: &Corpus,
    count: usize,
    seed: u64,
) -> Result<BlendReport, ModelError> {
    let samples = (0..count as u64)
        .into_par_iter()
        .map(|number| model.sample(seed, number));
    let samples: Vec<Level> = samples.collect::<Result<_, _>>()?;

    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let point = |level: &Level| Measures::of(level).values();
    let mut draw = || {
        corpus
            .draw_game(&mut rng)
            .segments
            .choose(&mut rng)
            .map(point)
    };
    let all = Vec::from_iter((0..REFERENCES).filter_map(|_| draw()));
    let (own, scale) = (Vec::from_iter(samples.iter().map(point)), deviations(&all));
    let to_game = |segments: &[Level]| {
        let points = segments
            .iter()
            .step_by(segments.len().div_ceil(REFERENCES))
            .map(point);
        e_distance(&own, &Vec::from_iter(points), scale)
    };

    let crossed = |sample| {
        cross(sample, model.greatest_jump()).map(|crossing| path_distance(sample, &crossing.path))
    };
    let crossed: Vec<Option<f32>> = samples.par_iter().filter_map(crossed).collect();
    let distances = Vec::from_iter(crossed.iter().flatten().copied());

    let training = corpus.0.iter().flat_map(|game| game.training_segments());
    let training = Vec::from_iter(training.map(Silhouette::of));
    let nearest = |sample| {
        let own = Silhouette::of(sample);
        training
            .iter()
            .map(|other| own.similarity(other))
            .fold(0.0, f32::max)
    };
    let mut nearest: Vec<f32> = samples.par_iter().map(nearest).collect();
    nearest.sort_by(f32::total_cmp);

    Ok(BlendReport {
        name: model.name(),
        samples: count,
        e_distance: e_distance(&own, &all, scale),
        e_distances: corpus
            .0
            .par_iter()
            .map(|game| to_game(&game.segments))
            .collect(),
        failure_rate: (count - crossed.len()) as f32 / count as f32,
        frechet_distance: (!distances.is_empty())
            .then(|| distances.iter().sum::<f32>() / distances.len() as f32),
        near_copies: nearest.iter().filter(|&&value| value >= NEAR_COPY).count() as f32
            / count as f32,
        nearest_similarity: nearest[count / 2],
    })
}

/// A measure that never varies gets one.
fn deviations(points: &[Point]) -> Point {
    let mean =
        |of: &dyn Fn(&Point) -> f32| points.iter().map(of).sum::<f32>() / points.len() as f32;
    std::array::from_fn(|at| {
        let centre = mean(&|point| point[at]);
        Some(mean(&|point| (point[at] - centre).powi(2)).sqrt())
            .filter(|&spread| spread > 1e-6)
            .unwrap_or(1.0)
    })
}

/// Székely and Rizzo's energy distance, with each measure in units of `scale`.
fn e_distance(a: &[Point], b: &[Point], scale: Point) -> f32 {
    let distance = |a: &Point, b: &Point| {
        (0..a.len())
            .map(|at| ((a[at] - b[at]) / scale[at]).powi(2))
            .sum::<f32>()
            .sqrt()
    };
    let mean = |from: &[Point], to: &[Point]| {
        let sums = from
            .iter()
            .map(|a| f64::from(to.iter().map(|b| distance(a, b)).sum::<f32>()));
        sums.sum::<f64>() / (from.len() * to.len()) as f64
    };
    (2.0 * mean(a, b) - mean(a, a) - mean(b, b)) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_energy_distance_is_zero_for_one_sample_and_grows_with_a_shift() {
        let points = |values: [f32; 2]| values.map(|value| [value, 0.0, 0.0, 0.0, 0.0]);
        let (near, far) = (points([0.0, 2.0]), points([10.0, 12.0]));
        assert_eq!(e_distance(&near, &near, [1.0; 5]), 0.0);
        assert_eq!(e_distance(&near, &far, [1.0; 5]), 2.0 * 10.0 - 1.0 - 1.0);
        assert_eq!(e_distance(&near, &far, [2.0; 5]), 9.0);
    }
}
