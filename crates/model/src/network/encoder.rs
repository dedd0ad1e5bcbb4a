//! BERT's encoder, which is also RoBERTa's.

use crate::Result;
use crate::backend::{Activation, Backend, FullBackend, Norm};
use crate::batch::Batch;
use crate::card::EncoderShape;

pub fn load_norm<B: Backend>(source: &B::Source<'_>, name: &str, shape: &EncoderShape) -> Result<Norm<B::Tensor>> {
    let part = |part| B::load(source, &format!("{name}.{part}"), 1, shape.width);
    Ok(Norm { scale: part("scale")?, shift: part("shift")?, epsilon: shape.epsilon })
}

struct Layer<B: Backend> {
    qkv: B::Linear,
    attended: B::Linear,
    attention_norm: Norm<B::Tensor>,
    up: B::Linear,
    down: B::Linear,
    output_norm: Norm<B::Tensor>,
}

impl<B: Backend> Layer<B> {
    fn load(source: &B::Source<'_>, name: &str, shape: &EncoderShape) -> Result<Self> {
        let linear = |part, outputs, inputs| B::load_linear(source, &format!("{name}.{part}"), outputs, inputs);
        let norm = |part| load_norm::<B>(source, &format!("{name}.{part}"), shape);
        Ok(Self {
            qkv: linear("qkv", 3 * shape.width, shape.width)?,
            attended: linear("attended", shape.width, shape.width)?,
            attention_norm: norm("attention_norm")?,
            up: linear("up", shape.feed_forward, shape.width)?,
            down: linear("down", shape.width, shape.feed_forward)?,
            output_norm: norm("output_norm")?,
        })
    }

    fn forward(&self, backend: &B, x: &B::Tensor, lengths: &[usize], heads: usize) -> Result<B::Tensor> {
        let context = backend.attention(&backend.linear(x, &self.qkv, Activation::None)?, lengths, heads)?;
        let attended = backend.linear(&context, &self.attended, Activation::None)?;
        let x = backend.add_norm(attended, x, &self.attention_norm)?;
        let hidden = backend.linear(&x, &self.up, Activation::Gelu)?;
        backend.add_norm(backend.linear(&hidden, &self.down, Activation::None)?, &x, &self.output_norm)
    }
}

/// The transformer layers, apart from the embedding, so that a GPU can run them alone.
pub struct Layers<B: Backend> {
    layers: Vec<Layer<B>>,
    heads: usize,
}

impl<B: Backend> Layers<B> {
    /// `prefix` is empty, unless the model has an encoder for each entity type.
    pub fn load(source: &B::Source<'_>, prefix: &str, shape: &EncoderShape) -> Result<Self> {
        let layers = (0..shape.layers).map(|i| Layer::load(source, &format!("{prefix}encoder.{i}"), shape));
        Ok(Self { layers: layers.collect::<Result<_>>()?, heads: shape.attention_heads })
    }

    pub fn forward(&self, backend: &B, embedded: B::Tensor, lengths: &[usize]) -> Result<B::Tensor> {
        self.layers.iter().try_fold(embedded, |x, layer| layer.forward(backend, &x, lengths, self.heads))
    }
}

pub struct Encoder<B: FullBackend> {
    table: B::Table,
    norm: Norm<B::Tensor>,
    layers: Layers<B>,
}

impl<B: FullBackend> Encoder<B> {
    pub fn load(source: &B::Source<'_>, prefix: &str, shape: &EncoderShape) -> Result<Self> {
        Ok(Self {
            table: B::load_table(source, &format!("{prefix}encoder.table"), shape.table_rows(), shape.width)?,
            norm: load_norm::<B>(source, &format!("{prefix}encoder.norm"), shape)?,
            layers: Layers::load(source, prefix, shape)?,
        })
    }

    pub fn embed(&self, backend: &B, batch: &Batch) -> Result<B::Tensor> {
        backend.dropout(backend.embed(&self.table, &batch.rows, &self.norm)?)
    }

    /// Rows × width.
    pub fn forward(&self, backend: &B, batch: &Batch) -> Result<B::Tensor> {
        self.layers.forward(backend, self.embed(backend, batch)?, &batch.lengths)
    }
}
