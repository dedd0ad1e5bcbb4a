//! Dropout masks that are a function of a seed, so the backward pass can make them again instead of keeping them.

use radlabel_model::kernels::vectorised;

#[derive(Clone, Copy)]
pub struct Dropout {
    rate: f32,
    key: u32,
}

#[inline(always)]
fn scramble(x: u32) -> u32 {
    let x = (x ^ x >> 16).wrapping_mul(0x7feb_352d);
    let x = (x ^ x >> 15).wrapping_mul(0x846c_a68b);
    x ^ x >> 16
}

impl Dropout {
    pub fn new(rate: f32, seed: u32) -> Self {
        Self { rate, key: scramble(seed) }
    }

    pub fn apply(self, values: &[f32]) -> Vec<f32> {
        let (below, gain) = ((f64::from(self.rate) * f64::from(u32::MAX)) as u32, (1.0 - self.rate).recip());
        let mut kept = values.to_vec();
        vectorised(
            #[inline(always)]
            || {
                for (i, value) in kept.iter_mut().enumerate() {
                    *value *= if scramble((i as u32).wrapping_add(self.key)) < below { 0.0 } else { gain };
                }
            },
        );
        kept
    }
}
