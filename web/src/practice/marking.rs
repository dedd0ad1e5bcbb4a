//! Marks an answer: which findings were right, in a report or in a labelling.

use std::collections::{BTreeMap, BTreeSet};

use radlabel_core::compare::Comparison;
use radlabel_core::{Report, Segment, Status};

/// Whether each finding that came up was right in every way.
pub type Marks = BTreeMap<String, bool>;

fn marks<'a>(all: impl Iterator<Item = (&'a String, bool)>) -> Marks {
    let mut marks = Marks::new();
    all.for_each(|(finding, is_right)| *marks.entry(finding.clone()).or_insert(true) &= is_right);
    marks
}

pub fn of_report(comparison: &Comparison) -> Marks {
    let wrong = comparison.discrepancies.iter().map(|one| (&one.point.finding, false));
    marks(wrong.chain(comparison.agreements.iter().map(|point| (&point.finding, true))))
}

/// The report with its segments, but none of their labels.
pub fn blank(reference: &Report) -> Report {
    let bare = |one: &Segment| Segment { start: one.start, end: one.end, text: one.text.clone(), ..Segment::default() };
    let segments = Some(reference.segments().iter().map(bare).collect());
    Report { text: reference.text.clone(), segments, ..Report::default() }
}

/// A segment of the reference, with the learner's segments over the same words.
pub struct Line<'a> {
    pub expected: &'a Segment,
    pub given: Vec<&'a Segment>,
}

/// Each finding with its status and its segment's attributes. Notes are not marked.
fn claims<'a>(segments: &[&'a Segment]) -> BTreeSet<(&'a String, Status, Vec<&'static str>)> {
    let claims = segments.iter().flat_map(|segment| {
        let attributes = |status: Status| segment.attribute_names().filter(|_| status.is_positive()).collect();
        segment.findings.iter().map(move |finding| (&finding.name, finding.status, attributes(finding.status)))
    });
    claims.collect()
}

impl Line<'_> {
    pub fn is_right(&self) -> bool {
        claims(&[self.expected]) == claims(&self.given)
    }
}

pub fn lines<'a>(answer: &'a Report, reference: &'a Report) -> Vec<Line<'a>> {
    let line = |expected: &'a Segment| {
        let given = answer.segments().iter().filter(|given| given.span().overlap(expected.span()) > 0);
        Line { expected, given: given.collect() }
    };
    reference.segments().iter().map(line).collect()
}

pub fn of_labelling(lines: &[Line]) -> Marks {
    marks(lines.iter().flat_map(|line| {
        let (expected, given) = (claims(&[line.expected]), claims(&line.given));
        let all = expected.union(&given).map(|claim| (claim.0, expected.contains(claim) && given.contains(claim)));
        Vec::from_iter(all)
    }))
}

#[cfg(test)]
mod tests {
    use radlabel_core::compare::compare;
    use radlabel_core::{Ontology, markup};

    use super::*;

    fn report(marked: &str) -> Report {
        markup::parse(marked, Ontology::chest()).unwrap()
    }

    fn listed(marks: &Marks) -> Vec<(&str, bool)> {
        marks.iter().map(|(name, &is_right)| (name.as_str(), is_right)).collect()
    }

    #[test]
    fn a_finding_that_is_right_on_one_side_only_is_wrong() {
        let (answer, reference) = (report("{A|bulla @left} {B|hernia}"), report("{A|bulla @bilateral} {B|hernia}"));
        let marks = of_report(&compare(&answer, &reference, Ontology::chest()));
        assert_eq!(listed(&marks), [("bulla", false), ("hernia", true)]);
    }

    #[test]
    fn a_labelling_needs_statuses_and_attributes_but_no_notes() {
        let reference = report("{A|bulla @left} {B|-hernia} {C|normal}");
        let answer = report("{A|bulla} {B|-hernia} {C|other}");
        let marked = lines(&answer, &reference);
        assert_eq!(Vec::from_iter(marked.iter().map(Line::is_right)), [false, true, true]);
        assert_eq!(listed(&of_labelling(&marked)), [("bulla", false), ("hernia", true)]);
        assert_eq!(
            listed(&of_labelling(&lines(&blank(&reference), &reference))),
            [("bulla", false), ("hernia", false)]
        );
    }
}
