//! Checks on a labelled corpus: what it covers, where it repeats or contradicts itself, and what it shares with a test set.
//!
//! Results name reports by their index, and the caller knows their files and lines.

mod conflicts;
mod coverage;
mod overlap;
mod quoting;
mod wording;

use std::collections::HashMap;
use std::hash::Hash;

pub use self::conflicts::{Way, conflicts};
pub use self::coverage::{Coverage, FindingCounts};
pub use self::overlap::{Overlap, Seen};
use crate::Report;

/// The groups of reports that have the same words, whatever their case, layout and punctuation.
pub fn duplicates(reports: &[Report]) -> Vec<Vec<usize>> {
    repeats(reports.iter().map(|report| wording::key(&report.text)))
}

/// The groups of reports that have the same id.
pub fn repeated_ids(reports: &[Report]) -> Vec<Vec<usize>> {
    repeats(reports.iter().map(|report| &report.id))
}

fn repeats<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<Vec<usize>> {
    let mut groups: HashMap<K, Vec<usize>> = HashMap::new();
    keys.enumerate().for_each(|(index, key)| groups.entry(key).or_default().push(index));
    let mut repeats: Vec<_> = groups.into_values().filter(|group| group.len() > 1).collect();
    repeats.sort_unstable();
    repeats
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Ontology, markup};

    fn parsed<const N: usize>(marked: [&str; N], ontology: &Ontology) -> [Report; N] {
        marked.map(|one| markup::parse(one, ontology).unwrap())
    }

    #[test]
    fn duplicates_differ_only_in_case_layout_and_punctuation() {
        let reports = parsed(["Clear lungs.", "?Clear lungs", "CLEAR\r\nLUNGS"], Ontology::chest());
        assert_eq!(duplicates(&reports), [[0, 2]]);
    }

    #[test]
    fn other_tags_or_cuts_conflict_but_an_indication_does_not() {
        let marked = [
            "History: Mild hernia. {Mild hernia.|hernia @small}",
            "Result: {MILD HERNIA|hernia}",
            "{Mild hernia.|hernia @small} {HEART: big, no bulla.|cardiomegaly -bulla}",
            "{HEART: big,|cardiomegaly} {no bulla.|-bulla}",
        ];
        let found = conflicts(&parsed(marked, Ontology::chest()), Ontology::chest());
        let reports: Vec<Vec<_>> = found.iter().map(|ways| ways.iter().map(|way| &way.reports[..]).collect()).collect();
        assert_eq!(reports, [[&[0, 2][..], &[1]], [&[2], &[3]]]);
        assert_eq!(found[0][1].marked, "{MILD HERNIA|hernia}");
    }

    #[test]
    fn a_forgotten_entity_conflicts() {
        let reports = parsed(["[Hígado|Anatomical_Entity] normal.", "Higado normal."], Ontology::spanish());
        assert_eq!(conflicts(&reports, Ontology::spanish())[0].len(), 2);
    }

    #[test]
    fn coverage_counts_each_status_and_lists_what_is_missing() {
        let reports = parsed(["{Gone.|-hernia @resolved} {Maybe.|?hernia recommendation}"], Ontology::chest());
        let coverage = Coverage::of(&reports, Ontology::chest());
        assert_eq!(coverage.findings["hernia"], FindingCounts { present: 0, uncertain: 1, absent: 1, resolved: 1 });
        assert_eq!(coverage.findings["bulla"], FindingCounts::default());
        assert_eq!((coverage.notes["recommendation"], coverage.attributes["resolved"]), (1, 1));
    }

    #[test]
    fn seen_sentences_are_counted_and_cut_out() {
        let [corpus, test] = parsed(
            [
                "Findings: {No\npneumothorax.|-pneumothorax}",
                "IMPRESSION:\n1. {No pneumothorax.|-pneumothorax}\n2. {Hérnia.|hernia}",
            ],
            Ontology::chest(),
        );
        let seen = Seen::new([&corpus]);
        let both = [test.clone(), corpus.clone()];
        assert_eq!(seen.overlap(&both), Overlap { sentences: 3, seen_sentences: 2, seen_share: 2.0 / 3.0 });
        assert_eq!(seen.whole(&both), [1]);
        let (reference, _) = seen.unseen((&test, &test), Ontology::chest()).unwrap();
        assert_eq!((&reference.labels[..], &*reference.segments()[0].text), (&["hernia".to_owned()][..], "Hérnia."));
        assert_eq!(seen.unseen((&corpus, &corpus), Ontology::chest()), None);
    }
}
