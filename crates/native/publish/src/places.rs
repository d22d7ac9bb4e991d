//! Which distinct places does a game have, and in what order does play reach them?
//!
//! The index has all that this takes. A frame's vector finds the likeliest places, and the edges
//! of its thumbnail say whether it shows one of them.

use moments_index::dot;
use moments_indexer::{UniqueFrame, picture_of};
use moments_library::Corpus;
use moments_tree::MomentNumber;
use moments_vision::Edges;
use rayon::prelude::*;

/// A frame's edges are compared with those of so many places.
const NEAREST: usize = 3;
/// From this cosine on, two frames show one place even if it has scrolled or its edges have moved.
const SAME_COSINE: f32 = 0.7;
/// In a game with more places than this, one that a single moment shows is taken for a transition.
const FEW_PLACES: usize = 40;
/// Long enough for a fade to end.
const VISIT_FRAMES: u32 = 180;

/// One moment of a game.
#[derive(Clone, Copy)]
pub struct Sight {
    /// A position among the game's corpora.
    pub corpus: usize,
    pub number: MomentNumber,
    pub altered: bool,
    pub frame: u32,
}

impl Sight {
    /// A clearer picture must be of the same visit, as a later one may be of a lookalike elsewhere.
    fn is_soon_after(self, other: Self) -> bool {
        (self.corpus, self.altered) == (other.corpus, other.altered)
            && self.frame.abs_diff(other.frame) <= VISIT_FRAMES
    }
}

struct Place<'a> {
    /// A place is known by its first frame, so that it cannot creep along a scrolling level.
    vector: &'a [f32],
    edges: Edges,
    moments: usize,
    /// Unaltered if any is, and not in a fade.
    clearest: (Sight, i64),
}

/// The clearest moment of each place, given the unique frames of each corpus.
pub fn places(corpora: &[Corpus], frames: &[Vec<UniqueFrame>]) -> Vec<Sight> {
    let mut places: Vec<Place> = Vec::new();
    for (sight, frame) in in_order_of_play(corpora, frames) {
        let edges = Edges::of_frame(&picture_of(&frame.thumbnail));
        if edges.is_blank() {
            continue;
        }
        let (moments, energy) = (frame.numbers.len(), edges.energy());
        match find(&places, &frame.vector, &edges) {
            None => places.push(Place {
                vector: &frame.vector,
                edges,
                moments,
                clearest: (sight, energy),
            }),
            Some(at) => {
                let (best, most) = places[at].clearest;
                places[at].moments += moments;
                if sight.is_soon_after(best) && energy > most + most / 4 {
                    places[at].clearest = (sight, energy);
                }
            }
        }
    }
    let least = if places.len() > FEW_PLACES { 2 } else { 1 };
    places.retain(|place| place.moments >= least);
    places.into_iter().map(|place| place.clearest.0).collect()
}

fn find(places: &[Place], vector: &[f32], edges: &Edges) -> Option<usize> {
    let cosines = places.iter().map(|place| dot(place.vector, vector));
    let mut nearest = Vec::from_iter(cosines.enumerate());
    let by_cosine = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1);
    if nearest.len() > NEAREST {
        nearest.select_nth_unstable_by(NEAREST, by_cosine);
        nearest.truncate(NEAREST);
    }
    nearest.sort_by(by_cosine);
    let is_plain = |&&(at, cosine): &&(usize, f32)| {
        cosine >= SAME_COSINE || places[at].edges.likeness_in_place(edges) >= Edges::SAME_PLACE
    };
    let is_scrolled =
        |&&(at, _): &&(usize, f32)| places[at].edges.likeness(edges) >= Edges::SAME_PLACE;
    let found =
        (nearest.iter().find(is_plain)).or_else(|| nearest.par_iter().find_first(is_scrolled));
    found.map(|&(at, _)| at)
}

/// Each unique frame with its earliest moment. A movie knows the order best, and attract mode shows
/// later levels early. Altered moments come last, one warp after another.
fn in_order_of_play<'a>(
    corpora: &[Corpus],
    frames: &'a [Vec<UniqueFrame>],
) -> Vec<(Sight, &'a UniqueFrame)> {
    let mut all = Vec::new();
    for (position, (corpus, frames)) in corpora.iter().zip(frames).enumerate() {
        let (tree, altered) = (corpus.tree(), corpus.tree().altered());
        let rank = match corpus.origin().strategy.as_str() {
            "movie" => 0,
            "attract" => 2,
            _ => 1,
        };
        // For each altered moment, the first altered one on its way.
        let mut warps: Vec<Option<(usize, MomentNumber)>> = Vec::new();
        for (number, moment) in tree.numbers().zip(tree.moments()) {
            let own = altered.contains(number).then_some((position, number));
            warps.push(
                moment
                    .parent
                    .and_then(|parent| warps[parent.index()])
                    .or(own),
            );
        }
        for frame in frames {
            let order = |&number: &MomentNumber| {
                Some((
                    warps.get(number.index()).copied()?,
                    rank,
                    tree.get(number)?.frame,
                    number,
                ))
            };
            if let Some(first @ (warp, _, time, number)) =
                frame.numbers.iter().filter_map(order).min()
            {
                all.push((
                    first,
                    Sight {
                        corpus: position,
                        number,
                        altered: warp.is_some(),
                        frame: time,
                    },
                    frame,
                ));
            }
        }
    }
    all.sort_by_key(|(order, ..)| *order);
    all.into_iter()
        .map(|(_, sight, frame)| (sight, frame))
        .collect()
}
