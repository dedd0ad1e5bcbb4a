//! Intervals for every measure, by drawing reports with replacement.

use std::collections::BTreeMap;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::counts::Counts;

/// For each resample, how often each report is drawn. The seed is fixed, so the same input gives the same intervals.
pub fn draws(reports: usize, resamples: usize) -> impl Iterator<Item = Vec<usize>> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    (0..resamples).map(move |_| {
        let mut times = vec![0; reports];
        (0..reports).for_each(|_| times[rng.random_range(0..reports)] += 1);
        times
    })
}

/// The middle 95% of at least one value.
pub fn middle(mut values: Vec<f64>) -> [f64; 2] {
    values.sort_unstable_by(f64::total_cmp);
    let tail = values.len() / 40;
    [values[tail], values[values.len() - 1 - tail]]
}

/// The middle 95% of each measure over `resamples` draws.
pub fn intervals(reports: &[Counts], resamples: usize) -> BTreeMap<&'static str, [f64; 2]> {
    let mut samples: BTreeMap<_, Vec<f64>> = BTreeMap::new();
    for times in draws(reports.len(), resamples) {
        for (name, value) in Counts::sum(reports.iter().zip(times)).measures() {
            samples.entry(name).or_default().push(value);
        }
    }
    samples.into_iter().map(|(name, values)| (name, middle(values))).collect()
}
