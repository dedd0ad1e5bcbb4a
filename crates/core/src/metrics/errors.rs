//! The kinds of error that were made, and the errors themselves for reading.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Pair;
use super::counts::{by_segment, by_status, report_labels, statuses};
use super::entities::{EntityMatch, entity_matches};
use super::matching::{Boundary, Match, Matching};
use crate::report::named;
use crate::{Entity, Ontology, Report, Segment, markup};

named! {
    /// How a predicted segment's labels stand to those that it should have.
    Labelling { Same = "same", Fewer = "fewer", More = "more", Partly = "partly", Different = "different" }
}

impl Labelling {
    fn of([expected, given]: &[BTreeSet<&str>; 2]) -> Self {
        match (given.is_subset(expected), given.is_superset(expected)) {
            (true, true) => Self::Same,
            (true, false) => Self::Fewer,
            (false, true) => Self::More,
            _ if given.is_disjoint(expected) => Self::Different,
            _ => Self::Partly,
        }
    }
}

/// One label was missed and another was given, in the same segment.
#[derive(Debug, PartialEq, Serialize)]
pub struct Confusion<'a> {
    pub reference: &'a str,
    pub predicted: &'a str,
    pub segments: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct ErrorTypes<'a> {
    pub segmentation: BTreeMap<Boundary, usize>,
    /// Over the predicted segments that touch a reference segment.
    pub classification: BTreeMap<Labelling, usize>,
    /// The most frequent first.
    pub confusions: Vec<Confusion<'a>>,
}

impl<'a> ErrorTypes<'a> {
    pub(super) fn of(pairs: &[Pair<'a>]) -> Self {
        let (mut types, mut confused) = (Self::default(), BTreeMap::new());
        let segmented = pairs.iter().filter(|&&pair| by_segment(pair));
        for found in segmented.flat_map(|(reference, predicted)| Matching::new(reference, predicted).matches()) {
            *types.segmentation.entry(found.boundary).or_default() += 1;
            if matches!(found.boundary, Boundary::Missed | Boundary::Spurious) {
                continue;
            }
            let labels = found.labels();
            *types.classification.entry(Labelling::of(&labels)).or_default() += 1;
            let [expected, given] = &labels;
            for &missed in expected.difference(given) {
                given.difference(expected).for_each(|&extra| *confused.entry((missed, extra)).or_default() += 1);
            }
        }
        let confusion = |((reference, predicted), segments)| Confusion { reference, predicted, segments };
        types.confusions = confused.into_iter().map(confusion).collect();
        types.confusions.sort_by_key(|confusion| Reverse(confusion.segments));
        types
    }
}

/// One disagreement. Each side is in the corpus markup, so it holds report text.
#[derive(Debug, PartialEq, Serialize)]
pub struct Mistake<'a> {
    pub id: &'a str,
    /// A [`Boundary`], or `labels` where the boundaries agree, `report` for report-level labels, or `scope`.
    pub kind: &'static str,
    pub reference: String,
    pub predicted: String,
}

/// Every disagreement, in the order of the reports and of their text.
pub fn mistakes<'a>(pairs: &[Pair<'a>], ontology: &Ontology) -> Vec<Mistake<'a>> {
    let mut mistakes = Vec::new();
    for &(reference, predicted) in pairs {
        let mut found = if reference.out_of_scope.is_some() || predicted.out_of_scope.is_some() {
            let scope = |one: &Report| whole(one, one.out_of_scope.as_deref().unwrap_or("in scope"));
            Vec::from_iter(differing(0, "scope", [reference, predicted].map(scope)))
        } else if ontology.tags_entities() {
            entity_matches(reference, predicted).iter().filter_map(of_entities).collect()
        } else if by_segment((reference, predicted)) {
            Matching::new(reference, predicted).matches().iter().filter_map(|one| of_segments(one, ontology)).collect()
        } else {
            let tags = |one| whole(one, &report_tags(one, by_status((reference, predicted)), ontology));
            Vec::from_iter(differing(0, "report", [reference, predicted].map(tags)))
        };
        found.sort();
        let id = reference.id.as_str();
        mistakes.extend(found.into_iter().map(|(_, kind, [reference, predicted])| Mistake {
            id,
            kind,
            reference,
            predicted,
        }));
    }
    mistakes
}

/// Where a disagreement starts, its kind and its two sides.
type Difference = (usize, &'static str, [String; 2]);

fn differing(start: usize, kind: &'static str, sides: [String; 2]) -> Option<Difference> {
    (sides[0] != sides[1]).then_some((start, kind, sides))
}

fn whole(report: &Report, tags: &str) -> String {
    format!("{{{}|{tags}}}", report.text)
}

fn report_tags(report: &Report, with_findings: bool, ontology: &Ontology) -> String {
    let labels = report_labels(report, ontology).into_iter().map(str::to_owned);
    let findings =
        statuses(report).into_iter().filter(|_| with_findings).map(|(name, status)| format!("{name}={status}"));
    labels.chain(findings).collect::<Vec<_>>().join(" ")
}

fn of_segments(found: &Match, ontology: &Ontology) -> Option<Difference> {
    let first = found.predicted.or(found.reference.first().copied())?;
    let kind = match found.boundary {
        Boundary::Exact if markup::tags(first, ontology) == markup::tags(found.reference[0], ontology) => return None,
        Boundary::Exact => "labels",
        other => other.name(),
    };
    let marked = |side: &[&Segment]| side.iter().map(|one| one.marked(ontology)).collect::<Vec<_>>().join(" ");
    Some((first.start, kind, [marked(&found.reference), marked(found.predicted.as_slice())]))
}

fn of_entities(found: &EntityMatch) -> Option<Difference> {
    let (start, kind) = match (found.reference, found.predicted) {
        _ if found.is_exact() => return None,
        (Some(one), Some(_)) => (one.start, Boundary::Overlap),
        (Some(one), None) => (one.start, Boundary::Missed),
        (None, one) => (one?.start, Boundary::Spurious),
    };
    let sides = [found.reference, found.predicted].map(|side| side.map(Entity::marked).unwrap_or_default());
    Some((start, kind.name(), sides))
}
