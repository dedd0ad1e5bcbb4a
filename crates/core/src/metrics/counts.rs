//! All that is counted of one pair of reports. Counts add up, so a bootstrap can resample them without matching again.

use std::collections::{BTreeMap, BTreeSet};

use super::Pair;
use super::entities::{EntityTally, entity_matches};
use super::matching::{Boundary, Matching, labels_of};
use super::tally::{Tallies, Tally, ratio};
use crate::{Finding, Ontology, Report, Status};

#[derive(Clone, Debug, Default)]
pub struct Counts<'a> {
    /// How many references have segments.
    segmented: usize,
    windiff: f64,
    same_boundaries: usize,
    same_labels: usize,
    pub segments: Tallies<'a>,
    pub reports: Tallies<'a>,
    scope: Tallies<'a>,
    boundaries: Tally,
    strict: Tally,
    status: Tally,
    attributes: Tally,
    pub entities: BTreeMap<&'a str, EntityTally>,
}

impl<'a> Counts<'a> {
    pub fn of(reference: &'a Report, predicted: &'a Report, ontology: &'a Ontology) -> Self {
        let mut counts = Self::default();
        let [expected, flagged] = [reference, predicted].map(|r| r.out_of_scope.as_deref().into_iter().collect());
        counts.scope.count(&expected, &flagged);
        if reference.out_of_scope.is_some() {
            return counts;
        }
        if ontology.tags_entities() {
            for found in entity_matches(reference, predicted) {
                counts.entities.entry(found.kind).or_default().add(EntityTally::of(&found), 1);
            }
            return counts;
        }
        let matching = by_segment((reference, predicted)).then(|| Matching::new(reference, predicted));
        let whole = || [reference, predicted].map(|report| report_labels(report, ontology));
        let [expected, given] = matching.as_ref().map_or_else(whole, Matching::labels);
        counts.reports.count(&expected, &given);
        counts.same_labels = (expected == given).into();
        if by_status((reference, predicted)) {
            let [expected, given] = [reference, predicted].map(|report| statuses(report).into_iter().collect());
            counts.status = Tally::of(&expected, &given);
        }
        if let Some(matching) = &matching {
            counts.count_segments(matching);
        }
        counts
    }

    fn count_segments(&mut self, matching: &Matching<'a>) {
        (self.segmented, self.windiff) = (1, matching.windiff());
        let [expected, given] = matching.boundaries();
        (self.boundaries, self.same_boundaries) = (Tally::of(&expected, &given), (expected == given).into());
        let [expected, given] = matching.labelled();
        self.strict = Tally::of(&expected, &given);
        for found in matching.matches() {
            let [expected, given] = found.labels();
            self.segments.count(&expected, &given);
            if let (Boundary::Exact, Some(predicted)) = (found.boundary, found.predicted) {
                let [expected, given] = [found.reference[0], predicted].map(|one| one.attribute_names().collect());
                self.attributes.add(Tally::of(&expected, &given), 1);
            }
        }
    }

