//! Sketch-based retrieval: which bots would a sketch become with the fewest edits?

mod distance;
mod graph;
mod labels;
mod merge;

use self::distance::{EPSILON, Pair, Savings};
use self::graph::{Graph, Labels};
pub use self::merge::merged;
use crate::machine::Bot;

/// Bots that are ready to be compared with sketches.
#[derive(Default)]
pub struct CaseBase {
    labels: Labels,
    graphs: Vec<Graph>,
}

/// A bot that is near a sketch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Suggestion {
    /// Its place among those that were added.
    pub bot: usize,
    /// The cost of the edits that lead to it. Deleting a state or an edge costs 1.
    pub distance: f32,
}

impl CaseBase {
    /// Adds a bot after the others.
    pub fn add(&mut self, bot: &Bot) {
        self.graphs.push(Graph::new(bot, &mut self.labels));
    }

    /// So many of the nearest bots, nearest first, by the bipartite approximation of the distance.
    pub fn nearest(&self, sketch: &Bot, count: usize) -> Vec<Suggestion> {
        self.search(sketch, count, |pair, limit| {
            pair.bipartite(limit).map(|found| found.0)
        })
    }

    /// The same by the true distance, which is quick only for small graphs.
    pub fn nearest_exactly(&self, sketch: &Bot, count: usize) -> Vec<Suggestion> {
        self.search(sketch, count, |pair, _| Some(pair.exact()))
    }

    /// Bots are tried in the order of a cheap lower bound, until that rules out the rest.
    fn search(
        &self,
        sketch: &Bot,
        count: usize,
        distance: impl Fn(&Pair, f32) -> Option<f32>,
    ) -> Vec<Suggestion> {
        let mut labels = Labels::default();
        let sketch = &Graph::new(sketch, &mut labels);
        let (savings, mut room) = (&Savings::new(&labels, &self.labels), Vec::new());
        let pair = |bot: usize| Pair {
            sketch,
            bot: &self.graphs[bot],
            savings,
        };
        let mut bounds = Vec::from_iter(
            (0..self.graphs.len()).map(|bot| (pair(bot).lower_bound(&mut room), bot)),
        );
        bounds.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut found = Vec::<Suggestion>::new();
        for (bound, bot) in bounds.into_iter().take_while(|_| count > 0) {
            let limit = found
                .get(count - 1)
                .map_or(f32::MAX, |last| last.distance - EPSILON);
            if bound > limit {
                break;
            }
            if let Some(distance) = distance(&pair(bot), limit) {
                found.insert(
                    found.partition_point(|of| of.distance <= distance + EPSILON),
                    Suggestion { bot, distance },
                );
                found.truncate(count);
            }
        }
        found
    }
}
