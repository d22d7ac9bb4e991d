//! Runs the page's search over a library's own files.

use std::collections::BTreeMap;

use moments_index::SearchIndex;
use moments_indexer::{Followed, Store, follow};
use moments_library::{Corpus, Library};
use moments_search::{
    Features, Hit, Judging, Line, Query, Results, Scoring, Search, SearchError, Searcher,
    Selection, Step,
};
use moments_tree::{CorpusId, MomentId};

use crate::error::Result;

/// A [`Searcher`] that reads what it needs from a library.
pub struct LibrarySearcher {
    library: Library,
    store: Store,
    /// The root as it was stored.
    root: SearchIndex,
    unindexed: Vec<CorpusId>,
    searcher: Searcher,
    /// The corpora that pictures have been read from, or none for one that does not open.
    corpora: BTreeMap<CorpusId, Option<Corpus>>,
    reads_pictures: bool,
    last: Option<Search>,
}

impl LibrarySearcher {
    /// Opens the index as it stands, less what the library no longer has.
    pub fn open(library: &Library) -> Result<Self> {
        let store = Store::of(library);
        let root = store.root()?;
        let Followed { index, unindexed } = follow(library, &root)?;
        Ok(Self {
            library: library.clone(),
            store,
            root,
            unindexed,
            searcher: Searcher::of(index),
            corpora: BTreeMap::new(),
            reads_pictures: true,
            last: None,
        })
    }

    /// The corpora with moments that the index lacks.
    pub fn unindexed(&self) -> &[CorpusId] {
        &self.unindexed
    }

    /// What is indexed.
    pub fn index(&self) -> &SearchIndex {
        self.searcher.index()
    }

    /// See [`Searcher::set_scoring`].
    pub fn set_scoring(&mut self, scoring: Scoring) {
        self.searcher.set_scoring(scoring);
    }

    /// See [`Searcher::set_judging`].
    pub fn set_judging(&mut self, judging: Judging) {
        self.searcher.set_judging(judging);
    }

    /// Makes searches judge a match by thumbnails alone, as a site without full pictures does.
    pub fn go_by_thumbnails(&mut self) {
        self.reads_pictures = false;
    }

    /// The last search that was answered.
    pub fn last(&self) -> Option<&Search> {
        self.last.as_ref()
    }

    /// See [`Searcher::script`].
    pub fn script(&mut self, game: &str) -> Result<Vec<Line>> {
        self.finish(|searcher| searcher.script(game))
    }

    /// Answers a query.
    pub fn search(&mut self, query: Query) -> Result<Results> {
        self.answer(|searcher| searcher.start(query.clone()))
    }

    /// Answers a query with some moments only.
    pub fn search_among(&mut self, query: Query, selection: Selection) -> Result<Results> {
        self.answer(|searcher| searcher.start_among(query.clone(), selection.clone()))
    }

    /// Readers take no lock, so a command that indexes may delete a file that a search is about to
    /// read. It has replaced the root by then, and the search starts over from the new one.
    fn answer(
        &mut self,
        start: impl Fn(&mut Searcher) -> std::result::Result<Search, SearchError>,
    ) -> Result<Results> {
        loop {
            let mut search = start(&mut self.searcher)?;
            match self.verified(&mut search) {
                Err(_) if self.store.root().is_ok_and(|root| root != self.root) => {
                    *self = Self::open(&self.library)?;
                }
                answer => {
                    self.last = Some(search);
                    return answer;
                }
            }
        }
    }

    fn verified(&mut self, search: &mut Search) -> Result<Results> {
        loop {
            let results = self.finish(|searcher| searcher.advance(search))?;
            if search.wanted().is_empty() || !self.reads_pictures {
                return Ok(results);
            }
            for moment in search.wanted() {
                search.show(&moment, self.png(&moment).as_deref());
            }
        }
    }

    /// Where a picture is damaged, the search goes by its thumbnail, as on a site that lacks it.
    fn png(&mut self, moment: &MomentId) -> Option<Vec<u8>> {
        let open = || self.library.corpus(&moment.game, &moment.corpus).ok();
        let corpus = self.corpora.entry(moment.corpus_id()).or_insert_with(open);
        corpus.as_ref()?.png(moment.number).ok()
    }

    /// Runs a search for the sake of its [`Searcher::comparisons`].
    pub fn comparisons(&mut self, query: Query) -> Result<Vec<(Hit, Features)>> {
        let mut search = self.searcher.start(query)?;
        self.finish(|searcher| searcher.advance(&mut search))?;
        self.finish(|searcher| searcher.comparisons(&search))
    }

    /// Repeats a step, reading what it needs, until it is done.
    fn finish<T>(
        &mut self,
        mut step: impl FnMut(&mut Searcher) -> std::result::Result<Step<T>, SearchError>,
    ) -> Result<T> {
        loop {
            match step(&mut self.searcher)? {
                Step::Done(value) => return Ok(value),
                Step::Need(files) => {
                    for file in files {
                        self.searcher.supply(file, &self.store.bytes(file)?)?;
                    }
                }
            }
        }
    }
}
