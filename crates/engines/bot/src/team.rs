//! The interpreter. In each frame a bot takes at most one edge, so no bot can hang it.

use std::sync::Arc;

use image::RgbImage;
use moments_console::{Buttons, Input, Setup};
use moments_tree::Condition;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::program::{Bound, BoundState, Play, Program};
use crate::sensors::{Need, Sensor, Sight, UNIT};

/// A bot for each pad, from the first port on, as they play.
///
/// For each frame, call [`Self::press`] and play its input. If [`Self::needs_pictures`], draw that
/// frame and give it to [`Self::see`].
pub struct Team {
    players: Vec<Player>,
    sight: Sight,
    need: Need,
    seed: u64,
    frames: u32,
    last: Input,
}

struct Player {
    program: Arc<Program>,
    /// The buttons that its port has.
    buttons: Buttons,
    /// A state of each machine, outermost first. Empty before the first frame.
    active: Vec<Active>,
}

struct Active {
    state: usize,
    /// The frames that it has played.
    time: u32,
    /// The game's variables when it was entered.
    entered_with: Vec<f64>,
}

/// What the sensors read in one frame.
struct Readings<'a> {
    ram: &'a [u8],
    sight: &'a Sight,
    frames: u32,
    seed: u64,
}

impl Team {
    /// The same programs, seed and episode give the same play from the same state.
    pub fn new(programs: &[Arc<Program>], setup: &Setup, seed: u64, episode: u64) -> Self {
        let player = |(program, device): (&Arc<Program>, _)| Player {
            program: program.clone(),
            buttons: match moments_console::Device::pads(device) {
                0 => Buttons::empty(),
                _ => setup.platform.buttons(),
            },
            active: Vec::new(),
        };
        Self {
            players: programs.iter().zip(setup.ports).map(player).collect(),
            sight: Sight::default(),
            need: programs
                .iter()
                .map(|program| program.need)
                .max()
                .unwrap_or_default(),
            seed: xxh3_64_with_seed(&episode.to_le_bytes(), seed),
            frames: 0,
            last: Input::default(),
        }
    }

    /// Whether every frame must be drawn and seen.
    pub fn needs_pictures(&self) -> bool {
        self.need > Need::Memory
    }

    /// Has it follow moving objects, whether or not a bot asks for them.
    pub(crate) fn track_objects(&mut self) {
        self.need = Need::Objects;
    }

    pub(crate) fn sight(&self) -> &Sight {
        &self.sight
    }

    /// The input of the next frame, given work RAM before it.
    pub fn press(&mut self, ram: &[u8]) -> Input {
        for (port, player) in self.players.iter_mut().enumerate() {
            let seed = self.seed.wrapping_add(port as u64);
            self.last.pads[port] = player.press(&Readings {
                ram,
                sight: &self.sight,
                frames: self.frames,
                seed,
            });
        }
        self.frames = self.frames.saturating_add(1);
        self.last
    }

    /// Takes the picture of the frame that was just played.
    pub fn see(&mut self, picture: RgbImage) {
        self.sight.see(picture, self.last.pads[0], self.need);
    }

    /// The states in which the first pad's bot played the last frame, outermost first.
    pub fn active(&self) -> Vec<usize> {
        (self.players.iter().take(1))
            .flat_map(|player| player.active.iter().map(|of| of.state))
            .collect()
    }
}

impl Player {
    fn press(&mut self, readings: &Readings) -> Buttons {
        if self.active.is_empty() {
            self.enter(self.program.root.start, readings.ram);
        }
        if let Some((depth, next)) = self.edge_to_take(readings) {
            self.active.truncate(depth);
            self.enter(next, readings.ram);
        }
        let held = match (self.states().last(), self.active.last()) {
            (
                Some(BoundState {
                    play: Play::Holds(holds),
                    ..
                }),
                Some(active),
            ) => {
                let mut left = active.time % holds.iter().map(|hold| hold.1).sum::<u32>();
                let is_now = |(_, frames): &&(Buttons, u32)| {
                    left.checked_sub(*frames).map(|rest| left = rest).is_none()
                };
                holds
                    .iter()
                    .find(is_now)
                    .map_or(Buttons::empty(), |hold| hold.0)
            }
            _ => Buttons::empty(),
        };
        (self.active.iter_mut()).for_each(|active| active.time = active.time.saturating_add(1));
        held & self.buttons
    }

