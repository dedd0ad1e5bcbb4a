//! Scores reports that a system wrote against reference reports. docs/compare.md defines each score.

mod sheet;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::Serialize;

use self::sheet::{Row, Sheet};
use super::bootstrap::{draws, middle};
use crate::compare::{Discrepancy, compare_findings, unreadable};
use crate::report::named;
use crate::{Ontology, Report};

pub const DEFAULT_RESAMPLES: usize = 1000;
pub const MAX_RESAMPLES: usize = 100_000;

named! {
    /// How an uncertain finding counts in F1. Discrepancies always tell it from a present one.
    Uncertain { Positive = "positive", Negative = "negative" }
}

/// One generated report against its reference.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ReportScore {
    /// From 0 to 1: see [`crate::compare::Comparison::score`].
    pub score: f64,
    pub discrepancies: Vec<Discrepancy>,
    /// Why the generated report counts as saying nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unread: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    /// The middle 95% over the resamples, if there were any.
    pub interval: Option<[f64; 2]>,
    /// Of a difference: the two-sided p-value of a paired bootstrap.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p: Option<f64>,
}

/// In the order in which people read them. A score with nothing to count is left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Estimates(pub Vec<(&'static str, Estimate)>);

impl Estimates {
    pub fn get(&self, name: &str) -> Option<Estimate> {
        self.0.iter().find(|(other, _)| *other == name).map(|&(_, estimate)| estimate)
    }
}

impl Serialize for Estimates {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
}

#[derive(Debug, Serialize)]
pub struct SystemScores {
    pub name: String,
    /// How many of its reports were empty or out of scope, and so count as saying nothing.
    pub unread: usize,
    pub scores: Estimates,
    /// How many of each kind, and how many are major.
    pub discrepancies: BTreeMap<&'static str, usize>,
    /// Its scores less those of the first system.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Estimates>,
}

/// It holds no report text.
#[derive(Debug, Serialize)]
pub struct Scores {
    pub model: String,
    pub uncertain: Uncertain,
    pub reports: usize,
    /// How many references were empty or out of scope. They count for no system.
    pub left_out: usize,
    pub resamples: usize,
    pub systems: Vec<SystemScores>,
}

/// Takes the reports of one or more systems, a reference at a time, and keeps only their counts.
pub struct Scorer<'a> {
    sheet: Sheet<'a>,
    systems: Vec<(String, Vec<Row>)>,
    left_out: usize,
}

impl<'a> Scorer<'a> {
    pub fn new(ontology: &'a Ontology, uncertain: Uncertain, systems: Vec<String>) -> Self {
        let systems = systems.into_iter().map(|name| (name, Vec::new())).collect();
        Self { sheet: Sheet::new(ontology, uncertain), systems, left_out: 0 }
    }

    /// Scores one report of each system, or says why the reference is of no use.
    ///
    /// A generated report that cannot be read still counts: to leave it out would reward a system for failing.
    pub fn add(&mut self, reference: &Report, generated: &[Report]) -> Result<Vec<ReportScore>, String> {
        assert_eq!(generated.len(), self.systems.len(), "each system has one report for a reference");
        if let Some(cause) = unreadable(reference) {
            self.left_out += 1;
            return Err(format!("the reference {cause}"));
        }
        let expected = self.sheet.answers(reference);
        let scores = generated.iter().zip(&mut self.systems).map(|(report, (_, rows))| {
            let mut comparison = compare_findings([report, reference], self.sheet.ontology);
            comparison.not_compared = unreadable(report).map(|cause| format!("the generated report {cause}"));
            rows.push(self.sheet.row(&expected, &self.sheet.answers(report), &comparison));
            let score = comparison.score();
            ReportScore { score, discrepancies: comparison.discrepancies, unread: comparison.not_compared }
        });
        Ok(scores.collect())
    }

    /// Every system is scored on the same draws, which is what makes the test of their difference a paired one.
    pub fn finish(self, model: &str, resamples: usize) -> Scores {
        let reports = self.systems.first().map_or(0, |(_, rows)| rows.len());
        let measure = |times: Vec<usize>| -> Vec<_> {
            self.systems.iter().map(|(_, rows)| self.sheet.measures(&self.sheet.sum(rows, &times))).collect()
        };
        let whole = measure(vec![1; reports]);
        let drawn: Vec<_> = draws(reports, resamples).map(measure).collect();
        let systems = self.systems.iter().enumerate().map(|(system, (name, rows))| {
            let own = |all: &Measures, at: usize| all[system][at].1;
            let gain = |all: &Measures, at: usize| Some(own(all, at)? - all[0][at].1?);
            SystemScores {
                name: name.clone(),
                unread: rows.iter().filter(|row| row.is_unread).count(),
                scores: estimates(&whole, &drawn, own, false),
                discrepancies: self.sheet.sum(rows, &vec![1; reports]).discrepancies().collect(),
                difference: (system > 0).then(|| estimates(&whole, &drawn, gain, true)),
            }
        });
        let (uncertain, left_out) = (self.sheet.uncertain, self.left_out);
        Scores { model: model.to_owned(), uncertain, reports, left_out, resamples, systems: systems.collect() }
    }
}

/// Each system's measures over one draw.
type Measures = Vec<Vec<(&'static str, Option<f64>)>>;

fn estimates(
    whole: &Measures,
    drawn: &[Measures],
    value: impl Fn(&Measures, usize) -> Option<f64>,
    is_difference: bool,
) -> Estimates {
    let estimate = |(at, &(name, _)): (usize, &(&'static str, _))| {
        let samples: Vec<f64> = drawn.iter().filter_map(|draw| value(draw, at)).collect();
        let share =
            |side: fn(&&f64) -> bool| (samples.iter().filter(side).count() + 1) as f64 / (samples.len() + 1) as f64;
        let p = (2.0 * share(|gain| **gain <= 0.0).min(share(|gain| **gain >= 0.0))).min(1.0);
        let interval = (!samples.is_empty()).then(|| middle(samples));
        Some((name, Estimate { value: value(whole, at)?, interval, p: interval.and(is_difference.then_some(p)) }))
    };
    Estimates(whole[0].iter().enumerate().filter_map(estimate).collect())
}
