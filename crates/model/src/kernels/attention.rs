//! Self-attention, one head of one window at a time.
//!
//! The weights are held as keys × queries. The softmax then runs down the columns, a vector of queries at once, with no
//! sum across lanes and no mask.

use std::array::from_fn;

use super::curves::{exp, greater};
use super::small_product::{View, multiply};
use super::{LANES, vectorised};
use crate::matrix::{Matrix, end_to_end};

/// One head of one window.
#[derive(Clone, Copy)]
pub struct Head {
    pub first_row: usize,
    pub length: usize,
    /// The head's first column among the queries, and its width.
    pub column: usize,
    pub width: usize,
    /// The width of all heads.
    pub model: usize,
}

#[derive(Clone, Copy)]
pub enum Part {
    Queries,
    Keys,
    Values,
}

impl Head {
    pub fn all(model: usize, lengths: &[usize], heads: usize) -> impl Iterator<Item = Self> {
        let width = model / heads;
        end_to_end(lengths.iter().copied()).flat_map(move |rows| {
            (0..heads).map(move |i| Self { first_row: rows.start, length: rows.len(), column: i * width, width, model })
        })
    }

    /// The number of queries, rounded up to whole vectors.
    pub fn padded(&self) -> usize {
        self.length.next_multiple_of(LANES)
    }

    pub fn scale(&self) -> f32 {
        (self.width as f32).sqrt().recip()
    }

    /// Where a part begins in the matrix of queries, keys and values.
    pub fn start_of(&self, part: Part) -> usize {
        (3 * self.first_row + part as usize) * self.model + self.column
    }

    pub fn start_of_output(&self) -> usize {
        self.first_row * self.model + self.column
    }

    pub fn view<'a>(&self, qkv: &'a [f32], part: Part) -> View<'a> {
        View::rows(&qkv[self.start_of(part)..], 3 * self.model)
    }

    /// Sets `products`, length × padded, to `left × rightᵀ`, where the rows of `right` are `stride` apart.
    pub fn times_transposed(&self, left: View, right: &[f32], stride: usize, products: &mut Vec<f32>) {
        let (padded, size) = (self.padded(), self.length * self.padded());
        products.resize(size + self.width * padded, 0.0);
        let (out, transposed) = products.split_at_mut(size);
        for row in (0..padded).step_by(4) {
            for column in (0..self.width).step_by(4) {
                // Four by four, which compiles to shuffles.
                let block: [[f32; 4]; 4] = from_fn(|i| match row + i < self.length {
                    true => right[(row + i) * stride + column..][..4].try_into().expect("it is four long"),
                    false => [0.0; 4],
                });
                for j in 0..4 {
                    transposed[(column + j) * padded + row..][..4].copy_from_slice(&block.map(|row| row[j]));
                }
            }
        }
        multiply(out, padded, left, View::rows(transposed, padded), [self.length, self.width, padded]);
    }

    /// Sets `weights` to the attention that each key gets from each query.
    pub fn weigh(&self, qkv: &[f32], weights: &mut Vec<f32>) {
        self.times_transposed(
            self.view(qkv, Part::Keys),
            &qkv[self.start_of(Part::Queries)..],
            3 * self.model,
            weights,
        );
        softmax_down(&mut weights[..self.length * self.padded()], self.padded(), self.scale());
    }
}

/// Rows × `model`, from rows × 3 `model`.
pub fn forward(qkv: &[f32], model: usize, lengths: &[usize], heads: usize) -> Matrix {
    let (mut context, mut weights) = (Matrix::zeros(qkv.len() / (3 * model), model), Vec::new());
    for head in Head::all(model, lengths, heads) {
        head.weigh(qkv, &mut weights);
        let (by_query, values) = (View::rows(&weights, head.padded()).transposed(), head.view(qkv, Part::Values));
        multiply(
            &mut context.data[head.start_of_output()..],
            model,
            by_query,
            values,
            [head.length, head.length, head.width],
        );
    }
    context
}

/// The softmax of each column of `logits × scale`.
fn softmax_down(logits: &mut [f32], width: usize, scale: f32) {
    let (vectors, stride) = (logits.as_chunks_mut::<LANES>().0, width / LANES);
    vectorised(
        #[inline(always)]
        || {
            for column in 0..stride {
                let (mut top, mut total) = ([f32::MIN; LANES], [0.0; LANES]);
                for row in vectors.chunks_exact(stride) {
                    for i in 0..LANES {
                        top[i] = greater(top[i], row[column][i]);
                    }
                }
                for row in vectors.chunks_exact_mut(stride) {
                    for i in 0..LANES {
                        row[column][i] = exp((row[column][i] - top[i]) * scale);
                        total[i] += row[column][i];
                    }
                }
                let inverse = total.map(f32::recip);
                for row in vectors.chunks_exact_mut(stride) {
                    for i in 0..LANES {
                        row[column][i] *= inverse[i];
                    }
                }
            }
        },
    );
}
