//! The native integer product, by rten-gemm, which picks AVX2, AVX-512 VNNI or one of three NEON kernels at run time.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedBMatrix};
use rten_tensor::NdTensorView;

use crate::quantise::Quantised;

pub type Input = u8;
/// The input that stands for zero.
pub const ZERO: i32 = 128;

thread_local! {
    static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

pub struct Packed {
    weights: PackedBMatrix<i8>,
}

impl Packed {
    pub fn new(weights: &Quantised) -> Self {
        let by_output = NdTensorView::from_data([weights.scales.len(), weights.width], &weights.values[..]);
        Self { weights: GEMM.with(|gemm| gemm.prepack_b(by_output.transposed())) }
    }

    /// Rows × outputs.
    pub fn multiply(&self, inputs: &[Input], rows: usize) -> Vec<i32> {
        let inputs = GemmInputA::Unpacked(NdTensorView::from_data([rows, self.weights.rows()], inputs));
        let length = rows * self.weights.cols();
        let mut sums = Vec::with_capacity(length);
        let (space, weights) = (&mut sums.spare_capacity_mut()[..length], GemmInputB::Packed(&self.weights));
        GEMM.with(|gemm| gemm.gemm_uninit(space, inputs, weights, GemmUninitOptions::default()).map(drop))
            .expect("the shapes were checked when the model was loaded");
        // SAFETY: `gemm_uninit` has filled the first `length` elements.
        unsafe { sums.set_len(length) };
        sums
    }
}
