//! Which bytes count the player's achievements?
//!
//! A *counter* is a byte that moves one way now and then, hardly ever the other way except when the
//! scene changes, and not while nothing is pressed: a score, the coins in hand, the enemies left.
//! The last test tells it from a clock.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A counter has moved this often, and this many times as often as it has moved back.
const FEWEST_MOVES: u32 = 3;
const MOVES_PER_REVERSAL: u32 = 8;
/// It moves by one, or it has set this many records, as a score does.
const RECORDS_OF_A_SCORE: u8 = 12;
/// One that falls starts above this. Lives and bombs start lower.
pub(crate) const MOST_LIVES: u8 = 9;
/// It rests for this many steps between moves, on average.
const STEPS_PER_MOVE: u32 = 6;
/// It moves this many times as often in play as in waiting, where one move may be luck.
const PLAY_OVER_WAITING: u64 = 2;
/// Nothing is judged before this many steps of waiting.
const FEWEST_IDLE_STEPS: u32 = 24;
/// With more, some byte would move by chance in every step.
const MOST_COUNTERS: usize = 8;
/// Digits and bytes of one number lie this close together.
const NEIGHBOURS: [isize; 4] = [-2, -1, 1, 2];

/// What a step did to the counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Movement {
    None,
    Gain,
    /// A counter that moves by one went back by this much.
    Loss(u32),
}

/// What else is known of a step.
#[derive(Clone, Copy)]
pub(super) struct Circumstances {
    /// Nothing was pressed in it or in the one before.
    pub is_idle: bool,
    /// The scene changed, so RAM may have been set up anew.
    pub is_cut: bool,
}

/// A byte's moves in one direction.
#[derive(Default, Serialize, Deserialize)]
struct Moves {
    in_play: u32,
    idle: u32,
    by_one: u32,
    /// Those that are neither a carry nor a leap back to the start.
    reversals: u32,
    /// The furthest value, and how often that was passed.
    furthest: u8,
    records: u8,
}

