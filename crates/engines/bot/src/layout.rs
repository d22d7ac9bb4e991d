//! Where a machine's states lie in its diagram.

use std::f32::consts::TAU;

use crate::machine::Machine;

/// The width and height of a state's box, in pixels.
pub const NODE_SIZE: [u16; 2] = [148, 56];
/// From one box to the next, which leaves room for an edge's condition.
const PITCH: [u16; 2] = [280, 148];
const MARGIN: [u16; 2] = [16, 56];
/// So many states stand on a ring, where no edge passes through one of them.
const RING: std::ops::RangeInclusive<usize> = 3..=10;
/// A ring's least radii, and what each state adds to them.
const RADII: [f32; 2] = [92.0, 40.0];
const RADII_OF_A_STATE: [f32; 2] = [44.0, 22.0];

/// The top left corner of each state, in a diagram that is about `width` pixels wide.
///
/// If nobody has placed any, they stand on a ring in the order that the edges lead through them.
/// Otherwise, and if they are too many, each that has no place takes the first free cell of a grid.
pub fn positions(machine: &Machine, width: u16) -> Vec<[u16; 2]> {
    let room = width.saturating_sub(2 * MARGIN[0] + NODE_SIZE[0]);
    let mut placed = Vec::from_iter(machine.states.iter().map(|state| state.at));
    let (count, columns) = (placed.len(), usize::from(room / PITCH[0] + 1));
    let is_ring = RING.contains(&count) && placed.iter().all(Option::is_none);
    let on_ring = |place: usize| {
        let [across, down] = [0, 1].map(|axis| RADII[axis] + RADII_OF_A_STATE[axis] * count as f32);
        let (across, (sine, cosine)) = (
            across.min(f32::from(room) / 2.0).max(RADII[0]),
            (TAU * place as f32 / count as f32).sin_cos(),
        );
        [
            MARGIN[0] + (across * (1.0 + sine)) as u16,
            MARGIN[1] + (down * (1.0 - cosine)) as u16,
        ]
    };
    let in_grid = |cell: usize| {
        [0, 1].map(|axis| {
            MARGIN[axis].saturating_add(
                PITCH[axis].saturating_mul([cell % columns, cell / columns][axis] as u16),
            )
        })
    };
    for (place, state) in depth_first(machine).into_iter().enumerate() {
        let overlaps = |at: &[u16; 2], other: &[u16; 2]| {
            (0..2).all(|axis| at[axis].abs_diff(other[axis]) < NODE_SIZE[axis] + 8)
        };
        let mut choices = is_ring
            .then(|| on_ring(place))
            .into_iter()
            .chain((0..=4 * count).map(in_grid));
        placed[state] = placed[state].or_else(|| {
            choices.find(|at| !placed.iter().flatten().any(|other| overlaps(at, other)))
        });
    }
    placed.into_iter().map(|at| at.unwrap_or(MARGIN)).collect()
}

/// Every state once, from the start on.
fn depth_first(machine: &Machine) -> Vec<usize> {
    let (mut order, mut open) = (
        Vec::new(),
        Vec::from_iter((0..machine.states.len()).rev().chain(machine.start)),
    );
    while let Some(state) = open.pop() {
        if !order.contains(&state) {
            order.push(state);
            open.extend(
                machine
                    .edges
                    .iter()
                    .rev()
                    .filter(|edge| edge.from == state)
                    .map(|edge| edge.to),
            );
        }
    }
    order
}
