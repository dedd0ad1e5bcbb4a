//! The network's curves, in plain arithmetic that vectorises.
//!
//! A library's fuse their multiply-adds where the processor can, and so differ from one to the next in the last bit.

use std::f32::consts::{FRAC_1_SQRT_2, LOG2_E};

use super::ROUNDER;

/// Unlike `f32::max`, this is one instruction everywhere.
#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a < b { b } else { a }
}

#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// The coefficients begin with the highest power's.
#[inline(always)]
fn polynomial(x: f32, coefficients: [f32; 7]) -> f32 {
    let [a, b, c, d, e, f, g] = coefficients;
    (((((a * x + b) * x + c) * x + d) * x + e) * x + f) * x + g
}

/// It stays between e⁻³⁰ and e³⁰. Beyond them nothing changes, and denormal results would slow the next product badly.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Cephes's fit of 2ˣ between −½ and ½.
    const POWER: [f32; 7] =
        [1.5353362e-4, 1.3398874e-3, 9.618437e-3, 5.5503324e-2, 0.24022648, std::f32::consts::LN_2, 1.0];
    let power = lesser(greater(x, -30.0), 30.0) * LOG2_E;
    let whole = power + ROUNDER;
    f32::from_bits(polynomial(power - (whole - ROUNDER), POWER).to_bits().wrapping_add(whole.to_bits() << 23))
}

#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
}

#[inline(always)]
pub fn gelu(x: f32) -> f32 {
    // Abramowitz and Stegun, 7.1.28: 1 − erf is this polynomial to the power of −16.
    const ROOT: [f32; 7] = [4.30638e-5, 2.765672e-4, 1.520143e-4, 9.270527e-3, 4.228201e-2, 7.052308e-2, 1.0];
    let size = lesser(x.abs(), 8.0);
    let root = polynomial(size * FRAC_1_SQRT_2, ROOT);
    let square = |x: f32| x * x;
    greater(x, 0.0) - 0.5 * size / square(square(square(square(root))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_match_the_exact_curves() {
        // The normal distribution's area, which GELU is defined by, is summed on the way.
        let (step, mut area) = (1.0 / 1024.0, 0.0);
        for x in (-29 * 1024..40 * 1024).map(|i| f64::from(i) * step) {
            let off = |curve: fn(f32) -> f32, exact: f64| (f64::from(curve(x as f32)) - exact).abs();
            assert!(x > 30.0 || off(exp, x.exp()) < 3e-6 * x.exp(), "exp({x})");
            assert!(off(sigmoid, 1.0 / (1.0 + (-x).exp())) < 2e-7 && off(tanh, x.tanh()) < 4e-7, "at {x}");
            assert!(off(gelu, x * area) < 2e-6, "gelu({x})");
            area += step * (-(x + step / 2.0).powi(2) / 2.0).exp() / std::f64::consts::TAU.sqrt();
        }
    }
}
