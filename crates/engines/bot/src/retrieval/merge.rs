//! Completes a sketch with what it lacks of another bot.

use super::distance::{Pair, Savings};
use super::graph::{Graph, Labels};
use super::labels::{DELETE, INSERT, Label};
use crate::edit::EditError;
use crate::machine::{Action, Bot, Edge, Machine, State};

/// States are the same one only if matching them saves this much.
const LEAST_SAVING: f32 = (DELETE + INSERT) * 0.55;

/// The sketch with the states and edges of `bot` that it lacks. What the sketch leaves unsaid is
/// filled in, and nothing that it says is changed.
pub fn merged(sketch: &Bot, bot: &Bot) -> Result<Bot, EditError> {
    let mut result = sketch.clone();
    merge(&mut result.root, &bot.root);
    result.within_limits()
}

fn merge(ours: &mut Machine, theirs: &Machine) {
    let matching = Matching::new(ours, theirs);
    let mut places = Vec::new();
    for (state, own) in theirs.states.iter().zip(matching.states) {
        match own
            .map(|own| &mut ours.states[own].action)
            .zip(Some(&state.action))
        {
            Some((Action::Machine(inner), Action::Machine(other))) => merge(inner, other),
            Some((action @ Action::Unset, other)) => *action = other.clone(),
            _ => {}
        }
        let start = ours.start;
        places.push(own.unwrap_or_else(|| {
            ours.add(State {
                at: None,
                ..state.clone()
            })
        }));
        ours.start = start;
    }
    for (edge, own) in theirs.edges.iter().zip(matching.edges) {
        match own.map(|own| &mut ours.edges[own].when) {
            Some(when) if when.trim().is_empty() => when.clone_from(&edge.when),
            Some(_) => {}
            None => ours.edges.push(Edge {
                from: places[edge.from],
                to: places[edge.to],
                when: edge.when.clone(),
            }),
        }
    }
    ours.start = ours.start.or(theirs.start.map(|start| places[start]));
}

/// For each state and edge of their machine, the same one of ours if there is one.
struct Matching {
    states: Vec<Option<usize>>,
    edges: Vec<Option<usize>>,
}

impl Matching {
    fn new(ours: &Machine, theirs: &Machine) -> Self {
        let (mut our_labels, mut their_labels) = (Labels::default(), Labels::default());
        let graph = |machine: &Machine, labels| {
            Graph::new(
                &Bot {
                    about: String::new(),
                    root: machine.clone(),
                },
                labels,
            )
        };
        let (sketch, bot) = (
            &graph(ours, &mut our_labels),
            &graph(theirs, &mut their_labels),
        );
        let pair = Pair {
            sketch,
            bot,
            savings: &Savings::new(&our_labels, &their_labels),
        };
        let mut mapping = pair
            .bipartite(f32::MAX)
            .map(|found| found.1)
            .unwrap_or_default();
        // The states of the outermost machine are a graph's first nodes.
        mapping.truncate(ours.states.len());
        for (own, other) in mapping.iter_mut().enumerate() {
            let is_unset = our_labels.all[sketch.nodes[own].label] == Label::Unset;
            *other = other.filter(|other| {
                *other < theirs.states.len()
                    && (is_unset || pair.node_saving(own, *other) >= LEAST_SAVING)
            });
        }
        let states =
            (0..theirs.states.len()).map(|other| mapping.iter().position(|of| *of == Some(other)));
        let (mut edges, mut pairs) = (vec![None; theirs.edges.len()], Vec::new());
        for own in 0..mapping.len() {
            pair.links_from(own, &mapping, &mut pairs);
            for &(_, own, other) in pairs.iter().filter(|pair| pair.0 >= LEAST_SAVING) {
                bot.links[other]
                    .edge
                    .inspect(|edge| edges[*edge] = sketch.links[own].edge);
            }
        }
        Self {
            states: states.collect(),
            edges,
        }
    }
}
