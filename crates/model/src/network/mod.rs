//! The joint network, written once for every back end.
//!
//! ```text
//! rows → encoder → a vector a word ┬→ LSTM → linear → scores a word: tags, scope, and labels for the per-label maximum
//!                                  └→ any other pooler → scores a segment
//! ```

pub mod encoder;
mod lstm;
mod pooler;

use radlabel_core::crf::Chain;
use radlabel_core::tags::TAGS;

use self::encoder::Encoder;
use self::lstm::Lstm;
pub use self::pooler::Pooler;
use crate::Result;
use crate::backend::{Activation, FullBackend};
use crate::batch::Batch;
use crate::card::{Card, Decoding, Segmenter};
use crate::columns::Columns;
use crate::matrix::Bags;

/// What the network makes of the kept words of a batch.
pub struct Reading<T> {
    /// Words × [`Columns::word_width`].
    pub scores: T,
    /// Words × the encoder's width.
    pub vectors: T,
}

/// An encoder and the layers that score its words.
pub struct Tagger<B: FullBackend> {
    pub encoder: Encoder<B>,
    lstm: Option<Lstm<B>>,
    skip: bool,
    scores: B::Linear,
}

impl<B: FullBackend> Tagger<B> {
    fn load(source: &B::Source<'_>, prefix: &str, card: &Card, outputs: usize) -> Result<Self> {
        let (width, heads) = (card.encoder.width, &card.heads);
        let lstm = |both_ways| Lstm::load(source, &format!("{prefix}tagger.lstm"), width, heads.lstm_width, both_ways);
        let lstm =
            (heads.segmenter != Segmenter::Linear).then(|| lstm(heads.segmenter == Segmenter::Bilstm)).transpose()?;
        let skip = heads.skip || lstm.is_none();
        let inputs = lstm.as_ref().map_or(0, |lstm| lstm.outputs) + if skip { width } else { 0 };
        let scores = B::load_linear(source, &format!("{prefix}tagger.scores"), outputs, inputs)?;
        Ok(Self { encoder: Encoder::load(source, prefix, &card.encoder)?, lstm, skip, scores })
    }

    /// All that follows the encoder.
    pub fn read_encoded(&self, backend: &B, encoded: &B::Tensor, batch: &Batch) -> Result<Reading<B::Tensor>> {
        let words = backend.combine(encoded, &Bags::picking(batch.word_rows.iter().copied()))?;
        let states = self.lstm.as_ref().map(|lstm| lstm.states(backend, &words, &batch.word_counts)).transpose()?;
        let parts: Vec<_> = self.skip.then_some(&words).into_iter().chain(states.iter().flatten()).collect();
        let scores =
            backend.linear(&backend.dropout(backend.side_by_side(&parts)?)?, &self.scores, Activation::None)?;
        if batch.kept.len() == batch.word_rows.len() {
            return Ok(Reading { scores, vectors: words });
        }
        let kept = Bags::picking(batch.kept.iter().copied());
        Ok(Reading { scores: backend.combine(&scores, &kept)?, vectors: backend.combine(&words, &kept)? })
    }
}

/// What the names of each encoder's weights start with.
pub fn prefixes(card: &Card) -> Vec<String> {
    match card.heads.encoder_per_type {
        true => card.ontology.entities.iter().map(|term| format!("{}.", term.name)).collect(),
        false => vec![String::new()],
    }
}

pub struct Network<B: FullBackend> {
    /// One, or one for each entity type.
    pub taggers: Vec<Tagger<B>>,
    /// The CRF's steps: a row for each layer of tags, holding from × to.
    pub transitions: Option<B::Tensor>,
    pub pooler: Option<Pooler<B>>,
    pub columns: Columns,
}

impl<B: FullBackend> Network<B> {
    pub fn load(source: &B::Source<'_>, card: &Card) -> Result<Self> {
        card.check()?;
        let (columns, prefixes) = (Columns::new(card), prefixes(card));
        let tagger = |prefix: &String| Tagger::load(source, prefix, card, columns.word_width() / prefixes.len());
        let transitions = || B::load(source, "tagger.transitions", columns.layers, TAGS.len().pow(2));
        Ok(Self {
            taggers: prefixes.iter().map(tagger).collect::<Result<_>>()?,
            transitions: (card.heads.decoding == Decoding::Crf).then(transitions).transpose()?,
            pooler: if columns.labels == 0 { None } else { Pooler::load(source, card, columns.segment_width())? },
            columns,
        })
    }

    pub fn forward(&self, backend: &B, batch: &Batch) -> Result<Reading<B::Tensor>> {
        let read = |tagger: &Tagger<B>| tagger.read_encoded(backend, &tagger.encoder.forward(backend, batch)?, batch);
        let mut reading = read(&self.taggers[0])?;
        for tagger in &self.taggers[1..] {
            reading.scores = backend.side_by_side(&[&reading.scores, &read(tagger)?.scores])?;
        }
        Ok(reading)
    }

    /// The chain that decodes each layer of tags.
    pub fn chains(&self, backend: &B, card: &Card) -> Result<Vec<Chain>> {
        let learnt = self.transitions.as_ref().map(|steps| backend.read(steps)).transpose()?;
        let chain = |layer| match (&learnt, card.heads.decoding) {
            (Some(steps), _) => {
                Chain::constrained(card.heads.tags, |from, to| steps.row(layer)[from * TAGS.len() + to])
            }
            (None, Decoding::Free) => Chain::free(card.heads.tags),
            (None, _) => Chain::constrained(card.heads.tags, |_, _| 0.0),
        };
        Ok((0..self.columns.layers).map(chain).collect())
    }
}
