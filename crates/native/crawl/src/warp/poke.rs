//! The experiments that seek an exit, each of which writes to a byte in the midst of play.
//!
//! All play one short *script* from the same state. Each kind plays for longer than the last, and
//! is given only the writes that the last found promising.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use moments_console::{Access, Buttons, ConsoleError, Inputs, Output, RamWrite};
use serde::{Deserialize, Serialize};

use super::STEADY_STEPS;
use super::look::Look;
use super::rig::{CONTROL_FRAMES, Rig, rest, tap};
use crate::explore::{Explorer, changed_addresses};
use crate::rollout::HeldByte;

/// Enough for a game that runs at a third of the frame rate to go round its loop.
const LOOP_FRAMES: u32 = 4;
const OBSERVED_FRAMES: u32 = 48;
/// Play is interrupted while the game reads less than this share of its usual variables.
const ROUTINE_SHARE: f32 = 0.6;
/// A level sets up at least this many steady bytes.
const CHANGES_OF_A_LOAD: usize = 12;
/// A write is followed in strides, until play has been interrupted and has come back.
const STRIDE_FRAMES: u32 = 20;
const MOST_STRIDES: u32 = 60;
/// If it is not interrupted in this many, it will not be.
const PATIENT_STRIDES: u32 = 9;
/// While it is, one stride in this many begins with the next of these buttons.
const STRIDES_PER_NUDGE: u32 = 5;
const NUDGES: [Buttons; 3] = [Buttons::A, Buttons::START, Buttons::B];
/// Control is tested in one stride of this many.
const STRIDES_PER_TEST: u32 = 3;
/// A level may open with an effect that looks like a glitch, so such a picture gets this many tests.
const TESTS_OF_A_GLITCH: u32 = 7;

/// What ordinary play is like.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Routine {
    /// The variables that it reads all the time.
    reads: BTreeSet<u32>,
    pub look: Look,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Poke {
    /// What does the script read?
    Watch,
    /// Which of these have an effect at once, and not that of another value in the same byte?
    Twitch(Vec<RamWrite>),
    /// What has each done after most of a second?
    Observe(Routine, Vec<RamWrite>),
    /// Where does it lead?
    Follow(Routine, RamWrite),
}

/// A byte that the script reads.
#[derive(Serialize, Deserialize)]
pub(super) struct Polled {
    /// With the value that it has anyway, before the frame that first reads it or changes it.
    pub write: RamWrite,
    pub is_direct: bool,
    pub changes: bool,
}

/// An offset into work RAM, and its two values.
pub(super) type Change = (u32, [u8; 2]);

#[derive(Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Changes(pub Vec<Change>);

/// What a write did, compared with the same play without it.
#[derive(Serialize, Deserialize)]
pub(super) struct Effect {
    pub write: RamWrite,
    pub interrupts: bool,
    /// Other bytes, each with the value that it would have had and the one that it has.
    pub changes: Changes,
}

/// Where a write has led.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Sequel {
    /// From the script's start, with the write.
    pub inputs: Inputs,
    pub look: Look,
    /// Play has come back, or never stopped, and looks sound.
    pub is_play: bool,
    pub was_interrupted: bool,
    /// Or well into a fade.
    pub was_blank: bool,
    /// The byte still has the value that was written.
    pub is_lasting: bool,
    /// Other bytes, each with the value that it had before the write and the one that it has.
    pub changes: Changes,
}

impl Changes {
    /// Of all bytes but the one that was written.
    fn beside(write: RamWrite, old: &[u8], new: &[u8]) -> Self {
        let others = changed_addresses(old, new).filter(|&at| at != write.address as usize);
        Self(others.map(|at| (at as u32, [old[at], new[at]])).collect())
    }

    /// Whether as much has changed as when a level is loaded.
    pub fn are_of_a_load(&self, play: &Explorer) -> bool {
        let is_steady = |change: &&Change| play.is_steady(change.0, STEADY_STEPS);
        self.0.iter().filter(is_steady).count() >= CHANGES_OF_A_LOAD
    }

