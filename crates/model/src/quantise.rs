//! Weights as small integers, with one scale a row.

use half::f16;

use crate::matrix::Matrix;

/// Seven bits, because AVX2's byte product saturates on larger weights.
const LARGEST: f32 = 63.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Quantised {
    pub width: usize,
    pub values: Vec<i8>,
    /// Each can be held exactly by an `f16`, as the model file needs.
    pub scales: Vec<f32>,
}

impl Quantised {
    pub fn new(matrix: &Matrix) -> Self {
        let (mut values, mut scales) = (Vec::with_capacity(matrix.data.len()), Vec::new());
        for row in matrix.data.chunks_exact(matrix.width) {
            let largest = row.iter().fold(0f32, |largest, weight| largest.max(weight.abs()));
            let scale = f16::from_f32(largest / LARGEST).max(f16::MIN_POSITIVE_SUBNORMAL).to_f32();
            values.extend(row.iter().map(|weight| (weight / scale).round().clamp(-LARGEST, LARGEST) as i8));
            scales.push(scale);
        }
        Self { width: matrix.width, values, scales }
    }

    pub fn rows(&self) -> impl Iterator<Item = (&[i8], f32)> {
        self.values.chunks_exact(self.width).zip(self.scales.iter().copied())
    }

    pub fn dequantise(&self) -> Matrix {
        let weights = self.rows().flat_map(|(row, scale)| row.iter().map(move |&value| f32::from(value) * scale));
        Matrix::new(self.width, weights.collect())
    }
}
