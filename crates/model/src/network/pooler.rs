//! The paper's classifier: pool each segment's words into one vector, and score that.

use std::ops::Range;

use super::lstm::Lstm;
use crate::Result;
use crate::backend::{Activation, FullBackend};
use crate::card::{Card, Pooling};
use crate::matrix::Bags;

enum Pool<B: FullBackend> {
    /// The sum, over the length raised to this power.
    Sum(f32),
    Max,
    Attention(B::Linear),
    Lstm(Lstm<B>),
}

pub struct Pooler<B: FullBackend> {
    pool: Pool<B>,
    scores: B::Linear,
}

impl<B: FullBackend> Pooler<B> {
    /// The per-label maximum needs no pooler, as it scores words.
    pub fn load(source: &B::Source<'_>, card: &Card, outputs: usize) -> Result<Option<Self>> {
        let width = card.encoder.width;
        let pool = match card.heads.pooling {
            Pooling::LabelMax => return Ok(None),
            Pooling::Mean => Pool::Sum(1.0),
            Pooling::MeanSqrt => Pool::Sum(0.5),
            Pooling::Max => Pool::Max,
            Pooling::Attention => Pool::Attention(B::load_linear(source, "pooler.attention", 1, width)?),
            kind @ (Pooling::Lstm | Pooling::Bilstm) => {
                Pool::Lstm(Lstm::load(source, "pooler.lstm", width, card.heads.lstm_width, kind == Pooling::Bilstm)?)
            }
        };
        let inputs = if let Pool::Lstm(lstm) = &pool { lstm.outputs } else { width };
        Ok(Some(Self { pool, scores: B::load_linear(source, "pooler.scores", outputs, inputs)? }))
    }

    /// Segments × outputs. There must be a segment, and none may be empty.
    pub fn forward(&self, backend: &B, words: &B::Tensor, segments: &[Range<usize>]) -> Result<B::Tensor> {
        let pooled = match &self.pool {
            Pool::Sum(power) => {
                let mut bags = Bags::default();
                for run in segments {
                    bags.push(run.clone().map(|word| (word, (run.len() as f32).powf(-power))));
                }
                backend.combine(words, &bags)?
            }
            Pool::Max => backend.max_pool(words, segments)?,
            Pool::Attention(query) => {
                backend.softmax_pool(words, &backend.linear(words, query, Activation::None)?, segments)?
            }
            Pool::Lstm(lstm) => {
                let inside = backend.combine(words, &Bags::picking(segments.iter().cloned().flatten()))?;
                lstm.last_states(backend, &inside, &Vec::from_iter(segments.iter().map(Range::len)))?
            }
        };
        backend.linear(&backend.dropout(pooled)?, &self.scores, Activation::None)
    }
}
