//! The search for what a query's pictures show.
//!
//! A picture has several views: whole, inside its bars, inside a window, mirrored, or as a
//! photographed screen.
//! Views are tried until one matches. Then what the picture lacks is filled in from that match,
//! which gives the model a whole frame to find closer ones with.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use moments_index::{Thumbnail, dot, mean_direction};
use moments_vision::{Embedder, Placement};

use crate::budget::{Downloads, StepBudget};
use crate::error::Halt;
use crate::files::Files;
use crate::position::ShardAt;
use crate::query::Detected;
use crate::ranking::{Scored, rank_by_palette, rank_frames, shortlist, sort};
use crate::rerank::{Candidate, RerankOptions, rerank};
use crate::scope::Scope;
use crate::scoring::{Features, Scoring};
use crate::screenshot::{Screenshot, View};

/// How many of a picture's areas are tried.
const MAX_AREAS: usize = 3;
/// An area this much less likely than the best is not tried.
const AREA_MARGIN: f32 = 0.2;
/// How many of several pictures are aligned, and how many get their own search for the game area.
const MAX_ALIGNED: usize = 3;
/// The first attempt and the retries that the budget allows for.
const MAX_ATTEMPTS: usize = 6;
/// How many views of a photographed screen are tried, besides those.
const MAX_SCREENS: usize = 6;
/// How many screens are embedded in all four turns.
const TURNED_SCREENS: usize = 2;
/// What a screen's likelihood loses for each that was proposed before it, and for being turned.
const PLACE_DOUBT: f32 = 0.04;
const TURN_DOUBT: f32 = 0.04;

/// One view of each picture, and their mean vector.
#[derive(Clone)]
struct Attempt {
    views: Vec<Arc<View>>,
    vector: Vec<f32>,
    shortlist_by: ShortlistBy,
    /// Where an earlier attempt placed the picture.
    hint: Option<Placement>,
    /// Whether this is another view than the likeliest, which then has to match clearly better.
    is_fallback: bool,
}

/// What an attempt shortlists by. Scores never depend on it.
#[derive(Clone)]
enum ShortlistBy {
    Vector,
    /// Another vector: that of a guess at the whole frame, or one that ignores colours.
    Frame(Vec<f32>),
    Palette,
}

/// A further attempt, which is made only if the best match so far calls for it.
enum Retry {
    Area(Attempt),
    /// Looks for screens, and puts their attempts next.
    Photograph,
    Screen(Attempt),
    Complete,
    Mirror,
    Layout,
    Palette,
}

/// One frame, as one view was compared with it.
pub(crate) struct Comparison {
    pub frame: Scored,
    pub features: Features,
    pub view: Arc<View>,
}

struct Best {
    attempt: Attempt,
    features: Features,
    score: f32,
    thumbnail: Thumbnail,
}

pub(crate) struct Matching {
    first: Attempt,
    retries: VecDeque<Retry>,
    /// The attempt that is waiting for files.
    next: Option<Attempt>,
    attempts: usize,
    max_attempts: usize,
    downloads: Downloads,
    scoring: Scoring,
    compared: Vec<Comparison>,
    best: Option<Best>,
}

impl Attempt {
    fn new(embedder: &Embedder, views: Vec<Arc<View>>) -> Result<Self, Halt> {
        let vectors = views.iter().map(|view| embedder.embed(&view.pixels));
        let vectors = vectors.collect::<Result<Vec<_>, _>>()?;
        Ok(Self {
            views,
            vector: mean_direction(vectors.iter().map(Vec::as_slice)),
            shortlist_by: ShortlistBy::Vector,
            hint: None,
            is_fallback: false,
        })
    }
}

/// An attempt at one view, with how likely it is before anything is compared.
fn rated(scope: &Scope, files: &mut Files, view: View) -> Result<(f32, Attempt), Halt> {
    let prior = view.prior;
    let attempt = Attempt::new(&*files.embedder(scope.model())?, vec![Arc::new(view)])?;
    Ok((scope.nearness(files, &attempt.vector)? + prior, attempt))
}

fn likeliest(mut rated: Vec<(f32, Attempt)>, count: usize) -> Vec<Attempt> {
    rated.sort_by(|a, b| b.0.total_cmp(&a.0));
    let least = rated.first().map_or(0.0, |best| best.0 - AREA_MARGIN);
    rated.retain(|(likelihood, _)| *likelihood >= least);
    (rated.into_iter().take(count))
        .map(|(_, attempt)| attempt)
        .collect()
}

