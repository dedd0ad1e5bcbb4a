//! A report's labels, packed small, with an index of what the filters ask about.

use std::cell::RefCell;

use radlabel_core::{Report, Side, Status};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

/// A finding, note or entity type, as a small number that is quick to compare and to count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term(pub u16);

thread_local! {
    static TERMS: RefCell<Vec<(String, bool)>> = const { RefCell::new(Vec::new()) };
}

impl Term {
    /// A finding and a label can share a name, and are different terms.
    pub fn new(name: &str, is_finding: bool) -> Self {
        TERMS.with_borrow_mut(|terms| {
            let known = terms.iter().position(|term| term.1 == is_finding && term.0 == name);
            Self(known.unwrap_or_else(|| {
                terms.push((name.to_owned(), is_finding));
                terms.len() - 1
            }) as u16)
        })
    }
}

/// What a report as a whole says of one term.
#[derive(Clone, Copy, Debug)]
pub struct Fact {
    pub term: Term,
    /// Notes and entity types have none.
    pub status: Option<Status>,
    /// One bit for each [`Side`] on which it is stated.
    sides: u8,
}

impl Fact {
    pub fn is_on(&self, side: Side) -> bool {
        self.sides & 1 << side as u8 != 0
    }
}

/// As JSON without any text, it takes a third of the memory of a [`Report`], and can be stored as it is.
#[derive(Debug)]
pub struct Labels {
    packed: Box<RawValue>,
    pub facts: Box<[Fact]>,
    /// The lowest score of any finding. A text that the model did not take for a report has 0.
    pub sureness: f32,
    pub out_of_scope: Option<Box<str>>,
}

impl Labels {
    pub fn new(mut report: Report) -> Self {
        (report.id, report.text) = Default::default();
        report.segments.iter_mut().flatten().for_each(|segment| segment.text.clear());
        report.entities.iter_mut().flatten().for_each(|entity| entity.text.clear());
        let scores = report.segments().iter().flat_map(|segment| &segment.findings).filter_map(|found| found.score);
        Self {
            packed: to_raw_value(&report).expect("a report is plain data"),
            facts: facts(&report),
            sureness: if report.out_of_scope.is_some() { 0.0 } else { scores.fold(1.0, f32::min) },
            out_of_scope: report.out_of_scope.map(Into::into),
        }
    }

    /// The report with no id and no text, not even in its segments.
    pub fn bare(&self) -> Report {
        serde_json::from_str(self.packed.get()).expect("it was packed from a report")
    }
}

fn facts(report: &Report) -> Box<[Fact]> {
    let findings = report.findings.iter().map(|finding| {
        let states = |segment: &&radlabel_core::Segment| {
            let agrees = |status: Status| status.is_positive() == finding.status.is_positive();
            segment.findings.iter().any(|other| other.name == finding.name && agrees(other.status))
        };
        let sides = report.segments().iter().filter(states).filter_map(|segment| segment.side);
        let sides = sides.fold(0, |sides, side| sides | 1 << side as u8);
        Fact { term: Term::new(&finding.name, true), status: Some(finding.status), sides }
    });
    let mut others: Vec<&String> = report.labels.iter().chain(report.entities().iter().map(|e| &e.kind)).collect();
    others.sort_unstable();
    others.dedup();
    findings
        .chain(others.into_iter().map(|name| Fact { term: Term::new(name, false), status: None, sides: 0 }))
        .collect()
}

impl Serialize for Labels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.packed.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Labels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Report::deserialize(deserializer).map(Self::new)
    }
}
