//! The catalog as version 3 stored it, without hacks.

use moments_stored::{Address, Kind, Stored, Upgrade};
use serde::{Deserialize, Serialize};

use super::{GameEntry, v2};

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
            games: catalog.games,
            examples: catalog.examples,
            bots: catalog.bots,
            hacks: Vec::new(),
        }
    }
}
