//! What do the best results have of a picture, when they are seen at full resolution?
//!
//! Each full picture is a download, so they are asked for in rounds: the first result's, then
//! those of its rivals, and those of other games only if no place was found.

use std::collections::BTreeMap;

use image::RgbImage;
use moments_index::SearchIndex;
use moments_registration::{Difference, Patches, Quad, Sample};
use moments_tree::MomentId;
use moments_vision::Placement;

use crate::judging::{GameEvidence, Judging, PlaceEvidence, game_evidence, place_evidence};
use crate::matching::{Comparison, Matching};
use crate::query::{Lead, Match};
use crate::ranking::Scored;
use crate::scoring::Scoring;

/// How many frames may be the place.
const PLACE_FRAMES: usize = 4;
/// Once one is, another must score within this of it to be worth a look.
const RIVAL_MARGIN: f32 = 0.03;
/// A frame whose thumbnail's edges correlate less is not the place, however it has scrolled.
const HOPELESS: f32 = 0.25;
/// How many scenes of each of the leading games are searched for the picture's tiles.
const GAME_FRAMES: [usize; 4] = [4, 2, 2, 1];
/// Around how many moments the very frame is sought.
const LEAD_MOMENTS: usize = 6;

#[derive(Default)]
pub(crate) struct Verification {
    /// None for a picture that cannot be had.
    pictures: BTreeMap<MomentId, Option<RgbImage>>,
    differences: BTreeMap<MomentId, (Quad, Difference)>,
    pub wanted: Vec<MomentId>,
    /// What the last verdict rested on.
    pub places: Vec<(MomentId, PlaceEvidence)>,
    pub games: Vec<(MomentId, GameEvidence)>,
}

/// One of the ranked moments, for a frame that was compared with the picture.
struct Candidate<'a> {
    rank: usize,
    id: MomentId,
    moment: &'a Scored,
    comparison: &'a Comparison,
}

pub(crate) struct Verdict {
    pub matched: Match,
    /// The rank of the moment that it is about.
    pub rank: usize,
    pub lead: Option<Lead>,
}

/// What judging goes by.
pub(crate) struct Case<'a> {
    pub index: &'a SearchIndex,
    pub matching: &'a Matching,
    pub ranked: &'a [Scored],
    pub scoring: &'a Scoring,
    pub judging: &'a Judging,
}

fn quad_of(Placement { x, y }: Placement) -> Quad {
    Quad::of_rectangle([x.start, x.end], [y.start, y.end])
}

/// For each patch, the surer of two findings. An empty list is no finding.
fn surest(a: Vec<[f32; 2]>, b: Vec<[f32; 2]>) -> Vec<[f32; 2]> {
    match a.is_empty() || b.is_empty() {
        true => [a, b].concat(),
        false => (a.iter().zip(b))
            .map(|(a, b)| [a[0].max(b[0]), a[1].max(b[1])])
            .collect(),
    }
}

impl<'a> Case<'a> {
    /// The first moment of each frame.
    fn candidates(&self) -> Vec<Candidate<'a>> {
        let mut candidates = Vec::<Candidate>::new();
        for (rank, moment) in self.ranked.iter().enumerate() {
            if !candidates
                .iter()
                .any(|known| known.moment.is_same_frame(moment))
                && let Some(comparison) = self.matching.comparison_of(moment)
            {
                let id = moment
                    .open
                    .at
                    .corpus
                    .id(self.index)
                    .moment(moment.member.number);
                candidates.push(Candidate {
                    rank,
                    id,
                    moment,
                    comparison,
                });
            }
        }
        candidates
    }
}

impl Verification {
    pub fn show(&mut self, moment: &MomentId, picture: Option<RgbImage>) {
        self.wanted.retain(|wanted| wanted != moment);
        self.pictures.insert(moment.clone(), picture);
    }

    /// While pictures are wanted, and where there are none to be had, this goes by thumbnails.
    pub fn judge(&mut self, case: &Case) -> Verdict {
        let candidates = case.candidates();
        (self.places, self.games) = Default::default();
        let Some(first) = candidates.first().filter(|first| first.rank == 0) else {
            return Verdict {
                matched: Match::None,
                rank: 0,
                lead: None,
            };
        };
        let (matched, leader) = match self.of_place(case, &candidates) {
            Some(found) if found.0.is_confident() => found,
            Some(_) => (self.of_game(case, &candidates))
                .map_or((Match::None, first), |of| (Match::Game, of)),
            None if case.scoring.is_confident(&first.comparison.features) => (Match::Place, first),
            None => (Match::None, first),
        };
        let lead = (matched > Match::None && self.wanted.is_empty())
            .then(|| self.lead(leader, &candidates));
        Verdict {
            matched,
            rank: leader.rank,
            lead,
        }
    }