    /// The steady bytes that have changed by so much, with their new values.
    pub fn steady_by(&self, by: i8, play: &Explorer) -> Vec<HeldByte> {
        let has_changed = |&(address, [old, new]): &Change| {
            (old.checked_add_signed(by) == Some(new) && play.is_steady(address, STEADY_STEPS))
                .then_some((address, new))
        };
        self.0.iter().filter_map(has_changed).collect()
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) enum Answer {
    #[default]
    NoControl,
    Watch(Routine, Vec<Polled>),
    Twitch(Vec<RamWrite>),
    Observe(Vec<Effect>),
    Follow(RamWrite, Sequel),
}

impl Poke {
    pub fn most_frames(&self, script: &Inputs) -> u32 {
        let branches = |writes: &[RamWrite], frames| {
            let starts = writes.chunk_by(|a, b| a.frame == b.frame).count();
            (writes.len() + starts) as u32 * frames
        };
        script.frames()
            + match self {
                Self::Watch => 1 + CONTROL_FRAMES,
                Self::Twitch(writes) => branches(writes, LOOP_FRAMES),
                Self::Observe(_, writes) => branches(writes, OBSERVED_FRAMES),
                Self::Follow(..) => {
                    OBSERVED_FRAMES
                        + MOST_STRIDES * STRIDE_FRAMES
                        + MOST_STRIDES.div_ceil(STRIDES_PER_TEST) * CONTROL_FRAMES
                }
            }
    }

    pub fn run(&self, script: &Inputs, rig: &mut Rig) -> Result<Answer, ConsoleError> {
        Ok(match self {
            Self::Watch => watch(script, rig)?,
            Self::Twitch(writes) => {
                let play = |rig: &mut Rig, ahead: &Inputs| {
                    rig.play(&ahead.slice(0..LOOP_FRAMES), Output::NONE);
                    Some(false)
                };
                let (mut effects, mut seen) = (branch(script, writes, rig, play)?, HashSet::new());
                effects.retain(|effect| {
                    let changed = Vec::from_iter(effect.changes.0.iter().map(|change| change.0));
                    !changed.is_empty() && seen.insert((effect.write.address, changed))
                });
                Answer::Twitch(effects.iter().map(|effect| effect.write).collect())
            }
            Self::Observe(routine, writes) => {
                let play = |rig: &mut Rig, ahead: &Inputs| {
                    let half = OBSERVED_FRAMES / 2;
                    let ran = routine.runs_throughout(&ahead.slice(0..half), rig);
                    let halfway = rig.ram().to_vec();
                    let runs = routine.runs_after(&ahead.slice(half..OBSERVED_FRAMES), rig);
                    (halfway != rig.ram()).then_some(!(ran && runs))
                };
                Answer::Observe(branch(script, writes, rig, play)?)
            }
            Self::Follow(routine, write) => {
                Answer::Follow(*write, follow(script, routine, *write, rig)?)
            }
        })
    }
}

impl Routine {
    /// Plays `inputs`, and tells whether all of that is ordinary play. A room may load in a few frames.
    fn runs_throughout(&self, inputs: &Inputs, rig: &mut Rig) -> bool {
        let starts = (0..inputs.frames()).step_by(LOOP_FRAMES as usize);
        let runs = |start| self.runs_after(&inputs.slice(start..start + LOOP_FRAMES), rig);
        starts.map(runs).filter(|runs| !runs).count() == 0
    }

    /// Plays `inputs`, and tells whether their last frames are ordinary play.
    fn runs_after(&self, inputs: &Inputs, rig: &mut Rig) -> bool {
        let (end, mut read) = (inputs.frames(), BTreeSet::new());
        rig.play(&inputs.slice(0..end - LOOP_FRAMES), Output::NONE);
        for input in inputs.slice(end - LOOP_FRAMES..end).iter() {
            read.extend(direct_reads(&rig.step_noting_accesses(&input)));
        }
        read.intersection(&self.reads).count() as f32 >= ROUTINE_SHARE * self.reads.len() as f32
    }
}

fn direct_reads(accesses: &[(u32, Access)]) -> impl Iterator<Item = u32> + '_ {
    let direct =
        |&(address, access): &(u32, Access)| (access == Access::DirectRead).then_some(address);
    accesses.iter().filter_map(direct)
}

fn watch(script: &Inputs, rig: &mut Rig) -> Result<Answer, ConsoleError> {
    let (mut polled, mut loops) = (BTreeMap::<u32, Polled>::new(), Vec::<BTreeSet<u32>>::new());
    for (frame, input) in (0..).zip(script.iter()) {
        let before = rig.ram().to_vec();
        let accesses = rig.step_noting_accesses(&input);
        loops.resize_with((frame / LOOP_FRAMES) as usize + 1, BTreeSet::new);
        loops[(frame / LOOP_FRAMES) as usize].extend(direct_reads(&accesses));
        for (address, access) in accesses
            .into_iter()
            .filter(|(_, how)| *how != Access::Write)
        {
            let value = before[address as usize];
            let write = RamWrite {
                frame,
                address,
                value,
            };
            let known = polled.entry(address).or_insert(Polled {
                write,
                is_direct: false,
                changes: false,
            });
            known.is_direct |= access == Access::DirectRead;
            if !known.changes && rig.ram()[address as usize] != value {
                (known.write, known.changes) = (write, true);
            }
        }
    }
    loops.truncate((script.frames() / LOOP_FRAMES) as usize);
    let reads = loops
        .into_iter()
        .reduce(|all, one| &all & &one)
        .unwrap_or_default();
    let look = rig.look_after(&rest(1));
    Ok(match rig.has_control()? {
        true => Answer::Watch(Routine { reads, look }, polled.into_values().collect()),
        false => Answer::NoControl,
    })
}

