//! Hit rates for degraded frames, beside baselines.

use std::ops::AddAssign;

use image::RgbImage;
use moments_index::Vectors;
use moments_indexer::{Progress, Store, UniqueFrame, model, picture_of, read_frames};
use moments_library::{Corpus, Library};
use moments_library_search::LibrarySearcher;
use moments_tree::CorpusId;
use moments_vision::{Degradation, Embedder};
use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;

use crate::baseline::{perceptual_hash, tiny_thumbnail};
use crate::games::SoundGames;
use crate::queries::{ask, degraded, entry_of, moments_of, other_games, rng_for};
use crate::relevance::{CorpusMoment, Target};
use crate::{EvalError, Rank, Result};

/// How many pictures are degraded and held in memory at once.
const BATCH: usize = 100;

/// What [`hit_rates`] asks.
#[derive(Clone, Debug)]
pub struct HitOptions {
    /// The games whose frames are asked for. The whole library is searched.
    pub games: Vec<String>,
    /// How many frames of each are asked for.
    pub queries_per_game: usize,
    /// How they are degraded.
    pub degradation: Degradation,
    /// Compress with ffmpeg's H.264 in place of JPEG.
    pub h264: bool,
    /// Decides the frames and their degradation.
    pub seed: u64,
}

/// Counts of queries. The first five methods count hits at the top.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Tally {
    /// All of them.
    pub queries: u32,
    /// A moment drawn at random.
    pub random: u32,
    /// The nearest picture at 16x14.
    pub thumbnail: u32,
    /// The nearest perceptual hash.
    pub perceptual_hash: u32,
    /// The model's cosine over all moments, with no game area or alignment.
    pub vectors: u32,
    /// The whole search.
    pub search: u32,
    /// Searches whose first result is of the query's game.
    pub right_game: u32,
    /// Hits that the search called confident.
    pub confident_hits: u32,
    /// Queries called unconfident when their game, in all editions, was left out of the search.
    pub unconfident_when_absent: u32,
    /// Queries for which there was another game to search.
    pub absent_queries: u32,
    /// CPU time in the searches of the whole library.
    pub seconds: f64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.queries += other.queries;
        self.random += other.random;
        self.thumbnail += other.thumbnail;
        self.perceptual_hash += other.perceptual_hash;
        self.vectors += other.vectors;
        self.search += other.search;
        self.right_game += other.right_game;
        self.confident_hits += other.confident_hits;
        self.unconfident_when_absent += other.unconfident_when_absent;
        self.absent_queries += other.absent_queries;
        self.seconds += other.seconds;
    }
}

/// The counts for one game's frames.
#[derive(Clone, Debug, Serialize)]
pub struct GameTally {
    /// The game's name.
    pub game: String,
    /// Its counts.
    #[serde(flatten)]
    pub tally: Tally,
    /// How the whole search did for each query.
    pub ranks: Vec<Rank>,
}

/// Every unique frame of one corpus, as each baseline sees it.
struct Baselines<'a> {
    /// The first moment that shows each.
    moments: Vec<CorpusMoment<'a>>,
    thumbnails: Vectors,
    hashes: Vectors,
    vectors: Vectors,
}

struct Evaluation<'a> {
    library: &'a Library,
    corpora: &'a [Corpus],
    baselines: Vec<Baselines<'a>>,
    embedder: Embedder,
    options: &'a HitOptions,
}

/// Degrades random frames of each game, and counts how often each method finds them again.
pub fn hit_rates(
    library: &Library,
    options: &HitOptions,
    progress: Progress,
) -> Result<Vec<GameTally>> {
    let store = Store::of(library);
    let index = store.root()?;
    let corpora = SoundGames::of(library)?.corpora;
    let describe = |corpus| {
        let frames = read_frames(&store, entry_of(&index, corpus)?)?;
        Ok(Baselines::new(corpus, &frames))
    };
    let evaluation = Evaluation {
        library,
        corpora: &corpora,
        baselines: corpora.par_iter().map(describe).collect::<Result<_>>()?,
        embedder: Embedder::from_onnx(&model(library)?)?,
        options,
    };
    let mut tallies = Vec::new();
    for games in options.games.chunks(rayon::current_num_threads()) {
        if !progress(tallies.len() as u64, options.games.len() as u64) {
            return Err(EvalError::Interrupted);
        }
        let run = |game: &String| evaluation.run(game);
        tallies.extend(games.par_iter().map(run).collect::<Result<Vec<_>>>()?);
    }
    Ok(tallies)
}

