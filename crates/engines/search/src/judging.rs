//! When is a match the frame, the place or the game?

use moments_registration::Difference;

use crate::query::Match;
use crate::scoring::Features;

/// About how surely an unrelated game has a patch anywhere, and in its place. With this floor a
/// library of few games is judged as one of many is.
const CHANCE: [f32; 2] = [0.35, 0.15];

/// What says whether a picture shows a frame's place.
pub type PlaceEvidence = [f32; 11];
/// What says whether a picture is from some frames' game.
pub type GameEvidence = [f32; 8];

/// A logistic regression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Logistic<const N: usize> {
    pub weights: [f32; N],
    /// It includes the threshold, so that odds above zero mean yes.
    pub bias: f32,
}

impl<const N: usize> Logistic<N> {
    /// The logarithm of the odds.
    pub fn odds(&self, evidence: &[f32; N]) -> f32 {
        self.bias + moments_index::dot(&self.weights, evidence)
    }
}

/// The coefficients that turn a comparison at full resolution into a [`Match`].
///
/// The example `matches` of the crate `moments-eval` fits them, and prints a replacement for
/// [`Self::DEFAULT`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judging {
    pub place: Logistic<11>,
    pub game: Logistic<8>,
}

impl Judging {
    /// What the page and the command judge with.
    pub const DEFAULT: Self = Judging {
        place: Logistic {
            weights: [
                5.438, -13.804, 6.045, 2.989, 2.191, -3.215, 2.994, -4.335, -9.680, 6.284, -9.823,
            ],
            bias: 0.875,
        },
        game: Logistic {
            weights: [-3.326, 8.541, 0.815, 4.678, 2.078, 4.219, -3.369, 7.625],
            bias: -8.867,
        },
    };

    /// The frame, the place, or neither.
    pub(crate) fn of_frame(&self, difference: &Difference) -> Match {
        // Every game has blank frames, so one that shares no detail shows no place.
        match difference.agreeing > 0.0 && self.place.odds(&place_evidence(difference)) > 0.0 {
            true if difference.is_nothing() => Match::Frame,
            true => Match::Place,
            false => Match::None,
        }
    }
}

pub(crate) fn place_evidence(difference: &Difference) -> PlaceEvidence {
    let detailed = difference.agreeing + difference.differing + 0.005;
    [
        difference.agreeing / detailed,
        difference.agreeing.sqrt(),
        difference.agreeing / (difference.agreeing + difference.plain + 0.005),
        difference.lasting.sqrt(),
        (difference.lasting / detailed).sqrt(),
        (difference.plain / detailed).sqrt(),
        (difference.lasting_plain / detailed).sqrt(),
        difference.longest_row.sqrt(),
        difference.error.sqrt(),
        difference.agreeing / (difference.agreeing + difference.unexplained + 0.005),
        difference.bar.sqrt(),
    ]
}

/// `ours` says how surely each patch of the picture is in some frame of the game, and in the same
/// place there. `theirs` says the same of other games. The rest is of the game's best frame.
pub(crate) fn game_evidence(
    [ours, theirs]: [&[[f32; 2]]; 2],
    difference: &Difference,
    features: &Features,
) -> GameEvidence {
    let mean_of_best = |count: usize, value: &dyn Fn(usize) -> f32| {
        let mut values = Vec::from_iter((0..ours.len()).map(value));
        values.sort_by(|a, b| b.total_cmp(a));
        values.iter().take(count).sum::<f32>() / count as f32
    };
    // A patch that other games have too, such as a star or a corner, says little.
    let alone = |at: usize, kind: usize| {
        let elsewhere = theirs.get(at).map_or(0.0, |found| found[kind]);
        (ours[at][kind] - elsewhere.max(CHANCE[kind])).max(0.0)
    };
    [
        mean_of_best(ours.len().max(8), &|at| ours[at][0]),
        mean_of_best(8, &|at| alone(at, 0)).sqrt(),
        mean_of_best(2, &|at| alone(at, 1)),
        mean_of_best(8, &|at| alone(at, 1)).sqrt(),
        difference.agreeing.sqrt(),
        features.agreement.gradient_correlation,
        features.cosine,
        features.palette_cosine,
    ]
}
