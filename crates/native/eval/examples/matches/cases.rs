//! Frames that no crawl stored, with the truth about them.

use std::io::Cursor;

use anyhow::{Context, Result};
use image::{ImageFormat, RgbImage};
use moments_console::{Buttons, Input, Output};
use moments_library::Corpus;
use moments_tree::{MomentId, MomentNumber};
use moments_vision::{Degradation, Edges, degrade};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use serde::{Deserialize, Serialize};

use crate::{
    h264,
    places::{OTHER_PLACE, SAME_VIEW, SHARED_SCREEN},
};

const DRAWN: Output = Output {
    picture: true,
    sound: false,
};
const UNDRAWN: Output = Output {
    picture: false,
    sound: false,
};
/// Edges are compared with only so many moments, the nearest in brightness.
const SHORTLIST: usize = 200;
/// Without a variable for places, moments this many steps from a place's are of that place too.
const NEIGHBOURS: usize = 4;
/// How many frames go into a video before the one that is asked for, and after it.
const LEAD_FRAMES: u32 = 12;

#[derive(Serialize, Deserialize)]
pub struct Case {
    pub seed: u64,
    /// The frame as PNG, and as it is asked for.
    pub clean: Vec<u8>,
    pub query: Vec<u8>,
    /// Whether some moment shows the same view.
    pub is_indexed: bool,
    /// For each corpus of the game, whether each moment is of the frame's place.
    pub place: Vec<Vec<bool>>,
    /// From this likeness on, any other moment is of that place too.
    pub same_from: f32,
    /// For a frame between moments, the next moment and the frame's number.
    pub position: Option<(MomentId, u32)>,
}

fn png(picture: &RgbImage) -> Result<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, ImageFormat::Png)?;
    Ok(file.into_inner())
}

fn any_moment<'a>(corpora: &'a [Corpus], rng: &mut ChaCha8Rng) -> (&'a Corpus, MomentNumber) {
    let all = corpora.iter().flat_map(|corpus| {
        corpus
            .tree()
            .numbers()
            .skip(1)
            .map(move |number| (corpus, number))
    });
    let all = Vec::from_iter(all);
    all[rng.random_range(0..all.len())]
}

/// Frames of other play: one to three seconds of random buttons from a random moment.
pub fn played_on(
    corpora: &[Corpus],
    variables: &[String],
    count: usize,
    seed: u64,
) -> Result<Vec<Case>> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let profile = corpora[0].game().profile();
    let variable = profile
        .variables
        .iter()
        .find(|of| variables.contains(&of.name));
    let (mut edges, mut values) = (Vec::new(), Vec::new());
    for corpus in corpora {
        let numbers = corpus.tree().numbers().map(|number| number.0);
        edges.push(corpus.map_pictures(numbers, |_, picture| Edges::of_frame(&picture))?);
        values.push(
            corpus
                .columns_of(&Vec::from_iter(variable.cloned()))?
                .0
                .pop(),
        );
    }
    let mut cases = Vec::new();
    for _ in 0..10 * count {
        let (corpus, number) = any_moment(corpora, &mut rng);
        let mut console = corpus.replay(number)?;
        let playing = corpus.tree().setup().platform.buttons() - Buttons::START - Buttons::SELECT;
        let mut held = Input::default();
        for _ in 0..rng.random_range(4..12) {
            held = Input::pad(
                Buttons::from_bits_truncate(rng.random::<u16>() & rng.random::<u16>()) & playing,
            );
            (0..15).for_each(|_| console.step(&held, UNDRAWN));
        }
        console.step(&held, DRAWN);
        let picture = console.picture();
        let own = Edges::of_frame(&picture);
        if own.is_blank() {
            continue;
        }
        let likenesses = likenesses(&edges, &own);
        let mut is_indexed = likenesses
            .iter()
            .flatten()
            .any(|of| *of >= Edges::SAME_PLACE);
        let same_from = if variable.is_some() {
            SHARED_SCREEN
        } else {
            OTHER_PLACE
        };
        let mut place: Vec<Vec<bool>> = likenesses
            .iter()
            .map(|corpus| corpus.iter().map(|of| *of >= same_from).collect())
            .collect();
        let value = variable.and_then(|of| of.read(console.work_ram()));
        for (values, likenesses) in values.iter().zip(&likenesses) {
            let mut moments = values.iter().flatten().zip(likenesses);
            is_indexed |= moments.any(|(own, of)| Some(*own) == value && *of >= SAME_VIEW);
        }
        for ((place, corpus), values) in place.iter_mut().zip(corpora).zip(&values) {
            match values {
                Some(values) => (place.iter_mut().zip(values))
                    .for_each(|(is_of, own)| *is_of |= Some(*own) == value),
                None => (0..NEIGHBOURS).for_each(|_| spread(place, corpus)),
            }
        }
        let seed = rng.random();
        let query = degrade(&picture, Degradation::Video, seed);
        cases.push(Case {
            seed,
            clean: png(&picture)?,
            query,
            is_indexed,
            place,
            same_from,
            position: None,
        });
        if cases.len() == count {
            break;
        }
    }
    Ok(cases)
}