impl<'a> Baselines<'a> {
    fn new(corpus: &'a Corpus, frames: &[UniqueFrame]) -> Self {
        let table = |describe: fn(&UniqueFrame) -> Vec<f32>| {
            let rows: Vec<Vec<f32>> = frames.iter().map(describe).collect();
            Vectors::new(rows[0].len(), rows.iter().map(Vec::as_slice))
        };
        let first = |frame: &UniqueFrame| CorpusMoment {
            corpus,
            number: frame.numbers[0],
        };
        Self {
            moments: frames.iter().map(first).collect(),
            thumbnails: table(|frame| tiny_thumbnail(&picture_of(&frame.thumbnail))),
            hashes: table(|frame| perceptual_hash(&picture_of(&frame.thumbnail))),
            vectors: table(|frame| frame.vector.clone()),
        }
    }
}

impl<'a> Evaluation<'a> {
    fn run(&self, game: &str) -> Result<GameTally> {
        let mut counts = GameTally {
            game: game.into(),
            tally: Tally::default(),
            ranks: Vec::new(),
        };
        let options = self.options;
        let mut rng = rng_for(game, options.seed);
        let own = moments_of(self.corpora, game);
        let Some(first) = own.first() else {
            return Ok(counts);
        };
        let others = other_games(self.corpora, first.corpus);
        let all = CorpusMoment::all(self.corpora);

        let asked: Vec<CorpusMoment> = (0..options.queries_per_game)
            .map(|_| own[rng.random_range(0..own.len())])
            .collect();
        let mut searcher = LibrarySearcher::open(self.library)?;
        for batch in asked.chunks(BATCH) {
            let moments = batch.iter().map(|&moment| (moment, options.degradation));
            for (&moment, picture) in batch.iter().zip(degraded(moments, options.h264, &mut rng)?) {
                let guess = all[rng.random_range(0..all.len())];
                let (tally, rank) = self.tally(
                    &mut searcher,
                    &Target::new(moment)?,
                    &picture,
                    guess,
                    &others,
                )?;
                counts.tally += tally;
                counts.ranks.push(Rank {
                    query: moment.id(),
                    rank,
                });
            }
        }
        Ok(counts)
    }

    fn tally(
        &self,
        searcher: &mut LibrarySearcher,
        target: &Target,
        picture: &RgbImage,
        guess: CorpusMoment,
        others: &[CorpusId],
    ) -> Result<(Tally, Option<usize>)> {
        let answer = ask(searcher, self.corpora, others, target, picture)?;
        let hits = |found: Option<CorpusMoment>| {
            found.map_or(Ok(0), |found| target.is_hit(found).map(u32::from))
        };
        let tally = Tally {
            queries: 1,
            random: hits(Some(guess))?,
            thumbnail: hits(self.nearest(|of| &of.thumbnails, &tiny_thumbnail(picture)))?,
            perceptual_hash: hits(self.nearest(|of| &of.hashes, &perceptual_hash(picture)))?,
            vectors: hits(self.nearest(|of| &of.vectors, &self.embedder.embed(picture)?))?,
            search: answer.is_hit.into(),
            right_game: answer.is_right_game.into(),
            confident_hits: (answer.is_hit && answer.is_confident).into(),
            unconfident_when_absent: (answer.is_confident_when_absent == Some(false)).into(),
            absent_queries: answer.is_confident_when_absent.is_some().into(),
            seconds: answer.seconds,
        };
        Ok((tally, answer.rank))
    }

    fn nearest(
        &self,
        table: for<'b> fn(&'b Baselines<'a>) -> &'b Vectors,
        query: &[f32],
    ) -> Option<CorpusMoment<'a>> {
        let scored = (self.baselines.iter())
            .flat_map(|of| table(of).cosines(query).into_iter().zip(&of.moments));
        scored
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, moment)| *moment)
    }
}
