//! Chooses a model's thresholds, and scales its scores, on validation reports.

use anyhow::Result;
use radlabel_core::Report;
use radlabel_model::card::Calibration;
use radlabel_model::classify::{logit, sigmoid};

use crate::joint::{predict, score};
use crate::weights::Model;

/// With fewer validation reports, what would be fitted is mostly noise.
const ENOUGH_REPORTS: usize = 100;
/// A threshold moves off one half only for a gain in F1 of at least this.
const WORTHWHILE: f64 = 0.002;

pub fn calibrate(model: &mut Model, validation: &[Report]) -> Result<()> {
    let validation: Vec<_> = validation.iter().filter(|report| report.segments.is_some()).cloned().collect();
    if validation.len() < ENOUGH_REPORTS {
        return Ok(());
    }
    let mut measure = |calibration| -> Result<f64> {
        model.card.calibration = calibration;
        Ok(score(&model.labeller()?, &validation)?.get("f1_segment").copied().unwrap_or_default())
    };
    let mut best = (measure(Calibration::default())? + WORTHWHILE, Calibration::default());
    for of_notes in [false, true] {
        for threshold in [0.3, 0.4, 0.6, 0.7] {
            let mut trial = best.1;
            *(if of_notes { &mut trial.note_threshold } else { &mut trial.finding_threshold }) = threshold;
            let f1 = measure(trial)?;
            if f1 > best.0 {
                best = (f1, trial);
            }
        }
    }
    model.card.calibration = best.1;

    let mut calls = Vec::new();
    for (reference, predicted) in validation.iter().zip(predict(&model.labeller()?, &validation)?) {
        for segment in predicted.segments() {
            let there = || reference.segments().iter().filter(|other| other.span().overlap(segment.span()) > 0);
            for finding in &segment.findings {
                let right = there()
                    .flat_map(|other| &other.findings)
                    .any(|f| (&f.name, f.status) == (&finding.name, finding.status));
                // Scores are rounded to three places, so 1 stands for anything from 0.9995.
                calls.push((logit(finding.score.unwrap_or_default().clamp(0.001, 0.9997)), right));
            }
        }
    }
    [model.card.calibration.slope, model.card.calibration.intercept] = platt(&calls);
    Ok(())
}

/// The slope and intercept of a logistic regression, by damped Newton steps, drawn gently towards no change.
fn platt(calls: &[(f32, bool)]) -> [f32; 2] {
    let [mut slope, mut intercept] = [0.0, 0.0];
    for _ in 0..40 {
        let (mut gradient, mut curvature) = ([slope - 1.0, intercept], [1.0, 0.0, 1.0]);
        for &(x, right) in calls {
            let p = sigmoid(slope * x + intercept);
            let (error, spread) = (p - f32::from(right), p * (1.0 - p));
            gradient = [gradient[0] + error * x, gradient[1] + error];
            curvature = [curvature[0] + spread * x * x, curvature[1] + spread * x, curvature[2] + spread];
        }
        let determinant = 2.0 * (curvature[0] * curvature[2] - curvature[1] * curvature[1]);
        slope -= (curvature[2] * gradient[0] - curvature[1] * gradient[1]) / determinant;
        intercept -= (curvature[0] * gradient[1] - curvature[1] * gradient[0]) / determinant;
    }
    [slope, intercept]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overconfident_scores_are_brought_to_the_share_that_is_right() {
        let band = |score: f32, right_in_ten: usize| (0..2000).map(move |i| (logit(score), i % 10 < right_in_ten));
        let [slope, intercept] = platt(&band(0.999, 9).chain(band(0.9, 6)).collect::<Vec<_>>());
        for (score, right) in [(0.999, 0.9), (0.9, 0.6)] {
            assert!((sigmoid(slope * logit(score) + intercept) - right).abs() < 0.01);
        }
    }
}