fn likenesses(edges: &[Vec<Edges>], own: &Edges) -> Vec<Vec<f32>> {
    let distance = |of: &Edges| {
        of.grey()
            .iter()
            .zip(own.grey())
            .map(|(a, b)| u32::from(a.abs_diff(*b)))
            .sum::<u32>()
    };
    let mut distances = Vec::from_iter(edges.iter().flatten().map(distance));
    distances.sort_unstable();
    let farthest = distances[SHORTLIST.min(distances.len() - 1)];
    let likeness = |of: &Edges| {
        if distance(of) <= farthest {
            own.likeness(of)
        } else {
            own.likeness_in_place(of)
        }
    };
    edges
        .iter()
        .map(|corpus| corpus.iter().map(likeness).collect())
        .collect()
}

/// Marks the parents and children of the marked moments.
fn spread(marked: &mut [bool], corpus: &Corpus) {
    let before = marked.to_vec();
    for (child, moment) in corpus.tree().moments().iter().enumerate() {
        if let Some(parent) = moment.parent.map(MomentNumber::index) {
            (marked[parent], marked[child]) = (
                marked[parent] || before[child],
                marked[child] || before[parent],
            );
        }
    }
}

/// Any frames of the play that the corpora hold, each taken from an H.264 video of that play.
pub fn between_moments(corpora: &[Corpus], count: usize, seed: u64) -> Result<Vec<Case>> {
    let (mut rng, mut cases) = (ChaCha8Rng::seed_from_u64(seed), Vec::new());
    for _ in 0..10 * count {
        let (corpus, toward) = any_moment(corpora, &mut rng);
        let (tree, end) = (corpus.tree(), corpus.moment(toward)?);
        let frame = end.frame - rng.random_range(0..end.inputs.frames());
        let is_early = |at: &MomentNumber| tree.moments()[at.index()].frame + LEAD_FRAMES <= frame;
        let Some(start) = tree.ancestry(toward).find(is_early) else {
            continue;
        };
        let inputs = tree
            .inputs_between(start, toward)
            .context("an ancestor has a way")?;
        let (mut console, mut clip) = (corpus.replay(start)?, Vec::new());
        let wanted = frame - corpus.moment(start)?.frame;
        for at in 0..inputs.frames().min(wanted + LEAD_FRAMES) {
            inputs.play_frame(&mut *console, at, DRAWN);
            clip.extend((at + LEAD_FRAMES >= wanted).then(|| console.picture()));
        }
        let place = LEAD_FRAMES as usize - 1;
        if Edges::of_frame(&clip[place]).is_blank() {
            continue;
        }
        cases.push(Case {
            seed: rng.random(),
            clean: png(&clip[place])?,
            query: h264::frame(&clip, place)?,
            is_indexed: true,
            place: Vec::new(),
            same_from: Edges::SAME_PLACE,
            position: Some((corpus.id().moment(toward), frame)),
        });
        if cases.len() == count {
            break;
        }
    }
    Ok(cases)
}
