//! The operations in candle's plain ops, which run and differentiate on any device.

use std::ops::Range;

use candle_core::{D, DType, Result, Tensor};
use radlabel_model::backend::{Activation, Norm};
use radlabel_model::matrix::{Bags, Matrix, end_to_end};

use super::Linear;
use super::dropout::Dropout;

fn indices(values: impl Iterator<Item = usize>, beside: &Tensor) -> Result<Tensor> {
    Tensor::from_iter(values.map(|index| index as u32), beside.device())
}

pub fn linear(x: &Tensor, layer: &Linear, activation: Activation) -> Result<Tensor> {
    let y = x.matmul(&layer.weight.t()?)?.broadcast_add(&layer.bias)?;
    if activation == Activation::Gelu { y.gelu_erf() } else { Ok(y) }
}

pub fn dropout(x: &Tensor, mask: Dropout) -> Result<Tensor> {
    x * Tensor::from_vec(mask.apply(&vec![1.0; x.elem_count()]), x.shape(), x.device())?
}

pub fn add_norm(x: &Tensor, mask: Dropout, residual: &Tensor, norm: &Norm<Tensor>) -> Result<Tensor> {
    let sum = (dropout(x, mask)? + residual)?;
    let centred = sum.broadcast_sub(&sum.mean_keepdim(1)?)?;
    let deviation = (centred.sqr()?.mean_keepdim(1)? + f64::from(norm.epsilon))?.sqrt()?;
    centred.broadcast_div(&deviation)?.broadcast_mul(&norm.scale)?.broadcast_add(&norm.shift)
}

/// Pads the windows to the longest, and takes the padding off again.
pub fn attention(qkv: &Tensor, lengths: &[usize], heads: usize) -> Result<Tensor> {
    let (windows, longest, model) = (lengths.len(), lengths.iter().copied().max().unwrap_or(0), qkv.dim(1)? / 3);
    let padded = end_to_end(lengths.iter().copied())
        .flat_map(|rows| (0..longest).map(move |i| (rows.start + i).min(rows.end - 1)));
    let padded = qkv.index_select(&indices(padded, qkv)?, 0)?;
    let part = |index: usize| {
        let part = padded.narrow(1, index * model, model)?.reshape((windows, longest, heads, model / heads))?;
        part.transpose(1, 2)?.contiguous()
    };
    let mask = lengths.iter().flat_map(|&length| (0..longest).map(move |i| if i < length { 0f32 } else { -1e9 }));
    let mask = Tensor::from_iter(mask, qkv.device())?.reshape((windows, 1, 1, longest))?;
    let logits = (part(0)?.matmul(&part(1)?.t()?)? / ((model / heads) as f64).sqrt())?.broadcast_add(&mask)?;
    let weights = logits.broadcast_sub(&logits.detach().max_keepdim(D::Minus1)?)?.exp()?;
    let context = weights.broadcast_div(&weights.sum_keepdim(D::Minus1)?)?.matmul(&part(2)?)?;
    let real = lengths.iter().enumerate().flat_map(|(window, &length)| window * longest..window * longest + length);
    context.transpose(1, 2)?.reshape((windows * longest, model))?.index_select(&indices(real, qkv)?, 0)
}

pub fn combine(x: &Tensor, bags: &Bags) -> Result<Tensor> {
    let entries = || bags.iter().flatten();
    let weights = Tensor::from_iter(entries().map(|&(_, weight)| weight), x.device())?.unsqueeze(1)?;
    let terms = x.index_select(&indices(entries().map(|&(row, _)| row as usize), x)?, 0)?.broadcast_mul(&weights)?;
    let owners = bags.iter().enumerate().flat_map(|(index, bag)| std::iter::repeat_n(index, bag.len()));
    Tensor::zeros((bags.iter().len(), x.dim(1)?), DType::F32, x.device())?.index_add(&indices(owners, x)?, &terms, 0)
}

/// `values` is a copy of `x` in main memory.
pub fn max_pool(x: &Tensor, values: &Matrix, runs: &[Range<usize>]) -> Result<Tensor> {
    let cells = runs.iter().flat_map(|run| values.greatest(run.clone(), 0..values.width));
    x.flatten_all()?.index_select(&indices(cells, x)?, 0)?.reshape((runs.len(), values.width))
}
