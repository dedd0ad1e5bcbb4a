//! The backward passes of the model's kernels. `dy` is the gradient of the loss with respect to the kernel's output.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use radlabel_model::kernels::attention::{Head, Part};
use radlabel_model::kernels::lstm::States;
use radlabel_model::kernels::rows::{add_scaled, moments};
use radlabel_model::kernels::small_product::{View, multiply};
use radlabel_model::kernels::{sum_over, vectorised};
use radlabel_model::matrix::Matrix;
use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdUnaryOp};
use rten_vecmath::{Erf, Exp, Tanh};

pub fn column_sums(values: &[f32], width: usize) -> Vec<f32> {
    let mut sums = vec![0.0; width];
    vectorised(
        #[inline(always)]
        || {
            for row in values.chunks_exact(width) {
                add_scaled(&mut sums, 1.0, row);
            }
        },
    );
    sums
}

/// Φ(x) + x φ(x).
struct GeluSlope;

impl SimdUnaryOp<f32> for GeluSlope {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        let ops = isa.f32();
        let below = ops.mul_add(Erf::apply(isa, ops.mul(x, ops.splat(FRAC_1_SQRT_2))), ops.splat(0.5), ops.splat(0.5));
        let bell = Exp::apply(isa, ops.max(ops.mul(ops.mul(x, x), ops.splat(-0.5)), ops.splat(-30.0)));
        ops.mul_add(ops.mul(x, ops.splat(TAU.sqrt().recip())), bell, below)
    }
}

pub fn gelu(x: &[f32], dy: &[f32]) -> Vec<f32> {
    let mut dx = x.to_vec();
    GeluSlope.map_mut(&mut dx);
    dx.iter_mut().zip(dy).for_each(|(dx, dy)| *dx *= dy);
    dx
}

/// The gradients of a layer normalisation's input and of its scale.
pub fn norm(x: &[f32], scale: &[f32], epsilon: f32, dy: &[f32]) -> [Vec<f32>; 2] {
    let width = scale.len();
    let (mut dx, mut by_scale, mut unit) = (vec![0.0; x.len()], vec![0.0; width], vec![0.0; width]);
    vectorised(
        #[inline(always)]
        || {
            let (by_scale, unit) = (&mut by_scale[..width], &mut unit[..width]);
            for ((x, dy), dx) in x.chunks_exact(width).zip(dy.chunks_exact(width)).zip(dx.chunks_exact_mut(width)) {
                let (mean, inverse) = moments(x, epsilon);
                for i in 0..width {
                    unit[i] = (x[i] - mean) * inverse;
                    by_scale[i] += dy[i] * unit[i];
                    dx[i] = dy[i] * scale[i];
                }
                let shift = sum_over(dx, unit, |dx, _| dx) / width as f32;
                let stretch = sum_over(dx, unit, |dx, unit| dx * unit) / width as f32;
                for i in 0..width {
                    dx[i] = (dx[i] - shift - stretch * unit[i]) * inverse;
                }
            }
        },
    );
    [dx, by_scale]
}

/// The weights are worked out again, which costs less than keeping them.
pub fn attention(qkv: &[f32], model: usize, lengths: &[usize], heads: usize, dy: &[f32]) -> Vec<f32> {
    let (mut dx, mut weights, mut by_logit) = (vec![0.0; qkv.len()], Vec::new(), Vec::new());
    for head in Head::all(model, lengths, heads) {
        let (dy, padded) = (&dy[head.start_of_output()..], head.padded());
        head.weigh(qkv, &mut weights);
        head.times_transposed(head.view(qkv, Part::Values), dy, model, &mut by_logit);
        through_softmax(&weights[..head.length * padded], &mut by_logit, padded, head.scale());
        let by_logit = View::rows(&by_logit, padded);
        for (part, left, right) in [
            (Part::Values, View::rows(&weights, padded), View::rows(dy, model)),
            (Part::Keys, by_logit, head.view(qkv, Part::Queries)),
            (Part::Queries, by_logit.transposed(), head.view(qkv, Part::Keys)),
        ] {
            multiply(&mut dx[head.start_of(part)..], 3 * model, left, right, [head.length, head.length, head.width]);
        }
    }
    dx
}

