//! The root of the text index, and its pages of passages.

use std::collections::BTreeSet;
use std::ops::Range;

use moments_stored::{Address, Invalid, Kind, Stored, encode, ensure};
use serde::{Deserialize, Serialize};

use crate::terms::Lexicon;
use crate::{Passage, TermShard, Transcript, Words};

/// About the size of a page before it is deflated.
const PAGE_BYTES: usize = 16_000;
/// Far more than a thousand games have. A query takes eight bytes of memory for each.
const MAX_PASSAGES: u32 = 20_000_000;

/// A game, by the first bytes of its ROM's hash, which outlast its name.
type GameKey = [u8; 8];

/// The one file that leads to the rest of the text index.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextIndex {
    /// Each game, with the number after its last passage.
    games: Vec<(GameKey, u32)>,
    /// Each [`Page`], with the number after its last passage.
    pages: Vec<(u32, Address)>,
    /// Each [`TermShard`], with its first key.
    shards: Vec<(String, Address)>,
}

/// Passages that follow each other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Page(pub Vec<CorpusPassages>);

/// Those of a page's passages that are from one corpus.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CorpusPassages {
    game: GameKey,
    /// The corpus's name.
    pub corpus: String,
    pub passages: Vec<Passage>,
}

/// What [`build`] takes of a game.
pub struct GameText {
    /// The hash of its ROM.
    pub rom: [u8; 32],
    /// Each corpus's name and transcript.
    pub corpora: Vec<(String, Transcript)>,
}

fn key_of(rom: &[u8; 32]) -> GameKey {
    std::array::from_fn(|at| rom[at])
}

impl CorpusPassages {
    /// Whether they are from the game whose ROM has this hash.
    pub fn is_of(&self, rom: &[u8; 32]) -> bool {
        self.game == key_of(rom)
    }
}

/// Gives `put` every file of an index of some games, and returns the address of its root.
pub fn build<E>(
    games: impl IntoIterator<Item = Result<GameText, E>>,
    mut put: impl FnMut(&[u8]) -> Result<Address, E>,
) -> Result<Address, E> {
    let (mut ends, mut pages, mut lexicon) = (Vec::new(), Vec::new(), Lexicon::default());
    let (mut page, mut bytes, mut count) = (Page::default(), 0, 0);
    for game in games {
        let GameText { rom, corpora } = game?;
        for (corpus, Transcript(passages)) in corpora {
            for passage in passages {
                lexicon.push(&passage.text);
                count += 1;
                bytes += passage.text.len() + 4 * passage.shown.len() + 6;
                page.push(key_of(&rom), &corpus, passage);
                if bytes >= PAGE_BYTES {
                    pages.push((count, put(&encode(&std::mem::take(&mut page)))?));
                    bytes = 0;
                }
            }
        }
        ends.push((key_of(&rom), count));
    }
    if bytes > 0 {
        pages.push((count, put(&encode(&page))?));
    }
    let shards = lexicon.shards().into_iter();
    let shards = shards.map(|(first, shard)| Ok((first, put(&encode(&shard))?)));
    let shards = shards.collect::<Result<_, E>>()?;
    put(&encode(&TextIndex {
        games: ends,
        pages,
        shards,
    }))
}

impl Page {
    fn push(&mut self, game: GameKey, corpus: &str, passage: Passage) {
        match self.0.last_mut() {
            Some(last) if last.game == game && last.corpus == corpus => last.passages.push(passage),
            _ => self.0.push(CorpusPassages {
                game,
                corpus: corpus.into(),
                passages: vec![passage],
            }),
        }
    }
}

impl TextIndex {
    /// How many passages there are.
    pub fn passages(&self) -> usize {
        self.pages.last().map_or(0, |(end, _)| *end as usize)
    }

    /// The numbers of the passages of the game whose ROM has this hash.
    pub fn passages_of(&self, rom: &[u8; 32]) -> Range<usize> {
        let Some(place) = self.games.iter().position(|(key, _)| *key == key_of(rom)) else {
            return 0..0;
        };
        let start = place
            .checked_sub(1)
            .map_or(0, |before| self.games[before].1);
        start as usize..self.games[place].1 as usize
    }

    /// Each page that has any of some passages, with those that it has.
    pub fn pages(&self, passages: Range<usize>) -> impl Iterator<Item = (Range<usize>, Address)> {
        let first = (self.pages).partition_point(|(end, _)| *end as usize <= passages.start);
        let mut start = passages.start;
        self.pages[first..].iter().map_while(move |&(end, file)| {
            let own = start..passages.end.min(end as usize);
            start = own.end;
            (!own.is_empty()).then_some((own, file))
        })
    }

    /// The shards that [`Words::estimate`] needs, as far as those at hand tell. The first of them
    /// may lead to more, which lead to none.
    pub fn shards_for(&self, words: &Words, known: &[&TermShard]) -> Vec<Address> {
        let count_until = |key: &String| self.shards.partition_point(|(first, _)| first <= key);
        let ranges = words.key_ranges(known);
        let places = (ranges.iter())
            .flat_map(|[from, to]| count_until(from).saturating_sub(1)..count_until(to));
        (places.collect::<BTreeSet<_>>().into_iter())
            .map(|place| self.shards[place].1)
            .collect()
    }

    /// Every shard.
    pub fn shards(&self) -> impl Iterator<Item = Address> {
        self.shards.iter().map(|(_, file)| *file)
    }

    /// Every file that it leads to.
    pub fn files(&self) -> impl Iterator<Item = Address> {
        self.pages
            .iter()
            .map(|(_, file)| *file)
            .chain(self.shards())
    }
}

impl Stored for TextIndex {
    const KIND: Kind = Kind {
        magic: *b"MTXT",
        version: 1,
        name: "text index",
        max_bytes: 16 << 20,
    };

    fn validate(&self) -> Result<(), Invalid> {
        let is_sound = self.pages.is_sorted_by(|a, b| a.0 < b.0)
            && self.games.is_sorted_by(|a, b| a.1 <= b.1)
            && self.passages() <= MAX_PASSAGES as usize
            && self.games.last().map_or(0, |(_, end)| *end as usize) == self.passages();
        ensure(is_sound, "its pages do not match its games")
    }
}

impl Stored for Page {
    const KIND: Kind = Kind {
        magic: *b"MPSG",
        version: 1,
        name: "page of passages",
        max_bytes: 16 << 20,
    };
}
