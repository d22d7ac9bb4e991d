//! Which moments are searched, with which model, and how are their shards opened?

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use moments_index::{GameIndex, Member, Route, SearchIndex, Shard, Vectors};
use moments_stored::{Address, Part};
use moments_tree::{CorpusId, MomentId};

use crate::budget::{BUNDLES, Budget, Downloads, SMALL_FILES, StepBudget, UNLIMITED};
use crate::error::{Halt, SearchError};
use crate::files::Files;
use crate::position::{CorpusAt, ShardAt};
use crate::router::{Router, ShardRanking, ShardRoute};

/// The most shards that one step picks at first, however small they are, and then in addition.
const LIKELY_SHARDS: usize = 48;
const EXTRA_SHARDS: usize = 96;

/// The moments that a search is limited to: for each corpus, whether each moment, by number, may
/// be a result. A corpus that is absent has none.
pub type Selection = BTreeMap<CorpusId, Vec<bool>>;

/// A shard with the vectors that this search goes by.
pub(crate) struct OpenShard {
    pub at: ShardAt,
    pub shard: Arc<Shard>,
    own: Option<Arc<Vectors>>,
    selected: Option<Arc<[bool]>>,
    index: Arc<SearchIndex>,
}

impl OpenShard {
    pub fn vectors(&self) -> &Vectors {
        self.own.as_deref().unwrap_or(&self.shard.vectors)
    }

    /// Whether one of its moments may be a result.
    pub fn admits(&self, member: &Member) -> bool {
        (self.selected.as_ref())
            .is_none_or(|selected| selected.get(member.number.index()) == Some(&true))
    }

    /// Whether one of its moments was reached by writing to RAM.
    pub fn is_altered(&self, member: &Member) -> bool {
        self.at.corpus.corpus(&self.index).is_altered(member.number)
    }

    /// Those of some moments that may be results, with the unaltered ones first.
    pub fn admitted<'a>(&self, members: &'a [Member]) -> impl Iterator<Item = &'a Member> {
        let those = move |altered| {
            (members.iter()).filter(move |of| self.admits(of) && self.is_altered(of) == altered)
        };
        those(false).chain(those(true))
    }

    /// The highest cosine between a vector and a moment that may be a result.
    fn nearest(&self, vector: &[f32]) -> f32 {
        let cosines = self.vectors().cosines(vector);
        let admitted = (self.shard.members.iter()).filter(|member| self.admits(member));
        (admitted.map(|member| cosines[member.row as usize])).fold(-1.0, f32::max)
    }
}

fn nearest(shards: &[OpenShard], vector: &[f32]) -> f32 {
    (shards.iter().map(|shard| shard.nearest(vector))).fold(-1.0, f32::max)
}

/// The corpora of one search.
#[derive(Clone)]
pub(crate) struct Scope {
    pub index: Arc<SearchIndex>,
    /// Whether to scan every vector in place of the centroids, and fetch without limit.
    is_exhaustive: bool,
    corpora: Vec<CorpusAt>,
    own_model: Option<Address>,
    /// Empty unless the search is limited to some moments.
    selected: BTreeMap<CorpusAt, Arc<[bool]>>,
    router: Router,
    is_loaded: bool,
}

impl Scope {
    /// All corpora, with the shared model.
    pub fn shared(index: Arc<SearchIndex>) -> Self {
        Self {
            corpora: CorpusAt::all(&index).collect(),
            index,
            is_exhaustive: false,
            own_model: None,
            selected: BTreeMap::new(),
            router: Router::default(),
            is_loaded: false,
        }
    }

    /// The same, but routed by every vector.
    pub fn exhaustive(index: Arc<SearchIndex>) -> Self {
        Self {
            is_exhaustive: true,
            ..Self::shared(index)
        }
    }

    /// The part of the shared scope that `ids` has, or all of it. `examples` are the moments that
    /// the query names, which must lie in the same space.
    pub fn within(&self, ids: &[CorpusId], examples: &[&MomentId]) -> Result<Self, SearchError> {
        let index = &self.index;
        let mut scope = self.clone();
        if !ids.is_empty() {
            let named = ids.iter().map(|id| CorpusAt::find(index, id));
            scope.corpora = Vec::from_iter(named.collect::<Result<BTreeSet<_>, _>>()?);
            scope.is_loaded = false;
        }
        let is_within = |only: CorpusAt| {
            examples
                .iter()
                .all(|moment| CorpusAt::find(index, &moment.corpus_id()) == Ok(only))
        };
        scope.own_model = match scope.corpora[..] {
            [only] if is_within(only) => only.corpus(index).own_model,
            _ => None,
        };
        Ok(scope)
    }

