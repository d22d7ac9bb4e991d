//! Which of the bytes that one entrance reads chooses the level, and which values lead somewhere?
//!
//! Bytes whose effect shows at once are sieved out. The rest are raised by one in groups, and a
//! group that changes the picture is split. Each single byte that does so is then tried with its
//! next values, for as long as those give new, clean places in which the player has control.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::STEADY_STEPS;
use super::entrance::Entrance;
use super::known::{Known, Way};
use super::look::Look;
use super::trial::{Findings, Read, Trial};
use crate::explore::{Explorer, changed_addresses};
use crate::rollout::HeldByte;

const GROUP: usize = 6;
const MOST_CANDIDATES: usize = 160;
const MOST_GROUPS: usize = 12;
/// Even a level that is played from ROM sets up this many steady bytes. A wrong tile set changes
/// video memory alone.
const FEWEST_DEPENDENTS: usize = 4;
/// Bytes with this many candidates within this distance are a table or a buffer.
const CROWD: usize = 40;
const NEAR_BYTES: u32 = 32;
/// Below this likeness to the unaltered picture, a write has had an effect.
const UNCHANGED: f32 = 0.85;
/// A byte chooses the level once this many of its values in a row give new places. Two are often
/// mere damage.
const FEWEST_PLACES: usize = 3;
/// In a short game fewer will do, if the byte starts from at most this, has this many dependents,
/// gives places that are less like the first than this, and fails beyond them.
const LAST_FIRST_LEVEL: u8 = 1;
const DEPENDENTS_IN_A_SHORT_GAME: usize = 40;
const UNRELATED: f32 = 0.5;
/// After a value that fails, it takes this many to show that the table of levels goes on.
const PLACES_AFTER_A_GAP: usize = 2;
/// A second variable sets up at least this part of what the first does. One that sets up less is
/// a setting of the level, such as its number of enemies.
const LEAST_DEPENDENTS_DIVISOR: usize = 2;
/// Values are tried in batches of this many, until so many have led nowhere: in all while the byte
/// is a suspect, and in a row once it is trusted.
const BATCH: usize = 2;
const MISSES_OF_A_SUSPECT: u32 = 2;
const MISSES_OF_A_VARIABLE: u32 = 4;
/// A glitch counts as this many misses, as it suggests the end of the table of levels.
const MISSES_OF_A_GLITCH: u32 = 3;

/// What a trial is for.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Question {
    Survey,
    Sieve(Vec<HeldByte>),
    Group(Vec<HeldByte>),
    /// The next value of a single byte that has an effect.
    Suspect(HeldByte),
    Value(HeldByte),
}

#[derive(Serialize, Deserialize)]
struct Suspect {
    address: u32,
    value: u8,
    /// The steady bytes that change with it. The level's number changes the most.
    dependents: Vec<u32>,
}

/// The trying of one byte's values.
#[derive(Serialize, Deserialize)]
struct Enumeration {
    suspect: Suspect,
    /// Those still to try: above its own value, and below it.
    values: [VecDeque<u8>; 2],
    misses: u32,
    /// Held back until there are enough to trust the byte.
    ways: Vec<Way>,
    is_trusted: bool,
    /// Since the last place that was accepted, and at any time.
    has_failed: bool,
    has_ever_failed: bool,
}

impl Enumeration {
    fn is_short_game(&self, unaltered: &Look) -> bool {
        let is_unrelated = |way: &Way| way.look.edges().likeness(&unaltered.edges()) < UNRELATED;
        !self.is_trusted
            && self.has_ever_failed
            && self.suspect.value <= LAST_FIRST_LEVEL
            && self.suspect.dependents.len() >= DEPENDENTS_IN_A_SHORT_GAME
            && !self.ways.is_empty()
            && self.ways.iter().all(is_unrelated)
    }

