//! How does a library get its search files?
//!
//! ```text
//! index/root.bin      the SearchIndex; replacing it switches to new files all at once
//!       pending.bin   the games done so far, while a new model re-embeds the library
//!       HASH.bin      everything else, as a small site holds it
//! ```
//!
//! All of it can be derived again from the library, but for the models.

mod altered;
mod cluster;
mod corpus;
mod error;
mod follow;
mod frames;
mod game;
mod map;
mod memory;
mod models;
mod routing;
mod store;
mod text;
mod update;
mod verify;

pub use error::IndexError;
use error::Result;
pub use follow::{Followed, follow, holdings};
pub use frames::{UniqueFrame, picture_of, read_frames};
pub use game::{Skipped, Updated, covers};
pub use map::lay_out;
pub use memory::{MemoryEmbedder, fit_projection};
pub use models::{DEFAULT_MODEL, Models, model};
pub use routing::cover;
pub use store::Store;
pub use text::write_text_index;
pub use update::{Progress, adopt, update, update_with};
pub use verify::{repair, verify};