/// Plays on from each write's frame, with the write and without. `writes` are in order of frame,
/// and `play` tells whether play was interrupted, unless the game has hung.
fn branch(
    script: &Inputs,
    writes: &[RamWrite],
    rig: &mut Rig,
    play: impl Fn(&mut Rig, &Inputs) -> Option<bool>,
) -> Result<Vec<Effect>, ConsoleError> {
    let (mut effects, mut frame) = (Vec::new(), 0);
    for writes in writes.chunk_by(|a, b| a.frame == b.frame) {
        rig.play(&script.slice(frame..writes[0].frame), Output::NONE);
        frame = writes[0].frame;
        let ahead = ahead_of(frame, script);
        let state = rig.console.save_state();
        let stops_anyway = play(rig, &ahead) != Some(false);
        let unaltered = rig.ram().to_vec();
        for &write in writes {
            rig.console.load_state(&state)?;
            rig.write((write.address, write.value));
            effects.extend(play(rig, &ahead).map(|stops| Effect {
                write,
                interrupts: stops && !stops_anyway,
                changes: Changes::beside(write, &unaltered, rig.ram()),
            }));
        }
        rig.console.load_state(&state)?;
    }
    Ok(effects)
}

fn follow(
    script: &Inputs,
    routine: &Routine,
    write: RamWrite,
    rig: &mut Rig,
) -> Result<Sequel, ConsoleError> {
    let (mut sequel, before) = (Sequel::default(), rig.ram().to_vec());
    sequel.inputs = script.slice(0..write.frame);
    rig.play(&sequel.inputs, Output::NONE);
    rig.write((write.address, write.value));
    let ahead = ahead_of(write.frame, script).slice(0..OBSERVED_FRAMES / 2);
    sequel.was_interrupted = !routine.runs_throughout(&ahead, rig);
    sequel.inputs.push_write(write.address, write.value);
    sequel.inputs.extend(&ahead);
    let (mut strides_stopped, mut next_test, mut glitches) = (0, 0, 0);
    let mut lacks_control = false;
    for stride in 1..=MOST_STRIDES {
        let is_nudged = strides_stopped > 0 && strides_stopped % STRIDES_PER_NUDGE == 0;
        let nudge = NUDGES[(strides_stopped / STRIDES_PER_NUDGE) as usize % NUDGES.len()];
        let inputs = if is_nudged {
            tap(nudge, STRIDE_FRAMES - 1)
        } else {
            rest(STRIDE_FRAMES - 1)
        };
        let ram = rig.ram().to_vec();
        let midway = rig.look_after(&inputs.slice(0..STRIDE_FRAMES / 2));
        let runs = routine.runs_after(&inputs.slice(STRIDE_FRAMES / 2..STRIDE_FRAMES), rig);
        sequel.look = rig.look_after(&rest(1));
        sequel.inputs.extend(&inputs);
        sequel.inputs.extend(&rest(1));
        let is_blank = sequel.look.edges().is_blank();
        sequel.was_blank |= [&midway, &sequel.look]
            .iter()
            .any(|look| look.is_faded(&routine.look));
        sequel.was_interrupted |= !runs || is_blank;
        strides_stopped = if runs && !lacks_control {
            0
        } else {
            strides_stopped + 1
        };
        let has_hung = is_nudged && ram == rig.ram() && strides_stopped >= 2 * STRIDES_PER_NUDGE;
        let is_due = sequel.was_interrupted || stride >= PATIENT_STRIDES;
        if runs && !is_blank && is_due && stride >= next_test {
            let is_glitched = sequel.look.is_glitched(&routine.look);
            glitches += u32::from(is_glitched);
            sequel.is_play = !is_glitched && rig.has_control()?;
            lacks_control = !is_glitched && !sequel.is_play;
            sequel.was_interrupted |= lacks_control;
            next_test = stride + STRIDES_PER_TEST;
        }
        if sequel.is_play || has_hung || glitches >= TESTS_OF_A_GLITCH {
            break;
        }
    }
    sequel.changes = Changes::beside(write, &before, rig.ram());
    sequel.is_lasting = rig.ram()[write.address as usize] == write.value;
    Ok(sequel)
}

/// The rest of the script, and then nothing for long enough to observe.
fn ahead_of(frame: u32, script: &Inputs) -> Inputs {
    let mut ahead = script.slice(frame..script.frames());
    ahead.extend(&rest(OBSERVED_FRAMES));
    ahead
}
