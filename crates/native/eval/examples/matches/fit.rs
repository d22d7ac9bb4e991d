//! Fits the two logistic regressions by Newton's method.

use moments_search::{Judging, Logistic};
use nalgebra::{DMatrix, DVector};

use crate::trial::Outcome;

/// The share of queries for places that were left out, and for absent games, that may be accepted.
const WRONG_PLACES: f32 = 0.015;
const WRONG_GAMES: f32 = 0.05;
/// The penalty on the square of each weight.
const RIDGE: f64 = 0.06;
const STEPS: usize = 30;

pub fn judging(outcomes: &[Outcome]) -> Judging {
    let those = |measure: &'static str| {
        outcomes
            .iter()
            .filter(move |of| of.measures[0].0.starts_with(measure))
    };
    let place = regression(&Vec::from_iter(
        outcomes.iter().flat_map(|of| of.places.clone()),
    ));
    let of_games = those("left-out")
        .chain(those("absent"))
        .flat_map(|of| of.games.clone());
    let game = regression(&Vec::from_iter(of_games));
    Judging {
        place: with_threshold(
            place,
            those("left-out").map(|of| &of.places[..]),
            WRONG_PLACES,
        ),
        game: with_threshold(game, those("absent").map(|of| &of.games[..]), WRONG_GAMES),
    }
}

fn regression<const N: usize>(examples: &[([f32; N], bool)]) -> Logistic<N> {
    let mut weights = DVector::<f64>::zeros(N + 1);
    for _ in 0..STEPS {
        let (mut gradient, mut hessian) =
            (RIDGE * &weights, RIDGE * DMatrix::identity(N + 1, N + 1));
        for (evidence, is_true) in examples {
            let row = DVector::from_iterator(
                N + 1,
                evidence.iter().chain(&[1.0]).map(|of| f64::from(*of)),
            );
            let probability = 1.0 / (1.0 + (-weights.dot(&row)).exp());
            gradient += (probability - f64::from(*is_true)) * &row;
            hessian += probability * (1.0 - probability) * &row * row.transpose();
        }
        weights -= hessian
            .cholesky()
            .expect("the ridge keeps it positive")
            .solve(&gradient);
    }
    Logistic {
        weights: std::array::from_fn(|at| weights[at] as f32),
        bias: weights[N] as f32,
    }
}

/// Moves the bias until this share of some queries, all of which should be refused, is accepted.
fn with_threshold<'a, const N: usize>(
    model: Logistic<N>,
    queries: impl Iterator<Item = &'a [([f32; N], bool)]>,
    share: f32,
) -> Logistic<N> {
    let highest = |query: &[([f32; N], bool)]| {
        query
            .iter()
            .map(|of| model.odds(&of.0))
            .fold(f32::MIN, f32::max)
    };
    let mut odds = Vec::from_iter(queries.map(highest));
    odds.sort_by(|a, b| b.total_cmp(a));
    let threshold = odds
        .get((share * odds.len() as f32) as usize)
        .copied()
        .unwrap_or(0.0);
    Logistic {
        bias: model.bias - threshold - 0.01,
        ..model
    }
}
