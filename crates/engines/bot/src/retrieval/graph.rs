//! A bot as one flat graph. Nesting becomes edges from a machine's state to the states within it.

use std::collections::HashMap;

use xxhash_rust::xxh3::xxh3_64;

use super::labels::Label;
use crate::machine::{Action, Bot};

/// The distinct labels of some graphs. Bots share most of theirs, so each is compared only once.
#[derive(Default)]
pub struct Labels {
    pub all: Vec<Label>,
    /// Whether each is a link's, and not a node's.
    pub are_of_links: Vec<bool>,
    by_text: HashMap<(Kind, String), usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Unset,
    Press,
    Sequence,
    Machine,
    Nesting,
    Edge,
}

impl Labels {
    fn number(&mut self, kind: Kind, text: &str, make: impl FnOnce() -> Label) -> usize {
        *self.by_text.entry((kind, text.into())).or_insert_with(|| {
            self.all.push(make());
            self.are_of_links
                .push(matches!(kind, Kind::Nesting | Kind::Edge));
            self.all.len() - 1
        })
    }

    fn of_action(&mut self, action: &Action) -> usize {
        let (kind, text) = match action {
            Action::Unset => (Kind::Unset, ""),
            Action::Press(text) => (Kind::Press, text.as_str()),
            Action::Sequence(text) => (Kind::Sequence, text.as_str()),
            Action::Machine(_) => (Kind::Machine, ""),
        };
        self.number(kind, text, || Label::of_action(action))
    }
}

pub struct Node {
    /// The states that lead to it, and then its own index.
    pub path: Vec<usize>,
    pub label: usize,
    pub name: u64,
    pub is_start: bool,
    /// The links that leave it and those that reach it.
    pub links: [Vec<usize>; 2],
}

pub struct Link {
    pub ends: [usize; 2],
    pub label: usize,
    /// Its index among its machine's edges, unless it stands for nesting.
    pub edge: Option<usize>,
}

#[derive(Default)]
pub struct Graph {
    /// A machine's state comes before those within it.
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// Each distinct label of its nodes and links, with how many have it.
    pub counts: Vec<(usize, f32)>,
}

impl Graph {
    pub fn new(bot: &Bot, labels: &mut Labels) -> Self {
        let mut graph = Self::default();
        for (path, machine) in bot.root.all() {
            let (first, owner) = (
                graph.nodes.len(),
                graph.nodes.iter().position(|node| node.path == path),
            );
            for (place, state) in machine.states.iter().enumerate() {
                graph.nodes.push(Node {
                    path: [&path[..], &[place]].concat(),
                    label: labels.of_action(&state.action),
                    name: xxh3_64(state.name.to_lowercase().as_bytes()),
                    is_start: machine.start == Some(place),
                    links: Default::default(),
                });
                if let Some(owner) = owner {
                    graph.link(
                        [owner, first + place],
                        labels.number(Kind::Nesting, "", || Label::Contains),
                        None,
                    );
                }
            }
            for (place, edge) in machine.edges.iter().enumerate() {
                let label =
                    labels.number(Kind::Edge, &edge.when, || Label::of_condition(&edge.when));
                graph.link([first + edge.from, first + edge.to], label, Some(place));
            }
        }
        let mut used = Vec::from_iter(
            (graph.nodes.iter().map(|of| of.label)).chain(graph.links.iter().map(|of| of.label)),
        );
        used.sort_unstable();
        graph.counts = used
            .chunk_by(PartialEq::eq)
            .map(|run| (run[0], run.len() as f32))
            .collect();
        graph
    }

    fn link(&mut self, ends: [usize; 2], label: usize, edge: Option<usize>) {
        for (side, node) in ends.into_iter().enumerate() {
            self.nodes[node].links[side].push(self.links.len());
        }
        self.links.push(Link { ends, label, edge });
    }

    /// Its nodes and links together.
    pub fn size(&self) -> f32 {
        (self.nodes.len() + self.links.len()) as f32
    }
}
