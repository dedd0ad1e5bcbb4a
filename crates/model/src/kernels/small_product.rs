//! The f32 product of matrices that fit the first-level cache, where a library would spend its time packing them.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};

use super::LANES;

/// A matrix within a larger one, whose cell (row, column) is at `row × strides[0] + column × strides[1]`.
#[derive(Clone, Copy)]
pub struct View<'a> {
    data: &'a [f32],
    strides: [usize; 2],
}

impl<'a> View<'a> {
    pub fn rows(data: &'a [f32], stride: usize) -> Self {
        Self { data, strides: [stride, 1] }
    }

    pub fn transposed(self) -> Self {
        Self { data: self.data, strides: [self.strides[1], self.strides[0]] }
    }

    fn holds(&self, rows: usize, columns: usize) -> bool {
        (rows - 1) * self.strides[0] + (columns - 1) * self.strides[1] < self.data.len()
    }
}

/// Sets `out`, whose rows are `stride` apart, to `a × b`. The shape is `[m, k, n]`, with `n` a multiple of [`LANES`].
/// `b` must not be transposed.
pub fn multiply(out: &mut [f32], stride: usize, a: View, b: View, shape: [usize; 3]) {
    let [m, k, n] = shape;
    assert!(m > 0 && k > 0 && n > 0 && n.is_multiple_of(LANES) && b.strides[1] == 1);
    assert!(a.holds(m, k) && b.holds(k, n) && View::rows(out, stride).holds(m, n));
    Product { out, stride, a, b, shape }.dispatch();
}

struct Product<'a> {
    out: &'a mut [f32],
    stride: usize,
    a: View<'a>,
    b: View<'a>,
    shape: [usize; 3],
}

impl SimdOp for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(mut self, isa: I) {
        let rows = self.shape[0];
        // Only AVX-512 has the registers for eight rows.
        if isa.f32().len() == 16 && rows >= 8 {
            self.bands::<I, 8>(isa);
        } else if rows >= 4 {
            self.bands::<I, 4>(isa);
        } else {
            for row in 0..rows {
                let column = self.tiles::<I, 1, 8>(isa, row, 0);
                let column = self.tiles::<I, 1, 2>(isa, row, column);
                self.tiles::<I, 1, 1>(isa, row, column);
            }
        }
    }
}

impl Product<'_> {
    /// Fills all rows, `R` at a time. There must be at least that many, as the last band overlaps the one before.
    #[inline(always)]
    fn bands<I: Isa, const R: usize>(&mut self, isa: I) {
        for row in (0..self.shape[0]).step_by(R) {
            let row = row.min(self.shape[0] - R);
            let column = self.tiles::<I, R, 2>(isa, row, 0);
            self.tiles::<I, R, 1>(isa, row, column);
        }
    }

    /// Fills tiles of `R` rows and `V` vectors from `column` on, and gives the column at which no more fit.
    #[inline(always)]
    fn tiles<I: Isa, const R: usize, const V: usize>(&mut self, isa: I, row: usize, mut column: usize) -> usize {
        let (ops, a, b, [_, depth, n]) = (isa.f32(), self.a, self.b, self.shape);
        while column + V * ops.len() <= n {
            let mut sums = [[ops.zero(); V]; R];
            for k in 0..depth {
                let mut right = [ops.zero(); V];
                for (v, right) in right.iter_mut().enumerate() {
                    // SAFETY: the vector ends within column `n`, and `multiply` checked that `b` holds k × n.
                    *right = unsafe { ops.load_ptr(b.data.as_ptr().add(k * b.strides[0] + column + v * ops.len())) };
                }
                for (r, sums) in sums.iter_mut().enumerate() {
                    // SAFETY: the tile ends within row `m`, and `multiply` checked that `a` holds m × k.
                    let left = ops.splat(unsafe { *a.data.get_unchecked((row + r) * a.strides[0] + k * a.strides[1]) });
                    for v in 0..V {
                        sums[v] = ops.add(ops.mul(left, right[v]), sums[v]);
                    }
                }
            }
            for (r, sums) in sums.into_iter().enumerate() {
                for (v, sum) in sums.into_iter().enumerate() {
                    // SAFETY: as above, for `out`, which holds m × n.
                    unsafe {
                        ops.store_ptr(sum, self.out.as_mut_ptr().add((row + r) * self.stride + column + v * ops.len()))
                    };
                }
            }
            column += V * ops.len();
        }
        column
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_plain_product() {
        let values: Vec<_> = (0..4000).map(|i| (i * 7 % 13) as f32 - 6.0).collect();
        for [m, k, n] in [[1, 5, 176], [7, 3, 48], [8, 9, 16], [11, 4, 48]] {
            let mut out = vec![0.0; m * n];
            multiply(&mut out, n, View::rows(&values, 11).transposed(), View::rows(&values, 200), [m, k, n]);
            let plain = |cell| (0..k).map(|i| values[i * 11 + cell / n] * values[i * 200 + cell % n]).sum::<f32>();
            assert_eq!(out, (0..m * n).map(plain).collect::<Vec<_>>());
        }
    }
}
