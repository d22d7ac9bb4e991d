mod v1;
mod v2;
mod v3;

use moments_console::{Base, DumpHash, Hack, Patch, Platform, Rom, RomHash};
use moments_stored::{Address, Kind, Part, Stored, Upgrade};
use moments_tree::{Credit, MomentNumber, Origin, Variable};
use serde::{Deserialize, Serialize};

use crate::Identity;

/// The folder beside `index.html` that holds a site's data.
pub const DATA_FOLDER: &str = "data";

/// The entry file's name within [`DATA_FOLDER`].
pub const CATALOG: &str = "catalog.bin";

/// The entry file. Replacing it switches a site from one generation to the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    /// The root of the search index.
    pub search: Address,
    /// Whether small files are joined into bundles. A [`Part`] may then take megabytes to fetch.
    pub bundled: bool,
    /// Every game, in order of name.
    pub games: Vec<GameEntry>,
    /// JPEG screenshots for a visitor who has none.
    pub examples: Vec<Address>,
    /// The publisher's bots and their statistics, as a `moments_bot::SiteBots`, if there are any.
    pub bots: Option<Address>,
    /// The games that are made from others.
    pub hacks: Vec<HackEntry>,
    /// Whose site it is.
    pub identity: Identity,
}

impl Stored for Catalog {
    const KIND: Kind = Kind {
        magic: *b"MCAT",
        version: 4,
        name: "catalog",
        max_bytes: 32 << 20,
    };

    const UPGRADE: Option<Upgrade<Self>> = Some(Upgrade::from::<v3::Catalog>());
}

impl Catalog {
    /// Finds a game by its name, or by one that it had before.
    pub fn game(&self, name: &str) -> Option<&GameEntry> {
        let answers =
            |game: &&GameEntry| game.name == name || game.aliases.iter().any(|alias| alias == name);
        self.games.iter().find(answers)
    }

    /// Finds a game by its ROM.
    pub fn game_with(&self, rom: RomHash) -> Option<&GameEntry> {
        self.games.iter().find(|game| game.rom_hash == rom)
    }

    /// What the game with this ROM is made from, if it is a hack.
    pub fn hack(&self, rom: RomHash) -> Option<&HackEntry> {
        self.hacks.iter().find(|hack| hack.rom == rom)
    }

    /// The files that the site has toward a game's ROM: its own, or its patch and those of its base.
    pub fn rom_files(&self, rom: RomHash) -> Vec<Address> {
        let own = |rom| self.game_with(rom).into_iter().flat_map(|game| &game.rom);
        let hack = self.hack(rom).filter(|hack| !hack.patch.is_empty());
        let of_hack = hack
            .into_iter()
            .flat_map(|hack| hack.patch.iter().chain(own(hack.base.rom)));
        own(rom).chain(of_hack).copied().collect()
    }

    /// Finds the game and corpus that a moment id names.
    pub fn corpus(&self, game: &str, corpus: &str) -> Option<(&GameEntry, &CorpusEntry)> {
        let game = self.game(game)?;
        Some((
            game,
            game.corpora.iter().find(|entry| entry.name == corpus)?,
        ))
    }
}

/// One game of a site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameEntry {
    /// Its name in moment ids.
    pub name: String,
    /// Its former names, which old links have.
    pub aliases: Vec<String>,
    /// The title to show.
    pub title: String,
    /// The stem of the publisher's file, which often names the region and revision.
    pub source_name: String,
    /// Its console.
    pub platform: Platform,
    /// What a visitor's ROM must hash to.
    pub rom_hash: RomHash,
    /// The SHA-256 of the publisher's dump. A catalog of version 1 does not have it.
    pub dump_sha256: Option<DumpHash>,
    /// The licence in its profile.
    pub licence: Option<String>,
    /// The [`RomFile`]s that make up its ROM, if the profile allows the site to hold it.
    pub rom: Vec<Address>,
    /// The variables in its profile, in the order of [`crate::Columns`].
    pub variables: Vec<Variable>,
    /// Its corpora, in order of name.
    pub corpora: Vec<CorpusEntry>,
    /// The moment whose picture stands for it. A catalog of version 1 does not have it.
    pub cover: Option<Cover>,
    /// What its profile says of it.
    pub credit: Credit,
    /// Its [`crate::Atlas`]. Catalogs before version 4 have none.
    pub atlas: Option<Address>,
}

/// A game of a site that a patch makes from another, which need not be on the site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HackEntry {
    /// The patched game.
    pub rom: RomHash,
    /// The other.
    pub base: Base,
    /// The [`RomFile`]s that make up its [`HackFile`], if the site carries that.
    pub patch: Vec<Address>,
}

/// A patch, with what it needs to give the same game from any copy of its base.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HackFile(pub Hack);

impl Stored for HackFile {
    const KIND: Kind = Kind {
        magic: *b"MHCK",
        version: 1,
        name: "stored patch",
        max_bytes: 2 * Patch::MAX_BYTES,
    };
}

/// A clear moment of one game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cover {
    /// The name of its corpus.
    pub corpus: String,
    /// Its number there.
    pub number: MomentNumber,
}

/// One corpus of a site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CorpusEntry {
    /// Its name in moment ids.
    pub name: String,
    /// How it was made.
    pub origin: Origin,
    /// How many moments it has.
    pub moments: u32,
    /// Frames a second, to turn frames into time.
    pub frame_rate: f64,
    /// Its [`crate::CorpusManifest`].
    pub manifest: Part,
    /// Its [`moments_tree::MomentTree`].
    pub tree: Part,
    /// Its [`crate::Columns`].
    pub columns: Part,
    /// The size of those three, and of the packs that the manifest names.
    pub bytes: u64,
}

/// A game's clean file, as [`Rom::load`] takes it. On a site, it is one part of that.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RomFile(#[serde(with = "serde_bytes")] pub Vec<u8>);

impl RomFile {
    /// Some hosts refuse a file of more than 10 MB.
    pub const PART_BYTES: usize = 8 << 20;
}

impl Stored for RomFile {
    const KIND: Kind = Kind {
        magic: *b"MROM",
        version: 1,
        name: "stored ROM",
        max_bytes: Rom::MAX_BYTES + 16,
    };
}
