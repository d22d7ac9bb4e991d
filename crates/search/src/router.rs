//! Which shards are worth fetching?

use std::cell::RefCell;
use std::sync::Arc;

use moments_index::{Route, Routes, Shard, Vectors};

use crate::scope::ShardAt;

/// The most shards that one step scans, however small they are.
const MAX_SHARDS: usize = 48;

/// Shards with how much each promises, best first.
pub(crate) type Promises = Vec<(f32, ShardAt)>;

/// What is known of a shard before it is fetched.
#[derive(Clone)]
pub(crate) struct Guide {
    pub at: ShardAt,
    /// Those of its corpus.
    pub routes: Arc<Routes>,
    /// The shard itself, in a search that scans everything.
    pub exact: Option<Arc<Shard>>,
}

impl Guide {
    fn route(&self) -> &Route {
        &self.routes.0[self.at.shard]
    }
}

/// The routing table, as far as one search needs it.
#[derive(Clone, Default)]
pub(crate) struct Router {
    /// In order of their shards.
    guides: Vec<Guide>,
    /// A step is run again each time that files arrive, and a scan of the table is its main cost.
    scans: RefCell<Vec<(Vec<f32>, Promises)>>,
}

impl Router {
    pub fn new(guides: Vec<Guide>) -> Self {
        Self {
            guides,
            scans: RefCell::default(),
        }
    }

    pub fn shards(&self) -> Vec<ShardAt> {
        self.guides.iter().map(|guide| guide.at).collect()
    }

    pub fn route(&self, at: ShardAt) -> Option<&Route> {
        let place = self.guides.binary_search_by_key(&at, |guide| guide.at);
        Some(self.guides[place.ok()?].route())
    }

    /// The shards with a centroid nearest a vector.
    pub fn by_vector(&self, vector: &[f32]) -> Promises {
        self.scan(vector, |guide| match &guide.exact {
            Some(shard) => &shard.vectors,
            None => &guide.route().centroids,
        })
    }

    /// The shards with packs nearest in colours.
    pub fn by_palette(&self, palette: &[f32]) -> Promises {
        self.scan(palette, |guide| &guide.route().palettes)
    }

    fn scan(&self, query: &[f32], rows: impl Fn(&Guide) -> &Vectors) -> Promises {
        let mut scans = self.scans.borrow_mut();
        if let Some((_, promises)) = scans.iter().find(|(known, _)| known == query) {
            return promises.clone();
        }
        let highest = Vectors::highest_cosines(self.guides.iter().map(rows), query);
        let mut promises: Promises = highest.into_iter().zip(self.shards()).collect();
        promises.sort_by(|a, b| b.0.total_cmp(&a.0));
        promises.truncate(MAX_SHARDS);
        scans.push((query.to_vec(), promises.clone()));
        promises
    }
}
