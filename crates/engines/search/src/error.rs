//! Why a search stops, for good or until it has more files.

use moments_stored::{Address, StoredError};
use moments_text::MAX_WORDS;
use moments_tree::{CorpusId, MomentId};
use moments_vision::{ModelError, PictureError};

use crate::query::MAX_PICTURES;

/// Why a search cannot be answered. Each message is meant for the user.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SearchError {
    #[error("{name}: {cause}")]
    Picture { name: String, cause: PictureError },
    #[error("there is nothing to search for: give a picture, words, a moment or a RAM dump")]
    EmptyQuery,
    #[error("a query may have at most {MAX_PICTURES} pictures, but this one has {0}")]
    TooManyPictures(usize),
    #[error("give from 1 to {MAX_WORDS} words of letters or digits to search for")]
    Words,
    #[error("words cannot be searched for together with pictures, moments or marks")]
    WordsAlone,
    #[error(
        "the index has no text yet; `moments index` reads it, and `moments publish` adds it to a site"
    )]
    NoText,
    #[error("the analogy's alpha must be a number from -100 to 100")]
    Alpha,
    #[error("the RAM dump is empty")]
    EmptyRam,
    #[error("a RAM dump means something in one game only: choose the game to search")]
    RamNeedsGame,
    #[error("no moment satisfies the filter")]
    NothingSelected,
    #[error("the index has no game named {0}")]
    UnknownGame(String),
    #[error("the index has no corpus {0}")]
    UnknownCorpus(CorpusId),
    #[error("the index has no moment {0}")]
    UnknownMoment(MomentId),
    #[error("{0}")]
    Index(StoredError),
    #[error("{}: {cause}", .file.file_name())]
    File { file: Address, cause: StoredError },
    #[error("{}: the file does not fit the rest of the index", .0.file_name())]
    Mismatch(Address),
    #[error(transparent)]
    Model(#[from] ModelError),
}

impl SearchError {
    /// Whether a picture is in a format that only a browser may be able to decode.
    pub fn is_unknown_format(&self) -> bool {
        matches!(
            self,
            Self::Picture {
                cause: PictureError::UnknownFormat | PictureError::Unsupported(_),
                ..
            }
        )
    }
}

/// The outcome of a call that may need files.
#[derive(Clone, Debug, PartialEq)]
pub enum Step<T> {
    /// Supply all of these and make the same call again.
    Need(Vec<Address>),
    Done(T),
}

/// Lets `?` leave for missing files as it does for errors.
pub(crate) enum Halt {
    Need(Vec<Address>),
    Failed(SearchError),
}

impl<E: Into<SearchError>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

pub(crate) fn step<T>(outcome: Result<T, Halt>) -> Result<Step<T>, SearchError> {
    match outcome {
        Ok(value) => Ok(Step::Done(value)),
        Err(Halt::Need(files)) => Ok(Step::Need(files)),
        Err(Halt::Failed(error)) => Err(error),
    }
}
