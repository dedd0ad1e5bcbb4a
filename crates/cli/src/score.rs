//! `radlabel score`: how well the reports that one or more systems wrote agree with reference reports.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use clap::ValueHint;
use radlabel_core::metrics::generated::{
    DEFAULT_RESAMPLES, Estimate, Estimates, MAX_RESAMPLES, ReportScore, Scorer, Scores, Uncertain,
};
use radlabel_formats::{Place, Record};
use serde::Serialize;
use serde_json::Value;

use crate::compare::{json_id, json_line};
use crate::inputs::{one_of, open};
use crate::listing::{Listing, print_json};
use crate::messages::{counted, say};
use crate::output::write_atomically;
use crate::partners::{Entry, PartnerArgs, Partners};

const AFTER_HELP: &str = "\
Examples:
  radlabel score references.csv generated.csv
  radlabel score references.jsonl baseline.jsonl ours.jsonl --json --per-report each.jsonl
  radlabel score results.csv --reference-column truth --generated-column prediction
  radlabel score refs.txt hyps.txt --lines

The labels are this labeller's, so the scores do not equal figures made with CheXbert.";

const UNCERTAIN: &[(&str, Uncertain)] = &[("positive", Uncertain::Positive), ("negative", Uncertain::Negative)];

/// Score generated reports against references, with intervals and a paired test between systems
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A file or folder of reference reports; or, alone, a table with all reports of a study in each row
    #[arg(value_hint = ValueHint::AnyPath)]
    references: PathBuf,

    /// Each system's reports, paired with the references by id; later systems are tested against the first
    #[arg(value_hint = ValueHint::AnyPath, required_unless_present = "generated_column")]
    generated: Vec<PathBuf>,

    /// The column of references in one table
    #[arg(long, value_name = "COLUMN", default_value = "reference", conflicts_with = "generated")]
    reference_column: String,

    /// The column of a system's reports in one table; may be repeated
    #[arg(long, value_name = "COLUMN", conflicts_with = "generated")]
    generated_column: Vec<String>,

    /// The files are text with one report on each line, in the same order
    #[arg(long, conflicts_with = "generated_column")]
    lines: bool,

    /// How an uncertain finding counts in F1
    #[arg(long, default_value = "positive", value_name = "HOW", value_parser = one_of(UNCERTAIN))]
    uncertain: Uncertain,

    /// Bootstrap resamples for the intervals and the test; 0 for none
    #[arg(long, value_name = "N", default_value_t = DEFAULT_RESAMPLES)]
    resamples: usize,

    /// Also write each report's score and discrepancies to this file, as JSONL
    #[arg(long, value_name = "OUT")]
    per_report: Option<PathBuf>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    partners: PartnerArgs,
}

#[derive(Serialize)]
struct Line<'a> {
    id: Value,
    system: &'a str,
    #[serde(flatten)]
    score: ReportScore,
}

#[derive(Serialize)]
struct Results {
    #[serde(flatten)]
    scores: Scores,
    without_partner: u64,
    came_with_labels: u64,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    ensure!(args.resamples <= MAX_RESAMPLES, "--resamples can be at most {MAX_RESAMPLES}");
    let mut partners = Partners::new(&args.partners)?;
    let mut paths = [std::slice::from_ref(&args.references), &args.generated].concat();
    let names = if args.generated.is_empty() {
        let columns = [std::slice::from_ref(&args.reference_column), &args.generated_column].concat();
        partners.read_table(&args.references, |_| Ok(columns))?;
        args.generated_column.clone()
    } else {
        let inputs = if args.lines { read_lines(&paths)? } else { partners.read_files(&paths, &[])? };
        partners.pair(inputs)?;
        args.generated.iter().map(|path| path.display().to_string()).collect()
    };
    let mut scorer = Scorer::new(&partners.ontology, args.uncertain, names.clone());
    let mut score_all = |out: &mut dyn Write| {
        partners.label(|set, reports| {
            let Record { id, place, .. } = &set[0].0;
            let scores =
                scorer.add(&reports[0], &reports[1..]).inspect_err(|cause| say(format_args!("{place}: {cause}")));
            let mut scores = scores.into_iter().flatten().zip(&names).filter(|_| args.per_report.is_some());
            scores.try_for_each(|(score, system)| json_line(out, &Line { id: json_id(id), system, score }))
        })
    };
    paths.push(args.partners.model.model.clone());
    match &args.per_report {
        Some(path) => write_atomically(Some(path), &paths, score_all)?,
        None => score_all(&mut io::sink())?,
    }
    let scores = scorer.finish(partners.labeller.version(), args.resamples);
    ensure!(scores.reports > 0, "every reference is empty or out of scope");
    let status = partners.close(scores.left_out as u64);
    if args.json {
        print_json(&Results { scores, without_partner: partners.unpartnered, came_with_labels: partners.given() })?;
    } else {
        listing(&scores, &partners).print()?;
    }
    Ok(status)
}

