//! The losses on plain logits. Each adds its gradient to a buffer of the same shape, and gives its value.

use radlabel_core::{Attribute, Ontology, Segment};
use radlabel_model::classify::{sigmoid, softmax, softmax_or_none};
use radlabel_model::columns::Columns;

/// Binary cross-entropy, in the form that cannot overflow. Gives the loss and its slope.
pub fn binary(logit: f32, target: bool, weight: f32) -> (f32, f32) {
    let loss = logit.max(0.0) - logit * f32::from(target) + (-logit.abs()).exp().ln_1p();
    (weight * loss, weight * (sigmoid(logit) - f32::from(target)))
}

/// Cross-entropy. The gradient is that of the last `gradient.len()` choices, which leaves out a fixed "none".
pub fn cross_entropy(probabilities: &[f32], target: usize, weight: f32, gradient: &mut [f32]) -> f32 {
    for ((index, p), slot) in probabilities.iter().enumerate().rev().zip(gradient.iter_mut().rev()) {
        *slot += weight * (p - f32::from(index == target));
    }
    // Not `max`, which would hide a NaN from the check that stops the run.
    -weight * (probabilities[target] + 1e-30).ln()
}

/// What a segment should say, and how much each thing that it should not say counts.
pub struct Target<'a> {
    pub segment: &'a Segment,
    pub ontology: &'a Ontology,
    pub absence: &'a [f32],
}

impl Target<'_> {
    /// For each finding and note, whether the segment has it and the weight of that. A note that follows from the
    /// segment's findings is added anyway, so it does not matter what the network says of it.
    pub fn labels(&self) -> impl Iterator<Item = (bool, f32)> {
        let Self { segment, ontology, absence } = self;
        let findings =
            ontology.findings.iter().map(|term| (segment.findings.iter().any(|f| f.name == term.name), true));
        let notes = ontology.notes.iter().map(|term| {
            (segment.labels.contains(&term.name), ontology.implied_labels(segment).all(|label| label != term.name))
        });
        findings
            .chain(notes)
            .zip(*absence)
            .map(|((has, matters), &absence)| (has, f32::from(matters) * if has { 1.0 } else { absence }))
    }

    pub fn label_loss(&self, logits: &[f32], weight: f32, gradient: &mut [f32]) -> f32 {
        let mut total = 0.0;
        for ((logit, slot), (has, matters)) in logits.iter().zip(gradient).zip(self.labels()) {
            let (loss, slope) = binary(*logit, has, weight * matters);
            (total, *slot) = (total + loss, *slot + slope);
        }
        total
    }

    pub fn loss(&self, logits: &[f32], columns: &Columns, weight: f32, gradient: &mut [f32]) -> f32 {
        let mut total = self.label_loss(logits, weight, gradient);
        for finding in &self.segment.findings {
            let Some(index) = self.ontology.findings.iter().position(|term| term.name == finding.name) else {
                continue;
            };
            let at = columns.statuses(index);
            total += cross_entropy(
                &softmax(logits[at.clone()].iter().copied()),
                finding.status as usize,
                weight,
                &mut gradient[at],
            );
        }
        for &kind in Attribute::ALL {
            // A segment that takes no attributes loses them when it is labelled, so "left" is free to mean left everywhere.
            // Only the change must be right for a negated finding too, since "resolved" is what lets it take them.
            if self.segment.takes_attributes() || kind == Attribute::Change && !self.segment.findings.is_empty() {
                let (at, target) = (columns.attribute(kind), self.segment.attribute(kind).map_or(0, |value| value + 1));
                total += cross_entropy(&softmax_or_none(&logits[at.clone()]), target, weight, &mut gradient[at]);
            }
        }
        total
    }
}

/// What a predicted segment should say, given the reference segments that are aligned with it.
pub fn merge<'a>(aligned: impl Iterator<Item = &'a Segment>) -> Segment {
    let mut merged = Segment::default();
    for segment in aligned {
        merged.labels.extend_from_slice(&segment.labels);
        for finding in &segment.findings {
            match merged.findings.iter_mut().find(|other| other.name == finding.name) {
                Some(other) => other.status = other.status.max(finding.status),
                None => merged.findings.push(finding.clone()),
            }
        }
        for &kind in Attribute::ALL {
            merged.set_attribute(kind, merged.attribute(kind).or(segment.attribute(kind)));
        }
    }
    merged
}
