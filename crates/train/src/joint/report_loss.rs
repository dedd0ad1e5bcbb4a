//! The report-level loss: a report has a label if any of its segments does.
//!
//! It needs no reference segments, so reports with only report-level labels can be trained on.

use std::ops::Range;

use radlabel_core::{Attribute, Ontology, Status};
use radlabel_model::classify::argmax;
use radlabel_model::columns::Columns;
use radlabel_model::matrix::Matrix;

use super::loss::binary;

/// A logit for a label: one cell of the segments' logits, less another.
#[derive(Clone, Copy)]
struct Evidence {
    plus: usize,
    minus: Option<usize>,
}

impl Evidence {
    fn value(self, logits: &Matrix) -> f32 {
        logits.data[self.plus] - self.minus.map_or(0.0, |cell| logits.data[cell])
    }
}

/// Every way in which one segment can give a label.
fn evidence<'a>(
    logits: &Matrix,
    segment: usize,
    columns: &Columns,
    ontology: &'a Ontology,
) -> Vec<(&'a str, Evidence)> {
    let (row, first) = (logits.row(segment), segment * logits.width);
    let alone = |column: usize| Evidence { plus: first + column, minus: None };
    let mut ways: Vec<_> =
        ontology.notes.iter().enumerate().map(|(i, term)| (term.name.as_str(), alone(columns.findings + i))).collect();
    for (index, term) in ontology.findings.iter().enumerate() {
        let absent = columns.statuses(index).start + Status::Absent as usize;
        let positive = absent + 1 + argmax(&row[absent + 1..columns.statuses(index).end]);
        for (status, plus, minus) in [(Status::Present, positive, absent), (Status::Absent, absent, positive)] {
            // The finding must be named and have the status, so the weaker of the two decides.
            let has_status = Evidence { plus: first + plus, minus: Some(first + minus) };
            let weaker = if has_status.value(logits) < row[index] { has_status } else { alone(index) };
            ways.extend(ontology.label_of(&term.name, status).map(|label| (label, weaker)));
        }
    }
    let change = columns.attribute(Attribute::Change);
    ways.extend(ontology.change_note.as_deref().map(|note| (note, alone(change.start + argmax(&row[change])))));
    ways
}

pub fn report_loss(
    logits: &Matrix,
    segments: Range<usize>,
    labels: &[String],
    (columns, ontology): (&Columns, &Ontology),
    weight: f32,
    gradient: &mut Matrix,
) -> f32 {
    let ways: Vec<_> = segments.flat_map(|segment| evidence(logits, segment, columns, ontology)).collect();
    let mut total = 0.0;
    for label in ontology.labels() {
        let for_label = ways.iter().filter(|(other, _)| *other == label).map(|(_, way)| *way);
        let Some(best) = for_label.max_by(|a, b| a.value(logits).total_cmp(&b.value(logits))) else { continue };
        let (loss, slope) = binary(best.value(logits), labels.iter().any(|other| other == label), weight);
        total += loss;
        gradient.data[best.plus] += slope;
        best.minus.inspect(|&cell| gradient.data[cell] -= slope);
    }
    total
}
