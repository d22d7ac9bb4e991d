//! What is new in RAM, once counters and noise are discounted.
//!
//! A *rare value* is a new value in a byte that has had few: a cursor, a level, a boss's health.
//! A *milestone* is a change that play does not undo: an item, an opened door. It may leave no
//! trace on screen, yet it makes known places worth another visit.

use std::collections::BTreeMap;
use std::ops::Range;

use moments_console::RamFill;
use serde::{Deserialize, Serialize};

const MILESTONE_SLOTS: usize = 256;
/// Bytes remembered of one change. Variables tend to lie below buffers, so the first are taken.
const CHANGED_BYTES_LIMIT: usize = 64;
/// Milestones this close in RAM may belong to one table.
const NEAR_BYTES: u32 = 24;
/// A byte that has had more values than this is a counter, a coordinate or noise.
const FEW_VALUES: u32 = 24;
/// A byte is quiet if it has changed no more than this often, and once more in so many steps.
const QUIET_CHANGES: u64 = 32;
const STEPS_PER_QUIET_CHANGE: u64 = 32;
/// A new value is worth the most in a byte that has had only this many.
const FLAG_VALUES: f32 = 2.0;
/// A milestone that has been held for this many steps is not a passing state.
const ESTABLISHED_STEPS: u32 = 200;
/// Losing this many established milestones in one step means that a new game has begun.
const LOSSES_OF_A_RESTART: usize = 4;

/// A set of milestones, by slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Milestones([u64; MILESTONE_SLOTS / 64]);

impl Milestones {
    pub fn insert(&mut self, slot: usize) {
        self.0[slot / 64] |= 1 << (slot % 64);
    }

    pub fn slots(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(at, word)| {
            let rest = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
            rest.take_while(|&word| word != 0)
                .map(move |word| at * 64 + word.trailing_zeros() as usize)
        })
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & !other.0[at]))
    }
}

impl FromIterator<usize> for Milestones {
    fn from_iter<I: IntoIterator<Item = usize>>(slots: I) -> Self {
        let mut milestones = Self::default();
        slots.into_iter().for_each(|slot| milestones.insert(slot));
        milestones
    }
}

/// A quiet byte that has counted on by one, to a value that it never had.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Record {
    pub address: u32,
    pub rises: bool,
}

/// What one step did to RAM.
#[derive(Debug, Default)]
pub(super) struct Reading {
    /// Up to 1, if a quiet byte took a new value.
    pub rare_value: Option<f32>,
    /// How many did.
    pub new_values: u32,
    /// Of those, the one that counts and has had the most values.
    pub record: Option<Record>,
    /// The milestones that the state holds.
    pub held: Milestones,
    /// Slots whose earlier meaning has ended.
    pub retired: Milestones,
}

#[derive(Default, Serialize, Deserialize)]
struct ByteHistory {
    changes: u32,
    /// A bit for each value seen.
    values: [u64; 4],
    /// The bits that have gone from 0 to 1, and from 1 to 0.
    rose: u8,
    fell: u8,
}

