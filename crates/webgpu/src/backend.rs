//! The network's operations as dispatches.
//!
//! The shaders do the int8 back end's arithmetic, with its curves and in its order, because a last bit can round an
//! activation to another byte. So the two differ only where a driver fuses or approximates, as WGSL allows it to.

use radlabel_model::Result;
use radlabel_model::backend::{Activation, Backend, Norm};
use radlabel_model::card::EncoderShape;
use radlabel_model::file::ModelFile;
use radlabel_model::matrix::{Matrix, end_to_end};
use wgpu::ComputePipeline;

use crate::device::{Gpu, Memory, failed};

/// The rows and the outputs that a workgroup of `product.wgsl` takes.
const TILE: usize = 64;
/// The queries that a workgroup of `attention.wgsl` takes.
const QUERIES: usize = 32;

pub struct Tensor {
    memory: Memory,
    rows: usize,
    width: usize,
}

pub struct Linear {
    weights: Memory,
    scales: Memory,
    bias: Tensor,
}

pub struct Source<'a> {
    pub gpu: &'a Gpu,
    pub file: &'a ModelFile<'a>,
}

pub struct WebGpu {
    gpu: Gpu,
    round: ComputePipeline,
    product: ComputePipeline,
    add_norm: ComputePipeline,
    attention: ComputePipeline,
}

impl WebGpu {
    pub fn new(gpu: Gpu, shape: &EncoderShape) -> Self {
        let head = shape.width / shape.attention_heads / 4;
        let attention = format!("const HEAD = {head}u; const QUERIES = {QUERIES}u;\n");
        Self {
            round: gpu.compile(include_str!("shaders/rows.wgsl"), "round_row"),
            product: gpu.compile(include_str!("shaders/product.wgsl"), "product"),
            add_norm: gpu.compile(include_str!("shaders/rows.wgsl"), "add_norm"),
            attention: gpu.compile(&(attention + include_str!("shaders/attention.wgsl")), "attend"),
            gpu,
        }
    }

    fn tensor(&self, rows: usize, width: usize) -> Tensor {
        Tensor { memory: self.gpu.scratch(rows * width), rows, width }
    }

    /// Uploads `x`, and reads back what `work` makes of it, which has the same shape.
    pub async fn round_trip(&self, x: &Matrix, work: impl FnOnce(Tensor) -> Result<Tensor>) -> Result<Matrix> {
        let dispatches = || {
            let input = self.tensor(x.rows(), x.width);
            self.gpu.write(&input.memory, &x.data);
            Ok(work(input)?.memory)
        };
        let data = self.gpu.run(x.data.len(), dispatches).await?;
        match data.iter().all(|value| value.is_finite()) {
            true => Ok(Matrix::new(x.width, data)),
            false => Err(failed("its answer is not finite")),
        }
    }
}

impl Backend for WebGpu {
    type Tensor = Tensor;
    type Linear = Linear;
    type Source<'a> = Source<'a>;

    fn load(source: &Source, name: &str, rows: usize, width: usize) -> Result<Tensor> {
        Ok(Tensor { memory: source.gpu.upload(&source.file.matrix(name, rows, width)?.data), rows, width })
    }

    fn load_linear(source: &Source, name: &str, outputs: usize, inputs: usize) -> Result<Linear> {
        let weights = source.file.quantised(&format!("{name}.weight"), outputs, inputs)?;
        let bias = Self::load(source, &format!("{name}.bias"), 1, outputs)?;
        Ok(Linear { weights: source.gpu.upload(&weights.values), scales: source.gpu.upload(&weights.scales), bias })
    }

    fn linear(&self, x: &Tensor, layer: &Linear, activation: Activation) -> Result<Tensor> {
        let (bytes, steps) = (self.gpu.scratch(x.rows * x.width / 4), self.gpu.scratch(x.rows));
        self.gpu.dispatch(
            &self.round,
            [x.width as u32 / 4, 127f32.to_bits(), 0, 0],
            &[&x.memory, &bytes, &steps],
            [x.rows, 1],
        );

        let y = self.tensor(x.rows, layer.bias.width);
        let settings = [x.rows, x.width / 16, y.width, usize::from(activation == Activation::Gelu)].map(|n| n as u32);
        let buffers = [&*bytes, &steps, &layer.weights, &layer.scales, &layer.bias.memory, &y.memory];
        self.gpu.dispatch(&self.product, settings, &buffers, [y.width.div_ceil(TILE), y.rows.div_ceil(TILE)]);
        Ok(y)
    }

    fn add_norm(&self, x: Tensor, residual: &Tensor, norm: &Norm<Tensor>) -> Result<Tensor> {
        let buffers = [&*x.memory, &residual.memory, &norm.scale.memory, &norm.shift.memory];
        self.gpu.dispatch(&self.add_norm, [x.width as u32 / 4, norm.epsilon.to_bits(), 0, 0], &buffers, [x.rows, 1]);
        Ok(x)
    }

    fn attention(&self, qkv: &Tensor, lengths: &[usize], heads: usize) -> Result<Tensor> {
        let mut jobs = Vec::new();
        for window in end_to_end(lengths.iter().copied()) {
            let job = |first_query| [window.start, window.end, first_query, 0].map(|row| row as u32);
            jobs.extend(window.clone().step_by(QUERIES).map(job));
        }
        let context = self.tensor(qkv.rows, qkv.width / 3);
        let buffers = [&*self.gpu.upload(&jobs), &qkv.memory, &context.memory];
        let scale = ((context.width / heads) as f32).sqrt().recip();
        self.gpu.dispatch(
            &self.attention,
            [context.width as u32 / 4, scale.to_bits(), 0, 0],
            &buffers,
            [jobs.len(), heads],
        );
        Ok(context)
    }
}
