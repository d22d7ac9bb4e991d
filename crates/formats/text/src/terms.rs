//! Which passages have a term?
//!
//! A misread letter leaves either the first half of a word whole or the second. So a long term is
//! listed twice, once of them backwards, and a query reads only the terms that begin with the one
//! half or end with the other.
//!
//! Among those a common term lists only blocks of passages, so that it does not swell the shards of
//! its neighbours. Its exact list has a key of its own, which is read only by a query for that very
//! word. Terms that often share a passage are also listed as pairs, where one follows the other.

use std::collections::BTreeMap;

use moments_stored::{Invalid, Kind, Stored, ensure};
use serde::{Deserialize, Serialize};

use crate::words::{MIN_FORGIVEN_LETTERS, Words, likeness, terms_of};

/// What a backward key, an exact list's key and a pair's key begin with. No term does.
const BACKWARD: char = '<';
const EXACT: char = '=';
const PAIR: char = '+';
/// The most blocks under a term's plain and backward keys, and under a pair's.
const MAX_POSTINGS: usize = 1024;
/// The most under its exact key, as a still commoner term tells too little for its download.
const MAX_EXACT_POSTINGS: usize = 32_768;
/// Two terms are listed as a pair if chance alone would put them together in more passages.
const MAX_SHARED_BY_CHANCE: usize = 8;
/// What a pair counts for, where a word counts for 1. It only settles ties.
const PAIRS_WEIGHT: f32 = 0.01;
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
    fn new(key: String, mut blocks: Vec<u32>, most: usize) -> Self {
        let mut shift = 0;
        blocks.dedup();
        while blocks.len() > most {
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
            None => self.key.trim_start_matches(EXACT).into(),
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

fn pair(first: &str, second: &str) -> String {
    format!("{PAIR}{first} {second}")
}

/// The terms of every passage so far.
#[derive(Default)]
pub(crate) struct Lexicon {
    numbers: BTreeMap<String, usize>,
    /// Each term by its number, with the passages that have it.
    terms: Vec<(String, Vec<u32>)>,
    /// The numbers of each passage's terms, in their order.
    passages: Vec<Box<[usize]>>,
}

impl Lexicon {
    /// Adds the next passage.
    pub fn push(&mut self, text: &str) {
        let passage = self.passages.len() as u32;
        let number_of = |term| {
            let number = *self.numbers.entry(term).or_insert_with_key(|term| {
                self.terms.push((term.clone(), Vec::new()));
                self.terms.len() - 1
            });
            let (_, passages) = &mut self.terms[number];
            passages.extend((passages.last() != Some(&passage)).then_some(passage));
            number
        };
        let numbers = terms_of(text).into_iter().map(number_of).collect();
        self.passages.push(numbers);
    }

    fn pairs(&self) -> impl Iterator<Item = Postings> {
        let mut pairs = BTreeMap::<_, Vec<_>>::new();
        for (passage, numbers) in (0..).zip(&self.passages) {
            for &[first, second] in numbers.array_windows() {
                let product = self.terms[first].1.len() * self.terms[second].1.len();
                if product > MAX_SHARED_BY_CHANCE * self.passages.len() {
                    pairs.entry((first, second)).or_default().push(passage);
                }
            }
        }
        pairs.into_iter().map(|((first, second), passages)| {
            let key = pair(&self.terms[first].0, &self.terms[second].0);
            Postings::new(key, passages, MAX_POSTINGS)
        })
    }

    /// The shards, each with its first key.
    pub fn shards(self) -> Vec<(String, TermShard)> {
        let mut all = Vec::from_iter(self.pairs());
        for (term, passages) in self.terms {
            let mut list = |key, most| all.push(Postings::new(key, passages.clone(), most));
            if term.len() + 1 >= MIN_FORGIVEN_LETTERS {
                list(backward(&term), MAX_POSTINGS);
            }
            if passages.len() > MAX_POSTINGS {
                list(format!("{EXACT}{term}"), MAX_EXACT_POSTINGS);
            }
            list(term, MAX_POSTINGS);
        }
        all.sort_by(|a, b| a.key.cmp(&b.key));
        let (mut shards, mut bytes) = (Vec::<(String, TermShard)>::new(), SHARD_BYTES);
        for postings in all {
            let own_bytes = postings.key.len() + 2 * postings.gaps.len() + 2;
            bytes += own_bytes;
            match shards.last_mut() {
                Some((_, shard)) if bytes <= SHARD_BYTES => shard.0.push(postings),
                _ => {
                    shards.push((postings.key.clone(), TermShard(vec![postings])));
                    bytes = own_bytes;
                }
            }
        }
        shards
    }
}

fn postings<'a>(shards: &[&'a TermShard]) -> impl Iterator<Item = &'a Postings> {
    shards.iter().flat_map(|shard| &shard.0)
}

