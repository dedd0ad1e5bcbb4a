//! `radlabel train`: from a config and labelled reports to a model file.

mod data;
mod loss;
mod objective;
mod report_loss;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, ensure};
use radlabel_core::{Ontology, Report, Segment, metrics};
use radlabel_model::Labeller;
use radlabel_model::backend::FullBackend;
use radlabel_model::tokenise::Tokeniser;
use rayon::prelude::*;

use self::data::Data;
pub use self::loss::cross_entropy;
use self::objective::Joint;
use crate::backend::{Candle, Engine, Source};
use crate::calibrate::calibrate;
use crate::config::Config;
use crate::corpus;
use crate::run::{Objective, Run};
use crate::start::{Start, fit_heads};
use crate::weights::{Model, stable_hash};

/// The f32 reference is slow, so it checks no more validation reports than this.
const MOST_COMPARED: usize = 400;
/// The reports that a thread labels at a time.
const SHARE: usize = 16;

pub type Scores = BTreeMap<String, f64>;

/// How a set of reports scored before and after training. There is no "before" for a start that gives no labels.
pub struct Outcome {
    pub reports: String,
    pub before: Option<Scores>,
    pub after: Scores,
}

/// Labels the reports' texts on all threads.
pub fn predict<B: FullBackend>(labeller: &Labeller<B>, reports: &[Report]) -> Result<Vec<Report>>
where
    Labeller<B>: Sync,
{
    let label =
        |share: &[Report]| labeller.label_batch(&Vec::from_iter(share.iter().map(|report| report.text.as_str())));
    Ok(reports.par_chunks(SHARE).map(label).collect::<Result<Vec<_>, _>>()?.concat())
}

pub fn score(labeller: &Labeller, reports: &[Report]) -> Result<Scores> {
    Ok(metrics::summary(&Vec::from_iter(reports.iter().zip(&predict(labeller, reports)?)), labeller.ontology()))
}

/// Trains a model and writes it to `run.output`. `read` gives the user's own reports, checked against the ontology.
pub fn train(
    config: &Config,
    read: impl FnOnce(&Ontology) -> Result<Vec<Report>>,
    run: &mut Run,
) -> Result<Vec<Outcome>> {
    let start = Start::find(&config.from, run)?;
    let ontology = config.ontology(start.ontology())?;
    let own = read(&ontology)?;
    let corpus = config.corpus.as_deref().or(start.ontology().map(|ontology| ontology.name.as_str())).unwrap_or("none");
    ensure!(
        config.corpus.is_none() || corpus == "none" || Ontology::named(corpus).is_some(),
        "`corpus` must be chest, es-entities or none"
    );
    let data = Data::new(own, corpus, &ontology, config)?;
    let labels_already = start.ontology().is_some();

    let mut model = start.into_model(config, &data.texts(), corpus::further_words(&ontology))?;
    let before = labels_already.then(|| model.labeller()).transpose()?;
    let heads = config.heads.clone().unwrap_or_else(|| model.card.heads.clone());
    fit_heads(&mut model, ontology, heads);
    let joint = prepare(&mut model, config, &data)?;

    let steps = config.training.steps.unwrap_or_else(|| data.usual_steps(labels_already));
    let identity = stable_hash(format!("{config:?}{:?}{}", model.card, data.identity()).as_bytes());
    model.weights = run.fit(&joint, &model, &config.training, steps, identity)?;

    run.stage("Scoring the quantised model")?;
    if config.training.calibrate {
        calibrate(&mut model, &data.validation())?;
    }
    let after = model.labeller()?;
    let mut outcomes = Vec::new();
    for (name, reports) in data.judged() {
        let before = before.as_ref().map(|labeller| score(labeller, reports)).transpose()?;
        outcomes.push(Outcome { reports: format!("{} {name}", reports.len()), before, after: score(&after, reports)? });
    }
    model.card.scores = score(&after, &data.validation())?;
    if !data.validation().is_empty() {
        model.card.scores.insert("int8_agreement".into(), agreement(&model, &after, &data.validation())?);
    }
    run.finish(&model, true)?;
    Ok(outcomes)
}

/// The share of segments, or entities, on which the int8 labeller and the f32 reference agree: in place, findings and
/// their status.
fn agreement(model: &Model, quantised: &Labeller, reports: &[Report]) -> Result<f64> {
    let engine = Engine::reference();
    let weights = Source::new(&engine, &model.weights, 0);
    let reference = Labeller::new(Candle::new(&engine, 0.0, 0), &weights, model.card.clone(), &model.tokeniser)?;
    let calls = |predicted: Vec<Report>| {
        let mut calls = HashSet::new();
        for (index, report) in predicted.iter().enumerate() {
            let said =
                |segment: &Segment| segment.findings.iter().map(|f| format!("{} {} ", f.name, f.status)).collect();
            calls.extend(report.segments().iter().map(|segment| (index, segment.span(), said(segment))));
            calls.extend(report.entities().iter().map(|entity| (index, entity.span(), entity.kind.clone())));
        }
        calls
    };
    let sample = &reports[..reports.len().min(MOST_COMPARED)];
    let (ours, theirs) = (calls(predict(quantised, sample)?), calls(predict(&reference, sample)?));
    let differing = ours.symmetric_difference(&theirs).count();
    Ok(1.0 - differing as f64 / (ours.len() + theirs.len()).max(1) as f64)
}

/// The objective, and in `model` exactly the weights that it needs.
fn prepare<'a>(model: &mut Model, config: &'a Config, data: &'a Data) -> Result<Joint<'a>> {
    let tokeniser = Tokeniser::new(&model.tokeniser, &model.card.encoder)?;
    let joint = Joint { model: model.with_weights(&BTreeMap::new()), tokeniser, config, data };
    model.weights = joint.complete(&model.weights, config.training.seed)?;
    Ok(joint)
}
