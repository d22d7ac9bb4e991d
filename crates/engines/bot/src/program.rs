//! A bot that has been checked against one game.

use moments_console::Platform;
use moments_tree::{Condition, Filter, Variable};

use crate::buttons::{self, Hold};
use crate::fault::{Fault, Part, Site};
use crate::machine::{Action, Bot, Machine};
use crate::sensors::{Need, Sensor, columns};

/// A bot whose buttons are known, and whose filters are bound to a game's variables.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) root: Bound,
    pub(crate) variables: Vec<Variable>,
    /// The columns of its conditions that follow the variables.
    pub(crate) sensors: Vec<Sensor>,
    pub(crate) need: Need,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Bound {
    pub start: usize,
    pub states: Vec<BoundState>,
}

#[derive(Clone, Debug)]
pub(crate) struct BoundState {
    pub play: Play,
    /// Its edges in order: what must hold, and the next state.
    pub exits: Vec<(Option<Condition>, usize)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Play {
    /// Never empty.
    Holds(Vec<Hold>),
    Machine(Bound),
}

impl Program {
    /// Gives every fault if there are any.
    pub fn new(bot: &Bot, platform: Platform, variables: &[Variable]) -> Result<Self, Vec<Fault>> {
        let (columns, sensors) = columns(variables);
        let mut binder = Binder {
            game: Some((platform, &columns)),
            faults: Vec::new(),
            read: Vec::new(),
        };
        let root = binder.machine(&bot.root, &[]);
        if !binder.faults.is_empty() {
            return Err(binder.faults);
        }
        let used = binder
            .read
            .iter()
            .filter_map(|column| sensors.get(column.checked_sub(variables.len())?));
        let need = used.map(|sensor| sensor.need()).max().unwrap_or_default();
        Ok(Self {
            root,
            variables: variables.into(),
            sensors,
            need,
        })
    }

    /// Whether it looks at the screen, which makes play several times slower.
    pub fn needs_pictures(&self) -> bool {
        self.need > Need::Memory
    }
}

impl Bot {
    /// What would keep it from running in any game.
    pub fn faults(&self) -> Vec<Fault> {
        let mut binder = Binder {
            game: None,
            faults: Vec::new(),
            read: Vec::new(),
        };
        binder.machine(&self.root, &[]);
        binder.faults
    }
}

struct Binder<'a> {
    game: Option<(Platform, &'a [Variable])>,
    faults: Vec<Fault>,
    /// The columns that some condition reads.
    read: Vec<usize>,
}

impl Binder<'_> {
    fn or_note<T: Default>(&mut self, result: Result<T, String>, path: &[usize], part: Part) -> T {
        result.unwrap_or_else(|cause| {
            self.faults.push(Fault {
                site: Site {
                    path: path.into(),
                    part,
                },
                cause,
            });
            T::default()
        })
    }

    fn machine(&mut self, machine: &Machine, path: &[usize]) -> Bound {
        let start = machine
            .start
            .ok_or_else(|| "this machine has no start state".into());
        let mut bound = Bound {
            start: self.or_note(start, path, Part::Start),
            states: Vec::new(),
        };
        for (place, state) in machine.states.iter().enumerate() {
            let mut holds = |holds| Play::Holds(self.or_note(holds, path, Part::State(place)));
            let play = match &state.action {
                Action::Unset => holds(Ok(vec![(Default::default(), 1)])),
                Action::Press(text) => {
                    holds(buttons::pressed(text).map(|buttons| vec![(buttons, 1)]))
                }
                Action::Sequence(text) => holds(buttons::sequence(text)),
                Action::Machine(inner) => {
                    Play::Machine(self.machine(inner, &[path, &[place]].concat()))
                }
            };
            bound.states.push(BoundState {
                play,
                exits: Vec::new(),
            });
        }
        for (place, edge) in machine.edges.iter().enumerate() {
            let condition = self.condition(&edge.when);
            let condition = self.or_note(condition, path, Part::Edge(place));
            bound.states[edge.from].exits.push((condition, edge.to));
        }
        bound
    }

    fn condition(&mut self, text: &str) -> Result<Option<Condition>, String> {
        if text.trim().is_empty() {
            return Ok(None);
        }
        let bound = text.parse().and_then(|filter: Filter| {
            (self
                .game
                .map(|(platform, columns)| filter.bind(platform, columns)))
            .transpose()
        });
        let condition = bound.map_err(|error| error.to_string())?;
        self.read
            .extend(condition.iter().flat_map(Condition::columns_read));
        Ok(condition)
    }
}
