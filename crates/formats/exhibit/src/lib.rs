//! How are moments put in order, with words?
//!
//! An [`Exhibit`] is what a publisher writes, and also what a visitor gathers. People exchange
//! [`Exhibits`] as a TOML file or in a link, and a site or a browser keeps them in the stored envelope.

mod file;
pub mod markdown;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
pub use file::{ExhibitError, MAX_FILE_BYTES};
use moments_site::route::{LinkError, MomentLink};
use moments_stored::{Invalid, Kind, Stored, ensure};
use serde::{Deserialize, Serialize};

/// Moments in order, with notes on them and text between them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Exhibit {
    /// Its name in links, if that is not to be made from its title.
    pub name: String,
    /// Plain text.
    pub title: String,
    /// Markdown that comes before the moments.
    pub text: String,
    /// Its moments.
    pub entries: Vec<Entry>,
}

/// One moment of an exhibit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The state.
    pub link: MomentLink,
    /// Plain text that stands beside its picture.
    pub note: String,
    /// Markdown that follows it.
    pub text: String,
}

/// What one file or link holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Exhibits(pub Vec<Exhibit>);

impl Entry {
    /// One with no words yet.
    pub fn of(link: MomentLink) -> Self {
        Self {
            link,
            note: String::new(),
            text: String::new(),
        }
    }
}

impl Exhibit {
    /// The most moments in one.
    pub const MAX_ENTRIES: usize = 1000;

    /// Adds a moment at the end, unless it is there already. It then gains the words that it lacks.
    pub fn add(&mut self, entry: Entry) -> Result<(), ExhibitError> {
        if let Some(known) = self.entries.iter_mut().find(|of| of.link == entry.link) {
            join(&mut known.note, &entry.note);
            join(&mut known.text, &entry.text);
        } else if self.entries.len() < Self::MAX_ENTRIES {
            self.entries.push(entry);
        } else {
            return Err(ExhibitError::TooMany);
        }
        Ok(())
    }

    /// Takes in another's moments and text, and its title if this has none.
    pub fn merge(&mut self, other: Self) -> Result<(), ExhibitError> {
        if self.title.is_empty() {
            self.title = other.title;
        }
        join(&mut self.text, &other.text);
        other
            .entries
            .into_iter()
            .try_for_each(|entry| self.add(entry))
    }
}

fn join(ours: &mut String, theirs: &str) {
    if !ours.contains(theirs) {
        let gap = if ours.is_empty() { "" } else { "\n\n" };
        ours.extend([gap, theirs]);
    }
}

impl Exhibits {
    /// The most in one file.
    pub const MAX: usize = 200;

    /// As a link has them.
    pub fn to_link(&self) -> String {
        URL_SAFE_NO_PAD.encode(moments_stored::encode(self))
    }

    /// The inverse of [`Self::to_link`].
    pub fn from_link(data: &str) -> Result<Self, LinkError> {
        let file = URL_SAFE_NO_PAD.decode(data).ok();
        (file.and_then(|file| moments_stored::decode(&file).ok()))
            .ok_or_else(|| LinkError::Damaged("collection".into()))
    }

    fn is_within_limits(&self) -> bool {
        self.0.len() <= Self::MAX
            && (self.0.iter()).all(|of| of.entries.len() <= Exhibit::MAX_ENTRIES)
    }
}

impl Stored for Exhibits {
    const KIND: Kind = Kind {
        magic: *b"MEXH",
        version: 1,
        name: "exhibits",
        max_bytes: 2 * MAX_FILE_BYTES,
    };

    fn validate(&self) -> Result<(), Invalid> {
        ensure(self.is_within_limits(), "it has too many moments")
    }
}
