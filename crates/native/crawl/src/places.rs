//! Which distinct places do corpora show, and which screenshots do they lack?

use moments_library::Corpus;
use moments_tree::{MomentId, MomentNumber};
use moments_vision::Edges;
use rayon::prelude::*;
use serde::Serialize;

use crate::CrawlError;

/// Edges are compared with only this many pictures, the nearest in brightness: of the places so
/// far, and of all moments for a screenshot.
const NEAREST_PLACES: usize = 4;
const NEAREST_MOMENTS: usize = 100;

/// The pictures of a game that have the same edges.
#[derive(Clone, Serialize)]
pub struct Place {
    /// The clearest of them: unaltered if any is, and not in a fade.
    pub id: MomentId,
    /// Whether that was reached by writing to RAM.
    pub altered: bool,
    /// How many there are.
    pub moments: usize,
}

/// A moment that is like a screenshot.
#[derive(Clone, Serialize)]
pub struct Sighting {
    /// The moment.
    pub id: MomentId,
    /// Whether it was reached by writing to RAM.
    pub altered: bool,
    /// The correlation of their edges, up to 1.
    pub likeness: f32,
}

#[derive(Clone)]
struct Seen {
    id: MomentId,
    altered: bool,
    edges: Edges,
}

fn for_each_pack(corpora: &[Corpus], mut take: impl FnMut(Vec<Seen>)) -> Result<(), CrawlError> {
    for corpus in corpora {
        let altered = corpus.tree().altered();
        for pack in corpus.packs() {
            let pictures = corpus.pictures(pack.clone())?;
            let seen =
                pack.into_par_iter()
                    .map(MomentNumber)
                    .zip(pictures)
                    .map(|(number, picture)| Seen {
                        id: corpus.id().moment(number),
                        altered: altered.contains(number),
                        edges: Edges::of_frame(&picture),
                    });
            take(seen.filter(|seen| !seen.edges.is_blank()).collect());
        }
    }
    Ok(())
}

fn distance(a: &Edges, b: &Edges) -> u32 {
    let pairs = a.grey().iter().zip(b.grey());
    pairs.map(|(a, b)| u32::from(a.abs_diff(*b))).sum()
}

/// The places of one game's corpora, in the order that they were found.
pub fn places(corpora: &[Corpus]) -> Result<Vec<Place>, CrawlError> {
    // A place is known by its first picture, so that it cannot creep along a scrolling level.
    let mut places: Vec<(Edges, i64, Place)> = Vec::new();
    for_each_pack(corpora, |pack| {
        for Seen { id, altered, edges } in pack {
            let mut nearest = Vec::from_iter(0..places.len());
            nearest.sort_by_cached_key(|&at| distance(&places[at].0, &edges));
            let is_same = |at: &usize| places[*at].0.likeness(&edges) >= Edges::SAME_PLACE;
            let energy = edges.energy();
            let Some(at) = nearest.into_iter().take(NEAREST_PLACES).find(is_same) else {
                places.push((
                    edges,
                    energy,
                    Place {
                        id,
                        altered,
                        moments: 1,
                    },
                ));
                continue;
            };
            let (_, best_energy, place) = &mut places[at];
            place.moments += 1;
            if (!altered, energy) > (!place.altered, *best_energy) {
                (place.id, place.altered, *best_energy) = (id, altered, energy);
            }
        }
    })?;
    Ok(places.into_iter().map(|(.., place)| place).collect())
}

/// For each screenshot, given as the parts of it that may be the game, the moments most like it,
/// the likest first.
pub fn sightings(
    corpora: &[Corpus],
    screenshots: &[Vec<Edges>],
) -> Result<Vec<Vec<Sighting>>, CrawlError> {
    let mut shortlists: Vec<Vec<(u32, Seen)>> = vec![Vec::new(); screenshots.len()];
    for_each_pack(corpora, |pack| {
        shortlists
            .par_iter_mut()
            .zip(screenshots)
            .for_each(|(shortlist, parts)| {
                let least =
                    |seen: &Seen| parts.iter().map(|part| distance(part, &seen.edges)).min();
                shortlist.extend(
                    pack.iter()
                        .filter_map(|seen| Some((least(seen)?, seen.clone()))),
                );
                shortlist.sort_by_key(|(distance, seen)| (*distance, seen.altered));
                shortlist.truncate(NEAREST_MOMENTS);
            });
    })?;
    let best = |(shortlist, parts): (Vec<(u32, Seen)>, &Vec<Edges>)| {
        let sighting = |(_, Seen { id, altered, edges }): (u32, Seen)| {
            let likeness = parts
                .iter()
                .map(|part| part.likeness(&edges))
                .fold(0.0, f32::max);
            Sighting {
                id,
                altered,
                likeness,
            }
        };
        let mut found = Vec::from_iter(shortlist.into_iter().map(sighting));
        found.sort_by(|a, b| b.likeness.total_cmp(&a.likeness));
        found
    };
    Ok(shortlists
        .into_par_iter()
        .zip(screenshots)
        .map(best)
        .collect())
}