/// Turns the gradient of weights, whose columns sum to one, into that of their logits.
fn through_softmax(weights: &[f32], gradient: &mut [f32], width: usize, scale: f32) {
    let mut means = vec![0.0; width];
    vectorised(
        #[inline(always)]
        || {
            for (weights, gradient) in weights.chunks_exact(width).zip(gradient.chunks_exact(width)) {
                for ((mean, weight), gradient) in means
                    .as_chunks_mut::<16>()
                    .0
                    .iter_mut()
                    .zip(weights.as_chunks::<16>().0)
                    .zip(gradient.as_chunks::<16>().0)
                {
                    *mean = std::array::from_fn(|i| mean[i] + weight[i] * gradient[i]);
                }
            }
            for (weights, gradient) in weights.chunks_exact(width).zip(gradient.chunks_exact_mut(width)) {
                for ((mean, weight), gradient) in means
                    .as_chunks::<16>()
                    .0
                    .iter()
                    .zip(weights.as_chunks::<16>().0)
                    .zip(gradient.as_chunks_mut::<16>().0)
                {
                    *gradient = std::array::from_fn(|i| (gradient[i] - mean[i]) * weight[i] * scale);
                }
            }
        },
    );
}

/// The gradients of the gates' inputs and of the recurrent weights. `gates` are the activated ones.
pub fn lstm(
    gates: &Matrix,
    states: &States,
    recurrent: &[f32],
    steps: &[(usize, Option<usize>)],
    dy: &[f32],
) -> [Vec<f32>; 2] {
    let (rows, width) = (gates.rows(), gates.width / 4);
    let transposed: Vec<_> =
        (0..recurrent.len()).map(|cell| recurrent[cell % width * 4 * width + cell / width]).collect();
    let mut squashed = states.cells.clone();
    Tanh {}.map_mut(&mut squashed.data);
    let (mut by_gate, mut earlier) = (Matrix::zeros(rows, 4 * width), Matrix::zeros(rows, width));
    let (mut by_state, mut by_cell, zeros) = (vec![0.0; width], vec![0.0; width], vec![0.0; width]);
    for &(row, previous) in steps.iter().rev() {
        let [input, forget, output, candidate] = [0, 1, 2, 3].map(|gate| &gates.row(row)[gate * width..][..width]);
        let (squashed, out) = (squashed.row(row), by_gate.row_mut(row));
        let cell_before = previous.map_or(&zeros[..], |previous| states.cells.row(previous));
        for i in 0..width {
            let state = by_state[i] + dy[row * width + i];
            let cell = by_cell[i] + state * output[i] * (1.0 - squashed[i] * squashed[i]);
            out[i] = cell * candidate[i] * input[i] * (1.0 - input[i]);
            out[width + i] = cell * cell_before[i] * forget[i] * (1.0 - forget[i]);
            out[2 * width + i] = state * squashed[i] * output[i] * (1.0 - output[i]);
            out[3 * width + i] = cell * input[i] * (1.0 - candidate[i] * candidate[i]);
            by_cell[i] = cell * forget[i];
        }
        if let Some(previous) = previous {
            multiply(
                &mut by_state,
                width,
                View::rows(out, 4 * width),
                View::rows(&transposed, width),
                [1, 4 * width, width],
            );
            earlier.row_mut(row).copy_from_slice(states.hidden.row(previous));
        } else {
            by_state.fill(0.0);
            by_cell.fill(0.0);
        }
    }
    let mut by_weight = vec![0.0; recurrent.len()];
    let (left, right) = (View::rows(&earlier.data, width).transposed(), View::rows(&by_gate.data, 4 * width));
    multiply(&mut by_weight, 4 * width, left, right, [width, rows, 4 * width]);
    [by_gate.data, by_weight]
}
