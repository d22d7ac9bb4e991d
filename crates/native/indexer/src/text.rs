//! Reads the text in a corpus's pictures, and indexes that of many games by term.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use image::RgbImage;
use moments_index::GameIndex;
use moments_library::Corpus;
use moments_reader::Reader;
use moments_stored::Address;
use moments_text::{GameText, Passage, Transcript, terms_of};
use moments_tree::{MomentNumber, MomentTree};
use rayon::prelude::*;

use crate::store::Store;
use crate::{IndexError, Result};

/// A number of this many digits is a score or a timer, whose every value would be a passage.
const COUNTER_DIGITS: usize = 3;
/// Pictures whose brightest values are within one such step are equally clear of a fade.
const BRIGHTNESS_STEP: u8 = 64;

/// What one moment shows.
struct Screen {
    passages: Vec<String>,
    brightness: u8,
}

/// `go_on` is asked now and then, and may fail.
pub(crate) fn transcribe(
    corpus: &Corpus,
    reader: &Reader,
    go_on: &(dyn Fn() -> Result<()> + Sync),
) -> Result<Transcript> {
    let read = |_, picture: RgbImage| {
        Ok(Screen {
            passages: reader.read(&picture).map_err(IndexError::Reader)?,
            brightness: picture.iter().copied().max().unwrap_or(0) / BRIGHTNESS_STEP,
        })
    };
    let read_pack = |numbers: Range<u32>| -> Result<Vec<Screen>> {
        go_on()?;
        corpus.map_pictures(numbers, read)?.into_iter().collect()
    };
    let packs: Result<Vec<_>> = corpus.packs().into_par_iter().map(read_pack).collect();
    Ok(transcript(
        corpus.tree(),
        packs?.into_iter().flatten().collect(),
    ))
}

/// What stays the same while a passage is misread a little, or a counter in it runs.
fn identity(text: &str) -> String {
    let is_counter =
        |word: &&str| word.bytes().filter(u8::is_ascii_digit).count() >= COUNTER_DIGITS;
    let words = text.split([' ', ':']).filter(|word| !is_counter(word));
    words.flat_map(terms_of).collect()
}

/// Whether a passage is the start of another, but for a last letter that may be half drawn.
fn is_start_of(start: &str, whole: &str) -> bool {
    start.len() < whole.len() && whole.starts_with(&start[..start.len().saturating_sub(1)])
}

fn transcript(tree: &MomentTree, screens: Vec<Screen>) -> Transcript {
    let identities =
        |screen: &Screen| Vec::from_iter(screen.passages.iter().map(|text| identity(text)));
    let identities: Vec<Vec<String>> = screens.iter().map(identities).collect();
    // Dialogue is typed out letter by letter, and only its last state is kept.
    let mut finished = identities.clone();
    for (moment, own) in tree.moments().iter().zip(&identities) {
        if let Some(parent) = moment.parent {
            let goes_on = |start: &String| own.iter().any(|whole| is_start_of(start, whole));
            (finished[parent.index()].iter_mut().filter(|of| goes_on(of))).for_each(String::clear);
        }
    }
    let mut showings = BTreeMap::<&str, Vec<(u32, &str)>>::new();
    for ((number, screen), identities) in (0..).zip(&screens).zip(&finished) {
        for (text, identity) in screen
            .passages
            .iter()
            .zip(identities)
            .filter(|(_, of)| !of.is_empty())
        {
            showings.entry(identity).or_default().push((number, text));
        }
    }
    let altered = tree.altered();
    let frame = |number: u32| tree.moments()[number as usize].frame;
    let merit = |&&(number, _): &&(u32, &str)| {
        let brightness = screens[number as usize].brightness;
        (
            altered.contains(MomentNumber(number)),
            Reverse(brightness),
            frame(number),
        )
    };
    let passage = |showings: Vec<(u32, &str)>| {
        let &(number, text) = showings.iter().min_by_key(merit)?;
        let runs = showings.chunk_by(|a, b| b.0 <= a.0 + 1);
        Some(Passage {
            text: text.into(),
            number,
            frame: frame(number),
            shown: runs.map(|run| run[0].0..run[run.len() - 1].0 + 1).collect(),
        })
    };
    let mut passages: Vec<Passage> = showings.into_values().filter_map(passage).collect();
    passages.sort_by_key(|passage| (passage.frame, passage.number));
    Transcript(passages)
}

/// Gives `put` the files of the text index of some games, and returns the address of its root.
pub fn write_text_index<E: From<IndexError>>(
    store: &Store,
    games: &[GameIndex],
    put: impl FnMut(&[u8]) -> std::result::Result<Address, E>,
) -> std::result::Result<Address, E> {
    let text = |game: &GameIndex| {
        let corpora = (game.corpora.iter())
            .filter_map(|corpus| Some((corpus.name.clone(), corpus.transcript?)))
            .map(|(name, file)| Ok((name, store.get(file)?)));
        Ok(GameText {
            rom: game.rom,
            corpora: corpora.collect::<Result<_>>()?,
        })
    };
    moments_text::build(games.iter().map(text), put)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_does_not_make_a_new_passage_and_a_level_does() {
        assert_eq!(
            identity("SCORE:0010 LEVEL 3"),
            identity("SC0RE 5200 LEVEL 3")
        );
        assert_ne!(
            identity("SCORE 0010 LEVEL 3"),
            identity("SCORE 0010 LEVEL 4")
        );
    }

    #[test]
    fn a_line_that_is_being_typed_is_the_start_of_the_whole() {
        assert!(is_start_of(
            &identity("THE DOOR IS I"),
            &identity("THE DOOR IS HIDDEN")
        ));
        assert!(!is_start_of(
            &identity("THE DOOR"),
            &identity("THE WELL IS DRY")
        ));
    }
}
