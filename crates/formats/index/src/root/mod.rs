//! The one file that leads to all others.

mod v1;
mod v2;

use moments_stored::{Address, Invalid, Kind, Part, Stored, Upgrade, ensure};
use moments_tree::{AlteredMoments, CorpusId, MomentNumber};
use serde::{Deserialize, Serialize};

use crate::{Directory, Edition};

/// The root of a library's or a site's search files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchIndex {
    /// The [`Model`] that all games share.
    pub model: Address,
    /// The [`crate::Map`] of all landmarks. Only a site has one.
    pub map: Option<Address>,
    /// The root of the index of words on screen. A root before version 3 has none.
    pub text: Option<Address>,
    /// Whether shards and thumbnail packs share files, so that a search can afford few of those.
    pub bundled: bool,
    /// By name.
    pub games: Vec<GameIndex>,
}

/// One game's part of a [`SearchIndex`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameIndex {
    pub name: String,
    /// The hash of its ROM, by which it is known under another name.
    pub rom: [u8; 32],
    pub edition: Edition,
    /// The [`crate::MemoryModel`] behind the memory vectors of all the game's corpora.
    pub memory_model: Part,
    pub corpora: Vec<CorpusIndex>,
}

/// One corpus's part of a [`SearchIndex`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CorpusIndex {
    pub name: String,
    /// How many moments the corpus had when it was indexed.
    pub moments: u32,
    /// Which of them are altered. A root of version 1 does not say, and only the tree can tell.
    pub altered: Option<AlteredMoments>,
    /// The text in its pictures, once that has been read. A site has it only by way of
    /// [`SearchIndex::text`].
    pub transcript: Option<Address>,
    /// Its [`crate::Routes`].
    pub routes: Part,
    /// Its [`Directory`].
    pub directory: Part,
    /// Its [`crate::Map`].
    pub map: Part,
    /// A [`Model`] that replaces the shared one when only this corpus is searched.
    pub own_model: Option<Address>,
    /// Empty while a damaged corpus waits to be indexed again.
    pub shards: Vec<ShardEntry>,
}

/// A shard and the files that run beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShardEntry {
    /// A [`crate::Shard`].
    pub shard: Part,
    /// [`crate::Vectors`] with the memory vector of each member.
    pub memory: Part,
    /// [`crate::Vectors`] with each row as the corpus's own model sees it.
    pub own: Option<Part>,
}

impl SearchIndex {
    /// The game of this name.
    pub fn game(&self, name: &str) -> Option<&GameIndex> {
        self.games.iter().find(|game| game.name == name)
    }

    /// The corpus with this id.
    pub fn corpus(&self, id: &CorpusId) -> Option<&CorpusIndex> {
        self.game(&id.game)?.corpus(&id.corpus)
    }

    /// The ids of all corpora.
    pub fn corpora(&self) -> impl Iterator<Item = CorpusId> {
        self.games.iter().flat_map(|game| {
            (game.corpora.iter()).map(|corpus| CorpusId::new(&game.name, &corpus.name))
        })
    }
}

impl GameIndex {
    /// The game's corpus of this name.
    pub fn corpus(&self, name: &str) -> Option<&CorpusIndex> {
        self.corpora.iter().find(|corpus| corpus.name == name)
    }
}

impl CorpusIndex {
    /// Whether a moment is known to be altered.
    pub fn is_altered(&self, number: MomentNumber) -> bool {
        (self.altered.as_ref()).is_some_and(|altered| altered.contains(number))
    }

    /// Every file of this corpus, given its directory; a bundle comes more than once. Searching it
    /// also takes [`SearchIndex::model`] and [`GameIndex::memory_model`].
    pub fn files(&self, directory: &Directory) -> Vec<Address> {
        let shards = (self.shards.iter())
            .flat_map(|entry| [entry.shard, entry.memory].into_iter().chain(entry.own));
        let parts = [self.routes, self.directory, self.map].into_iter();
        (parts.chain(shards).map(|part| part.file))
            .chain(self.own_model)
            .chain(self.transcript)
            .chain(directory.thumbnails.iter().copied())
            .collect()
    }
}

impl Stored for SearchIndex {
    const KIND: Kind = Kind {
        magic: *b"MIDX",
        version: 3,
        name: "search index",
        max_bytes: 64 << 20,
    };

    const UPGRADE: Option<Upgrade<Self>> = Some(Upgrade::from::<v2::SearchIndex>());

    fn validate(&self) -> Result<(), Invalid> {
        let corpora = || self.games.iter().flat_map(|game| &game.corpora);
        (corpora().flat_map(|corpus| &corpus.altered)).try_for_each(AlteredMoments::validate)?;
        let is_sound = corpora().all(|corpus| {
            (corpus.shards.iter()).all(|entry| entry.own.is_some() == corpus.own_model.is_some())
        });
        ensure(is_sound, "a corpus's own model and vectors do not match")
    }
}

/// An ONNX encoder of pictures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model(#[serde(with = "serde_bytes")] pub Vec<u8>);

impl Stored for Model {
    const KIND: Kind = Kind {
        magic: *b"MONX",
        version: 1,
        name: "model",
        max_bytes: 64 << 20,
    };
}
