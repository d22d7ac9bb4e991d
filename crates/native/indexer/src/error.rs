//! Why an index cannot be built or read.

use moments_library::LibraryError;
use moments_vision::ModelError;

/// Why an index cannot be built or read.
#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    /// A file is at fault.
    #[error(transparent)]
    File(#[from] LibraryError),
    /// A model cannot be loaded or run.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The network that reads text cannot be run.
    #[error("the text cannot be read: {0:#}")]
    Reader(moments_reader::ReaderError),
    /// The [`crate::Progress`] callback asked to stop.
    #[error("indexing was interrupted; `moments index` goes on from here")]
    Interrupted,
}

pub(crate) type Result<T> = std::result::Result<T, IndexError>;