/// Lines have no ids, so files of different lengths cannot be paired at all.
fn read_lines(paths: &[PathBuf]) -> Result<Vec<Vec<Entry>>> {
    let mut inputs: Vec<Vec<Entry>> = Vec::new();
    for path in paths {
        let name = path.to_string_lossy();
        let text = io::read_to_string(open(path)?).map_err(|error| anyhow!("{name}: {error}"))?;
        let entry = |(line, number): (&str, u64)| {
            (Record { place: Place::new(&name, Some(number)), ..Record::new(number.to_string(), line) }, None)
        };
        let count = inputs.push_mut(text.trim_start_matches('\u{feff}').lines().zip(1..).map(entry).collect()).len();
        ensure!(
            count == inputs[0].len(),
            "{name} has {}, but the references have {}",
            counted(count as u64, "line"),
            inputs[0].len()
        );
    }
    Ok(inputs)
}

fn title(measure: &str, labels: usize) -> String {
    let set = |set| match set {
        "labels" => format!("{labels} labels"),
        count => format!("CheXbert's {count}"),
    };
    match measure.split_once("_f1_") {
        Some((average, name)) => format!("{average} F1, {}", set(name)),
        None if measure == "report_score" => "mean report score".to_owned(),
        None => format!("{}, per report", measure.replace('_', " ")),
    }
}

fn listing(scores: &Scores, partners: &Partners) -> Listing {
    let Scores { reports, uncertain, resamples, systems, .. } = scores;
    let mut listing = Listing::default();
    listing.paragraph(format!(
        "{} scored. {}\nUncertain findings count as {uncertain}. Intervals are from {}.",
        counted(*reports as u64, "report"),
        partners.source(),
        counted(*resamples as u64, "resample"),
    ));
    let labels = partners.ontology.labels().count();
    let rows = |estimates: &Estimates, last: &dyn Fn(&str, &Estimate) -> Option<String>| {
        let rows = estimates.0.iter().map(|(name, estimate)| {
            let interval = estimate.interval.map(|[low, high]| format!("{low:.3} to {high:.3}"));
            let cells = [Some(format!("{:.3}", estimate.value)), interval, last(name, estimate)];
            (title(name, labels), cells.map(Option::unwrap_or_default).to_vec())
        });
        Vec::from_iter(rows)
    };
    for system in systems {
        let count = |name: &str, _: &Estimate| system.discrepancies.get(name).map(usize::to_string);
        listing.table(&[&system.name, "value", "95% interval", "count"], rows(&system.scores, &count));
        if system.unread > 0 {
            let unread = counted(system.unread as u64, "report");
            listing.paragraph(format!("Empty or out of scope, and so scored as saying nothing: {unread}."));
        }
        if let Some(difference) = &system.difference {
            let p = |_: &str, estimate: &Estimate| estimate.p.map(|p| format!("{p:.3}"));
            let heading = format!("{} less {}", system.name, systems[0].name);
            listing.table(&[&heading, "value", "95% interval", "p"], rows(difference, &p));
        }
    }
    listing.paragraph("These scores do not equal figures made with CheXbert.");
    listing
}