/// Attempts at one picture's areas, likeliest first.
fn attempts_by_area(
    scope: &Scope,
    files: &mut Files,
    screenshot: &Screenshot,
) -> Result<Vec<Attempt>, Halt> {
    let attempts = (screenshot.views().into_iter()).map(|view| rated(scope, files, view));
    Ok(likeliest(attempts.collect::<Result<_, _>>()?, MAX_AREAS))
}

/// Attempts at the screens in a photograph, likeliest first. A picture that shows none may still be
/// turned, which is tried if it comes nearer to the index than the `first` attempt does.
fn attempts_by_screen(
    scope: &Scope,
    files: &mut Files,
    screenshot: &Screenshot,
    first: &Attempt,
) -> Result<Vec<Attempt>, Halt> {
    if screenshot.is_chosen() {
        return Ok(Vec::new());
    }
    let screens = screenshot.photographed();
    if screens.is_empty() {
        let least = scope.nearness(files, &first.vector)? + first.views[0].prior;
        let turns = first.views[0]
            .turns()
            .skip(1)
            .map(|view| rated(scope, files, view));
        let mut turns = turns.collect::<Result<Vec<_>, _>>()?;
        turns.retain(|(likelihood, _)| *likelihood > least);
        return Ok(likeliest(turns, 1));
    }
    let mut attempts = Vec::new();
    for (place, screen) in screens.into_iter().enumerate() {
        let turns = if place < TURNED_SCREENS { 4 } else { 1 };
        for (turn, view) in screen.turns().take(turns).enumerate() {
            let (likelihood, attempt) = rated(scope, files, view)?;
            let doubt = PLACE_DOUBT * place as f32 + if turn > 0 { TURN_DOUBT } else { 0.0 };
            attempts.push((likelihood - doubt, attempt));
        }
    }
    Ok(likeliest(attempts, MAX_SCREENS))
}

impl Matching {
    /// Embeds the views of one picture or more.
    pub fn new(
        scope: &Scope,
        files: &mut Files,
        screenshots: &[Screenshot],
        scoring: Scoring,
    ) -> Result<Self, Halt> {
        let (first, retries) = if let [screenshot] = screenshots {
            let mut attempts = attempts_by_area(scope, files, screenshot)?;
            let first = attempts.remove(0);
            let mut retries: VecDeque<_> = [Retry::Photograph]
                .into_iter()
                .chain(attempts.into_iter().map(Retry::Area))
                .chain([
                    Retry::Complete,
                    Retry::Layout,
                    Retry::Mirror,
                    Retry::Palette,
                ])
                .collect();
            if screenshot.is_steady {
                retries.retain(|retry| matches!(retry, Retry::Complete | Retry::Palette));
            }
            (first, retries)
        } else {
            let mut views: Vec<Arc<View>> = Vec::new();
            for (position, screenshot) in screenshots.iter().enumerate() {
                views.push(
                    if position >= MAX_ALIGNED
                        && screenshot.is_laid_out_like(&screenshots[position - 1])
                    {
                        Arc::new(screenshot.view(views[position - 1].area))
                    } else {
                        attempts_by_area(scope, files, screenshot)?
                            .remove(0)
                            .views
                            .remove(0)
                    },
                );
            }
            (
                Attempt::new(&*files.embedder(scope.model())?, views)?,
                [Retry::Mirror].into(),
            )
        };
        Ok(Self {
            next: Some(first.clone()),
            first,
            retries,
            attempts: 0,
            max_attempts: MAX_ATTEMPTS,
            downloads: Downloads::new(scope.budget()),
            scoring,
            compared: Vec::new(),
            best: None,
        })
    }

