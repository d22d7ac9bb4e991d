//! Finding moments by the words on screen. No model or vector is read for it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use moments_index::{GameIndex, SearchIndex};
use moments_stored::Address;
use moments_text::{Page, Passage, TermShard, TextIndex, Words, terms_of};
use moments_tree::{MomentId, MomentNumber};
use serde::Serialize;

use crate::error::{Halt, SearchError};
use crate::files::Files;
use crate::lookup;
use crate::position::CorpusAt;
use crate::query::{Hit, Match, Results, Scene};
use crate::scope::Scope;

/// How many pages are fetched at once, and at most how many times.
const PAGES_AT_ONCE: usize = 8;
const MAX_ROUNDS: usize = 16;
/// A page is worth reading if a passage of it may have this share of the words.
const LEAST_SHARE: f32 = 0.3;
/// How many moments a scene lists after its best.
const MAX_OTHERS: usize = 11;

/// One passage of a game's script.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Line {
    /// The moment that shows it best.
    pub id: MomentId,
    pub frame: u32,
    pub altered: bool,
    pub text: String,
}

/// A passage at a moment that may be a result.
struct Quote {
    line: Line,
    /// The passage's own moment was not admitted, so the line's frame is not that of its moment.
    lacks_frame: bool,
    score: f32,
    is_whole: bool,
}

fn root(index: &SearchIndex, files: &mut Files) -> Result<Arc<TextIndex>, Halt> {
    files.get(index.text.ok_or(SearchError::NoText)?.into())
}

/// The passages of a page that are in scope.
fn passages<'a>(scope: &'a Scope, page: &'a Page) -> impl Iterator<Item = (CorpusAt, &'a Passage)> {
    page.0.iter().flat_map(move |of| {
        let is_it = |at: &&CorpusAt| {
            of.is_of(&at.game(&scope.index).rom) && at.corpus(&scope.index).name == of.corpus
        };
        let corpus = scope.corpora().iter().find(is_it).copied();
        of.passages
            .iter()
            .filter_map(move |passage| Some((corpus?, passage)))
    })
}

fn line(index: &SearchIndex, corpus: CorpusAt, passage: &Passage, number: u32) -> Line {
    Line {
        id: corpus.id(index).moment(MomentNumber(number)),
        frame: passage.frame,
        altered: corpus.corpus(index).is_altered(MomentNumber(number)),
        text: passage.text.clone(),
    }
}

/// The pages that may have the words, likeliest first, each with the most of them that it may have.
fn likely_pages(
    scope: &Scope,
    files: &mut Files,
    words: &Words,
) -> Result<Vec<(f32, Address)>, Halt> {
    let root = root(&scope.index, files)?;
    let mut read = |known: &[Arc<TermShard>]| {
        let shards = root.shards_for(words, &Vec::from_iter(known.iter().map(Arc::as_ref)));
        files.require(shards.iter().copied())?;
        let shards = shards.into_iter().map(|file| files.get(file.into()));
        shards.collect::<Result<Vec<Arc<TermShard>>, _>>()
    };
    let first = read(&[])?;
    let shards = read(&first)?;
    let shares = words.estimate(
        &Vec::from_iter(shards.iter().map(Arc::as_ref)),
        root.passages(),
    );
    let mut pages = Vec::<(f32, Address)>::new();
    for corpora in scope.corpora().chunk_by(|a, b| a.is_same_game(*b)) {
        for (own, file) in root.pages(root.passages_of(&corpora[0].game(&scope.index).rom)) {
            let share = shares[own].iter().copied().fold(0.0, f32::max);
            pages.extend((share >= LEAST_SHARE).then_some((share, file)));
        }
    }
    pages.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut seen = BTreeSet::new();
    pages.retain(|(_, file)| seen.insert(*file));
    Ok(pages)
}

fn quote(scope: &Scope, corpus: CorpusAt, passage: &Passage, words: &Words) -> Option<Quote> {
    let (score, is_whole) = words.score(&passage.text)?;
    let moments = corpus.corpus(&scope.index).moments;
    let shown = passage
        .shown
        .iter()
        .flat_map(|run| run.start..run.end.min(moments));
    let number = [passage.number]
        .into_iter()
        .chain(shown)
        .find(|number| scope.admits(corpus, *number))?;
    Some(Quote {
        line: line(&scope.index, corpus, passage, number),
        lacks_frame: number != passage.number,
        score,
        is_whole,
    })
}

