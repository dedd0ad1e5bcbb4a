//! Everything that is measured of a set of predictions. It holds no report text.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::calibration::{Band, bands};
use super::counts::Counts;
use super::errors::ErrorTypes;
use super::tally::Tallies;
use super::{Pair, bootstrap, count};
use crate::Ontology;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Ratios {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

impl From<[f64; 3]> for Ratios {
    fn from([precision, recall, f1]: [f64; 3]) -> Self {
        Self { precision, recall, f1 }
    }
}

#[derive(Debug, PartialEq, Serialize)]
pub struct LabelScores {
    /// How many segments or reports have the label in the reference.
    pub reference: usize,
    pub predicted: usize,
    #[serde(flatten)]
    pub ratios: Ratios,
    pub mcc: f64,
    pub kappa: f64,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct TypeScores {
    /// How many entities of the type the reference has.
    pub reference: usize,
    pub predicted: usize,
    pub lenient: Ratios,
    pub exact: Ratios,
}

#[derive(Debug, Serialize)]
pub struct Evaluation<'a> {
    pub reports: usize,
    /// The measures that have something to count, in the order in which people read them.
    #[serde(serialize_with = "as_map")]
    pub scores: Vec<(&'static str, f64)>,
    /// The 95% interval of each score. Empty without resamples.
    pub intervals: BTreeMap<&'static str, [f64; 2]>,
    pub segment_labels: BTreeMap<&'a str, LabelScores>,
    pub report_labels: BTreeMap<&'a str, LabelScores>,
    pub entity_types: BTreeMap<&'a str, TypeScores>,
    #[serde(flatten)]
    pub error_types: ErrorTypes<'a>,
    pub calibration: Vec<Band>,
}

fn as_map<S: Serializer>(scores: &[(&str, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(scores.iter().copied())
}

impl<'a> Evaluation<'a> {
    pub fn new(pairs: &[Pair<'a>], ontology: &'a Ontology, resamples: usize) -> Self {
        let each = count(pairs, ontology);
        let all = Counts::sum(each.iter().map(|one| (one, 1)));
        let entity_types = all.entities.iter().map(|(&kind, tally)| {
            let (lenient, exact) = (tally.lenient().into(), tally.exact().into());
            (kind, TypeScores { reference: tally.reference, predicted: tally.predicted, lenient, exact })
        });
        Self {
            reports: pairs.len(),
            scores: all.measures(),
            intervals: bootstrap::intervals(&each, resamples),
            segment_labels: by_label(&all.segments),
            report_labels: by_label(&all.reports),
            entity_types: entity_types.collect(),
            error_types: ErrorTypes::of(pairs),
            calibration: bands(pairs),
        }
    }

    pub fn score(&self, name: &str) -> Option<f64> {
        self.scores.iter().find(|(other, _)| *other == name).map(|&(_, value)| value)
    }
}

fn by_label<'a>(tallies: &Tallies<'a>) -> BTreeMap<&'a str, LabelScores> {
    let scores = tallies.labels.iter().map(|(&label, &tally)| {
        let scores = LabelScores {
            reference: tally.support(),
            predicted: tally.right + tally.extra,
            ratios: [tally.precision(), tally.recall(), tally.f1()].into(),
            mcc: tally.mcc(tallies.cases),
            kappa: tally.kappa(tallies.cases),
        };
        (label, scores)
    });
    scores.collect()
}
