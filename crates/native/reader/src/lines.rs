//! Which rows of shapes might be text?

use std::ops::RangeInclusive;

use image::RgbImage;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::components::{Bounds, Component, Components};

/// Letters with shading are whole only on one side of some brightness.
const LUMA_THRESHOLDS: [u8; 4] = [28, 72, 120, 184];
/// The height of a letter, in pixels.
const LETTER_HEIGHTS: RangeInclusive<i32> = 4..=72;
/// The least height of a line.
const MIN_LINE_HEIGHT: i32 = 5;
/// The widest run of letters that touch, in its own heights.
const MAX_WORD_WIDTH: i32 = 16;

/// A row of shapes, cut out of its frame.
pub struct Line {
    pub bounds: Bounds,
    /// One for ink and zero for none, row by row.
    pub ink: Vec<u8>,
    /// Of its ink and its width.
    pub hash: u64,
}

/// The lines of each colour, and of each side of each threshold. One text may so come many times.
pub fn find(frame: &RgbImage) -> Vec<Line> {
    let (pixels, width) = (frame.as_chunks::<3>().0, frame.width() as usize);
    let colour = |&[red, green, blue]: &[u8; 3]| u32::from_le_bytes([red, green, blue, 0]);
    let colours: Vec<u32> = pixels.iter().map(colour).collect();
    let luma = |colour: &u32| {
        let [red, green, blue, _] = colour.to_le_bytes().map(u32::from);
        ((77 * red + 150 * green + 29 * blue) >> 8) as u8
    };
    let lumas: Vec<u8> = colours.iter().map(luma).collect();
    let mut lines = lines_of(&Components::of(&colours, width));
    let mut last = Vec::new();
    for threshold in LUMA_THRESHOLDS {
        let sides: Vec<bool> = lumas.iter().map(|luma| *luma >= threshold).collect();
        if sides != last {
            lines.extend(lines_of(&Components::of(&sides, width)));
        }
        last = sides;
    }
    lines
}

/// Shapes of one class from left to right.
struct Chain {
    bounds: Bounds,
    letters: Vec<Component>,
}

impl Chain {
    fn takes(&self, next: Bounds) -> bool {
        let last = self.letters[self.letters.len() - 1].bounds;
        let (low, high) = (
            last.height().min(next.height()),
            last.height().max(next.height()),
        );
        let [across, down] = self.bounds.shared(next);
        // A word space, with the room of a comma or a narrow letter beside it.
        -across <= 2 * self.bounds.height() + 4
            && 4 * down >= 3 * next.height().min(self.bounds.height())
            && high <= 2 * low
            && 2 * self.bounds.union(next).height() <= 3 * high + 5
    }

    /// Scenery mostly repeats a shape or two, is made of plain boxes, or keeps to no baseline.
    fn may_be_text(&self) -> bool {
        let (count, height) = (self.letters.len(), self.bounds.height());
        let inked: i32 = self.letters.iter().map(|of| of.bounds.width()).sum();
        if height < MIN_LINE_HEIGHT || 2 * inked < 3 * height || 7 * inked < 2 * self.bounds.width()
        {
            return false;
        }
        let shape = |of: &Component| (of.bounds.width(), of.bounds.height(), of.pixels);
        let mut shapes: Vec<_> = self.letters.iter().map(shape).collect();
        shapes.sort_unstable();
        shapes.dedup();
        let is_sparse = |(width, height, pixels): &&(i32, i32, i32)| 4 * pixels < width * height;
        let is_box = |(width, height, pixels): &&(i32, i32, i32)| 10 * pixels > 9 * width * height;
        let plain = shapes
            .iter()
            .filter(|of| is_sparse(of) || is_box(of))
            .count();
        let on_line = |bottom| {
            self.letters
                .iter()
                .filter(|of| of.bounds.bottom == bottom)
                .count()
        };
        let on_baseline = (0..=height / 2)
            .map(|up| on_line(self.bounds.bottom - up))
            .max();
        let is_one_word = count == 1 && inked >= 3 * height;
        (shapes.len() >= 2 + count.min(16) / 8 || is_one_word)
            && 2 * plain <= shapes.len()
            && 5 * on_baseline.unwrap_or(0) >= 3 * count
    }

    /// Takes in the dots and punctuation around the letters too, and its part of any letter that
    /// touches one of another line.
    fn cut_out(&self, components: &Components) -> Line {
        let (class, height) = (self.letters[0].class, self.bounds.height());
        let reach = Bounds {
            left: self.bounds.left,
            top: self.bounds.top - (height + 1) / 4,
            right: self.bounds.right + height + 2,
            bottom: self.bounds.bottom + 1,
        };
        let (mut bounds, mut runs) = (self.bounds, Vec::new());
        for y in reach.top.max(0)..reach.bottom {
            for run in components.runs(y, reach.left..reach.right) {
                let of = &components.all[run.component as usize];
                let own = Bounds {
                    left: run.start,
                    top: y,
                    right: run.end,
                    bottom: y + 1,
                };
                let touches_next_line = of.bounds.height().max(of.bounds.width()) <= 3 * height
                    && 3 * of.bounds.shared(self.bounds)[1] >= 2 * height
                    && self.bounds.union(own) == self.bounds;
                if of.class == class && (reach.union(of.bounds) == reach || touches_next_line) {
                    bounds = bounds.union(own);
                    runs.push((y, run));
                }
            }
        }
        let mut ink = vec![0; (bounds.width() * bounds.height()) as usize];
        for (y, run) in runs {
            let row = (y - bounds.top) * bounds.width() - bounds.left;
            ink[(row + run.start) as usize..(row + run.end) as usize].fill(1);
        }
        Line {
            bounds,
            hash: xxh3_64_with_seed(&ink, bounds.width() as u64),
            ink,
        }
    }
}

fn lines_of(components: &Components) -> Vec<Line> {
    let is_letter = |of: &&Component| {
        LETTER_HEIGHTS.contains(&of.bounds.height())
            && of.bounds.width() <= MAX_WORD_WIDTH * of.bounds.height()
    };
    let mut letters: Vec<Component> = components.all.iter().filter(is_letter).copied().collect();
    letters.sort_unstable_by_key(|of| (of.class, of.bounds.left, of.bounds.top));
    let mut lines = Vec::new();
    for letters in letters.chunk_by(|a, b| a.class == b.class) {
        let mut chains = Vec::<Chain>::new();
        for &letter in letters {
            let is_level = |of: &&mut Chain| of.bounds.shared(letter.bounds)[1] > 0;
            match (chains.iter_mut().filter(is_level)).find(|chain| chain.takes(letter.bounds)) {
                Some(chain) => {
                    chain.bounds = chain.bounds.union(letter.bounds);
                    chain.letters.push(letter);
                }
                None => chains.push(Chain {
                    bounds: letter.bounds,
                    letters: vec![letter],
                }),
            }
        }
        let likely = chains.iter().filter(|chain| chain.may_be_text());
        lines.extend(likely.map(|chain| chain.cut_out(components)));
    }
    lines
}
