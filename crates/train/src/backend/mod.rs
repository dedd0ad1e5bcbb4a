//! The f32 back end, on candle: for training, and the reference for the others.
//!
//! candle's own fused ops have no backward pass and its plain ones are slow on a CPU, so the CPU runs the ops of
//! [`fused`]. A GPU runs those of [`composed`], which candle differentiates, and against which the fused ones are tested.

mod composed;
mod derivatives;
mod dropout;
mod fused;
mod gradients;
mod product;
mod source;

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use candle_core::{Device, Tensor, Var};
use radlabel_model::Result;
use radlabel_model::backend::{Activation, Backend, Direction, FullBackend, Norm};
use radlabel_model::kernels::rows;
use radlabel_model::matrix::{Bags, Matrix};

use self::dropout::Dropout;
pub use self::gradients::{Gradient, Gradients};
pub use self::product::Precision;
pub use self::source::Source;

/// Where and how the arithmetic is done.
#[derive(Clone, Debug)]
pub struct Engine {
    pub device: Device,
    /// `None` runs the composed ops.
    fused: Option<Precision>,
}

impl Engine {
    pub fn new(device: Device, precision: Precision) -> Self {
        Self { fused: device.is_cpu().then_some(precision), device }
    }

    /// The CPU, in full precision.
    pub fn reference() -> Self {
        Self::new(Device::Cpu, Precision::F32)
    }

    /// The ops that a GPU runs: on one if there is one, and otherwise on the CPU.
    #[cfg(test)]
    pub fn composed() -> Self {
        Self { device: Device::new_cuda(0).unwrap_or(Device::Cpu), fused: None }
    }
}

pub struct Linear {
    weight: Tensor,
    bias: Tensor,
    packed: Option<Arc<product::Packed>>,
}

/// The embedding table stays in main memory, where only the rows that a batch uses get a gradient.
#[derive(Clone)]
pub struct Table {
    name: String,
    rows: Arc<Matrix>,
}

/// One pass over one batch.
pub struct Candle {
    engine: Engine,
    dropout: f32,
    next_mask: AtomicU32,
    /// Each sum of embeddings is a leaf of the graph, whose gradient [`Gradients`] spreads over the table.
    embedded: Mutex<Vec<(Table, Bags, Var)>>,
    /// When set, collects what each feed-forward block activates, for pruning.
    pub activations: Option<Mutex<Vec<Matrix>>>,
}

impl Candle {
    pub fn new(engine: &Engine, dropout: f32, seed: u32) -> Self {
        Self { engine: engine.clone(), dropout, next_mask: seed.into(), embedded: Mutex::default(), activations: None }
    }

    fn mask(&self) -> Dropout {
        Dropout::new(self.dropout, self.next_mask.fetch_add(1, Ordering::Relaxed))
    }

    fn normalise(&self, x: &Tensor, mask: Dropout, residual: &Tensor, norm: &Norm<Tensor>) -> Result<Tensor> {
        Ok(match self.engine.fused {
            Some(_) => fused::add_norm(x, mask, residual, norm)?,
            None => composed::add_norm(x, mask, residual, norm)?,
        })
    }

    /// A scalar whose gradient with respect to `x` is `gradient`. Losses are worked out on plain matrices, and enter
    /// the graph through this.
    pub fn pull(&self, x: &Tensor, gradient: Matrix) -> Result<Tensor> {
        Ok((x * self.write(gradient)?)?.sum_all()?)
    }
}

impl Backend for Candle {
    type Tensor = Tensor;
    type Linear = Linear;
    type Source<'a> = Source<'a>;

    fn load(source: &Source, name: &str, rows: usize, width: usize) -> Result<Tensor> {
        source.variable(name, &source.matrix(name, rows, width))
    }

    fn load_linear(source: &Source, name: &str, outputs: usize, inputs: usize) -> Result<Linear> {
        let (weight, bias) = (format!("{name}.weight"), Self::load(source, &format!("{name}.bias"), 1, outputs)?);
        let matrix = source.matrix(&weight, outputs, inputs);
        let packed = source.engine.fused.map(|precision| Arc::new(product::Packed::new(&matrix, precision)));
        Ok(Linear { weight: source.variable(&weight, &matrix)?, bias, packed })
    }