    /// Limits the scope to some moments. Corpora that are not indexed yet are passed over.
    pub fn select(&mut self, selection: Selection) -> Result<(), SearchError> {
        for (id, selected) in selection {
            if let Ok(corpus) = CorpusAt::find(&self.index, &id)
                && self.corpora.binary_search(&corpus).is_ok()
                && selected.contains(&true)
            {
                self.selected.insert(corpus, selected.into());
            }
        }
        if self.selected.is_empty() {
            return Err(SearchError::NothingSelected);
        }
        self.corpora = self.selected.keys().copied().collect();
        self.is_loaded = false;
        Ok(())
    }

    /// Reads the routes of the shards that hold moments in scope. Routing needs this first.
    pub fn load(&mut self, files: &mut Files) -> Result<(), Halt> {
        if self.is_loaded {
            return Ok(());
        }
        let index = &self.index;
        let parts: Vec<Part> = (self.corpora.iter())
            .map(|corpus| corpus.corpus(index).routes)
            .collect();
        let tables = files.routes(&parts, self.model())?;
        files.require((self.selected.keys()).map(|corpus| corpus.corpus(index).directory))?;
        let mut shards = Vec::new();
        for (&corpus, routes) in self.corpora.iter().zip(tables) {
            let entry = corpus.corpus(index);
            if routes.0.len() < entry.shards.len() {
                return Err(SearchError::Mismatch(entry.routes.file).into());
            }
            let route = |at| ShardRoute {
                at,
                routes: routes.clone(),
                exact: None,
            };
            shards.extend(self.shards_in(files, corpus)?.into_iter().map(route));
        }
        if self.is_exhaustive {
            files.require(shards.iter().map(|shard| shard.at.entry(index).shard))?;
            for shard in &mut shards {
                shard.exact = Some(files.get(shard.at.entry(index).shard)?);
            }
        }
        (self.router, self.is_loaded) = (Router::new(shards), true);
        Ok(())
    }

    fn shards_in(&self, files: &mut Files, corpus: CorpusAt) -> Result<Vec<ShardAt>, Halt> {
        let mut shards: Vec<ShardAt> = corpus.shards(&self.index).collect();
        if let Some(selected) = self.selected.get(&corpus) {
            let directory = corpus.directory(&self.index, files)?;
            let holding: BTreeSet<usize> = (directory.shard_of.iter().zip(selected.iter()))
                .filter_map(|(&shard, &is_selected)| is_selected.then_some(shard as usize))
                .collect();
            shards.retain(|at| holding.contains(&at.shard));
        }
        Ok(shards)
    }

    pub fn corpora(&self) -> &[CorpusAt] {
        &self.corpora
    }

    /// Whether a moment of a corpus in scope may be a result.
    pub fn admits(&self, corpus: CorpusAt, number: u32) -> bool {
        (self.selected.get(&corpus))
            .is_none_or(|selected| selected.get(number as usize) == Some(&true))
    }

    pub fn model(&self) -> Address {
        self.own_model.unwrap_or(self.index.model)
    }

