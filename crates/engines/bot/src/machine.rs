//! A bot as it is written or drawn. Its texts are kept as they were typed, right or wrong.

use serde::{Deserialize, Serialize};

/// A hierarchical state machine that plays with one pad.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bot {
    /// What it does, in a sentence.
    pub about: String,
    /// The outermost machine.
    pub root: Machine,
}

/// States, and the edges between them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    /// The state that it begins in. A sketch may have none.
    pub start: Option<usize>,
    /// No two have one name.
    pub states: Vec<State>,
    /// In the order that they are tried in.
    pub edges: Vec<Edge>,
}

/// One thing that a machine can be doing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// What people call it.
    pub name: String,
    /// What it does.
    pub action: Action,
    /// The top left corner of its box in the diagram, if someone has placed it.
    pub at: Option<[u16; 2]>,
}

/// What a state does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// Nothing has been chosen, and nothing is held.
    #[default]
    Unset,
    /// Holds buttons, such as `right b`.
    Press(String),
    /// Repeats some holds, such as `right b 20, right 10`.
    Sequence(String),
    /// Runs a machine from its start.
    Machine(Machine),
}

/// A way from one state of a machine to another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    /// An index into the machine's states.
    pub from: usize,
    /// The same.
    pub to: usize,
    /// A filter over sensors and variables. An empty one always holds.
    pub when: String,
}

impl Bot {
    /// The most states of a bot, counting a nested machine each time that it is used.
    pub const MAX_STATES: usize = 256;
    /// The same for edges.
    pub const MAX_EDGES: usize = 1024;
    /// The most machines within each other.
    pub const MAX_DEPTH: usize = 8;
    /// The largest file.
    pub const MAX_BYTES: usize = 256 << 10;
}

impl State {
    /// The machine that it runs, if it runs one.
    pub fn machine(&self) -> Option<&Machine> {
        match &self.action {
            Action::Machine(machine) => Some(machine),
            _ => None,
        }
    }
}

impl Machine {
    /// The machine that these states lead into, each within the one before.
    pub fn at(&self, path: &[usize]) -> Option<&Self> {
        (path.iter()).try_fold(self, |machine, state| machine.states.get(*state)?.machine())
    }

    pub(crate) fn at_mut(&mut self, path: &[usize]) -> Option<&mut Self> {
        path.iter().try_fold(self, |machine, state| {
            match &mut machine.states.get_mut(*state)?.action {
                Action::Machine(inner) => Some(inner),
                _ => None,
            }
        })
    }

    /// Itself and every machine within it, each with its path. An outer one comes first.
    pub fn all(&self) -> Vec<(Vec<usize>, &Self)> {
        let mut all = vec![(Vec::new(), self)];
        let mut next = 0;
        while let Some((path, machine)) = all.get(next).cloned() {
            for (place, state) in machine.states.iter().enumerate() {
                all.extend(
                    state
                        .machine()
                        .map(|inner| ([&path[..], &[place]].concat(), inner)),
                );
            }
            next += 1;
        }
        all
    }

    /// Its states, with those of the machines within it.
    pub fn state_count(&self) -> usize {
        self.all()
            .iter()
            .map(|(_, machine)| machine.states.len())
            .sum()
    }

    /// The names of the states along a path, such as `cross / jump`.
    pub fn names(&self, path: &[usize]) -> String {
        let name = |depth: usize| {
            Some(
                self.at(&path[..depth])?
                    .states
                    .get(path[depth])?
                    .name
                    .as_str(),
            )
        };
        Vec::from_iter((0..path.len()).map_while(name)).join(" / ")
    }

    /// `wanted`, or that with a number if a state has it.
    pub fn free_name(&self, wanted: &str) -> String {
        let is_free = |name: &String| self.states.iter().all(|state| state.name != *name);
        let numbered = (2..).map(|number| format!("{wanted} {number}"));
        [wanted.into()]
            .into_iter()
            .chain(numbered)
            .find(is_free)
            .unwrap_or_default()
    }
}