    /// Makes the attempts that are worth making. After a halt it goes on where it was.
    pub fn run(
        &mut self,
        scope: &Scope,
        files: &mut Files,
        screenshot: &Screenshot,
        top: usize,
    ) -> Result<(), Halt> {
        let embedder = files.embedder(scope.model())?;
        loop {
            if let Some(attempt) = self.next.clone() {
                let (budget, top) = if self.best.is_none() {
                    (scope.budget().first, top)
                } else {
                    (scope.budget().retry, 1)
                };
                self.attempt(scope, files, attempt, budget, top)?;
                self.next = None;
                self.attempts += 1;
            }
            if self.attempts == self.max_attempts {
                return Ok(());
            }
            if let Some(Retry::Photograph) = self.retries.front() {
                self.add_screens(scope, files, screenshot)?;
            }
            let Some(retry) = self.retries.pop_front() else {
                return Ok(());
            };
            self.next = self.consider(retry, &embedder)?;
        }
    }

    /// Replaces [`Retry::Photograph`] with an attempt for each screen, unless a match is close already.
    fn add_screens(
        &mut self,
        scope: &Scope,
        files: &mut Files,
        screenshot: &Screenshot,
    ) -> Result<(), Halt> {
        let screens = match &self.best {
            Some(best) if self.scoring.is_close(&best.features) => Vec::new(),
            _ => attempts_by_screen(scope, files, screenshot, &self.first)?,
        };
        self.retries.pop_front();
        self.max_attempts += screens.len();
        let is_lost =
            (self.best.as_ref()).is_none_or(|best| !self.scoring.is_related(&best.features));
        if is_lost && screens.len() > 1 {
            // The wall around a screen would only mislead the later attempts.
            self.first = screens[0].clone();
            self.retries
                .retain(|retry| !matches!(retry, Retry::Area(_) | Retry::Mirror));
        }
        for screen in screens.into_iter().rev() {
            self.retries.push_front(Retry::Screen(screen));
        }
        Ok(())
    }

    fn consider(&mut self, retry: Retry, embedder: &Embedder) -> Result<Option<Attempt>, Halt> {
        let Some(Best {
            attempt,
            features,
            thumbnail,
            ..
        }) = &self.best
        else {
            return Ok(None);
        };
        let scoring = &self.scoring;
        let is_confident = scoring.is_confident(features);
        Ok(match retry {
            Retry::Area(attempt) if !is_confident => Some(Attempt {
                is_fallback: true,
                ..attempt
            }),
            Retry::Screen(screen)
                if !(scoring.is_close(features)
                    || is_confident && attempt.views[0].is_photographed()) =>
            {
                Some(screen)
            }
            Retry::Complete if scoring.is_related(features) && !scoring.is_final(features) => {
                let shortlist_by = ShortlistBy::Frame(
                    embedder.embed(&attempt.views[0].completed(features.placement, thumbnail))?,
                );
                Some(Attempt {
                    shortlist_by,
                    hint: Some(features.placement),
                    ..attempt.clone()
                })
            }
            Retry::Complete if !scoring.is_related(features) => {
                let shortlist_by =
                    ShortlistBy::Frame(embedder.embed(&self.first.views[0].widened())?);
                Some(Attempt {
                    shortlist_by,
                    ..self.first.clone()
                })
            }
            Retry::Mirror if !scoring.is_close(features) => {
                // A symmetric frame matches unmirrored too, which then says where the game is.
                let source = if is_confident { attempt } else { &self.first };
                let views = source
                    .views
                    .iter()
                    .map(|view| Arc::new(view.mirrored()))
                    .collect();
                Some(Attempt {
                    is_fallback: true,
                    ..Attempt::new(embedder, views)?
                })
            }
            // A recoloured or grey picture's place part leads to other games.
            Retry::Layout if !scoring.is_close(features) => {
                let source = if is_confident { attempt } else { &self.first };
                embedder.layout(&source.vector).map(|layout| Attempt {
                    shortlist_by: ShortlistBy::Frame(layout),
                    ..source.clone()
                })
            }
            Retry::Palette if !is_confident => Some(Attempt {
                shortlist_by: ShortlistBy::Palette,
                ..self.first.clone()
            }),
            _ => None,
        })
    }

