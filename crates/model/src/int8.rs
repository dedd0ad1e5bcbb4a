//! The back end that labels: integer matrix products, and f32 for the little between them.
//!
//! Activations are scaled a row at a time and integer sums are exact, so no row's result depends on its batch.

use std::ops::Range;

use crate::Result;
use crate::backend::{Activation, Backend, Direction, FullBackend, Norm};
use crate::classify::softmax;
use crate::file::ModelFile;
use crate::kernels::linear::QuantisedLinear;
use crate::kernels::{attention, lstm, rows};
use crate::matrix::{Bags, Matrix};
use crate::quantise::Quantised;

pub struct Int8;

impl Backend for Int8 {
    type Tensor = Matrix;
    type Linear = QuantisedLinear;
    type Source<'a> = ModelFile<'a>;

    fn load(file: &ModelFile, name: &str, rows: usize, width: usize) -> Result<Matrix> {
        file.matrix(name, rows, width)
    }

    fn load_linear(file: &ModelFile, name: &str, outputs: usize, inputs: usize) -> Result<QuantisedLinear> {
        let bias = file.matrix(&format!("{name}.bias"), 1, outputs)?;
        Ok(QuantisedLinear::new(file.quantised(&format!("{name}.weight"), outputs, inputs)?, bias.data))
    }

    fn linear(&self, x: &Matrix, layer: &QuantisedLinear, activation: Activation) -> Result<Matrix> {
        let mut y = layer.forward(x);
        if activation == Activation::Gelu {
            rows::gelu(&mut y.data);
        }
        Ok(y)
    }

    fn add_norm(&self, mut x: Matrix, residual: &Matrix, norm: &Norm<Matrix>) -> Result<Matrix> {
        rows::add_norm(&mut x.data, Some(&residual.data), &norm.scale.data, &norm.shift.data, norm.epsilon);
        Ok(x)
    }

    fn attention(&self, qkv: &Matrix, lengths: &[usize], heads: usize) -> Result<Matrix> {
        Ok(attention::forward(&qkv.data, qkv.width / 3, lengths, heads))
    }
}

impl FullBackend for Int8 {
    type Table = Quantised;

    fn load_table(file: &ModelFile, name: &str, rows: usize, width: usize) -> Result<Quantised> {
        file.quantised(name, rows, width)
    }

    fn embed(&self, table: &Quantised, bags: &Bags, norm: &Norm<Matrix>) -> Result<Matrix> {
        let mut x = rows::combine(&table.values, table.width, bags, |row| table.scales[row]);
        rows::add_norm(&mut x.data, None, &norm.scale.data, &norm.shift.data, norm.epsilon);
        Ok(x)
    }

    fn combine(&self, x: &Matrix, bags: &Bags) -> Result<Matrix> {
        Ok(rows::combine(&x.data, x.width, bags, |_| 1.0))
    }

    fn side_by_side(&self, parts: &[&Matrix]) -> Result<Matrix> {
        let mut data = Vec::with_capacity(parts.iter().map(|part| part.data.len()).sum());
        for row in 0..parts[0].rows() {
            parts.iter().for_each(|part| data.extend_from_slice(part.row(row)));
        }
        Ok(Matrix::new(parts.iter().map(|part| part.width).sum(), data))
    }

    fn lstm(&self, mut gates: Matrix, recurrent: &Matrix, lengths: &[usize], direction: Direction) -> Result<Matrix> {
        Ok(lstm::forward(&mut gates, &recurrent.data, lengths, direction).hidden)
    }

    fn max_pool(&self, x: &Matrix, runs: &[Range<usize>]) -> Result<Matrix> {
        let cells = runs.iter().flat_map(|run| x.greatest(run.clone(), 0..x.width));
        Ok(Matrix::new(x.width, cells.map(|cell| x.data[cell]).collect()))
    }

    fn softmax_pool(&self, x: &Matrix, logits: &Matrix, runs: &[Range<usize>]) -> Result<Matrix> {
        let mut bags = Bags::default();
        runs.iter().for_each(|run| bags.push(run.clone().zip(softmax(logits.data[run.clone()].iter().copied()))));
        self.combine(x, &bags)
    }

    fn read(&self, x: &Matrix) -> Result<Matrix> {
        Ok(x.clone())
    }

    fn write(&self, x: Matrix) -> Result<Matrix> {
        Ok(x)
    }
}
