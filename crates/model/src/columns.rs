//! What each column of the network's scores means.
//!
//! A word has: tags for each layer | kinds of out-of-scope text | and, for the per-label maximum, labels | attribute
//! values | three statuses. A segment has: labels | attribute values | three statuses for each finding. Labels are the
//! findings, then the notes.

use std::ops::Range;

use radlabel_core::Attribute;
use radlabel_core::crf::TagScores;

use crate::card::{Card, Pooling};
use crate::matrix::Matrix;

pub const STATUSES: usize = 3;
const ATTRIBUTE_VALUES: usize =
    Attribute::Side.value_count() + Attribute::Size.value_count() + Attribute::Change.value_count();

#[derive(Clone, Debug)]
pub struct Columns {
    /// One layer of tags for segments, or one for each entity type.
    pub layers: usize,
    pub findings: usize,
    pub labels: usize,
    tags: usize,
    scopes: usize,
    scores_words: bool,
}

impl Columns {
    pub fn new(card: &Card) -> Self {
        let ontology = &card.ontology;
        let labels = ontology.findings.len() + ontology.notes.len();
        Self {
            layers: ontology.entities.len().max(1),
            findings: ontology.findings.len(),
            labels,
            tags: card.heads.tags.tag_count(),
            scopes: if labels == 0 { 0 } else { ontology.out_of_scope.len() },
            scores_words: labels > 0 && card.heads.pooling == Pooling::LabelMax,
        }
    }

    pub fn word_width(&self) -> usize {
        self.scopes().end + if self.scores_words { self.labels + ATTRIBUTE_VALUES + STATUSES } else { 0 }
    }

    pub fn segment_width(&self) -> usize {
        self.statuses(self.findings).start
    }

    /// Among a word's columns.
    pub fn tags(&self, layer: usize) -> Range<usize> {
        layer * self.tags..(layer + 1) * self.tags
    }

    /// Among a word's columns.
    pub fn scopes(&self) -> Range<usize> {
        self.layers * self.tags..self.layers * self.tags + self.scopes
    }

    /// Among a segment's columns.
    pub fn attribute(&self, kind: Attribute) -> Range<usize> {
        let start = self.labels + Attribute::ALL[..kind as usize].iter().map(|kind| kind.value_count()).sum::<usize>();
        start..start + kind.value_count()
    }

    /// Among a segment's columns.
    pub fn statuses(&self, finding: usize) -> Range<usize> {
        let start = self.labels + ATTRIBUTE_VALUES + finding * STATUSES;
        start..start + STATUSES
    }

    pub fn emissions(&self, scores: &Matrix, words: Range<usize>, layer: usize) -> Vec<TagScores> {
        let emission = |word| {
            let mut emission = TagScores::default();
            emission[..self.tags].copy_from_slice(&scores.row(word)[self.tags(layer)]);
            emission
        };
        words.map(emission).collect()
    }

    /// A text's logit for each kind of out-of-scope text: the mean over its words.
    pub fn scope_logits(&self, scores: &Matrix, words: Range<usize>) -> Vec<f32> {
        let mean = |column| words.clone().map(|word| scores.row(word)[column]).sum::<f32>() / words.len().max(1) as f32;
        self.scopes().map(mean).collect()
    }

    /// The per-label maximum: for each of a segment's columns, the cell of the words' scores that fills it.
    ///
    /// A finding's status is read at its best word, by one head that all findings share. So a rare finding borrows
    /// negation and hedging from the common ones.
    pub fn best_cells(&self, scores: &Matrix, words: Range<usize>) -> Vec<usize> {
        let statuses = scores.width - STATUSES;
        let mut cells = scores.greatest(words, self.scopes().end..statuses);
        for finding in 0..self.findings {
            let first = cells[finding] / scores.width * scores.width + statuses;
            cells.extend(first..first + STATUSES);
        }
        cells
    }
}
