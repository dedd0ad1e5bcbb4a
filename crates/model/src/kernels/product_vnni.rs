//! The integer product on AVX-512 VNNI.
//!
//! It reads the inputs where they lie, and scales the sums while they are in registers. For layers as narrow as ours,
//! those two steps cost a library a quarter of its time.

use std::arch::x86_64::*;
use std::array::from_fn;
use std::mem::MaybeUninit;

use super::linear::{Product, Rounded, ZERO};
use super::panels::{Panel, Panels};
use crate::matrix::Matrix;
use crate::quantise::Quantised;

/// A tile of 6 rows × 4 vectors leaves eight of the 32 registers for its operands.
const ROWS: usize = 6;
const VECTORS: usize = 4;
const OUTPUTS: usize = 16 * VECTORS;

pub struct Vnni(Panels<i8, OUTPUTS, 4>);

impl Vnni {
    /// Gives nothing on a processor without the instructions.
    pub fn new(weights: &Quantised, bias: &[f32]) -> Option<Self> {
        let supported = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni");
        supported.then(|| Self(Panels::new(weights, bias, |weight| weight)))
    }
}

impl Product for Vnni {
    fn forward(&self, x: &Rounded) -> Matrix {
        // SAFETY: `new` found the instructions, and `fill` writes its panel in every row.
        unsafe { self.0.assemble(x.steps.len(), |panel, out, stride| fill(x, panel, out, stride)) }
    }
}

#[target_feature(enable = "avx512f,avx512vnni")]
fn fill(x: &Rounded, panel: &Panel<i8, OUTPUTS, 4>, out: &mut [MaybeUninit<f32>], stride: usize) {
    let mut row = 0;
    while row < x.steps.len() {
        let out = &mut out[row * stride..];
        row += match x.steps.len() - row {
            ROWS.. => tile::<ROWS>(x, row, panel, out, stride),
            2.. => tile::<2>(x, row, panel, out, stride),
            _ => tile::<1>(x, row, panel, out, stride),
        };
    }
}

/// Fills `R` rows, and gives that number.
#[target_feature(enable = "avx512f,avx512vnni")]
#[inline]
fn tile<const R: usize>(
    x: &Rounded,
    row: usize,
    panel: &Panel<i8, OUTPUTS, 4>,
    out: &mut [MaybeUninit<f32>],
    stride: usize,
) -> usize {
    let depth = panel.steps.len();
    let inputs: [&[[u8; 4]]; R] = from_fn(|r| &x.bytes.as_chunks().0[(row + r) * depth..][..depth]);
    // SAFETY: the pointers that it is given below are to arrays of `VECTORS` vectors.
    let load = |array: *const __m512i| from_fn::<_, VECTORS, _>(|v| unsafe { array.add(v).read_unaligned() });

    let zero = _mm512_set1_epi32(-ZERO);
    let mut sums = [load(panel.totals.as_ptr().cast()).map(|total| _mm512_mullo_epi32(total, zero)); R];
    for (k, step) in panel.steps.iter().enumerate() {
        let weights = load(step.0.as_ptr().cast());
        for r in 0..R {
            let four = _mm512_set1_epi32(i32::from_le_bytes(inputs[r][k]));
            for v in 0..VECTORS {
                sums[r][v] = _mm512_dpbusd_epi32(sums[r][v], four, weights[v]);
            }
        }
    }

    let (scales, bias) = (load(panel.scales.as_ptr().cast()), load(panel.bias.as_ptr().cast()));
    let (steps, out) = (&x.steps[row..][..R], &mut out[..(R - 1) * stride + OUTPUTS]);
    for r in 0..R {
        for v in 0..VECTORS {
            let scale = _mm512_mul_ps(_mm512_set1_ps(steps[r]), _mm512_castsi512_ps(scales[v]));
            let y = _mm512_add_ps(_mm512_mul_ps(_mm512_cvtepi32_ps(sums[r][v]), scale), _mm512_castsi512_ps(bias[v]));
            // SAFETY: `out` was cut to end with the last of these vectors.
            unsafe { _mm512_storeu_ps(out.as_mut_ptr().add(r * stride + 16 * v).cast(), y) };
        }
    }
    R
}
