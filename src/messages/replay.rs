//! Requests to the replay worker, and its replies.

use js_sys::Uint8ClampedArray;
use moments_bot::{Bot, Statistics};
use moments_console::{Platform, RomHash};
use moments_site::{citation::Citation, route::MomentLink};
use moments_tree::{CorpusId, MomentId, Variable};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Chart, GivenFile, Rows, Still, lab};

/// Where a moment comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    /// The site.
    Link(MomentLink),
    /// Browser storage, under this key.
    Saved(String),
}

calls! {
    Open -> Facts,
    Close -> (),
    Rebuild -> Result<Frame, Missing>,
    Variables -> Rows,
    Go -> Frame,
    Lab -> lab::Report,
    Describe -> Game,
    SetTeam -> (),
    Pressed -> Vec<u16>,
    Measure -> Statistics,
    Picture -> Still,
    Pinpoint -> Pinpointed,
    Locate -> Place,
    Export -> ByteBuf,
    Save -> (),
    Import -> String,
    ListSaved -> Vec<Saved>,
    ListVariables -> Rows,
    AddRom -> AddedRom,
    RemoveRom -> (),
    Collect -> (),
    Clip -> Footage,
    Thumbnail -> Still,
    Tree -> Chart,
    Map -> Chart,
}

/// Makes this the open moment, which needs no ROM. With it goes the page's own address.
#[derive(Serialize, Deserialize)]
pub struct Open(pub Source, pub String);

/// Leaves the open moment, and autosaves new play.
#[derive(Serialize, Deserialize)]
pub struct Close;

/// Rebuilds the open moment.
#[derive(Serialize, Deserialize)]
pub struct Rebuild;

/// The file that the visitor must give first.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Missing {
    /// The game.
    Rom,
    /// The game of this name, which the hack is made from.
    Base(String),
    /// The patch that makes the hack from a game that is at hand.
    Patch,
    /// The firmware of this name.
    Firmware(String),
}

/// Among the visitor's ROMs, firmware is kept under this and its hash.
pub const FIRMWARE_KEY: &str = "firmware ";

/// Asks for the open moment's variables as the site has them, which needs no ROM.
#[derive(Serialize, Deserialize)]
pub struct Variables;

/// Moves the console.
#[derive(Serialize, Deserialize)]
pub struct Go {
    /// Where to.
    pub motion: Motion,
    /// Moving objects are drawn on the picture.
    pub objects: bool,
    /// A picture that the page has done with, to hold the next. A new buffer for each frame would
    /// be garbage faster than it is collected.
    pub spare: Option<Pixels>,
}

/// Works on the console's RAM.
#[derive(Serialize, Deserialize)]
pub struct Lab(pub lab::Request);

/// Asks what bots need to know of the open moment's game.
#[derive(Serialize, Deserialize)]
pub struct Describe;

/// A game, as bots see it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Game {
    /// What identifies it.
    pub rom: RomHash,
    /// Its console.
    pub platform: Platform,
    /// The site's, and the visitor's own.
    pub variables: Vec<Variable>,
}

/// Chooses the bots that [`Motion::Bots`] lets play, one for each pad. They begin at their starts.
#[derive(Serialize, Deserialize)]
pub struct SetTeam(pub Vec<Bot>);

/// Asks what the first pad has held in each frame since this one.
#[derive(Serialize, Deserialize)]
pub struct Pressed(pub u32);

/// Lets a bot play apart from the open moment, in its game. A later one ends it.
#[derive(Serialize, Deserialize)]
pub struct Measure {
    /// The bot.
    pub bot: Bot,
    /// Where each trial begins.
    pub starts: Vec<MomentLink>,
    /// How long each is.
    pub frames: u32,
}

/// Asks for a moment's picture, or else its thumbnail.
#[derive(Serialize, Deserialize)]
pub struct Picture {
    /// The moment.
    pub id: MomentId,
    /// The picture is worth any download.
    pub essential: bool,
}

/// Asks for the very frame of a picture.
#[derive(Serialize, Deserialize)]
pub struct Pinpoint(pub Lead);

/// A picture, and the moments that it may be near.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Lead {
    /// A `moments_registration::Sample`, in postcard.
    pub sample: ByteBuf,
    /// All of one game, likeliest first.
    pub moments: Vec<MomentId>,
}

/// The frame that is most like a picture.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pinpointed {
    /// Where it is, unless the game's ROM is not at hand. It is then the likeliest moment.
    pub place: Option<(MomentLink, Citation)>,
    /// Whether nothing differs.
    pub is_same: bool,
    /// The frame.
    pub ours: Still,
    /// The address of the picture, cut and stretched to lie over that.
    pub theirs: String,
}

/// Asks where the console has stopped, and autosaves new play.
#[derive(Serialize, Deserialize)]
pub struct Locate;

