//! `radlabel train`: from a config and labelled reports to a model file.

mod data;
mod loss;
mod objective;
mod report_loss;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use radlabel_core::{Ontology, Report, metrics};
use radlabel_model::Labeller;
use radlabel_model::backend::FullBackend;
use radlabel_model::tokenise::Tokeniser;

use self::data::Data;
pub use self::loss::cross_entropy;
use self::objective::Joint;
use crate::calibrate::calibrate;
use crate::config::Config;
use crate::corpus;
use crate::run::{Objective, Run};
use crate::start::{Start, fit_heads};
use crate::weights::{Model, stable_hash};

pub type Scores = BTreeMap<String, f64>;

/// How a set of reports scored before and after training. There is no "before" for a start that gives no labels.
pub struct Outcome {
    pub reports: String,
    pub before: Option<Scores>,
    pub after: Scores,
}

pub fn predict<B: FullBackend>(labeller: &Labeller<B>, reports: &[Report]) -> Result<Vec<Report>> {
    Ok(labeller.label_batch(&Vec::from_iter(reports.iter().map(|report| report.text.as_str())))?)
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
    let ontology = ontology(config, &start)?;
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

    calibrate(&mut model, &data.validation())?;
    let after = model.labeller()?;
    let mut outcomes = Vec::new();
    for (name, reports) in data.judged() {
        let before = before.as_ref().map(|labeller| score(labeller, reports)).transpose()?;
        outcomes.push(Outcome { reports: format!("{} {name}", reports.len()), before, after: score(&after, reports)? });
    }
    model.card.scores = score(&after, &data.validation())?;
    run.finish(&model, true)?;
    Ok(outcomes)
}

/// The objective, and in `model` exactly the weights that it needs.
fn prepare<'a>(model: &mut Model, config: &'a Config, data: &'a Data) -> Result<Joint<'a>> {
    let tokeniser = Tokeniser::new(&model.tokeniser, &model.card.encoder)?;
    let joint = Joint { model: model.with_weights(&BTreeMap::new()), tokeniser, config, data };
    model.weights = joint.complete(&model.weights, config.training.seed)?;
    Ok(joint)
}

fn ontology(config: &Config, start: &Start) -> Result<Ontology> {
    let Some(name) = &config.ontology else {
        let of_corpus = config.corpus.as_deref().and_then(Ontology::named);
        return Ok(start.ontology().or(of_corpus).unwrap_or(Ontology::chest()).clone());
    };
    if let Some(built_in) = Ontology::named(name) {
        return Ok(built_in.clone());
    }
    let source = std::fs::read_to_string(name).with_context(|| format!("cannot read the ontology {name}"))?;
    match Ontology::from_toml(&source) {
        Err(radlabel_core::ontology::OntologyError::Toml(error)) => {
            bail!("{name}: {}", crate::config::explain(&error, &source))
        }
        ontology => ontology.context(name.clone()),
    }
}
