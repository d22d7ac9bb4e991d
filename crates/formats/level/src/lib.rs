//! What is in a platform level, whichever game it comes from?
//!
//! A [`Level`] is columns of [`Tile`]s, which are affordances. A [`Legend`] makes levels of a game's
//! own files. A [`Stage`] is a level that is ready to play, and a [`Recipe`] says how to blend one.

mod jump;
mod legend;
mod level;
mod link;
mod recipe;
mod stage;
#[cfg(test)]
mod tests;
mod text;
mod tile;

pub use jump::{Jump, Physics};
pub use legend::{Legend, LegendError, Room, wicklight_rooms};
pub use level::{Cell, Column, Level, MAX_COLUMNS, ROWS, SEGMENT_COLUMNS};
pub use link::{from_link, to_link};
pub use recipe::{End, Recipe};
pub use stage::{Area, Stage};
pub use text::{LevelError, MAX_FILE_BYTES};
pub use tile::Tile;