    fn trust(&mut self, known: &mut Known) {
        (self.is_trusted, self.has_failed, self.misses) = (true, false, 0);
        let dependents = &self.suspect.dependents;
        known.settled.insert(self.suspect.address);
        known.settled.extend(dependents);
        known.dependents = known.dependents.max(dependents.len());
        known.has_levels = true;
        known.accept(self.ways.drain(..));
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Inquiry {
    pub entrance: Entrance,
    unaltered: Look,
    #[serde(with = "serde_bytes")]
    unaltered_ram: Vec<u8>,
    questions: VecDeque<Question>,
    suspects: Vec<Suspect>,
    enumeration: Option<Enumeration>,
}

impl Inquiry {
    pub fn new(entrance: Entrance) -> Self {
        Self {
            entrance,
            unaltered: Look::default(),
            unaltered_ram: Vec::new(),
            questions: [Question::Survey].into(),
            suspects: Vec::new(),
            enumeration: None,
        }
    }

    /// Whether it got past its survey, and so was of any cost.
    pub fn has_tried_bytes(&self) -> bool {
        !self.unaltered_ram.is_empty()
    }

    /// Up to `count` trials, once all earlier ones are answered. None means that it is over.
    pub fn ask(&mut self, count: usize, known: &mut Known) -> Vec<(Question, Trial)> {
        while self.questions.is_empty() && self.enumerate(known) {}
        let questions = self.questions.drain(..count.min(self.questions.len()));
        let trial = |question: Question| {
            let trial = match &question {
                Question::Survey => Trial::Survey,
                Question::Sieve(writes) => Trial::Sieve(writes.clone()),
                Question::Group(held) => Trial::Glance(held.clone()),
                Question::Suspect(held) | Question::Value(held) => Trial::Visit(*held),
            };
            (question, trial)
        };
        questions.map(trial).collect()
    }

    /// Goes on with the values of the best suspect. False if none is left.
    fn enumerate(&mut self, known: &mut Known) -> bool {
        let Some(enumeration) = &mut self.enumeration else {
            self.suspects.retain(|suspect| {
                !known.settled.contains(&suspect.address)
                    && suspect.dependents.len() * LEAST_DEPENDENTS_DIVISOR >= known.dependents
            });
            self.suspects
                .sort_by_key(|suspect| suspect.dependents.len());
            self.enumeration = self.suspects.pop().map(|suspect| Enumeration {
                values: [
                    (suspect.value + 1..=u8::MAX).collect(),
                    (0..suspect.value).rev().collect(),
                ],
                suspect,
                misses: 0,
                ways: Vec::new(),
                is_trusted: false,
                has_failed: false,
                has_ever_failed: false,
            });
            return self.enumeration.is_some();
        };
        let [values, later] = &mut enumeration.values;
        let patience = if enumeration.is_trusted {
            MISSES_OF_A_VARIABLE
        } else {
            MISSES_OF_A_SUSPECT
        };
        if enumeration.misses >= patience || values.is_empty() {
            (*values, enumeration.misses, enumeration.has_failed) =
                (std::mem::take(later), 0, false);
        }
        let batch = values.drain(..BATCH.min(values.len()));
        let address = enumeration.suspect.address;
        self.questions
            .extend(batch.map(|value| Question::Value((address, value))));
        if let Some(over) = self.enumeration.take_if(|_| self.questions.is_empty())
            && over.is_short_game(&self.unaltered)
        {
            known.settled.insert(address);
            known.accept(over.ways);
        }
        true
    }

    pub fn answer(
        &mut self,
        question: Question,
        findings: Findings,
        known: &mut Known,
        play: &Explorer,
    ) {
        let is_steady = |address| play.is_steady(address, STEADY_STEPS);
        if matches!(question, Question::Survey) {
            known.count_survey(findings.has_control);
        }
        match question {
            Question::Survey if !findings.has_control || findings.is_pause => {}
            Question::Survey => {
                let mut reads = findings.reads;
                reads.retain(|read| {
                    is_steady(read.address) && !known.settled.contains(&read.address)
                });
                let candidates = likeliest(&reads);
                let raised = Vec::from_iter(
                    candidates
                        .iter()
                        .map(|&(address, value)| (address, value + 1)),
                );
                self.questions.push_back(Question::Sieve(raised));
                known.places.push(findings.look.clone());
                (self.unaltered, self.unaltered_ram) = (findings.look, findings.ram);
                // Every trial adds the frame in which it looks.
                self.entrance.inputs = findings.inputs.slice(0..findings.inputs.frames() - 1);
            }
            Question::Sieve(_) => {
                let groups = findings.dormant.chunks(GROUP).take(MOST_GROUPS);
                self.questions
                    .extend(groups.map(|group| Question::Group(group.into())));
            }
            Question::Group(_)
                if findings
                    .look
                    .edges()
                    .likeness_in_place(&self.unaltered.edges())
                    >= UNCHANGED => {}
            Question::Group(group) => {
                for half in group.chunks(group.len().div_ceil(2)) {
                    self.questions.push_front(match half {
                        [one] => Question::Suspect(*one),
                        _ => Question::Group(half.into()),
                    });
                }
            }
            Question::Suspect((address, value)) => {
                let verdict = self.judge(&findings, [&self.unaltered]);
                let changed = changed_addresses(&self.unaltered_ram, &findings.ram);
                let dependents =
                    Vec::from_iter(changed.map(|at| at as u32).filter(|at| is_steady(*at)));
                if verdict == Verdict::NewPlace && dependents.len() >= FEWEST_DEPENDENTS {
                    self.suspects.push(Suspect {
                        address,
                        value: value - 1,
                        dependents,
                    });
                }
            }
            Question::Value(held) => self.take_value(held, findings, known),
        }
    }

    fn take_value(&mut self, held: HeldByte, findings: Findings, known: &mut Known) {
        let waiting = self
            .enumeration
            .iter()
            .flat_map(|enumeration| &enumeration.ways);
        let verdict = self.judge(
            &findings,
            known.places.iter().chain(waiting.map(|way| &way.look)),
        );
        let Some(enumeration) = &mut self.enumeration else {
            return;
        };
        let is_flag = |way: &Way| !enumeration.is_trusted && way.look == findings.look;
        if enumeration.ways.last().is_some_and(is_flag) {
            self.enumeration = None;
            return;
        }
        match verdict {
            // A table of levels has no gaps at its start.
            Verdict::NewPlace if enumeration.has_failed && !enumeration.is_trusted => {
                self.enumeration = None;
                return;
            }
            Verdict::NewPlace if enumeration.misses < MISSES_OF_A_VARIABLE => {
                if enumeration.is_trusted {
                    enumeration.misses = 0;
                }
                enumeration.ways.push(Way {
                    from: self.entrance.from,
                    inputs: findings.inputs,
                    level: Some((held.0, findings.ram[held.0 as usize])),
                    look: findings.look,
                });
            }
            Verdict::Glitched => enumeration.misses += MISSES_OF_A_GLITCH,
            _ => enumeration.misses += 1,
        }
        if matches!(verdict, Verdict::Glitched | Verdict::NoControl) {
            (enumeration.has_failed, enumeration.has_ever_failed) = (true, true);
            enumeration.ways.retain(|_| !enumeration.is_trusted);
        }
        let needed = match (enumeration.is_trusted, enumeration.has_failed) {
            (false, _) => FEWEST_PLACES,
            (true, true) => PLACES_AFTER_A_GAP,
            (true, false) => 1,
        };
        if enumeration.ways.len() >= needed {
            enumeration.trust(known);
        }
    }

    fn judge<'a>(
        &self,
        findings: &Findings,
        places: impl IntoIterator<Item = &'a Look>,
    ) -> Verdict {
        if findings.look.is_glitched(&self.unaltered) {
            Verdict::Glitched
        } else if !findings.has_control {
            Verdict::NoControl
        } else if findings.look.is_among(places) {
            Verdict::KnownPlace
        } else {
            Verdict::NewPlace
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    NewPlace,
    KnownPlace,
    NoControl,
    Glitched,
}

/// The bytes most like a level's number: named by an instruction, and counted up or set early.
fn likeliest(reads: &[Read]) -> Vec<HeldByte> {
    let crowd = |read: &Read| {
        let place = |address| reads.partition_point(|other| other.address < address);
        place(read.address + NEAR_BYTES) - place(read.address.saturating_sub(NEAR_BYTES))
    };
    let mut ranked = Vec::from_iter(
        reads
            .iter()
            .filter(|read| read.is_direct || crowd(read) < CROWD),
    );
    ranked.sort_by_key(|read| {
        (
            !read.is_direct,
            !read.has_risen,
            read.written_at,
            crowd(read),
        )
    });
    ranked.truncate(MOST_CANDIDATES);
    ranked
        .into_iter()
        .map(|read| (read.address, read.value))
        .collect()
}
