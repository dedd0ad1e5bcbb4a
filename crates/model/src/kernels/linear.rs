//! A linear layer on integers: round each row of the input to bytes, multiply exactly, and scale back.

use super::product::{self, Packed};
use super::vectorised;
use crate::matrix::Matrix;
use crate::quantise::Quantised;

/// Adding this to a small float leaves its nearest integer in the low bits, which is quicker than any conversion.
const ROUNDER: f32 = (3 << 22) as f32;

pub struct QuantisedLinear {
    weights: Packed,
    /// For each output, what the inputs' zero point adds to its sum.
    offsets: Vec<i32>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

impl QuantisedLinear {
    pub fn new(weights: Quantised, bias: Vec<f32>) -> Self {
        let offset = |(row, _): (&[i8], f32)| product::ZERO * row.iter().map(|&w| i32::from(w)).sum::<i32>();
        Self {
            offsets: weights.rows().map(offset).collect(),
            weights: Packed::new(&weights),
            scales: weights.scales,
            bias,
        }
    }

    pub fn forward(&self, x: &Matrix) -> Matrix {
        let (inputs, steps) = round_rows(x);
        let mut sums = self.weights.multiply(&inputs, x.rows());
        vectorised(
            #[inline(always)]
            || {
                for (row, step) in sums.chunks_exact_mut(self.bias.len()).zip(steps) {
                    for (((sum, offset), scale), bias) in
                        row.iter_mut().zip(&self.offsets).zip(&self.scales).zip(&self.bias)
                    {
                        *sum = ((*sum - offset) as f32 * (step * scale) + bias).to_bits().cast_signed();
                    }
                }
            },
        );
        // The results were written over the sums, and this collects into the same memory.
        Matrix::new(self.bias.len(), sums.into_iter().map(|bits| f32::from_bits(bits.cast_unsigned())).collect())
    }
}

/// Each row in steps of a 127th of its largest value, counted from [`product::ZERO`], and the size of each row's step.
fn round_rows(x: &Matrix) -> (Vec<product::Input>, Vec<f32>) {
    let (mut rounded, mut steps) = (vec![0; x.data.len()], vec![0.0; x.rows()]);
    vectorised(
        #[inline(always)]
        || {
            for ((row, rounded), step) in
                x.data.chunks_exact(x.width).zip(rounded.chunks_exact_mut(x.width)).zip(&mut steps)
            {
                // Floats without a sign order as their bits do, and an integer maximum vectorises.
                let mut largest = f32::MIN_POSITIVE.sqrt().to_bits();
                for value in row {
                    largest = largest.max(value.abs().to_bits());
                }
                *step = f32::from_bits(largest) / 127.0;
                let inverse = step.recip();
                for (rounded, value) in rounded.iter_mut().zip(row) {
                    *rounded = (value * inverse + (ROUNDER + product::ZERO as f32)).to_bits() as product::Input;
                }
            }
        },
    );
    (rounded, steps)
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn matches_the_plain_product_for_every_shape_of_edge() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for (rows, inputs, outputs) in [(1, 32, 1), (3, 64, 7), (5, 96, 73), (37, 384, 130)] {
            // Whole numbers that reach the ends of both ranges, so that nothing is rounded and any saturation shows.
            let mut whole = |rows: usize, top: i32| {
                let value = |i| if i % inputs < 4 { top } else { rng.random_range(-top..=top) } as f32;
                Matrix::new(inputs, (0..rows * inputs).map(value).collect())
            };
            let (x, weights) = (whole(rows, 127), whole(outputs, 63));
            let y = QuantisedLinear::new(Quantised::new(&weights), vec![0.5; outputs]).forward(&x);
            for (cell, found) in y.data.iter().enumerate() {
                let products = x.row(cell / outputs).iter().zip(weights.row(cell % outputs)).map(|(x, w)| x * w);
                assert_eq!(*found, products.sum::<f32>() + 0.5);
            }
        }
    }
}
