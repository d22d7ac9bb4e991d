//! The steps in which a bot is drawn.

use crate::machine::{Action, Bot, Edge, Machine, State};

/// One change to one machine. States and edges are named by their indexes.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Adds a state with about this name. The first of a machine becomes its start.
    AddState(String),
    /// Removes a state and its edges.
    RemoveState(usize),
    /// Gives a state a name that no other has.
    Rename(usize, String),
    /// Changes what a state does.
    SetAction(usize, Action),
    /// Puts a state's box somewhere.
    Place(usize, [u16; 2]),
    /// Leaves the places of all states to the automatic layout.
    Arrange,
    /// Chooses the first state.
    SetStart(usize),
    /// Adds an edge from one state to another, after the others.
    AddEdge(usize, usize),
    /// Removes an edge.
    RemoveEdge(usize),
    /// Changes what an edge tests.
    SetWhen(usize, String),
    /// Has an edge tried before the previous one of its state.
    Prefer(usize),
    /// Makes a machine of a state, with what it did as that machine's first state.
    Wrap(usize),
    /// Moves the first state into the machine of the second, which is made one if need be.
    Nest(usize, usize),
    /// Replaces a machine's state by the states within it.
    Unnest(usize),
}

/// Why an edit was not made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    /// It names a part that the bot lacks.
    #[error("That part of the bot is gone.")]
    Gone,
    /// The name is empty or taken.
    #[error("A state needs a name that no other state of its machine has.")]
    Name,
    /// The bot would pass a limit.
    #[error("A bot may have {} states, {} edges and {} KB, and be nested {} deep.",
        Bot::MAX_STATES, Bot::MAX_EDGES, Bot::MAX_BYTES >> 10, Bot::MAX_DEPTH)]
    TooLarge,
}

impl Bot {
    /// The bot after an edit of the machine at this path.
    pub fn edited(&self, path: &[usize], edit: Edit) -> Result<Self, EditError> {
        let mut bot = self.clone();
        let machine = bot.root.at_mut(path).ok_or(EditError::Gone)?;
        if let Edit::Rename(state, name) = &edit {
            let is_taken = machine
                .states
                .iter()
                .enumerate()
                .any(|(at, of)| at != *state && of.name == *name);
            if is_taken || name.trim().is_empty() {
                return Err(EditError::Name);
            }
        }
        machine.apply(edit).ok_or(EditError::Gone)?;
        bot.within_limits()
    }

    /// Itself, if its file could be read again.
    pub fn within_limits(self) -> Result<Self, EditError> {
        let machines = self.root.all();
        let edges: usize = machines
            .iter()
            .map(|(_, machine)| machine.edges.len())
            .sum();
        let fits = self.root.state_count() <= Self::MAX_STATES
            && edges <= Self::MAX_EDGES
            && machines
                .iter()
                .all(|(path, _)| path.len() < Self::MAX_DEPTH)
            && self.to_string().len() <= Self::MAX_BYTES;
        fits.then_some(self).ok_or(EditError::TooLarge)
    }
}

impl Machine {
    fn apply(&mut self, edit: Edit) -> Option<()> {
        let count = self.states.len();
        let known = |state: usize| (state < count).then_some(state);
        match edit {
            Edit::AddState(name) => drop(self.add(State {
                name,
                ..State::default()
            })),
            Edit::RemoveState(state) => drop(self.remove(known(state)?)),
            Edit::Rename(state, name) => self.states.get_mut(state)?.name = name,
            Edit::SetAction(state, action) => self.states.get_mut(state)?.action = action,
            Edit::Place(state, at) => self.states.get_mut(state)?.at = Some(at),
            Edit::Arrange => self.states.iter_mut().for_each(|state| state.at = None),
            Edit::SetStart(state) => self.start = Some(known(state)?),
            Edit::AddEdge(from, to) => self.edges.push(Edge {
                from: known(from)?,
                to: known(to)?,
                when: String::new(),
            }),
            Edit::RemoveEdge(edge) => {
                drop((edge < self.edges.len()).then(|| self.edges.remove(edge))?)
            }
            Edit::SetWhen(edge, when) => self.edges.get_mut(edge)?.when = when,
            Edit::Prefer(edge) => {
                let before = self.edge_before(edge)?;
                self.edges.swap(before, edge);
            }
            Edit::Wrap(state) => drop(self.wrap(known(state)?)),
            Edit::Nest(state, into) => {
                self.nest(known(state)?, known(into).filter(|into| *into != state)?)
            }
            Edit::Unnest(state) => self.unnest(known(state)?)?,
        }
        Some(())
    }

