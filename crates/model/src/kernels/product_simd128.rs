//! The integer product in WebAssembly, where no library is fast enough. Its two forms give the same sums.
//!
//! A tile is 2 rows × 16 outputs, and its loop is not unrolled: V8 hoists the loads of a longer one, runs out of x86's
//! sixteen registers, and loses two fifths of the speed.

use std::arch::wasm32::*;
use std::array::from_fn;
use std::mem::MaybeUninit;
use std::sync::OnceLock;

use super::linear::{Product, Rounded, ZERO};
use super::panels::{Panel, Panels};
use crate::matrix::Matrix;
use crate::quantise::Quantised;

const ROWS: usize = 2;
const VECTORS: usize = 4;
const OUTPUTS: usize = 4 * VECTORS;
/// Relaxed SIMD's product is exact when one operand lies in 0..=127, where this puts our seven-bit weights.
const LIFT: i8 = 64;

type Constructor = fn(&Quantised, &[f32]) -> Box<dyn Product>;

/// Until this is set no relaxed instruction runs, so a build may strip them all for browsers that lack them.
static RELAXED: OnceLock<Constructor> = OnceLock::new();

/// Models that are loaded from now on use relaxed SIMD, which is twice as fast on processors that multiply bytes.
pub fn use_relaxed_simd() {
    RELAXED.get_or_init(|| |weights, bias| Box::new(Relaxed(Panels::new(weights, bias, |weight| weight + LIFT))));
}

pub fn best(weights: &Quantised, bias: &[f32]) -> Box<dyn Product> {
    match RELAXED.get() {
        Some(relaxed) => relaxed(weights, bias),
        None => Box::new(Strict(Panels::new(weights, bias, i16::from))),
    }
}

/// Eight multiply-adds an instruction. Both operands are held as `i16`, so that the loop widens nothing.
struct Strict(Panels<i16, OUTPUTS, 2>);

/// Sixteen multiply-adds an instruction.
struct Relaxed(Panels<i8, OUTPUTS, 4>);

impl Product for Strict {
    fn forward(&self, x: &Rounded) -> Matrix {
        #[inline(never)]
        fn fill(x: &Tiles, panel: &Panel<i16, OUTPUTS, 2>, out: &mut [MaybeUninit<f32>], stride: usize) {
            x.fill(panel, out, stride, |x, weights, sums| i32x4_add(sums, i32x4_dot_i16x8(x, weights)));
        }
        let widen = |byte: u8| u32::from((i16::from(byte) - ZERO as i16).cast_unsigned());
        let tiles = Tiles::new(x, |[low, high]| widen(low) | widen(high) << 16, |_| 0);
        // SAFETY: `fill` writes its panel in every row.
        unsafe { self.0.assemble(x.steps.len(), |panel, out, stride| fill(&tiles, panel, out, stride)) }
    }
}

impl Product for Relaxed {
    fn forward(&self, x: &Rounded) -> Matrix {
        #[target_feature(enable = "relaxed-simd")]
        #[inline(never)]
        fn fill(x: &Tiles, panel: &Panel<i8, OUTPUTS, 4>, out: &mut [MaybeUninit<f32>], stride: usize) {
            x.fill(panel, out, stride, |x, weights, sums| i32x4_relaxed_dot_i8x16_i7x16_add(x, weights, sums));
        }
        let total = |row: &[u8]| row.iter().map(|&byte| i32::from(byte)).sum::<i32>() - ZERO * row.len() as i32;
        let signed = |four| u32::from_le_bytes(four) ^ u32::from_le_bytes([ZERO as u8; 4]);
        let tiles = Tiles::new(x, signed, |row| -i32::from(LIFT) * total(row));
        // SAFETY: `fill` writes its panel in every row.
        unsafe { self.0.assemble(x.steps.len(), |panel, out, stride| fill(&tiles, panel, out, stride)) }
    }
}

/// The inputs, with the rows of each tile interleaved a lane at a time.
struct Tiles<'a> {
    lanes: Vec<[u32; ROWS]>,
    /// What each row's sums start from.
    starts: Vec<[i32; ROWS]>,
    steps: &'a [f32],
}

impl<'a> Tiles<'a> {
    fn new<const GROUP: usize>(
        x: &'a Rounded,
        lane: impl Fn([u8; GROUP]) -> u32,
        start: impl Fn(&[u8]) -> i32,
    ) -> Self {
        let mut lanes = Vec::with_capacity(x.steps.len().div_ceil(ROWS) * x.width / GROUP);
        let mut starts = Vec::with_capacity(x.steps.len().div_ceil(ROWS));
        for tile in x.bytes.chunks(ROWS * x.width) {
            // A last row that is alone is its own partner.
            let rows = [&tile[..x.width], &tile[tile.len() - x.width..]];
            let [first, second] = rows.map(|row| row.as_chunks::<GROUP>().0);
            lanes.extend(first.iter().zip(second).map(|(&first, &second)| [lane(first), lane(second)]));
            starts.push(rows.map(&start));
        }
        Self { lanes, starts, steps: &x.steps }
    }

    #[inline(always)]
    fn fill<T, const GROUP: usize>(
        &self,
        panel: &Panel<T, OUTPUTS, GROUP>,
        out: &mut [MaybeUninit<f32>],
        stride: usize,
        add_product: impl Fn(v128, v128, v128) -> v128,
    ) {
        const { assert!(size_of::<T>() * GROUP == 4) };
        // SAFETY: the pointers that it is given below are to arrays of `VECTORS` vectors, and wasm needs no alignment.
        let load = |array: *const v128| from_fn::<_, VECTORS, _>(|v| unsafe { v128_load(array.add(v)) });
        for (tile, (lanes, starts)) in self.lanes.chunks_exact(panel.steps.len()).zip(&self.starts).enumerate() {
            let mut sums = starts.map(|start| [i32x4_splat(start); VECTORS]);
            for (lanes, step) in lanes.iter().zip(&panel.steps) {
                let weights = load(step.0.as_ptr().cast());
                for r in 0..ROWS {
                    for v in 0..VECTORS {
                        sums[r][v] = add_product(u32x4_splat(lanes[r]), weights[v], sums[r][v]);
                    }
                }
            }
            let (scales, bias) = (load(panel.scales.as_ptr().cast()), load(panel.bias.as_ptr().cast()));
            for (row, sums) in (tile * ROWS..).zip(sums) {
                let Some(&step) = self.steps.get(row) else { break };
                let out = &mut out[row * stride..][..OUTPUTS];
                for v in 0..VECTORS {
                    let y = f32x4_mul(f32x4_convert_i32x4(sums[v]), f32x4_mul(f32x4_splat(step), scales[v]));
                    // SAFETY: `out` is `VECTORS` vectors long.
                    unsafe { v128_store(out.as_mut_ptr().cast::<v128>().add(v), f32x4_add(y, bias[v])) };
                }
            }
        }
    }
}
