//! The catalog as version 2 stored it, without bots.

use moments_console::{DumpHash, Platform, RomHash};
use moments_stored::{Address, Kind, Stored, Upgrade};
use moments_tree::Variable;
use serde::{Deserialize, Serialize};

use super::{CorpusEntry, Cover, v1};

#[derive(Serialize, Deserialize)]
pub(super) struct Catalog {
    pub search: Address,
    pub bundled: bool,
    pub games: Vec<GameEntry>,
    pub examples: Vec<Address>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct GameEntry {
    pub name: String,
    pub aliases: Vec<String>,
    pub title: String,
    pub source_name: String,
    pub platform: Platform,
    pub rom_hash: RomHash,
    pub dump_sha256: Option<DumpHash>,
    pub licence: Option<String>,
    pub rom: Vec<Address>,
    pub variables: Vec<Variable>,
    pub corpora: Vec<CorpusEntry>,
    pub cover: Option<Cover>,
}

impl Stored for Catalog {
    const KIND: Kind = Kind {
        version: 2,
        ..super::Catalog::KIND
    };

    const UPGRADE: Option<Upgrade<Self>> = Some(Upgrade::from::<v1::Catalog>());
}

impl From<Catalog> for super::v3::Catalog {
    fn from(
        Catalog {
            search,
            bundled,
            games,
            examples,
        }: Catalog,
    ) -> Self {
        Self {
            search,
            bundled,
            games,
            examples,
            bots: None,
        }
    }
}