impl Words {
    /// The first and last key of each run of keys that may stand for a word, for two that were
    /// read as one, or for a pair. The shards of those tell which words have exact lists.
    pub(crate) fn key_ranges(&self, known: &[&TermShard]) -> Vec<[String; 2]> {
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
        let joined = self.0.windows(2).map(<[String]>::concat);
        let exact = postings(known)
            .filter(|postings| postings.shift > 0 && self.0.contains(&postings.key))
            .map(|postings| format!("{EXACT}{}", postings.key));
        let keys = joined.chain(self.pair_keys()).chain(exact);
        ranges.extend(keys.map(|key| [key.clone(), key]));
        ranges
    }

    fn pair_keys(&self) -> impl Iterator<Item = String> {
        (self.0.array_windows()).map(|[first, second]| pair(first, second))
    }

    /// For each of so many passages, at most what share of the words it has, and a little more
    /// for each pair of them that it is known to have in order.
    pub fn estimate(&self, shards: &[&TermShard], passages: usize) -> Vec<f32> {
        let mut terms = BTreeMap::<String, &Postings>::new();
        for postings in postings(shards).filter(|postings| !postings.key.starts_with(PAIR)) {
            let finest = terms.entry(postings.term()).or_insert(postings);
            if postings.shift < finest.shift {
                *finest = postings;
            }
        }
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
        for key in self.pair_keys() {
            if let Some(postings) = postings(shards).find(|postings| postings.key == key) {
                let mut more = vec![0.0; passages];
                postings.raise(&mut more, PAIRS_WEIGHT);
                (counts.iter_mut().zip(more)).for_each(|(count, more)| *count += more);
            }
        }
        (counts.iter_mut()).for_each(|count| *count /= self.0.len() as f32);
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

    /// The estimates for some passages, from only the keys that a query reads.
    fn estimate(query: &str, passages: &[&str]) -> Vec<f32> {
        let mut lexicon = Lexicon::default();
        passages.iter().for_each(|text| lexicon.push(text));
        let all = Vec::from_iter(lexicon.shards().into_iter().flat_map(|(_, shard)| shard.0));
        let words = Words::new(query).unwrap();
        let read = |known: &[&TermShard]| {
            let ranges = words.key_ranges(known);
            let is_read = |of: &&Postings| {
                ranges
                    .iter()
                    .any(|[from, to]| (from..=to).contains(&&of.key))
            };
            TermShard(all.iter().filter(is_read).cloned().collect())
        };
        words.estimate(&[&read(&[&read(&[])])], passages.len())
    }

    #[test]
    fn a_word_is_found_by_its_key_ranges_wherever_a_letter_is_misread() {
        for misread in ["XANDY", "ANDY", "CAXNDY", "CANDX", "CADY"] {
            assert_eq!(estimate("candy", &["", "", misread]), [0.0, 0.0, 0.8]);
        }
    }

    #[test]
    fn common_words_are_found_exactly_and_first_where_they_stand_in_order() {
        let mut passages = ["the cave", "an old cave", "old is the way"].repeat(2000);
        passages[3000] = "in the old cave";
        let shares = estimate("the old", &passages);
        assert_eq!(shares[2998..3003], [0.5, 1.0, 1.005, 0.5, 1.0]);
    }

    #[test]
    fn a_common_word_that_is_mistyped_is_found_by_blocks_that_cover_its_passages() {
        let mut passages = ["cave", "", "", "", ""].repeat(3000);
        passages.resize(20_000, "");
        let shares = estimate("kave", &passages);
        assert!(shares[..15_000].iter().step_by(5).all(|of| *of == 0.8));
        assert_eq!(shares[17_000], 0.0);
    }
}
