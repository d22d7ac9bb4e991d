//! The whole search path, with no I/O, so that the page and the command line give one answer.
//!
//! A [`Searcher`] says which files it needs next and is given their bytes. To judge a match, a
//! search then asks for the full pictures of a few moments, which are not part of the index:
//!
//! ```
//! # use moments_search::{Query, Results, SearchError, Searcher, Step};
//! # fn fetch(_: moments_stored::Address) -> Vec<u8> { Vec::new() }
//! # fn picture(_: &moments_tree::MomentId) -> Option<Vec<u8>> { None }
//! # fn answer(searcher: &mut Searcher, query: Query) -> Result<Results, SearchError> {
//! let mut search = searcher.start(query)?;
//! loop {
//!     match searcher.advance(&mut search)? {
//!         Step::Done(results) if search.wanted().is_empty() => return Ok(results),
//!         Step::Done(_) => {
//!             for moment in search.wanted() {
//!                 search.show(&moment, picture(&moment).as_deref());
//!             }
//!         }
//!         Step::Need(files) => {
//!             for file in files {
//!                 searcher.supply(file, &fetch(file))?;
//!             }
//!         }
//!     }
//! }
//! # }
//! ```

mod animation;
mod budget;
mod error;
mod feedback;
mod files;
mod framing;
mod judging;
mod lookup;
mod marks;
mod matching;
mod photograph;
mod position;
mod query;
mod ranking;
mod rerank;
mod router;
mod scope;
mod scoring;
mod screenshot;
mod search;
mod searcher;
#[cfg(test)]
mod tests;
mod text;
mod timeline;
mod verification;
mod video;

pub use animation::{Animation, is_animated};
pub use error::{SearchError, Step};
pub use judging::{GameEvidence, Judging, Logistic, PlaceEvidence};
pub use query::{
    Analogy, Detected, Hit, Lead, MAX_PICTURES, MAX_SCENES, Match, Outline, Picture, Query,
    QueryPicture, Results, Scene, TimelinePoint,
};
pub use scope::Selection;
pub use scoring::{Features, Scoring};
pub use search::Search;
pub use searcher::Searcher;
pub use text::Line;
pub use timeline::{Segment, Timeline};
pub use video::Video;
