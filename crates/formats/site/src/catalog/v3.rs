//! The catalog as version 3 stored it, without hacks, atlases or an identity.

use moments_stored::{Address, Kind, Stored, Upgrade};
use moments_tree::Credit;
use serde::{Deserialize, Serialize};

use super::v2::{self, GameEntry};
use crate::Identity;

#[derive(Serialize, Deserialize)]
pub(super) struct Catalog {
    pub search: Address,
    pub bundled: bool,
    pub games: Vec<GameEntry>,
    pub examples: Vec<Address>,
    pub bots: Option<Address>,
}

impl Stored for Catalog {
    const KIND: Kind = Kind {
        version: 3,
        ..super::Catalog::KIND
    };

    const UPGRADE: Option<Upgrade<Self>> = Some(Upgrade::from::<v2::Catalog>());
}

impl From<Catalog> for super::Catalog {
    fn from(catalog: Catalog) -> Self {
        Self {
            search: catalog.search,
            bundled: catalog.bundled,
            games: catalog.games.into_iter().map(Into::into).collect(),
            examples: catalog.examples,
            bots: catalog.bots,
            hacks: Vec::new(),
            identity: Identity::default(),
        }
    }
}

impl From<GameEntry> for super::GameEntry {
    fn from(game: GameEntry) -> Self {
        Self {
            name: game.name,
            aliases: game.aliases,
            title: game.title,
            source_name: game.source_name,
            platform: game.platform,
            rom_hash: game.rom_hash,
            dump_sha256: game.dump_sha256,
            licence: game.licence,
            rom: game.rom,
            variables: game.variables,
            corpora: game.corpora,
            cover: game.cover,
            credit: Credit::default(),
            atlas: None,
        }
    }
}