/// Asks for the present state as a file.
#[derive(Serialize, Deserialize)]
pub struct Export(pub FileKind);

/// Keeps the present state in browser storage.
#[derive(Serialize, Deserialize)]
pub struct Save;

/// Keeps a moment file in browser storage. The reply is its key.
#[derive(Serialize, Deserialize)]
pub struct Import(pub GivenFile);

/// Asks what is in browser storage, newest first.
#[derive(Serialize, Deserialize)]
pub struct ListSaved;

/// Asks for each ROM hash under which the visitor has named variables, with their names.
#[derive(Serialize, Deserialize)]
pub struct ListVariables;

/// Takes a visitor's ROM.
#[derive(Serialize, Deserialize)]
pub struct AddRom {
    /// The ROM, in any of its usual forms.
    pub file: GivenFile,
    /// It has to be the open moment's, not just any of the site's.
    pub for_open_moment: bool,
}

/// Forgets the ROM with this hash.
#[derive(Serialize, Deserialize)]
pub struct RemoveRom(pub String);

/// Adds a state to the visitor's collection.
#[derive(Serialize, Deserialize)]
pub struct Collect(pub MomentLink);

/// Asks for the seconds around the present state, which the console stays in.
#[derive(Serialize, Deserialize)]
pub struct Clip {
    /// Seconds before it, and after it.
    pub reach: [f64; 2],
    /// The pictures are wanted as one animated file.
    pub is_gif: bool,
}

/// What a clip shows and sounds.
#[derive(Serialize, Deserialize)]
pub struct Footage {
    /// One GIF file, or a PNG file for each frame.
    pub files: Vec<ByteBuf>,
    /// Frames a second.
    pub frame_rate: f64,
    /// As in a [`Frame`].
    pub sound: ByteBuf,
    /// Sample pairs a second.
    pub sample_rate: u32,
    /// A name for its file, without an ending.
    pub name: String,
}

/// Asks for the index's small picture of a moment.
#[derive(Serialize, Deserialize)]
pub struct Thumbnail(pub MomentId);

/// Asks for a corpus's moment tree.
#[derive(Serialize, Deserialize)]
pub struct Tree(pub CorpusId);

/// Asks for the map of a corpus, or of the library.
#[derive(Serialize, Deserialize)]
pub struct Map(pub Option<CorpusId>);

/// One move of the console.
#[derive(Clone, Serialize, Deserialize)]
pub enum Motion {
    /// To a frame of the play so far.
    Seek(u32),
    /// On through the play so far, by this many frames.
    Watch(u32),
    /// On with new input, which replaces any later play.
    Play {
        /// How far.
        frames: u32,
        /// The buttons held on each pad, from the first port on.
        pads: Vec<u16>,
        /// The reset button is pressed first.
        reset: bool,
    },
    /// On by this many frames with the bots' input, which replaces any later play.
    Bots(u32),
}

/// A kind of file that the present state can become.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum FileKind {
    /// A `.moment` file.
    Moment,
    /// A `.bk2` movie from power-on.
    Movie,
    /// The `.sfc` file of a stage.
    Cartridge,
    /// What the cartridge keeps saved games in, for another emulator.
    SavedGame,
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
    /// Its console.
    pub platform: Platform,
    /// Frames a second.
    pub frame_rate: f64,
    /// For each of the console's ports, whether a pad is plugged into it.
    pub pads: Vec<bool>,
    /// The address of its picture, if it comes from a file. A link shows that of its moment.
    pub picture: Option<String>,
    /// Where it comes from, as names and values.
    pub provenance: Rows,
}

/// One state of the console.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// What identifies it.
    pub citation: Citation,
    /// Its link, unless it is neither of a stage nor after a moment of this site.
    pub link: Option<MomentLink>,
    /// The texts that quote it, each with the name of its form.
    pub forms: Rows,
    /// Why the play that reached it could not be autosaved.
    pub unsaved: Option<String>,
    /// The moments on the way to it, oldest first.
    pub before: Vec<Neighbour>,
    /// Moments that follow it.
    pub after: Vec<Neighbour>,
}

/// A moment to offer a link to.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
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
    /// The states that the first pad's bot is in, if it played this frame.
    pub active: Vec<usize>,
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
    /// Its console, unless the record is damaged.
    pub platform: Option<Platform>,
    /// Seconds since power-on.
    pub seconds: f64,
    /// The day on which it was saved, as the visitor's language writes it. The first date that a
    /// thread formats takes it some tens of milliseconds.
    pub day: String,
    /// The player saved it by itself.
    pub automatic: bool,
    /// Its picture.
    pub picture: Still,
}

/// A ROM that was accepted.
#[derive(Serialize, Deserialize)]
pub struct AddedRom {
    /// The game's title.
    pub title: String,
    /// Why it will be gone when the page closes.
    pub unsaved: Option<String>,
}
