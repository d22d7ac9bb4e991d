//! Which passages have a term?
//!
//! A misread letter leaves either the first half of a word whole or the second. So a long term is
//! listed twice, once of them backwards, and a query reads only the terms that begin with the one
//! half or end with the other.

use std::collections::BTreeMap;

use moments_stored::{Invalid, Kind, Stored, ensure};
use serde::{Deserialize, Serialize};

use crate::words::{MIN_FORGIVEN_LETTERS, Words, likeness};

/// What a backward key begins with. No term does.
const BACKWARD: char = '<';
/// A commoner term lists blocks of passages, so that no query needs a large file.
const MAX_POSTINGS: usize = 1024;
/// About the size of a shard before it is deflated.
const SHARD_BYTES: usize = 12_000;

/// Some keys that follow each other, with their passages.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TermShard(Vec<Postings>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Postings {
    key: String,
    /// A block has two to this power of passages.
    shift: u8,
    /// From each block that has the term to the next.
    gaps: Vec<u32>,
}

impl Postings {
    fn new(key: String, mut blocks: Vec<u32>) -> Self {
        let mut shift = 0;
        blocks.dedup();
        while blocks.len() > MAX_POSTINGS {
            blocks.iter_mut().for_each(|block| *block /= 2);
            blocks.dedup();
            shift += 1;
        }
        let before = [0].into_iter().chain(blocks.iter().copied());
        let gaps = blocks
            .iter()
            .zip(before)
            .map(|(block, before)| block - before)
            .collect();
        Self { key, shift, gaps }
    }

    fn term(&self) -> String {
        match self.key.strip_prefix(BACKWARD) {
            Some(reversed) => reversed.chars().rev().collect(),
            None => self.key.clone(),
        }
    }

    fn raise(&self, likenesses: &mut [f32], to: f32) {
        let mut block = 0usize;
        for gap in &self.gaps {
            block = block.saturating_add(*gap as usize);
            let passages = likenesses
                .iter_mut()
                .skip(block.saturating_mul(1 << self.shift));
            (passages.take(1 << self.shift)).for_each(|likeness| *likeness = likeness.max(to));
        }
    }
}

fn backward(term: &str) -> String {
    [BACKWARD].into_iter().chain(term.chars().rev()).collect()
}

/// Shards with their first keys, from the passages of each term, in order.
pub(crate) fn shards(mut passages: BTreeMap<String, Vec<u32>>) -> Vec<(String, TermShard)> {
    let forgiven = (passages.iter()).filter(|(term, _)| term.len() + 1 >= MIN_FORGIVEN_LETTERS);
    let backwards: Vec<_> = forgiven
        .map(|(term, of)| (backward(term), of.clone()))
        .collect();
    passages.extend(backwards);
    let (mut shards, mut bytes) = (Vec::<(String, TermShard)>::new(), SHARD_BYTES);
    for (key, passages) in passages {
        if bytes >= SHARD_BYTES {
            shards.push((key.clone(), TermShard::default()));
            bytes = 0;
        }
        let postings = Postings::new(key, passages);
        bytes += postings.key.len() + 2 * postings.gaps.len() + 2;
        shards
            .last_mut()
            .into_iter()
            .for_each(|(_, shard)| shard.0.push(postings.clone()));
    }
    shards
}

impl Words {
    /// The first and last key of each run of keys that may stand for a word, or for two that were
    /// read as one.
    pub(crate) fn key_ranges(&self) -> Vec<[String; 2]> {
        let mut ranges = Vec::new();
        for word in &self.0 {
            if word.len() < MIN_FORGIVEN_LETTERS {
                ranges.push([word.clone(), word.clone()]);
                continue;
            }
            let (start, end) = word.split_at(word.floor_char_boundary(word.len() / 2));
            for half in [start.to_owned(), backward(end)] {
                ranges.push([half.clone(), format!("{half}{}", char::MAX)]);
            }
        }
        ranges.extend(self.0.windows(2).map(|pair| [pair.concat(), pair.concat()]));
        ranges
    }

    /// For each of so many passages, at most how many of the words it has.
    pub fn estimate(&self, shards: &[&TermShard], passages: usize) -> Vec<f32> {
        let postings = shards.iter().flat_map(|shard| &shard.0);
        let terms: Vec<_> = postings
            .map(|postings| (postings.term(), postings))
            .collect();
        let pairs: Vec<String> = self.0.windows(2).map(<[String]>::concat).collect();
        let mut counts = vec![0.0; passages];
        for (place, word) in self.0.iter().enumerate() {
            let own_pairs = &pairs[place.saturating_sub(1)..pairs.len().min(place + 1)];
            let mut likenesses = vec![0.0; passages];
            for (term, postings) in &terms {
                let likeness = likeness(word, term).max(own_pairs.contains(term).into());
                if likeness > 0.0 {
                    postings.raise(&mut likenesses, likeness);
                }
            }
            (counts.iter_mut().zip(likenesses)).for_each(|(count, more)| *count += more);
        }
        counts
    }
}

impl Stored for TermShard {
    const KIND: Kind = Kind {
        magic: *b"MTRM",
        version: 1,
        name: "term shard",
        max_bytes: 1 << 20,
    };

    fn validate(&self) -> Result<(), Invalid> {
        ensure(
            self.0.iter().all(|of| of.shift < 24),
            "a block is too large",
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terms_of;

    #[test]
    fn a_word_is_found_by_its_key_ranges_wherever_a_letter_is_misread() {
        let words = Words::new("candy").unwrap();
        for misread in ["XANDY", "ANDY", "CAXNDY", "CANDX", "CADY"] {
            let mut shard = shards([(misread.to_owned(), vec![2])].into()).remove(0).1;
            let is_read = |key| {
                words
                    .key_ranges()
                    .iter()
                    .any(|[from, to]| (from.clone()..=to.clone()).contains(&key))
            };
            shard.0.retain(|postings| is_read(postings.key.clone()));
            assert_eq!(words.estimate(&[&shard], 3), [0.0, 0.0, 0.8], "{misread}");
        }
    }

    #[test]
    fn a_common_term_lists_blocks_that_cover_its_passages() {
        let passages: Vec<u32> = (0..3000).map(|number| 1000 + 5 * number).collect();
        let all = shards([(terms_of("the").remove(0), passages.clone())].into());
        assert!(all[0].1.0.iter().all(|of| of.gaps.len() <= MAX_POSTINGS));
        let counts = Words::new("the").unwrap().estimate(&[&all[0].1], 20_000);
        assert!(
            passages
                .iter()
                .all(|&passage| counts[passage as usize] == 1.0)
        );
        assert_eq!((counts[900], counts[17_000]), (0.0, 0.0));
    }
}
