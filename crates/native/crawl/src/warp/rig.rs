//! A console that a trial plays on, which counts the frames.

use moments_console::{Access, Buttons, Console, ConsoleError, Input, Inputs, Output};

use super::look::Look;
use crate::rollout::{HeldByte, hold, play_holding};

/// Control is tested by holding each of these for so many frames.
const PUSHES: [Buttons; 2] = [
    Buttons::RIGHT.union(Buttons::DOWN),
    Buttons::LEFT.union(Buttons::UP),
];
const PUSH_FRAMES: u32 = 16;
pub(super) const CONTROL_FRAMES: u32 = PUSHES.len() as u32 * PUSH_FRAMES;
const TAP_FRAMES: u32 = 4;

pub(super) struct Rig<'a> {
    pub console: &'a mut dyn Console,
    /// What is held beside a direction to test control, in a game where directions alone do nothing.
    pub actions: Buttons,
    pub frames: u32,
}

pub(super) fn rest(frames: u32) -> Inputs {
    hold(Input::default(), frames)
}

/// A short press, and then nothing until so many frames have passed.
pub(super) fn tap(buttons: Buttons, frames: u32) -> Inputs {
    let mut inputs = hold(Input::pad(buttons), TAP_FRAMES);
    inputs.extend(&rest(frames - TAP_FRAMES));
    inputs
}

impl Rig<'_> {
    pub fn ram(&self) -> &[u8] {
        self.console.work_ram()
    }

    pub fn write(&mut self, (address, value): HeldByte) {
        self.console.work_ram_mut()[address as usize] = value;
    }

    pub fn play(&mut self, inputs: &Inputs, last: Output) {
        self.frames += inputs.frames();
        inputs.play(self.console, last);
    }

    /// Gives the play with its writes.
    pub fn play_holding(&mut self, inputs: &Inputs, held: &[HeldByte]) -> Inputs {
        self.frames += inputs.frames();
        play_holding(self.console, inputs, held, Output::NONE)
    }

    pub fn step_noting_accesses(&mut self, input: &Input) -> Vec<(u32, Access)> {
        self.frames += 1;
        self.console.step_noting_accesses(input)
    }

    pub fn look_after(&mut self, inputs: &Inputs) -> Look {
        self.play(inputs, Output::PICTURE);
        Look::of(&self.console.picture())
    }

    /// Runs an experiment, and then puts the console back as it was.
    pub fn aside<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> Result<T, ConsoleError> {
        let state = self.console.save_state();
        let result = run(self);
        self.console.load_state(&state)?;
        Ok(result)
    }

    /// Whether the directions change the picture.
    pub fn has_control(&mut self) -> Result<bool, ConsoleError> {
        let [one, other] = [PUSHES[0] | self.actions, PUSHES[1]].map(|buttons| {
            self.aside(|rig| {
                rig.play(&hold(Input::pad(buttons), PUSH_FRAMES), Output::PICTURE);
                rig.console.picture()
            })
        });
        Ok(one? != other?)
    }
}
