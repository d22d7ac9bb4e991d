//! One bot's play from one starting moment, and what is measured of it.

use std::sync::Arc;

use image::RgbImage;
use moments_console::{Buttons, Console, Output, Setup};
use moments_tree::Variable;

use crate::program::Program;
use crate::statistics::Statistics;
use crate::team::Team;

/// A player who moves further in one frame has gone through a door.
const LONGEST_MOVE: f32 = 24.0;
/// The picture is looked at once in so many frames.
const LOOK_FRAMES: u32 = 30;
/// A view is the brightness of so many squares across and down.
const SQUARES: usize = 8;
/// It is another place if a quarter of them differ by more than this.
const OTHER_BRIGHTNESS: u8 = 12;

type View = [u8; SQUARES * SQUARES];

/// The profile's `x` and `y` say where the player is, and otherwise the moving objects do. Its
/// `health`, or else its `lives`, says how the player fares.
pub struct Trial {
    team: Team,
    position: Option<[Variable; 2]>,
    /// With whether the player survives a fall of it.
    vitals: Option<(Variable, bool)>,
    frames: u32,
    held: Buttons,
    presses: u32,
    distance: f32,
    /// How far the player has come, rightwards and downwards.
    offset: [f32; 2],
    views: Vec<View>,
    damage: f32,
    died_at: Option<u32>,
}

impl Trial {
    /// How long a trial usually lasts: ten seconds.
    pub const FRAMES: u32 = 600;

    /// The trial of this number among a bot's.
    pub fn new(program: Arc<Program>, setup: &Setup, number: usize) -> Self {
        let named = |name: &str| program.variables.iter().find(|of| of.name == name).cloned();
        let position = named("x").zip(named("y")).map(Into::into);
        let vitals =
            (named("health").map(|of| (of, true))).or_else(|| named("lives").map(|of| (of, false)));
        let mut team = Team::new(&[program], setup, 0, number as u64);
        if position.is_none() {
            team.track_objects();
        }
        Self {
            team,
            position,
            vitals,
            frames: 0,
            held: Buttons::empty(),
            presses: 0,
            distance: 0.0,
            offset: [0.0; 2],
            views: Vec::new(),
            damage: 0.0,
            died_at: None,
        }
    }

    /// Plays one frame.
    pub fn step(&mut self, console: &mut dyn Console) {
        let (before, input) = (
            self.read(console.work_ram()),
            self.team.press(console.work_ram()),
        );
        let is_look = self.frames.is_multiple_of(LOOK_FRAMES);
        console.step(
            &input,
            if is_look || self.team.needs_pictures() {
                Output::PICTURE
            } else {
                Output::NONE
            },
        );
        if is_look {
            self.look(view(&console.picture()));
        }
        if self.team.needs_pictures() {
            self.team.see(console.picture());
        }
        self.frames += 1;
        self.presses += (input.pads[0] - self.held).bits().count_ones();
        self.held = input.pads[0];

        let [x, y, vital] = self.read(console.work_ram());
        let moved = match (&self.position, self.team.sight()) {
            (Some(_), _) => [x - before[0], y - before[1]],
            (None, sight) => sight
                .player()
                .map_or(sight.motion.scroll.map(|by| by as f32), |of| [of.dx, of.dy]),
        };
        let length = moved.iter().map(|by| by * by).sum::<f32>().sqrt();
        if length <= LONGEST_MOVE {
            self.distance += length;
            self.offset = [0, 1].map(|axis| self.offset[axis] + moved[axis]);
        }
        if let Some((_, is_survived)) = self.vitals.as_ref().filter(|_| vital < before[2]) {
            self.damage += before[2] - vital;
            self.died_at = self
                .died_at
                .or((vital <= 0.0 || !is_survived).then_some(self.frames));
        }
    }

    /// Of the frames so far.
    pub fn statistics(&self) -> Statistics {
        let of_vitals = |value: f32| self.vitals.as_ref().map(|_| value);
        Statistics([
            Some(self.distance),
            Some(self.offset[0]),
            Some(0.0 - self.offset[1]),
            Some(self.views.len() as f32),
            of_vitals(self.damage),
            of_vitals(self.died_at.unwrap_or(self.frames) as f32),
            Some(self.presses as f32),
        ])
    }

    /// The player's x and y, and the vitals.
    fn read(&self, ram: &[u8]) -> [f32; 3] {
        let [x, y] = [0, 1].map(|axis| self.position.as_ref().map(|position| &position[axis]));
        let value = |of: &Variable| of.value(of.read(ram).unwrap_or(0)) as f32;
        [x, y, self.vitals.as_ref().map(|of| &of.0)].map(|variable| variable.map_or(0.0, value))
    }

    fn look(&mut self, view: View) {
        let is_same = |known: &View| {
            let other = known
                .iter()
                .zip(view)
                .filter(|(a, b)| a.abs_diff(*b) > OTHER_BRIGHTNESS);
            other.count() < view.len() / 4
        };
        if !self.views.iter().any(is_same) {
            self.views.push(view);
        }
    }
}

fn view(picture: &RgbImage) -> View {
    let small = image::imageops::thumbnail(picture, SQUARES as u32, SQUARES as u32);
    std::array::from_fn(|at| {
        let pixel = small[((at % SQUARES) as u32, (at / SQUARES) as u32)];
        (pixel.0.map(u16::from).iter().sum::<u16>() / 3) as u8
    })
}
