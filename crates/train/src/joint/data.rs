//! The reports of a run: the user's own and a built-in corpus, each split for validation, and how a batch is drawn.

use anyhow::{Result, ensure};
use radlabel_core::words::words;
use radlabel_core::{Ontology, Report};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use crate::augment::Augmenter;
use crate::config::Config;
use crate::corpus::{self, is_validation};
use crate::weights::stable_hash;

/// With fewer reports than this, each is worth more as an example than as a test.
const ENOUGH_TO_HOLD_OUT: usize = 120;
/// A built-in report says nothing of a label that the user has added. It is weak evidence that the label is absent.
const UNJUDGED: f32 = 0.05;

struct Part {
    training: Augmenter,
    validation: Vec<Report>,
    /// The weight of each finding's and note's absence from a segment.
    absence: Vec<f32>,
}

pub struct Data {
    own: Part,
    built_in: Part,
    own_share: f64,
    /// The steps in which as many words are drawn as the main training reports have.
    pub epoch: f64,
}

pub struct Example<'a> {
    pub report: Report,
    pub absence: &'a [f32],
}

fn count_words(reports: &[Report]) -> f64 {
    reports.iter().map(|report| words(&report.text).len() as f64).sum()
}

impl Data {
    pub fn new(mut own: Vec<Report>, corpus: &str, ontology: &Ontology, config: &Config) -> Result<Self> {
        own.retain(|report| !words(&report.text).is_empty());
        let origin = Ontology::named(corpus).filter(|origin| origin.tags_entities() == ontology.tags_entities());
        let mut built_in = origin.map(|_| corpus::built_in(corpus)).unwrap_or_default();
        if origin != Some(ontology) {
            built_in.retain_mut(|report| restrict(report, ontology));
        }
        ensure!(!(own.is_empty() && built_in.is_empty()), "there are no reports to train on");

        let part = |reports: Vec<Report>, holds_out: bool, judged: Option<&Ontology>| {
            let (validation, training) =
                reports.into_iter().partition(|report| holds_out && is_validation(&report.text));
            let weight = |name| {
                if judged.is_none_or(|origin| origin.names().any(|other| other == name)) { 1.0 } else { UNJUDGED }
            };
            let training = Augmenter::new(training, ontology, &config.augmentation, judged == Some(Ontology::chest()));
            Part { training, validation, absence: ontology.names().map(weight).collect() }
        };
        let own_share = match (own.is_empty(), built_in.is_empty()) {
            (true, _) => 0.0,
            (_, true) => 1.0,
            _ => config.training.own_share,
        };
        let holds_out = own.len() >= ENOUGH_TO_HOLD_OUT;
        let main_words = if own_share > 0.0 { count_words(&own) / own_share } else { count_words(&built_in) };
        let epoch = main_words / config.training.batch_words as f64;
        Ok(Self { own: part(own, holds_out, None), built_in: part(built_in, true, origin), own_share, epoch })
    }

    fn training(&self) -> impl Iterator<Item = &Report> {
        self.own.training.reports.iter().chain(&self.built_in.training.reports)
    }

    pub fn texts(&self) -> Vec<&str> {
        self.training().map(|report| report.text.as_str()).collect()
    }

    pub fn identity(&self) -> u64 {
        self.training().fold(0, |hash, report| stable_hash(format!("{hash}{report:?}").as_bytes()))
    }

    pub fn usual_steps(&self, labels_already: bool) -> usize {
        let (epochs, least) = if labels_already { (8.0, 400) } else { (20.0, 1000) };
        ((epochs * self.epoch) as usize).clamp(least, 50_000)
    }

    pub fn validation(&self) -> Vec<Report> {
        [&self.own.validation[..], &self.built_in.validation].concat()
    }

    /// Whether validation sees what the run is meant to teach. If not, it would favour the step that has learnt least.
    pub fn can_choose_step(&self) -> bool {
        !self.own.validation.is_empty() || self.own_share == 0.0 && !self.built_in.validation.is_empty()
    }

    /// The sets to report scores on.
    pub fn judged(&self) -> impl Iterator<Item = (&'static str, &[Report])> {
        let own = match self.own.validation.is_empty() {
            true => ("of your reports, all trained on", &self.own.training.reports[..]),
            false => ("of your reports, held out", &self.own.validation[..]),
        };
        [own, ("built-in validation reports", &self.built_in.validation)]
            .into_iter()
            .filter(|(_, reports)| !reports.is_empty())
    }

    pub fn draw(&self, rng: &mut ChaCha8Rng) -> Example<'_> {
        let part = if rng.random_bool(self.own_share) { &self.own } else { &self.built_in };
        Example { report: part.training.draw(rng), absence: &part.absence }
    }
}

/// Drops what the ontology has no name for. Gives whether the report is still of use.
fn restrict(report: &mut Report, ontology: &Ontology) -> bool {
    for segment in report.segments.iter_mut().flatten() {
        segment.findings.retain(|finding| ontology.finding(&finding.name).is_some());
    }
    if let Some(entities) = &mut report.entities {
        entities.retain(|entity| ontology.entities.iter().any(|term| term.name == entity.kind));
    }
    ontology.roll_up(report);
    report.out_of_scope.as_ref().is_none_or(|kind| ontology.out_of_scope.contains(kind))
}
