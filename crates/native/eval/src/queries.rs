//! Makes queries of a library's own frames, and judges the search's answers to them.

use cpu_time::ThreadTime;
use image::RgbImage;
use moments_index::{CorpusIndex, Edition, SearchIndex};
use moments_indexer::covers;
use moments_library::Corpus;
use moments_library_search::LibrarySearcher;
use moments_search::{Picture, Query, QueryPicture};
use moments_tree::CorpusId;
use moments_vision::{Degradation, decode, degrade, distort};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::relevance::{CorpusMoment, Target};
use crate::{EvalError, Result, h264};

/// How the search did for one picture.
pub(crate) struct Answer {
    pub is_hit: bool,
    /// The place, from 1, of the first scene that is a hit.
    pub rank: Option<usize>,
    pub is_right_game: bool,
    pub is_confident: bool,
    /// The same with the picture's game left out, if there is another to search.
    pub is_confident_when_absent: Option<bool>,
    /// CPU time in the search of the whole library.
    pub seconds: f64,
}

/// A corpus's entry in the index, which must have all its moments.
pub(crate) fn entry_of<'a>(index: &'a SearchIndex, corpus: &Corpus) -> Result<&'a CorpusIndex> {
    (index.corpus(&corpus.id()))
        .filter(|entry| covers(entry, corpus))
        .ok_or_else(|| EvalError::Stale(corpus.id()))
}

/// A generator for one game, so that its queries do not depend on which other games are asked for.
pub(crate) fn rng_for(game: &str, seed: u64) -> ChaCha8Rng {
    let mix = |seed: u64, byte: u8| seed.wrapping_mul(31).wrapping_add(byte.into());
    ChaCha8Rng::seed_from_u64(game.bytes().fold(seed, mix))
}

/// Every moment of one game.
pub(crate) fn moments_of<'a>(corpora: &'a [Corpus], game: &str) -> Vec<CorpusMoment<'a>> {
    CorpusMoment::all(corpora.iter().filter(|corpus| corpus.game().name() == game))
}

/// The corpora that belong to no edition of `own`'s game.
pub(crate) fn other_games(corpora: &[Corpus], own: &Corpus) -> Vec<CorpusId> {
    let edition = |corpus: &Corpus| Edition::parse(&corpus.game().edition_name());
    let own = edition(own);
    (corpora.iter())
        .filter(|corpus| !edition(corpus).is_same_game(&own))
        .map(Corpus::id)
        .collect()
}

/// The pictures of some moments of one game, each degraded in its own way, then compressed as JPEG
/// or all together as H.264.
pub(crate) fn degraded<'a>(
    moments: impl Iterator<Item = (CorpusMoment<'a>, Degradation)>,
    as_h264: bool,
    rng: &mut ChaCha8Rng,
) -> Result<Vec<RgbImage>> {
    let mut pictures = Vec::new();
    for (moment, degradation) in moments {
        let (clean, seed) = (moment.picture()?, rng.random());
        pictures.push(if as_h264 {
            distort(&clean, degradation, seed)
        } else {
            decode(&degrade(&clean, degradation, seed))
                .map_err(|cause| EvalError::Picture(moment.id(), cause))?
        });
    }
    if as_h264 {
        h264::round_trip(&pictures)
    } else {
        Ok(pictures)
    }
}

/// A picture of a moment as the one picture of a query.
pub(crate) fn picture_query(moment: CorpusMoment, picture: &RgbImage) -> Query {
    let pixels = (picture.pixels())
        .flat_map(|pixel| [pixel[0], pixel[1], pixel[2], 255])
        .collect();
    let picture = Picture::Rgba {
        width: picture.width(),
        height: picture.height(),
        pixels,
    };
    Query {
        pictures: vec![QueryPicture {
            name: moment.id().to_string(),
            picture,
            outline: None,
        }],
        ..Query::default()
    }
}

/// Searches all of `corpora` for a picture of the target, and then only the `others`.
pub(crate) fn ask(
    searcher: &mut LibrarySearcher,
    corpora: &[Corpus],
    others: &[CorpusId],
    target: &Target,
    picture: &RgbImage,
) -> Result<Answer> {
    let query = picture_query(target.moment, picture);
    let start = ThreadTime::now();
    let results = searcher.search(query.clone())?;
    let seconds = start.elapsed().as_secs_f64();
    let found =
        (results.scenes.first()).and_then(|scene| CorpusMoment::find(corpora, &scene.best.moment));
    let absent = Query {
        scope: others.to_vec(),
        ..query
    };
    let absent = (!others.is_empty()).then(|| searcher.search(absent));
    let game = target.moment.corpus.game().name();
    let mut rank = None;
    for (place, scene) in (1..).zip(&results.scenes) {
        let moment = CorpusMoment::find(corpora, &scene.best.moment);
        if moment.map_or(Ok(false), |moment| target.is_hit(moment))? {
            rank = Some(place);
            break;
        }
    }
    Ok(Answer {
        is_hit: rank == Some(1),
        rank,
        is_right_game: found.is_some_and(|found| found.corpus.game().name() == game),
        is_confident: results.matched.is_confident(),
        is_confident_when_absent: absent
            .transpose()?
            .map(|results| results.matched.is_confident()),
        seconds,
    })
}
