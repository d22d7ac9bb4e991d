//! What an edge can test besides the game's variables and bytes.

use image::RgbImage;
use moments_console::Buttons;
use moments_lab::{FrameMotion, Object, Tracker};
use moments_tree::Variable;

/// A sensor's raw value counts in this part of one.
pub(crate) const UNIT: i64 = 1 << 16;
/// The distance to an object that is not there.
const FAR: f32 = 1000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sensor {
    Time,
    Frames,
    Done,
    Chance,
    Still,
    Change,
    Objects,
    HasPlayer,
    Scroll(usize),
    /// Of the player, of the nearest other object, or of the next.
    Object(usize, Quantity),
    /// How much the game's variable of this index has risen in this state.
    Gain(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quantity {
    X,
    Y,
    Dx,
    Dy,
    Distance,
}

/// How much of each frame a bot needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    #[default]
    Memory,
    Pictures,
    Objects,
}

impl Sensor {
    pub fn need(self) -> Need {
        match self {
            Self::Time | Self::Frames | Self::Done | Self::Chance | Self::Gain(_) => Need::Memory,
            Self::Still | Self::Change => Need::Pictures,
            Self::Objects | Self::HasPlayer | Self::Scroll(_) | Self::Object(..) => Need::Objects,
        }
    }
}

fn sensors(variables: &[Variable]) -> Vec<(String, Sensor)> {
    use Quantity::{Distance, Dx, Dy, X, Y};
    let plain = [
        ("time", Sensor::Time),
        ("frames", Sensor::Frames),
        ("done", Sensor::Done),
        ("chance", Sensor::Chance),
        ("still", Sensor::Still),
        ("change", Sensor::Change),
        ("objects", Sensor::Objects),
        ("player", Sensor::HasPlayer),
        ("scroll.x", Sensor::Scroll(0)),
        ("scroll.y", Sensor::Scroll(1)),
    ];
    let mut all = Vec::from(plain.map(|(name, sensor)| (name.to_owned(), sensor)));
    let quantities = [
        ("x", X),
        ("y", Y),
        ("dx", Dx),
        ("dy", Dy),
        ("distance", Distance),
    ];
    for (rank, object) in ["player", "near", "next"].into_iter().enumerate() {
        let own = quantities
            .iter()
            .filter(|(_, quantity)| rank > 0 || *quantity != Distance);
        all.extend(
            own.map(|(name, quantity)| {
                (format!("{object}.{name}"), Sensor::Object(rank, *quantity))
            }),
        );
    }
    let gain = |(place, of): (usize, &Variable)| (format!("gain.{}", of.name), Sensor::Gain(place));
    all.extend(variables.iter().enumerate().map(gain));
    all.retain(|(name, sensor)| {
        *sensor == Sensor::Time || variables.iter().all(|of| of.name != *name)
    });
    all
}

/// The game's variables and then the sensors, as a filter is bound to them, and those sensors.
///
/// A variable keeps its name against a sensor, except that `time` is always the sensor.
pub(crate) fn columns(variables: &[Variable]) -> (Vec<Variable>, Vec<Sensor>) {
    let mut columns = variables.to_vec();
    (columns.iter_mut().filter(|of| of.name == "time")).for_each(|of| of.name = "game.time".into());
    let (names, sensors): (Vec<_>, _) = sensors(&columns).into_iter().unzip();
    // No address of RAM lies within one, and whole frames must compare exactly.
    let column = |name| Variable {
        scale: 1.0 / UNIT as f64,
        ..Variable::new(name, u32::MAX)
    };
    columns.extend(names.into_iter().map(column));
    (columns, sensors)
}

/// What the pictures have shown since a team began.
#[derive(Default)]
pub(crate) struct Sight {
    last: Option<RgbImage>,
    /// For how many frames the picture has stayed the same.
    pub still: u32,
    /// The percentage of its pixels that the last frame changed.
    pub change: f32,
    tracker: Tracker,
    pub motion: FrameMotion,
}

impl Sight {
    /// Takes a frame, with the buttons that were held in it.
    pub fn see(&mut self, picture: RgbImage, held: Buttons, need: Need) {
        let changed = match self
            .last
            .as_ref()
            .filter(|last| last.dimensions() == picture.dimensions())
        {
            Some(last) => last
                .pixels()
                .zip(picture.pixels())
                .filter(|(a, b)| a != b)
                .count(),
            None => picture.pixels().len(),
        };
        self.still = if changed == 0 {
            self.still.saturating_add(1)
        } else {
            0
        };
        self.change = 100.0 * changed as f32 / picture.pixels().len().max(1) as f32;
        if need == Need::Objects {
            self.motion = self.tracker.see(&picture, held);
        }
        self.last = Some(picture);
    }

    pub fn player(&self) -> Option<&Object> {
        self.motion.objects.first().filter(|first| first.player)
    }

    /// The player's position is on the screen. That of another object is from the player, or from
    /// the middle of the screen while no player is known.
    pub fn measure(&self, rank: usize, quantity: Quantity) -> f32 {
        let centre = |of: &Object| [of.x + of.width / 2, of.y + of.height / 2].map(|at| at as f32);
        let middle = (self.last.as_ref()).map_or([0; 2], |of| [of.width() / 2, of.height() / 2]);
        let origin = self.player().map_or(middle.map(|at| at as f32), centre);
        let offset = |of: &Object| [0, 1].map(|axis| centre(of)[axis] - origin[axis]);
        let distance = |of: &Object| {
            offset(of)
                .iter()
                .map(|along| along * along)
                .sum::<f32>()
                .sqrt()
        };
        let mut others = Vec::from_iter(self.motion.objects.iter().filter(|of| !of.player));
        others.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let (object, position) = match rank.checked_sub(1) {
            None => (self.player(), origin),
            Some(rank) => (
                others.get(rank).copied(),
                others.get(rank).map_or([0.0; 2], |of| offset(of)),
            ),
        };
        match quantity {
            Quantity::X => position[0],
            Quantity::Y => position[1],
            Quantity::Dx => object.map_or(0.0, |of| of.dx),
            Quantity::Dy => object.map_or(0.0, |of| of.dy),
            Quantity::Distance => object.map_or(FAR, distance),
        }
    }
}
