//! Intervals for every measure, by drawing reports with replacement.

use std::collections::BTreeMap;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::counts::Counts;

/// The middle 95% of each measure over `resamples` draws. The seed is fixed, so the same input gives the same intervals.
pub fn intervals(reports: &[Counts], resamples: usize) -> BTreeMap<&'static str, [f64; 2]> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut samples: BTreeMap<_, Vec<f64>> = BTreeMap::new();
    for _ in 0..resamples {
        let mut times = vec![0; reports.len()];
        reports.iter().for_each(|_| times[rng.random_range(0..reports.len())] += 1);
        for (name, value) in Counts::sum(reports.iter().zip(times)).measures() {
            samples.entry(name).or_default().push(value);
        }
    }
    let middle = |mut values: Vec<f64>| {
        values.sort_unstable_by(f64::total_cmp);
        let tail = values.len() / 40;
        [values[tail], values[values.len() - 1 - tail]]
    };
    samples.into_iter().map(|(name, values)| (name, middle(values))).collect()
}