    /// The sum of some counts, each taken a number of times.
    pub fn sum<'b>(parts: impl IntoIterator<Item = (&'b Self, usize)>) -> Self
    where
        'a: 'b,
    {
        let mut sum = Self::default();
        for (part, times) in parts.into_iter().filter(|&(_, times)| times > 0) {
            sum.segmented += part.segmented * times;
            sum.windiff += part.windiff * times as f64;
            sum.same_boundaries += part.same_boundaries * times;
            sum.same_labels += part.same_labels * times;
            sum.segments.add(&part.segments, times);
            sum.reports.add(&part.reports, times);
            sum.scope.add(&part.scope, times);
            sum.boundaries.add(part.boundaries, times);
            sum.strict.add(part.strict, times);
            sum.status.add(part.status, times);
            sum.attributes.add(part.attributes, times);
            part.entities.iter().for_each(|(kind, &tally)| sum.entities.entry(kind).or_default().add(tally, times));
        }
        sum
    }

    /// Every measure that has something to count, in the order in which people read them.
    pub fn measures(&self) -> Vec<(&'static str, f64)> {
        let mut measures = Vec::new();
        if self.segmented > 0 {
            let mean = |sum: f64| ratio(sum, self.segmented as f64);
            measures.extend([("windiff", mean(self.windiff)), ("mr_at_b", mean(self.same_boundaries as f64))]);
            let names = ["precision_segment", "recall_segment", "f1_segment", "mcc_segment"];
            measures.extend(names.into_iter().zip(macro_means(&self.segments)));
        }
        if let cases @ 1.. = self.reports.cases {
            let names = ["precision_report", "recall_report", "f1_report", "mcc_report"];
            measures.extend(names.into_iter().zip(macro_means(&self.reports)));
            measures.push(("kappa_report", self.reports.macro_mean(|tally| tally.kappa(cases))));
            measures.push(("same_labels", ratio(self.same_labels as f64, cases as f64)));
        }
        if !self.entities.is_empty() {
            let mut all = EntityTally::default();
            self.entities.values().for_each(|&tally| all.add(tally, 1));
            measures.extend(["precision_lenient", "recall_lenient", "f1_lenient"].into_iter().zip(all.lenient()));
            measures.extend(["precision_exact", "recall_exact", "f1_exact"].into_iter().zip(all.exact()));
        }
        let micro = [
            ("f1_boundary", self.boundaries),
            ("f1_strict", self.strict),
            ("f1_status", self.status),
            ("f1_attributes", self.attributes),
            ("f1_scope", self.scope.micro()),
        ];
        measures.extend(micro.into_iter().filter(|(_, tally)| !tally.is_empty()).map(|(name, t)| (name, t.f1())));
        measures
    }
}

fn macro_means(tallies: &Tallies) -> [f64; 4] {
    let mcc = tallies.macro_mean(|tally| tally.mcc(tallies.cases));
    [tallies.macro_mean(Tally::precision), tallies.macro_mean(Tally::recall), tallies.macro_mean(Tally::f1), mcc]
}

/// Whether segments can be compared. A report that was wrongly flagged has missed all of its segments.
pub fn by_segment((reference, predicted): Pair) -> bool {
    let is_segmented = predicted.segments.is_some() || predicted.out_of_scope.is_some();
    reference.out_of_scope.is_none() && reference.segments.is_some() && is_segmented
}

/// Whether statuses can be compared. A report that has only labels says nothing of them.
pub fn by_status((reference, predicted): Pair) -> bool {
    let has_only_labels = |one: &Report| one.segments.is_none() && one.findings.is_empty() && !one.labels.is_empty();
    reference.out_of_scope.is_none() && !has_only_labels(reference) && !has_only_labels(predicted)
}

fn findings(report: &Report) -> impl Iterator<Item = &Finding> {
    let own = report.findings.iter().filter(|_| report.segments.is_none());
    report.segments().iter().flat_map(|segment| &segment.findings).chain(own)
}

/// The union of the segments' labels. Without segments, the labels given and those that follow from the findings.
pub fn report_labels<'a>(report: &'a Report, ontology: &'a Ontology) -> BTreeSet<&'a str> {
    if let Some(segments) = &report.segments {
        return labels_of(segments);
    }
    let implied = report.findings.iter().filter_map(|finding| ontology.label_of(&finding.name, finding.status));
    report.labels.iter().map(String::as_str).chain(implied).collect()
}

/// The strongest status of each finding that a report names.
pub fn statuses(report: &Report) -> BTreeMap<&str, Status> {
    let mut strongest = BTreeMap::new();
    for finding in findings(report) {
        let status = strongest.entry(finding.name.as_str()).or_insert(finding.status);
        *status = finding.status.max(*status);
    }
    strongest
}
