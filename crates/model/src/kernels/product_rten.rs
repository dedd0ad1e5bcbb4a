//! The integer product by rten-gemm, which picks AVX2, AVX-512 or one of three NEON kernels at run time.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedBMatrix};
use rten_tensor::NdTensorView;

use super::linear::{Product, Rounded, ZERO};
use super::vectorised;
use crate::matrix::Matrix;
use crate::quantise::Quantised;

thread_local! {
    static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

pub struct Rten {
    weights: PackedBMatrix<i8>,
    /// For each output, what the inputs' zero point adds to its sum.
    offsets: Vec<i32>,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

impl Rten {
    pub fn new(weights: &Quantised, bias: &[f32]) -> Self {
        let by_output = NdTensorView::from_data([weights.scales.len(), weights.width], &weights.values[..]);
        let offset = |(row, _): (&[i8], f32)| ZERO * row.iter().map(|&weight| i32::from(weight)).sum::<i32>();
        Self {
            weights: GEMM.with(|gemm| gemm.prepack_b(by_output.transposed())),
            offsets: weights.rows().map(offset).collect(),
            scales: weights.scales.clone(),
            bias: bias.to_vec(),
        }
    }

    /// Rows × outputs.
    fn multiply(&self, x: &Rounded) -> Vec<i32> {
        let inputs = GemmInputA::Unpacked(NdTensorView::from_data([x.steps.len(), x.width], &x.bytes[..]));
        let length = x.steps.len() * self.weights.cols();
        let mut sums = Vec::with_capacity(length);
        let (space, weights) = (&mut sums.spare_capacity_mut()[..length], GemmInputB::Packed(&self.weights));
        GEMM.with(|gemm| gemm.gemm_uninit(space, inputs, weights, GemmUninitOptions::default()).map(drop))
            .expect("the shapes were checked when the model was loaded");
        // SAFETY: `gemm_uninit` has filled the first `length` elements.
        unsafe { sums.set_len(length) };
        sums
    }
}

impl Product for Rten {
    fn forward(&self, x: &Rounded) -> Matrix {
        let mut sums = self.multiply(x);
        vectorised(
            #[inline(always)]
            || {
                for (row, step) in sums.chunks_exact_mut(self.bias.len()).zip(&x.steps) {
                    let outputs = self.offsets.iter().zip(&self.scales).zip(&self.bias);
                    for (sum, ((offset, scale), bias)) in row.iter_mut().zip(outputs) {
                        *sum = ((*sum - offset) as f32 * (step * scale) + bias).to_bits().cast_signed();
                    }
                }
            },
        );
        // The results were written over the sums, and this collects into the same memory.
        Matrix::new(self.bias.len(), sums.into_iter().map(|bits| f32::from_bits(bits.cast_unsigned())).collect())
    }
}
