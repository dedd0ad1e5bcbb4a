//! The operations as single nodes of candle's graph, each with its own backward pass, for the CPU.

use std::sync::{Arc, Mutex};

use candle_core::{CpuStorage, CustomOp3, Device, Layout, Result, Shape, Storage, Tensor, bail};
use radlabel_model::backend::{Activation, Direction, Norm};
use radlabel_model::kernels::{self, rows};
use radlabel_model::matrix::{Bags, Matrix};

use super::dropout::Dropout;
use super::product::Packed;
use super::{Linear, derivatives};

/// Runs `work` on the tensors' own memory.
fn with_values<const N: usize, T>(tensors: [&Tensor; N], work: impl FnOnce([&[f32]; N]) -> T) -> Result<T> {
    let guards = tensors.map(Tensor::storage_and_layout);
    let mut values: [&[f32]; N] = [&[]; N];
    for (values, (storage, layout)) in values.iter_mut().zip(&guards) {
        let (Storage::Cpu(storage), Some((start, end))) = (&**storage, layout.contiguous_offsets()) else {
            bail!("a fused op needs contiguous tensors in main memory")
        };
        *values = &storage.as_slice()?[start..end];
    }
    Ok(work(values))
}

/// A result that is already worked out, and the way back from its gradient to those of up to three inputs.
struct Node<const N: usize, F> {
    output: Mutex<Matrix>,
    backward: F,
}

impl<const N: usize, F: Fn([&[f32]; N], &[f32]) -> [Vec<f32>; N]> CustomOp3 for Node<N, F> {
    fn name(&self) -> &'static str {
        "fused"
    }

    fn cpu_fwd(
        &self,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let output = std::mem::take(&mut *self.output.lock().expect("no holder panics"));
        let shape = (output.rows(), output.width).into();
        Ok((CpuStorage::F32(output.data), shape))
    }

    fn bwd(
        &self,
        a: &Tensor,
        b: &Tensor,
        c: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let inputs: [_; N] = std::array::from_fn(|i| [a, b, c][i]);
        let gradients =
            with_values([&gradient.contiguous()?], |[dy]| with_values(inputs, |xs| (self.backward)(xs, dy)))??;
        let mut gradients =
            gradients.into_iter().zip(inputs).map(|(dx, x)| Tensor::from_vec(dx, x.shape(), x.device()));
        Ok((gradients.next().transpose()?, gradients.next().transpose()?, gradients.next().transpose()?))
    }
}

/// `forward` gives the output, and whatever `backward` should get back.
fn node<const N: usize, Kept: Send + Sync + 'static>(
    inputs: [&Tensor; N],
    forward: impl FnOnce([&[f32]; N]) -> (Matrix, Kept),
    backward: impl Fn([&[f32]; N], &Kept, &[f32]) -> [Vec<f32>; N] + Send + Sync + 'static,
) -> Result<Tensor> {
    let (output, kept) = with_values(inputs, forward)?;
    let node = Node { output: output.into(), backward: move |xs: [&[f32]; N], dy: &[f32]| backward(xs, &kept, dy) };
    let unused = Tensor::new(0f32, &Device::Cpu)?;
    let input = |index: usize| inputs.get(index).copied().unwrap_or(&unused);
    input(0).apply_op3(input(1), input(2), node)
}

pub fn linear(x: &Tensor, layer: &Linear, packed: Arc<Packed>, activation: Activation) -> Result<Tensor> {
    let outputs = layer.weight.dim(0)?;
    let forward = |[x, _, bias]: [&[f32]; 3]| {
        let mut y = packed.forward(x, bias);
        let before = (activation == Activation::Gelu).then(|| y.clone());
        if before.is_some() {
            rows::gelu(&mut y);
        }
        (Matrix::new(outputs, y), (packed, before))
    };
    node([x, &layer.weight, &layer.bias], forward, move |[x, ..], (packed, before), dy| {
        let through_gelu = before.as_ref().map(|before| derivatives::gelu(before, dy));
        let dy = through_gelu.as_deref().unwrap_or(dy);
        let [dx, dw] = packed.backward(x, dy);
        [dx, dw, derivatives::column_sums(dy, outputs)]
    })
}

pub fn dropout(x: &Tensor, mask: Dropout) -> Result<Tensor> {
    let width = x.dim(1)?;
    node([x], |[x]| (Matrix::new(width, mask.apply(x)), ()), move |_, (), dy| [mask.apply(dy)])
}

pub fn add_norm(x: &Tensor, mask: Dropout, residual: &Tensor, norm: &Norm<Tensor>) -> Result<Tensor> {
    let (width, epsilon) = (x.dim(1)?, norm.epsilon);
    let forward = |[x, residual, both]: [&[f32]; 3]| {
        let mut sum = mask.apply(x);
        rows::add_scaled(&mut sum, 1.0, residual);
        let mut y = sum.clone();
        rows::add_norm(&mut y, None, &both[..width], &both[width..], epsilon);
        (Matrix::new(width, y), sum)
    };
    node([x, residual, &Tensor::cat(&[&norm.scale, &norm.shift], 0)?], forward, move |[.., both], sum, dy| {
        let [by_sum, by_scale] = derivatives::norm(sum, &both[..width], epsilon, dy);
        [mask.apply(&by_sum), by_sum, [by_scale, derivatives::column_sums(dy, width)].concat()]
    })
}

pub fn attention(qkv: &Tensor, lengths: &[usize], heads: usize) -> Result<Tensor> {
    let model = qkv.dim(1)? / 3;
    let forward = |[qkv]: [&[f32]; 1]| (kernels::attention::forward(qkv, model, lengths, heads), lengths.to_vec());
    node([qkv], forward, move |[qkv], lengths, dy| [derivatives::attention(qkv, model, lengths, heads, dy)])
}

pub fn combine(x: &Tensor, bags: &Bags) -> Result<Tensor> {
    let width = x.dim(1)?;
    let forward = |[x]: [&[f32]; 1]| (rows::combine(x, width, bags, |_| 1.0), bags.clone());
    node([x], forward, move |[x], bags, dy| {
        let mut dx = Matrix::new(width, vec![0.0; x.len()]);
        for (bag, dy) in bags.iter().zip(dy.chunks_exact(width)) {
            bag.iter().for_each(|&(row, weight)| rows::add_scaled(dx.row_mut(row as usize), weight, dy));
        }
        [dx.data]
    })
}

pub fn lstm(gates: &Tensor, recurrent: &Tensor, lengths: &[usize], direction: Direction) -> Result<Tensor> {
    let width = gates.dim(1)?;
    let forward = |[gates, recurrent]: [&[f32]; 2]| {
        let mut gates = Matrix::new(width, gates.to_vec());
        let states = kernels::lstm::forward(&mut gates, recurrent, lengths, direction);
        (states.hidden.clone(), (gates, states, Vec::from_iter(kernels::lstm::steps(lengths, direction))))
    };
    node([gates, recurrent], forward, |[_, recurrent], (gates, states, steps), dy| {
        derivatives::lstm(gates, states, recurrent, steps, dy)
    })
}
