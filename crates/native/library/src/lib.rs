//! Where does a publisher's work live, and how does it survive a killed command?
//!
//! ```text
//! library.bin                     marks the folder and gives its layout's version
//! names.bin                       names that stay with a game after `rename` or `remove`
//! inventory.bin                   what the library should hold, so that a loss is noticed
//! removed/ROM_HASH/CORPUS.bin     trees of removed corpora, whose ids keep their meaning
//! site.toml, exhibits.toml        the publisher's own words
//! bots/NAME.toml                  the publisher's bots
//!      measured/ROM_HASH.bin      how bots have played in a game; derivable
//! games/GAME/game.bin             written last, so a game is whole or absent
//!            rom.bin
//!            profile.toml
//!            profile.given.toml   the profile as `add` last got it, which tells the edits
//!            CORPUS/tree.bin      written after the packs, so its moments are all there
//!                   origin.bin
//!                   checkpoint.bin                     the crawler's place; derivable
//!                   {pictures,ram,keyframes}-N.bin     128 moments a pack
//! ```
//!
//! Readers take no lock: every file is replaced atomically, and only by one that holds more.

mod background;
mod corpus;
mod delta;
mod error;
pub mod files;
mod folder;
mod footprint;
mod game;
mod hashed;
mod inventory;
mod keyframes;
mod layout;
mod library;
mod lock;
mod marker;
mod merge;
mod names;
mod pack;
mod packer;
mod picture;
mod profile;
mod profile_merge;
mod removal;
mod shelf;
mod site_settings;
mod symbols;
mod text;
mod verify;
mod writer;

pub use background::BackgroundTasks;
pub use corpus::Corpus;
pub use error::{LibraryError, Result};
pub use folder::GameFolder;
pub use footprint::Footprint;
pub use game::Game;
pub use hashed::HashedFolder;
pub use inventory::Holding;
pub use library::Library;
pub use merge::{Merged, MergedCorpus};
pub use profile::ProfileFile;
pub use shelf::ReadBot;
pub use site_settings::SiteSettings;
pub use symbols::{LeftOut, Symbols};
pub use text::read_text;
pub use verify::{Damage, Outcome, Verified, VerifyProgress};
pub use writer::{CorpusWriter, Snapshot};
