//! The root as version 2 stored it, which had no text.

use moments_stored::{Address, Kind, Part, Stored, Upgrade};
use moments_tree::AlteredMoments;
use serde::{Deserialize, Serialize};

use super::ShardEntry;
use crate::Edition;

#[derive(Serialize, Deserialize)]
pub(super) struct SearchIndex {
    pub model: Address,
    pub map: Option<Address>,
    pub bundled: bool,
    pub games: Vec<GameIndex>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct GameIndex {
    pub name: String,
    pub rom: [u8; 32],
    pub edition: Edition,
    pub memory_model: Part,
    pub corpora: Vec<CorpusIndex>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct CorpusIndex {
    pub name: String,
    pub moments: u32,
    pub altered: Option<AlteredMoments>,
    pub routes: Part,
    pub directory: Part,
    pub map: Part,
    pub own_model: Option<Address>,
    pub shards: Vec<ShardEntry>,
}

impl Stored for SearchIndex {
    const KIND: Kind = Kind {
        version: 2,
        ..super::SearchIndex::KIND
    };

    const UPGRADE: Option<Upgrade<Self>> = Some(Upgrade::from::<super::v1::SearchIndex>());
}

impl From<SearchIndex> for super::SearchIndex {
    fn from(index: SearchIndex) -> Self {
        Self {
            model: index.model,
            map: index.map,
            text: None,
            bundled: index.bundled,
            games: index.games.into_iter().map(Into::into).collect(),
        }
    }
}

impl From<GameIndex> for super::GameIndex {
    fn from(game: GameIndex) -> Self {
        Self {
            name: game.name,
            rom: game.rom,
            edition: game.edition,
            memory_model: game.memory_model,
            corpora: game.corpora.into_iter().map(Into::into).collect(),
        }
    }
}

impl From<CorpusIndex> for super::CorpusIndex {
    fn from(corpus: CorpusIndex) -> Self {
        Self {
            name: corpus.name,
            moments: corpus.moments,
            altered: corpus.altered,
            transcript: None,
            routes: corpus.routes,
            directory: corpus.directory,
            map: corpus.map,
            own_model: corpus.own_model,
            shards: corpus.shards,
        }
    }
}
