//! The published form of a library.
//!
//! A site is the app beside a `data/` folder. [`CATALOG`] is the one file there whose name is
//! fixed; every other one is named by its content, and reached from it:
//!
//! ```text
//! Catalog ─┬─ the search index's root
//!          ├─ example screenshots
//!          ├─ Identity ── About, the logo, the exhibits
//!          └─ each game ─┬─ RomFile, if it may be redistributed
//!                        ├─ Atlas ── AtlasPictures
//!                        └─ each corpus ─┬─ MomentTree, Columns
//!                                        └─ CorpusManifest ── PicturePacks, KeyframePacks
//! ```

mod atlas;
mod catalog;
pub mod citation;
mod identity;
mod keyframes;
mod manifest;
pub mod moment_file;
mod pictures;
pub mod reference;
pub mod route;
mod selection;

pub use atlas::{Atlas, AtlasPictures, AtlasPlace};
pub use catalog::{
    CATALOG, Catalog, CorpusEntry, Cover, DATA_FOLDER, GameEntry, HackEntry, HackFile, RomFile,
};
pub use identity::{About, Feature, Identity};
pub use keyframes::{KeyframeError, KeyframePack, xor};
pub use manifest::{Columns, CorpusManifest};
pub use pictures::PicturePack;
pub use selection::{Selector, UnpublishedByte, WrongColumns, select};
