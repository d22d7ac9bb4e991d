//! Which write ends the level?
//!
//! Play may never end a level, and a new game sets the level's number just before reading it. But
//! most games keep a flag for "finished", a mode, or a count of what is left. Writing to that is an
//! *exit*, which may start a [`chain`](super::chain) of levels. If it does not, the load that follows
//! is still an entrance in which the number can be changed. The same search shows the *vitals*: the
//! health or the timer that ends play when it is zero, and the lives that are then lost.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use moments_console::{Inputs, RamWrite};
use serde::{Deserialize, Serialize};

use super::chain::Chain;
use super::entrance::{Entrance, Script};
use super::known::{Known, Way};
use super::look::Look;
use super::poke::{Answer, Poke, Routine, Sequel};
use super::rig::rest;
use super::rooms::{self, Rooms};
use super::screening::{MODES, Screening};
use crate::explore::{Explorer, MOST_LIVES};
use crate::rollout::{HeldByte, STEP_FRAMES};
use crate::waypoints::Waypoint;

/// A value below this that interrupts play is always followed by the next.
const FIRST_MODES: u8 = 3;

/// What a search wants played next.
pub(super) enum Request {
    Poke(Script, Poke),
    /// To learn its waypoint.
    Passage(Script),
}

/// A write that has interrupted play, after which play came back.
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
    screening: Screening,
    pokes: VecDeque<Poke>,
    followed: BTreeSet<HeldByte>,
    rooms: Rooms,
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
            screening: Screening::default(),
            pokes: [Poke::Watch].into(),
            followed: BTreeSet::new(),
            rooms: Rooms::default(),
            leads: Vec::new(),
            chain: None,
            entrances: Vec::new(),
            vitals: BTreeMap::new(),
        }
    }

    /// Up to `count` requests, once all earlier ones are answered. None means that it is over.
    pub fn ask(&mut self, count: usize, known: &mut Known, play: &Explorer) -> Vec<Request> {
        if self.pokes.is_empty() {
            self.pokes
                .extend(self.screening.observations(&self.routine));
        }
        if self.pokes.is_empty() {
            (self.screening.best().into_iter()).for_each(|write| self.follow(write));
        }
        if self.pokes.is_empty() {
            return Vec::from_iter(self.next_link(known, play));
        }
        let pokes = self.pokes.drain(..count.min(self.pokes.len()));
        pokes
            .map(|poke| Request::Poke(self.script.clone(), poke))
            .collect()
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
            Answer::Watch(routine, polled) => {
                self.pokes.extend(self.screening.begin(polled, play));
                self.routine = routine;
            }
            Answer::Twitch(writes) => self.screening.take_twitches(&writes),
            Answer::Observe(effects) => self.screening.take_effects(effects, play),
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
        let byte = &self.screening.candidates[&write.address];
        let (own, is_direct) = (byte.write.value, byte.is_direct);
        if write.value == 0 && is_direct && sequel.was_blank && play.runs_down(write.address) {
            let vitals = lives_before(&sequel, play)
                .into_iter()
                .chain([(write.address, own)]);
            self.vitals.insert(write.address, vitals.collect());
        }
        if !sequel.is_play || !sequel.was_interrupted {
            return;
        }
        if is_direct && sequel.is_lasting && sequel.changes.are_of_a_load(play) {
            let is_new =
                self.rooms
                    .take(self.script.from, write, &sequel, &self.routine.look, known);
            let is_trusted = known.settled.contains(&write.address);
            for value in rooms::beside(write.value, own, is_trusted).filter(|_| is_new) {
                self.follow(RamWrite { value, ..write });
            }
            if is_trusted {
                return;
            }
        }
        let has_risen = !sequel.changes.steady_by(1, play).is_empty();
        let is_new = !sequel.look.is_among([&self.routine.look]);
        let doubts = u64::from(!has_risen) + u64::from(!is_new) + u64::from(!sequel.was_blank);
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

/// The one small, steady byte that a death has lowered, as it was.
fn lives_before(death: &Sequel, play: &Explorer) -> Option<HeldByte> {
    let mut lives = death.changes.steady_by(-1, play);
    lives.retain(|(_, left)| (1..MOST_LIVES).contains(left));
    let [(address, left)] = lives.try_into().ok()?;
    Some((address, left + 1))
}
