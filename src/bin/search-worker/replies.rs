//! A search's outcome, cut down to what the page draws.

use std::collections::BTreeMap;

use moments_app::{
    failure::Result,
    messages::{
        Chart, Point, Rows, Still,
        replay::Lead,
        search::{GameArea, Hit, Line, Match, Results, Scene, ScoreGraph},
    },
    picture::thumbnail_url,
};
use moments_search::{self as search, TimelinePoint};
use moments_site::GameEntry;
use moments_tree::{CorpusId, Variable};
use moments_vision::Area;

/// How many variables a card has room for.
const CARD_VARIABLES: usize = 4;
/// How many steps of time a graph has.
const COLUMNS: u64 = 400;

pub fn results(results: search::Results) -> Result<Results> {
    let areas = results.pictures.iter().map(|picture| {
        let Area {
            x,
            y,
            width,
            height,
        } = picture.area;
        GameArea {
            size: [picture.width, picture.height],
            area: [x, y, width, height],
            corners: picture
                .corners
                .and_then(|all| all.as_flattened().try_into().ok()),
        }
    });
    let lead = |lead: search::Lead| -> Result<Lead> {
        Ok(Lead {
            sample: postcard::to_stdvec(&lead.sample)?.into(),
            moments: lead.moments,
        })
    };
    Ok(Results {
        matched: matched(results.matched),
        lead: results.lead.map(lead).transpose()?,
        areas: areas.collect(),
        scenes: results.scenes.iter().map(scene).collect::<Result<_>>()?,
    })
}

pub fn matched(matched: search::Match) -> Match {
    match matched {
        search::Match::None => Match::None,
        search::Match::Game => Match::Game,
        search::Match::Place => Match::Place,
        search::Match::Frame => Match::Frame,
    }
}

pub fn script(game: &GameEntry, lines: Vec<search::Line>) -> Vec<Line> {
    let line = |search::Line {
                    id,
                    frame,
                    altered,
                    text,
                }| {
        let corpus = game
            .corpora
            .iter()
            .find(|corpus| corpus.name == id.corpus)?;
        Some(Line {
            seconds: f64::from(frame) / corpus.frame_rate,
            id,
            altered,
            text,
        })
    };
    lines.into_iter().filter_map(line).collect()
}

/// The variables that say most of a result: those that the filter names, and then the labels of
/// others. A bare number means nothing to a visitor who has not asked for it.
pub fn variables(variables: &[Variable], values: &[i64], filter: &str) -> Rows {
    let is_named = |name: &str| {
        let mut words = filter.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.any(|word| word == name) || filter.contains(&format!("`{name}`"))
    };
    let all = || variables.iter().zip(values);
    let named = (all().filter(|(of, _)| is_named(&of.name)))
        .map(|(of, raw)| (of.name.clone(), of.describe(*raw)));
    let labelled = (all().filter(|(of, _)| !is_named(&of.name)))
        .filter_map(|(of, raw)| Some((of.name.clone(), of.label(*raw)?.into())));
    named.chain(labelled).take(CARD_VARIABLES).collect()
}

fn scene(search::Scene { best, others }: &search::Scene) -> Result<Scene> {
    Ok(Scene {
        best: hit(best),
        thumbnail: Still {
            url: best
                .thumbnail
                .as_ref()
                .map_or(Ok(String::new()), thumbnail_url)?,
            altered: best.altered,
        },
        landmark: best.moment.corpus_id().moment(best.landmark),
        text: best.text.clone(),
        others: others.iter().map(hit).collect(),
    })
}

fn hit(hit: &search::Hit) -> Hit {
    Hit {
        id: hit.moment.clone(),
        frame: hit.frame,
        score: hit.score,
    }
}

/// Branches of a tree share times, so each step of time shows its best moment.
pub fn score_graph(corpus: CorpusId, points: &[TimelinePoint]) -> ScoreGraph {
    let frames = points
        .iter()
        .map(|point| point.frame)
        .max()
        .unwrap_or(0)
        .max(1);
    let mut columns = BTreeMap::new();
    for point in points {
        let best = columns
            .entry(u64::from(point.frame) * COLUMNS / u64::from(frames))
            .or_insert(point);
        if point.score > best.score {
            *best = point;
        }
    }
    let scores = || columns.values().map(|point| point.score);
    let (low, high) = (
        scores().fold(f32::MAX, f32::min),
        scores().fold(f32::MIN, f32::max),
    );
    let points = (0u32..).zip(columns.values()).map(|(index, point)| Point {
        x: point.frame as f32 / frames as f32,
        y: (high - point.score) / (high - low).max(f32::EPSILON),
        corpus: 0,
        number: point.number.0,
        joined: index.saturating_sub(1),
    });
    ScoreGraph {
        chart: Chart::new(&[corpus], points),
        frames,
    }
}
