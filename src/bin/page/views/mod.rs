//! The components. They draw, and leave every decision to the modules above them.

mod area;
mod browse;
mod card;
mod cite;
mod fields;
mod filter;
mod games;
mod home;
mod keys;
mod lab;
mod moment;
mod parts;
mod plot;
mod query;
mod results;
mod saved;
mod scope;
mod screen;
mod shell;
mod storage;
mod thumb;
mod touch;
mod transport;

pub use shell::Shell;
