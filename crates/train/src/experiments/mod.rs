//! `radlabel experiments`: the chest paper's baselines, ablations and sweep, on any labelled reports.

mod plan;
mod plot;
mod tables;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use radlabel_core::{Ontology, Report, Segment, Span, metrics, sentences};
use radlabel_formats::disk::write_whole;
use radlabel_model::Labeller;

use self::plan::{Classifier, Row, Segmenter, System, Unit};
use crate::augment::cut;
use crate::config::{Config, Pruning};
use crate::corpus;
use crate::joint::{Scores, train};
use crate::pretrain::pretrain;
use crate::run::Run;
use crate::start::Start;
use crate::weights::stable_hash;

struct Laboratory<'a, 'b> {
    config: Config,
    ontology: Ontology,
    training: Vec<Report>,
    /// Named for the config and the data, so that a model is reused only by the same experiment.
    folder: PathBuf,
    run: &'a mut Run<'b>,
}

/// Writes `tables.md` and `sweep.svg` into the folder `run.output`. Models that are already there are not trained again.
/// With no `training` or `test` reports, the built-in corpus and its test set stand in.
pub fn experiments(
    config: &Config,
    ontology: Ontology,
    mut training: Vec<Report>,
    mut test: Vec<Report>,
    run: &mut Run,
) -> Result<()> {
    if training.is_empty() {
        training = corpus::built_in("chest");
    }
    if test.is_empty() {
        test = corpus::chest_test_set();
    }
    for reports in [&mut training, &mut test] {
        reports.retain(|report| !report.segments().is_empty());
        ensure!(!reports.is_empty(), "the experiments need reports with segments");
    }
    let output = run.output;
    let folder =
        output.join(format!("models-{:08x}", stable_hash(format!("{config:?}{training:?}").as_bytes()) as u32));
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let mut laboratory = Laboratory { config: config.clone(), ontology, training, folder, run };
    laboratory.prune_once()?;

    let (plan, mut results) = (plan::tables(), BTreeMap::new());
    for Row { name, system } in plan.iter().flat_map(|table| &table.rows) {
        if !results.contains_key(system) {
            laboratory.run.stage(name)?;
            results.insert(system.clone(), laboratory.measure(system, &test)?);
        }
    }
    write_whole(&output.join("sweep.svg"), plot::sweep(&results).as_bytes())?;
    Ok(write_whole(&output.join("tables.md"), tables::markdown(&plan, &results).as_bytes())?)
}

/// One segment over the whole text, with all that the report says.
fn as_one_segment(report: &Report) -> Report {
    let (labels, findings) = (report.labels.clone(), report.findings.clone());
    let whole = Segment { end: report.text.chars().count(), labels, findings, ..Segment::default() };
    Report { segments: Some(vec![whole]), ..report.clone() }
}

impl Laboratory<'_, '_> {
    /// Cuts the starting checkpoint to size once, for all the models.
    fn prune_once(&mut self) -> Result<()> {
        let path = self.folder.join("start.gguf");
        if !path.exists() {
            let texts: Vec<_> = self.training.iter().map(|report| report.text.as_str()).collect();
            let start = Start::find(&self.config.from, self.run)?;
            let model = start.into_model(&self.config, &texts, corpus::further_words(&self.ontology))?;
            write_whole(&path, &model.to_bytes(false)?)?;
        }
        (self.config.from, self.config.encoder) = (path.to_string_lossy().into_owned(), Pruning::default());
        self.config.corpus = Some("none".into());
        Ok(())
    }

    /// The file that `make` writes, unless an earlier run has.
    fn file(&mut self, name: &str, make: impl FnOnce(&mut Run) -> Result<()>) -> Result<PathBuf> {
        let output = self.folder.join(format!("{:08x}.gguf", stable_hash(name.as_bytes()) as u32));
        if !output.exists() {
            make(&mut Run { output: &output, device: self.run.device.clone(), observe: self.run.observe })?;
        }
        Ok(output)
    }

    fn model(&mut self, recipe: &plan::Recipe) -> Result<Labeller> {
        let mut config = self.config.with(&recipe.settings)?;
        if recipe.pretrained {
            let (base, texts) =
                (self.config.clone(), Vec::from_iter(self.training.iter().map(|report| report.text.clone())));
            config.from =
                self.file("pretrained", |run| pretrain(&base, &texts, run).map(drop))?.to_string_lossy().into_owned();
        }
        let alone =
            |report: &Report| Vec::from_iter(report.segments().iter().map(|segment| cut(report, segment.span())));
        let reports = match recipe.unit {
            Unit::Segmented => self.training.clone(),
            Unit::Report => self.training.iter().map(as_one_segment).collect(),
            Unit::Segment => self.training.iter().flat_map(alone).collect(),
        };
        // Named for what the settings come to, so that rows which differ only in how they say it share a model.
        let name = format!("{:?}", (&config.heads, &config.training, &config.loss, recipe.unit, recipe.pretrained));
        load(&self.file(&name, |run| train(&config, |_| Ok(reports), run).map(drop))?)
    }

    fn measure(&mut self, system: &System, test: &[Report]) -> Result<Scores> {
        let segmenter = if let Segmenter::Model(recipe) = &system.segmenter { Some(self.model(recipe)?) } else { None };
        let classifier = if let Classifier::Model(recipe) = &system.classifier {
            Some((self.model(recipe)?, recipe.unit))
        } else {
            None
        };
        let mut predicted = Vec::new();
        for reference in test {
            let text = &reference.text;
            let mut report = match (&segmenter, &system.segmenter) {
                (Some(labeller), _) => labeller.label(text)?,
                (None, Segmenter::Sentences) => {
                    let segment = |Span { start, end }| Segment { start, end, ..Segment::default() };
                    Report {
                        segments: Some(sentences::split(text).into_iter().map(segment).collect()),
                        ..reference.clone()
                    }
                }
                (None, Segmenter::Whole) => as_one_segment(reference),
                (None, _) => reference.clone(),
            };
            let spans: Vec<_> = report.segments().iter().map(Segment::span).collect();
            match &classifier {
                Some((labeller, Unit::Segment)) => {
                    let mut segments = Vec::new();
                    for &span in &spans {
                        let alone = labeller.label_segments(&cut(&report, span).text, &[Span::new(0, span.len())])?;
                        segments.extend(alone.segments().iter().map(|found| Segment {
                            start: span.start,
                            end: span.end,
                            ..found.clone()
                        }));
                    }
                    report.segments = Some(segments);
                }
                Some((labeller, _)) => report = labeller.label_segments(text, &spans)?,
                None => {}
            }
            self.ontology.roll_up(&mut report);
            predicted.push(report);
        }
        Ok(metrics::summary(&Vec::from_iter(test.iter().zip(&predicted)), &self.ontology))
    }
}

fn load(path: &Path) -> Result<Labeller> {
    Labeller::from_bytes(&fs::read(path)?).with_context(|| path.display().to_string())
}
