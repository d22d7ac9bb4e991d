//! Which write ends the level?
//!
//! Play may never end a level, and a new game sets the level's number just before reading it. But
//! most games keep a flag for "finished", a mode, or a count of what is left. Writing to that is an
//! *exit*, which may start a [`chain`](super::chain) of levels. If it does not, the load that follows
//! is still an entrance in which the number can be changed. The same search shows the *vitals*: the
//! health or the timer that ends play when it is zero, and the lives that are then lost.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;

use moments_console::{Inputs, RamWrite};
use serde::{Deserialize, Serialize};

use super::STEADY_STEPS;
use super::chain::Chain;
use super::entrance::Entrance;
use super::known::{Known, Way};
use super::look::Look;
use super::poke::{Answer, Effect, Poke, Polled, Routine, Sequel};
use super::rig::rest;
use crate::explore::{Explorer, MOST_LIVES};
use crate::rollout::{HeldByte, STEP_FRAMES};
use crate::waypoints::Waypoint;

/// A byte is tried if it changes in fewer than one step of this many, or runs down.
const CANDIDATE_STEPS: u32 = 5;
const MOST_CANDIDATES: usize = 200;
/// Each is given the values below this, as a mode has, and those beside its own.
const MODES: u8 = 10;
/// One of these that interrupts play is always followed by the next.
const FIRST_MODES: u8 = 3;
/// One that the script changes may count up to a goal, which is below this.
const GOALS: u8 = 40;
const MOST_VALUES_OBSERVED: usize = 5;
const TWITCHES_OF_A_TRIAL: usize = 128;
const OBSERVATIONS_OF_A_TRIAL: usize = 12;
const MOST_FOLLOWED: usize = 32;
/// A load sets at least this many steady bytes.
const CHANGES_OF_A_LOAD: usize = 12;
/// A byte is a room's number once this many of its values give new places. So many values beside
/// each are then tried.
const FEWEST_ROOMS: usize = 3;
const ROOMS_BESIDE: u8 = 2;
/// What lies past the end of the map is often drawn with sound tiles, and then passes for a room.
/// So numbers are tried only a little past the one that play has shown to exist.
const ROOMS_PAST_ITS_OWN: u8 = 4;
const LEAST_LAST_ROOM: u8 = 12;

/// A step of play in which to seek an exit.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Script {
    pub from: Waypoint,
    pub inputs: Inputs,
}

/// What a search wants played next.
pub(super) enum Request {
    Poke(Script, Poke),
    /// To learn its waypoint.
    Passage(Script),
}

/// A write after which play went on.
#[derive(Serialize, Deserialize)]
struct Lead {
    write: RamWrite,
    sequel: Sequel,
    /// How many of the signs of a new level it lacks.
    doubts: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ExitSearch {
    script: Script,
    routine: Routine,
    candidates: BTreeMap<u32, Polled>,
    pokes: VecDeque<Poke>,
    /// The writes for the next kind of poke, once this kind is answered.
    twitching: Vec<RamWrite>,
    promising: Vec<(u32, RamWrite)>,
    followed: BTreeSet<HeldByte>,
    /// By byte, the places that its values lead to at once, until there are enough to trust it.
    rooms: BTreeMap<u32, Vec<Way>>,
    leads: Vec<Lead>,
    chain: Option<Chain>,
    /// For each place that a load has led to, the quickest way.
    entrances: Vec<(Look, Entrance)>,
    /// By the byte that ends play when it runs out: it, and the lives that are lost.
    vitals: BTreeMap<u32, Vec<HeldByte>>,
}

impl ExitSearch {
    pub fn new(script: Script) -> Self {
        Self {
            script,
            routine: Routine::default(),
            candidates: BTreeMap::new(),
            pokes: [Poke::Watch].into(),
            twitching: Vec::new(),
            promising: Vec::new(),
            followed: BTreeSet::new(),
            rooms: BTreeMap::new(),
            leads: Vec::new(),
            chain: None,
            entrances: Vec::new(),
            vitals: BTreeMap::new(),
        }
    }

    /// Up to `count` requests, once all earlier ones are answered. None means that it is over.
    pub fn ask(&mut self, count: usize, known: &mut Known, play: &Explorer) -> Vec<Request> {
        if self.pokes.is_empty() {
            let observe = |writes: &[RamWrite]| Poke::Observe(self.routine.clone(), writes.into());
            self.pokes
                .extend(self.twitching.chunks(OBSERVATIONS_OF_A_TRIAL).map(observe));
            self.twitching.clear();
        }
        if self.pokes.is_empty() {
            self.follow_the_best();
        }
        if self.pokes.is_empty() {
            return Vec::from_iter(self.next_link(known, play));
        }
        let pokes = self.pokes.drain(..count.min(self.pokes.len()));
        pokes
            .map(|poke| Request::Poke(self.script.clone(), poke))
            .collect()
    }

