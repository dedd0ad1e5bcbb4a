//! `radlabel pretrain`: masked language modelling on unlabelled reports.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use radlabel_core::Ontology;
use radlabel_core::words::words;
use radlabel_model::backend::{Activation, Backend, FullBackend};
use radlabel_model::batch::Batch;
use radlabel_model::classify::softmax;
use radlabel_model::matrix::{Bags, Matrix};
use radlabel_model::network::encoder::Encoder;
use radlabel_model::tokenise::Tokeniser;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use crate::backend::{Candle, Engine, Linear, Source};
use crate::config::Config;
use crate::corpus::{self, is_validation};
use crate::joint::{Outcome, Scores, cross_entropy};
use crate::run::{Loss, Objective, Run, Shard};
use crate::start::Start;
use crate::weights::{AUXILIARY, Model, Weights, generator, stable_hash};

const MASKED: f64 = 0.15;
/// Enough for a steady perplexity, and quick on a large archive.
const MOST_HELD_OUT: usize = 500;

struct MaskedWords<'a> {
    model: Model,
    tokeniser: Tokeniser,
    engine: Engine,
    training: Vec<&'a str>,
    held_out: Vec<&'a str>,
}

/// Writes an f32 encoder to `run.output`, for `train --from`. Reports that differ only in case or spacing count once.
pub fn pretrain(config: &Config, texts: &[String], run: &mut Run) -> Result<Outcome> {
    let mut seen = HashSet::new();
    let key = |text: &str| words(text).iter().map(|word| word.text.to_lowercase() + " ").collect::<String>();
    let distinct = texts
        .iter()
        .map(String::as_str)
        .filter(|text| !key(text).is_empty() && seen.insert(stable_hash(key(text).as_bytes())));
    let mut room = MOST_HELD_OUT;
    let (held_out, training): (Vec<_>, Vec<_>) =
        distinct.partition(|text| is_validation(text) && room.checked_sub(1).map(|left| room = left).is_some());
    ensure!(
        !held_out.is_empty() && !training.is_empty(),
        "there are too few different reports to hold some out: give a few dozen at least"
    );
    let repeats = texts.len() - training.len() - held_out.len();
    run.stage(&format!(
        "{} reports to train on, {} held out, {repeats} repeated or empty",
        training.len(),
        held_out.len()
    ))?;

    let start = Start::find(&config.from, run)?;
    let ontology = config.corpus.as_deref().and_then(Ontology::named).unwrap_or(Ontology::chest());
    let mut model = start.into_model(config, &training, corpus::further_words(ontology))?;
    (model.card.ontology, model.card.scores) = (Ontology::default(), Scores::new());
    // The output layer starts as the embeddings, as in BERT, but is then free.
    let shape = &model.card.encoder;
    let pieces = model.weights.get("encoder.table").context("the starting model has an encoder for each type")?;
    let pieces = Matrix::new(shape.width, pieces.data[..shape.vocabulary * shape.width].to_vec());
    model.weights.insert(format!("{AUXILIARY}pieces.weight"), Arc::new(pieces));

    let count: usize = training.iter().map(|text| words(text).len()).sum();
    let steps = config.training.steps.unwrap_or((5 * count / config.training.batch_words).clamp(200, 200_000));
    let identity = training.iter().fold(stable_hash(format!("{config:?}").as_bytes()), |hash, text| {
        hash.rotate_left(1) ^ stable_hash(text.as_bytes())
    });
    let (tokeniser, engine) =
        (Tokeniser::new(&model.tokeniser, shape)?, Engine::new(run.device.clone(), config.training.precision));
    let objective = MaskedWords { model: model.with_weights(&Weights::new()), tokeniser, engine, training, held_out };
    model.weights = objective.complete(&model.weights, config.training.seed)?;

    let before = objective.validate(&model.weights)?.0;
    model.weights = run.fit(&objective, &model, &config.training, steps, identity)?;
    model.card.scores = objective.validate(&model.weights)?.0;
    run.finish(&model, false)?;
    Ok(Outcome {
        reports: format!("{} held-out reports", objective.held_out.len()),
        before: Some(before),
        after: model.card.scores,
    })
}

