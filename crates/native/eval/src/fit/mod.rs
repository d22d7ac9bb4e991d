//! Fits the coefficients of the search's [`Scoring`] to a library.
//!
//! 1. Degraded frames are searched for, in the whole library and with their game left out, and the
//!    features of every frame that a search compares are kept ([`examples`]).
//! 2. The coefficients are moved so that hits outscore misses, and then so that only right answers
//!    are confident ([`optimise`]).
//! 3. Whole searches for frames that took no part are run with the old and the new coefficients.

mod batch;
mod examples;
mod optimise;

use std::sync::atomic::{AtomicU64, Ordering};

use moments_indexer::{Progress, Store};
use moments_library::{Corpus, Library};
use moments_library_search::LibrarySearcher;
use moments_search::Scoring;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Serialize;

use crate::games::SoundGames;
use crate::queries::{Answer, ask, entry_of, moments_of, other_games, rng_for};
use crate::{EvalError, Result};
use batch::Batch;

/// Unless whole games are held out, one moment in this many is.
const HELD_OUT_ONE_IN: usize = 3;

/// What [`fit`] does.
#[derive(Clone, Debug)]
pub struct FitOptions {
    /// The games whose frames are asked for. The whole library is searched.
    pub games: Vec<String>,
    /// Games to measure on and not to fit to. Without any, a third of each game's moments serve.
    pub hold_out: Vec<String>,
    /// About how many queries are fitted to, and how many more are held out.
    pub queries: usize,
    /// Compress with ffmpeg's H.264 in place of JPEG.
    pub h264: bool,
    /// Decides the frames and their degradation.
    pub seed: u64,
    /// The coefficients to start from. The fewer the queries, the nearer the result stays to them.
    pub start: Scoring,
}

/// The outcome of a [`fit`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fit {
    /// How many queries the coefficients were fitted to.
    pub fitted_queries: usize,
    /// Whether confidence was fitted too. That takes a second game, for wrong answers to come from.
    pub confidence_fitted: bool,
    /// The held-out queries under the coefficients that it started from.
    pub before: HeldOut,
    /// The same under the fitted ones.
    pub after: HeldOut,
    /// The fitted coefficients.
    pub scoring: Scoring,
}

/// Counts of held-out queries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct HeldOut {
    /// All of them.
    pub queries: u32,
    /// Those whose first result is a hit.
    pub hits: u32,
    /// Those whose first result is of the right game.
    pub right_game: u32,
    /// Hits that the search called confident.
    pub confident_hits: u32,
    /// Queries for which there was another game to search.
    pub absent_queries: u32,
    /// Those of them called unconfident when their own game was left out of the search.
    pub unconfident_when_absent: u32,
}

impl HeldOut {
    fn count(&mut self, answer: &Answer) {
        self.queries += 1;
        self.hits += u32::from(answer.is_hit);
        self.right_game += u32::from(answer.is_right_game);
        self.confident_hits += u32::from(answer.is_hit && answer.is_confident);
        self.absent_queries += u32::from(answer.is_confident_when_absent.is_some());
        self.unconfident_when_absent += u32::from(answer.is_confident_when_absent == Some(false));
    }
}

/// Fits the scoring to degraded frames of a library, and measures it on others. The same options
/// give the same result on any number of threads. `progress` counts queries.
pub fn fit(library: &Library, options: &FitOptions, progress: Progress) -> Result<Fit> {
    let index = Store::of(library).root()?;
    let corpora = SoundGames::of(library)?.corpora;
    for corpus in &corpora {
        entry_of(&index, corpus)?;
    }
    let [fitting, held_out] = split(&corpora, options)?;
    let total = (fitting.iter().chain(&held_out)).map(Batch::count).sum();
    let done = AtomicU64::new(0);
    let advance = |more: u64| {
        let goes_on = progress(done.fetch_add(more, Ordering::Relaxed) + more, total);
        goes_on.then_some(()).ok_or(EvalError::Interrupted)
    };

    let collect = |batch: &Batch| {
        let mut searcher = LibrarySearcher::open(library)?;
        searcher.set_scoring(options.start);
        let examples = examples::collect(&mut searcher, &corpora, batch)?;
        advance(batch.count()).map(|()| examples)
    };
    let examples = fitting
        .par_iter()
        .map(collect)
        .collect::<Result<Vec<_>>>()?;
    let examples: Vec<_> = examples.into_iter().flatten().collect();

    let ranking = optimise::ranking(&examples, options.start, &|| advance(0))?;
    let confidence = optimise::confidence(&examples, ranking, &|| advance(0))?;
    let scoring = confidence.unwrap_or(ranking);

    let measure = |batch: &Batch| {
        let answers = answers(library, &corpora, batch, [options.start, scoring])?;
        advance(batch.count()).map(|()| answers)
    };
    let answers = held_out
        .par_iter()
        .map(measure)
        .collect::<Result<Vec<_>>>()?;
    let (mut before, mut after) = (HeldOut::default(), HeldOut::default());
    for (old, new) in answers.iter().flatten() {
        before.count(old);
        after.count(new);
    }
    Ok(Fit {
        fitted_queries: examples.len(),
        confidence_fitted: confidence.is_some(),
        before,
        after,
        scoring,
    })
}

/// The queries to fit to and those to hold out, which share no moment.
fn split<'a>(corpora: &'a [Corpus], options: &FitOptions) -> Result<[Vec<Batch<'a>>; 2]> {
    let mut games: Vec<&String> = options.games.iter().chain(&options.hold_out).collect();
    games.sort_unstable();
    games.dedup();
    let (fitting_games, held_out_games) = match games
        .iter()
        .filter(|game| options.hold_out.contains(game))
        .count()
    {
        0 => (games.len(), games.len()),
        held_out => (games.len() - held_out, held_out),
    };
    let mut sides = [Vec::new(), Vec::new()];
    for game in games {
        let mut rng = rng_for(game, options.seed);
        let mut moments = moments_of(corpora, game);
        moments.shuffle(&mut rng);
        let (held_out, fitting) = moments.split_at(if options.hold_out.is_empty() {
            moments.len() / HELD_OUT_ONE_IN
        } else if options.hold_out.contains(game) {
            moments.len()
        } else {
            0
        });
        let shares = [(fitting, fitting_games), (held_out, held_out_games)];
        for (side, (moments, games)) in sides.iter_mut().zip(shares) {
            let count = options.queries.div_ceil(games.max(1));
            side.extend(Batch::draw(moments, count, options.h264, &mut rng));
        }
    }
    if sides.iter().any(Vec::is_empty) {
        return Err(EvalError::TooFewMoments);
    }
    Ok(sides)
}

/// The answer to each query of a batch under the old scoring, and under the new.
fn answers(
    library: &Library,
    corpora: &[Corpus],
    batch: &Batch,
    [old, new]: [Scoring; 2],
) -> Result<Vec<(Answer, Answer)>> {
    let mut searcher = LibrarySearcher::open(library)?;
    searcher.go_by_thumbnails();
    let others = other_games(corpora, batch.corpus());
    let mut answers = Vec::new();
    for (target, picture) in batch.queries()? {
        let mut answer = |scoring| {
            searcher.set_scoring(scoring);
            ask(&mut searcher, corpora, &others, &target, &picture)
        };
        answers.push((answer(old)?, answer(new)?));
    }
    Ok(answers)
}
