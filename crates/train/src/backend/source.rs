//! Hands weights to the network as candle variables, and remembers which it handed out.

use std::cell::RefCell;
use std::sync::Arc;

use candle_core::{Tensor, Var};
use radlabel_model::Result;
use radlabel_model::matrix::Matrix;

use super::Engine;
use crate::weights::{Weights, initial};

pub struct Source<'a> {
    pub(super) engine: &'a Engine,
    weights: &'a Weights,
    seed: u64,
    used: RefCell<Weights>,
    variables: RefCell<Vec<(String, Var)>>,
}

impl<'a> Source<'a> {
    /// A weight that is missing, or has another shape, is drawn afresh from `seed`.
    pub fn new(engine: &'a Engine, weights: &'a Weights, seed: u64) -> Self {
        Self { engine, weights, seed, used: RefCell::default(), variables: RefCell::default() }
    }

    pub(super) fn matrix(&self, name: &str, rows: usize, width: usize) -> Arc<Matrix> {
        let known = self.weights.get(name).filter(|matrix| (matrix.rows(), matrix.width) == (rows, width));
        let matrix = known.cloned().unwrap_or_else(|| Arc::new(initial(name, rows, width, self.seed)));
        self.used.borrow_mut().insert(name.to_owned(), matrix.clone());
        matrix
    }

    pub(super) fn variable(&self, name: &str, matrix: &Matrix) -> Result<Tensor> {
        let variable = Var::from_slice(&matrix.data, (matrix.rows(), matrix.width), &self.engine.device)?;
        self.variables.borrow_mut().push((name.to_owned(), variable.clone()));
        Ok(variable.into_inner())
    }

    /// Exactly the weights that were loaded, the fresh ones too.
    pub fn into_weights(self) -> Weights {
        self.used.into_inner()
    }

    pub fn into_variables(self) -> Vec<(String, Var)> {
        self.variables.into_inner()
    }
}
