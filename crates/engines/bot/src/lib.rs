//! What does a bot press, and which other bots are like it?
//!
//! A [`Bot`] is a hierarchical state machine, which may be an unfinished sketch. Bound to one game it
//! becomes a [`Program`], and a [`Team`] runs one of those for each pad. A [`CaseBase`] finds the bots
//! that are nearest to a sketch, and [`nearest_by`] those that are nearest to some [`Statistics`].

mod buttons;
mod edit;
mod fault;
mod layout;
mod machine;
mod program;
mod read;
mod retrieval;
mod sensors;
mod shelf;
mod statistics;
mod team;
#[cfg(test)]
mod tests;
mod trial;
mod write;

pub use buttons::{press_text, pressed, sequence_text};
pub use edit::{Edit, EditError};
pub use fault::{Fault, Part, Site};
pub use layout::{NODE_SIZE, positions};
pub use machine::{Action, Bot, Edge, Machine, State};
pub use program::Program;
pub use read::{FileError, Source};
pub use retrieval::{CaseBase, Suggestion, merged};
pub use shelf::{BotFile, Measurements, SiteBots, shipped};
pub use statistics::{Statistic, Statistics, nearest_by};
pub use team::Team;
pub use trial::Trial;
