//! Compares a draft with a final report, finding by finding. docs/compare.md gives the rules.
//!
//! Each report becomes observations, these are matched, their differences are listed, and the differences that come
//! from one mistake are gathered into one discrepancy.

mod difference;
mod kinship;
mod matching;
mod mistake;
mod observation;
pub mod pairing;
mod sentence;
mod summary;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use self::difference::{Difference, differences};
use self::matching::{Matching, PARTIES};
pub use self::sentence::Voice;
pub use self::summary::{Counts, Summary};
use crate::report::named;
use crate::validate::{Fault, known};
use crate::{Ontology, Report, Side, Urgency};

named! {
    Kind {
        FalseFinding = "false_finding",
        MissedFinding = "missed_finding",
        WrongSide = "wrong_side",
        WrongSize = "wrong_size",
        WrongCertainty = "wrong_certainty",
        WrongChange = "wrong_change"
    }
}

/// A segment that shows a discrepancy or an agreement.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evidence {
    /// Among the report's segments.
    #[serde(skip)]
    pub index: usize,
    pub start: usize,
    pub end: usize,
    pub text: String,
}

/// One report's part in a discrepancy or an agreement.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Statement {
    /// A status, or the value of the attribute that is in question. `None` if the finding is not mentioned.
    pub says: Option<&'static str>,
    pub segments: Vec<Evidence>,
}

/// A finding, and what the two reports say of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Point {
    pub finding: String,
    #[serde(skip)]
    title: String,
    /// Other findings that the same words got wrong.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub side: Option<Side>,
    /// The greatest among its findings.
    pub urgency: Urgency,
    pub draft: Statement,
    #[serde(rename = "final")]
    pub reference: Statement,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Discrepancy {
    pub kind: Kind,
    /// Whether the finding is urgent or critical.
    pub major: bool,
    /// In [`Voice::DRAFT`].
    pub sentence: String,
    #[serde(flatten)]
    pub point: Point,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Comparison {
    /// The most urgent first.
    pub discrepancies: Vec<Discrepancy>,
    /// The present or uncertain findings on which the two agree in every way.
    #[serde(skip)]
    pub agreements: Vec<Point>,
    /// Why the two were not compared. To have no discrepancy then means nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_compared: Option<String>,
}

impl Comparison {
    /// The share of agreements among agreements and discrepancies: 1 for two normal reports, and 0 if not compared.
    pub fn score(&self) -> f64 {
        match self.agreements.len() + self.discrepancies.len() {
            _ if self.not_compared.is_some() => 0.0,
            0 => 1.0,
            points => self.agreements.len() as f64 / points as f64,
        }
    }

    pub fn majors(&self) -> usize {
        self.discrepancies.iter().filter(|discrepancy| discrepancy.major).count()
    }
}

/// Why a report says nothing that could be compared, as the end of a sentence about it.
pub fn unreadable(report: &Report) -> Option<String> {
    match &report.out_of_scope {
        _ if report.text.trim().is_empty() => Some("is empty".to_owned()),
        Some(kind) => Some(format!("is out of scope ({kind})")),
        None => report.segments.is_none().then(|| "has no segments".to_owned()),
    }
}

/// A teacher's own urgencies, by finding.
pub type Urgencies = BTreeMap<String, Urgency>;

/// The ontology with some of its urgencies replaced.
pub fn with_urgencies(ontology: &Ontology, urgencies: &Urgencies) -> Result<Ontology, Fault> {
    for name in urgencies.keys() {
        known("finding", name, ontology.findings.iter().map(|term| term.name.as_str()))?;
    }
    let mut ontology = ontology.clone();
    ontology.findings.iter_mut().for_each(|term| term.urgency = *urgencies.get(&term.name).unwrap_or(&term.urgency));
    Ok(ontology)
}

/// Compares two rolled-up reports.
pub fn compare(draft: &Report, reference: &Report, ontology: &Ontology) -> Comparison {
    let faults = [(Voice::DRAFT.draft, draft), (Voice::DRAFT.reference, reference)].into_iter();
    let faults: Vec<_> = faults.filter_map(|(name, report)| Some(format!("{name} {}", unreadable(report)?))).collect();
    if !faults.is_empty() {
        return Comparison { not_compared: Some(faults.join(", and ")), ..Comparison::default() };
    }
    compare_findings([draft, reference], ontology)
}

/// Compares whatever findings the two have, even where one is [`unreadable`].
pub(crate) fn compare_findings(reports: [&Report; 2], ontology: &Ontology) -> Comparison {
    let mut comparison = Comparison::default();
    for group in mistake::gather(differences(&Matching::new(reports))) {
        match conclude(&group, reports, ontology) {
            (None, point) => comparison.agreements.push(point),
            (Some(kind), point) => {
                let (major, sentence) = (point.urgency > Urgency::Routine, Voice::DRAFT.sentence(kind, &point));
                comparison.discrepancies.push(Discrepancy { kind, major, sentence, point });
            }
        }
    }
    let order = |point: &Point| (Reverse(point.urgency), point.finding.clone(), point.side);
    comparison.discrepancies.sort_by_cached_key(|one| (order(&one.point), one.kind));
    comparison.agreements.sort_by_cached_key(order);
    comparison
}

/// Names a group of differences after the firmest and most urgent of them.
fn conclude(group: &[Difference], reports: [&Report; 2], ontology: &Ontology) -> (Option<Kind>, Point) {
    let urgency = |one: &Difference| ontology.finding(one.finding).map_or(Urgency::Routine, |term| term.urgency);
    let lead = group.iter().min_by_key(|one| (one.is_hedge(), Reverse(urgency(one)), one.finding, one.side));
    let lead = lead.expect("no group is empty");
    let sides: BTreeSet<_> = group.iter().filter(|one| one.family == lead.family).filter_map(|one| one.side).collect();
    let also: BTreeSet<_> = group.iter().map(|one| one.finding).filter(|&name| name != lead.finding).collect();
    let [draft, reference] = PARTIES.map(|party| {
        let indices: BTreeSet<_> = group.iter().flat_map(|one| &one.segments[party]).collect();
        let evidence = indices.into_iter().map(|&index| {
            let segment = &reports[party].segments()[index];
            Evidence { index, start: segment.start, end: segment.end, text: segment.text.clone() }
        });
        Statement { says: lead.says[party], segments: evidence.collect() }
    });
    let point = Point {
        finding: lead.finding.to_owned(),
        title: ontology.title(lead.finding).to_owned(),
        also: also.into_iter().map(str::to_owned).collect(),
        side: if sides.len() > 1 { Some(Side::Bilateral) } else { lead.side },
        urgency: group.iter().map(urgency).fold(Urgency::Routine, Urgency::max),
        draft,
        reference,
    };
    (lead.kind, point)
}
