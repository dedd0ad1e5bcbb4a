//! How well predicted labels agree with reference labels. docs/evaluation.md defines each measure.

mod bootstrap;
mod calibration;
mod counts;
mod entities;
mod errors;
mod evaluation;
pub mod generated;
mod matching;
mod pairing;
mod tally;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use self::calibration::Band;
use self::counts::Counts;
pub(crate) use self::counts::by_segment;
pub use self::errors::{Confusion, ErrorTypes, Labelling, Mistake, mistakes};
pub use self::evaluation::{Evaluation, LabelScores, Ratios, TypeScores};
pub use self::matching::Boundary;
pub use self::pairing::{Unpaired, pair};
pub use self::tally::MIN_SUPPORT;
use crate::{Ontology, Report};

/// A reference, and what was predicted for the same text. Both are rolled up.
pub type Pair<'a> = (&'a Report, &'a Report);

/// The measures that stand for a model, on its card and during training.
const HEADLINES: [&str; 10] = [
    "windiff",
    "mr_at_b",
    "f1_segment",
    "f1_report",
    "f1_strict",
    "f1_status",
    "f1_attributes",
    "f1_scope",
    "f1_lenient",
    "f1_exact",
];

/// The main measures by name. None is NaN: one with nothing to count is left out, such as `f1_segment` where no
/// reference has segments. A reference that is out of scope counts only towards `f1_scope`.
pub fn summary(pairs: &[Pair], ontology: &Ontology) -> BTreeMap<String, f64> {
    let counts = count(pairs, ontology);
    let measures = Counts::sum(counts.iter().map(|one| (one, 1))).measures().into_iter();
    measures.filter(|(name, _)| HEADLINES.contains(name)).map(|(name, value)| (name.to_owned(), value)).collect()
}

fn count<'a>(pairs: &[Pair<'a>], ontology: &'a Ontology) -> Vec<Counts<'a>> {
    pairs.iter().map(|&(reference, predicted)| Counts::of(reference, predicted, ontology)).collect()
}
