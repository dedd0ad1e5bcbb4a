//! An evaluation for people to read.

use std::collections::BTreeMap;

use radlabel_annotate::Row;
use radlabel_core::Ontology;
use radlabel_core::metrics::{Band, Confusion, Evaluation, LabelScores, MIN_SUPPORT, Mistake, Ratios, TypeScores};

use super::Results;
use crate::listing::{Listing, one_line};
use crate::messages::counted;

/// JSON has them all.
const SHOWN_CONFUSIONS: usize = 10;
const ENTITY_COLUMNS: [&str; 6] = ["lenient P", "R", "F1", "exact P", "R", "F1"];

fn figure(value: f64) -> String {
    format!("{value:.3}")
}

fn figures(Ratios { precision, recall, f1 }: Ratios) -> [String; 3] {
    [precision, recall, f1].map(figure)
}

fn score(evaluation: &Evaluation, name: &str) -> String {
    evaluation.score(name).map(figure).unwrap_or_default()
}

fn interval(evaluation: &Evaluation, name: &str) -> String {
    evaluation.intervals.get(name).map(|[low, high]| format!("{low:.3} to {high:.3}")).unwrap_or_default()
}

/// The heading of a column of intervals, which are not always made.
fn interval_heading<'a>(evaluation: &Evaluation, heading: &'a str) -> &'a str {
    if evaluation.intervals.is_empty() { "" } else { heading }
}

fn opening(predicted_by: &str, reports: usize) -> Listing {
    let mut listing = Listing::default();
    listing.paragraph(format!("{predicted_by} on {}", counted(reports as u64, "report")));
    listing
}

pub fn results(Results { predicted_by, evaluation, unseen, errors }: &Results) -> Listing {
    let mut listing = opening(predicted_by, evaluation.reports);
    scores(&mut listing, "Measure", evaluation);
    if let Some(unseen) = unseen {
        listing.paragraph(unseen.overlap.to_string());
        scores(&mut listing, "On the other sentences", &unseen.evaluation);
    }
    labels(&mut listing, "Label, by segment", &evaluation.segment_labels);
    labels(&mut listing, "Label, by report", &evaluation.report_labels);
    if evaluation.report_labels.values().any(|scores| scores.reference < MIN_SUPPORT) {
        listing.paragraph(format!(
            "* Fewer than {MIN_SUPPORT} in the reference: left out of the macro averages, unless all are."
        ));
    }
    types(&mut listing, &evaluation.entity_types);

    listing.counts(["Boundaries", "segments"], &evaluation.error_types.segmentation);
    listing.counts(["Labels given", "segments"], &evaluation.error_types.classification);
    let confusions = evaluation.error_types.confusions.iter().take(SHOWN_CONFUSIONS);
    let named = confusions
        .map(|Confusion { reference, predicted, segments }| (format!("{reference} as {predicted}"), segments));
    listing.counts(["Most confused", "segments"], named);
    let band = |Band { from, to, findings, mean_score, share_right }: &Band| {
        (format!("{from:.2} to {to:.2}"), vec![findings.to_string(), figure(*mean_score), figure(*share_right)])
    };
    listing.table(&["Score", "findings", "mean score", "share right"], evaluation.calibration.iter().map(band));
    listing.list("Errors (- reference, + predicted)", errors.iter().flatten().map(mistake));
    listing
}

fn scores(listing: &mut Listing, heading: &str, evaluation: &Evaluation) {
    let rows = evaluation.scores.iter().map(|&(name, value)| (name, vec![figure(value), interval(evaluation, name)]));
    listing.table(&[heading, "score", interval_heading(evaluation, "95% interval")], rows);
}

fn labels(listing: &mut Listing, heading: &str, labels: &BTreeMap<&str, LabelScores>) {
    let rows = labels.iter().map(|(label, scores)| {
        let counts = [scores.reference, scores.predicted].map(|count| count.to_string());
        let name = format!("{label}{}", if scores.reference < MIN_SUPPORT { " *" } else { "" });
        (name, [&counts[..], &figures(scores.ratios), &[scores.mcc, scores.kappa].map(figure)].concat())
    });
    listing.table(&[heading, "reference", "predicted", "precision", "recall", "F1", "MCC", "kappa"], rows);
}

fn types(listing: &mut Listing, types: &BTreeMap<&str, TypeScores>) {
    let rows = types.iter().map(|(kind, scores)| {
        let counts = [scores.reference, scores.predicted].map(|count| count.to_string());
        (kind, [&counts[..], &figures(scores.lenient), &figures(scores.exact)].concat())
    });
    listing.table(&[&["Type", "reference", "predicted"][..], &ENTITY_COLUMNS].concat(), rows);
}

fn mistake(Mistake { id, kind, reference, predicted }: &Mistake) -> String {
    let sides = [('-', reference), ('+', predicted)].into_iter().filter(|(_, side)| !side.is_empty());
    let sides: String = sides.map(|(sign, side)| format!("\n  {sign} {}", one_line(side))).collect();
    format!("{}: {kind}{sides}", one_line(id))
}

/// Two tables for each comparison: the scores over all types, and the lenient F1 of each type.
pub fn tables(predicted_by: &str, reports: usize, tables: &[(&str, Vec<Row>)]) -> Listing {
    let mut listing = opening(predicted_by, reports);
    for (name, rows) in tables {
        let overall = rows.iter().map(|Row { name, evaluation }| {
            let measures =
                ["precision_lenient", "recall_lenient", "f1_lenient", "precision_exact", "recall_exact", "f1_exact"];
            (
                name,
                [&measures.map(|measure| score(evaluation, measure))[..], &[interval(evaluation, "f1_lenient")]]
                    .concat(),
            )
        });
        let last = interval_heading(&rows[0].evaluation, "lenient F1, 95%");
        listing.table(&[&[*name][..], &ENTITY_COLUMNS, &[last]].concat(), overall);

        let lenient = |kind, row: &Row| row.evaluation.entity_types.get(kind).map(|scores| figure(scores.lenient.f1));
        let by_type = Ontology::spanish()
            .names()
            .map(|kind| (kind, rows.iter().map(|row| lenient(kind, row).unwrap_or_default()).collect()));
        let header: Vec<_> = std::iter::once("lenient F1").chain(rows.iter().map(|row| row.name)).collect();
        listing.table(&header, by_type);
    }
    listing
}
