//! The arithmetic, in SIMD. All of this crate's `unsafe` is here.
//!
//! The trainer runs the same f32 kernels forwards, and adds their backward passes.

pub mod attention;
pub mod linear;
pub mod lstm;
pub mod rows;
pub mod small_product;

#[cfg_attr(target_arch = "wasm32", path = "product_simd128.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "product_rten.rs")]
mod product;

use rten_simd::{Isa, SimdOp};

/// The widest vector of any instruction set, in f32s.
pub const LANES: usize = 16;

/// Compiles plain loops once for each instruction set, and runs the best that this processor has.
///
/// The closure, and all that it calls, must be `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    struct Plain<F>(F);

    impl<T, F: FnOnce() -> T> SimdOp for Plain<F> {
        type Output = T;

        #[inline(always)]
        fn eval<I: Isa>(self, _: I) -> T {
            (self.0)()
        }
    }

    Plain(work).dispatch()
}

/// The sum of `term(a, b)` over two rows whose width is a multiple of [`LANES`], in an order that vectorises.
#[inline(always)]
pub fn sum_over(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let mut lanes = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        for i in 0..LANES {
            lanes[i] += term(a[i], b[i]);
        }
    }
    lanes.iter().sum()
}
