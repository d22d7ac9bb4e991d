//! The catalog as version 1 stored it, without the games' covers and the hashes of their dumps.

use moments_console::{Platform, RomHash};
use moments_stored::{Address, Kind, Stored};
use moments_tree::Variable;
use serde::{Deserialize, Serialize};

use super::CorpusEntry;

#[derive(Serialize, Deserialize)]
pub(super) struct Catalog {
    search: Address,
    bundled: bool,
    games: Vec<GameEntry>,
    examples: Vec<Address>,
}

#[derive(Serialize, Deserialize)]
struct GameEntry {
    name: String,
    aliases: Vec<String>,
    title: String,
    source_name: String,
    platform: Platform,
    rom_hash: RomHash,
    licence: Option<String>,
    rom: Option<Address>,
    variables: Vec<Variable>,
    corpora: Vec<CorpusEntry>,
}

impl Stored for Catalog {
    const KIND: Kind = Kind {
        version: 1,
        ..super::Catalog::KIND
    };
}

impl From<Catalog> for super::v2::Catalog {
    fn from(catalog: Catalog) -> Self {
        Self {
            search: catalog.search,
            bundled: catalog.bundled,
            games: catalog.games.into_iter().map(Into::into).collect(),
            examples: catalog.examples,
        }
    }
}

impl From<GameEntry> for super::v2::GameEntry {
    fn from(game: GameEntry) -> Self {
        Self {
            name: game.name,
            aliases: game.aliases,
            title: game.title,
            source_name: game.source_name,
            platform: game.platform,
            rom_hash: game.rom_hash,
            dump_sha256: None,
            licence: game.licence,
            rom: Vec::from_iter(game.rom),
            variables: game.variables,
            corpora: game.corpora,
            cover: None,
        }
    }
}
