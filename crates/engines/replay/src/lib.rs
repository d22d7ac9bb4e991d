//! How do we get back to a moment?
//!
//! A [`Script`] is one line of play from power-on. A [`Replay`] moves a console along it and checks
//! the hash of each moment on the way, so a moment is exact or it is an error. Nothing here does
//! I/O: the caller fetches saved states, and may do other work between stretches.
//!
//! ```
//! # use moments_replay::{Replay, ReplayError, Script};
//! # fn rebuild(
//! #     tree: &moments_tree::MomentTree,
//! #     number: moments_tree::MomentNumber,
//! #     rom: &moments_console::Rom,
//! # ) -> Result<(), ReplayError> {
//! let script = Script::through(tree, number)?;
//! let mut replay = Replay::new(moments_console::power_on(rom, script.setup())?, &script)?;
//! while replay.now() != script.end() {
//!     replay.advance(&script, script.end())?;
//! }
//! let picture = replay.picture();
//! # Ok(())
//! # }
//! ```

mod checkpoints;
mod error;
mod replay;
mod script;
mod surroundings;
#[cfg(test)]
mod tests;

pub use checkpoints::CHECKPOINT_FRAMES;
pub use error::ReplayError;
pub use replay::{Replay, replay};
pub use script::{Script, Waypoint};
pub use surroundings::{Stretch, Surroundings};
