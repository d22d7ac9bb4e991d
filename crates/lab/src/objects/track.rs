//! One object, followed from frame to frame by its pixels.
//!
//! Differences alone lose an object whenever it happens to keep pace with a layer, as a player
//! does whom the camera follows. So a track remembers which pixels are its own, and finds those.

use super::{
    plane::{REACH, Rect, Xy},
    window::{Changes, Side},
};

/// No object is larger.
const MOST_SIDE: i32 = 96;
/// Nor has any fewer pixels on its edges.
const LEAST_POINTS: usize = 10;
/// A box takes in changes this far outside it.
const GROWTH: i32 = 3;
/// A pixel is forgotten once the object has shown itself this often without it.
const POINT_LIFE: u8 = 10;
/// A track ends after this many frames in which its pixels are not found.
const MOST_LOST: u32 = 3;

#[derive(Clone, Copy)]
struct Point {
    at: Xy,
    brightness: u8,
    life: u8,
}

pub(super) struct Track {
    pub id: u32,
    pub bounds: Rect,
    /// Across the screen, into the middle frame and out of it.
    pub shifts: [Xy; 2],
    /// Frames since it was first seen.
    pub age: u32,
    /// Frames since it last moved as no layer does.
    pub idle: u32,
    /// In how many frames it has done so.
    pub sightings: u32,
    /// How well it has obeyed the pad.
    pub obedience: f32,
    /// It has been seen to move across the screen.
    pub has_travelled: bool,
    lost: u32,
    points: Vec<Point>,
}

impl Track {
    /// Starts a track if a group of changes is something that moves, and not a mere animation.
    pub fn start(id: u32, group: &[Xy], sides: &[Side; 2], changes: &mut Changes) -> Option<Self> {
        let bounds = Rect::around(group.iter().copied());
        let size = bounds.size();
        if group.len() < LEAST_POINTS || size.length() > MOST_SIDE || size.x.min(size.y) < 3 {
            return None;
        }
        let body = filled(group);
        let shifts = sides.each_ref().map(|side| {
            let ground = side.scenery.ground();
            if group
                .iter()
                .filter(|at| changes.at(**at) & side.bit() != 0)
                .count()
                < LEAST_POINTS / 2
            {
                return side.best_shift(&body, side.scenery.shifts(bounds.start.y));
            }
            side.best_shift(&body, ground.around(REACH))
        });
        let moves = |(side, shift): (&Side, Xy)| {
            let still = side
                .scenery
                .shifts(bounds.start.y)
                .map(|layer| side.misfits(&body, layer));
            let (moved, still) = (side.misfits(&body, shift), still.min().unwrap_or(0));
            !side.scenery.has(shift) && still >= LEAST_POINTS && 3 * moved <= still
        };
        let verdicts = [0, 1].map(|side| moves((&sides[side], shifts[side])));
        // What jumps in one frame and rests in the other is a pattern that repeats.
        if verdicts == [false; 2] || (shifts[0] - shifts[1]).length() > 2 {
            return None;
        }
        let mut track = Self {
            id,
            bounds,
            shifts,
            age: 0,
            idle: 0,
            sightings: 0,
            obedience: 0.0,
            has_travelled: false,
            lost: 0,
            points: Vec::new(),
        };
        track.claim(sides, changes);
        (track.points.len() >= LEAST_POINTS).then_some(track)
    }

    /// Goes on to the new middle frame and finds the way into the next. False if it is gone.
    pub fn follow(&mut self, after: &Side) -> bool {
        let arrival = self.shifts[1];
        for point in &mut self.points {
            point.at = point.at + arrival;
        }
        self.points
            .retain(|point| after.frame.bounds().contains(point.at));
        let places: Vec<Xy> = self.points.iter().map(|point| point.at).collect();
        let ground = after.scenery.ground();
        let mut shift = after.best_shift(&places, [ground].into_iter().chain(arrival.around(2)));
        if 3 * after.misfits(&places, shift) > places.len() {
            let far = after.best_shift(&places, arrival.around(REACH));
            if 2 * after.misfits(&places, far) < after.misfits(&places, shift) {
                shift = far;
            }
        }
        if 5 * after.misfits(&places, shift) >= 4 * after.misfits(&places, ground) {
            shift = ground;
        }
        self.shifts = [arrival, shift];
        self.has_travelled |= shift != Xy::ZERO;
        self.age = self.age.saturating_add(1);
        self.idle = self.idle.saturating_add(1);

        let tolerance = after.scenery.threshold.saturating_mul(2);
        let is_there =
            |point: &&Point| point.brightness.abs_diff(after.frame.at(point.at)) <= tolerance;
        let is_found = 2 * self.points.iter().filter(is_there).count() >= places.len();
        self.lost = if is_found { 0 } else { self.lost + 1 };
        self.bounds = Rect::around(places.into_iter());
        self.points.len() >= LEAST_POINTS && self.lost <= MOST_LOST
    }