    /// The edge that is tried just before this one.
    pub fn edge_before(&self, edge: usize) -> Option<usize> {
        let from = self.edges.get(edge)?.from;
        self.edges[..edge]
            .iter()
            .rposition(|other| other.from == from)
    }

    /// Gives the new state's index.
    pub(crate) fn add(&mut self, state: State) -> usize {
        self.start = self.start.or(self.states.is_empty().then_some(0));
        self.states.push(State {
            name: self.free_name(&state.name),
            ..state
        });
        self.states.len() - 1
    }

    fn remove(&mut self, state: usize) -> State {
        let renumber = |other: usize| other - usize::from(other > state);
        self.edges
            .retain(|edge| edge.from != state && edge.to != state);
        (self.edges.iter_mut())
            .for_each(|edge| (edge.from, edge.to) = (renumber(edge.from), renumber(edge.to)));
        self.start = self.start.filter(|start| *start != state).map(renumber);
        self.states.remove(state)
    }

    /// Gives the machine that the state then runs.
    fn wrap(&mut self, state: usize) -> Self {
        let (name, mut inner) = (self.states[state].name.clone(), Self::default());
        match std::mem::take(&mut self.states[state].action) {
            Action::Machine(machine) => inner = machine,
            action => drop(inner.add(State {
                name,
                action,
                at: None,
            })),
        }
        self.states[state].action = Action::Machine(inner.clone());
        inner
    }

    /// Edges between the two go inside, to and from that machine's start. The state's other edges
    /// become those of the machine.
    fn nest(&mut self, state: usize, into: usize) {
        let mut inner = self.wrap(into);
        let moved = inner.add(State {
            at: None,
            ..self.states[state].clone()
        });
        let inside = |end: usize| match end {
            _ if end == state => Some(moved),
            _ => inner.start.filter(|_| end == into),
        };
        let mut within = Vec::new();
        for edge in self
            .edges
            .iter_mut()
            .filter(|edge| edge.from == state || edge.to == state)
        {
            match inside(edge.from).zip(inside(edge.to)) {
                Some((from, to)) => within.push(Edge {
                    from,
                    to,
                    when: edge.when.clone(),
                }),
                None => {
                    [edge.from, edge.to] =
                        [edge.from, edge.to].map(|end| if end == state { into } else { end })
                }
            }
        }
        inner.edges.extend(within);
        if self.start == Some(state) {
            (self.start, inner.start) = (Some(into), Some(moved));
        }
        self.states[into].action = Action::Machine(inner);
        self.remove(state);
    }

    /// Each inner state gets the outer one's edges, which are tried first as they were.
    fn unnest(&mut self, state: usize) -> Option<()> {
        let (inner, first) = (self.states[state].machine()?.clone(), self.states.len());
        let entry = (!inner.states.is_empty()).then(|| first + inner.start.unwrap_or(0))?;
        self.states[state].name.clear();
        for inner in inner.states {
            self.add(State { at: None, ..inner });
        }
        (self.edges.iter_mut().filter(|edge| edge.to == state)).for_each(|edge| edge.to = entry);
        let exits = Vec::from_iter(self.edges.iter().filter(|edge| edge.from == state).cloned());
        for from in first..self.states.len() {
            self.edges.extend(exits.iter().map(|exit| Edge {
                from,
                ..exit.clone()
            }));
        }
        self.edges.extend(inner.edges.into_iter().map(|edge| Edge {
            from: first + edge.from,
            to: first + edge.to,
            ..edge
        }));
        self.start = self
            .start
            .map(|start| if start == state { entry } else { start });
        self.remove(state);
        Some(())
    }
}
