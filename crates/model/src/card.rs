//! What a model says about itself.

use std::collections::BTreeMap;

use radlabel_core::Ontology;
use radlabel_core::tags::Scheme;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    /// The pretrained encoder that training began from.
    pub source: String,
    pub encoder: EncoderShape,
    pub heads: HeadsShape,
    pub ontology: Ontology,
    pub calibration: Calibration,
    /// Measured on the validation reports when the model was trained.
    pub scores: BTreeMap<String, f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EncoderShape {
    pub vocabulary: usize,
    /// How many embeddings the letter trigrams of words are hashed into. Zero turns them off.
    pub trigrams: usize,
    pub width: usize,
    pub layers: usize,
    pub attention_heads: usize,
    pub feed_forward: usize,
    /// The most rows that the encoder sees at once, without the two that mark the window's ends.
    pub window: usize,
    pub epsilon: f32,
    pub pieces: Pieces,
    /// Whether words are put in lower case before the tokeniser sees them.
    pub lowercase: bool,
    pub start_token: u32,
    pub end_token: u32,
    pub mask_token: u32,
}

/// How a word's pieces enter the encoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pieces {
    /// Summed into one row, so "pneumothorax" costs as little as "no".
    Merged,
    /// A row each, as in BERT. The first stands for the word.
    Separate,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HeadsShape {
    pub tags: Scheme,
    pub segmenter: Segmenter,
    /// The width of each direction of each LSTM.
    pub lstm_width: usize,
    /// Whether the linear layer reads the encoder's vector beside the LSTM's.
    pub skip: bool,
    pub decoding: Decoding,
    pub pooling: Pooling,
    /// One whole encoder for each entity type, where the default is one for all.
    pub encoder_per_type: bool,
}

impl Default for HeadsShape {
    fn default() -> Self {
        Self {
            tags: Scheme::Iobes,
            segmenter: Segmenter::Bilstm,
            lstm_width: 64,
            skip: true,
            decoding: Decoding::Crf,
            pooling: Pooling::LabelMax,
            encoder_per_type: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Segmenter {
    Linear,
    Lstm,
    Bilstm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decoding {
    /// Each word's best tag.
    Free,
    /// The best valid sequence.
    Constrained,
    /// The best valid sequence, with a learnt score for each step.
    Crf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pooling {
    Mean,
    MeanSqrt,
    Max,
    Attention,
    Lstm,
    Bilstm,
    /// Every word is scored for every label, and each label takes its best word.
    LabelMax,
}

/// How the network's raw probabilities become decisions and scores.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub finding_threshold: f32,
    pub note_threshold: f32,
    /// A finding's score is `sigmoid(slope × logit + intercept)`.
    pub slope: f32,
    pub intercept: f32,
}

impl Default for Calibration {
    fn default() -> Self {
        Self { finding_threshold: 0.5, note_threshold: 0.5, slope: 1.0, intercept: 0.0 }
    }
}

/// The layout embeddings: four gaps, then three cases.
pub const LAYOUTS: usize = 7;

/// The embedding table holds pieces, then trigrams, then layouts, then positions.
impl EncoderShape {
    pub fn first_layout(&self) -> usize {
        self.vocabulary + self.trigrams
    }

    pub fn first_position(&self) -> usize {
        self.first_layout() + LAYOUTS
    }

    pub fn table_rows(&self) -> usize {
        self.first_position() + self.window + 2
    }
}

impl Card {
    /// Refuses shapes that the kernels cannot run.
    pub fn check(&self) -> Result<()> {
        let Self { encoder, heads, .. } = self;
        let widths = [encoder.width, encoder.feed_forward, heads.lstm_width];
        let sizes = [encoder.vocabulary, encoder.trigrams, encoder.window, encoder.layers, encoder.attention_heads];
        let rules = [
            (sizes.iter().chain(&widths).all(|&size| size < 1 << 22), "a size is beyond four million"),
            (widths.iter().all(|&width| width > 0 && width.is_multiple_of(32)), "widths must be multiples of 32"),
            (
                encoder.width.is_multiple_of(encoder.attention_heads.saturating_mul(16)),
                "the width of an attention head must be a multiple of 16",
            ),
            (encoder.window >= 32, "the window must hold at least 32 rows"),
            (
                [encoder.start_token, encoder.end_token, encoder.mask_token]
                    .iter()
                    .all(|&id| (id as usize) < encoder.vocabulary),
                "a special token is outside the vocabulary",
            ),
            (!heads.encoder_per_type || self.ontology.tags_entities(), "`encoder_per_type` needs entity types"),
        ];
        rules.iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(Error::Architecture(rule)))
    }
}
