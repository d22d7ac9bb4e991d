//! Memories of nearby moments, which mostly agree.

use std::sync::OnceLock;

use moments_stored::{Invalid, ensure};
use moments_tree::MomentNumber;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::pack;

/// No console's state or RAM comes near this.
const MAX_ENTRY: usize = 16 << 20;
/// Memories are compared at one byte in this many. A prime keeps clear of the period of any table.
const SAMPLING: usize = 61;

/// Each memory is XORed with the earlier one that is most like it, and then compressed with LZ4.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Deltas {
    entries: Vec<Entry>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    number: MomentNumber,
    length: u32,
    /// The index of the entry that it is XORed with.
    reference: Option<usize>,
    packed: ByteBuf,
    #[serde(skip)]
    unpacked: OnceLock<Option<Vec<u8>>>,
    #[serde(skip)]
    sample: OnceLock<Vec<u8>>,
}

fn xor(mut bytes: Vec<u8>, reference: &[u8]) -> Vec<u8> {
    for (byte, reference) in bytes.iter_mut().zip(reference) {
        *byte ^= reference;
    }
    bytes
}

fn sample(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().copied().step_by(SAMPLING).collect()
}

impl Entry {
    pub(crate) fn new(
        number: MomentNumber,
        length: u32,
        reference: Option<usize>,
        packed: ByteBuf,
    ) -> Self {
        Self {
            number,
            length,
            reference,
            packed,
            unpacked: OnceLock::new(),
            sample: OnceLock::new(),
        }
    }
}

impl FromIterator<Entry> for Deltas {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        Self {
            entries: entries.into_iter().collect(),
        }
    }
}

impl Deltas {
    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        let mut entries = self.entries.iter().enumerate();
        let is_sound = self.entries.len() <= pack::MOMENTS as usize
            && entries.all(|(index, entry)| entry.reference < Some(index));
        ensure(is_sound, "its entries are too many or out of order")
    }

    pub(crate) fn push(&mut self, number: MomentNumber, bytes: Vec<u8>) {
        let own = sample(&bytes);
        let differences = |index: &usize| {
            let entry = &self.entries[*index];
            let other =
                (entry.sample).get_or_init(|| sample(self.memory(*index).unwrap_or_default()));
            own.len() - own.iter().zip(other).filter(|(a, b)| a == b).count()
        };
        let nearest = (0..self.entries.len()).min_by_key(differences);
        let reference = nearest.and_then(|index| Some((index, self.memory(index)?)));
        let delta = xor(bytes.clone(), reference.map_or(&[], |(_, memory)| memory));
        // A copy of the exact size: the compressor's buffer is sized for the worst case.
        let packed = lz4_flex::compress(&delta).to_vec().into();
        let mut entry = Entry::new(
            number,
            bytes.len() as u32,
            reference.map(|(index, _)| index),
            packed,
        );
        entry.unpacked = Some(bytes).into();
        self.entries.push(entry);
    }

    pub(crate) fn get(&self, number: MomentNumber) -> Option<Vec<u8>> {
        self.unpack(self.entries.iter().find(|entry| entry.number == number)?)
    }

    /// Drops `first` and later moments.
    pub(crate) fn cut(&mut self, first: MomentNumber) {
        let kept = self.entries.iter().take_while(|entry| entry.number < first);
        self.entries.truncate(kept.count());
    }

    fn memory(&self, index: usize) -> Option<&[u8]> {
        let entry = &self.entries[index];
        entry.unpacked.get_or_init(|| self.unpack(entry)).as_deref()
    }

    fn unpack(&self, entry: &Entry) -> Option<Vec<u8>> {
        let length = Some(entry.length as usize).filter(|length| *length <= MAX_ENTRY)?;
        let delta = lz4_flex::decompress(&entry.packed, length).ok()?;
        Some(xor(
            delta,
            entry
                .reference
                .map_or(Some(&[][..]), |index| self.memory(index))?,
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_of_any_length_come_back_after_a_cut() {
        let memories = [vec![7; 300], vec![7; 100], vec![9; 500]];
        let mut deltas = Deltas::default();
        deltas.push(MomentNumber(0), vec![1; 50]);
        deltas.push(MomentNumber(1), vec![2; 50]);
        deltas.cut(MomentNumber(0));
        for (number, memory) in (4..).zip(&memories) {
            deltas.push(MomentNumber(number), memory.clone());
        }
        for (number, memory) in (4..).zip(memories) {
            assert_eq!(deltas.get(MomentNumber(number)), Some(memory));
        }
        assert_eq!(deltas.get(MomentNumber(1)), None);
    }

    #[test]
    fn memories_of_two_levels_in_turn_cost_little_more_than_one_of_each() {
        let memory = |number: u32| {
            let noise = |at: u32| {
                ((at + 9_000 * (number % 2)).pow(2).wrapping_mul(0x9E37_79B1) >> 24) as u8
            };
            Vec::from_iter((0..8_000).map(noise).chain([number as u8]))
        };
        let mut deltas = Deltas::default();
        (0..20).for_each(|number| deltas.push(MomentNumber(number), memory(number)));
        let stored = postcard::to_stdvec(&deltas).unwrap();
        assert!(stored.len() < 3 * 8_000, "{}", stored.len());
        let mut read: Deltas = postcard::from_bytes(&stored).unwrap();
        assert_eq!(read.get(MomentNumber(19)), Some(memory(19)));
        assert_eq!(read.validate(), Ok(()));
        read.entries[3].reference = Some(3);
        assert!(read.validate().is_err());
    }
}
