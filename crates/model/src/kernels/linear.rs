//! A linear layer on integers: round each row of the input to bytes, multiply exactly, and scale back.

use super::{ROUNDER, vectorised};
use crate::matrix::Matrix;
use crate::quantise::Quantised;

/// The byte that stands for zero.
pub(super) const ZERO: i32 = 128;

/// Each row in steps of a 127th of its largest value, counted from [`ZERO`].
pub(super) struct Rounded {
    pub width: usize,
    pub bytes: Vec<u8>,
    /// The size of each row's step.
    pub steps: Vec<f32>,
}

/// A layer's weights, laid out for one instruction set.
pub(super) trait Product: Send + Sync {
    /// Each cell is `sum as f32 * (step * scale) + bias`, in just that order, so that all give the same bits.
    fn forward(&self, x: &Rounded) -> Matrix;
}

pub struct QuantisedLinear(Box<dyn Product>);

impl QuantisedLinear {
    pub fn new(weights: Quantised, bias: Vec<f32>) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(product) = super::product_vnni::Vnni::new(&weights, &bias) {
            return Self(Box::new(product));
        }
        cfg_select! {
            target_arch = "wasm32" => { Self(super::product_simd128::best(&weights, &bias)) }
            _ => { Self(Box::new(super::product_rten::Rten::new(&weights, &bias))) }
        }
    }

    pub fn forward(&self, x: &Matrix) -> Matrix {
        self.0.forward(&round_rows(x))
    }
}

fn round_rows(x: &Matrix) -> Rounded {
    let (mut bytes, mut steps) = (vec![0; x.data.len()], vec![0.0; x.rows()]);
    vectorised(
        #[inline(always)]
        || {
            // All steps come first, so that no row waits for its division.
            for (row, step) in x.data.chunks_exact(x.width).zip(&mut steps) {
                // Floats without a sign order as their bits do, and an integer maximum vectorises.
                let mut largest = f32::MIN_POSITIVE.sqrt().to_bits();
                for value in row {
                    largest = largest.max(value.abs().to_bits());
                }
                *step = f32::from_bits(largest) / 127.0;
            }
            for ((row, bytes), step) in x.data.chunks_exact(x.width).zip(bytes.chunks_exact_mut(x.width)).zip(&steps) {
                let inverse = step.recip();
                for (byte, value) in bytes.iter_mut().zip(row) {
                    *byte = (value * inverse + (ROUNDER + ZERO as f32)).to_bits() as u8;
                }
            }
        },
    );
    Rounded { width: x.width, bytes, steps }
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::super::product_rten::Rten;
    use super::*;

    #[test]
    fn every_kernel_matches_the_plain_product_for_every_shape_of_edge() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for (rows, inputs, outputs) in [(1, 32, 1), (3, 64, 7), (5, 96, 73), (12, 32, 128), (39, 384, 130)] {
            // Whole numbers that reach the ends of both ranges, so that nothing is rounded and any saturation shows.
            let mut whole = |rows: usize, top: i32| {
                let value = |i| if i % inputs < 4 { top } else { rng.random_range(-top..=top) } as f32;
                Matrix::new(inputs, (0..rows * inputs).map(value).collect())
            };
            let (x, weights) = (whole(rows, 127), whole(outputs, 63));
            let bias: Vec<_> = (0..outputs).map(|output| output as f32 / 2.0).collect();
            let plain = |cell: usize| {
                let products = x.row(cell / outputs).iter().zip(weights.row(cell % outputs)).map(|(x, w)| x * w);
                products.sum::<f32>() + bias[cell % outputs]
            };
            let expected = Matrix::new(outputs, (0..rows * outputs).map(plain).collect());
            let weights = Quantised::new(&weights);
            assert_eq!(Rten::new(&weights, &bias).forward(&round_rows(&x)), expected);
            assert_eq!(QuantisedLinear::new(weights, bias).forward(&x), expected);
        }
    }
}
