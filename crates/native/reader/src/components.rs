//! The connected components of a picture whose pixels have been sorted into classes.

use std::ops::Range;

/// A box of pixels. Its right and bottom are just outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

impl Bounds {
    pub fn width(self) -> i32 {
        self.right - self.left
    }

    pub fn height(self) -> i32 {
        self.bottom - self.top
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// How many columns and rows both have. Below zero, that is the gap between them.
    pub fn shared(self, other: Self) -> [i32; 2] {
        [
            self.right.min(other.right) - self.left.max(other.left),
            self.bottom.min(other.bottom) - self.top.max(other.top),
        ]
    }
}

/// Pixels of one class that touch, if only by a corner.
#[derive(Clone, Copy)]
pub struct Component {
    pub class: u32,
    pub bounds: Bounds,
    pub pixels: i32,
}

/// Pixels of one class, side by side.
#[derive(Clone, Copy)]
pub struct Run {
    pub start: i32,
    pub end: i32,
    class: u32,
    /// While components are being found, an earlier run of the same one.
    pub component: u32,
}

pub struct Components {
    pub all: Vec<Component>,
    runs: Vec<Run>,
    /// The runs of each row.
    rows: Vec<Range<usize>>,
}

impl Components {
    /// `classes` has each pixel's, row by row.
    pub fn of<C: Copy + Eq + Into<u32>>(classes: &[C], width: usize) -> Self {
        let (mut runs, mut rows) = (Vec::<Run>::new(), Vec::<Range<usize>>::new());
        let mut ends = vec![0; width + 1];
        for row in classes.chunks_exact(width) {
            // Without a branch, as the ends of runs cannot be predicted.
            let mut count = 0;
            for (x, pair) in (1..).zip(row.windows(2)) {
                ends[count] = x;
                count += usize::from(pair[0] != pair[1]);
            }
            ends[count] = width as i32;

            let (first, mut start) = (runs.len(), 0);
            let mut above = rows.last().cloned().unwrap_or_default();
            for &end in &ends[..=count] {
                let (class, own) = (row[start as usize].into(), runs.len());
                runs.push(Run {
                    start,
                    end,
                    class,
                    component: own as u32,
                });
                while !above.is_empty() && runs[above.start].end < start {
                    above.start += 1;
                }
                for other in above.clone() {
                    if runs[other].start > end {
                        break;
                    }
                    if runs[other].class == class {
                        join(&mut runs, own, other);
                    }
                }
                start = end;
            }
            rows.push(first..runs.len());
        }
        let all = number(&mut runs, &rows);
        Self { all, runs, rows }
    }

    /// The runs of a row that begin within some columns.
    pub fn runs(&self, y: i32, columns: Range<i32>) -> impl Iterator<Item = &Run> {
        let row = (self.rows.get(y as usize)).map_or(&[][..], |row| &self.runs[row.clone()]);
        let first = row.partition_point(|run| run.start < columns.start);
        row[first..]
            .iter()
            .take_while(move |run| run.start < columns.end)
    }
}

fn join(runs: &mut [Run], a: usize, b: usize) {
    let root = |runs: &[Run], mut run: usize| {
        while runs[run].component as usize != run {
            run = runs[run].component as usize;
        }
        run
    };
    let roots = [root(runs, a), root(runs, b)];
    for run in [a, b, roots[0], roots[1]] {
        runs[run].component = roots[0].min(roots[1]) as u32;
    }
}

/// Gives each run the number of its component.
fn number(runs: &mut [Run], rows: &[Range<usize>]) -> Vec<Component> {
    let mut all = Vec::<Component>::new();
    for (top, row) in (0..).zip(rows) {
        for own in row.clone() {
            let Run {
                start,
                end,
                class,
                component,
            } = runs[own];
            let bounds = Bounds {
                left: start,
                top,
                right: end,
                bottom: top + 1,
            };
            if component as usize == own {
                runs[own].component = all.len() as u32;
                all.push(Component {
                    class,
                    bounds,
                    pixels: end - start,
                });
            } else {
                runs[own].component = runs[component as usize].component;
                let whole = &mut all[runs[own].component as usize];
                whole.bounds = whole.bounds.union(bounds);
                whole.pixels += end - start;
            }
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arms_that_meet_lower_down_or_by_a_corner_are_one_component() {
        let rows = ["#.#.#..#", "#.#.#...", ".#.#...."];
        let classes: Vec<u8> = rows.concat().into_bytes();
        let ink = Components::of(&classes, 8)
            .all
            .into_iter()
            .filter(|of| of.class == u32::from(b'#'));
        let shapes: Vec<_> = ink
            .map(|of| (of.bounds.left, of.bounds.width(), of.pixels))
            .collect();
        assert_eq!(shapes, [(0, 5, 8), (7, 1, 1)]);
    }
}
