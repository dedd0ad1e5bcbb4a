//! The integer product in WebAssembly, where no library is fast enough.
//!
//! `i32x4_dot_i16x8` does eight multiply-adds. Both operands are held as `i16` so that the loop widens nothing, and a tile
//! of 4 rows × 8 outputs is the largest whose sums stay in the sixteen registers of x86.

use std::arch::wasm32::{i32x4_add, i32x4_dot_i16x8, i32x4_splat, v128, v128_load, v128_load32_splat, v128_store};

use crate::quantise::Quantised;

pub type Input = i16;
/// The input that stands for zero.
pub const ZERO: i32 = 0;

const OUTPUTS: usize = 8;
const ROWS: usize = 4;
/// Inputs a turn of the loop. Widths are multiples of 32.
const UNROLL: usize = 8;

pub struct Packed {
    /// For each panel of outputs and each pair of inputs: the pair's weights for every output of the panel.
    panels: Vec<i16>,
    inputs: usize,
    outputs: usize,
}

impl Packed {
    pub fn new(weights: &Quantised) -> Self {
        let (inputs, outputs) = (weights.width, weights.scales.len());
        assert!(inputs.is_multiple_of(UNROLL));
        let mut panels = vec![0; outputs.next_multiple_of(OUTPUTS) * inputs];
        for (output, (row, _)) in weights.rows().enumerate() {
            let panel = panels[output / OUTPUTS * OUTPUTS * inputs..].as_chunks_mut::<2>().0;
            for (slot, pair) in panel[output % OUTPUTS..].iter_mut().step_by(OUTPUTS).zip(row.as_chunks::<2>().0) {
                *slot = pair.map(i16::from);
            }
        }
        Self { panels, inputs, outputs }
    }

    /// Rows × outputs.
    pub fn multiply(&self, inputs: &[Input], rows: usize) -> Vec<i32> {
        let mut sums = vec![0; rows * self.outputs];
        let tiled = rows / ROWS * ROWS;
        for (index, panel) in self.panels.chunks_exact(OUTPUTS * self.inputs).enumerate() {
            for row in (0..tiled).step_by(ROWS) {
                self.tile::<ROWS>(inputs, row, panel, index * OUTPUTS, &mut sums);
            }
            for row in tiled..rows {
                self.tile::<1>(inputs, row, panel, index * OUTPUTS, &mut sums);
            }
        }
        sums
    }

    #[inline(always)]
    fn tile<const R: usize>(&self, inputs: &[Input], row: usize, panel: &[i16], output: usize, sums: &mut [i32]) {
        let inputs = &inputs[row * self.inputs..][..R * self.inputs];
        let mut tile = [[i32x4_splat(0); 2]; R];
        for (turn, weights) in panel.as_chunks::<{ OUTPUTS * UNROLL }>().0.iter().enumerate() {
            for pair in 0..UNROLL / 2 {
                // SAFETY: `weights` holds two vectors for each of the turn's pairs, and wasm loads need no alignment.
                let [low, high] =
                    [0, 1].map(|half| unsafe { v128_load(weights.as_ptr().cast::<v128>().add(2 * pair + half)) });
                for (r, sums) in tile.iter_mut().enumerate() {
                    // SAFETY: the panel has `self.inputs / UNROLL` turns, so the pair lies within row `r` of `inputs`.
                    let x = unsafe {
                        v128_load32_splat(inputs.as_ptr().add(r * self.inputs + turn * UNROLL + 2 * pair).cast())
                    };
                    *sums = [i32x4_add(sums[0], i32x4_dot_i16x8(x, low)), i32x4_add(sums[1], i32x4_dot_i16x8(x, high))];
                }
            }
        }
        for (r, halves) in tile.into_iter().enumerate() {
            let mut lanes = [0; OUTPUTS];
            for (half, vector) in halves.into_iter().enumerate() {
                // SAFETY: `lanes` is two vectors long.
                unsafe { v128_store(lanes.as_mut_ptr().cast::<v128>().add(half), vector) };
            }
            let rest = &mut sums[(row + r) * self.outputs..][output..self.outputs];
            match rest.first_chunk_mut() {
                Some(whole) => *whole = lanes,
                None => rest.copy_from_slice(&lanes[..rest.len()]),
            }
        }
    }
}
