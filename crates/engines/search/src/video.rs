//! Which moment does each stretch of a video show?
//!
//! Frames are sampled evenly, and each is searched for alone. Where several moments match about as
//! well, the Viterbi algorithm takes those that follow each other as play does.

use moments_index::Thumbnail;
use moments_tree::MomentId;

use crate::framing::Framing;
use crate::query::{Hit, Match, Picture, Query, QueryPicture, Results};
use crate::timeline::{Segment, Timeline};

/// How many of a sample's results it may be given.
const CHOICES: usize = 16;
/// A result that scores this much less than the first is no lookalike.
const LOOKALIKE: f32 = 0.08;
/// What a step from one sample to the next costs, on the scale of a score: to the moment that play
/// leads to, within the same scene, elsewhere in the game, and to another game.
const IN_STEP: f32 = 0.0;
const NEARBY: f32 = 0.015;
const SAME_GAME: f32 = 0.05;
const OTHER_GAME: f32 = 0.15;
/// Frames between two samples of play at its own speed, and how far two moments may be from that.
const STEP_FRAMES: i64 = 30;
const STEP_SLACK: i64 = 35;
/// Moments of a corpus that are within so many frames are nearby.
const NEARBY_FRAMES: u32 = 600;
/// A segment ends where this share of its first thumbnail has changed.
const NEW_SEGMENT: f32 = 0.12;
/// The side of the squares in which thumbnails are compared for that, and their least difference.
const SQUARE: usize = 4;
const CHANGED_LEVELS: u16 = 10;

/// The samples of a video that have been searched for so far.
#[derive(Default)]
pub struct Video {
    samples: Vec<Sample>,
    framing: Framing,
}

struct Sample {
    matched: Match,
    /// Empty if nothing matched.
    choices: Vec<Choice>,
}

struct Choice {
    id: MomentId,
    frame: u32,
    altered: bool,
    /// The least cost of any way through the samples so far that ends here, and its last choice.
    cost: f32,
    after: usize,
    /// Whether that last choice is of the same stretch of play.
    is_nearby: bool,
    squares: Vec<u8>,
}

/// The brightness of each square of a thumbnail.
fn squares(thumbnail: &Thumbnail) -> Vec<u8> {
    let mut sums = vec![0u16; Thumbnail::WIDTH * Thumbnail::HEIGHT / (SQUARE * SQUARE)];
    for (at, pixel) in thumbnail.pixels().enumerate() {
        let (x, y) = (
            at % Thumbnail::WIDTH / SQUARE,
            at / Thumbnail::WIDTH / SQUARE,
        );
        sums[y * Thumbnail::WIDTH / SQUARE + x] += pixel.map(u16::from).iter().sum::<u16>();
    }
    sums.iter()
        .map(|sum| (sum / (3 * SQUARE * SQUARE) as u16) as u8)
        .collect()
}

fn step_cost(from: &Choice, to: &Hit) -> f32 {
    let is_same_corpus = from.id.corpus == to.moment.corpus;
    let ahead = i64::from(to.frame) - i64::from(from.frame);
    match from.id.game == to.moment.game {
        true if is_same_corpus && (ahead - STEP_FRAMES).abs() <= STEP_SLACK => IN_STEP,
        true if is_same_corpus && from.frame.abs_diff(to.frame) <= NEARBY_FRAMES => NEARBY,
        true => SAME_GAME,
        false => OTHER_GAME,
    }
}

impl Video {
    /// The seconds that one sample stands for. It is taken from their middle.
    pub const STEP: f64 = 0.5;
    /// The most samples of one video: twelve hours.
    pub const MAX_SAMPLES: usize = 86_400;

    /// How many samples it has.
    pub fn samples(&self) -> usize {
        self.samples.len()
    }

    /// The query for the next sample. `base` has the scope.
    pub fn query(&self, name: &str, picture: Picture, base: &Query) -> Query {
        let picture = QueryPicture {
            name: name.into(),
            picture,
            outline: self.framing.outline(),
        };
        Query {
            pictures: vec![picture],
            top: 4,
            ..base.clone()
        }
    }

    /// Adds the next sample, by its results.
    pub fn push(&mut self, results: &Results) {
        self.framing
            .push(results.matched, results.pictures.first().copied());
        let mut hits: Vec<&Hit> = (results.scenes.iter())
            .flat_map(|scene| [&scene.best].into_iter().chain(&scene.others))
            .filter(|_| results.matched > Match::None)
            .collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        let best = hits.first().map_or(0.0, |first| first.score);
        // A game was told by more than its score, so it has no lookalikes in other games.
        let named = results
            .scenes
            .first()
            .filter(|_| !results.matched.is_confident());
        hits.retain(|hit| named.is_none_or(|first| first.best.moment.game == hit.moment.game));
        hits.truncate(CHOICES);
        hits.retain(|hit| hit.score > best - LOOKALIKE);
        let before = self
            .samples
            .iter()
            .rev()
            .find(|sample| !sample.choices.is_empty());
        let choice = |hit: &Hit| {
            let ways = before
                .iter()
                .flat_map(|sample| sample.choices.iter().enumerate());
            let ways = ways.map(|(place, from)| (from.cost + step_cost(from, hit), place));
            let (cost, after) = ways.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            Choice {
                id: hit.moment.clone(),
                frame: hit.frame,
                altered: hit.altered,
                cost: cost + best - hit.score,
                after,
                is_nearby: before.is_some_and(|of| step_cost(&of.choices[after], hit) <= NEARBY),
                squares: hit.thumbnail.as_ref().map(squares).unwrap_or_default(),
            }
        };
        let choices = hits.into_iter().map(choice).collect();
        self.samples.push(Sample {
            matched: results.matched,
            choices,
        });
    }

