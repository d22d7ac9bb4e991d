//! The published form of a library.
//!
//! A site is the app beside a `data/` folder. [`CATALOG`] is the one file there whose name is
//! fixed; every other one is named by its content, and reached from it:
//!
//! ```text
//! Catalog ─┬─ the search index's root
//!          ├─ example screenshots
//!          └─ each game ─┬─ RomFile, if it may be redistributed
//!                        └─ each corpus ─┬─ MomentTree, Columns
//!                                        └─ CorpusManifest ── PicturePacks, KeyframePacks
//! ```

mod catalog;
pub mod citation;
mod keyframes;
mod manifest;
pub mod moment_file;
mod pictures;
pub mod route;
mod selection;

pub use catalog::{
    CATALOG, Catalog, CorpusEntry, Cover, DATA_FOLDER, GameEntry, HackEntry, HackFile, RomFile,
};
pub use keyframes::{KeyframeError, KeyframePack, xor};
pub use manifest::{Columns, CorpusManifest};
pub use pictures::PicturePack;
pub use selection::{Selector, UnpublishedByte, WrongColumns, select};