    /// Whether these have all been shown. The others are then wanted.
    fn has<'a>(&mut self, candidates: impl IntoIterator<Item = &'a Candidate<'a>>) -> bool {
        let lacking = candidates
            .into_iter()
            .filter(|of| !self.pictures.contains_key(&of.id));
        self.wanted = lacking.map(|of| of.id.clone()).collect();
        self.wanted.is_empty()
    }

    fn difference(&mut self, Candidate { id, comparison, .. }: &Candidate) -> Option<Difference> {
        let frame = self.pictures.get(id)?.as_ref()?;
        let compare =
            || (comparison.view.sighting()).compare(frame, quad_of(comparison.features.placement));
        Some(self.differences.entry(id.clone()).or_insert_with(compare).1)
    }

    fn of_frame(&mut self, case: &Case, candidate: &Candidate) -> Option<Match> {
        let difference = self.difference(candidate)?;
        self.places
            .push((candidate.id.clone(), place_evidence(&difference)));
        Some(case.judging.of_frame(&difference))
    }

    fn of_place<'a>(
        &mut self,
        case: &Case,
        candidates: &'a [Candidate<'a>],
    ) -> Option<(Match, &'a Candidate<'a>)> {
        let first = &candidates[0];
        self.has([first]).then_some(())?;
        let mut best = (self.of_frame(case, first)?, first);
        let is_rival = |of: &&Candidate| match best.0 {
            Match::Frame => false,
            Match::Place => of.moment.score > first.moment.score - RIVAL_MARGIN,
            _ => of.comparison.features.agreement.gradient_correlation > HOPELESS,
        };
        let rivals: Vec<_> = candidates[1..]
            .iter()
            .take(PLACE_FRAMES - 1)
            .filter(is_rival)
            .collect();
        self.has(rivals.iter().copied()).then_some(())?;
        for rival in rivals {
            if let Some(matched) = self
                .of_frame(case, rival)
                .filter(|matched| *matched > best.0)
            {
                best = (matched, rival);
            }
        }
        Some(best)
    }

    /// The best frame of the game that has the picture's tiles, if one has.
    fn of_game<'a>(
        &mut self,
        case: &Case,
        candidates: &'a [Candidate<'a>],
    ) -> Option<&'a Candidate<'a>> {
        let mut games = Vec::<Vec<&Candidate>>::new();
        for candidate in candidates {
            let is_full = games.len() == GAME_FRAMES.len();
            match games
                .iter_mut()
                .zip(GAME_FRAMES)
                .find(|(of, _)| of[0].id.game == candidate.id.game)
            {
                Some((frames, most)) => {
                    let is_alike =
                        |of: &&Candidate| of.moment.is_same_scene(candidate.moment, case.index);
                    if frames.len() < most && !frames.iter().any(is_alike) {
                        frames.push(candidate);
                    }
                }
                None if !is_full => games.push(vec![candidate]),
                None => {}
            }
        }
        self.has(games.iter().flatten().copied()).then_some(())?;
        let patches = Patches::of(candidates[0].comparison.view.sighting());
        let found_in = |frames: &Vec<&Candidate>| {
            let pictures = frames
                .iter()
                .filter_map(|of| self.pictures[&of.id].as_ref());
            pictures
                .map(|frame| patches.found_in(frame))
                .fold(Vec::new(), surest)
        };
        let found = Vec::from_iter(games.iter().map(found_in));
        let mut best = (0.0, None);
        for (place, frames) in games.iter().enumerate() {
            let Some(difference) = self.difference(frames[0]) else {
                continue;
            };
            let others = found
                .iter()
                .enumerate()
                .filter(|(other, _)| *other != place);
            let elsewhere = others
                .map(|(_, found)| found.clone())
                .fold(Vec::new(), surest);
            let features = &frames[0].comparison.features;
            let evidence = game_evidence([&found[place], &elsewhere], &difference, features);
            self.games.push((frames[0].id.clone(), evidence));
            if case.judging.game.odds(&evidence) > best.0 {
                best = (case.judging.game.odds(&evidence), Some(frames[0]));
            }
        }
        best.1
    }

    fn lead(&self, leader: &Candidate, candidates: &[Candidate]) -> Lead {
        let Comparison { view, features, .. } = leader.comparison;
        let shown =
            (self.differences.get(&leader.id)).map_or(quad_of(features.placement), |of| of.0);
        let others =
            (candidates.iter()).filter(|of| of.id.game == leader.id.game && of.id != leader.id);
        Lead {
            sample: Sample::new(view.sighting(), shown),
            moments: [leader]
                .into_iter()
                .chain(others)
                .take(LEAD_MOMENTS)
                .map(|of| of.id.clone())
                .collect(),
        }
    }
}
