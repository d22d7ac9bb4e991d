//! Is this frame what that picture shows, seen at full resolution?
//!
//! [`find_screens`] proposes where a screen is in a photograph. A [`Sighting`] is a picture of a
//! game, and lays frames over itself to give their [`Difference`]. [`Patches`] of it can be sought
//! anywhere in a frame, which tells a game by its tiles. A [`FrameFinder`] picks the very frame out
//! of a replay.
//!
//! Nothing here runs a model, so the page's replay worker can use it too.

mod blocks;
mod difference;
mod exact;
mod fit;
mod patches;
mod plane;
mod quad;
mod screen;
mod sighting;
#[cfg(test)]
mod tests;

pub use difference::Difference;
pub use exact::{Found, FrameFinder, Sample};
pub use patches::Patches;
pub use quad::Quad;
pub use screen::find_screens;
pub use sighting::Sighting;
