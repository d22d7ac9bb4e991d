//! What `search` prints.

use std::fmt;

use moments_library_search::{Exact, LibrarySearcher};
use moments_search::{Detected, Hit, Match, Scene};
use moments_tree::{CorpusId, MomentId};
use serde::Serialize;

use super::answer::Answer;
use crate::context::on_one_line;
use crate::readings::Readings;

#[derive(Serialize)]
pub struct Report<'a> {
    #[serde(rename = "match")]
    matched: Match,
    confident: bool,
    results: Vec<Row<'a>>,
    pictures: &'a [Detected],
    unindexed: Vec<String>,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    best: Found<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exact: Option<&'a Exact>,
    /// The rest of the scene.
    others: Vec<Found<'a>>,
}

#[derive(Serialize)]
struct Found<'a> {
    id: &'a MomentId,
    game: &'a str,
    corpus: &'a str,
    frame: u32,
    score: f32,
    region: Option<&'a str>,
    revision: Option<&'a str>,
    altered: bool,
    variables: Readings<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
}

impl<'a> Report<'a> {
    pub fn new(answer: &'a Answer, searcher: &'a LibrarySearcher) -> Self {
        let (results, variables, index) = (&answer.results, answer.variables(), searcher.index());
        let found = |hit: &'a Hit| {
            let edition = index.game(&hit.moment.game).map(|game| &game.edition);
            Found {
                id: &hit.moment,
                game: &hit.moment.game,
                corpus: &hit.moment.corpus,
                frame: hit.frame,
                score: hit.score,
                region: edition.and_then(|edition| edition.region.as_deref()),
                revision: edition.and_then(|edition| edition.revision.as_deref()),
                altered: hit.altered,
                text: hit.text.as_deref(),
                variables: variables.get(&hit.moment).cloned().unwrap_or_default(),
            }
        };
        let row = |(place, scene): (usize, &'a Scene)| Row {
            exact: answer.exact.as_ref().filter(|_| place == 0),
            best: found(&scene.best),
            others: scene.others.iter().map(found).collect(),
        };
        Self {
            matched: results.matched,
            confident: results.matched.is_confident(),
            results: results.scenes.iter().enumerate().map(row).collect(),
            pictures: &results.pictures,
            unindexed: searcher
                .unindexed()
                .iter()
                .map(CorpusId::to_string)
                .collect(),
        }
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.results.is_empty() {
            return writeln!(f, "No moment matches.");
        }
        match self.matched {
            Match::None => writeln!(f, "No confident match. The nearest moments are:")?,
            Match::Game => writeln!(
                f,
                "No confident match. The game is {}, but this place is not indexed. The nearest moments are:",
                self.results[0].best.game
            )?,
            Match::Place | Match::Frame => {}
        }
        for Row { best, others, .. } in &self.results {
            write!(f, "{:.3}\t{}\tframe {}", best.score, best.id, best.frame)?;
            let mut editions: Vec<&str> = others
                .iter()
                .map(|other| other.game)
                .filter(|game| *game != best.game)
                .collect();
            editions.sort_unstable();
            editions.dedup();
            if !editions.is_empty() {
                write!(f, "\talso in {}", editions.join(", "))?;
            }
            if let Some(text) = best.text {
                write!(f, "\t{}", on_one_line(text))?;
            }
            writeln!(f, "{}", if best.altered { "\taltered" } else { "" })?;
        }
        if let Some(Exact {
            frame,
            id,
            after,
            altered,
            same,
        }) = self.results[0].exact
        {
            let (kind, mark) = (
                if *same { "exact" } else { "closest" },
                if *altered { ", altered" } else { "" },
            );
            writeln!(
                f,
                "The {kind} frame is {frame}, which is {after} after {id}{mark}."
            )?;
        } else if self.confident && !self.pictures.is_empty() {
            let what = if self.matched == Match::Frame {
                "frame"
            } else {
                "place"
            };
            writeln!(f, "The first of these shows the same {what}.")?;
        }
        Ok(())
    }
}
