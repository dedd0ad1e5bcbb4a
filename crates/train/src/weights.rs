//! A model while it is trained: its weights in f32, in main memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use radlabel_model::file::{self, ModelFile};
use radlabel_model::matrix::Matrix;
use radlabel_model::{Card, Labeller, Result};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// Shared, so that copies for the average and the best step cost nothing until they change.
pub type Weights = BTreeMap<String, Arc<Matrix>>;

/// Weights whose names start with this serve only a loss, and are left out of the model file.
pub const AUXILIARY: &str = "auxiliary.";
/// The layer that asks each word for its segment's labels.
pub const TOKEN_HEAD: &str = "auxiliary.word_scores";

#[derive(Clone)]
pub struct Model {
    pub card: Card,
    pub tokeniser: String,
    pub weights: Weights,
}

impl Model {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let file = ModelFile::parse(bytes)?;
        let weights = file.matrices().into_iter().map(|(name, matrix)| (name, Arc::new(matrix))).collect();
        Ok(Self { card: file.card, tokeniser: file.tokeniser, weights })
    }

    pub fn to_bytes(&self, quantise: bool) -> Result<Vec<u8>> {
        let kept = self.weights.iter().filter(|(name, _)| !name.starts_with(AUXILIARY));
        file::write(&self.card, &self.tokeniser, kept.map(|(name, matrix)| (name.as_str(), &**matrix)), quantise)
    }

    pub fn with_weights(&self, weights: &Weights) -> Self {
        Self { weights: weights.clone(), ..self.clone() }
    }

    /// The model as it would be shipped.
    pub fn labeller(&self) -> Result<Labeller> {
        Labeller::from_bytes(&self.to_bytes(true)?)
    }
}

/// FNV-1a. Unlike the standard library's hash it will never change, and seeds and the validation split rest on it.
pub fn stable_hash(bytes: &[u8]) -> u64 {
    let hash =
        bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    hash ^ hash >> 32
}

/// A generator for one purpose within one run. No state passes between steps, which is what lets a run resume exactly.
pub fn generator(seed: u64, purpose: &str) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed ^ stable_hash(purpose.as_bytes()))
}

/// Where a new label's logit starts, as most segments lack most labels.
pub const UNLIKELY: f32 = -4.0;

/// The first value of a weight that the starting model lacks.
pub fn initial(name: &str, rows: usize, width: usize, seed: u64) -> Matrix {
    let mut rng = generator(seed, name);
    let bound = (width as f32).sqrt().recip() * if name.ends_with("scores.weight") { 0.3 } else { 1.0 };
    let value = |column: usize| match name.rsplit('.').next() {
        Some("weight" | "recurrent" | "table") => rng.random_range(-bound..bound),
        Some("scale") => 1.0,
        // An open forget gate lets an LSTM remember from the first step.
        Some("bias") if name.contains(".lstm.") && column * 4 / width == 1 => 1.0,
        Some("bias") if name.strip_prefix(TOKEN_HEAD) == Some(".bias") => UNLIKELY,
        _ => 0.0,
    };
    Matrix::new(width, (0..rows * width).map(value).collect())
}
