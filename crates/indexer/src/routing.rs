//! A large site's routing table, which every visitor downloads: fewer and coarser rows.

use moments_index::{Route, Shard, Vectors, dot, mean_direction};

/// Up to here a site has the library's own table, which takes about 16 bytes a moment.
const FULL_TABLE_MOMENTS: u64 = 80_000;
/// About the most centroids of any site, which bounds the table's download and the time to scan it.
const MAX_CENTROIDS: u64 = 130_000;
/// A look this near a centroid needs none of its own.
const NEAR: f32 = 0.95;

/// How much a table says about each shard.
#[derive(Clone, Copy)]
pub(crate) struct Density {
    /// A shard has at most one centroid for this many looks.
    looks: usize,
    /// This many packs share a palette and a landmark.
    packs: usize,
}

impl Density {
    /// What a site of this many moments can afford, if less than a library has. It changes in few
    /// steps, so that adding a game leaves the others' files as they are.
    pub fn for_moments(moments: u64) -> Option<Self> {
        (moments > FULL_TABLE_MOMENTS).then(|| Self {
            looks: moments.div_ceil(MAX_CENTROIDS).next_multiple_of(6).max(12) as usize,
            packs: if moments > 500_000 { 32 } else { 4 },
        })
    }

    /// The route to a shard, given the library's. Each run of packs is left with one landmark.
    pub fn coarsen(self, shard: &mut Shard, full: &Route) -> Route {
        let rows: Vec<Vec<f32>> = (0..shard.vectors.len())
            .map(|row| shard.vectors.row(row))
            .collect();
        let centroids = cover(&rows, rows.len().div_ceil(self.looks));

        let count = shard.packs.len();
        let run_of = |pack: &usize| Route::run_of(*pack, count, count.div_ceil(self.packs));
        let mut palettes = Vec::new();
        for run in Vec::from_iter(0..count).chunk_by(|a, b| run_of(a) == run_of(b)) {
            let landmark = shard.packs[run[run.len() / 2]].landmark;
            let mut colours = Vec::new();
            for &pack in run {
                shard.packs[pack].landmark = landmark;
                colours.push(
                    full.palettes
                        .row(Route::run_of(pack, count, full.palettes.len())),
                );
            }
            palettes.push(mean_direction(colours.iter().map(Vec::as_slice)));
        }
        Route {
            centroids: Vectors::coarse(&centroids),
            palettes: Vectors::coarse(&palettes),
        }
    }
}

/// Up to `most` directions that leave no row far from all of them. The row that is served worst
/// starts the next, so a screen that a game shows once gets its own; each then moves to the middle
/// of the rows that it serves.
fn cover(rows: &[Vec<f32>], most: usize) -> Vec<Vec<f32>> {
    let mut centroids = vec![mean_direction(rows.iter().map(Vec::as_slice))];
    let mut nearest: Vec<(f32, usize)> = rows
        .iter()
        .map(|row| (dot(row, &centroids[0]), 0))
        .collect();
    while centroids.len() < most {
        let worst = rows
            .iter()
            .zip(&nearest)
            .min_by(|a, b| a.1.0.total_cmp(&b.1.0));
        let Some((seed, _)) = worst.filter(|(_, (cosine, _))| *cosine < NEAR) else {
            break;
        };
        for (row, best) in rows.iter().zip(&mut nearest) {
            let cosine = dot(row, seed);
            if cosine > best.0 {
                *best = (cosine, centroids.len());
            }
        }
        centroids.push(seed.clone());
    }
    let centre = |centroid: usize| {
        let served = rows
            .iter()
            .zip(&nearest)
            .filter(|(_, best)| best.1 == centroid);
        mean_direction(served.map(|(row, _)| &row[..]))
    };
    (0..centroids.len())
        .map(centre)
        .filter(|centre| !centre.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_screen_gets_a_centroid_and_a_dull_shard_few() {
        let on_circle = |angle: f32| vec![angle.cos(), angle.sin()];
        let mut rows: Vec<_> = (0..99).map(|at| on_circle(at as f32 / 500.0)).collect();
        rows.push(on_circle(2.0));
        let centroids = cover(&rows, 10);
        assert_eq!(centroids.len(), 2);
        assert!(dot(&centroids[1], &rows[99]) > 0.999);
    }
}