impl MaskedWords<'_> {
    /// Masks whole words, and asks their rows for their pieces. Also gives the number of pieces asked for.
    fn guess(
        &self,
        (encoder, head): &(Encoder<Candle>, Linear),
        pass: &Candle,
        texts: &[&str],
        rng: &mut ChaCha8Rng,
    ) -> Result<(Loss, usize)> {
        let shape = &self.model.card.encoder;
        let mut tokens = texts.iter().map(|text| self.tokeniser.tokenise(text)).collect::<Result<Vec<_>, _>>()?;
        // The word among the batch's, the row within the word, and the pieces that the row had.
        let (mut questions, mut word) = (Vec::new(), 0);
        for text in &mut tokens {
            let mask = text.ids.len()..text.ids.len() + 1;
            text.ids.push(shape.mask_token);
            for &[first, end] in text.first_rows.array_windows() {
                if rng.random_bool(MASKED) || word == 0 {
                    // One word in ten is left in place, so that real words are also learnt from.
                    let hides = rng.random_bool(0.9);
                    for (offset, row) in text.rows[first..end].iter_mut().enumerate() {
                        questions.push((word, offset, text.ids[row.pieces.clone()].to_vec()));
                        if hides {
                            (row.pieces, row.trigrams) = (mask.clone(), 0..0);
                        }
                    }
                }
                word += 1;
            }
        }
        let batch = Batch::all(&tokens, shape, usize::MAX).next().context("the batch is empty")?;
        let rows = Bags::picking(questions.iter().map(|(word, offset, _)| batch.word_rows[batch.kept[*word]] + offset));
        let logits = pass.linear(&pass.combine(&encoder.forward(pass, &batch)?, &rows)?, head, Activation::None)?;

        let (scores, mut value, mut asked) = (pass.read(&logits)?, 0.0, 0);
        let mut gradient = Matrix::zeros(scores.rows(), scores.width);
        for (row, (.., pieces)) in questions.iter().enumerate() {
            let probabilities = softmax(scores.row(row).iter().copied());
            value += pieces
                .iter()
                .map(|&piece| cross_entropy(&probabilities, piece as usize, 1.0, gradient.row_mut(row)))
                .sum::<f32>();
            asked += pieces.len();
        }
        Ok((Loss { value, graph: pass.pull(&logits, gradient)?, rows: batch.rows.iter().len() }, asked))
    }
}

impl Objective for MaskedWords<'_> {
    type Network = (Encoder<Candle>, Linear);

    fn load(&self, source: &Source) -> Result<Self::Network> {
        let shape = &self.model.card.encoder;
        Ok((
            Encoder::load(source, "", shape)?,
            Candle::load_linear(source, &format!("{AUXILIARY}pieces"), shape.vocabulary, shape.width)?,
        ))
    }

    fn loss(&self, network: &Self::Network, pass: &Candle, mut shard: Shard) -> Result<Loss> {
        let texts = shard.fill(|rng| *self.training.choose(rng).expect("there are reports"), |text| text);
        Ok(self.guess(network, pass, &texts, &mut shard.rng)?.0)
    }

    /// The perplexity of a masked piece, with the same masks every time.
    fn validate(&self, weights: &Weights) -> Result<(Scores, Option<f64>)> {
        let network = self.load(&Source::new(&self.engine, weights, 0))?;
        let (mut rng, mut total, mut pieces) = (generator(0, "held out"), 0.0, 0);
        for texts in self.held_out.chunks(8) {
            let (loss, asked) = self.guess(&network, &Candle::new(&self.engine, 0.0, 0), texts, &mut rng)?;
            (total, pieces) = (total + f64::from(loss.value), pieces + asked);
        }
        let perplexity = (total / pieces as f64).exp();
        Ok(([("perplexity".to_owned(), perplexity)].into(), Some(-perplexity)))
    }
}
