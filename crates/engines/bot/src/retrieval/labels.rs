//! What states and edges do, and what it costs to change one into another.

use moments_console::Buttons;
use moments_tree::{Atom, Filter};

use crate::buttons::{self, Hold};
use crate::machine::Action;

/// Removing a state or an edge from the sketch.
pub const DELETE: f32 = 1.0;
/// Adding one, or filling in one that says nothing yet. A sketch is unfinished, so this is cheap.
pub const INSERT: f32 = 0.08;
const FILL: f32 = 0.03;
/// Giving a state another name, moving it into or out of a machine, and making it a start or not.
pub const RENAME: f32 = 0.02;
pub const RENEST: f32 = 0.05;
pub const RESTART: f32 = 0.1;
/// Changing what a state does or an edge tests costs at least this, and less than replacing it.
const LEAST_CHANGE: f32 = 0.1;
const MOST_CHANGE: f32 = 0.85;

/// What a state does, or what an edge tests.
#[derive(Clone, Debug, PartialEq)]
pub enum Label {
    /// A sketch's state or edge that says nothing yet, or nothing that can be read.
    Unset,
    Holds(Usage),
    Machine,
    Test(Vec<Atom>),
    /// The edge from a machine's state to each state within it.
    Contains,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Usage {
    holds: Vec<Hold>,
    /// The share of the time for which each button is held.
    shares: [f32; 16],
    frames: u32,
}

impl Usage {
    fn new(holds: Vec<Hold>) -> Self {
        let frames: u32 = holds.iter().map(|hold| hold.1).sum();
        let held = |bit: usize| {
            holds
                .iter()
                .filter(|hold| hold.0.bits() >> bit & 1 == 1)
                .map(|hold| hold.1)
                .sum::<u32>()
        };
        Self {
            shares: std::array::from_fn(|bit| held(bit) as f32 / frames as f32),
            frames,
            holds,
        }
    }

    fn buttons(&self) -> Buttons {
        self.holds.iter().map(|hold| hold.0).collect()
    }

    /// From 0 to 1: mostly by which buttons are used, then by how much, and then by the rhythm.
    fn likeness(&self, other: &Self) -> f32 {
        let (ours, theirs) = (self.buttons(), other.buttons());
        let [both, either] =
            [ours & theirs, ours | theirs].map(|buttons| buttons.bits().count_ones() as f32);
        let sum = |of: fn(f32, f32) -> f32| {
            self.shares
                .iter()
                .zip(other.shares)
                .map(|(a, b)| of(*a, b))
                .sum::<f32>()
        };
        0.55 * ratio(both, either)
            + 0.3 * ratio(sum(f32::min), sum(f32::max))
            + 0.15 * ratio(self.frames as f32, other.frames as f32)
    }
}

/// The lesser over the greater, which is 1 for two zeros.
fn ratio(a: f32, b: f32) -> f32 {
    if a == b { 1.0 } else { a.min(b) / a.max(b) }
}

/// From 0 to 1: by what is tested, then by how, and then by the value.
fn atom_likeness(a: &Atom, b: &Atom) -> f32 {
    if a.subject != b.subject {
        // Such as `near.x` and `near.distance`.
        let families = a.subject.split_once('.').zip(b.subject.split_once('.'));
        return if families.is_some_and(|(a, b)| a.0 == b.0) {
            0.2
        } else {
            0.0
        };
    }
    let value = match (a.number, b.number) {
        (Some(a), Some(b)) if a * b >= 0.0 => ratio(a.abs() as f32, b.abs() as f32),
        _ => f32::from(a.number == b.number && a.other == b.other),
    };
    let [below, equal, above] = [0, 1, 2].map(|at| f32::from(a.holds_when[at] == b.holds_when[at]));
    0.45 + 0.1 * (below + above) + 0.05 * equal + 0.3 * value
}

fn tests_likeness(a: &[Atom], b: &[Atom]) -> f32 {
    let found = |of: &[Atom], among: &[Atom]| {
        let best = |atom| {
            among
                .iter()
                .map(|other| atom_likeness(atom, other))
                .fold(0.0, f32::max)
        };
        of.iter().map(best).sum::<f32>()
    };
    (found(a, b) + found(b, a)) / (a.len() + b.len()) as f32
}

impl Label {
    pub fn of_action(action: &Action) -> Self {
        let holds = match action {
            Action::Unset => return Self::Unset,
            Action::Machine(_) => return Self::Machine,
            Action::Press(text) => buttons::pressed(text).map(|buttons| vec![(buttons, 1)]),
            Action::Sequence(text) => buttons::sequence(text),
        };
        holds.map_or(Self::Unset, |holds| Self::Holds(Usage::new(holds)))
    }

    pub fn of_condition(text: &str) -> Self {
        text.parse()
            .map_or(Self::Unset, |filter: Filter| Self::Test(filter.atoms()))
    }

    /// What it costs to make a sketch's label into a bot's. It is never more than deleting the one
    /// and inserting the other.
    pub fn change_to(&self, other: &Self) -> f32 {
        let change =
            |likeness: f32| LEAST_CHANGE + (MOST_CHANGE - LEAST_CHANGE) * (1.0 - likeness).max(0.0);
        match (self, other) {
            _ if self == other => 0.0,
            (Self::Contains, _) | (_, Self::Contains) => DELETE + INSERT,
            (Self::Unset, _) => FILL,
            (Self::Holds(a), Self::Holds(b)) => change(a.likeness(b)),
            (Self::Test(a), Self::Test(b)) => change(tests_likeness(a, b)),
            _ => MOST_CHANGE,
        }
    }
}
