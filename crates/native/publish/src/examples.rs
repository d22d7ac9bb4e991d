//! The pictures that stand for a site's games: their covers, and the screenshots that it offers to
//! a visitor who has none.

use image::RgbImage;
use moments_library::{Corpus, Game};
use moments_site::Cover;
use moments_tree::MomentNumber;
use moments_vision::{Appearance, Degradation, clear_and_varied, degrade};

use crate::Result;

const EXAMPLES: usize = 6;

/// How many moments are looked at for each picture that is wanted.
const CANDIDATES: usize = 24;

/// Moments spread over the games, blurred and compressed like frames of a video.
pub fn screenshots(games: &[&Game]) -> Result<Vec<Vec<u8>>> {
    let shown = games.len().min(EXAMPLES);
    let mut pictures = Vec::new();
    for place in 0..shown {
        let corpora = games[place * games.len() / shown].corpora()?;
        let best = best_moments(&corpora, EXAMPLES.div_ceil(shown))?;
        for (rank, (corpus, number)) in best.into_iter().enumerate() {
            pictures.push((rank, corpus.picture(number)?));
        }
    }
    pictures.sort_by_key(|(rank, _)| *rank);
    Ok(degraded(
        pictures.iter().take(EXAMPLES).map(|(_, picture)| picture),
    ))
}

/// Pictures as JPEG files that are like frames of a video.
pub fn degraded<'a>(pictures: impl IntoIterator<Item = &'a RgbImage>) -> Vec<Vec<u8>> {
    let file = |(seed, picture)| degrade(picture, Degradation::Video, seed);
    (0..).zip(pictures).map(file).collect()
}

/// The clearest moment of a game, unless it shows nothing at all.
pub fn cover(corpora: &[Corpus]) -> Result<Option<Cover>> {
    let best = best_moments(corpora, 1)?;
    Ok(best.first().map(|&(corpus, number)| Cover {
        corpus: corpus.name().into(),
        number,
    }))
}

/// Up to `count` clear and varied moments that play alone can reach.
pub fn best_moments(corpora: &[Corpus], count: usize) -> Result<Vec<(&Corpus, MomentNumber)>> {
    let mut all = Vec::new();
    for corpus in corpora {
        let altered = corpus.tree().altered();
        let numbers = corpus.tree().numbers().skip(1);
        all.extend((numbers.filter(|number| !altered.contains(*number))).map(|at| (corpus, at)));
    }
    let stride = all.len().div_ceil(count * CANDIDATES).max(1);
    let candidates: Vec<_> = all.into_iter().step_by(stride).collect();
    let appearances = (candidates.iter())
        .map(|(corpus, number)| Ok(Appearance::of(&corpus.picture(*number)?)))
        .collect::<Result<Vec<_>>>()?;
    let chosen = clear_and_varied(&appearances, count, |_, _| 0.0);
    Ok(chosen.into_iter().map(|at| candidates[at]).collect())
}
