//! The annotators that stand beside the Spanish tagger in Suárez-Paniagua et al.'s system for SpRadIE, and their merges.
//! None needs a model, a file or the network.
//!
//! ```
//! use radlabel_annotate::{Annotators, Dictionary, Merge};
//! use radlabel_core::Report;
//!
//! let annotators = Annotators { dictionary: Dictionary::default(), translations: None, tolerance: None };
//! let mut report = Report { text: "Ectasia leve de 4,5mm.".into(), ..Report::default() }; // the tagger's answer
//! annotators.merge(Merge::Measure, &mut report)?;
//! let found: Vec<_> = report.entities().iter().map(|entity| entity.marked()).collect();
//! assert_eq!(found, ["[leve|Degree]", "[4,5mm|Measure]"]);
//! # Ok::<(), radlabel_annotate::Untranslated>(())
//! ```

mod dictionary;
mod glossary;
mod lexicon;
mod measurements;
mod merge;
mod phrases;
mod tables;
#[cfg(test)]
mod tests;
mod translation;

pub use dictionary::Dictionary;
pub use measurements::measurements;
pub use merge::{Annotators, Merge, Translations, Untranslated};
use radlabel_core::{Entity, Span};
pub use tables::{Row, Tables};
pub use translation::{MAX_TOLERANCE, Translation, TranslationFault};

const ANATOMY: &str = "Anatomical_Entity";
const FINDING: &str = "Finding";
const DEGREE: &str = "Degree";
const MEASURE: &str = "Measure";

/// Its text is filled in when its report is rolled up.
fn entity(Span { start, end }: Span, kind: &str) -> Entity {
    Entity { start, end, kind: kind.to_owned(), text: String::new() }
}
