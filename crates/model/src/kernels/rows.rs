//! Kernels that work a row at a time.

use super::{curves, sum_over, vectorised};
use crate::matrix::{Bags, Matrix};

pub fn gelu(values: &mut [f32]) {
    vectorised(
        #[inline(always)]
        || {
            for value in values {
                *value = curves::gelu(*value);
            }
        },
    );
}

/// A row's mean, and one over its standard deviation.
#[inline(always)]
pub fn moments(row: &[f32], epsilon: f32) -> (f32, f32) {
    let mean = sum_over(row, row, |x, _| x) / row.len() as f32;
    let variance = sum_over(row, row, |x, _| (x - mean) * (x - mean)) / row.len() as f32;
    (mean, (variance + epsilon).sqrt().recip())
}

/// Layer normalisation of `x + residual`, in place.
pub fn add_norm(x: &mut [f32], residual: Option<&[f32]>, scale: &[f32], shift: &[f32], epsilon: f32) {
    vectorised(
        #[inline(always)]
        || {
            for (index, row) in x.chunks_exact_mut(scale.len()).enumerate() {
                if let Some(residual) = residual {
                    for (x, residual) in row.iter_mut().zip(&residual[index * scale.len()..]) {
                        *x += residual;
                    }
                }
                let (mean, inverse) = moments(row, epsilon);
                for ((x, scale), shift) in row.iter_mut().zip(scale).zip(shift) {
                    *x = (*x - mean) * inverse * scale + shift;
                }
            }
        },
    );
}

/// `sum += weight × row`.
#[inline(always)]
pub fn add_scaled<T: Copy + Into<f32>>(sum: &mut [f32], weight: f32, row: &[T]) {
    for (sum, &value) in sum.iter_mut().zip(row) {
        *sum += weight * value.into();
    }
}

/// Each bag's weighted sum of the rows of `values`, which are also scaled by `scale(row)`.
pub fn combine<T: Copy + Into<f32>>(values: &[T], width: usize, bags: &Bags, scale: impl Fn(usize) -> f32) -> Matrix {
    let mut sums = Matrix::zeros(bags.iter().len(), width);
    vectorised(
        #[inline(always)]
        || {
            for (sum, bag) in sums.data.chunks_exact_mut(width).zip(bags.iter()) {
                for &(row, weight) in bag {
                    add_scaled(sum, weight * scale(row as usize), &values[row as usize * width..][..width]);
                }
            }
        },
    );
    sums
}
