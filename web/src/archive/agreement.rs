//! How far the model agreed with the reviewer: on each report's findings with their status, or on its entities.

use std::collections::BTreeSet;
use std::iter::Sum;

use radlabel_core::{Report, Span};

use super::Entry;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Agreement {
    pub reports: usize,
    /// The reports on which the two agree wholly.
    pub same_reports: usize,
    pub shared: usize,
    pub model_only: usize,
    pub reviewer_only: usize,
}

fn claims(report: &Report) -> BTreeSet<(&str, &str, Span)> {
    let findings = report.findings.iter().map(|found| (found.name.as_str(), found.status.name(), Span::default()));
    findings.chain(report.entities().iter().map(|entity| (entity.kind.as_str(), "", entity.span()))).collect()
}

impl Agreement {
    /// All zero unless the entry has both an answer and a review.
    pub fn of(entry: &Entry) -> Self {
        let (Some(answer), Some(review)) = (&entry.answer, &entry.review) else { return Self::default() };
        let (answer, review) = (answer.report.bare(), review.report.bare());
        let (model, reviewer) = (claims(&answer), claims(&review));
        let shared = model.intersection(&reviewer).count();
        let (model_only, reviewer_only) = (model.len() - shared, reviewer.len() - shared);
        Self { reports: 1, same_reports: usize::from(model == reviewer), shared, model_only, reviewer_only }
    }

    pub fn f1(&self) -> Option<f64> {
        let total = 2 * self.shared + self.model_only + self.reviewer_only;
        (total > 0).then(|| (2 * self.shared) as f64 / total as f64)
    }
}

impl Sum for Agreement {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            reports: a.reports + b.reports,
            same_reports: a.same_reports + b.same_reports,
            shared: a.shared + b.shared,
            model_only: a.model_only + b.model_only,
            reviewer_only: a.reviewer_only + b.reviewer_only,
        })
    }
}
