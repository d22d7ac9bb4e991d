//! A game's distinct places, in order of play.

use moments_stored::{Address, Kind, Stored};
use moments_tree::MomentNumber;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// The places of one game. It has pictures of its own, as the places lie scattered over the packs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Atlas {
    /// Those that play reaches, and then the altered ones.
    pub places: Vec<AtlasPlace>,
    /// The pictures of the first page, unless the site has left them out.
    pub pictures: AtlasPictures,
    /// The [`AtlasPictures`] of some of the following pages.
    pub later: Vec<Address>,
}

impl Atlas {
    /// How many places a page has.
    pub const PAGE: usize = 20;
}

impl Stored for Atlas {
    const KIND: Kind = Kind {
        magic: *b"MATL",
        version: 1,
        name: "atlas",
        max_bytes: 64 << 20,
    };
}

/// One place, with the moment that shows it most clearly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AtlasPlace {
    /// The moment's corpus, as a position among the game's.
    pub corpus: u32,
    /// Its number there.
    pub number: MomentNumber,
    /// Its frame.
    pub frame: u32,
    /// It was reached by writing to RAM.
    pub altered: bool,
    /// What the profile calls the values of its variables, such as a room's name.
    pub labels: Vec<String>,
    /// The text that was read in its picture.
    pub words: String,
}

/// A PNG file for each place of one page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AtlasPictures(pub Vec<ByteBuf>);

impl Stored for AtlasPictures {
    const KIND: Kind = Kind {
        magic: *b"MATP",
        version: 1,
        name: "page of an atlas",
        max_bytes: 32 << 20,
    };
    const INCOMPRESSIBLE: bool = true;
}
