//! Mean average precision by the paper's two proxies for relevance: time and room.

use moments_index::{MemoryModel, dot, normalise};
use moments_indexer::{MemoryEmbedder, Store, fit_projection, model};
use moments_library::{Corpus, Library};
use moments_library_search::passing;
use moments_tree::{Filter, MomentNumber};
use moments_vision::Embedder;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use serde::Serialize;

use crate::baseline::{perceptual_hash, tiny_thumbnail};
use crate::metrics::{Rank, average_precision, mean_interval, precision_at};
use crate::queries::entry_of;
use crate::relevance::is_within;
use crate::{EvalError, Result, searches};

/// The methods that rank a whole corpus by cosine.
const METHODS: [&str; 6] = [
    "random",
    "thumbnail",
    "perceptual hash",
    "screen",
    "memory",
    "screen and memory",
];

/// What [`precision`] compares.
pub struct PrecisionOptions<'a> {
    /// What is ranked.
    pub corpus: &'a Corpus,
    /// Whose moments are the queries. If it is the same corpus, a query is left out of its ranking.
    pub queries: &'a Corpus,
    /// The most queries, taken evenly.
    pub count: usize,
    /// The profile's variable that is equal within a room.
    pub variable: &'a str,
    /// Only moments that match it are queries.
    pub filter: Option<&'a Filter>,
    /// Moments of one corpus this close in play are relevant in time.
    pub seconds: f64,
    /// An ONNX picture encoder to use in place of the library's.
    pub model: Option<&'a [u8]>,
    /// An ONNX memory encoder to use in place of the game's.
    pub memory_model: Option<&'a [u8]>,
    /// Decides the random ranking.
    pub seed: u64,
}

/// One method under one kind of relevance.
#[derive(Clone, Debug, Serialize)]
pub struct PrecisionRow {
    /// What ranked the corpus.
    pub method: &'static str,
    /// `time` or `room`.
    pub relevance: &'static str,
    /// Those with a relevant moment to find.
    pub queries: usize,
    /// Mean average precision.
    pub map: f64,
    /// The mean share of the first ten results that are relevant.
    pub precision_at_10: f64,
    /// The 95% interval of `map`.
    pub map_interval: [f64; 2],
    /// The same for `precision_at_10`.
    pub precision_at_10_interval: [f64; 2],
    /// One for each of the queries.
    pub ranks: Vec<Rank>,
}

type Relevance<'a> = Box<dyn Fn(usize, usize) -> bool + Sync + 'a>;

/// Ranks a corpus for clean frames and their RAM, with each method. If the corpus is indexed and no
/// other model is tried, the search itself is among them.
pub fn precision(library: &Library, options: &PrecisionOptions) -> Result<Vec<PrecisionRow>> {
    let &PrecisionOptions {
        corpus, queries, ..
    } = options;
    if corpus.game().name() != queries.game().name() {
        return Err(EvalError::DifferentGames);
    }
    let is_same = corpus.name() == queries.name();
    let relevances = relevances(options, is_same)?;
    let asked = eligible(queries, options.filter)?;
    let stride = asked.len().div_ceil(options.count.max(1)).max(1);
    let asked: Vec<usize> = asked.into_iter().step_by(stride).collect();

    let embedder = Embedder::from_onnx(
        &options
            .model
            .map_or_else(|| model(library), |model| Ok(model.to_vec()))?,
    )?;
    let memory = MemoryEmbedder::new(&memory_model(library, options)?)?;
    let ours = describe(corpus, &embedder, &memory, options.seed)?;
    let theirs = if is_same {
        None
    } else {
        Some(describe(queries, &embedder, &memory, !options.seed)?)
    };
    let theirs = theirs.as_ref().unwrap_or(&ours);

    let is_other = |query: usize, number: usize| !is_same || number != query;
    let mut rows = Vec::new();
    let mut add_rows = |method, rank: &(dyn Fn(usize) -> Vec<usize> + Sync)| {
        let measure_query = |(position, &query): (usize, &usize)| {
            let mut ranking = rank(position);
            ranking.retain(|&number| is_other(query, number));
            let measure = |(_, is_relevant): &(&str, Relevance)| {
                let counts =
                    |&number: &usize| is_other(query, number) && is_relevant(query, number);
                let relevance: Vec<bool> = ranking.iter().map(counts).collect();
                let relevant = (0..ours.len()).filter(counts).count();
                let average = average_precision(&relevance, relevant)?;
                let rank = Rank {
                    query: queries.id().moment(MomentNumber(query as u32)),
                    rank: relevance.iter().position(|is| *is).map(|place| place + 1),
                };
                Some((average, precision_at(&relevance, 10), rank))
            };
            relevances.iter().map(measure).collect::<Vec<_>>()
        };
        let measured: Vec<_> = asked.par_iter().enumerate().map(measure_query).collect();
        for (kind, &(relevance, _)) in relevances.iter().enumerate() {
            let (averages, tops, ranks): (Vec<f64>, Vec<f64>, Vec<Rank>) = measured
                .iter()
                .filter_map(|query| query[kind].clone())
                .collect();
            let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len().max(1) as f64;
            rows.push(PrecisionRow {
                method,
                relevance,
                queries: tops.len(),
                map: mean(&averages),
                precision_at_10: mean(&tops),
                map_interval: mean_interval(&averages),
                precision_at_10_interval: mean_interval(&tops),
                ranks,
            });
        }
    };
    for (kind, method) in METHODS.into_iter().enumerate() {
        add_rows(method, &|position| {
            let query = &theirs[asked[position]][kind];
            let cosines: Vec<f32> = ours.iter().map(|ours| dot(&ours[kind], query)).collect();
            let mut numbers: Vec<usize> = (0..ours.len()).collect();
            numbers.sort_by(|&a, &b| cosines[b].total_cmp(&cosines[a]));
            numbers
        });
    }
    if options.model.or(options.memory_model).is_none() && is_indexed(library, corpus)? {
        for (method, with_ram) in [("search", false), ("search with RAM", true)] {
            let rankings = searches::rankings(library, corpus, queries, &asked, with_ram)?;
            add_rows(method, &|position| rankings[position].clone());
        }
    }
    rows.sort_by_key(|row| row.relevance);
    Ok(rows)
}