    /// The active states, outermost first.
    fn states(&self) -> impl Iterator<Item = &BoundState> {
        self.active.iter().scan(
            Some(&self.program.root),
            |machine: &mut Option<&Bound>, active| {
                let state = &(*machine)?.states[active.state];
                *machine = match &state.play {
                    Play::Machine(inner) => Some(inner),
                    Play::Holds(_) => None,
                };
                Some(state)
            },
        )
    }

    /// Enters a state of the innermost active machine, and the starts of the machines within it.
    fn enter(&mut self, state: usize, ram: &[u8]) {
        let values = self
            .program
            .variables
            .iter()
            .map(|of| of.value(of.read(ram).unwrap_or(0)));
        self.active.push(Active {
            state,
            time: 0,
            entered_with: values.collect(),
        });
        if let Some(BoundState {
            play: Play::Machine(inner),
            ..
        }) = self.states().last()
        {
            self.enter(inner.start, ram);
        }
    }

    /// The depth of the first edge that holds, and its next state. Outer edges come first.
    fn edge_to_take(&self, readings: &Readings) -> Option<(usize, usize)> {
        self.states().enumerate().find_map(|(depth, state)| {
            let holds = |place: usize, condition: &Condition| {
                condition.matches(
                    |column| match column.checked_sub(self.program.variables.len()) {
                        Some(at) if at < self.program.sensors.len() => {
                            (self.sense(self.program.sensors[at], depth, place, readings)
                                * UNIT as f64) as i64
                        }
                        _ => condition.variables()[column]
                            .read(readings.ram)
                            .unwrap_or(0),
                    },
                )
            };
            let mut exits = state.exits.iter().enumerate();
            let taken = exits.find(|(place, (condition, _))| {
                condition.as_ref().is_none_or(|of| holds(*place, of))
            });
            taken.map(|(_, (_, next))| (depth, *next))
        })
    }

    /// For the edge of this place among those of the active state at this depth.
    fn sense(&self, sensor: Sensor, depth: usize, edge: usize, readings: &Readings) -> f64 {
        let (active, sight) = (&self.active[depth], readings.sight);
        match sensor {
            Sensor::Time => active.time.into(),
            Sensor::Frames => readings.frames.into(),
            Sensor::Done => self.passes(depth).into(),
            Sensor::Chance => {
                let draw = [readings.frames, depth as u32, edge as u32].map(u32::to_le_bytes);
                (xxh3_64_with_seed(draw.as_flattened(), readings.seed) % UNIT as u64) as f64
                    / UNIT as f64
            }
            Sensor::Still => sight.still.into(),
            Sensor::Change => sight.change.into(),
            Sensor::Objects => sight.motion.objects.iter().filter(|of| !of.player).count() as f64,
            Sensor::HasPlayer => u8::from(sight.player().is_some()).into(),
            Sensor::Scroll(axis) => sight.motion.scroll[axis].into(),
            Sensor::Object(rank, quantity) => sight.measure(rank, quantity).into(),
            Sensor::Gain(place) => {
                let variable = &self.program.variables[place];
                variable.value(variable.read(readings.ram).unwrap_or(0))
                    - active.entered_with[place]
            }
        }
    }

    /// How often a state has played its holds. A machine is done once it is in a state that has no
    /// edge and is done itself.
    fn passes(&self, depth: usize) -> u32 {
        let mut states = self.states().skip(depth);
        match (states.next().map(|state| &state.play), states.next()) {
            (Some(Play::Holds(holds)), _) => {
                self.active[depth].time / holds.iter().map(|hold| hold.1).sum::<u32>()
            }
            (_, Some(inner)) if inner.exits.is_empty() => self.passes(depth + 1).min(1),
            _ => 0,
        }
    }
}
