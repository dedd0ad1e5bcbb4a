//! The gradient of a loss, by the names of the weights.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use candle_core::{Tensor, Var};
use radlabel_model::backend::FullBackend;
use radlabel_model::kernels::rows::add_scaled;
use radlabel_model::kernels::vectorised;

use super::Candle;

/// Runs of a weight's gradient, each under the index at which it starts. A dense gradient is one run, and the embedding
/// table's has a run for each row that was used.
pub type Gradient = BTreeMap<usize, Vec<f32>>;

#[derive(Default)]
pub struct Gradients(pub BTreeMap<String, Gradient>);

impl Gradients {
    /// A variable that the loss does not reach, such as the pooler's in a batch with no segment, is left out.
    pub fn of(loss: &Tensor, variables: &[(String, Var)], pass: &Candle) -> Result<Self> {
        let (mut store, mut gradients) = (loss.backward()?, Self::default());
        for (name, variable) in variables {
            if let Some(gradient) = store.remove(variable) {
                gradients.0.insert(name.clone(), [(0, pass.read(&gradient)?.data)].into());
            }
        }
        for (table, bags, sums) in pass.embedded.lock().expect("no holder panics").drain(..) {
            let by_bag = pass.read(&store.remove(&sums).context("the embedding got no gradient")?)?;
            let (by_row, width) = (gradients.0.entry(table.name).or_default(), by_bag.width);
            vectorised(
                #[inline(always)]
                || {
                    for (bag, gradient) in bags.iter().zip(by_bag.data.chunks_exact(width)) {
                        for &(row, weight) in bag {
                            add_scaled(
                                by_row.entry(row as usize * width).or_insert_with(|| vec![0.0; width]),
                                weight,
                                gradient,
                            );
                        }
                    }
                },
            );
        }
        Ok(gradients)
    }

    pub fn add(&mut self, other: Self) {
        for (name, runs) in other.0 {
            let gradient = self.0.entry(name).or_default();
            for (start, run) in runs {
                gradient.entry(start).and_modify(|sum| add_scaled(sum, 1.0, &run)).or_insert(run);
            }
        }
    }

    pub fn norm(&self) -> f32 {
        use rten_simd::SimdOp;
        let runs = self.0.values().flat_map(BTreeMap::values);
        runs.map(|run| rten_vecmath::SumSquare::new(run).dispatch()).sum::<f32>().sqrt()
    }
}
