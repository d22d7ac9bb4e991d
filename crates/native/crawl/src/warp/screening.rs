//! Which of the thousands of possible writes are worth following to their end?

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use moments_console::RamWrite;
use serde::{Deserialize, Serialize};

use super::poke::{Effect, Poke, Polled, Routine};
use crate::explore::Explorer;

/// A byte is tried if it changes in fewer than one step of this many, or runs down.
const CANDIDATE_STEPS: u32 = 5;
const MOST_CANDIDATES: usize = 200;
/// Each is given the values below this, as a mode has, and those beside its own.
pub(super) const MODES: u8 = 10;
/// One that the script changes may count up to a goal, which is below this.
const GOALS: u8 = 40;
const MOST_VALUES_OBSERVED: usize = 5;
const TWITCHES_OF_A_TRIAL: usize = 128;
const OBSERVATIONS_OF_A_TRIAL: usize = 12;
const MOST_FOLLOWED: usize = 32;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Screening {
    pub candidates: BTreeMap<u32, Polled>,
    /// The writes that have an effect at once, until they are observed.
    twitching: Vec<RamWrite>,
    /// Those whose effect is like the end of a level, each with how much.
    promising: Vec<(u32, RamWrite)>,
}

impl Screening {
    /// Chooses among the bytes that the script reads, and gives their first pokes.
    pub fn begin(&mut self, mut polled: Vec<Polled>, play: &Explorer) -> Vec<Poke> {
        polled.retain(|Polled { write, .. }| {
            play.is_steady(write.address, CANDIDATE_STEPS) || play.runs_down(write.address)
        });
        polled.sort_by_key(|byte| (!byte.changes, !byte.is_direct));
        polled.truncate(MOST_CANDIDATES);
        polled.sort_by_key(|byte| byte.write.frame);
        let writes = Vec::from_iter(polled.iter().flat_map(writes_to));
        self.candidates
            .extend(polled.into_iter().map(|byte| (byte.write.address, byte)));
        let twitch = |writes: &[RamWrite]| Poke::Twitch(writes.into());
        writes.chunks(TWITCHES_OF_A_TRIAL).map(twitch).collect()
    }

    pub fn take_twitches(&mut self, writes: &[RamWrite]) {
        let by_byte = writes.chunk_by(|a, b| a.address == b.address);
        self.twitching
            .extend(by_byte.flat_map(|same| same.iter().take(MOST_VALUES_OBSERVED)));
    }

    /// The pokes for the writes that have twitched since the last call.
    pub fn observations(&mut self, routine: &Routine) -> Vec<Poke> {
        let observe = |writes: &[RamWrite]| Poke::Observe(routine.clone(), writes.into());
        let twitching = mem::take(&mut self.twitching);
        twitching
            .chunks(OBSERVATIONS_OF_A_TRIAL)
            .map(observe)
            .collect()
    }

    pub fn take_effects(&mut self, effects: Vec<Effect>, play: &Explorer) {
        for effect in effects {
            let is_direct = self.candidates[&effect.write.address].is_direct;
            let promise = promise(&effect, play);
            if promise > 0 {
                self.promising
                    .push((promise + u32::from(is_direct), effect.write));
            }
        }
    }

    /// The writes to follow. Each further value of one byte counts as less promising.
    pub fn best(&mut self) -> Vec<RamWrite> {
        self.promising.sort_by_key(|(promise, _)| Reverse(*promise));
        let mut turns = BTreeMap::<u32, u32>::new();
        self.promising.sort_by_cached_key(|(promise, write)| {
            let turn = turns.entry(write.address).or_default();
            *turn += 1;
            i64::from(*turn) - i64::from(2 * promise)
        });
        let best = self.promising.drain(..).take(MOST_FOLLOWED);
        best.map(|(_, write)| write).collect()
    }
}

fn writes_to(byte: &Polled) -> impl Iterator<Item = RamWrite> + use<> {
    let (write, own) = (byte.write, byte.write.value);
    let nearest = [
        0,
        1,
        own.wrapping_add(1),
        own.wrapping_sub(1),
        own.wrapping_add(2),
        u8::MAX,
    ];
    let others = match byte {
        Polled { changes: true, .. } => GOALS,
        Polled {
            is_direct: true, ..
        } if own < 2 * MODES => MODES,
        _ => 0,
    };
    let mut seen = BTreeSet::from([own]);
    let values = nearest
        .into_iter()
        .chain(0..others)
        .filter(move |value| seen.insert(*value));
    values.map(move |value| RamWrite { value, ..write })
}

/// How much an effect is like the end of a level, from 0.
fn promise(effect: &Effect, play: &Explorer) -> u32 {
    let has_risen = !effect.changes.steady_by(1, play).is_empty();
    2 * u32::from(effect.interrupts)
        + u32::from(has_risen)
        + u32::from(effect.changes.are_of_a_load(play))
}
