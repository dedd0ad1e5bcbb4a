//! The operations that the network is written in.
//!
//! A tensor is rows × width, and holds many windows end to end. Their lengths are passed beside it, so padding is a
//! back end's own affair.

use std::ops::Range;

use crate::Result;
use crate::matrix::{Bags, Matrix};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    None,
    Gelu,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// The weights of a layer normalisation, each 1 × width.
pub struct Norm<T> {
    pub scale: T,
    pub shift: T,
    pub epsilon: f32,
}

/// What the encoder's layers need, which is nearly all of the work.
pub trait Backend {
    type Tensor;
    type Linear;
    /// Where weights come from.
    type Source<'a>;

    /// Small weights that are never quantised.
    fn load(source: &Self::Source<'_>, name: &str, rows: usize, width: usize) -> Result<Self::Tensor>;

    /// Loads `{name}.weight`, outputs × inputs, and `{name}.bias`.
    fn load_linear(source: &Self::Source<'_>, name: &str, outputs: usize, inputs: usize) -> Result<Self::Linear>;

    fn linear(&self, x: &Self::Tensor, layer: &Self::Linear, activation: Activation) -> Result<Self::Tensor>;

    /// Normalises `x + residual`. In training, `x` passes through dropout first.
    fn add_norm(&self, x: Self::Tensor, residual: &Self::Tensor, norm: &Norm<Self::Tensor>) -> Result<Self::Tensor>;

    /// Self-attention within each window. A row of `qkv` is its query, key and value side by side.
    fn attention(&self, qkv: &Self::Tensor, lengths: &[usize], heads: usize) -> Result<Self::Tensor>;
}

/// What the rest of the network needs: the embedding before the layers, and the heads after them.
pub trait FullBackend: Backend {
    type Table;

    fn load_table(source: &Self::Source<'_>, name: &str, rows: usize, width: usize) -> Result<Self::Table>;

    /// Sums each bag of embeddings, and normalises it.
    fn embed(&self, table: &Self::Table, bags: &Bags, norm: &Norm<Self::Tensor>) -> Result<Self::Tensor>;

    /// One row for each bag of rows of `x`.
    fn combine(&self, x: &Self::Tensor, bags: &Bags) -> Result<Self::Tensor>;

    fn side_by_side(&self, parts: &[&Self::Tensor]) -> Result<Self::Tensor>;

    /// `gates` holds the input's share of the input, forget, output and cell gates, and `recurrent` is width × 4 width.
    fn lstm(
        &self,
        gates: Self::Tensor,
        recurrent: &Self::Tensor,
        lengths: &[usize],
        direction: Direction,
    ) -> Result<Self::Tensor>;

    /// Each column's maximum over each run of rows.
    fn max_pool(&self, x: &Self::Tensor, runs: &[Range<usize>]) -> Result<Self::Tensor>;

    /// The mean of each run of rows, weighted by the softmax of the one column of `logits`.
    fn softmax_pool(&self, x: &Self::Tensor, logits: &Self::Tensor, runs: &[Range<usize>]) -> Result<Self::Tensor>;

    /// Does nothing outside training.
    fn dropout(&self, x: Self::Tensor) -> Result<Self::Tensor> {
        Ok(x)
    }

    fn read(&self, x: &Self::Tensor) -> Result<Matrix>;

    fn write(&self, x: Matrix) -> Result<Self::Tensor>;
}
