//! What a visitor has chosen to blend.

use moments_stored::{Invalid, Kind, Stored, ensure};
use serde::{Deserialize, Serialize};

use crate::{Area, Level, MAX_COLUMNS, SEGMENT_COLUMNS};

/// One of the two things that are blended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    /// The styles of games, each by its title and with a weight.
    Styles(Vec<(String, u8)>),
    Level(Level),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    pub ends: [End; 2],
    /// How far it is from the first end to the second, in hundredths.
    pub position: u8,
    /// Which of all such levels it is. Sample 0 keeps closest to an end that is a level.
    pub sample: u32,
    pub segments: u8,
    pub area: Area,
}

impl Recipe {
    pub const MAX_SEGMENTS: u8 = (MAX_COLUMNS / SEGMENT_COLUMNS) as u8;
}

impl Stored for Recipe {
    const KIND: Kind = Kind {
        magic: *b"MRCP",
        version: 1,
        name: "blend",
        max_bytes: 16 << 10,
    };

    fn validate(&self) -> Result<(), Invalid> {
        let fits = |end: &End| match end {
            End::Styles(_) => true,
            End::Level(level) => (1..=MAX_COLUMNS).contains(&level.width()),
        };
        let is_sound = self.ends.iter().all(fits)
            && self.position <= 100
            && (1..=Self::MAX_SEGMENTS).contains(&self.segments);
        ensure(is_sound, "a number is out of its range")
    }
}
