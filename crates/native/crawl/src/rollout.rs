//! The unit of work: return to a moment, play, and look.

use moments_bot::Team;
use moments_console::{Console, Input, Inputs, Output};
use moments_library::Snapshot;
use moments_tree::MomentNumber;
use serde::{Deserialize, Serialize};

use crate::coarse::CoarsePicture;
use crate::rng::SeededRng;
use crate::states::PagedState;
use crate::waypoints::Waypoint;

/// The crawler looks at the console this often: every half second.
pub(crate) const STEP_FRAMES: u32 = 30;

/// Where a rollout begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Start {
    At(MomentNumber),
    /// Where the last one ended, whether or not that was kept. Only for a round's first.
    Onward,
    /// Only for a strategy that uses waypoints.
    From(Waypoint),
}

/// What is played from there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum RolloutKind {
    /// Stretches of play, with a look after each.
    Play(Vec<Inputs>),
    /// The strategy's own experiment, which leaves no moments.
    Probe { frames: u32 },
    /// The same, with the strategy's own description of it. It may end in fewer frames.
    Trial { frames: u32, plan: Vec<u8> },
    /// The strategy's bot of this index plays for stretches of so many frames, with a look after each.
    Bot {
        bot: usize,
        seed: u64,
        steps: Vec<u32>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rollout {
    pub start: Start,
    pub kind: RolloutKind,
}

impl Rollout {
    /// Plays `inputs`, looking every half second and at the end.
    pub fn play(start: Start, inputs: &Inputs) -> Self {
        Self {
            start,
            kind: RolloutKind::Play(steps(inputs)),
        }
    }

    pub fn frames(&self) -> u64 {
        match &self.kind {
            RolloutKind::Play(steps) => steps.iter().map(|step| u64::from(step.frames())).sum(),
            RolloutKind::Bot { steps, .. } => steps.iter().copied().map(u64::from).sum(),
            RolloutKind::Probe { frames } | RolloutKind::Trial { frames, .. } => u64::from(*frames),
        }
    }
}

/// Cuts play into half seconds. The last piece may be shorter.
pub(crate) fn steps(inputs: &Inputs) -> Vec<Inputs> {
    let (mut steps, mut writes) = (Vec::<Inputs>::new(), inputs.writes().iter().peekable());
    for (frame, input) in (0u32..).zip(inputs.iter()) {
        if frame.is_multiple_of(STEP_FRAMES) {
            steps.push(Inputs::new());
        }
        let step = &mut steps[(frame / STEP_FRAMES) as usize];
        while let Some(write) = writes.next_if(|write| write.frame == frame) {
            step.push_write(write.address, write.value);
        }
        step.push(input, 1);
    }
    steps
}

/// Cuts whole half seconds into as many pieces, with the first shorter or longer by up to half and
/// the last making up for it. Play that passes through an animation again then sees other frames.
pub(crate) fn staggered_steps(inputs: &Inputs, rng: &mut SeededRng) -> Vec<Inputs> {
    let first = rng.within(STEP_FRAMES / 2 + 1..=STEP_FRAMES * 3 / 2 - 1);
    let count = inputs.frames().div_ceil(STEP_FRAMES);
    let cut = |step: u32| match step {
        0 => 0,
        _ if step == count => inputs.frames(),
        _ => first + (step - 1) * STEP_FRAMES,
    };
    (0..count)
        .map(|step| inputs.slice(cut(step)..cut(step + 1)))
        .collect()
}

/// One input for some frames.
pub(crate) fn hold(input: Input, frames: u32) -> Inputs {
    let mut inputs = Inputs::new();
    inputs.push(input, frames);
    inputs
}

/// An offset into work RAM, and the byte that it is held at.
pub(crate) type HeldByte = (u32, u8);

/// Plays `inputs`, putting held bytes back before each frame. Gives the play with those writes.
pub(crate) fn play_holding(
    console: &mut dyn Console,
    inputs: &Inputs,
    held: &[HeldByte],
    last: Output,
) -> Inputs {
    if held.is_empty() {
        inputs.play(console, last);
        return inputs.clone();
    }
    let (mut played, frames) = (Inputs::new(), inputs.frames());
    for frame in 0..frames {
        let mut one = Inputs::new();
        for &(address, value) in held {
            if console.work_ram().get(address as usize) != Some(&value) {
                one.push_write(address, value);
            }
        }
        one.extend(&inputs.slice(frame..frame + 1));
        one.play(
            console,
            if frame + 1 == frames {
                last
            } else {
                Output::NONE
            },
        );
        played.extend(&one);
    }
    played
}

/// Lets a team play for some frames, of which the last is drawn. Gives that play.
pub(crate) fn play_team(
    console: &mut dyn Console,
    team: &mut Team,
    frames: u32,
    held: &[HeldByte],
) -> Inputs {
    let mut played = Inputs::new();
    for frame in 1..=frames {
        let output = if frame == frames || team.needs_pictures() {
            Output::PICTURE
        } else {
            Output::NONE
        };
        let input = team.press(console.work_ram());
        played.extend(&play_holding(console, &hold(input, 1), held, output));
        if team.needs_pictures() {
            team.see(console.picture());
        }
    }
    played
}

/// The console after a step.
pub(crate) struct Observation {
    /// The step as it was played.
    pub inputs: Inputs,
    /// Without its saved state, which is `state`.
    pub snapshot: Snapshot,
    pub state: PagedState,
    pub coarse: CoarsePicture,
    /// Where the strategy locates it, if it has a space.
    pub point: Vec<f32>,
}
