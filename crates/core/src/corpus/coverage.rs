//! How often a corpus has each name of its ontology. A name that it lacks is there with a count of 0.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{Attribute, Change, Ontology, Report, Status};

/// Segments, by what they say of a finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct FindingCounts {
    pub present: usize,
    pub uncertain: usize,
    pub absent: usize,
    /// These are also counted under their status.
    pub resolved: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Coverage<'a> {
    pub reports: usize,
    pub segments: usize,
    pub entities: usize,
    pub findings: BTreeMap<&'a str, FindingCounts>,
    /// Segments with each note, also where a finding or a change implies it.
    pub notes: BTreeMap<&'a str, usize>,
    pub attributes: BTreeMap<&'a str, usize>,
    pub entity_types: BTreeMap<&'a str, usize>,
    /// Reports that have labels but no segments, by label.
    pub report_labels: BTreeMap<&'a str, usize>,
    pub out_of_scope: BTreeMap<&'a str, usize>,
}

impl<'a> Coverage<'a> {
    pub fn of(reports: &'a [Report], ontology: &'a Ontology) -> Self {
        let segments = || reports.iter().flat_map(Report::segments);
        let entities = || reports.iter().flat_map(Report::entities);
        let mut findings: BTreeMap<_, _> =
            ontology.findings.iter().map(|term| (term.name.as_str(), FindingCounts::default())).collect();
        for segment in segments() {
            for finding in &segment.findings {
                let counts = findings.entry(&finding.name).or_default();
                counts.resolved += usize::from(segment.change == Some(Change::Resolved));
                match finding.status {
                    Status::Present => counts.present += 1,
                    Status::Uncertain => counts.uncertain += 1,
                    Status::Absent => counts.absent += 1,
                }
            }
        }
        let labels = segments().flat_map(|segment| &segment.labels).map(String::as_str);
        let values = Attribute::values().map(|(.., name)| name).filter(|_| !ontology.findings.is_empty());
        let unsegmented = reports.iter().filter(|report| report.segments.is_none());
        let kinds = reports.iter().filter_map(|report| report.out_of_scope.as_deref());
        Self {
            reports: reports.len(),
            segments: segments().count(),
            entities: entities().count(),
            findings,
            notes: counted(ontology.notes.iter().map(|term| &*term.name), labels.filter(|name| ontology.is_note(name))),
            attributes: counted(values, segments().flat_map(|segment| segment.attribute_names())),
            entity_types: counted(ontology.entities.iter().map(|term| &*term.name), entities().map(|one| &*one.kind)),
            report_labels: counted([], unsegmented.flat_map(|report| &report.labels).map(String::as_str)),
            out_of_scope: counted(ontology.out_of_scope.iter().map(String::as_str), kinds),
        }
    }
}

fn counted<'a, 'b: 'a, 'c: 'a>(
    known: impl IntoIterator<Item = &'b str>,
    found: impl Iterator<Item = &'c str>,
) -> BTreeMap<&'a str, usize> {
    let mut counts: BTreeMap<&str, usize> = known.into_iter().map(|name| (name, 0)).collect();
    found.for_each(|name| *counts.entry(name).or_default() += 1);
    counts
}