/// The numbers of the moments that may be queries.
fn eligible(queries: &Corpus, filter: Option<&Filter>) -> Result<Vec<usize>> {
    let mut numbers: Vec<usize> = (0..queries.tree().moments().len()).collect();
    let Some(filter) = filter else {
        return Ok(numbers);
    };
    for (_, passes) in passing(filter, [queries])? {
        let passes = passes?;
        numbers.retain(|&number| passes[number]);
    }
    if numbers.is_empty() {
        return Err(EvalError::NothingSelected(queries.id(), filter.to_string()));
    }
    Ok(numbers)
}

fn is_indexed(library: &Library, corpus: &Corpus) -> Result<bool> {
    let index = Store::of(library).optional_root()?;
    Ok(index.is_some_and(|index| entry_of(&index, corpus).is_ok()))
}

fn column(corpus: &Corpus, name: &str) -> Result<Option<Vec<i64>>> {
    let position = corpus
        .game()
        .profile()
        .variables
        .iter()
        .position(|variable| variable.name == name);
    position
        .map(|position| Ok(corpus.columns()?.0.swap_remove(position)))
        .transpose()
}

/// Time means nothing between two corpora, and a room needs a profile.
fn relevances<'a>(
    options: &PrecisionOptions<'a>,
    is_same: bool,
) -> Result<Vec<(&'static str, Relevance<'a>)>> {
    let mut kinds: Vec<(&str, Relevance)> = Vec::new();
    let rooms =
        column(options.queries, options.variable)?.zip(column(options.corpus, options.variable)?);
    if let Some((asked, ranked)) = rooms {
        kinds.push((
            "room",
            Box::new(move |query, number| asked[query] == ranked[number]),
        ));
    }
    if is_same {
        let corpus = options.corpus;
        let frames = options.seconds * corpus.tree().setup().frame_rate();
        let moment = |number: usize| MomentNumber(number as u32);
        kinds.push((
            "time",
            Box::new(move |query, number| is_within(corpus, moment(query), moment(number), frames)),
        ));
    }
    if kinds.is_empty() {
        Err(EvalError::UnknownVariable(options.variable.into()))
    } else {
        Ok(kinds)
    }
}

/// A projection is fitted to the ranked corpus alone, so that it has not seen the queries.
fn memory_model(library: &Library, options: &PrecisionOptions) -> Result<MemoryModel> {
    if let Some(model) = options.memory_model {
        return Ok(MemoryModel::Onnx(model.to_vec()));
    }
    let store = Store::of(library);
    let index = store.optional_root()?;
    let entry = index
        .as_ref()
        .and_then(|index| index.game(options.corpus.game().name()));
    match entry.map(|game| store.get(game.memory_model)).transpose()? {
        Some(trained @ MemoryModel::Onnx(_)) => Ok(trained),
        _ => Ok(fit_projection(std::slice::from_ref(options.corpus))?),
    }
}

/// Each moment's vector under each method.
fn describe(
    corpus: &Corpus,
    embedder: &Embedder,
    memory: &MemoryEmbedder,
    seed: u64,
) -> Result<Vec<[Vec<f32>; 6]>> {
    let memories = memory.embed_corpus(corpus)?;
    let describe_pack = |numbers: std::ops::Range<u32>| -> Result<Vec<[Vec<f32>; 6]>> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed ^ u64::from(numbers.start));
        let mut described = Vec::new();
        for (number, picture) in numbers.clone().zip(corpus.pictures(numbers)?) {
            let mut random: Vec<f32> = (0..16).map(|_| rng.random_range(-1.0..1.0)).collect();
            normalise(&mut random);
            let (screen, memory) = (embedder.embed(&picture)?, memories[number as usize].clone());
            let both = [&screen[..], &memory[..]].concat();
            described.push([
                random,
                tiny_thumbnail(&picture),
                perceptual_hash(&picture),
                screen,
                memory,
                both,
            ]);
        }
        Ok(described)
    };
    Ok(corpus
        .packs()
        .into_par_iter()
        .map(describe_pack)
        .collect::<Result<Vec<_>>>()?
        .concat())
}
