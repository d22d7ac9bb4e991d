//! A game's jump, and the speeds that give it on the stage cartridge.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use serde::{Deserialize, Serialize};

const TILE_PIXELS: f32 = 16.0;
/// How far a jump rises above the highest step that it is meant for, in pixels.
const CLEARANCE: f32 = 10.0;
/// With a shorter jump the player would rise through a tile in one frame.
const LEAST_FRAMES: f32 = 30.0;
/// The cartridge changes the player's speed by this much a frame, so a top speed is a multiple.
const ACCELERATION: u16 = 0x40;

/// The longest arc of a game's player, in tiles.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Jump {
    /// The highest step that it gets onto.
    pub height: f32,
    /// From take-off to landing, on level ground.
    pub length: f32,
}

/// Speeds in 256ths of a pixel a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Physics {
    pub run: u16,
    /// What each frame adds to the speed of falling.
    pub gravity: u16,
    pub jump: u16,
}

impl Jump {
    const HEIGHTS: RangeInclusive<f32> = 1.0..=6.0;
    const LENGTHS: RangeInclusive<f32> = 3.0..=16.0;

    /// Fails unless the cartridge can make this jump.
    pub fn checked(self) -> Result<Self, &'static str> {
        let fits = Self::HEIGHTS.contains(&self.height) && Self::LENGTHS.contains(&self.length);
        fits.then_some(self)
            .ok_or("a jump is 1 to 6 tiles high, and 3 to 16 long")
    }

    /// The mean of jumps with weights that add up to one.
    pub fn blend(parts: impl IntoIterator<Item = (Self, f32)>) -> Self {
        let none = Self {
            height: 0.0,
            length: 0.0,
        };
        let sum = parts.into_iter().fold(none, |sum, (jump, weight)| Self {
            height: sum.height + weight * jump.height,
            length: sum.length + weight * jump.length,
        });
        // So that `to_string` loses nothing.
        let tenths = |value: f32| (value * 10.0).round() / 10.0;
        Self {
            height: tenths(sum.height),
            length: tenths(sum.length),
        }
    }

    /// A longer jump is partly a faster run, and partly more time in the air.
    pub fn physics(self) -> Physics {
        let pixels_a_frame = (1.0 + 0.15 * self.length).clamp(1.5, 2.5);
        let run = (pixels_a_frame * 256.0 / f32::from(ACCELERATION)).round() as u16 * ACCELERATION;
        let frames = (self.length * TILE_PIXELS * 256.0 / f32::from(run)).max(LEAST_FRAMES);
        let apex = (self.height * TILE_PIXELS + CLEARANCE) * 256.0;
        let gravity = (8.0 * apex / (frames * frames)).round();
        Physics {
            run,
            gravity: gravity as u16,
            jump: (2.0 * gravity * apex).sqrt() as u16,
        }
    }
}

impl Physics {
    pub(crate) fn is_sound(self) -> bool {
        (ACCELERATION..=0x300).contains(&self.run)
            && self.run.is_multiple_of(ACCELERATION)
            && (1..=0x100).contains(&self.gravity)
            && self.jump <= 0xF00
    }
}

/// As in `4x9`.
impl fmt::Display for Jump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.height, self.length)
    }
}

impl FromStr for Jump {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let jump = text.split_once(['x', 'X']).and_then(|(height, length)| {
            Some(Self {
                height: height.parse().ok()?,
                length: length.parse().ok()?,
            })
        });
        jump.ok_or("a jump is its height and length in tiles, as in 4x9")?
            .checked()
    }
}
