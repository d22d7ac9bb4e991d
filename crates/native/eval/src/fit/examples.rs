//! What the searches for one picture measured, with the right answers.

use moments_library::Corpus;
use moments_library_search::LibrarySearcher;
use moments_search::{Features, Query};

use super::batch::Batch;
use crate::Result;
use crate::queries::{other_games, picture_query};
use crate::relevance::CorpusMoment;

/// The features of the frames that were compared with one picture.
#[derive(Default)]
pub(super) struct Example {
    /// The right answers.
    pub hits: Vec<Features>,
    /// Other frames of the picture's game.
    pub same_game: Vec<Features>,
    /// Frames of other games.
    pub other_games: Vec<Features>,
    /// Those of a second search, with the picture's game left out.
    pub absent: Vec<Features>,
}

/// An example for each query of a batch.
pub(super) fn collect(
    searcher: &mut LibrarySearcher,
    corpora: &[Corpus],
    batch: &Batch,
) -> Result<Vec<Example>> {
    let others = other_games(corpora, batch.corpus());
    let mut examples = Vec::new();
    for (target, picture) in batch.queries()? {
        let query = picture_query(target.moment, &picture);
        let mut example = Example::default();
        for (hit, features) in searcher.comparisons(query.clone())? {
            let found = CorpusMoment::find(corpora, &hit.moment);
            let found = found.zip(hit.thumbnail.as_ref());
            if found.is_some_and(|(found, thumbnail)| target.is_hit_by_thumbnail(found, thumbnail))
            {
                example.hits.push(features);
            } else if others.contains(&hit.moment.corpus_id()) {
                example.other_games.push(features);
            } else {
                example.same_game.push(features);
            }
        }
        if !others.is_empty() {
            let absent = searcher.comparisons(Query {
                scope: others.clone(),
                ..query
            })?;
            example.absent = absent.into_iter().map(|(_, features)| features).collect();
        }
        examples.push(example);
    }
    Ok(examples)
}
