//! How does each block of a picture compare with a frame that lies over it?

use crate::plane::Plane;

/// The side of a block, in pixels.
const SIDE: usize = 8;
/// The outermost pixels of a picture are not its own, and are left out.
const EDGE: usize = 3;
/// The variance that compression leaves in any block.
const NOISE: f32 = 5.0;
/// What the typical block's error adds to that, up to this share of its variance.
const NOISE_OF_ERROR: f32 = 1.5;
const MOST_NOISE: f32 = 0.25;
/// A block's contrast may differ by this factor from the picture's, through gamma or palette.
const GAIN_SLACK: f32 = 1.6;
/// A block differs above this share of error, and agrees below that one.
const DIFFERS: f32 = 0.3;
const AGREES: f32 = 0.15;
/// Detail is the picture's own if it has this many times the frame's variance.
const ADDED: f32 = 4.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Outside,
    /// Flat in both, or neither alike nor different.
    Unclear,
    Agrees,
    Differs,
}

#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub verdict: Verdict,
    /// The variance that is left unexplained, beyond noise, and that which both have. Their unit
    /// is the detail of the typical block that agrees.
    pub error: f32,
    pub energy: f32,
    /// Whether the picture has much more detail here than the frame.
    pub is_added: bool,
}

/// Row by row.
pub(crate) struct Blocks {
    pub columns: usize,
    pub all: Vec<Block>,
}

/// The means of products over a block.
#[derive(Clone, Copy, Default)]
struct Sums {
    ours: f32,
    theirs: f32,
    both: f32,
}

impl Sums {
    /// For each block. One that the frame hardly reaches has none.
    fn of(picture: &Plane, frame: &Plane) -> Vec<Option<Self>> {
        let columns = picture.width / SIDE;
        let mut sums = vec![(Self::default(), 0); columns * (picture.height / SIDE)];
        let rows = picture.rows().zip(frame.rows()).enumerate();
        for (y, (ours, theirs)) in rows.take(picture.height - EDGE).skip(EDGE) {
            for x in (EDGE..picture.width - EDGE).filter(|&x| !theirs[x].is_nan()) {
                let (sums, pixels) = &mut sums[y / SIDE * columns + x / SIDE];
                sums.ours += ours[x] * ours[x];
                sums.theirs += theirs[x] * theirs[x];
                sums.both += ours[x] * theirs[x];
                *pixels += 1;
            }
        }
        let mean = |(sums, pixels): (Self, usize)| {
            let [ours, theirs, both] =
                [sums.ours, sums.theirs, sums.both].map(|sum| sum / pixels as f32);
            (pixels >= SIDE * SIDE / 3).then_some(Self { ours, theirs, both })
        };
        sums.into_iter().map(mean).collect()
    }

    fn error(&self, gain: f32) -> f32 {
        let gain = (self.both / (self.theirs + 0.01)).clamp(gain / GAIN_SLACK, gain * GAIN_SLACK);
        self.ours - 2.0 * gain * self.both + gain * gain * self.theirs
    }

    fn energy(&self, gain: f32) -> f32 {
        self.ours + gain * gain * self.theirs / (GAIN_SLACK * GAIN_SLACK)
    }
}

fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f32::total_cmp).1)
}

impl Blocks {
    /// Both planes are band-passed, and the frame's is NaN where it does not reach.
    pub fn new(picture: &Plane, frame: &Plane) -> Self {
        let sums = Sums::of(picture, frame);
        let is_alike =
            |of: &&Sums| of.theirs > NOISE && of.both > 0.7 * (of.ours * of.theirs).sqrt();
        let alike = || sums.iter().flatten().filter(is_alike);
        let gain =
            median(alike().map(|of| of.both / of.theirs)).map_or(1.0, |of| of.clamp(0.2, 4.0));
        let typical_error = median(sums.iter().flatten().map(|of| of.error(gain))).unwrap_or(0.0);
        let typical = median(alike().map(|of| of.ours)).unwrap_or(0.0).max(NOISE);
        let noise = NOISE + (NOISE_OF_ERROR * typical_error).min(MOST_NOISE * typical);
        let judge = |sums: &Option<Sums>| {
            let of = sums.unwrap_or_default();
            let verdict = match of.error(gain) / (of.energy(gain) + 2.0 * noise) {
                _ if sums.is_none() => Verdict::Outside,
                share if share > DIFFERS => Verdict::Differs,
                share if share < AGREES && of.both * gain > noise => Verdict::Agrees,
                _ => Verdict::Unclear,
            };
            Block {
                verdict,
                error: (of.error(gain) - noise).max(0.0) / typical,
                energy: of.energy(gain) / typical,
                is_added: of.ours > ADDED * gain * gain * of.theirs,
            }
        };
        Self {
            columns: picture.width / SIDE,
            all: sums.iter().map(judge).collect(),
        }
    }

    /// Whether each block is so.
    pub fn marked(&self, is_so: impl Fn(&Block) -> bool) -> Vec<bool> {
        self.all.iter().map(is_so).collect()
    }
}
