//! Whether a finding with a score of 0.9 is right nine times in ten.

use serde::Serialize;

use super::Pair;
use super::counts::{by_segment, by_status, statuses};
use super::matching::Matching;
use crate::Finding;

/// Where each band starts. They narrow towards 1, where most scores lie.
const STARTS: [f32; 8] = [0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];

/// The predicted findings whose score is at least `from` and below `to`. The last band includes 1.
#[derive(Debug, PartialEq, Serialize)]
pub struct Band {
    pub from: f32,
    pub to: f32,
    pub findings: usize,
    pub mean_score: f64,
    /// The share that the reference has too, with the same status.
    pub share_right: f64,
}

/// The bands that hold a finding.
pub fn bands(pairs: &[Pair]) -> Vec<Band> {
    let mut sums = [(0, 0.0, 0.0); STARTS.len()];
    for (finding, right) in pairs.iter().flat_map(|&pair| judged(pair)) {
        let Some(score) = finding.score else { continue };
        let (findings, scores, rights) = &mut sums[STARTS[1..].partition_point(|&start| start <= score)];
        *findings += 1;
        *scores += f64::from(score);
        *rights += f64::from(right);
    }
    let filled = sums.into_iter().enumerate().filter(|&(_, (findings, ..))| findings > 0);
    let band = |(i, (findings, scores, rights)): (usize, (usize, f64, f64))| Band {
        from: STARTS[i],
        to: STARTS.get(i + 1).copied().unwrap_or(1.0),
        findings,
        mean_score: scores / findings as f64,
        share_right: rights / findings as f64,
    };
    filled.map(band).collect()
}

/// Each predicted finding, and whether it is right: in its segment where the reference has segments, else in its report.
fn judged((reference, predicted): Pair<'_>) -> Vec<(&Finding, bool)> {
    if !by_status((reference, predicted)) {
        return Vec::new();
    }
    if !by_segment((reference, predicted)) {
        let expected = statuses(reference);
        return predicted.findings.iter().map(|one| (one, expected.get(&*one.name) == Some(&one.status))).collect();
    }
    let mut judged = Vec::new();
    for found in Matching::new(reference, predicted).matches() {
        for finding in found.predicted.iter().flat_map(|segment| &segment.findings) {
            let mut expected = found.reference.iter().flat_map(|segment| &segment.findings);
            judged.push((finding, expected.any(|other| other.name == finding.name && other.status == finding.status)));
        }
    }
    judged
}
