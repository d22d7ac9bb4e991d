//! How does the command search a library?
//!
//! [`moments_search::Searcher`] does no I/O. A [`LibrarySearcher`] hands it the files that it asks
//! for from the library's index, as the page does from a site. [`select`] finds the moments that
//! a filter limits a search to, and [`exact_frame`] the very frame of a picture.

mod error;
mod exact;
mod searcher;
mod selection;

pub use error::LibrarySearchError;
pub use exact::{Exact, exact_frame};
pub use searcher::LibrarySearcher;
pub use selection::{Passes, passing, select};
