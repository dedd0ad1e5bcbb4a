//! From a segment's logits to its findings, notes and attributes.

use radlabel_core::{Attribute, Finding, Segment, Status};

use crate::card::Card;
use crate::columns::Columns;

/// A text is turned away only when the model is this sure, since a report that is turned away gets no labels.
const OUT_OF_SCOPE: f32 = 0.8;

pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

pub fn logit(probability: f32) -> f32 {
    let p = probability.clamp(1e-6, 1.0 - 1e-6);
    (p / (1.0 - p)).ln()
}

pub fn softmax(logits: impl Iterator<Item = f32> + Clone) -> Vec<f32> {
    let top = logits.clone().fold(f32::NEG_INFINITY, f32::max);
    let total: f32 = logits.clone().map(|logit| (logit - top).exp()).sum();
    logits.map(|logit| (logit - top).exp() / total).collect()
}

/// The probabilities of a choice whose first option is "none of these", with a logit that is fixed at zero.
pub fn softmax_or_none(logits: &[f32]) -> Vec<f32> {
    softmax([0.0].into_iter().chain(logits.iter().copied()))
}

pub fn argmax(values: &[f32]) -> usize {
    (0..values.len()).fold(0, |best, i| if values[i] > values[best] { i } else { best })
}

/// The kind of out-of-scope text, if it is one.
pub fn out_of_scope(logits: &[f32], card: &Card) -> Option<String> {
    (softmax_or_none(logits)[0] < 1.0 - OUT_OF_SCOPE).then(|| card.ontology.out_of_scope[argmax(logits)].clone())
}

/// Gives the segment its findings, notes and attributes, but not its place or its rolled-up labels.
pub fn classify(logits: &[f32], columns: &Columns, card: &Card) -> Segment {
    let Card { ontology, calibration, .. } = card;
    let (for_finding, for_note) = (logit(calibration.finding_threshold), logit(calibration.note_threshold));
    let passes = |&label: &usize| logits[label] > if label < columns.findings { for_finding } else { for_note };
    let mut chosen: Vec<_> = (0..columns.labels).filter(passes).collect();
    if chosen.is_empty() {
        // Every segment says something. A wrong note does less harm than a wrong finding, so a long shot yields to one.
        let best = argmax(&logits[..columns.labels]);
        let long_shot = sigmoid(logits[best]) < calibration.finding_threshold / 3.0 && !ontology.notes.is_empty();
        chosen.push(if long_shot {
            columns.findings + argmax(&logits[columns.findings..columns.labels])
        } else {
            best
        });
    }

    let mut segment = Segment::default();
    for label in chosen {
        let Some(term) = ontology.findings.get(label) else {
            segment.labels.push(ontology.notes[label - columns.findings].name.clone());
            continue;
        };
        let statuses = softmax(logits[columns.statuses(label)].iter().copied());
        let status = argmax(&statuses);
        let score =
            sigmoid(calibration.slope * logit(sigmoid(logits[label]) * statuses[status]) + calibration.intercept);
        segment.findings.push(Finding {
            score: Some((score * 1e3).round() / 1e3),
            ..Finding::new(&term.name, Status::ALL[status])
        });
    }
    for &kind in Attribute::ALL {
        segment.set_attribute(kind, argmax(&softmax_or_none(&logits[columns.attribute(kind)])).checked_sub(1));
    }
    if !segment.takes_attributes() {
        (segment.side, segment.size, segment.change) = (None, None, None);
    }
    segment
}
