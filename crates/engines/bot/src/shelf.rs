//! The bots that come with Moments, and the files in which others are kept.

use include_dir::{Dir, include_dir};
use moments_console::RomHash;
use moments_stored::{Kind, Stored};
use moments_tree::MomentId;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::machine::Bot;
use crate::statistics::Statistics;

static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../assets/bots");

/// A bot's file with its name, as a link, a browser or a site holds it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BotFile {
    /// The file's name, without `.toml`.
    pub name: String,
    /// Its text.
    pub text: String,
}

impl Stored for BotFile {
    const KIND: Kind = Kind {
        magic: *b"MBOT",
        version: 1,
        name: "bot",
        max_bytes: 2 * Bot::MAX_BYTES,
    };
}

/// The shelf that comes with Moments, in order of name.
pub fn shipped() -> Vec<BotFile> {
    let file = |file: &include_dir::File| {
        Some(BotFile {
            name: file.path().file_stem()?.to_str()?.into(),
            text: file.contents_utf8()?.into(),
        })
    };
    let mut files = Vec::from_iter(SHIPPED.files().filter_map(file));
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files
}

/// How bots played from the same moments of one game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measurements {
    /// The game.
    pub rom: RomHash,
    /// Where each bot's trials began.
    pub starts: Vec<MomentId>,
    /// How long each trial was.
    pub frames: u32,
    /// By [`Bot::fingerprint`], so that an edited bot has none.
    pub bots: Vec<(u64, Statistics)>,
}

impl Stored for Measurements {
    const KIND: Kind = Kind {
        magic: *b"MBMS",
        version: 1,
        name: "measurements of bots",
        max_bytes: 4 << 20,
    };
}

impl Measurements {
    /// The most starts, and the longest trial.
    pub const MAX_STARTS: usize = 64;
    /// Five minutes.
    pub const MAX_FRAMES: u32 = 18_000;

    /// Those of one bot, if it has been measured.
    pub fn of(&self, bot: &Bot) -> Option<Statistics> {
        let fingerprint = bot.fingerprint();
        self.bots
            .iter()
            .find(|of| of.0 == fingerprint)
            .map(|of| of.1)
    }
}

/// What a site adds to the shipped shelf.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SiteBots {
    /// The publisher's own.
    pub bots: Vec<BotFile>,
    /// For each game that has any.
    pub measurements: Vec<Measurements>,
}

impl SiteBots {
    /// The most text of all its bots together.
    pub const MAX_TEXT_BYTES: usize = 32 << 20;
}

impl Stored for SiteBots {
    const KIND: Kind = Kind {
        magic: *b"MBTS",
        version: 1,
        name: "site's bots",
        max_bytes: 64 << 20,
    };
}

impl Bot {
    /// Tells bots apart by what they do, and not by their names or their diagrams.
    pub fn fingerprint(&self) -> u64 {
        let mut plain = Self {
            about: String::new(),
            root: self.root.clone(),
        };
        for (path, _) in self.root.all() {
            let states = plain
                .root
                .at_mut(&path)
                .into_iter()
                .flat_map(|machine| &mut machine.states);
            states
                .enumerate()
                .for_each(|(place, state)| (state.name, state.at) = (place.to_string(), None));
        }
        xxh3_64(plain.to_string().as_bytes())
    }
}