    /// The choice for each sample on the way of least cost.
    fn path(&self) -> Vec<Option<&Choice>> {
        let (mut path, mut next) = (Vec::new(), None::<usize>);
        for Sample { choices, .. } in self.samples.iter().rev() {
            let chosen = match next {
                Some(place) => choices.get(place),
                None => choices.iter().min_by(|a, b| a.cost.total_cmp(&b.cost)),
            };
            next = chosen.map(|choice| choice.after).or(next);
            path.push(chosen);
        }
        path.reverse();
        path
    }

    /// What it shows so far. The last segment ends at `length` seconds, if that is known.
    pub fn timeline(&self, length: Option<f64>) -> Timeline {
        let (mut segments, mut opening) = (Vec::<Segment>::new(), None::<&Choice>);
        let path = self.path();
        for (place, (sample, &choice)) in self.samples.iter().zip(&path).enumerate() {
            // Where only the game is known, the nearest moment means little until play leads on from it.
            let next = path.get(place + 1).copied().flatten();
            let is_sure = sample.matched.is_confident() || next.is_some_and(|next| next.is_nearby);
            let from = place as f64 * Self::STEP;
            let to =
                (from + Self::STEP).min(length.filter(|length| *length > from).unwrap_or(f64::MAX));
            let is_alike = match (opening, choice) {
                (Some(first), Some(choice)) => {
                    first.id.game == choice.id.game && (!is_sure || looks_alike(first, choice))
                }
                (first, choice) => first.is_none() && choice.is_none(),
            };
            match segments.last_mut() {
                Some(last)
                    if is_alike && last.matched.is_confident() == sample.matched.is_confident() =>
                {
                    last.to = to
                }
                _ => {
                    opening = choice;
                    segments.push(Segment {
                        from,
                        to,
                        id: choice.map(|choice| choice.id.clone()),
                        game: choice.map(|choice| choice.id.game.clone()),
                        matched: sample.matched,
                        altered: choice.is_some_and(|choice| choice.altered),
                    });
                }
            }
        }
        Timeline { segments }
    }
}

fn looks_alike(a: &Choice, b: &Choice) -> bool {
    let pairs = a.squares.iter().zip(&b.squares);
    let changed = pairs
        .filter(|(a, b)| u16::from(a.abs_diff(**b)) > CHANGED_LEVELS)
        .count();
    changed as f32 <= NEW_SEGMENT * a.squares.len() as f32
}

#[cfg(test)]
mod tests {
    use moments_tree::{CorpusId, MomentNumber};

    use super::*;
    use crate::query::Scene;

    /// Each moment lies 30 frames after the one before, and looks as bright as its number.
    fn results(matched: Match, hits: &[(u32, f32)]) -> Results {
        let scene = |&(number, score): &(u32, f32)| Scene {
            best: Hit {
                moment: CorpusId::new("game", "movie").moment(MomentNumber(number)),
                frame: 30 * number,
                altered: false,
                score,
                thumbnail: Some(Thumbnail::from_pixels(std::iter::repeat(
                    [(number * 40 % 256) as f32; 3],
                ))),
                text: None,
                landmark: MomentNumber(0),
            },
            others: Vec::new(),
        };
        Results {
            matched,
            scenes: hits.iter().map(scene).collect(),
            pictures: Vec::new(),
            lead: None,
        }
    }

    #[test]
    fn where_only_the_game_is_known_a_segment_ends_once_play_goes_on_elsewhere() {
        let mut video = Video::default();
        for number in [1, 200, 400, 90, 91] {
            video.push(&results(Match::Game, &[(number, 0.7)]));
        }
        let segments = video.timeline(None).segments.into_iter();
        let starts = Vec::from_iter(segments.map(|of| (of.from, of.id.unwrap().number.0)));
        assert_eq!(starts, [(0.0, 1), (1.5, 90)]);
    }

    #[test]
    fn continuity_settles_a_lookalike_and_a_clear_match_still_cuts() {
        let mut video = Video::default();
        video.push(&results(Match::Place, &[(1, 0.9)]));
        video.push(&results(Match::Place, &[(90, 0.91), (2, 0.9)]));
        video.push(&results(Match::Frame, &[(3, 0.9)]));
        video.push(&results(Match::Frame, &[(3, 0.9)]));
        video.push(&results(Match::None, &[(4, 0.2)]));
        video.push(&results(Match::Frame, &[(70, 0.95), (4, 0.6)]));
        let segments = video.timeline(Some(2.8)).segments.into_iter();
        let found =
            Vec::from_iter(segments.map(|of| (of.from, of.to, of.id.map(|id| id.number.0))));
        let expected = [
            (0.0, 0.5, Some(1)),
            (0.5, 1.0, Some(2)),
            (1.0, 2.0, Some(3)),
            (2.0, 2.5, None),
            (2.5, 2.8, Some(70)),
        ];
        assert_eq!(found, expected);
    }
}
