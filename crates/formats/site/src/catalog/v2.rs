//! The catalog as version 2 stored it, without bots.

use moments_stored::{Address, Kind, Stored, Upgrade};
use serde::{Deserialize, Serialize};

use super::{GameEntry, v1};

#[derive(Serialize, Deserialize)]
pub(super) struct Catalog {
    pub search: Address,
    pub bundled: bool,
    pub games: Vec<GameEntry>,
    pub examples: Vec<Address>,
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