pub(crate) fn find(
    scope: &Scope,
    files: &mut Files,
    words: &Words,
    top: usize,
) -> Result<Results, Halt> {
    let mut quotes = Vec::<Quote>::new();
    let likely = likely_pages(scope, files, words)?;
    for pages in likely.chunks(PAGES_AT_ONCE).take(MAX_ROUNDS) {
        let whole = quotes.iter().filter(|quote| quote.is_whole).count();
        // Once the words have been found, pages that lack some, or their order, are not worth
        // their download.
        let least = if whole > 0 { likely[0].0.max(1.0) } else { 0.7 };
        let is_spent = !quotes.is_empty() && pages[0].0 < least;
        if whole >= top || is_spent {
            break;
        }
        files.require(pages.iter().map(|(_, file)| *file))?;
        for (_, file) in pages {
            let page = files.get::<Page>((*file).into())?;
            quotes.extend(
                passages(scope, &page).filter_map(|(corpus, of)| quote(scope, corpus, of, words)),
            );
        }
    }
    let order = |Quote { line, .. }: &Quote| (line.altered, line.text.len(), line.frame);
    quotes.sort_by(|a, b| {
        (b.is_whole.cmp(&a.is_whole))
            .then(b.score.total_cmp(&a.score))
            .then(order(a).cmp(&order(b)))
    });
    let matched = match quotes.first() {
        Some(first) if first.is_whole => Match::Place,
        _ => Match::None,
    };
    let mut scenes = group(quotes, top);
    let mut lacking: Vec<&mut Quote> = scenes
        .iter_mut()
        .flatten()
        .filter(|of| of.lacks_frame)
        .collect();
    let moments = Vec::from_iter(lacking.iter().map(|quote| quote.line.id.clone()));
    for (quote, found) in lacking
        .iter_mut()
        .zip(lookup::unscored(scope, files, &moments)?)
    {
        quote.line.frame = found.member.frame;
    }
    let scene = |quotes: Vec<Quote>| {
        let mut hits = quotes.into_iter().map(hit);
        Some(Scene {
            best: hits.next()?,
            others: hits.collect(),
        })
    };
    Ok(Results {
        matched,
        scenes: scenes.into_iter().filter_map(scene).collect(),
        pictures: Vec::new(),
        lead: None,
    })
}

/// Gathers ranked quotes into at most `top` scenes, of one game's passages that read almost alike.
fn group(quotes: Vec<Quote>, top: usize) -> Vec<Vec<Quote>> {
    let mut scenes = Vec::<Vec<Quote>>::new();
    for quote in quotes {
        let is_alike = |scene: &&mut Vec<Quote>| {
            let (ours, theirs) = (&scene[0].line, &quote.line);
            ours.id == theirs.id
                || ours.id.game == theirs.id.game
                    && moments_text::are_alike(&ours.text, &theirs.text)
        };
        let is_full = scenes.len() == top;
        match scenes.iter_mut().find(is_alike) {
            Some(scene)
                if scene.len() > MAX_OTHERS
                    || scene.iter().any(|of| of.line.id == quote.line.id) => {}
            Some(scene) => scene.push(quote),
            None if is_full => break,
            None => scenes.push(vec![quote]),
        }
    }
    scenes
}

fn hit(Quote { line, score, .. }: Quote) -> Hit {
    Hit {
        landmark: line.id.number,
        moment: line.id,
        frame: line.frame,
        altered: line.altered,
        score,
        thumbnail: None,
        text: Some(line.text),
    }
}

pub(crate) fn script(scope: &Scope, files: &mut Files, name: &str) -> Result<Vec<Line>, Halt> {
    let index = &scope.index;
    let game = index
        .game(name)
        .ok_or_else(|| SearchError::UnknownGame(name.into()))?;
    let root = root(index, files)?;
    let pages = Vec::from_iter(
        root.pages(root.passages_of(&game.rom))
            .map(|(_, file)| file),
    );
    files.require(pages.iter().copied())?;
    let mut lines = BTreeMap::<String, Line>::new();
    for file in pages {
        let page = files.get::<Page>(file.into())?;
        for (corpus, passage) in
            passages(scope, &page).filter(|(of, _)| of.game(index).name == name)
        {
            let line = line(index, corpus, passage, passage.number);
            let known = lines
                .entry(terms_of(&line.text).concat())
                .or_insert_with(|| line.clone());
            if (line.altered, line.frame) < (known.altered, known.frame) {
                *known = line;
            }
        }
    }
    let mut lines = Vec::from_iter(lines.into_values());
    lines.sort_by_key(|line| (line.altered, line.frame));
    Ok(lines)
}

/// The files that searching one game for words can ask for.
pub(crate) fn game_files(
    index: &SearchIndex,
    files: &mut Files,
    game: &GameIndex,
) -> Result<Vec<Address>, Halt> {
    let Some(address) = index.text else {
        return Ok(Vec::new());
    };
    let root = root(index, files)?;
    let pages = root
        .pages(root.passages_of(&game.rom))
        .map(|(_, file)| file);
    Ok(pages.chain(root.shards()).chain([address]).collect())
}
