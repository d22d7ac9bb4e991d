//! The components. They draw, and leave every decision to the modules above them.

mod about;
mod archive;
mod blend;
mod bots;
mod browse;
mod card;
mod catalog;
mod cite;
mod console;
mod filter;
mod fold;
mod games;
mod home;
mod identity;
mod kept;
mod keys;
mod moment;
mod notices;
mod query;
mod removals;
mod results;
mod saved;
mod scope;
mod screen;
mod shell;
mod storage;
mod thumb;
mod tool;
mod touch;
mod transport;
mod verdict;
mod words;

pub use shell::Shell;
