//! What did the seconds around a moment look and sound like?
//!
//! [`Reach::frames`] says which frames a clip has, and [`sequel`] how play went on after a moment. A
//! [`Camera`] takes the frames from a replay, and a [`Gif`] makes an animated picture of them.

mod gif;

use std::ops::Range;

pub use gif::Gif;
use image::{RgbImage, imageops};
use moments_console::{Input, Inputs, Output};
use moments_replay::{Replay, ReplayError, Script};
use moments_tree::{MomentNumber, MomentTree};

/// How far a clip goes on each side of its state, in seconds.
#[derive(Clone, Copy)]
pub struct Reach {
    /// It is cut short at power-on.
    pub before: f64,
    /// Where no play is recorded, no button is held.
    pub after: f64,
}

impl Reach {
    /// The most on either side.
    pub const MAX_SECONDS: f64 = 30.0;

    /// Where a replay stands before each of the clip's frames. The state's own picture is among them.
    pub fn frames(self, frame: u32, frame_rate: f64) -> Range<u32> {
        let count = |seconds: f64| (seconds.min(Self::MAX_SECONDS) * frame_rate).round() as u32;
        let start = frame.saturating_sub(count(self.before).max(1));
        start..frame.saturating_add(count(self.after)).max(start + 1)
    }
}

/// The descendant of a moment whose play goes on furthest toward frame `end` with no write to RAM.
pub fn sequel(tree: &MomentTree, number: MomentNumber, end: u32) -> MomentNumber {
    let mut follows = vec![false; tree.moments().len()];
    let mut best = (0, number);
    for (later, moment) in tree.numbers().zip(tree.moments()).skip(number.index()) {
        let goes_on = moment.parent.is_some_and(|parent| follows[parent.index()])
            && !moment.inputs.writes_within(moment.inputs.frames());
        follows[later.index()] = later == number || goes_on;
        if follows[later.index()] && moment.frame.min(end) > best.0 {
            best = (moment.frame.min(end), later);
        }
    }
    best.1
}

/// Lets a script run until frame `end`, with no button held.
pub fn pad(script: &mut Script, end: u32) {
    if let Some(frames @ 1..) = end.checked_sub(script.end()) {
        let mut rest = Inputs::new();
        rest.push(Input::default(), frames);
        script.extend(&rest);
    }
}

/// Takes frames of one size, though a game may change its resolution.
#[derive(Default)]
pub struct Camera {
    size: Option<(u32, u32)>,
    /// The sound so far: left and right in turn.
    pub sound: Vec<i16>,
}

impl Camera {
    /// Plays the script's next frame, and gives its picture.
    pub fn take(&mut self, replay: &mut Replay, script: &Script) -> Result<RgbImage, ReplayError> {
        replay.step(
            script,
            Output {
                picture: true,
                sound: true,
            },
        )?;
        self.sound.extend_from_slice(replay.console().sound());
        let picture = replay.picture();
        let (width, height) = *self.size.get_or_insert(picture.dimensions());
        Ok(match picture.dimensions() == (width, height) {
            true => picture,
            false => imageops::resize(&picture, width, height, imageops::Nearest),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clip_stops_at_power_on_and_is_never_empty() {
        let frames = |before, after, frame| Reach { before, after }.frames(frame, 60.0);
        assert_eq!(frames(2.0, 0.5, 1000), 880..1030);
        assert_eq!(frames(2.0, 0.5, 50), 0..80);
        assert_eq!([frames(0.0, 0.0, 50), frames(0.0, 0.0, 0)], [49..50, 0..1]);
    }
}
