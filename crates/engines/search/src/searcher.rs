//! The crate's entry point.

use std::sync::Arc;

use moments_index::SearchIndex;
use moments_stored::{Address, decode};
use moments_tree::{CorpusId, MomentId};

use crate::error::{SearchError, Step, step};
use crate::files::Files;
use crate::judging::Judging;
use crate::lookup;
use crate::query::{Hit, Query, Results, TimelinePoint};
use crate::scope::{Scope, Selection};
use crate::scoring::{Features, Scoring};
use crate::search::Search;
use crate::text::{self, Line};

/// Answers queries over one index, and keeps a bounded cache of its files.
pub struct Searcher {
    shared: Scope,
    scoring: Scoring,
    judging: Judging,
    files: Files,
}

impl Searcher {
    /// Takes the file that holds a [`SearchIndex`].
    pub fn new(index_file: &[u8]) -> Result<Self, SearchError> {
        Ok(Self::of(decode(index_file).map_err(SearchError::Index)?))
    }

    /// Takes an index that is decoded already.
    pub fn of(index: SearchIndex) -> Self {
        Self {
            shared: Scope::shared(Arc::new(index)),
            scoring: Scoring::DEFAULT,
            judging: Judging::DEFAULT,
            files: Files::default(),
        }
    }

    /// What is indexed.
    pub fn index(&self) -> &SearchIndex {
        &self.shared.index
    }

    /// Hands over a file that a [`Step::Need`] named. Other content is refused.
    pub fn supply(&mut self, file: Address, bytes: &[u8]) -> Result<(), SearchError> {
        self.files.insert(file, bytes)
    }

    /// Makes searches scan every vector and fetch whatever they like, to measure what routing
    /// loses. [`Self::warm_up`] then reads all shards.
    pub fn scan_everything(&mut self) {
        self.shared = Scope::exhaustive(self.shared.index.clone());
    }

    /// Makes later searches score with other coefficients, to try them out.
    pub fn set_scoring(&mut self, scoring: Scoring) {
        self.scoring = scoring;
    }

    /// The same for the coefficients that judge a match.
    pub fn set_judging(&mut self, judging: Judging) {
        self.judging = judging;
    }

    /// Drops the cached files but for the models and the routing table.
    pub fn forget_files(&mut self) {
        self.files.clear();
    }

    /// Loads the shared model and the routing table ahead of the first query.
    pub fn warm_up(&mut self) -> Result<Step<()>, SearchError> {
        let Self { shared, files, .. } = self;
        step((shared.load(files)).and_then(|()| files.embedder(shared.model()).map(drop)))
    }

    /// Checks a query and decodes its pictures. Files that have long gone unused are dropped here.
    pub fn start(&mut self, query: Query) -> Result<Search, SearchError> {
        self.files.trim();
        Search::new(&self.shared, (self.scoring, self.judging), query, None)
    }

    /// The same for a search that only some moments may answer. The query may then be empty, which
    /// lists their scenes by frame, the unaltered ones first.
    pub fn start_among(
        &mut self,
        query: Query,
        selection: Selection,
    ) -> Result<Search, SearchError> {
        self.files.trim();
        Search::new(
            &self.shared,
            (self.scoring, self.judging),
            query,
            Some(selection),
        )
    }

    /// First results for a query of pictures alone, by their vectors. They take a fraction of the
    /// files and the time of the answer, which does not depend on whether they were asked for.
    pub fn preview(&mut self, search: &mut Search) -> Result<Step<Option<Results>>, SearchError> {
        step(search.preview(&mut self.files))
    }

    /// Goes on as far as the files at hand allow.
    pub fn advance(&mut self, search: &mut Search) -> Result<Step<Results>, SearchError> {
        step(search.advance(&mut self.files))
    }

    /// Every frame that a finished search compared with its pictures, and what it measured there.
    /// A frame comes once for each view of a picture that it was compared with.
    pub fn comparisons(
        &mut self,
        search: &Search,
    ) -> Result<Step<Vec<(Hit, Features)>>, SearchError> {
        step(search.comparisons(&mut self.files))
    }

    /// The score of every moment of a corpus for a finished search, by frame.
    pub fn timeline(
        &mut self,
        search: &Search,
        corpus: &CorpusId,
    ) -> Result<Step<Vec<TimelinePoint>>, SearchError> {
        step(search.timeline(&mut self.files, corpus))
    }

    /// The frames and thumbnails of some moments, with a score of zero.
    pub fn moments(&mut self, moments: &[MomentId]) -> Result<Step<Vec<Hit>>, SearchError> {
        step(lookup::hits(&self.shared, &mut self.files, moments))
    }

    /// Up to `count` moments that show a corpus's variety, by frame.
    pub fn browse(
        &mut self,
        corpus: &CorpusId,
        count: usize,
    ) -> Result<Step<Vec<Hit>>, SearchError> {
        step(lookup::browse(&self.shared, &mut self.files, corpus, count))
    }

    /// All the text of a game, each passage once, in order of frame.
    pub fn script(&mut self, game: &str) -> Result<Step<Vec<Line>>, SearchError> {
        step(text::script(&self.shared, &mut self.files, game))
    }

    /// Every file, but for the index itself, that searching a game offline takes.
    pub fn files(&mut self, game: &str) -> Result<Step<Vec<Address>>, SearchError> {
        step(lookup::game_files(&self.shared, &mut self.files, game))
    }
}
