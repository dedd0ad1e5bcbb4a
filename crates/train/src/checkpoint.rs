//! The state of an unfinished run, on disk.

use std::path::Path;

use anyhow::{Result, ensure};
use radlabel_formats::disk::write_whole;

use crate::optimiser::Optimiser;
use crate::weights::{Model, Weights};

pub struct Checkpoint {
    pub optimiser: Optimiser,
    /// The best weights so far, their validation score, and the validations since.
    pub best: Weights,
    pub best_score: f64,
    pub stale: usize,
}

impl Checkpoint {
    pub fn new(weights: &Weights) -> Self {
        Self { optimiser: Optimiser::new(weights.clone()), best: Weights::new(), best_score: f64::MIN, stale: 0 }
    }

    fn parts(&mut self) -> [(&'static str, &mut Weights); 5] {
        let Optimiser { weights, average, moments: [means, squares], .. } = &mut self.optimiser;
        [
            ("weights/", weights),
            ("average/", average),
            ("means/", means),
            ("squares/", squares),
            ("best/", &mut self.best),
        ]
    }

    /// A checkpoint is a model file in f32, whose card holds the counters. `run` identifies the config and the data.
    pub fn save(&mut self, path: &Path, model: &Model, run: u64) -> Result<()> {
        let mut file = model.with_weights(&Weights::new());
        for (prefix, weights) in self.parts() {
            file.weights.extend(weights.iter().map(|(name, matrix)| (format!("{prefix}{name}"), matrix.clone())));
        }
        file.card.source = serde_json::to_string(&(run, self.optimiser.step, self.best_score.to_bits(), self.stale))?;
        Ok(write_whole(path, &file.to_bytes(false)?)?)
    }

    pub fn load(path: &Path, run: u64) -> Result<Self> {
        let file = Model::from_bytes(&std::fs::read(path)?)?;
        let (saved_run, step, best_score, stale): (u64, _, _, _) = serde_json::from_str(&file.card.source)?;
        ensure!(saved_run == run, "it is from a run with other data or settings; delete it to start afresh");
        let mut checkpoint = Self { best_score: f64::from_bits(best_score), stale, ..Self::new(&Weights::new()) };
        checkpoint.optimiser.step = step;
        for (prefix, weights) in checkpoint.parts() {
            weights.extend(
                file.weights.iter().filter_map(|(name, m)| Some((name.strip_prefix(prefix)?.to_owned(), m.clone()))),
            );
        }
        Ok(checkpoint)
    }
}
