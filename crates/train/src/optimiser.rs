//! AdamW with clipping, a schedule, and a running average of the weights.

use std::sync::Arc;

use radlabel_model::kernels::vectorised;
use radlabel_model::matrix::Matrix;
use rayon::prelude::*;

use crate::backend::{Gradient, Gradients};
use crate::config::Training;
use crate::weights::Weights;

const BETAS: [f32; 2] = [0.9, 0.98];
const EPSILON: f32 = 1e-8;
/// The average touches every weight, so it is brought up to date only this often.
const AVERAGE_EVERY: usize = 8;

/// All that a run needs to go on from a step.
#[derive(Clone)]
pub struct Optimiser {
    pub step: usize,
    pub weights: Weights,
    pub average: Weights,
    pub moments: [Weights; 2],
}

impl Optimiser {
    pub fn new(weights: Weights) -> Self {
        let zeros =
            || weights.iter().map(|(name, m)| (name.clone(), Arc::new(Matrix::zeros(m.rows(), m.width)))).collect();
        Self { step: 0, moments: [zeros(), zeros()], average: weights.clone(), weights }
    }

    /// Takes one of `steps` steps. Rows of the embedding table that got no gradient stay as they are, moments and all.
    pub fn update(&mut self, gradients: &Gradients, norm: f32, config: &Training, steps: usize) {
        self.step += 1;
        let progress = (self.step as f32 - 0.5) / steps as f32;
        let schedule = (progress / config.warm_up).min((1.0 - progress) / (1.0 - config.warm_up));
        let [first, second] = BETAS.map(|beta| 1.0 - beta.powi(self.step as i32));
        let clip = (config.clip / norm).min(1.0);

        let [means, squares] = &mut self.moments;
        let each: Vec<_> = self.weights.iter_mut().zip(means.values_mut()).zip(squares.values_mut()).collect();
        each.into_par_iter().for_each(|(((name, weights), means), squares)| {
            let Some(gradient) = gradients.0.get(name) else { return };
            let rate = schedule
                * match name {
                    _ if name.ends_with(".table") => config.embedding_rate,
                    _ if name.contains("encoder.") => config.encoder_rate,
                    _ => config.head_rate,
                };
            let decay = if name.ends_with(".weight") { rate * config.weight_decay } else { 0.0 };
            let state = [weights, means, squares].map(|matrix| &mut Arc::make_mut(matrix).data[..]);
            adam(state, gradient, clip, rate * second.sqrt() / first, decay);
        });

        if self.step.is_multiple_of(AVERAGE_EVERY) || self.step == steps {
            let memory = config.averaging * self.step as f32;
            let share = (AVERAGE_EVERY as f32 / memory).min(1.0);
            for (average, weights) in self.average.values_mut().zip(self.weights.values()) {
                let pairs = Arc::make_mut(average).data.iter_mut().zip(&weights.data);
                pairs.for_each(|(average, weight)| *average += share * (weight - *average));
            }
        }
    }
}

fn adam([weights, means, squares]: [&mut [f32]; 3], gradient: &Gradient, clip: f32, rate: f32, decay: f32) {
    vectorised(
        #[inline(always)]
        || {
            for (&start, run) in gradient {
                let state = weights[start..].iter_mut().zip(&mut means[start..]).zip(&mut squares[start..]);
                for (((weight, mean), square), gradient) in state.zip(run) {
                    let gradient = gradient * clip;
                    // The tiny term keeps an unused weight's moments from becoming denormal, which is very slow.
                    *mean = BETAS[0] * *mean + (1.0 - BETAS[0]) * gradient + 1e-30;
                    *square = BETAS[1] * *square + (1.0 - BETAS[1]) * gradient * gradient + 1e-30;
                    *weight -= rate * *mean / (square.sqrt() + EPSILON) + decay * *weight;
                }
            }
        },
    );
}
