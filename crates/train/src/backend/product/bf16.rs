//! Matrix products on AVX-512's bfloat16 dot product, which does twice the multiply-adds of the f32 instruction. No kept
//! Rust library uses it.
//!
//! The instruction multiplies pairs, so each operand is held as `u32`s of two neighbours along the summed dimension.

use std::arch::x86_64::{__m512bh, __m512i, _mm512_dpbf16_ps, _mm512_loadu_si512, _mm512_mask_storeu_ps};
use std::arch::x86_64::{_mm512_maskz_loadu_ps, _mm512_set1_epi32};
use std::mem::transmute;

use radlabel_model::kernels::vectorised;
use radlabel_model::matrix::Matrix;

/// A tile is 4 rows × 4 vectors: enough sums in flight to hide the instruction's latency.
const ROWS: usize = 4;
const COLUMNS: usize = 64;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([u32; COLUMNS]);

#[inline(always)]
fn pair(low: f32, high: f32) -> u32 {
    let round = |value: f32| value.to_bits().wrapping_add(0x8000);
    round(low) >> 16 | round(high) & 0xffff_0000
}

/// A matrix paired along its rows, which are padded to a whole tile.
struct ByRow {
    pairs: Vec<u32>,
    rows: usize,
    depth: usize,
}

impl ByRow {
    fn new(values: &[f32], width: usize) -> Self {
        let (rows, depth) = (values.len() / width, width.div_ceil(2));
        let mut pairs = vec![0; rows.next_multiple_of(ROWS) * depth];
        vectorised(
            #[inline(always)]
            || {
                for (pairs, row) in pairs.chunks_exact_mut(depth).zip(values.chunks_exact(width)) {
                    let (whole, odd) = row.as_chunks();
                    for (slot, &[low, high]) in pairs.iter_mut().zip(whole) {
                        *slot = pair(low, high);
                    }
                    if let [last] = odd {
                        pairs[depth - 1] = pair(*last, 0.0);
                    }
                }
            },
        );
        Self { pairs, rows, depth }
    }

    fn transposed(&self) -> ByColumn {
        let mut lines = Vec::with_capacity(self.rows.div_ceil(COLUMNS) * self.depth);
        for panel in self.pairs.chunks(COLUMNS * self.depth) {
            let line =
                |k: usize| Line(std::array::from_fn(|row| panel.get(row * self.depth + k).copied().unwrap_or(0)));
            lines.extend((0..self.depth).map(line));
        }
        ByColumn { lines, columns: self.rows, depth: self.depth }
    }

    fn pair(&self) -> impl Fn(usize) -> (*const u32, [usize; 2]) {
        |row| (self.pairs[row * self.depth..][..ROWS * self.depth].as_ptr(), [self.depth, 1])
    }
}

/// A matrix paired down its columns, in panels of [`COLUMNS`].
struct ByColumn {
    lines: Vec<Line>,
    columns: usize,
    depth: usize,
}

impl ByColumn {
    fn new(values: &[f32], columns: usize) -> Self {
        let (depth, zeros) = (values.len().div_ceil(2 * columns), vec![0.0; columns]);
        let mut lines = vec![Line([0; COLUMNS]); columns.div_ceil(COLUMNS) * depth];
        vectorised(
            #[inline(always)]
            || {
                for (k, rows) in values.chunks(2 * columns).enumerate() {
                    let (low, high) = rows.split_at(columns);
                    let high = if high.is_empty() { &zeros } else { high };
                    for (panel, (low, high)) in low.chunks(COLUMNS).zip(high.chunks(COLUMNS)).enumerate() {
                        for (slot, (&low, &high)) in lines[panel * depth + k].0.iter_mut().zip(low.iter().zip(high)) {
                            *slot = pair(low, high);
                        }
                    }
                }
            },
        );
        Self { lines, columns, depth }
    }

    /// As the left operand, whose rows are then this matrix's columns.
    fn pair(&self) -> impl Fn(usize) -> (*const u32, [usize; 2]) {
        |row| {
            (
                self.lines[row / COLUMNS * self.depth..][..self.depth]
                    .as_ptr()
                    .cast::<u32>()
                    .wrapping_add(row % COLUMNS),
                [1, COLUMNS],
            )
        }
    }
}