    fn attempt(
        &mut self,
        scope: &Scope,
        files: &mut Files,
        attempt: Attempt,
        budget: StepBudget,
        top: usize,
    ) -> Result<(), Halt> {
        let mut downloads = self.downloads.clone();
        let mut by_vector = |vector| {
            let shards = scope.route(files, vector, &mut downloads, budget);
            shards.map(|shards| rank_frames(shards, vector))
        };
        let ranked = match &attempt.shortlist_by {
            ShortlistBy::Vector => by_vector(&attempt.vector)?,
            ShortlistBy::Frame(vector) => by_vector(vector)?,
            ShortlistBy::Palette => {
                let palette = &attempt.views[0].palette;
                let shards = scope.route_by_palette(files, palette, &mut downloads, budget)?;
                rank_by_palette(scope, shards, &attempt.vector, palette)
            }
        };
        let frames = shortlist(&scope.index, files, ranked, top, &mut downloads, budget)?;
        self.downloads = downloads;

        let thumbnails = frames
            .iter()
            .map(|frame| frame.thumbnail(files))
            .collect::<Result<Vec<_>, _>>()?;
        let embedder = files.embedder(scope.model())?;
        let layout = embedder.layout(&attempt.vector);
        let candidates: Vec<Candidate> = (frames.iter().zip(&thumbnails))
            .map(|(frame, (pack, position))| {
                let vector = frame.open.vectors().row(frame.row());
                let cosine = dot(&vector, &attempt.vector);
                let layouts = layout.as_deref().zip(embedder.layout(&vector));
                Candidate {
                    cosine,
                    layout_cosine: layouts.map_or(cosine, |(ours, theirs)| dot(ours, &theirs)),
                    thumbnail: &pack.0[*position],
                    pack: frame.pack(),
                }
            })
            .collect();
        let is_placed = attempt.hint.is_some()
            && (self.best.as_ref()).is_some_and(|best| self.scoring.is_close(&best.features));
        let options = RerankOptions {
            coarse_alignments: if is_placed {
                0
            } else {
                budget.coarse_alignments
            },
            hint: attempt.hint,
            is_fallback: attempt.is_fallback,
        };
        let spacing = attempt.views.len().div_ceil(MAX_ALIGNED);
        for view in attempt.views.iter().step_by(spacing) {
            for found in rerank(view, &candidates, options, &self.scoring) {
                let frame = Scored {
                    score: found.score,
                    ..frames[found.candidate].clone()
                };
                self.compared.push(Comparison {
                    frame,
                    features: found.features,
                    view: view.clone(),
                });
                if (self.best.as_ref()).is_none_or(|best| found.score > best.score) {
                    self.best = Some(Best {
                        attempt: attempt.clone(),
                        features: found.features,
                        score: found.score,
                        thumbnail: candidates[found.candidate].thumbnail.clone(),
                    });
                }
            }
        }
        Ok(())
    }

    fn leading(&self) -> &Attempt {
        self.best.as_ref().map_or(&self.first, |best| &best.attempt)
    }

    /// The vector of the view that matches best so far.
    pub fn vector(&self) -> &[f32] {
        &self.leading().vector
    }

    /// Where that view has the game in each picture.
    pub fn detected(&self) -> Vec<Detected> {
        let views = &self.leading().views;
        let placement = (self.best.as_ref())
            .filter(|_| self.is_confident() && views.len() == 1)
            .map(|best| best.features.placement);
        views.iter().map(|view| view.detected(placement)).collect()
    }

    pub fn is_confident(&self) -> bool {
        self.best
            .as_ref()
            .is_some_and(|best| self.scoring.is_confident(&best.features))
    }

    /// The frame that the picture shows, if that is sure.
    pub fn matched(&self) -> Option<Scored> {
        let best = self.ranked().into_iter().next();
        best.filter(|_| self.is_confident())
    }

    /// A frame's best comparison, if it has had one.
    pub fn comparison_of(&self, frame: &Scored) -> Option<&Comparison> {
        let own = (self.compared.iter()).filter(|other| other.frame.is_same_frame(frame));
        own.min_by(|a, b| b.frame.score.total_cmp(&a.frame.score))
    }

    /// Every comparison so far. A frame comes once for each attempt that compared it.
    pub fn compared(&self) -> &[Comparison] {
        &self.compared
    }

    /// The frames compared so far, each with its best score, best first.
    pub fn ranked(&self) -> Vec<Scored> {
        let mut best = BTreeMap::<(ShardAt, u32), Scored>::new();
        for Comparison { frame, .. } in &self.compared {
            let entry = best.entry((frame.open.at, frame.member.row));
            let known = entry.or_insert_with(|| frame.clone());
            known.score = known.score.max(frame.score);
        }
        let mut frames: Vec<Scored> = best.into_values().collect();
        sort(&mut frames);
        frames
    }
}
