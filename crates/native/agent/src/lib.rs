//! How does a Python program, or a team of bots, play a game in episodes?
//!
//! Python always asks, and a [`Host`] answers. An [`Environment`] is a game with the moments that
//! its episodes start from. [`Agent::crawl`] starts Python on an agent's file and records the play
//! into a corpus. [`Environment::host`] serves a Python program that has started the command
//! itself, and records nothing. A team of bots is an [`Agent`] too, and needs no Python.

mod agent;
mod bots;
mod environment;
mod episodes;
mod error;
mod host;
mod process;
mod report;
mod session;
mod wire;

pub use agent::{Agent, AgentOptions, Outcome, PythonOptions};
pub use bots::TeamBot;
pub use environment::{Environment, GameSetup};
pub use episodes::{End, Progress};
pub use error::AgentError;
pub use host::Host;
pub use report::{EpisodeReport, Report};
