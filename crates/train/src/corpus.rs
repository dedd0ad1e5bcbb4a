//! The built-in corpora, which are model-written and model-labelled, and their fixed validation parts.

use include_dir::{Dir, include_dir};
use radlabel_core::{Ontology, Report, markup};

use crate::weights::stable_hash;

static CHEST: Dir = include_dir!("$CARGO_MANIFEST_DIR/corpus/chest");
static SPANISH: Dir = include_dir!("$CARGO_MANIFEST_DIR/corpus/es-entities");

/// One report in this many is set aside for validation.
const VALIDATION: u64 = 12;

/// The corpus of the shipped model `chest` or `es-entities`, validation part included. Any other name has none.
pub fn built_in(name: &str) -> Vec<Report> {
    let Some(ontology) = Ontology::named(name) else { return Vec::new() };
    let mut files: Vec<_> = if ontology.tags_entities() { &SPANISH } else { &CHEST }.files().collect();
    files.sort_by_key(|file| file.path());
    let reports =
        files.into_iter().filter_map(|file| file.contents_utf8()).flat_map(|text| markup::parse_file(text, ontology));
    reports.filter_map(|(_, report)| report.ok()).collect()
}

/// Chest reports that were written apart from the corpus, and are never trained on.
pub(crate) fn chest_test_set() -> Vec<Report> {
    let reports = markup::parse_file(include_str!("../corpus/test/chest.txt"), Ontology::chest());
    reports.into_iter().filter_map(|(_, report)| report.ok()).collect()
}

/// Words beyond the corpus whose pieces a pruned vocabulary keeps.
pub(crate) fn further_words(ontology: &Ontology) -> &'static str {
    match ontology.tags_entities() {
        true => include_str!("../corpus/words/es-entities.txt"),
        false => include_str!("../corpus/words/chest.txt"),
    }
}

/// Decided by the text, so that copies of a report fall on the same side and the split survives reordering.
pub fn is_validation(text: &str) -> bool {
    stable_hash(text.as_bytes()).is_multiple_of(VALIDATION)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_built_in_report_has_faulty_markup() {
        for (folder, ontology) in [(&CHEST, Ontology::chest()), (&SPANISH, Ontology::spanish())] {
            for file in folder.files() {
                for (line, report) in markup::parse_file(file.contents_utf8().unwrap(), ontology) {
                    assert_eq!(report.err(), None, "{}:{line}", file.path().display());
                }
            }
        }
    }

    #[test]
    fn every_chest_finding_is_often_positive_and_also_negated_and_hedged() {
        use radlabel_core::Status::{Absent, Present, Uncertain};
        let reports = built_in("chest");
        let found: Vec<_> = reports.iter().flat_map(Report::segments).flat_map(|segment| &segment.findings).collect();
        for term in &Ontology::chest().findings {
            let count = |status| found.iter().filter(|f| f.name == term.name && f.status == status).count();
            let [present, uncertain, absent] = [Present, Uncertain, Absent].map(count);
            assert!(
                present + uncertain >= 150 && uncertain > 0 && absent > 0,
                "{}: {present}, {uncertain}, {absent}",
                term.name
            );
        }
    }
}
