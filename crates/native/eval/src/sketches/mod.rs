//! How many editing steps does sketch-based retrieval save? This is the experiment of Flórez-Puga,
//! Díaz-Agudo and González-Calero, with simulated editing in the place of their students'.

mod compose;
mod editing;

use std::ops::RangeInclusive;

use cpu_time::ThreadTime;
use moments_bot::{Bot, CaseBase, Suggestion};
use rand::{SeedableRng, rngs::ChaCha8Rng};
use rayon::prelude::*;
use serde::Serialize;

pub use self::compose::compositions;
use self::editing::Mistakes;

const MOST_SHOWN: usize = 15;
/// The paper's small, medium and large behaviours.
const SIZES: [(&str, RangeInclusive<usize>); 3] =
    [("1-3", 1..=3), ("4-7", 4..=7), ("8+", 8..=usize::MAX)];
/// The exact distance is computed for graphs of at most so many states.
const MOST_EXACT_STATES: usize = 7;
/// Distances that differ by less are a tie.
const TIE: f32 = 1e-3;

/// The experiment's figures. Shares run from 0 to 1.
#[derive(Serialize)]
pub struct SketchReport {
    /// Always true: no person edited.
    pub simulated: bool,
    /// In the case base.
    pub bots: usize,
    /// Those that were drawn.
    pub targets: usize,
    /// How many times, all told.
    pub traces: usize,
    /// For each number of suggestions.
    pub saved: Vec<Saved>,
    /// For each size of target.
    pub by_size: Vec<Size>,
    /// At each tenth of the editing.
    pub ranks: Vec<Rank>,
    /// How the approximation compares with the true distance.
    pub exact: Exact,
    /// The mean CPU time of a query for three bots.
    pub query_ms: f64,
}

/// The share of the steps that are left when the target is first among `k` suggestions.
#[derive(Serialize)]
pub struct Saved {
    pub k: usize,
    pub mean: f64,
    pub deviation: f64,
    /// The share of traces that save more than half.
    pub over_half: f64,
}

#[derive(Serialize)]
pub struct Size {
    pub states: String,
    pub traces: usize,
    /// The mean of a whole trace, and of its steps until the target is shown, for k from 1 on.
    pub steps: f64,
    pub needed: Vec<f64>,
}

#[derive(Serialize)]
pub struct Rank {
    pub progress: f64,
    /// None if it is over 15.
    pub median: Option<usize>,
    pub in_top_three: f64,
}

#[derive(Serialize)]
pub struct Exact {
    pub queries: usize,
    /// The share whose top three are the same bots, but for ties in the true distance.
    pub agreement: f64,
}

/// One simulated editing.
struct Trace {
    states: usize,
    /// The target's rank after each step. It ranks last among its ties.
    ranks: Vec<usize>,
    /// For each small sketch, whether its top three were the exact ones.
    agreements: Vec<bool>,
    seconds: f64,
}

impl Trace {
    fn needed(&self, k: usize) -> f64 {
        self.ranks
            .iter()
            .position(|rank| *rank <= k)
            .map_or(self.ranks.len(), |step| step + 1) as f64
    }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0u32), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}

fn case_base<'a>(bots: impl Iterator<Item = &'a Bot>) -> CaseBase {
    let mut cases = CaseBase::default();
    bots.for_each(|bot| cases.add(bot));
    cases
}

