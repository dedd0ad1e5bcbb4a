//! The training loop, for any objective: steps, validation, early stopping, checkpoints and the metrics log.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use candle_core::{Device, Tensor};
use radlabel_core::words::words;
use radlabel_formats::disk::write_whole;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use crate::backend::{Candle, Engine, Gradients, Source};
use crate::checkpoint::Checkpoint;
use crate::config::Training;
use crate::joint::Scores;
use crate::weights::{Model, Weights, generator};

/// A step's batch is split into shards of about this many words, which threads take side by side. It does not depend
/// on the number of threads, so neither do the weights.
const SHARD_WORDS: usize = 512;

pub enum Event<'a> {
    /// Something that is about to take a while, such as a download.
    Stage(&'a str),
    /// `rows` is how many rows went through the encoder in this step.
    Step {
        step: usize,
        steps: usize,
        loss: f32,
        rows: usize,
    },
    Validated {
        step: usize,
        scores: &'a Scores,
    },
}

/// Where a run takes place, and who hears of it.
pub struct Run<'a> {
    /// The model file to be. The checkpoint and the metrics log lie beside it.
    pub output: &'a Path,
    pub device: Device,
    /// An error from this stops the run, and leaves its last checkpoint.
    pub observe: &'a mut dyn FnMut(Event) -> Result<()>,
}

/// What one shard is to be.
pub struct Shard {
    pub rng: ChaCha8Rng,
    pub words: usize,
    pub step: usize,
}

impl Shard {
    /// Draws until the texts have the shard's number of words.
    pub fn fill<T>(&mut self, draw: impl Fn(&mut ChaCha8Rng) -> T, text: impl Fn(&T) -> &str) -> Vec<T> {
        let (mut drawn, mut count) = (Vec::new(), 0);
        while count < self.words {
            let item = draw(&mut self.rng);
            count += words(text(&item)).len();
            drawn.push(item);
        }
        drawn
    }
}

pub struct Loss {
    /// Summed over the shard.
    pub value: f32,
    /// A scalar with the loss's gradient.
    pub graph: Tensor,
    pub rows: usize,
}

pub trait Objective: Sync {
    type Network: Sync;

    fn load(&self, source: &Source) -> Result<Self::Network>;

    /// Exactly the weights that the network needs, with those that are missing drawn from `seed`.
    fn complete(&self, weights: &Weights, seed: u64) -> Result<Weights> {
        let engine = Engine::reference();
        let source = Source::new(&engine, weights, seed);
        self.load(&source)?;
        Ok(source.into_weights())
    }

    /// Draws a shard of text, and runs it forwards.
    fn loss(&self, network: &Self::Network, pass: &Candle, shard: Shard) -> Result<Loss>;

    /// The scores of these weights, and the one to maximise. Without that one, the last weights are kept.
    fn validate(&self, weights: &Weights) -> Result<(Scores, Option<f64>)>;
}

/// The loss for each word, its gradients, and the number of rows.
pub fn gradients(
    objective: &impl Objective,
    weights: &Weights,
    engine: &Engine,
    config: &Training,
    step: usize,
) -> Result<(f32, Gradients, usize)> {
    let source = Source::new(engine, weights, config.seed);
    let network = objective.load(&source)?;
    let variables = source.into_variables();
    let shards = if engine.device.is_cpu() { config.batch_words.div_ceil(SHARD_WORDS) } else { 1 };
    let shard = |index: usize| -> Result<_> {
        let mut rng = generator(config.seed, &format!("step {step} shard {index}"));
        let pass = Candle::new(engine, config.dropout, rng.random());
        let loss = objective.loss(&network, &pass, Shard { rng, words: config.batch_words.div_ceil(shards), step })?;
        let graph = (loss.graph / config.batch_words as f64)?;
        Ok((loss.value / config.batch_words as f32, Gradients::of(&graph, &variables, &pass)?, loss.rows))
    };
    let mut total = (0.0, Gradients::default(), 0);
    for (loss, gradients, rows) in (0..shards).into_par_iter().map(shard).collect::<Result<Vec<_>>>()? {
        (total.0, total.2) = (total.0 + loss, total.2 + rows);
        total.1.add(gradients);
    }
    Ok(total)
}

impl Run<'_> {
    fn beside(&self, extension: &str) -> PathBuf {
        self.output.with_added_extension(extension)
    }

    pub fn stage(&mut self, what: &str) -> Result<()> {
        (self.observe)(Event::Stage(what))
    }

    /// Trains from `model`'s weights, or from the checkpoint of the same run, and gives the best weights.
    pub(crate) fn fit(
        &mut self,
        objective: &impl Objective,
        model: &Model,
        config: &Training,
        steps: usize,
        identity: u64,
    ) -> Result<Weights> {
        let (engine, path, log_path) = (
            Engine::new(self.device.clone(), config.precision),
            self.beside("checkpoint"),
            self.beside("metrics.jsonl"),
        );
        let resumes = path.exists();
        let mut state = match resumes {
            true => {
                Checkpoint::load(&path, identity).with_context(|| format!("cannot resume from {}", path.display()))?
            }
            false => Checkpoint::new(&model.weights),
        };
        let log = File::options().create(true).write(true).append(resumes).truncate(!resumes).open(&log_path);
        let mut log = log.with_context(|| format!("cannot write {}", log_path.display()))?;
        if resumes {
            self.stage(&format!("Resuming from step {}", state.optimiser.step))?;
        }

        let (mut since, mut losses, mut rows_since) = (Instant::now(), Vec::new(), 0);
        while state.optimiser.step < steps && config.patience.is_none_or(|patience| state.stale < patience) {
            let step = state.optimiser.step + 1;
            let (loss, gradients, rows) = gradients(objective, &state.optimiser.weights, &engine, config, step)?;
            let norm = gradients.norm();
            if !(loss.is_finite() && norm.is_finite()) {
                bail!(
                    "the loss is not finite at step {step}: lower the learning rates. The last good checkpoint, if there is one, is {}",
                    path.display()
                );
            }
            state.optimiser.update(&gradients, norm, config, steps);
            losses.push(loss);
            rows_since += rows;
            (self.observe)(Event::Step { step, steps, loss, rows })?;

            if step.is_multiple_of(config.validate_every) || step == steps {
                let rows_per_second = (std::mem::take(&mut rows_since) as f64 / since.elapsed().as_secs_f64()).round();
                let (scores, goal) = objective.validate(&state.optimiser.average)?;
                state.stale += 1;
                if goal.is_none_or(|goal| goal >= state.best_score) {
                    (state.best, state.best_score, state.stale) =
                        (state.optimiser.average.clone(), goal.unwrap_or(f64::MIN), 0);
                }
                let loss = losses.iter().sum::<f32>() / losses.len() as f32;
                writeln!(
                    log,
                    "{}",
                    serde_json::json!({"step": step, "loss": loss, "rows_per_second": rows_per_second, "scores": scores})
                )?;
                if step < steps {
                    state.save(&path, model, identity)?;
                }
                (self.observe)(Event::Validated { step, scores: &scores })?;
                (since, losses) = (Instant::now(), Vec::new());
            }
        }
        Ok(state.best)
    }

    /// Writes the model file, and only then lets the checkpoint go.
    pub(crate) fn finish(&self, model: &Model, quantise: bool) -> Result<()> {
        write_whole(self.output, &model.to_bytes(quantise)?)?;
        let checkpoint = self.beside("checkpoint");
        if checkpoint.exists() {
            fs::remove_file(checkpoint)?;
        }
        Ok(())
    }
}
