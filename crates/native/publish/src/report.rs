//! What was published.

use serde::{Deserialize, Serialize};

use crate::Size;

/// What a site now holds. These fields are the keys of `moments publish --json`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// How many games it has.
    pub games: usize,
    /// How many moments they have in all.
    pub moments: u64,
    /// The data files that the catalog leads to.
    #[serde(flatten)]
    pub size: Size,
    /// How many of those the site did not have before.
    pub new_files: usize,
    /// Full-size pictures, of which each moment has one.
    pub pictures: KeptCount,
    /// The keyframes that would shorten a replay.
    pub keyframes: KeptCount,
    /// Whether the previous generation was deleted at once, because both would not fit.
    pub previous_dropped: bool,
    /// Whether small files were joined into bundles.
    pub bundled: bool,
    /// The games whose moments all show one picture, as when a ROM hangs at power-on.
    pub frozen: Vec<String>,
    /// The exhibits and examples that need a game which the site does not have, in words.
    pub left_out: Vec<String>,
}

/// How many of something a site has, and how many it does without.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeptCount {
    /// On the site.
    pub kept: u64,
    /// Left out to save space.
    pub dropped: u64,
}

impl KeptCount {
    pub(crate) fn of(kept: usize, all: usize) -> Self {
        Self {
            kept: kept as u64,
            dropped: (all - kept) as u64,
        }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.kept += other.kept;
        self.dropped += other.dropped;
    }
}