/// Draws each bot of the shelf `repeats` times, and seeks it among the shelf and the others.
pub fn sketch_experiment(
    shelf: &[(String, Bot)],
    others: &[Bot],
    repeats: u32,
    seed: u64,
) -> SketchReport {
    let bots = || shelf.iter().map(|(_, bot)| bot).chain(others);
    let is_small = |bot: &&Bot| bot.root.state_count() <= MOST_EXACT_STATES;
    let (all, small) = (case_base(bots()), case_base(bots().filter(is_small)));
    let states = shelf
        .iter()
        .flat_map(|(_, bot)| bot.root.all())
        .flat_map(|(_, machine)| &machine.states);
    let actions = states
        .filter(|state| state.machine().is_none())
        .map(|state| state.action.clone())
        .collect();
    let mistakes = Mistakes {
        actions,
        conditions: compose::conditions(shelf),
    };
    let simulate = |number: usize| {
        let (target, mut rng) = (number % shelf.len(), ChaCha8Rng::seed_from_u64(seed));
        rng.set_stream(number as u64 + 1);
        let (sketches, start) = (
            editing::trace(&shelf[target].1, &mistakes, &mut rng),
            ThreadTime::now(),
        );
        sketches
            .iter()
            .for_each(|sketch| drop(std::hint::black_box(all.nearest(sketch, 3))));
        Trace {
            seconds: start.elapsed().as_secs_f64(),
            states: shelf[target].1.root.state_count(),
            ranks: sketches
                .iter()
                .map(|sketch| rank(&all.nearest(sketch, MOST_SHOWN + 1), target))
                .collect(),
            agreements: sketches
                .iter()
                .filter(is_small)
                .map(|sketch| agrees(&small, sketch))
                .collect(),
        }
    };
    let traces: Vec<Trace> = (0..shelf.len() * repeats as usize)
        .into_par_iter()
        .map(simulate)
        .collect();
    let agreements = || traces.iter().flat_map(|trace| &trace.agreements);
    SketchReport {
        simulated: true,
        bots: bots().count(),
        targets: shelf.len(),
        traces: traces.len(),
        saved: (1..=MOST_SHOWN).map(|k| saved(&traces, k)).collect(),
        by_size: SIZES
            .iter()
            .filter_map(|(name, states)| size(&traces, name, states))
            .collect(),
        ranks: (1..=10).map(|tenths| ranks(&traces, tenths)).collect(),
        exact: Exact {
            queries: agreements().count(),
            agreement: mean(agreements().map(|agrees| f64::from(*agrees))),
        },
        query_ms: 1000.0 * mean(traces.iter().map(|of| of.seconds))
            / mean(traces.iter().map(|of| of.ranks.len() as f64)),
    }
}

fn rank(found: &[Suggestion], target: usize) -> usize {
    let own = found.iter().find(|of| of.bot == target);
    own.map_or(usize::MAX, |own| {
        found
            .iter()
            .filter(|of| of.distance <= own.distance + TIE)
            .count()
    })
}

fn agrees(cases: &CaseBase, sketch: &Bot) -> bool {
    let exact = cases.nearest_exactly(sketch, MOST_SHOWN);
    let third = exact
        .iter()
        .take(3)
        .next_back()
        .map_or(0.0, |third| third.distance);
    let top = cases.nearest(sketch, 3);
    let is_top = |bot: usize| top.iter().any(|of| of.bot == bot);
    let tied_or_nearer = exact
        .iter()
        .filter(|of| of.distance <= third + TIE && is_top(of.bot));
    tied_or_nearer.count() == top.len()
        && exact
            .iter()
            .all(|of| of.distance >= third - TIE || is_top(of.bot))
}

fn saved(traces: &[Trace], k: usize) -> Saved {
    let shares = || {
        traces
            .iter()
            .map(|trace| 1.0 - trace.needed(k) / trace.ranks.len() as f64)
    };
    let average = mean(shares());
    Saved {
        k,
        mean: average,
        deviation: mean(shares().map(|share| (share - average).powi(2))).sqrt(),
        over_half: mean(shares().map(|share| f64::from(share > 0.5))),
    }
}

fn size(traces: &[Trace], name: &str, states: &RangeInclusive<usize>) -> Option<Size> {
    let own = || traces.iter().filter(|trace| states.contains(&trace.states));
    own().next().map(|_| Size {
        states: name.into(),
        traces: own().count(),
        steps: mean(own().map(|trace| trace.ranks.len() as f64)),
        needed: (1..=MOST_SHOWN)
            .map(|k| mean(own().map(|trace| trace.needed(k))))
            .collect(),
    })
}

fn ranks(traces: &[Trace], tenths: usize) -> Rank {
    let mut ranks = Vec::from_iter(
        traces
            .iter()
            .map(|trace| trace.ranks[(trace.ranks.len() * tenths).div_ceil(10) - 1]),
    );
    ranks.sort_unstable();
    Rank {
        progress: tenths as f64 / 10.0,
        median: Some(ranks[ranks.len() / 2]).filter(|rank| *rank <= MOST_SHOWN),
        in_top_three: mean(ranks.iter().map(|rank| f64::from(*rank <= 3))),
    }
}
