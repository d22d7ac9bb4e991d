//! What keeps a bot from running, and where that is.

use serde::{Deserialize, Serialize};

/// One part of a machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Part {
    /// Its choice of the first state.
    Start,
    /// The state of this index.
    State(usize),
    /// The edge of this index.
    Edge(usize),
}

/// One part of a bot.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site {
    /// The states that lead into its machine.
    pub path: Vec<usize>,
    /// The part of that machine.
    pub part: Part,
}

/// A part of a bot that is wrong or missing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    /// The part.
    pub site: Site,
    /// Why.
    pub cause: String,
}
