//! The words on screen, and how they are found without a model.
//!
//! ```text
//! Transcript (one for each corpus of a library)
//!     ↓ build
//! TextIndex ─┬─ TermShard   which passages have a term
//!            └─ Page        the passages themselves
//! ```
//!
//! Passages are numbered through the whole index, game after game. A query reads the shards of
//! its [`Words`], and then only the pages with the likeliest passages.

mod index;
mod terms;
mod transcript;
mod words;

pub use index::{CorpusPassages, GameText, Page, TextIndex, build};
pub use terms::TermShard;
pub use transcript::{Passage, Transcript};
pub use words::{MAX_WORDS, Words, are_alike, terms_of};