    pub fn budget(&self) -> &'static Budget {
        match (self.is_exhaustive, self.index.bundled) {
            (true, _) => &UNLIMITED,
            (false, true) => &BUNDLES,
            (false, false) => &SMALL_FILES,
        }
    }

    /// The one corpus whose own model is in use.
    pub fn own_corpus(&self) -> Option<CorpusAt> {
        self.own_model.and(self.corpora.first().copied())
    }

    /// The game, if the scope lies within one.
    pub fn only_game(&self) -> Option<&GameIndex> {
        let (first, last) = (self.corpora.first()?, self.corpora.last()?);
        first.is_same_game(*last).then(|| first.game(&self.index))
    }

    /// How near a vector comes to anything in scope, as far as can be told without more files.
    pub fn nearness(&self, files: &mut Files, vector: &[f32]) -> Result<f32, Halt> {
        if self.own_model.is_none() {
            let ranking = self.router.by_vector(vector);
            return Ok(ranking.first().map_or(-1.0, |best| best.0.likely));
        }
        let open = self.open(files, &self.router.shards())?;
        Ok(nearest(&open, vector))
    }

    /// Opens the shards that are likeliest to be near a vector, and then those that might still
    /// beat the best of them. Centroids say nothing about RAM or about a corpus's own model, so
    /// those queries scan their whole game or corpus.
    pub fn route(
        &self,
        files: &mut Files,
        vector: &[f32],
        downloads: &mut Downloads,
        budget: StepBudget,
    ) -> Result<Vec<OpenShard>, Halt> {
        if self.own_model.is_some() || (vector.is_empty() && self.only_game().is_some()) {
            return self.open(files, &self.router.shards());
        }
        let ranking = self.router.by_vector(vector);
        let likely = self.likely_within_budget(&ranking, downloads, budget);
        let mut open = self.open(files, &likely)?;

        let best = nearest(&open, vector);
        let mut extra: Vec<_> = (ranking.iter())
            .filter(|(estimate, at)| estimate.at_most > best && !likely.contains(at))
            .collect();
        extra.sort_by(|a, b| b.0.at_most.total_cmp(&a.0.at_most));
        let mut bytes = budget.extra_shard_bytes;
        let extra: Vec<ShardAt> = (extra.iter().take(EXTRA_SHARDS).map(|(_, at)| *at))
            .filter(|at| downloads.take(at.entry(&self.index).shard, &mut bytes, false))
            .collect();
        open.extend(self.open(files, &extra)?);
        Ok(open)
    }

    /// Opens the shards with a pack nearest in colours.
    pub fn route_by_palette(
        &self,
        files: &mut Files,
        palette: &[f32],
        downloads: &mut Downloads,
        budget: StepBudget,
    ) -> Result<Vec<OpenShard>, Halt> {
        let ranking = self.router.by_palette(palette);
        self.open(
            files,
            &self.likely_within_budget(&ranking, downloads, budget),
        )
    }

    fn likely_within_budget(
        &self,
        ranking: &ShardRanking,
        downloads: &mut Downloads,
        budget: StepBudget,
    ) -> Vec<ShardAt> {
        let mut bytes = budget.shard_bytes;
        (ranking
            .iter()
            .take(LIKELY_SHARDS)
            .map(|(_, at)| *at)
            .enumerate())
        .filter(|(rank, at)| downloads.take(at.entry(&self.index).shard, &mut bytes, *rank == 0))
        .map(|(_, at)| at)
        .collect()
    }

    /// How like a palette the colours of each of a shard's packs are.
    pub fn pack_colours(&self, open: &OpenShard, palette: &[f32]) -> Vec<f32> {
        let packs = open.shard.packs.len();
        let Some(route) = self.router.route(open.at) else {
            return vec![0.0; packs];
        };
        let runs = route.palettes.cosines(palette);
        (0..packs)
            .map(|pack| runs[Route::run_of(pack, packs, runs.len())])
            .collect()
    }

    pub fn open(&self, files: &mut Files, shards: &[ShardAt]) -> Result<Vec<OpenShard>, Halt> {
        let parts = |at: &ShardAt| {
            let entry = at.entry(&self.index);
            (entry.shard, self.own_model.and(entry.own))
        };
        files.require(
            (shards.iter().map(parts)).flat_map(|(shard, own)| own.into_iter().chain([shard])),
        )?;
        let open = |&at: &ShardAt| {
            let (part, own) = parts(&at);
            let shard = files.get::<Shard>(part)?;
            let own = own.map(|own| files.get::<Vectors>(own)).transpose()?;
            if shard.model != self.index.model
                || own
                    .as_ref()
                    .is_some_and(|own| own.len() != shard.vectors.len())
            {
                return Err(SearchError::Mismatch(part.file).into());
            }
            Ok(OpenShard {
                at,
                shard,
                own,
                selected: self.selected.get(&at.corpus).cloned(),
                index: self.index.clone(),
            })
        };
        shards.iter().map(open).collect()
    }

    /// The memory vectors of each shard's members.
    pub fn memories(
        &self,
        files: &mut Files,
        shards: &[&OpenShard],
    ) -> Result<Vec<Arc<Vectors>>, Halt> {
        let part = |open: &&OpenShard| open.at.entry(&self.index).memory;
        files.require(shards.iter().map(part))?;
        let read = |open: &&OpenShard| {
            let vectors = files.get::<Vectors>(part(open))?;
            if vectors.len() != open.shard.members.len() {
                return Err(SearchError::Mismatch(part(open).file).into());
            }
            Ok(vectors)
        };
        shards.iter().map(read).collect()
    }
}
