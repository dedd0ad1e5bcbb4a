//! `radlabel eval`: scores a model, or a second set of labels, against labelled reports.

mod text;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use radlabel_annotate::{Merge, Tables};
use radlabel_core::corpus::{Overlap, Seen};
use radlabel_core::metrics::{Evaluation, Mistake, Pair, mistakes, pair};
use radlabel_core::{Ontology, Report};
use radlabel_formats::disk::read_ontology;
use radlabel_formats::{Error, Place, Problem, Record};
use serde::Serialize;

use crate::listing::print_json;
use crate::merge::MergeArgs;
use crate::messages::{counted, say};
use crate::model;
use crate::sets::Set;
use crate::workers::{ThreadsArg, label_all};

const AFTER_HELP: &str = "\
Examples:
  radlabel eval corrected.jsonl
  radlabel eval test.jsonl --model mine.gguf --unseen training.jsonl --errors
  radlabel eval first-reader.jsonl --predicted second-reader.jsonl
  radlabel eval brat-folder --tables";

/// Score a model, or a second set of labels, against labelled reports
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Labelled JSONL, brat pairs or corpus markup, as files or folders
    #[arg(required = true, value_name = "REFERENCE")]
    references: Vec<PathBuf>,

    /// chest, es-entities, or a file from `radlabel train` [default: the shipped model that suits the references]
    #[arg(short, long, value_name = "NAME|PATH")]
    model: Option<PathBuf>,

    /// Score these labels, paired by id, and run no model
    #[arg(short, long, value_name = "PATH", conflicts_with = "model")]
    predicted: Option<PathBuf>,

    /// With --predicted: chest, es-entities or a TOML file [default: the built-in one that suits the references]
    #[arg(long, value_name = "NAME|PATH", requires = "predicted", conflicts_with = "model")]
    ontology: Option<PathBuf>,

    /// Also score only the sentences that this corpus lacks: a path, or chest or es-entities for a built-in one
    #[arg(long, value_name = "CORPUS")]
    unseen: Vec<PathBuf>,

    /// List every error, with its report text
    #[arg(long)]
    errors: bool,

    /// Compare the Spanish annotators, tolerances and merges
    #[arg(long, conflicts_with_all = ["unseen", "errors", "merge"])]
    tables: bool,

    /// How many bootstrap samples the intervals rest on; 0 gives none
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(..=100_000))]
    resamples: u32,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    threads: ThreadsArg,

    #[command(flatten)]
    merge: MergeArgs,
}

#[derive(Serialize)]
struct Results<'a> {
    /// The model's version, or the file of predictions.
    predicted_by: &'a str,
    #[serde(flatten)]
    evaluation: Evaluation<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unseen: Option<Unseen<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    errors: Option<Vec<Mistake<'a>>>,
}

#[derive(Serialize)]
struct Unseen<'a> {
    #[serde(flatten)]
    overlap: Overlap,
    #[serde(flatten)]
    evaluation: Evaluation<'a>,
}

/// The references, and what was predicted for them.
struct Sides {
    ontology: Ontology,
    places: Vec<Place>,
    references: Vec<Report>,
    predictions: Vec<Report>,
    predicted_by: String,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let mut sides = Sides::read(args)?;
    if args.tables {
        print_tables(args, &sides)?;
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(merger) = args.merge.load(&sides.ontology, args.predicted.is_none())? {
        for (place, report) in sides.places.iter().zip(&mut sides.predictions) {
            merger.apply(report).map_err(|problem| at(place, report, problem))?;
        }
        sides.predicted_by += &merger.version();
    }
    print_scores(args, &sides)?;
    Ok(ExitCode::SUCCESS)
}

fn at(place: &Place, report: &Report, problem: Problem) -> Error {
    Error::of_record(place.clone(), report.id.as_str().into(), problem)
}

impl Sides {
    /// The predictions come in the order of the references.
    fn read(args: &Args) -> Result<Self> {
        let labeller = args.model.as_deref().map(model::load).transpose()?;
        let given = args.ontology.as_deref().map(read_ontology).transpose()?;
        let given = given.or_else(|| Some(labeller.as_ref()?.ontology().clone()));
        let set = Set::read(&args.references, given.as_ref())?;
        let ontology = given.unwrap_or_else(|| set.likely_ontology().clone());
        let (places, references) = set.labelled(&ontology)?;

        let (predictions, predicted_by) = if let Some(path) = &args.predicted {
            let (_, all) = Set::read(std::slice::from_ref(path), Some(&ontology))?.labelled(&ontology)?;
            let pairs = pair(&references, &all).map_err(|cause| {
                at(&places[cause.reference()], &references[cause.reference()], Problem::invalid(cause.to_string()))
            })?;
            if let spare @ 1.. = all.len() - pairs.len() {
                say(format_args!("left out {} with no reference", counted(spare as u64, "prediction")));
            }
            (pairs.into_iter().map(|(_, predicted)| predicted.clone()).collect(), path.display().to_string())
        } else {
            let labeller = labeller.map_or_else(|| model::load(ontology.name.as_ref()), Ok)?;
            let record =
                |(place, one): (&Place, &Report)| Record { place: place.clone(), ..Record::new(&*one.id, &one.text) };
            let records: Vec<_> = places.iter().zip(&references).map(record).collect();
            (label_all(&labeller, &records, args.threads.count())?, labeller.version().to_owned())
        };
        Ok(Self { ontology, places, references, predictions, predicted_by })
    }

    fn pairs(&self) -> Vec<Pair<'_>> {
        self.references.iter().zip(&self.predictions).collect()
    }
}

fn print_scores(args: &Args, sides: &Sides) -> Result<()> {
    let (ontology, pairs, resamples) = (&sides.ontology, sides.pairs(), args.resamples as usize);
    let seen = match &args.unseen[..] {
        [] => None,
        paths => Some(Seen::new(&Set::read(paths, Some(ontology))?.texts(ontology)?.1)),
    };
    let rest: Vec<_> =
        seen.iter().flat_map(|seen| pairs.iter().filter_map(|&pair| seen.unseen(pair, ontology))).collect();
    let unseen = seen.map(|seen| {
        let (overlap, pairs) = (seen.overlap(&sides.references), Vec::from_iter(rest.iter().map(|(a, b)| (a, b))));
        Unseen { overlap, evaluation: Evaluation::new(&pairs, ontology, resamples) }
    });
    let results = Results {
        predicted_by: &sides.predicted_by,
        evaluation: Evaluation::new(&pairs, ontology, resamples),
        unseen,
        errors: args.errors.then(|| mistakes(&pairs, ontology)),
    };
    if args.json { print_json(&results) } else { text::results(&results).print() }
}

fn print_tables(args: &Args, sides: &Sides) -> Result<()> {
    let merger = args.merge.load_up_to(Merge::Measure, &sides.ontology)?;
    for (place, report) in sides.places.iter().zip(&sides.predictions) {
        // Finds a missing translation while its report can still be named.
        merger.apply(&mut report.clone()).map_err(|problem| at(place, report, problem))?;
    }
    let tables = Tables::new(&sides.pairs(), &merger.annotators, &merger.training)?;
    let tables: Vec<_> = tables.scored(args.resamples as usize).collect();
    match args.json {
        true => print_json(&tables.into_iter().collect::<std::collections::BTreeMap<_, _>>()),
        false => text::tables(&sides.predicted_by, sides.references.len(), &tables).print(),
    }
}
