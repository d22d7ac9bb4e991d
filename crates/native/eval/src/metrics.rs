//! Measures of a ranking, each from whether its results are relevant, best first, and how sure they are.

use moments_tree::MomentId;
use serde::Serialize;

/// The normal quantile of a 95% interval.
const Z: f64 = 1.959_964;

/// Where one query's first relevant result came.
#[derive(Clone, Debug, Serialize)]
pub struct Rank {
    /// The moment that was asked for.
    pub query: MomentId,
    /// From 1, unless no result was relevant.
    pub rank: Option<usize>,
}

/// Wilson's 95% interval for the share that `part` is of `whole`.
pub fn share_interval(part: u32, whole: u32) -> [f64; 2] {
    let (part, whole) = (f64::from(part), f64::from(whole));
    let spread = Z * (part * (whole - part) / whole.max(1.0) + Z * Z / 4.0).sqrt();
    [-spread, spread].map(|side| ((part + Z * Z / 2.0 + side) / (whole + Z * Z)).clamp(0.0, 1.0))
}

/// The normal 95% interval for the mean of some values from 0 to 1.
pub(crate) fn mean_interval(values: &[f64]) -> [f64; 2] {
    if values.len() < 2 {
        return [0.0, 1.0];
    }
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values
        .iter()
        .map(|value| (value - mean).powi(2))
        .sum::<f64>()
        / (count - 1.0);
    [-Z, Z].map(|side| (mean + side * (variance / count).sqrt()).clamp(0.0, 1.0))
}

/// The mean of the precision at each of `relevant` results, or `None` if there is none. One that
/// the ranking lacks counts as zero.
pub(crate) fn average_precision(relevance: &[bool], relevant: usize) -> Option<f64> {
    let ranks = (1u32..).zip(relevance).filter(|(_, relevant)| **relevant);
    let precisions = (1u32..)
        .zip(ranks)
        .map(|(found, (rank, _))| f64::from(found) / f64::from(rank));
    (relevant > 0).then(|| precisions.sum::<f64>() / relevant as f64)
}

/// The share of the first `count` places that hold a relevant result.
pub(crate) fn precision_at(relevance: &[bool], count: usize) -> f64 {
    relevance
        .iter()
        .take(count)
        .filter(|relevant| **relevant)
        .count() as f64
        / count as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_have_their_textbook_values() {
        let thousandths = |interval: [f64; 2]| interval.map(|end| (end * 1000.0).round() as u32);
        assert_eq!(thousandths(share_interval(50, 100)), [404, 596]);
        assert_eq!(thousandths(share_interval(10, 10)), [722, 1000]);
        assert_eq!(thousandths(mean_interval(&[0.4, 0.5, 0.6])), [387, 613]);
    }

    #[test]
    fn a_worked_example() {
        let relevance = [true, false, false, true];
        assert_eq!(average_precision(&relevance, 2), Some(0.75));
        assert_eq!(average_precision(&relevance, 3), Some(0.5));
        assert_eq!(average_precision(&[false], 0), None);
        assert_eq!(precision_at(&relevance, 2), 0.5);
        assert_eq!(precision_at(&relevance, 10), 0.2);
    }
}
