//! The text in one corpus's pictures.

use std::ops::Range;

use moments_stored::{Kind, Stored};
use serde::{Deserialize, Serialize};

/// Every passage of a corpus, in order of frame.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Transcript(pub Vec<Passage>);

/// Lines of text that stand together on the screen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    /// In capitals, with a space between lines.
    pub text: String,
    /// The number of the moment that shows it best.
    pub number: u32,
    /// That moment's frame.
    pub frame: u32,
    /// The numbers of all moments that show it, in order.
    pub shown: Vec<Range<u32>>,
}

impl Stored for Transcript {
    const KIND: Kind = Kind {
        magic: *b"MTSC",
        version: 1,
        name: "transcript",
        max_bytes: 64 << 20,
    };
}
