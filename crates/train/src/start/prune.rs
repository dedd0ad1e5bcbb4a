//! Narrows the feed-forward blocks to the units that matter on the training text.

use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use radlabel_model::batch::Batch;
use radlabel_model::matrix::Matrix;
use radlabel_model::network::encoder::Encoder;
use radlabel_model::tokenise::Tokeniser;

use crate::backend::{Candle, Engine, Source};
use crate::weights::Model;

/// How many texts the units are watched on.
const SAMPLE: usize = 100;

pub fn pick_rows(matrix: &Matrix, rows: impl Iterator<Item = usize>) -> Matrix {
    Matrix::new(matrix.width, rows.flat_map(|row| matrix.row(row)).copied().collect())
}

fn pick_columns(matrix: &Matrix, columns: &[usize]) -> Matrix {
    let rows = matrix.data.chunks_exact(matrix.width);
    Matrix::new(columns.len(), rows.flat_map(|row| columns.iter().map(|&column| row[column])).collect())
}

/// A unit matters by how much it varies, times the length of what it adds to the output. A dropped unit leaves its mean
/// behind in the bias.
pub fn feed_forward(model: &mut Model, width: usize, texts: &[&str]) -> Result<()> {
    let whole = model.card.encoder.feed_forward;
    ensure!(width <= whole, "`feed_forward` is {width}, but the checkpoint's is only {whole}");
    for (layer, activations) in activations(model, texts)?.iter().enumerate() {
        let name = |part: &str| format!("encoder.{layer}.{part}");
        let [up, up_bias, down, down_bias] =
            ["up.weight", "up.bias", "down.weight", "down.bias"].map(|part| model.weights[&name(part)].clone());
        let column = |matrix: &Matrix, unit: usize| pick_columns(matrix, &[unit]).data;
        let (mut means, mut worths) = (Vec::new(), Vec::new());
        for unit in 0..whole {
            let values = column(activations, unit);
            let mean = values.iter().sum::<f32>() / values.len() as f32;
            let variation: f32 = values.iter().map(|value| (value - mean).powi(2)).sum();
            means.push(mean);
            worths.push(variation * column(&down, unit).iter().map(|weight| weight * weight).sum::<f32>());
        }
        let mut units: Vec<_> = (0..whole).collect();
        units.sort_by(|&a, &b| worths[b].total_cmp(&worths[a]));
        let (kept, dropped) = units.split_at(width);

        let left_behind = |output: usize| dropped.iter().map(|&unit| means[unit] * down.row(output)[unit]).sum::<f32>();
        let bias = down_bias.data.iter().enumerate().map(|(output, bias)| bias + left_behind(output)).collect();
        let pruned = [
            ("up.weight", pick_rows(&up, kept.iter().copied())),
            ("up.bias", pick_columns(&up_bias, kept)),
            ("down.weight", pick_columns(&down, kept)),
            ("down.bias", Matrix::new(down_bias.width, bias)),
        ];
        model.weights.extend(pruned.map(|(part, matrix)| (name(part), Arc::new(matrix))));
    }
    model.card.encoder.feed_forward = width;
    Ok(model.card.check()?)
}

/// For each layer, rows × units.
fn activations(model: &Model, texts: &[&str]) -> Result<Vec<Matrix>> {
    let (engine, shape) = (Engine::reference(), &model.card.encoder);
    let encoder = Encoder::<Candle>::load(&Source::new(&engine, &model.weights, 0), "", shape)?;
    let tokeniser = Tokeniser::new(&model.tokeniser, shape)?;
    let sample = texts.iter().step_by(texts.len().div_ceil(SAMPLE).max(1)).map(|text| tokeniser.tokenise(text));
    let mut layers = vec![Matrix::default(); shape.layers];
    for batch in Batch::all(&sample.collect::<Result<Vec<_>, _>>()?, shape, 512).take(SAMPLE / 4) {
        let mut pass = Candle::new(&engine, 0.0, 0);
        pass.activations = Some(Mutex::default());
        encoder.forward(&pass, &batch)?;
        let seen = pass.activations.and_then(|seen| seen.into_inner().ok()).unwrap_or_default();
        layers.iter_mut().zip(&seen).for_each(|(all, more)| all.append(more));
    }
    Ok(layers)
}