/// Exists only on a processor that has the instruction.
pub struct Layer {
    forward: ByColumn,
    backward: ByColumn,
}

impl Layer {
    pub fn new(weights: &Matrix) -> Option<Self> {
        (is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bf16")).then(|| Self {
            forward: ByRow::new(&weights.data, weights.width).transposed(),
            backward: ByColumn::new(&weights.data, weights.width),
        })
    }

    pub fn forward(&self, x: &[f32], bias: &[f32]) -> Vec<f32> {
        let x = ByRow::new(x, self.backward.columns);
        // SAFETY: `new` found the instruction, and `x` was paired over the layer's inputs, as `self.forward` was.
        unsafe { multiply(x.pair(), x.rows, &self.forward, bias) }
    }

    pub fn backward(&self, x: &[f32], dy: &[f32]) -> [Vec<f32>; 2] {
        let (inputs, outputs) = (self.backward.columns, self.forward.columns);
        let (by_row, by_column, x) = (ByRow::new(dy, outputs), ByColumn::new(dy, outputs), ByColumn::new(x, inputs));
        let zeros = vec![0.0; inputs];
        assert_eq!(by_column.depth, x.depth);
        // SAFETY: `new` found the instruction. The first product is paired over the outputs, and the second over the rows.
        unsafe {
            [
                multiply(by_row.pair(), by_row.rows, &self.backward, &zeros),
                multiply(by_column.pair(), outputs, &x, &zeros),
            ]
        }
    }
}

/// `left × right + bias`. `left(row)` gives the first pair of a tile's rows, and the strides to the next row and pair.
///
/// # Safety
///
/// The processor must have the features, and each tile of `left` must hold [`ROWS`] rows of `right.depth` pairs.
#[target_feature(enable = "avx512f,avx512bf16")]
unsafe fn multiply(
    left: impl Fn(usize) -> (*const u32, [usize; 2]),
    rows: usize,
    right: &ByColumn,
    bias: &[f32],
) -> Vec<f32> {
    let width = right.columns;
    assert_eq!(bias.len(), width);
    let mut out = Vec::<f32>::with_capacity(rows * width);
    for (panel, lines) in right.lines.chunks_exact(right.depth).enumerate() {
        let columns: [usize; 4] = std::array::from_fn(|v| panel * COLUMNS + v * 16);
        let masks = columns.map(|column| ((1u32 << width.saturating_sub(column).min(16)) - 1) as u16);
        for row in (0..rows).step_by(ROWS) {
            let (pairs, [next_row, next_pair]) = left(row);
            // SAFETY: the masks keep loads and stores within `width` columns, only rows below `rows` are stored, a line is
            // four vectors long, and the caller vouches for `left`.
            unsafe {
                let mut sums = [std::array::from_fn::<_, 4, _>(|v| {
                    _mm512_maskz_loadu_ps(masks[v], bias.as_ptr().wrapping_add(columns[v]))
                }); ROWS];
                for (k, line) in lines.iter().enumerate() {
                    for (r, sums) in sums.iter_mut().enumerate() {
                        let x = _mm512_set1_epi32(pairs.add(r * next_row + k * next_pair).read().cast_signed());
                        for (v, sum) in sums.iter_mut().enumerate() {
                            let w = _mm512_loadu_si512(line.0.as_ptr().add(v * 16).cast());
                            *sum = _mm512_dpbf16_ps(
                                *sum,
                                transmute::<__m512i, __m512bh>(x),
                                transmute::<__m512i, __m512bh>(w),
                            );
                        }
                    }
                }
                for (r, sums) in sums.into_iter().enumerate() {
                    for (v, sum) in sums.into_iter().enumerate() {
                        let mask = if row + r < rows { masks[v] } else { 0 };
                        _mm512_mask_storeu_ps(out.as_mut_ptr().wrapping_add((row + r) * width + columns[v]), mask, sum);
                    }
                }
            }
        }
    }
    // SAFETY: the tiles cover every row and column.
    unsafe { out.set_len(rows * width) };
    out
}