    /// Takes the changes in and around its box that move as it does.
    pub fn claim(&mut self, sides: &[Side; 2], changes: &mut Changes) {
        let frame = sides[0].frame;
        let room = self.bounds.grown(GROWTH).within(frame.bounds());
        let is_own = |at: Xy| {
            let mut changed = (sides.iter().zip(self.shifts))
                .filter(|(side, _)| changes.at(at) & side.bit() != 0);
            changed.any(|(side, shift)| side.fits(at, shift))
                && frame.is_edge(at, sides[1].scenery.threshold)
        };
        let own: Vec<Xy> = room
            .places()
            .filter(|at| changes.at(*at) != 0 && is_own(*at))
            .collect();
        if own.len() < LEAST_POINTS.max(self.points.len() / 8) {
            return;
        }
        let is_distinct = |(side, shift): (&Side, Xy)| !side.scenery.has(shift);
        if sides.iter().zip(self.shifts).any(is_distinct) {
            self.sightings = self.sightings.saturating_add(1);
        }
        (self.idle, self.lost) = (0, 0);
        self.points.retain_mut(|point| {
            point.life -= 1;
            let is_renewed = own
                .binary_search_by_key(&(point.at.y, point.at.x), |at| (at.y, at.x))
                .is_ok();
            let stays =
                (sides.iter().zip(self.shifts)).all(|(side, shift)| side.fits(point.at, shift));
            point.life > 0 && !is_renewed && stays
        });
        for at in own {
            changes.take(at);
            self.points.push(Point {
                at,
                brightness: frame.at(at),
                life: POINT_LIFE,
            });
        }
        self.trim();
    }

    /// Drops stray pixels, which would let the box creep over the scenery.
    fn trim(&mut self) {
        let room = Rect::around(self.points.iter().map(|point| point.at));
        let extent = |along: fn(Xy) -> i32| {
            let mut counts = vec![0; along(room.size()) as usize];
            for point in &self.points {
                counts[along(point.at - room.start) as usize] += 1;
            }
            let first = counts.iter().position(|count| *count >= 2).unwrap_or(0);
            let last = counts
                .iter()
                .rposition(|count| *count >= 2)
                .unwrap_or(counts.len() - 1);
            (
                first as i32,
                (last as i32 + 1).min(first as i32 + MOST_SIDE),
            )
        };
        let ((left, right), (top, bottom)) = (extent(|at| at.x), extent(|at| at.y));
        let bounds = Rect {
            start: room.start + Xy::new(left, top),
            end: room.start + Xy::new(right, bottom),
        };
        self.points.retain(|point| bounds.contains(point.at));
        self.bounds = bounds;
    }

    /// Whether another track follows the same object, or a part of it.
    pub fn is_one_with(&self, other: &Self) -> bool {
        let shared = self.bounds.within(other.bounds).area();
        let touches = self.bounds.grown(GROWTH).within(other.bounds).area() > 0;
        let are_both_moving = self.idle == 0 && other.idle == 0;
        self.shifts == other.shifts
            && self.bounds.union(other.bounds).size().length() <= MOST_SIDE
            && (2 * shared > self.bounds.area().min(other.bounds.area())
                || touches && are_both_moving)
    }

    pub fn absorb(&mut self, other: Self) {
        self.bounds = self.bounds.union(other.bounds);
        self.obedience = self.obedience.max(other.obedience);
        self.idle = self.idle.min(other.idle);
        self.points.extend(other.points);
    }
}

/// A group in reading order, with the gaps in each of its rows filled.
fn filled(group: &[Xy]) -> Vec<Xy> {
    (group.chunk_by(|a, b| a.y == b.y))
        .flat_map(|row| Rect::around(row.iter().copied()).places())
        .collect()
}
