//! How well predicted labels agree with reference labels. docs/evaluation.md defines each measure.

mod counts;
mod entities;
mod matching;
mod tally;

use std::collections::BTreeMap;

use self::counts::Counts;
pub use self::matching::Boundary;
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
