//! Writes a game's atlas: its places, each with a picture, its labels and its words.

use std::collections::BTreeMap;

use moments_library::Corpus;
use moments_site::{Atlas, AtlasPictures, AtlasPlace};
use moments_stored::{Address, encode};
use moments_text::Transcript;

use crate::{
    Result, Size,
    places::{Sight, places},
    plan::Plan,
    search_files::SearchFiles,
};

/// How many pages have pictures of their own. Later ones take them from the corpora's packs.
const MOST_PAGES: usize = 12;
/// How much of a picture's text a place has.
const MOST_LETTERS: usize = 160;
/// About how many moments there are for each place.
const MOMENTS_A_PLACE: u64 = 12;

/// A site that is short of files or of bytes has fewer.
fn pictured_pages(plan: Plan) -> usize {
    match plan.thinning().pictures {
        0 => 0,
        1 if !plan.bundle_sizes().joins_any() => MOST_PAGES,
        _ => 1,
    }
}

/// About what the atlas of a game comes to, from its moments and the size of their pictures.
pub fn estimate(moments: u64, picture_bytes: u64, plan: Plan) -> Size {
    let pictures = (moments / MOMENTS_A_PLACE).min((pictured_pages(plan) * Atlas::PAGE) as u64);
    Size {
        files: (pictures as usize).div_ceil(Atlas::PAGE).max(1),
        bytes: picture_bytes * pictures / moments.max(1),
    }
}

/// Gives `put` the files of the atlas of one game's corpora, and returns the address of the first.
pub fn write(
    corpora: &[Corpus],
    search: &SearchFiles,
    plan: Plan,
    mut put: impl FnMut(&[u8]) -> Result<Address>,
) -> Result<Address> {
    let indexed = corpora.iter().map(|corpus| search.frames_of(&corpus.id()));
    let (frames, transcripts): (Vec<_>, Vec<_>) = indexed.collect::<Result<_>>()?;
    let sights = places(corpora, &frames);
    let mut atlas = Atlas {
        places: describe(corpora, &transcripts, &sights)?,
        ..Atlas::default()
    };
    for (page, sights) in sights
        .chunks(Atlas::PAGE)
        .take(pictured_pages(plan))
        .enumerate()
    {
        let mut pictures = AtlasPictures::default();
        for &Sight { corpus, number, .. } in sights {
            pictures.0.push(corpora[corpus].png(number)?.into());
        }
        match page {
            0 => atlas.pictures = pictures,
            _ => atlas.later.push(put(&encode(&pictures))?),
        }
    }
    put(&encode(&atlas))
}

fn describe(
    corpora: &[Corpus],
    transcripts: &[Transcript],
    sights: &[Sight],
) -> Result<Vec<AtlasPlace>> {
    let mut places = Vec::from_iter(sights.iter().map(
        |&Sight {
             corpus,
             number,
             altered,
             frame,
         }| AtlasPlace {
            corpus: corpus as u32,
            number,
            frame,
            altered,
            labels: Vec::new(),
            words: String::new(),
        },
    ));
    for ((position, corpus), Transcript(passages)) in (0..).zip(corpora).zip(transcripts) {
        let own = places.iter_mut().filter(|place| place.corpus == position);
        let mut own = BTreeMap::from_iter(own.map(|place| (place.number.0, place)));
        for passage in passages {
            for shown in &passage.shown {
                for (_, AtlasPlace { words, .. }) in own.range_mut(shown.clone()) {
                    let gap = if words.is_empty() { "" } else { " · " };
                    let room = MOST_LETTERS.saturating_sub(words.chars().count());
                    words.extend(gap.chars().chain(passage.text.chars()).take(room));
                }
            }
        }
        let variables = &corpus.game().profile().variables;
        if variables.iter().any(|variable| !variable.labels.is_empty()) {
            let labels = |_, ram: Vec<u8>| {
                let named = variables.iter().filter_map(|of| of.label(of.read(&ram)?));
                named.map(String::from).collect()
            };
            let labels = corpus.map_rams(own.keys().copied(), labels)?;
            (own.values_mut().zip(labels)).for_each(|(place, labels)| place.labels = labels);
        }
    }
    Ok(places)
}
