//! A search's results, held against the library: the index does not know what is damaged, and has
//! no variables.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use moments_library::{Corpus, Library, LibraryError};
use moments_library_search::{Exact, LibrarySearcher, exact_frame, select};
use moments_search::{Hit, Match, Query, Results, Selection};
use moments_tree::{CorpusId, Filter, MomentId, MomentNumber};
use rayon::prelude::*;

use crate::{context::warn, readings::Readings};

/// Results whose corpora all open.
pub struct Answer {
    pub results: Results,
    /// The very frame of the picture, if that was asked for.
    pub exact: Option<Exact>,
    corpora: Vec<Corpus>,
}

/// Answers any number of queries of one scope and filter.
pub struct Finder<'a> {
    library: &'a Library,
    pub searcher: LibrarySearcher,
    selection: Option<Selection>,
    told: Told,
    opened: BTreeMap<CorpusId, Corpus>,
}

/// The faults that have been told, since each corpus of a damaged game meets the same one.
#[derive(Default)]
struct Told(BTreeSet<String>);

impl Told {
    fn left_out(&mut self, fault: &LibraryError) {
        if self.0.insert(fault.to_string()) {
            warn(format_args!("left out: {fault}"));
        }
    }
}

impl<'a> Finder<'a> {
    /// Names the damaged games and corpora that will be left out.
    pub fn new(
        library: &'a Library,
        searcher: LibrarySearcher,
        scope: &[CorpusId],
        filter: Option<&Filter>,
    ) -> Result<Self> {
        let mut told = Told::default();
        if scope.is_empty() {
            let games = library.each_game()?;
            (games.filter_map(|(_, game)| game.err())).for_each(|fault| told.left_out(&fault));
        }
        let selected = filter.map(|filter| select(library, scope, filter));
        let (selection, faults) = selected.transpose()?.unzip();
        (faults.iter().flatten()).for_each(|fault| told.left_out(fault));
        Ok(Self {
            library,
            searcher,
            selection,
            told,
            opened: BTreeMap::new(),
        })
    }

    /// Searches, and again without any damaged corpus that is among the results.
    pub fn find(&mut self, mut query: Query) -> Result<Answer> {
        // Opening every tree would take longer than the search, so only those of results are.
        loop {
            let results = match &self.selection {
                Some(selection) => self
                    .searcher
                    .search_among(query.clone(), selection.clone())?,
                None => self.searcher.search(query.clone())?,
            };
            let found: BTreeSet<_> = hits(&results).map(|hit| hit.moment.corpus_id()).collect();
            let (mut corpora, mut damaged) = (Vec::new(), Vec::<CorpusId>::new());
            for id in found {
                match self.open(&id) {
                    Ok(corpus) => corpora.push(corpus),
                    Err(fault) => {
                        self.told.left_out(&fault);
                        damaged.push(id);
                    }
                }
            }
            if damaged.is_empty() {
                return Ok(Answer {
                    results,
                    exact: None,
                    corpora,
                });
            }
            if query.scope.is_empty() {
                query.scope = self.searcher.index().corpora().collect();
            }
            query.scope.retain(|id| !damaged.contains(id));
            ensure!(
                !query.scope.is_empty(),
                "nothing sound is left to search; run `moments verify`"
            );
        }
    }

    /// The same, with the very frame if that `is_wanted` and the game was found.
    pub fn find_exactly(&mut self, query: Query, is_wanted: bool) -> Result<Answer> {
        let mut answer = self.find(query)?;
        if let Some(lead) = answer.results.lead.as_ref().filter(|_| is_wanted) {
            answer.exact = exact_frame(self.library, lead)?;
            if answer.exact.as_ref().is_some_and(|exact| exact.same) {
                answer.results.matched = Match::Frame;
            }
        }
        Ok(answer)
    }

    fn open(&mut self, id: &CorpusId) -> Result<Corpus, LibraryError> {
        if !self.opened.contains_key(id) {
            self.opened
                .insert(id.clone(), self.library.corpus(&id.game, &id.corpus)?);
        }
        Ok(self.opened[id].clone())
    }
}

impl Answer {
    /// The variables of each result. Those in a damaged RAM pack have none, and it is named.
    pub fn variables(&self) -> BTreeMap<MomentId, Readings<'_>> {
        let found: BTreeSet<_> = hits(&self.results).map(|hit| &hit.moment).collect();
        let mut packs = Vec::new();
        for corpus in &self.corpora {
            let own = found.iter().filter(|id| id.corpus_id() == corpus.id());
            let numbers = Vec::from_iter(own.map(|id| id.number.0));
            for pack in corpus.packs() {
                let within = numbers.iter().copied().filter(|of| pack.contains(of));
                packs.push((corpus, Vec::from_iter(within)));
            }
        }
        let read = packs.into_par_iter().map(|(of, numbers)| read(of, numbers));
        let mut variables = BTreeMap::new();
        for pack in read.collect::<Vec<_>>() {
            match pack {
                Ok(readings) => variables.extend(readings),
                Err(fault) => warn(format_args!("some results have no variables: {fault}")),
            }
        }
        variables
    }
}

fn hits(results: &Results) -> impl Iterator<Item = &Hit> {
    (results.scenes.iter()).flat_map(|scene| [&scene.best].into_iter().chain(&scene.others))
}

fn read(corpus: &Corpus, numbers: Vec<u32>) -> Result<Vec<(MomentId, Readings<'_>)>, LibraryError> {
    let variables = &corpus.game().profile().variables;
    if variables.is_empty() {
        return Ok(Vec::new());
    }
    corpus.map_rams(numbers, |number, ram| {
        let values = variables.iter().filter_map(|of| Some((of, of.read(&ram)?)));
        (corpus.id().moment(MomentNumber(number)), values.collect())
    })
}
