//! The encoder's layers on WebGPU. It is a wasm module of its own, so that only those who have a GPU download it.
//!
//! Tokenising, the embedding and the heads stay in the main module, which calls this one through
//! `Labeller::label_through`.

#![cfg(target_arch = "wasm32")]

mod backend;
mod device;
mod probe;

use radlabel_model::Result;
use radlabel_model::card::EncoderShape;
use radlabel_model::file::ModelFile;
use radlabel_model::matrix::Matrix;
use radlabel_model::network::encoder::Layers;
use wasm_bindgen::prelude::*;

use crate::backend::{Source, WebGpu};
use crate::device::Gpu;

/// One model's layers, with their weights on the GPU.
#[wasm_bindgen]
pub struct GpuEncoder {
    backend: WebGpu,
    layers: Layers<WebGpu>,
    shape: EncoderShape,
}

#[wasm_bindgen]
impl GpuEncoder {
    /// Fails if there is no adapter, or if its answer to a probe is not the CPU's.
    pub async fn open(weights: Vec<u8>) -> std::result::Result<GpuEncoder, JsError> {
        let file = ModelFile::parse(&weights)?;
        file.card.check()?;
        let shape = file.card.encoder.clone();
        let gpu = Gpu::open().await?;
        let layers = Layers::load(&Source { gpu: &gpu, file: &file }, "", &shape)?;
        let encoder = Self { backend: WebGpu::new(gpu, &shape), layers, shape };
        probe::check(&file, async |rows, lengths| encoder.run(&rows, lengths).await).await?;
        Ok(encoder)
    }

    /// Encodes embedded rows, which are windows of these lengths end to end. After a failure it must not be used again.
    pub async fn encode(&self, rows: Vec<f32>, lengths: Vec<usize>) -> std::result::Result<Vec<f32>, JsError> {
        Ok(self.run(&Matrix::new(self.shape.width, rows), &lengths).await?.data)
    }
}

impl GpuEncoder {
    async fn run(&self, rows: &Matrix, lengths: &[usize]) -> Result<Matrix> {
        self.backend.round_trip(rows, |x| self.layers.forward(&self.backend, x, lengths)).await
    }
}
