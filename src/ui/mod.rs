//! What the page and its tools draw with. Workers use none of it.

pub mod browser;
pub mod choices;
pub mod fetched;
pub mod fields;
pub mod latest;
pub mod parts;
pub mod remembered;
pub mod shape;
pub mod signals;
pub mod slices;
pub mod sound;
pub mod thumb;
pub mod words;