impl ByteHistory {
    /// Whether the value is new.
    fn see(&mut self, value: u8) -> bool {
        let (word, bit) = (&mut self.values[usize::from(value / 64)], 1 << (value % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    fn is_one_way(&self) -> bool {
        self.rose & self.fell == 0
    }
}

/// Bits of one byte, and what they changed to.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct ChangedBits {
    address: u32,
    mask: u8,
    value: u8,
}

impl ChangedBits {
    fn holds(&self, ram: &[u8]) -> bool {
        ram[self.address as usize] & self.mask == self.value
    }
}

#[derive(Serialize, Deserialize)]
struct Milestone {
    /// Empty in a free slot.
    changes: Vec<ChangedBits>,
    born: u64,
    steps_held: u32,
}

impl Milestone {
    fn holds(&self, ram: &[u8]) -> bool {
        self.changes.iter().any(|change| change.holds(ram))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Memory {
    /// Only the bytes that have ever changed.
    bytes: BTreeMap<u32, ByteHistory>,
    milestones: Vec<Milestone>,
    worth: Vec<f32>,
    steps: u64,
    /// What RAM held at power-on.
    pub fill: Option<RamFill>,
}

impl Memory {
    /// Learns from a step, unless the game may have been playing itself: a demonstration hands out
    /// items and takes them back, which says nothing about play.
    pub fn read(&mut self, before: &[u8], after: &[u8], is_play: bool) -> Reading {
        let mut reading = Reading::default();
        if !is_play {
            return reading;
        }
        self.steps += 1;
        if !self.is_restart(before, after) {
            let changes = self.record_changes(before, after, &mut reading);
            self.retire_undone(&mut reading);
            let has_news = !changes.is_empty();
            if has_news {
                self.add_milestone(changes, &mut reading);
            }
            if has_news || !reading.retired.is_empty() {
                self.update_worth();
            }
        }
        for (slot, milestone) in self.milestones.iter_mut().enumerate() {
            if milestone.holds(after) {
                milestone.steps_held = milestone.steps_held.saturating_add(1);
                reading.held.insert(slot);
            }
        }
        reading
    }

    /// What each milestone is worth, up to 1.
    pub fn worth(&self) -> &[f32] {
        &self.worth
    }

    /// Coins and map marks are kept in tables, so their milestones crowd together in RAM. A flag
    /// that stands alone is more likely to open a way.
    fn update_worth(&mut self) {
        let mut owners: Vec<(u32, usize)> = Vec::new();
        for (slot, milestone) in self.milestones.iter().enumerate() {
            owners.extend(
                milestone
                    .changes
                    .iter()
                    .map(|change| (change.address, slot)),
            );
        }
        owners.sort_unstable();
        let crowd = |change: &ChangedBits| {
            let first =
                owners.partition_point(|&(address, _)| address + NEAR_BYTES < change.address);
            let beside = owners[first..]
                .iter()
                .take_while(|(address, _)| *address <= change.address + NEAR_BYTES);
            let slots = Milestones::from_iter(beside.map(|&(_, slot)| slot));
            slots.slots().count() as f32
        };
        let worth = |milestone: &Milestone| {
            let crowds = milestone.changes.iter().map(crowd);
            crowds
                .reduce(f32::min)
                .map_or(0.0, |crowd| 1.0 / (crowd * crowd))
        };
        self.worth = self.milestones.iter().map(worth).collect();
    }

    fn is_restart(&self, before: &[u8], after: &[u8]) -> bool {
        let established = self
            .milestones
            .iter()
            .filter(|m| m.steps_held >= ESTABLISHED_STEPS);
        established
            .filter(|m| m.holds(before) && !m.holds(after))
            .count()
            >= LOSSES_OF_A_RESTART
    }

    /// Updates the changed bytes' histories, and gives the bits that changed for the first time.
    fn record_changes(
        &mut self,
        before: &[u8],
        after: &[u8],
        reading: &mut Reading,
    ) -> Vec<ChangedBits> {
        let (mut changes, mut most_values) = (Vec::new(), FLAG_VALUES as u32);
        for address in changed_addresses(before, after) {
            let (old, new) = (before[address], after[address]);
            // Clearing RAM at power-on would otherwise make every later flag look undone.
            if Some(old) == self.fill.map(|fill| fill.byte(address)) && old != 0 {
                continue;
            }
            let history = self.bytes.entry(address as u32).or_default();
            let mask = (old ^ new) & !(history.rose | history.fell);
            history.changes = history.changes.saturating_add(1);
            history.rose |= new & !old;
            history.fell |= old & !new;
            if mask != 0 && history.is_one_way() && changes.len() < CHANGED_BYTES_LIMIT {
                changes.push(ChangedBits {
                    address: address as u32,
                    mask,
                    value: new & mask,
                });
            }

            history.see(old);
            let is_new = history.see(new);
            let values: u32 = history.values.iter().map(|word| word.count_ones()).sum();
            let is_quiet =
                u64::from(history.changes) <= QUIET_CHANGES + self.steps / STEPS_PER_QUIET_CHANGE;
            if is_new && is_quiet && values <= FEW_VALUES {
                reading.new_values += 1;
                if new.abs_diff(old) == 1 && values > most_values {
                    most_values = values;
                    reading.record = Some(Record {
                        address: address as u32,
                        rises: new > old,
                    });
                }
                let rare_value = FLAG_VALUES / values as f32;
                reading.rare_value =
                    Some(reading.rare_value.map_or(rare_value, |s| s.max(rare_value)));
            }
        }
        changes
    }

    fn retire_undone(&mut self, reading: &mut Reading) {
        for (slot, milestone) in self.milestones.iter_mut().enumerate() {
            let had_changes = !milestone.changes.is_empty();
            milestone
                .changes
                .retain(|change| self.bytes[&change.address].is_one_way());
            if had_changes && milestone.changes.is_empty() {
                reading.retired.insert(slot);
            }
        }
    }

    /// Takes a free slot, or else the oldest milestone's.
    fn add_milestone(&mut self, changes: Vec<ChangedBits>, reading: &mut Reading) {
        let milestone = Milestone {
            changes,
            born: self.steps,
            steps_held: 0,
        };
        let is_full = self.milestones.len() == MILESTONE_SLOTS;
        let slots = self.milestones.iter_mut().enumerate();
        match slots.min_by_key(|(_, old)| (!old.changes.is_empty(), old.born)) {
            Some((_, old)) if old.changes.is_empty() => *old = milestone,
            Some((slot, old)) if is_full => {
                *old = milestone;
                reading.retired.insert(slot);
            }
            _ => self.milestones.push(milestone),
        }
    }
}

pub(crate) fn changed_addresses<'a>(
    before: &'a [u8],
    after: &'a [u8],
) -> impl Iterator<Item = usize> + 'a {
    // Most of RAM is unchanged, and whole blocks compare far faster than bytes.
    let blocks = move |Range { start, end }: Range<usize>, size: usize| {
        let block = move |start: usize| start..end.min(start + size);
        let blocks = (start..end).step_by(size).map(block);
        blocks.filter(move |block| before[block.clone()] != after[block.clone()])
    };
    blocks(0..before.len().min(after.len()), 2048)
        .flat_map(move |large| blocks(large, 64))
        .flatten()
        .filter(|&at| before[at] != after[at])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Byte 0 has counted through its values; the others are untouched.
    fn used_to_a_counter() -> Memory {
        let mut memory = Memory::default();
        for count in 0..100 {
            memory.read(&[count, 0, 0], &[count + 1, 0, 0], true);
        }
        memory
    }

    #[test]
    fn a_counter_is_neither_a_rare_value_nor_a_milestone() {
        let reading = used_to_a_counter().read(&[100, 0, 0], &[200, 0, 0], true);
        assert_eq!(
            (reading.rare_value, reading.held.slots().count()),
            (None, 0)
        );
    }

    #[test]
    fn a_flag_is_a_milestone_though_its_byte_was_cleared_at_power_on() {
        let mut memory = used_to_a_counter();
        memory.fill = Some(RamFill::Snes9x);
        memory.read(&[1, 0x55, 0x55], &[2, 0, 0], true);
        assert_eq!(
            memory
                .read(&[2, 0, 0], &[3, 0, 2], true)
                .held
                .slots()
                .count(),
            1
        );
    }

    #[test]
    fn a_flag_is_a_milestone_until_play_undoes_it() {
        let mut memory = used_to_a_counter();
        let set = memory.read(&[1, 0, 0], &[2, 0, 4], true);
        assert_eq!((set.rare_value, set.held.slots().count()), (Some(1.0), 1));
        assert_eq!(memory.read(&[2, 0, 4], &[3, 0, 4], true).held, set.held);
        assert!(memory.read(&[1, 0, 0], &[2, 0, 0], true).held.is_empty());

        assert!(
            memory
                .read(&[3, 0, 4], &[4, 0, 0], false)
                .retired
                .is_empty()
        );
        assert_eq!(memory.read(&[3, 0, 4], &[4, 0, 0], true).retired, set.held);
    }
}
