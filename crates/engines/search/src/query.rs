//! What a search is asked and what it answers.

use moments_index::Thumbnail;
use moments_registration::Sample;
use moments_tree::{CorpusId, MomentId, MomentNumber};
use moments_vision::Area;
use serde::Serialize;

/// The most pictures in one query.
pub const MAX_PICTURES: usize = 32;
/// The most scenes that one search returns.
pub const MAX_SCENES: usize = 100;

/// A picture as the user has it.
#[derive(Clone, Debug, PartialEq)]
pub enum Picture {
    /// A PNG, JPEG, WebP, GIF or BMP file.
    File(Vec<u8>),
    /// Pixels decoded elsewhere, four bytes each.
    Rgba {
        width: u32,
        height: u32,
        pixels: Vec<u8>,
    },
}

/// One picture of a query.
#[derive(Clone, Debug, PartialEq)]
pub struct QueryPicture {
    /// What messages call it.
    pub name: String,
    pub picture: Picture,
    /// Where the user says the game is. Without it the search finds out.
    pub outline: Option<Outline>,
}

/// Where the game is in an upright picture, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outline {
    Area(Area),
    /// Where earlier frames of a video showed it, the right way round and in its own colours.
    Steady(Area),
    /// The x and y of each corner of a photographed screen, in order around it.
    Corners([[i32; 2]; 4]),
}

/// A is to B as C is to what? The query is C + alpha(B - A).
#[derive(Clone, Debug, PartialEq)]
pub struct Analogy {
    pub a: MomentId,
    pub b: MomentId,
    pub c: MomentId,
    pub alpha: f32,
}

/// What to look for. Pictures, moments, RAM and the analogy are averaged; feedback then moves them.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub pictures: Vec<QueryPicture>,
    /// Indexed moments, by screen and memory.
    pub moments: Vec<MomentId>,
    /// A dump of work RAM. The scope must then lie within one game.
    pub ram: Option<Vec<u8>>,
    pub analogy: Option<Analogy>,
    /// Results marked as relevant.
    pub more: Vec<MomentId>,
    /// Results marked as not relevant.
    pub less: Vec<MomentId>,
    /// Words on screen. A query that has any has none of the above.
    pub words: Option<String>,
    /// The corpora to search; all of them if empty.
    pub scope: Vec<CorpusId>,
    /// How many scenes to return, up to [`MAX_SCENES`].
    pub top: usize,
}

impl Default for Query {
    fn default() -> Self {
        Self {
            pictures: Vec::new(),
            moments: Vec::new(),
            ram: None,
            analogy: None,
            more: Vec::new(),
            less: Vec::new(),
            words: None,
            scope: Vec::new(),
            top: 10,
        }
    }
}

/// A moment that was found.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub moment: MomentId,
    /// Frames since the root of the moment's tree.
    pub frame: u32,
    /// Whether it was reached by writing to RAM, as far as the index's root knows.
    pub altered: bool,
    /// From 0 to 1; comparable within one search.
    pub score: f32,
    /// A search for words gives none, as they would be most of its download.
    pub thumbnail: Option<Thumbnail>,
    /// For a search for words, the passage that has them.
    pub text: Option<String>,
    /// The moment of the same corpus that stands for this one on the library's map.
    pub landmark: MomentNumber,
}

/// Moments that are one answer, though they may come from several corpora and editions of a game.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    pub best: Hit,
    /// The next best, in order.
    pub others: Vec<Hit>,
}

/// Where the game was found in a query's picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Detected {
    /// The width of the whole upright picture.
    pub width: u32,
    /// The height of the whole upright picture.
    pub height: u32,
    pub area: Area,
    /// Whether the picture shows the game flipped left to right.
    pub mirrored: bool,
    /// For a screen that is slanted or turned, its corners, clockwise from the game's top left.
    /// The area is then the box around them.
    pub corners: Option<[[i32; 2]; 4]>,
}

/// How much of what a picture shows has been found, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Match {
    None,
    /// The game, but another place in it.
    Game,
    /// The place, with sprites or counters that differ.
    Place,
    /// Nothing differs that can be told from the picture's own blur and noise.
    Frame,
}

impl Match {
    /// Whether it is the frame or the place.
    pub fn is_confident(self) -> bool {
        self >= Self::Place
    }

    /// Its name in JSON and CSV.
    pub fn name(self) -> &'static str {
        ["none", "game", "place", "frame"][self as usize]
    }
}

/// What it takes to find the very frame of a picture, by replay.
#[derive(Clone, Debug, PartialEq)]
pub struct Lead {
    pub sample: Sample,
    /// The moments that it may be near, all of one game, likeliest first.
    pub moments: Vec<MomentId>,
}

/// The answer to a [`Query`].
#[derive(Clone, Debug, PartialEq)]
pub struct Results {
    /// What the first scene has of a picture. For words it is the place if it has them all, and
    /// for other queries always.
    pub matched: Match,
    /// Best first.
    pub scenes: Vec<Scene>,
    /// One for each of the query's pictures.
    pub pictures: Vec<Detected>,
    /// For one picture whose game was found.
    pub lead: Option<Lead>,
}

/// A point on the graph of score against time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimelinePoint {
    pub number: MomentNumber,
    pub frame: u32,
    /// The cosine between the query and the moment.
    pub score: f32,
}
