//! What differs between a picture and a frame that lies over it, and could it be sprites?

use crate::blocks::{Block, Blocks, Verdict};
use crate::quad::Quad;

/// Above these errors, a difference is more than compression makes, and is plain to see.
const VISIBLE: f32 = 0.3;
const PLAIN: f32 = 0.8;
/// A frame that covers less has scrolled, and is not the very frame.
const LEAST_COVERED: f32 = 0.96;
/// The fewest blocks that another layer must explain.
const LEAST_LAYER_BLOCKS: usize = 4;
/// It counts only where it explains this share of what differs in three rows.
const LEAST_LAYER_SHARE: f32 = 0.3;
/// The most blocks across or down that a sprite covers, with its blur and its last position.
const SPRITE_BLOCKS: usize = 6;
/// Subtitles lie in so many of the lowest rows. They are taken to be there if this share of the
/// plain differences in those rows is added detail.
const SUBTITLE_ROWS: usize = 6;
const SUBTITLE_SHARE: f32 = 0.8;
/// A status bar lies in so many of the highest rows, and its counters differ between playthroughs.
const BAR_ROWS: usize = 3;

/// Shares of the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Difference {
    /// The share that the frame covers, or that it covers of the frame if that is more.
    pub covered: f32,
    /// The share that has detail, and the same detail as the frame.
    pub agreeing: f32,
    /// The share that differs.
    pub differing: f32,
    /// The share that differs by more than compression could make it.
    pub visible: f32,
    /// The share that differs where a status bar would be.
    pub bar: f32,
    /// The share that differs, and that no other layer explains. This and the measures below leave
    /// out subtitles, the status bar, and layers that have scrolled otherwise.
    pub unexplained: f32,
    /// The share that differs in stretches that are too large for a sprite.
    pub lasting: f32,
    /// The share that differs by as much as the picture's own detail has, unlike a faint
    /// background, and the share that does so in large stretches.
    pub plain: f32,
    pub lasting_plain: f32,
    /// The longest row of plain differences, as of a platform or a line of text.
    pub longest_row: f32,
    /// The error, over the variance of all detail.
    pub error: f32,
}

impl Difference {
    /// Whether the picture has detail, and none of it differs but through compression.
    pub fn is_nothing(&self) -> bool {
        self.visible == 0.0 && self.agreeing > 4.0 * self.differing && self.covered > LEAST_COVERED
    }
}

/// The blocks of the layer that fits best, and those of them that nothing else explains.
pub(crate) struct Layers {
    best: Blocks,
    /// How many blocks of the status bar differ.
    bar: usize,
    unexplained: Vec<bool>,
}

fn differs(block: &Block) -> bool {
    block.verdict == Verdict::Differs
}

impl Layers {
    pub fn new(best: Blocks) -> Self {
        let mut unexplained = best.marked(differs);
        let bar = unexplained[..BAR_ROWS * best.columns].iter_mut();
        let bar = bar.map(std::mem::take).filter(|differs| *differs).count();
        let lowest = best.all.len() - SUBTITLE_ROWS * best.columns;
        let plain = || {
            best.all[lowest..]
                .iter()
                .filter(|of| differs(of) && of.error > PLAIN)
        };
        let added = plain().filter(|of| of.is_added).count();
        if added > SPRITE_BLOCKS && added as f32 >= SUBTITLE_SHARE * plain().count() as f32 {
            unexplained[lowest..].fill(false);
        }
        Self {
            best,
            bar,
            unexplained,
        }
    }

    /// Whether a point of the picture, from 0 to 1 on both axes, is unexplained.
    pub fn differs_at(&self, [x, y]: [f32; 2]) -> bool {
        let (columns, rows) = (
            self.best.columns,
            self.unexplained.len() / self.best.columns,
        );
        self.unexplained[(y * rows as f32) as usize * columns + (x * columns as f32) as usize]
    }

    /// Takes a layer if it explains enough to be more than chance.
    pub fn add(&mut self, layer: &Blocks) -> bool {
        let explains =
            |at: &usize| self.unexplained[*at] && layer.all[*at].verdict == Verdict::Agrees;
        // A background scrolls as a whole along its rows. Letters and tiles recur only here and there.
        let columns = self.best.columns;
        let is_background = |row: usize| {
            let rows = row.saturating_sub(1) * columns..((row + 2) * columns).min(layer.all.len());
            let open = rows.clone().filter(|at| self.unexplained[*at]).count();
            rows.filter(explains).count() as f32 >= LEAST_LAYER_SHARE * open as f32
        };
        let rows = (0..layer.all.len() / columns).filter(|row| is_background(*row));
        let explained = Vec::from_iter(
            rows.flat_map(|row| row * columns..(row + 1) * columns)
                .filter(explains),
        );
        if explained.len() < LEAST_LAYER_BLOCKS {
            return false;
        }
        // Beside a shape that has moved is the place where it was.
        for at in explained {
            for row in [at.wrapping_sub(columns), at, at + columns] {
                for beside in [row.wrapping_sub(1), row, row.wrapping_add(1)] {
                    if layer.all.get(beside).is_some_and(|block| !differs(block)) {
                        self.unexplained[beside] = false;
                    }
                }
            }
        }
        true
    }

    pub fn difference(self, shown: &Quad) -> Difference {
        let Self {
            best,
            bar,
            unexplained,
        } = self;
        let share = |count: usize| count as f32 / best.all.len() as f32;
        let share_of = |marked: &[bool]| share(marked.iter().filter(|is_so| **is_so).count());
        let left = || best.all.iter().zip(&unexplained);
        let plain = Vec::from_iter(left().map(|(block, is_left)| *is_left && block.error > PLAIN));
        let runs = (plain.chunks(best.columns)).flat_map(|row| row.split(|is_plain| !is_plain));
        let error: f32 = left().filter(|of| *of.1).map(|of| of.0.error).sum();
        Difference {
            covered: shown.covered().max(shown.inverse().covered()),
            agreeing: share_of(&best.marked(|of| of.verdict == Verdict::Agrees)),
            differing: share_of(&best.marked(differs)),
            visible: share_of(&best.marked(|of| differs(of) && of.error > VISIBLE)),
            bar: share(bar),
            unexplained: share_of(&unexplained),
            plain: share_of(&plain),
            longest_row: runs.map(<[bool]>::len).max().unwrap_or(0) as f32 / best.columns as f32,
            error: error / (best.all.iter().map(|of| of.energy).sum::<f32>() + 1.0),
            lasting: share(lasting(unexplained, best.columns)),
            lasting_plain: share(lasting(plain, best.columns)),
        }
    }
}

/// How many marked blocks are in connected stretches that are larger than a sprite.
fn lasting(mut marked: Vec<bool>, columns: usize) -> usize {
    let mut count = 0;
    for first in 0..marked.len() {
        let (mut stretch, mut open) = (Vec::new(), vec![first]);
        while let Some(at) = open.pop() {
            if marked.get_mut(at).is_some_and(std::mem::take) {
                stretch.push([at % columns, at / columns]);
                open.extend([at + columns, at.wrapping_sub(columns)]);
                open.extend((at % columns > 0).then(|| at - 1));
                open.extend((at % columns + 1 < columns).then_some(at + 1));
            }
        }
        let extent = |axis: usize| {
            let along = || stretch.iter().map(|at| at[axis]);
            along()
                .max()
                .zip(along().min())
                .map_or(0, |(last, first)| last - first + 1)
        };
        if extent(0).max(extent(1)) > SPRITE_BLOCKS {
            count += stretch.len();
        }
    }
    count
}
