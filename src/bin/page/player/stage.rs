//! How far the opening of a moment has come.

use moments_app::{
    failure::Failure,
    messages::{Progress, replay::Missing},
};

#[derive(Clone, PartialEq)]
pub enum Stage {
    Loading(Option<Progress>),
    /// With the reason that the last file was refused.
    NeedsRom(Missing, Option<String>),
    /// The console is in the moment's state, or has gone on from it.
    Exact,
    Failed(Failure),
}