    /// Each further value of one byte counts as less promising.
    fn follow_the_best(&mut self) {
        self.promising.sort_by_key(|(promise, _)| Reverse(*promise));
        let mut turns = BTreeMap::<u32, u32>::new();
        self.promising.sort_by_cached_key(|(promise, write)| {
            let turn = turns.entry(write.address).or_default();
            *turn += 1;
            i64::from(*turn) - i64::from(2 * promise)
        });
        for (_, write) in mem::take(&mut self.promising)
            .into_iter()
            .take(MOST_FOLLOWED)
        {
            self.follow(write);
        }
    }

    fn follow(&mut self, write: RamWrite) {
        if self.followed.insert((write.address, write.value)) {
            self.pokes
                .push_back(Poke::Follow(self.routine.clone(), write));
        }
    }

    fn next_link(&mut self, known: &mut Known, play: &Explorer) -> Option<Request> {
        self.leads
            .sort_by_key(|lead| Reverse((lead.doubts, lead.sequel.inputs.frames())));
        while self.chain.is_none() && !known.has_levels {
            let Lead { write, sequel, .. } = self.leads.pop()?;
            let mut chain = Chain::new(write, self.script.from);
            self.chain = chain
                .extend(sequel, &self.routine.look, known, play)
                .then_some(chain);
        }
        let chain = self.chain.as_mut()?;
        let from = chain.from;
        Some(match chain.passage.take() {
            Some(inputs) => Request::Passage(Script { from, inputs }),
            None => {
                let script = Script {
                    from,
                    inputs: rest(STEP_FRAMES),
                };
                Request::Poke(script, Poke::Follow(self.routine.clone(), chain.exit))
            }
        })
    }

    /// A passage has led here.
    pub fn pass(&mut self, waypoint: Waypoint) {
        if let Some(chain) = &mut self.chain {
            chain.from = waypoint;
        }
    }

    pub fn answer(&mut self, answer: Answer, known: &mut Known, play: &Explorer) {
        match answer {
            Answer::NoControl => {}
            Answer::Watch(routine, mut polled) => {
                polled.retain(|Polled { write, .. }| {
                    play.is_steady(write.address, CANDIDATE_STEPS) || play.runs_down(write.address)
                });
                polled.sort_by_key(|byte| (!byte.changes, !byte.is_direct));
                polled.truncate(MOST_CANDIDATES);
                polled.sort_by_key(|byte| byte.write.frame);
                let writes = Vec::from_iter(polled.iter().flat_map(writes_to));
                let twitch = |writes: &[RamWrite]| Poke::Twitch(writes.into());
                self.pokes
                    .extend(writes.chunks(TWITCHES_OF_A_TRIAL).map(twitch));
                self.candidates
                    .extend(polled.into_iter().map(|byte| (byte.write.address, byte)));
                self.routine = routine;
            }
            Answer::Twitch(writes) => {
                let by_byte = writes.chunk_by(|a, b| a.address == b.address);
                self.twitching
                    .extend(by_byte.flat_map(|same| same.iter().take(MOST_VALUES_OBSERVED)));
            }
            Answer::Observe(effects) => {
                for effect in effects {
                    let is_direct = self.candidates[&effect.write.address].is_direct;
                    let promise = promise(&effect, play);
                    if promise > 0 {
                        self.promising
                            .push((promise + u32::from(is_direct), effect.write));
                    }
                }
            }
            Answer::Follow(write, sequel) => match &mut self.chain {
                Some(chain) => {
                    let goes_on = chain.extend(sequel, &self.routine.look, known, play);
                    if chain.is_trusted() {
                        self.vitals.remove(&write.address);
                    }
                    self.chain.take_if(|_| !goes_on);
                }
                None => self.take(write, sequel, known, play),
            },
        }
    }

