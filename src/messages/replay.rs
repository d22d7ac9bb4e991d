//! Requests to the replay worker, and its replies.

use js_sys::Uint8ClampedArray;
use moments_site::{citation::Citation, route::MomentLink};
use moments_tree::MomentId;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{GivenFile, Rows, lab};

/// Where a moment comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    /// The site.
    Link(MomentLink),
    /// Browser storage, under this key.
    Saved(String),
}

/// What the page asks of the replay worker. Each variant names its reply.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Makes this the open moment, which needs no ROM: [`Facts`].
    Open(Source),
    /// Leaves the open moment, and autosaves new play: `()`.
    Close,
    /// Rebuilds the open moment: `Option<`[`Frame`]`>`, which is none if its ROM is not at hand.
    Rebuild,
    /// The open moment's variables as the site has them, which needs no ROM: [`Rows`].
    Variables,
    /// Moves the console: [`Frame`].
    Go {
        /// Where to.
        motion: Motion,
        /// Moving objects are drawn on the picture.
        objects: bool,
        /// A picture that the page has done with, to hold the next. A new buffer for each frame
        /// would be garbage faster than it is collected.
        spare: Option<Pixels>,
    },
    /// Works on the console's RAM: [`lab::Report`].
    Lab(lab::Request),
    /// A moment's picture or else its thumbnail: its address, a `String`.
    Picture {
        /// The moment.
        id: MomentId,
        /// The picture is worth any download.
        essential: bool,
    },
    /// Says where the console has stopped, and autosaves new play: [`Place`].
    Locate,
    /// The present state as a file: `ByteBuf`.
    Export(Export),
    /// Keeps the present state in browser storage: `()`.
    Save,
    /// Keeps a moment file in browser storage: its key, a `String`.
    Import(GivenFile),
    /// What is in browser storage, newest first: `Vec<`[`Saved`]`>`.
    ListSaved,
    /// Takes a visitor's ROM: [`AddedRom`].
    AddRom {
        /// The ROM, in any of its usual forms.
        file: GivenFile,
        /// It has to be the open moment's, not just any of the site's.
        for_open_moment: bool,
    },
    /// Forgets the ROM with this hash: `()`.
    RemoveRom(String),
    /// Moments spread evenly over the time of `GAME/CORPUS`: `Vec<`[`Neighbour`]`>`.
    Gallery {
        /// The corpus.
        corpus: String,
        /// How many moments, at most.
        count: u32,
    },
    /// The moment tree of `GAME/CORPUS`: [`Chart`](super::Chart).
    Tree(String),
    /// The map of `GAME/CORPUS`, or of the library: [`Chart`](super::Chart).
    Map(Option<String>),
}

/// One move of the console.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Motion {
    /// To a frame of the play so far.
    Seek(u32),
    /// On through the play so far, by this many frames.
    Watch(u32),
    /// On with new input, which replaces any later play.
    Play {
        /// How far.
        frames: u32,
        /// The buttons held on each pad.
        pads: [u16; 2],
        /// The reset button is pressed first.
        reset: bool,
    },
}

/// A kind of file that the present state can become.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Export {
    /// A `.moment` file.
    Moment,
    /// A `.bk2` movie from power-on.
    Movie,
    /// A `.png` picture.
    Picture,
    /// The game's `.toml` profile, with the visitor's variables.
    Profile,
}

/// What is known of a moment without running it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Facts {
    /// How it is cited.
    pub place: Place,
    /// The name of the ROM's file where it was crawled.
    pub source_name: String,
    /// Frames a second.
    pub frame_rate: f64,
    /// The buttons that its console's pad has.
    pub buttons: u16,
    /// A pad is plugged into the second port.
    pub has_second_pad: bool,
    /// The address of its picture, if it comes from a file. A link shows that of its moment.
    pub picture: Option<String>,
    /// Where it comes from, as names and values.
    pub provenance: Rows,
    /// The moments on the way to it, oldest first.
    pub before: Vec<Neighbour>,
    /// Moments that follow it.
    pub after: Vec<Neighbour>,
}

/// One state of the console.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// What identifies it.
    pub citation: Citation,
    /// Its link, unless it has no moment of this site before it.
    pub link: Option<MomentLink>,
    /// Why the play that reached it could not be autosaved.
    pub unsaved: Option<String>,
}

/// A moment to offer a link to.
#[derive(Clone, Serialize, Deserialize)]
pub struct Neighbour {
    /// The moment.
    pub id: MomentId,
    /// Frames since power-on.
    pub frame: u32,
}

/// What the console showed and sounded.
#[derive(Serialize, Deserialize)]
pub struct Frame {
    /// The last picture.
    pub picture: Pixels,
    /// The samples of all frames run: left and right, 16 bits, little-endian.
    pub sound: ByteBuf,
    /// Sample pairs a second.
    pub sample_rate: u32,
    /// Where the console is.
    pub span: Span,
    /// The game's variables there.
    pub variables: Rows,
    /// What moves in the picture, in words, if that was asked for. Otherwise empty.
    pub objects: String,
}

/// A picture, ready for a canvas. It never enters the page's module.
#[derive(Serialize, Deserialize)]
pub struct Pixels {
    /// In pixels.
    pub width: u32,
    /// Row by row.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub rgba: Uint8ClampedArray,
}

/// The part of a play that can be scrubbed through, in frames since power-on.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Span {
    /// Some seconds before the moment that was opened.
    pub start: u32,
    /// Where the console is.
    pub now: u32,
    /// The end of the play.
    pub end: u32,
}

/// A moment in browser storage.
#[derive(Clone, Serialize, Deserialize)]
pub struct Saved {
    /// Its key.
    pub key: String,
    /// The game's title, or what is wrong with the record.
    pub title: String,
    /// The game's ROM hash, in hex.
    pub rom: String,
    /// Seconds since power-on.
    pub seconds: f64,
    /// The day on which it was saved, as the visitor's language writes it. The first date that a
    /// thread formats takes it some tens of milliseconds.
    pub day: String,
    /// The player saved it by itself.
    pub automatic: bool,
    /// The address of its picture.
    pub picture: String,
}

/// A ROM that was accepted.
#[derive(Serialize, Deserialize)]
pub struct AddedRom {
    /// The game's title.
    pub title: String,
    /// Why it will be gone when the page closes.
    pub unsaved: Option<String>,
}
