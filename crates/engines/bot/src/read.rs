//! Reads a bot's file.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use crate::fault::{Fault, Part, Site};
use crate::machine::{Action, Bot, Edge, Machine, State};

/// Why a text is not a bot, or not one that can run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct FileError {
    /// Counted from one.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}

/// A bot, with the lines that its parts were read from.
#[derive(Clone, Debug)]
pub struct Source {
    /// It may be unfinished.
    pub bot: Bot,
    lines: BTreeMap<Site, usize>,
}

type Text = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MachineTable {
    #[serde(default)]
    about: String,
    start: Option<Text>,
    #[serde(default)]
    states: BTreeMap<Text, StateTable>,
    #[serde(default)]
    edges: Vec<EdgeTable>,
    #[serde(default)]
    machines: BTreeMap<Text, MachineTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StateTable {
    press: Option<Text>,
    sequence: Option<Text>,
    machine: Option<Text>,
    at: Option<[u16; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EdgeTable {
    from: Text,
    to: Text,
    when: Option<Text>,
}

impl Source {
    /// Reads the machines. What their states press and their edges test is left for [`Bot::faults`].
    pub fn read(text: &str) -> Result<Self, FileError> {
        if text.len() > Bot::MAX_BYTES {
            let cause = format!("a bot's file may have at most {} bytes", Bot::MAX_BYTES);
            return Err(FileError { line: 1, cause });
        }
        let ends = Vec::from_iter(text.match_indices('\n').map(|(end, _)| end));
        let file: MachineTable = toml::from_str(text).map_err(|error| FileError {
            line: line_at(&ends, error.span().map_or(0, |span| span.start)),
            cause: error.message().into(),
        })?;
        let mut reader = Reader {
            ends,
            file: &file,
            open: Vec::new(),
            lines: BTreeMap::new(),
            states: 0,
            edges: 0,
        };
        if let Some(name) = file
            .machines
            .values()
            .flat_map(|of| of.machines.keys())
            .next()
        {
            return Err(reader.error(
                name,
                "machines are all named at the top, as [machines.NAME]".into(),
            ));
        }
        let root = reader.machine(&file, &[])?;
        Ok(Self {
            lines: reader.lines,
            bot: Bot {
                about: file.about.clone(),
                root,
            },
        })
    }

    /// Says on which line a fault of its bot is.
    pub fn locate(&self, fault: &Fault) -> FileError {
        FileError {
            line: self.lines.get(&fault.site).copied().unwrap_or(1),
            cause: fault.cause.clone(),
        }
    }
}

fn line_at(ends: &[usize], offset: usize) -> usize {
    ends.partition_point(|end| *end < offset) + 1
}

struct Reader<'a> {
    /// Where each line ends.
    ends: Vec<usize>,
    file: &'a MachineTable,
    /// The named machines that are being read, outermost first.
    open: Vec<&'a str>,
    lines: BTreeMap<Site, usize>,
    states: usize,
    edges: usize,
}

impl<'a> Reader<'a> {
    fn error(&self, at: &Text, cause: String) -> FileError {
        FileError {
            line: line_at(&self.ends, at.span().start),
            cause,
        }
    }

    fn note(&mut self, path: &[usize], part: Part, at: &Text) {
        self.lines.insert(
            Site {
                path: path.into(),
                part,
            },
            line_at(&self.ends, at.span().start),
        );
    }

    fn machine(&mut self, table: &'a MachineTable, path: &[usize]) -> Result<Machine, FileError> {
        let mut tables = Vec::from_iter(&table.states);
        tables.sort_by_key(|(name, _)| name.span().start);
        let mut machine = Machine::default();
        for (place, (name, table)) in tables.into_iter().enumerate() {
            self.states += 1;
            if self.states > Bot::MAX_STATES {
                return Err(self.error(
                    name,
                    format!("a bot may have at most {} states", Bot::MAX_STATES),
                ));
            }
            let action = self.action(name, table, path, place)?;
            machine.states.push(State {
                name: name.get_ref().clone(),
                action,
                at: table.at,
            });
        }
        machine.start = (table.start.as_ref())
            .map(|name| self.find(&machine, name))
            .transpose()?;
        for (place, EdgeTable { from, to, when }) in table.edges.iter().enumerate() {
            self.edges += 1;
            if self.edges > Bot::MAX_EDGES {
                return Err(self.error(
                    from,
                    format!("a bot may have at most {} edges", Bot::MAX_EDGES),
                ));
            }
            self.note(path, Part::Edge(place), when.as_ref().unwrap_or(from));
            machine.edges.push(Edge {
                from: self.find(&machine, from)?,
                to: self.find(&machine, to)?,
                when: when.clone().map(Text::into_inner).unwrap_or_default(),
            });
        }
        Ok(machine)
    }

    fn find(&self, machine: &Machine, name: &Text) -> Result<usize, FileError> {
        let found = machine
            .states
            .iter()
            .position(|state| state.name == *name.get_ref());
        found.ok_or_else(|| {
            self.error(
                name,
                format!("this machine has no state {:?}", name.get_ref()),
            )
        })
    }

    fn action(
        &mut self,
        name: &Text,
        table: &'a StateTable,
        path: &[usize],
        place: usize,
    ) -> Result<Action, FileError> {
        let (at, action) = match (&table.press, &table.sequence, &table.machine) {
            (None, None, None) => (name, Action::Unset),
            (Some(text), None, None) => (text, Action::Press(text.get_ref().clone())),
            (None, Some(text), None) => (text, Action::Sequence(text.get_ref().clone())),
            (None, None, Some(text)) => (
                text,
                Action::Machine(self.nested(text, &[path, &[place]].concat())?),
            ),
            _ => {
                return Err(self.error(
                    name,
                    "a state has only one of press, sequence and machine".into(),
                ));
            }
        };
        self.note(path, Part::State(place), at);
        Ok(action)
    }

    fn nested(&mut self, used: &'a Text, path: &[usize]) -> Result<Machine, FileError> {
        let name = used.get_ref().as_str();
        let Some((key, table)) = self.file.machines.get_key_value(name) else {
            return Err(self.error(used, format!("there is no machine {name:?}")));
        };
        if let Some(first) = self.open.iter().position(|open| *open == name) {
            let cycle = [&self.open[first..], &[name]].concat().join(" > ");
            return Err(self.error(
                used,
                format!("the machine {name:?} is nested in itself, in the cycle {cycle}"),
            ));
        }
        if path.len() >= Bot::MAX_DEPTH {
            return Err(self.error(
                used,
                format!("machines may be nested at most {} deep", Bot::MAX_DEPTH),
            ));
        }
        self.note(path, Part::Start, key);
        self.open.push(name);
        let machine = self.machine(table, path)?;
        self.open.pop();
        Ok(machine)
    }
}
