//! A linear layer laid out for our own kernels, which sum a panel of outputs at a time.

use std::array::from_fn;
use std::mem::MaybeUninit;

use crate::matrix::Matrix;
use crate::quantise::Quantised;

/// For each output of a panel, its weights for the `GROUP` inputs that one lane sums. It is whole cache lines.
#[repr(C, align(64))]
pub struct Step<T, const OUTPUTS: usize, const GROUP: usize>(pub [[T; GROUP]; OUTPUTS]);

pub struct Panel<T, const OUTPUTS: usize, const GROUP: usize> {
    pub steps: Vec<Step<T, OUTPUTS, GROUP>>,
    /// The sum of each output's weights.
    #[cfg(not(target_arch = "wasm32"))]
    pub totals: [i32; OUTPUTS],
    pub scales: [f32; OUTPUTS],
    pub bias: [f32; OUTPUTS],
}

pub struct Panels<T, const OUTPUTS: usize, const GROUP: usize> {
    panels: Vec<Panel<T, OUTPUTS, GROUP>>,
    outputs: usize,
}

impl<T, const OUTPUTS: usize, const GROUP: usize> Panels<T, OUTPUTS, GROUP> {
    pub fn new(weights: &Quantised, bias: &[f32], convert: impl Fn(i8) -> T) -> Self {
        let (inputs, outputs) = (weights.width, bias.len());
        let panel = |first: usize| {
            // The last output is repeated to fill its panel.
            let own: [usize; OUTPUTS] = from_fn(|i| (first + i).min(outputs - 1));
            let rows = own.map(|output| weights.values[output * inputs..][..inputs].as_chunks::<GROUP>().0);
            Panel {
                steps: (0..inputs / GROUP).map(|k| Step(from_fn(|i| rows[i][k].map(&convert)))).collect(),
                #[cfg(not(target_arch = "wasm32"))]
                totals: rows.map(|row| row.as_flattened().iter().map(|&weight| i32::from(weight)).sum()),
                scales: own.map(|output| weights.scales[output]),
                bias: own.map(|output| bias[output]),
            }
        };
        Self { panels: (0..outputs).step_by(OUTPUTS).map(panel).collect(), outputs }
    }

    /// Rows × outputs. `fill` is given a panel, the result from that panel's first cell on, and the result's stride.
    ///
    /// # Safety
    ///
    /// `fill` must write the first `OUTPUTS` cells of each of the rows.
    pub unsafe fn assemble(
        &self,
        rows: usize,
        fill: impl Fn(&Panel<T, OUTPUTS, GROUP>, &mut [MaybeUninit<f32>], usize),
    ) -> Matrix {
        let stride = self.panels.len() * OUTPUTS;
        let mut data = Vec::with_capacity(rows.max(1) * stride);
        for (index, panel) in self.panels.iter().enumerate() {
            fill(panel, &mut data.spare_capacity_mut()[index * OUTPUTS..], stride);
        }
        // SAFETY: the panels cover each row, and the caller has filled them.
        unsafe { data.set_len(rows * stride) };
        if stride > self.outputs {
            (0..rows).for_each(|row| data.copy_within(row * stride..row * stride + self.outputs, row * self.outputs));
            data.truncate(rows * self.outputs);
        }
        Matrix::new(self.outputs, data)
    }
}
