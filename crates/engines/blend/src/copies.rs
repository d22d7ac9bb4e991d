//! Is a segment a near copy of another?

use std::array;

use moments_level::{Level, ROWS, Tile};
use serde::{Deserialize, Serialize};

/// The [`Silhouette::similarity`] from which a segment is a near copy.
pub const NEAR_COPY: f32 = 0.9;

/// The signatures of near copies differ in 13 of their 256 bits on average, or fewer. They differ in
/// more than this about once in 25,000 times.
const NEAR_BITS: u32 = 28;

/// A segment's tiles, apart from air, path and whatever lies buried among its like. Buried ground would
/// make all corridors of one height alike.
pub struct Silhouette(Vec<Tile>);

impl Silhouette {
    pub fn of(segment: &Level) -> Self {
        let last = segment.width() - 1;
        let shown = |(place, tile): (usize, Tile)| {
            let (x, y) = (place / ROWS, place % ROWS);
            let around = [
                (x.max(1) - 1, y),
                (last.min(x + 1), y),
                (x, y.max(1) - 1),
                (x, (y + 1).min(ROWS - 1)),
            ];
            let is_buried = around.iter().all(|&(x, y)| segment.columns[x][y] == tile);
            if is_buried || tile.is_empty() {
                Tile::Air
            } else {
                tile
            }
        };
        Self(segment.tiles().enumerate().map(shown).collect())
    }

    /// Jaccard's index of the two.
    pub fn similarity(&self, other: &Self) -> f32 {
        let (mut shared, mut filled) = (0_u16, 0_u16);
        for (a, b) in self.0.iter().zip(&other.0) {
            shared += u16::from((a == b) & !a.is_empty());
            filled += u16::from(!a.is_empty()) + u16::from(!b.is_empty());
        }
        match filled {
            0 => 1.0,
            _ => f32::from(shared) / f32::from(filled - shared),
        }
    }
}

/// The lowest bits of 256 MinHashes of a segment's silhouette. It tells a near copy, and has no tile of
/// the segment in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Signature([[u8; 16]; 2]);

impl Signature {
    pub fn of(segment: &Level) -> Self {
        let mut least = [u32::MAX; 256];
        for (place, tile) in (0..)
            .zip(Silhouette::of(segment).0)
            .filter(|(_, tile)| !tile.is_empty())
        {
            let element = place * Tile::COUNT as u32 + tile as u32;
            for (function, least) in (0..).zip(&mut least) {
                *least = scramble(element << 8 | function).min(*least);
            }
        }
        let bits = |half: usize| {
            (0..128)
                .map(|bit| u128::from(least[half * 128 + bit] & 1) << bit)
                .sum::<u128>()
        };
        Self(array::from_fn(|half| bits(half).to_le_bytes()))
    }

    /// True of a near copy, and of some segments that are a little less alike.
    pub fn is_near(&self, other: &Self) -> bool {
        let differing = |half: usize| {
            (u128::from_le_bytes(self.0[half]) ^ u128::from_le_bytes(other.0[half])).count_ones()
        };
        differing(0) + differing(1) <= NEAR_BITS
    }
}

/// Model files hold what comes of this, so it cannot change.
fn scramble(mut value: u32) -> u32 {
    for _ in 0..3 {
        value = value.wrapping_mul(0x9E37_79B1);
        value ^= value >> 15;
    }
    value
}
