//! The experiments of an inquiry, each of which plays an entrance.

use std::collections::BTreeMap;

use moments_console::{Access, Buttons, ConsoleError, Inputs, Output};
use serde::{Deserialize, Serialize};

use super::look::Look;
use super::rig::{CONTROL_FRAMES, Rig, rest, tap};
use crate::rollout::HeldByte;

/// A level's number is below this.
const LEVEL_LIMIT: u8 = 0x50;
/// It changes this often at most while the level is loaded.
const MOST_CHANGES: u8 = 2;
/// Bytes this near the stack pointer are passing copies of a variable.
const STACK_BYTES: usize = 128;
/// A level may open with a title or a story, or take long to load. Each of these is tapped in turn,
/// and so many frames pass.
const NUDGES: [Buttons; 8] = {
    let (wait, start) = (Buttons::empty(), Buttons::START);
    [wait, wait, start, wait, Buttons::A, wait, start, wait]
};
const NUDGE_FRAMES: u32 = 74;
/// A write is dormant if it changes less than this share of the picture in so many frames, as a
/// number in the status bar does.
const DORMANT_SHARE: f32 = 0.01;
const SIEVE_FRAMES: u32 = 8;

#[derive(Serialize, Deserialize)]
pub(super) enum Trial {
    /// Which bytes does it read, and where does it lead?
    Survey,
    /// Which of these writes do nothing once the level is loaded? A camera or a palette shows at
    /// once, and a byte that play works out is put back.
    Sieve(Vec<HeldByte>),
    /// Where does it lead with these bytes held?
    Glance(Vec<HeldByte>),
    /// The same, and can the player go on from there?
    Visit(HeldByte),
}

/// A byte that is read while the scene changes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Read {
    pub address: u32,
    /// At the last read.
    pub value: u8,
    /// An instruction names its address.
    pub is_direct: bool,
    /// The frame of the last write before that read, counted from 1.
    pub written_at: u32,
    /// Its last change was to one higher.
    pub has_risen: bool,
    changes: u8,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Findings {
    pub look: Look,
    /// The directions change the picture.
    pub has_control: bool,
    /// Start leads back to where a survey began, so it only opens or closes a pause screen.
    pub is_pause: bool,
    /// The play up to the look, with its writes.
    pub inputs: Inputs,
    pub reads: Vec<Read>,
    /// What passes the sieve.
    pub dormant: Vec<HeldByte>,
    #[serde(with = "serde_bytes")]
    pub ram: Vec<u8>,
}

impl Trial {
    pub fn most_frames(&self, entrance: &Inputs) -> u32 {
        let arrival = 1 + CONTROL_FRAMES + NUDGES.len() as u32 * (NUDGE_FRAMES + CONTROL_FRAMES);
        entrance.frames()
            + match self {
                Self::Sieve(writes) => (1 + writes.len() as u32) * SIEVE_FRAMES,
                Self::Glance(_) => 1,
                Self::Survey => entrance.frames() + 1 + 2 * arrival + NUDGE_FRAMES,
                Self::Visit(_) => arrival,
            }
    }

    pub fn run(&self, entrance: &Inputs, rig: &mut Rig) -> Result<Findings, ConsoleError> {
        let mut findings = Findings::default();
        match self {
            Self::Survey => {
                let before = rig.aside(|rig| rig.look_after(&rest(1)))?;
                findings.inputs = entrance.clone();
                rig.aside(|rig| {
                    rig.play(entrance, Output::NONE);
                    findings.arrive(rig)
                })??;
                if !findings.has_control {
                    return Ok(findings);
                }
                findings.reads = reads_of(rig, &findings.inputs);
                findings.is_pause = !findings.look.is_among([&before])
                    && rig
                        .look_after(&tap(Buttons::START, NUDGE_FRAMES))
                        .is_among([&before]);
            }
            Self::Sieve(writes) => {
                rig.play(entrance, Output::NONE);
                findings.dormant = dormant(rig, writes)?;
            }
            Self::Glance(held) => {
                rig.play_holding(entrance, held);
                findings.look = rig.look_after(&rest(1));
            }
            Self::Visit(held) => {
                findings.inputs = rig.play_holding(entrance, &[*held]);
                findings.arrive(rig)?;
            }
        }
        Ok(findings)
    }
}

impl Findings {
    /// Goes on until the player has control, or no nudge is left.
    fn arrive(&mut self, rig: &mut Rig) -> Result<(), ConsoleError> {
        let nudges = NUDGES.map(|buttons| tap(buttons, NUDGE_FRAMES));
        for more in [rest(1)].into_iter().chain(nudges) {
            self.look = rig.look_after(&more);
            self.inputs.extend(&more);
            self.has_control = rig.has_control()?;
            if self.has_control {
                break;
            }
        }
        self.ram = rig.ram().into();
        Ok(())
    }
}

fn dormant(rig: &mut Rig, writes: &[HeldByte]) -> Result<Vec<HeldByte>, ConsoleError> {
    let (state, mut dormant) = (rig.console.save_state(), Vec::new());
    rig.play(&rest(SIEVE_FRAMES), Output::PICTURE);
    let unaltered = rig.console.picture();
    for &(address, value) in writes {
        rig.console.load_state(&state)?;
        rig.write((address, value));
        rig.play(&rest(SIEVE_FRAMES), Output::PICTURE);
        let picture = rig.console.picture();
        let changed = picture
            .pixels()
            .zip(unaltered.pixels())
            .filter(|(a, b)| a != b);
        let share = changed.count() as f32 / picture.pixels().len() as f32;
        if share < DORMANT_SHARE && rig.ram()[address as usize] == value {
            dormant.push((address, value));
        }
    }
    Ok(dormant)
}

/// The small, steady bytes that the play reads, in order of address.
fn reads_of(rig: &mut Rig, inputs: &Inputs) -> Vec<Read> {
    let (mut reads, mut before) = (BTreeMap::<u32, Read>::new(), Vec::new());
    let mut written_at = vec![0; rig.ram().len()];
    for (frame, input) in (0..).zip(inputs.iter()) {
        for write in inputs.writes().iter().filter(|write| write.frame == frame) {
            rig.write((write.address, write.value));
        }
        rig.ram().clone_into(&mut before);
        for (address, access) in rig.step_noting_accesses(&input) {
            let (value, written_at) = (before[address as usize], &mut written_at[address as usize]);
            if access == Access::Write {
                *written_at = frame + 1;
                continue;
            }
            let last = reads.get(&address);
            let read = Read {
                address,
                value,
                is_direct: access == Access::DirectRead || last.is_some_and(|last| last.is_direct),
                written_at: *written_at,
                has_risen: last.is_some_and(|last| match value.wrapping_sub(last.value) {
                    0 => last.has_risen,
                    rise => rise == 1,
                }),
                changes: last.map_or(0, |last| {
                    last.changes.saturating_add((last.value != value).into())
                }),
            };
            reads.insert(address, read);
        }
    }
    let is_steady = |read: &Read| read.value < LEVEL_LIMIT && read.changes <= MOST_CHANGES;
    let stack = rig.console.stack_pointer();
    let is_on_stack =
        |read: &Read| stack.is_some_and(|top| top.abs_diff(read.address as usize) < STACK_BYTES);
    let reads = reads.into_values().filter(is_steady);
    reads.filter(|read| !is_on_stack(read)).collect()
}
