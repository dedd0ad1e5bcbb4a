//! The arithmetic, in SIMD. All of this crate's `unsafe` is here.
//!
//! The trainer runs the same f32 kernels forwards, and adds their backward passes.
//!
//! Every processor gives the same bits: no multiply-add is fused, and no order of summing depends on a vector's width.
//! A last bit matters, because it can round an activation to another byte, and that can grow into another label.

pub mod attention;
mod curves;
pub mod linear;
pub mod lstm;
#[cfg(any(target_arch = "x86_64", target_arch = "wasm32"))]
mod panels;
#[cfg(not(target_arch = "wasm32"))]
mod product_rten;
#[cfg(target_arch = "wasm32")]
mod product_simd128;
#[cfg(target_arch = "x86_64")]
mod product_vnni;
pub mod rows;
pub mod small_product;

#[cfg(target_arch = "wasm32")]
pub use product_simd128::use_relaxed_simd;
use rten_simd::{Isa, SimdOp};

/// The widest vector that this build can meet, in f32s.
pub const LANES: usize = if cfg!(target_arch = "wasm32") { 4 } else { 16 };

/// Adding this to a small float leaves its nearest integer in the low bits, which is quicker than any conversion.
const ROUNDER: f32 = (3 << 22) as f32;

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

/// The sum of `term(a, b)` over two rows whose width is a multiple of 16, in an order that vectorises.
#[inline(always)]
pub fn sum_over(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let mut lanes = [0.0; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        for i in 0..16 {
            lanes[i] += term(a[i], b[i]);
        }
    }
    lanes.iter().sum()
}
