//! Self-attention, one head of one window at a time.
//!
//! The weights are held as keys × queries. The softmax then runs down the columns, a vector of queries at once, with no
//! sum across lanes and no mask.

use rten_simd::ops::{BitOps, FloatOps, NumOps};
use rten_simd::{Isa, SimdOp};

use super::LANES;
use super::curves::exp;
use super::small_product::{View, multiply};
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
        for (column, line) in transposed.chunks_exact_mut(padded).enumerate() {
            line[self.length..].fill(0.0);
            for (cell, row) in line[..self.length].iter_mut().zip(right[column..].chunks(stride)) {
                *cell = row[0];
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
        let logits = &mut weights[..self.length * self.padded()];
        ColumnSoftmax { logits, width: self.padded(), scale: self.scale() }.dispatch();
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
struct ColumnSoftmax<'a> {
    logits: &'a mut [f32],
    width: usize,
    scale: f32,
}

impl SimdOp for ColumnSoftmax<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let ops = isa.f32();
        for column in (0..self.width).step_by(ops.len()) {
            let mut top = ops.splat(f32::MIN);
            for row in self.logits.chunks_exact(self.width) {
                // wasm's own maximum takes eight instructions on x86.
                let logit = ops.load(&row[column..]);
                top = ops.select(logit, top, ops.gt(logit, top));
            }
            for row in self.logits.chunks_exact_mut(self.width) {
                ops.store(ops.sub(ops.load(&row[column..]), top), &mut row[column..]);
            }
        }
        for logit in self.logits.iter_mut() {
            *logit = exp(*logit * self.scale);
        }
        for column in (0..self.width).step_by(ops.len()) {
            let mut total = ops.zero();
            for row in self.logits.chunks_exact(self.width) {
                total = ops.add(total, ops.load(&row[column..]));
            }
            let inverse = ops.div(ops.one(), total);
            for row in self.logits.chunks_exact_mut(self.width) {
                ops.store(ops.mul(ops.load(&row[column..]), inverse), &mut row[column..]);
            }
        }
    }
}
