//! Brings narrow letters, and letters that stand far apart, to the proportions of ordinary text.

use crate::lines::Line;

/// Letters are widened to this share of their line's height, by at most that factor.
const USUAL_WIDTH: f32 = 0.62;
const MOST_STRETCH: f32 = 1.7;
/// Letters are spaced out if the usual gap is this share of the height, and there are so many gaps.
const WIDE_GAP: f32 = 0.8;
const LEAST_GAPS: usize = 3;

/// A line as the network is to see it.
pub struct Shape {
    /// One for ink and zero for none, row by row.
    pub ink: Vec<u8>,
    pub columns: usize,
    pub rows: usize,
    /// How much wider it is to be drawn.
    pub stretch: f32,
}

impl Shape {
    pub fn of(line: &Line) -> Self {
        let (columns, rows) = (line.bounds.width() as usize, line.bounds.height() as usize);
        let is_inked = |x: &usize| line.ink[*x..].iter().step_by(columns).any(|ink| *ink > 0);
        let all = Vec::from_iter((0..columns).map(|x| (x, is_inked(&x))));
        let runs = || all.chunk_by(|a, b| a.1 == b.1);
        let [gaps, widths] = [false, true].map(|kind| {
            let mut lengths = Vec::from_iter(runs().filter(|run| run[0].1 == kind).map(<[_]>::len));
            lengths.sort_unstable();
            lengths
        });
        let median = |lengths: &[usize]| lengths.get(lengths.len() / 2).copied().unwrap_or(rows);
        let is_spaced = gaps.len() >= LEAST_GAPS && median(&gaps) as f32 >= WIDE_GAP * rows as f32;
        let kept = runs().flat_map(|run| match run.len() {
            _ if run[0].1 || !is_spaced => run,
            gap if 2 * gap <= 3 * median(&gaps) => &run[..gap.min(rows.div_ceil(5))],
            gap => &run[..gap.min(rows + 2)],
        });
        let kept = Vec::from_iter(kept.map(|(x, _)| *x));
        Self {
            ink: line
                .ink
                .chunks(columns)
                .flat_map(|row| kept.iter().map(|x| row[*x]))
                .collect(),
            columns: kept.len(),
            rows,
            stretch: (USUAL_WIDTH * rows as f32 / median(&widths) as f32).clamp(1.0, MOST_STRETCH),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::components::Bounds;

    fn shape(row: &str) -> Shape {
        let bounds = Bounds {
            left: 0,
            top: 0,
            right: row.len() as i32,
            bottom: 5,
        };
        let ink = row
            .repeat(5)
            .bytes()
            .map(|pixel| u8::from(pixel == b'#'))
            .collect();
        Shape::of(&Line {
            bounds,
            ink,
            hash: 0,
        })
    }

    #[test]
    fn spaced_letters_close_up_but_for_a_word_space_and_narrow_ones_widen() {
        let spaced = shape("####.....####.....####..............####.....####");
        let row = String::from_iter(
            spaced.ink[..spaced.columns]
                .iter()
                .map(|ink| ['.', '#'][*ink as usize]),
        );
        assert_eq!(
            (&row[..], spaced.stretch),
            ("####.####.####.......####.####", 1.0)
        );
        let narrow = shape("##.##.##.##");
        assert_eq!((narrow.columns, narrow.stretch), (11, 1.55));
    }
}