    fn linear(&self, x: &Tensor, layer: &Linear, activation: Activation) -> Result<Tensor> {
        let y = match &layer.packed {
            Some(packed) => fused::linear(x, layer, packed.clone(), activation)?,
            None => composed::linear(x, layer, activation)?,
        };
        if let (Some(activations), Activation::Gelu) = (&self.activations, activation) {
            activations.lock().expect("no holder panics").push(self.read(&y)?);
        }
        Ok(y)
    }

    fn add_norm(&self, x: Tensor, residual: &Tensor, norm: &Norm<Tensor>) -> Result<Tensor> {
        self.normalise(&x, self.mask(), residual, norm)
    }

    fn attention(&self, qkv: &Tensor, lengths: &[usize], heads: usize) -> Result<Tensor> {
        Ok(match self.engine.fused {
            Some(_) => fused::attention(qkv, lengths, heads)?,
            None => composed::attention(qkv, lengths, heads)?,
        })
    }
}

impl FullBackend for Candle {
    type Table = Table;

    fn load_table(source: &Source, name: &str, rows: usize, width: usize) -> Result<Table> {
        Ok(Table { name: name.to_owned(), rows: source.matrix(name, rows, width) })
    }

    fn embed(&self, table: &Table, bags: &Bags, norm: &Norm<Tensor>) -> Result<Tensor> {
        let sums = Var::from_tensor(&self.write(rows::combine(&table.rows.data, table.rows.width, bags, |_| 1.0))?)?;
        self.embedded.lock().expect("no holder panics").push((table.clone(), bags.clone(), sums.clone()));
        self.normalise(&sums, Dropout::new(0.0, 0), &sums.zeros_like()?, norm)
    }

    fn combine(&self, x: &Tensor, bags: &Bags) -> Result<Tensor> {
        Ok(match self.engine.fused {
            Some(_) => fused::combine(x, bags)?,
            None => composed::combine(x, bags)?,
        })
    }

    fn side_by_side(&self, parts: &[&Tensor]) -> Result<Tensor> {
        Ok(Tensor::cat(parts, 1)?.contiguous()?)
    }

    /// Always on the CPU: its steps are tiny and must run in turn, which is the worst case for a GPU.
    fn lstm(&self, gates: Tensor, recurrent: &Tensor, lengths: &[usize], direction: Direction) -> Result<Tensor> {
        let states =
            fused::lstm(&gates.to_device(&Device::Cpu)?, &recurrent.to_device(&Device::Cpu)?, lengths, direction)?;
        Ok(states.to_device(&self.engine.device)?)
    }

    fn max_pool(&self, x: &Tensor, runs: &[Range<usize>]) -> Result<Tensor> {
        Ok(composed::max_pool(x, &self.read(x)?, runs)?)
    }

    fn softmax_pool(&self, x: &Tensor, logits: &Tensor, runs: &[Range<usize>]) -> Result<Tensor> {
        let mut sums = Bags::default();
        runs.iter().for_each(|run| sums.push(run.clone().map(|row| (row, 1.0))));
        let weights = logits.clamp(-40f32, 40f32)?.exp()?;
        Ok(self.combine(&x.broadcast_mul(&weights)?, &sums)?.broadcast_div(&self.combine(&weights, &sums)?)?)
    }

    fn dropout(&self, x: Tensor) -> Result<Tensor> {
        Ok(match self.engine.fused {
            _ if self.dropout == 0.0 => x,
            Some(_) => fused::dropout(&x, self.mask())?,
            None => composed::dropout(&x, self.mask())?,
        })
    }

    fn read(&self, x: &Tensor) -> Result<Matrix> {
        Ok(Matrix::new(x.dim(1)?, x.flatten_all()?.to_vec1()?))
    }

    fn write(&self, x: Matrix) -> Result<Tensor> {
        let shape = (x.rows(), x.width);
        Ok(Tensor::from_vec(x.data, shape, &self.engine.device)?)
    }
}
