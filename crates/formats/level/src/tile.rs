//! The one vocabulary: the 14 affordances of Sarkar and others, with air and the path.

use serde::{Deserialize, Serialize};

/// What a tile affords. Links, models and the stage cartridge rely on this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tile {
    #[default]
    Air,
    /// Air that the way through the level passes.
    Path,
    Solid,
    Breakable,
    /// A moving platform.
    Moving,
    /// A ladder, or a ledge that holds only those who come from above.
    Climbable,
    Hazard,
    SolidHazard,
    MovingHazard,
    /// An enemy that can be jumped on.
    Enemy,
    Collectable,
    Powerup,
    CollectableBlock,
    PowerupBlock,
    Portal,
    /// What lies outside a level's screens.
    Null,
}

const VOCABULARY: [(Tile, char, &str); Tile::COUNT] = [
    (Tile::Air, '-', "Air"),
    (Tile::Path, 'P', "Path"),
    (Tile::Solid, 'X', "Ground"),
    (Tile::Breakable, 'S', "Breakable block"),
    (Tile::Moving, '#', "Moving platform"),
    (Tile::Climbable, '|', "Ladder or ledge"),
    (Tile::Hazard, 'v', "Thorns"),
    (Tile::SolidHazard, '^', "Embers"),
    (Tile::MovingHazard, 'e', "Wisp"),
    (Tile::Enemy, 'E', "Enemy"),
    (Tile::Collectable, 'o', "Glim"),
    (Tile::Powerup, '*', "Heart"),
    (Tile::CollectableBlock, 'Q', "Glim block"),
    (Tile::PowerupBlock, '!', "Cloak block"),
    (Tile::Portal, '$', "Door"),
    (Tile::Null, '@', "Void"),
];

impl Tile {
    pub const COUNT: usize = 16;

    /// Every tile, in order.
    pub fn all() -> impl Iterator<Item = Self> {
        VOCABULARY.iter().map(|entry| entry.0)
    }

    pub fn from_symbol(symbol: char) -> Option<Self> {
        Self::all().find(|tile| tile.symbol() == symbol)
    }

    /// The paper's symbol.
    pub fn symbol(self) -> char {
        VOCABULARY[self as usize].1
    }

    /// What it is on the stage cartridge.
    pub fn name(self) -> &'static str {
        VOCABULARY[self as usize].2
    }

    pub fn is_empty(self) -> bool {
        matches!(self, Self::Air | Self::Path)
    }

    /// It stops a player from every side.
    pub fn is_wall(self) -> bool {
        use Tile::*;
        matches!(
            self,
            Solid | Breakable | SolidHazard | CollectableBlock | PowerupBlock | Null
        )
    }

    /// It stops only a player who falls on it.
    pub fn is_ledge(self) -> bool {
        matches!(self, Self::Moving | Self::Climbable)
    }

    pub fn hurts(self) -> bool {
        use Tile::*;
        matches!(self, Hazard | SolidHazard | MovingHazard | Enemy | Null)
    }

    /// It is something to take or to enter.
    pub fn is_interesting(self) -> bool {
        use Tile::*;
        matches!(
            self,
            Collectable | Powerup | CollectableBlock | PowerupBlock | Portal
        )
    }
}
