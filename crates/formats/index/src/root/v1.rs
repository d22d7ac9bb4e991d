//! The root as version 1 stored it, which did not say which moments are altered.

use moments_stored::{Address, Kind, Part, Stored};
use serde::{Deserialize, Serialize};

use super::{ShardEntry, v2};
use crate::Edition;

#[derive(Serialize, Deserialize)]
pub(super) struct SearchIndex {
    model: Address,
    map: Option<Address>,
    bundled: bool,
    games: Vec<GameIndex>,
}

#[derive(Serialize, Deserialize)]
struct GameIndex {
    name: String,
    rom: [u8; 32],
    edition: Edition,
    memory_model: Part,
    corpora: Vec<CorpusIndex>,
}

#[derive(Serialize, Deserialize)]
struct CorpusIndex {
    name: String,
    moments: u32,
    routes: Part,
    directory: Part,
    map: Part,
    own_model: Option<Address>,
    shards: Vec<ShardEntry>,
}

impl Stored for SearchIndex {
    const KIND: Kind = Kind {
        version: 1,
        ..super::SearchIndex::KIND
    };
}

impl From<SearchIndex> for v2::SearchIndex {
    fn from(index: SearchIndex) -> Self {
        Self {
            model: index.model,
            map: index.map,
            bundled: index.bundled,
            games: index.games.into_iter().map(Into::into).collect(),
        }
    }
}

impl From<GameIndex> for v2::GameIndex {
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

impl From<CorpusIndex> for v2::CorpusIndex {
    fn from(corpus: CorpusIndex) -> Self {
        Self {
            name: corpus.name,
            moments: corpus.moments,
            altered: None,
            routes: corpus.routes,
            directory: corpus.directory,
            map: corpus.map,
            own_model: corpus.own_model,
            shards: corpus.shards,
        }
    }
}
