//! The curves of a diagram's edges, and the places of their conditions.

use moments_bot::{Edge, Machine, NODE_SIZE};

type Point = [f32; 2];

/// How far the middle of an edge lies to its left, and how much further each parallel one does.
const BEND: f32 = 22.0;
const PARALLEL_BEND: f32 = 26.0;
/// How high the edge from a state to itself is.
const LOOP: f32 = 36.0;
/// The room between a box and an arrow.
const GAP: f32 = 3.0;
/// The largest box of a condition, as `bots.css` has it, and the width of a letter there.
const LABEL_SIZE: Point = [124.0, 26.0];
const LETTER: f32 = 7.8;
/// Where along its edge a condition may stand, and how far beside it, the best first.
const ALONG: [f32; 7] = [0.5, 0.38, 0.62, 0.27, 0.73, 0.16, 0.84];
const BESIDE: [f32; 4] = [0.0, 18.0, 36.0, 64.0];

#[derive(Clone, Default, PartialEq)]
pub struct Curve {
    /// For an SVG path.
    pub path: String,
    pub label: Point,
}

#[derive(Clone, Copy)]
struct Rectangle {
    centre: Point,
    size: Point,
}

impl Rectangle {
    fn overlap(&self, other: &Self) -> f32 {
        let along = |axis: usize| {
            (self.size[axis] + other.size[axis]) / 2.0
                - (self.centre[axis] - other.centre[axis]).abs()
        };
        along(0).max(0.0) * along(1).max(0.0)
    }

    /// Where the line from its centre toward a point leaves it.
    fn border(&self, toward: Point) -> Point {
        let reach =
            |axis: usize| (self.size[axis] / 2.0 + GAP) / (toward[axis] - self.centre[axis]).abs();
        let share = reach(0).min(reach(1)).min(1.0);
        [0, 1].map(|axis| self.centre[axis] + share * (toward[axis] - self.centre[axis]))
    }
}

/// A quadratic Bézier curve, with the direction in which it bends.
struct Arc {
    points: [Point; 3],
    outward: Point,
}

impl Arc {
    fn between(from: &Rectangle, to: &Rectangle, further: f32) -> Self {
        let along = [0, 1].map(|axis| to.centre[axis] - from.centre[axis]);
        let length = along[0].hypot(along[1]);
        if length < 1.0 {
            let [x, y] = [
                from.centre[0] + from.size[0] / 4.0,
                from.centre[1] - from.size[1] / 2.0 - GAP,
            ];
            let points = [
                [x - 18.0, y],
                [x, y - 2.0 * (LOOP + further)],
                [x + 18.0, y],
            ];
            return Self {
                points,
                outward: [0.0, -1.0],
            };
        }
        let outward = [along[1] / length, -along[0] / length];
        let control = [0, 1].map(|axis| {
            from.centre[axis] + along[axis] / 2.0 + 2.0 * (BEND + further) * outward[axis]
        });
        Self {
            points: [from.border(control), control, to.border(control)],
            outward,
        }
    }

    fn at(&self, share: f32, beside: f32) -> Point {
        let weights = [
            (1.0 - share).powi(2),
            2.0 * share * (1.0 - share),
            share.powi(2),
        ];
        [0, 1].map(|axis| {
            (0..3)
                .map(|at| weights[at] * self.points[at][axis])
                .sum::<f32>()
                + beside * self.outward[axis]
        })
    }
}

/// What stands on an edge.
pub fn condition(edge: &Edge) -> &str {
    Some(edge.when.trim())
        .filter(|when| !when.is_empty())
        .unwrap_or("always")
}

/// One for each edge, given the top left corners of the states. A condition takes the first place
/// in which it covers least of the states, the arrowheads and the earlier conditions.
pub fn curves(machine: &Machine, corners: &[[u16; 2]]) -> Vec<Curve> {
    let size = NODE_SIZE.map(f32::from);
    let state = |corner: &[u16; 2]| Rectangle {
        centre: [0, 1].map(|axis| f32::from(corner[axis]) + size[axis] / 2.0),
        size,
    };
    let mut taken = Vec::from_iter(corners.iter().map(state));
    let arc = |(place, edge): (usize, &Edge)| {
        let before = machine.edges[..place]
            .iter()
            .filter(|other| (other.from, other.to) == (edge.from, edge.to));
        Arc::between(
            &taken[edge.from],
            &taken[edge.to],
            PARALLEL_BEND * before.count() as f32,
        )
    };
    let arcs = Vec::from_iter(machine.edges.iter().enumerate().map(arc));
    taken.extend(arcs.iter().map(|arc| Rectangle {
        centre: arc.points[2],
        size: [24.0; 2],
    }));
    let curve = |(arc, edge): (&Arc, &Edge)| {
        let size = [
            (condition(edge).len() as f32 * LETTER + 14.0).min(LABEL_SIZE[0]),
            LABEL_SIZE[1],
        ];
        let within = |centre: Point| Rectangle {
            centre: [0, 1].map(|axis| centre[axis].max(size[axis] / 2.0)),
            size,
        };
        let places = BESIDE
            .iter()
            .flat_map(|beside| ALONG.map(|share| within(arc.at(share, *beside))));
        let covered =
            |place: &Rectangle| taken.iter().map(|other| place.overlap(other)).sum::<f32>() as u32;
        let place = places
            .clone()
            .find(|place| covered(place) == 0)
            .or_else(|| places.min_by_key(covered));
        taken.extend(place);
        let [[x0, y0], [x1, y1], [x2, y2]] = arc.points;
        Curve {
            path: format!("M{x0} {y0}Q{x1} {y1} {x2} {y2}"),
            label: place.map(|of| of.centre).unwrap_or_default(),
        }
    };
    arcs.iter().zip(&machine.edges).map(curve).collect()
}
