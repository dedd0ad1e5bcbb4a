//! The three large matrix products of a linear layer, which are most of a training step.

#[cfg(target_arch = "x86_64")]
mod bf16;

use radlabel_model::matrix::Matrix;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::NdTensorView;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Precision {
    F32,
    /// Products take bfloat16 operands and sum in f32, where the processor can do that. All else stays f32.
    Mixed,
}

thread_local! {
    static GEMM: GemmExecutor = GemmExecutor::new();
}

/// A layer's weights, laid out once a step for both passes.
pub enum Packed {
    F32 {
        forward: PackedBMatrix<f32>,
        backward: PackedBMatrix<f32>,
    },
    #[cfg(target_arch = "x86_64")]
    Bf16(bf16::Layer),
}

fn view(values: &[f32], width: usize) -> NdTensorView<'_, f32, 2> {
    NdTensorView::from_data([values.len() / width, width], values)
}

fn multiply(a: NdTensorView<f32, 2>, b: GemmInputB<f32>, bias: Option<&[f32]>) -> Vec<f32> {
    let a = GemmInputA::Unpacked(a);
    let mut out = vec![0.0; a.rows() * b.cols()];
    let options = GemmOptions { bias: bias.map(BiasVector::Row), ..GemmOptions::default() };
    GEMM.with(|gemm| gemm.gemm(&mut out, a, b, options)).expect("the network's shapes agree");
    out
}

impl Packed {
    /// `weights` is outputs × inputs.
    pub fn new(weights: &Matrix, precision: Precision) -> Self {
        match precision {
            #[cfg(target_arch = "x86_64")]
            Precision::Mixed if let Some(layer) = bf16::Layer::new(weights) => Self::Bf16(layer),
            _ => GEMM.with(|gemm| {
                let weights = view(&weights.data, weights.width);
                Self::F32 { forward: gemm.prepack_b(weights.transposed()), backward: gemm.prepack_b(weights) }
            }),
        }
    }

    pub fn forward(&self, x: &[f32], bias: &[f32]) -> Vec<f32> {
        match self {
            Self::F32 { forward, .. } => multiply(view(x, forward.rows()), GemmInputB::Packed(forward), Some(bias)),
            #[cfg(target_arch = "x86_64")]
            Self::Bf16(layer) => layer.forward(x, bias),
        }
    }

    /// The gradients of the input and of the weights.
    pub fn backward(&self, x: &[f32], dy: &[f32]) -> [Vec<f32>; 2] {
        match self {
            Self::F32 { backward, .. } => {
                let (dy, x) = (view(dy, backward.rows()), GemmInputB::Unpacked(view(x, backward.cols())));
                [multiply(dy, GemmInputB::Packed(backward), None), multiply(dy.transposed(), x, None)]
            }
            #[cfg(target_arch = "x86_64")]
            Self::Bf16(layer) => layer.backward(x, dy),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_precisions_are_exact_on_small_whole_numbers() {
        let whole = |count: usize, step: usize| (0..count).map(|i| (i * step % 17) as f32 - 8.0).collect::<Vec<_>>();
        for (rows, inputs, outputs) in [(1, 32, 1), (7, 96, 73), (130, 64, 128)] {
            let (weights, x) = (Matrix::new(inputs, whole(outputs * inputs, 3)), whole(rows * inputs, 5));
            let (bias, dy) = (whole(outputs, 2), whole(rows * outputs, 7));
            let [full, mixed] = [Precision::F32, Precision::Mixed].map(|precision| Packed::new(&weights, precision));
            let first = bias[0] + weights.row(0).iter().zip(&x).map(|(w, x)| w * x).sum::<f32>();
            assert_eq!(full.forward(&x, &bias)[0], first);
            assert_eq!(mixed.forward(&x, &bias), full.forward(&x, &bias));
            assert_eq!(mixed.backward(&x, &dy), full.backward(&x, &dy));
        }
    }
}
