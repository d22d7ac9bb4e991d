//! How is a moment named, and what do we know of it?
//!
//! A [`MomentTree`] holds no console state: only, for each moment, its parent, the inputs that
//! lead there and the hash of the result. A [`Profile`] names places in a game's RAM, and a
//! [`Filter`] chooses moments by them.

mod altered;
mod filter;
mod id;
mod keyframe;
mod notation;
mod origin;
mod profile;
mod tree;
mod variable;

pub use altered::AlteredMoments;
pub use filter::{Atom, Condition, Filter, FilterError};
pub use id::{CorpusId, CorpusIdError, MomentId, MomentIdError, MomentNumber};
pub use keyframe::Keyframe;
pub use notation::{parse_address, parse_whole, ram_offset};
pub use origin::{MovieCredit, Origin};
pub use profile::{Credit, Profile};
pub use tree::{Moment, MomentTree};
pub use variable::{Reading, UnknownVariable, Variable, VariableError, VariableFault};