    fn take(&mut self, write: RamWrite, sequel: Sequel, known: &mut Known, play: &Explorer) {
        let has_risen = !sequel.steady_changes(1, play).is_empty();
        let is_new = !sequel.look.is_among([&self.routine.look]);
        let is_direct = self.candidates[&write.address].is_direct;
        if write.value == 0 && is_direct && sequel.was_blank && play.runs_down(write.address) {
            let mut lives = sequel.steady_changes(-1, play);
            lives.retain(|(_, left)| (1..MOST_LIVES).contains(left));
            let lives = <[_; 1]>::try_from(lives)
                .ok()
                .map(|[(address, left)]| (address, left + 1));
            let own = (write.address, self.candidates[&write.address].write.value);
            self.vitals
                .insert(write.address, lives.into_iter().chain([own]).collect());
        }
        let changes = sequel
            .changes
            .iter()
            .filter(|(address, _)| play.is_steady(*address, STEADY_STEPS));
        if is_direct
            && sequel.is_play
            && sequel.is_lasting
            && sequel.was_interrupted
            && changes.count() >= CHANGES_OF_A_LOAD
            && self.take_room(write, &sequel, known)
        {
            return;
        }
        let signs = [has_risen, is_new, sequel.was_blank];
        let doubts = signs.iter().filter(|sign| !**sign).count() as u64;
        if !sequel.is_play || !sequel.was_interrupted {
            return;
        }
        let is_first = !sequel
            .look
            .is_among(self.leads.iter().map(|lead| &lead.sequel.look));
        if sequel.was_blank {
            self.take_entrance(&sequel, doubts);
        }
        let is_known = |lead: &Lead| lead.sequel.changes == sequel.changes;
        if (has_risen || is_first) && !self.leads.iter().any(is_known) {
            self.leads.push(Lead {
                write,
                sequel,
                doubts,
            });
        }
        // The next mode may begin just as this one does, and end elsewhere.
        if is_direct && write.value < if is_first { MODES } else { FIRST_MODES } {
            self.follow(RamWrite {
                value: write.value + 1,
                ..write
            });
        }
    }

    fn take_entrance(&mut self, sequel: &Sequel, doubts: u64) {
        let entrance = Entrance {
            from: self.script.from,
            inputs: sequel.inputs.clone(),
            doubts,
        };
        match self
            .entrances
            .iter_mut()
            .find(|(look, _)| sequel.look.is_among([look]))
        {
            Some((_, known)) if entrance.inputs.frames() < known.inputs.frames() => {
                *known = entrance
            }
            Some(_) => {}
            None => self.entrances.push((sequel.look.clone(), entrance)),
        }
    }

    /// Some games load a room as soon as its number changes. True once the byte is trusted as that.
    fn take_room(&mut self, write: RamWrite, sequel: &Sequel, known: &mut Known) -> bool {
        let RamWrite { address, value, .. } = write;
        let rooms = self.rooms.entry(address).or_default();
        let places = known.places.iter().chain(rooms.iter().map(|way| &way.look));
        let is_new = !sequel.look.is_among(places.chain([&self.routine.look]));
        if is_new {
            rooms.push(Way {
                from: self.script.from,
                inputs: sequel.inputs.clone(),
                level: Some((address, value)),
                look: sequel.look.clone(),
            });
        }
        let is_trusted = rooms.len() >= FEWEST_ROOMS || known.settled.contains(&address);
        if is_trusted {
            known.accept(rooms.drain(..));
            known.settled.insert(address);
            known.has_levels = true;
        }
        if is_new {
            let reach = if is_trusted { ROOMS_BESIDE } else { 1 };
            let own = self.candidates[&address].write.value;
            let last = LEAST_LAST_ROOM.max(own.saturating_add(ROOMS_PAST_ITS_OWN));
            for value in value.saturating_sub(reach)..=last.min(value.saturating_add(reach)) {
                self.follow(RamWrite { value, ..write });
            }
        }
        is_trusted
    }

    /// Gives the entrances that are worth an inquiry, the best first. If it has found the first
    /// vitals, the script's own level becomes a stage, to be played with them held.
    pub fn finish(self, known: &mut Known) -> Vec<Entrance> {
        let vitals = Vec::from_iter(self.vitals.into_values().flatten());
        if let Some(&(address, value)) = vitals.first().filter(|_| known.vitals.is_empty()) {
            let mut inputs = Inputs::new();
            inputs.push_write(address, value);
            inputs.extend(&self.script.inputs);
            let (from, look) = (self.script.from, self.routine.look);
            known.ways.push(Way {
                from,
                inputs,
                level: None,
                look,
            });
            known.vitals.extend(vitals);
        }
        let mut entrances =
            Vec::from_iter(self.entrances.into_iter().map(|(_, entrance)| entrance));
        entrances.sort_by_key(|entrance| entrance.inputs.frames());
        entrances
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
    let changes = effect.changes.iter();
    let steady =
        Vec::from_iter(changes.filter(|(address, _)| play.is_steady(*address, STEADY_STEPS)));
    let has_risen = steady
        .iter()
        .any(|(_, [old, new])| old.checked_add(1) == Some(*new));
    2 * u32::from(effect.interrupts)
        + u32::from(has_risen)
        + u32::from(steady.len() >= CHANGES_OF_A_LOAD)
}
