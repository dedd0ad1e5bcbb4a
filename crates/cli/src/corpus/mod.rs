//! `radlabel corpus`: checks labelled reports before they are trained on.

mod text;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use radlabel_core::Report;
use radlabel_core::corpus::{Coverage, Overlap, Seen, Way, conflicts, duplicates, repeated_ids};
use radlabel_formats::Place;
use radlabel_formats::disk::read_ontology;
use serde::Serialize;

use crate::listing::print_json;
use crate::sets::Set;

const AFTER_HELP: &str = "\
Examples:
  radlabel corpus corrected.jsonl more/ --against test.jsonl
  radlabel corpus my-markup.txt --quote
  radlabel corpus chest --against my-reports.csv

Exit status:
  0  every report can be trained on
  1  some have faults, which are listed
  2  a file could not be read";

/// Check labelled reports before training: faults, counts, duplicates, conflicts and overlap with a test set
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Corpus markup, labelled JSONL or brat pairs, as files or folders; chest or es-entities for a built-in corpus
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// A test set, labelled or not, whose sentences and reports are looked for in the corpus; may be repeated
    #[arg(long, value_name = "TEST")]
    against: Vec<PathBuf>,

    /// chest, es-entities or a TOML file [default: the built-in one that suits the reports]
    #[arg(long, value_name = "NAME|PATH")]
    ontology: Option<PathBuf>,

    /// Show the text of each sentence that is labelled in several ways
    #[arg(long)]
    quote: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Where a report stands.
#[derive(Serialize)]
struct Source<'a> {
    #[serde(flatten)]
    place: &'a Place,
    id: &'a str,
}

#[derive(Serialize)]
struct Labelling<'a> {
    tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    marked: Option<String>,
    reports: Vec<Source<'a>>,
}

#[derive(Serialize)]
struct Shared<'a> {
    #[serde(flatten)]
    overlap: Overlap,
    seen_reports: Vec<Source<'a>>,
}

#[derive(Serialize)]
struct Check<'a> {
    ontology: &'a str,
    faults: Vec<String>,
    #[serde(flatten)]
    coverage: Coverage<'a>,
    duplicates: Vec<Vec<Source<'a>>>,
    repeated_ids: Vec<Vec<Source<'a>>>,
    conflicts: Vec<Vec<Labelling<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Shared<'a>>,
}

fn sources<'a>((places, reports): &'a (Vec<Place>, Vec<Report>), indices: &[usize]) -> Vec<Source<'a>> {
    indices.iter().map(|&i| Source { place: &places[i], id: &reports[i].id }).collect()
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let given = args.ontology.as_deref().map(read_ontology).transpose()?;
    let set = Set::read(&args.paths, given.as_ref())?;
    let ontology = given.as_ref().unwrap_or_else(|| set.likely_ontology());
    let mut faults = Vec::new();
    let sound = set.checked(ontology).filter_map(|report| report.map_err(|fault| faults.push(fault.to_string())).ok());
    let corpus: (Vec<_>, Vec<_>) = sound.unzip();
    let test =
        (!args.against.is_empty()).then(|| Set::read(&args.against, Some(ontology))?.texts(ontology)).transpose()?;

    let reports = &corpus.1;
    let placed = |groups: Vec<Vec<usize>>| groups.iter().map(|group| sources(&corpus, group)).collect();
    let labelling = |way: Way| Labelling {
        tags: way.tags,
        marked: args.quote.then_some(way.marked),
        reports: sources(&corpus, &way.reports),
    };
    let against = test.as_ref().map(|test| {
        let seen = Seen::new(reports);
        Shared { overlap: seen.overlap(&test.1), seen_reports: sources(test, &seen.whole(&test.1)) }
    });
    let check = Check {
        ontology: &ontology.name,
        faults,
        coverage: Coverage::of(reports, ontology),
        duplicates: placed(duplicates(reports)),
        repeated_ids: placed(repeated_ids(reports)),
        conflicts: conflicts(reports, ontology)
            .into_iter()
            .map(|ways| ways.into_iter().map(labelling).collect())
            .collect(),
        against,
    };
    if args.json { print_json(&check) } else { text::check(&check).print() }?;
    Ok(if check.faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
