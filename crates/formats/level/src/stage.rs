//! All that the stage cartridge's slot is filled from.

use moments_stored::{Invalid, Kind, Stored, ensure};
use serde::{Deserialize, Serialize};

use crate::{Cell, Level, MAX_COLUMNS, Physics, ROWS};

/// The parts of Wicklight's world, each with its own art and song.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Area {
    #[default]
    Woods,
    Caves,
    Works,
    Heights,
}

impl Area {
    pub const ALL: [Self; 4] = [Self::Woods, Self::Caves, Self::Works, Self::Heights];

    pub fn name(self) -> &'static str {
        ["woods", "caves", "works", "heights"][self as usize]
    }
}

/// A level that is ready to play. It stands for one cartridge in every release.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stage {
    pub level: Level,
    pub start: Cell,
    pub physics: Physics,
    pub area: Area,
}

impl Stage {
    /// The width of the screen.
    pub const MIN_COLUMNS: usize = 16;
}

impl Stored for Stage {
    const KIND: Kind = Kind {
        magic: *b"MSTG",
        version: 1,
        name: "stage",
        max_bytes: 8 << 10,
    };

    fn validate(&self) -> Result<(), Invalid> {
        let (width, (x, y)) = (self.level.width(), self.start);
        ensure(
            (Self::MIN_COLUMNS..=MAX_COLUMNS).contains(&width),
            "its level does not fit the slot",
        )?;
        ensure(x < width && y < ROWS, "it starts outside its level")?;
        ensure(self.physics.is_sound(), "its jump is impossible")
    }
}