#[derive(Serialize, Deserialize)]
struct History {
    falls: Moves,
    rises: Moves,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Counter {
    address: u32,
    rises: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Counters {
    bytes: BTreeMap<u32, History>,
    steps: u32,
    idle_steps: u32,
    chosen: Vec<Counter>,
}

impl Moves {
    fn count(&self) -> u32 {
        self.in_play + self.idle
    }

    fn are_by_one(&self) -> bool {
        self.by_one * 3 >= self.count() * 2
    }
}

impl History {
    /// The moves forward and those back.
    fn moves(&self, rises: bool) -> (&Moves, &Moves) {
        if rises {
            (&self.rises, &self.falls)
        } else {
            (&self.falls, &self.rises)
        }
    }
}

impl Counters {
    /// Learns from a step in which the `changed` bytes changed.
    pub fn read(
        &mut self,
        before: &[u8],
        after: &[u8],
        changed: &[usize],
        step: Circumstances,
    ) -> Movement {
        let movement = self.movement(before, after, step.is_cut);
        if step.is_cut {
            return movement;
        }
        *if step.is_idle {
            &mut self.idle_steps
        } else {
            &mut self.steps
        } += 1;
        for &address in changed {
            let (old, new) = (before[address], after[address]);
            let start = || Moves {
                furthest: old,
                ..Moves::default()
            };
            let history = self.bytes.entry(address as u32).or_insert_with(|| History {
                falls: start(),
                rises: start(),
            });
            let moves = if new > old {
                &mut history.rises
            } else {
                &mut history.falls
            };
            *if step.is_idle {
                &mut moves.idle
            } else {
                &mut moves.in_play
            } += 1;
            moves.by_one += u32::from(new.abs_diff(old) == 1);
            let is_reset = new == moves.furthest && new.abs_diff(old) > 1;
            moves.reversals += u32::from(!is_reset && !is_carry(before, after, address));
            if new.cmp(&moves.furthest) == new.cmp(&old) {
                (moves.furthest, moves.records) = (new, moves.records.saturating_add(1));
            }
        }
        movement
    }

    /// Chooses the counters anew.
    pub fn review(&mut self) {
        let both = |&address: &u32| [true, false].map(|rises| Counter { address, rises });
        let mut chosen = Vec::from_iter(
            self.bytes
                .keys()
                .flat_map(both)
                .filter(|counter| self.passes(*counter)),
        );
        chosen.sort_by_key(|counter| {
            let (forward, _) = self.bytes[&counter.address].moves(counter.rises);
            Reverse((forward.are_by_one() && forward.records > 1, forward.records))
        });
        chosen.truncate(if self.idle_steps < FEWEST_IDLE_STEPS {
            0
        } else {
            MOST_COUNTERS
        });
        self.chosen = chosen;
    }

    fn passes(&self, counter: Counter) -> bool {
        let (forward, back) = self.bytes[&counter.address].moves(counter.rises);
        let has_form = match counter.rises {
            true => forward.are_by_one() || forward.records >= RECORDS_OF_A_SCORE,
            false => forward.are_by_one() && back.furthest > MOST_LIVES,
        };
        let [in_play, idle, steps, idle_steps] =
            [forward.in_play, forward.idle, self.steps, self.idle_steps].map(u64::from);
        has_form
            && forward.in_play >= FEWEST_MOVES.max(MOVES_PER_REVERSAL * back.reversals)
            && forward.in_play * STEPS_PER_MOVE <= self.steps
            && in_play * idle_steps >= PLAY_OVER_WAITING * idle.saturating_sub(1) * steps
    }

    /// Whether a byte changes in fewer than one step of so many.
    pub fn is_steady(&self, address: u32, steps: u32) -> bool {
        let changes = |history: &History| history.rises.count() + history.falls.count();
        self.bytes.get(&address).map_or(0, changes) * steps <= self.steps + self.idle_steps
    }

    pub fn runs_down(&self, address: u32) -> bool {
        let history = self.bytes.get(&address);
        history.is_some_and(|history| {
            history.falls.count() >= FEWEST_MOVES * (1 + history.rises.count())
        })
    }

    fn movement(&self, before: &[u8], after: &[u8], is_cut: bool) -> Movement {
        let (mut lost, mut has_gained) = (0, false);
        for &Counter { address, rises } in &self.chosen {
            let (old, new) = (before[address as usize], after[address as usize]);
            if new == old {
                continue;
            }
            if (new > old) == rises || is_carry(before, after, address as usize) {
                has_gained = true;
            } else {
                let is_exact = self.bytes[&address].moves(rises).0.are_by_one();
                lost = lost.max(if is_exact { old.abs_diff(new) } else { 1 });
            }
        }
        // Without a cut, a counter that starts again is one that has been filled, as at a wave's end.
        match (if is_cut { lost } else { 0 }, has_gained) {
            (0, false) => Movement::None,
            (0 | 1, true) => Movement::Gain,
            _ => Movement::Loss(lost.into()),
        }
    }
}

/// Whether a digit or a byte wrapped around, and its neighbour moved by one the other way.
fn is_carry(before: &[u8], after: &[u8], address: usize) -> bool {
    let (old, new) = (before[address], after[address]);
    let carry = if new < old { 1 } else { -1 };
    let mut neighbours = NEIGHBOURS
        .iter()
        .filter_map(|by| address.checked_add_signed(*by));
    let has_carried = |at: usize| {
        before
            .get(at)
            .is_some_and(|old| after[at] == old.wrapping_add_signed(carry))
    };
    old.abs_diff(new) > 4 && neighbours.any(has_carried)
}

#[cfg(test)]
mod tests {
    use super::*;

    const COINS: usize = 0;
    const CLOCK: usize = 4;
    const COORDINATE: usize = 8;

    #[test]
    fn coins_are_a_counter_and_a_clock_and_a_coordinate_are_not() {
        let (mut counters, mut ram) = (Counters::default(), [0u8; 12]);
        let mut step = |counters: &mut Counters, change: &dyn Fn(&mut [u8; 12]), is_idle| {
            let before = ram;
            change(&mut ram);
            let changed = Vec::from_iter((0..ram.len()).filter(|&at| before[at] != ram[at]));
            let circumstances = Circumstances {
                is_idle,
                is_cut: false,
            };
            counters.read(&before, &ram, &changed, circumstances)
        };
        for time in 0..100u8 {
            let change = |ram: &mut [u8; 12]| {
                ram[CLOCK] = time / 5;
                ram[COINS] = time.min(70) / 10;
                ram[COORDINATE] = (time.min(70) / 6 % 6).abs_diff(3);
            };
            step(&mut counters, &change, time > 70);
        }
        counters.review();
        let address = COINS as u32;
        assert_eq!(
            counters.chosen,
            [Counter {
                address,
                rises: true
            }]
        );
        assert_eq!(
            step(&mut counters, &|ram| ram[CLOCK] += 1, false),
            Movement::None
        );
        assert_eq!(
            step(&mut counters, &|ram| ram[COINS] += 2, false),
            Movement::Gain
        );
        let mut lost = ram;
        lost[COINS] = 0;
        assert_eq!(counters.movement(&ram, &lost, true), Movement::Loss(9));
        assert_eq!(counters.movement(&ram, &lost, false), Movement::None);
    }
}
