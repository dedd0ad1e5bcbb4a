//! `radlabel train`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use radlabel_core::{Ontology, Report};
use radlabel_train::Config;

use super::progress::print_outcomes;
use super::{TrainingArgs, check_model_path};
use crate::sets::Set;

/// Trains a model on labelled reports
///
/// With no config, it teaches the shipped chest model your reports, mixed with its own corpus so that it forgets nothing.
/// A run that is stopped goes on from its checkpoint when the same command is given again.
#[derive(clap::Args)]
pub struct Args {
    /// Labelled JSONL, brat pairs or corpus markup, as files or folders
    data: Vec<PathBuf>,

    /// The model file to write
    #[arg(short, long, value_name = "OUT.gguf")]
    output: PathBuf,

    /// Your own labels, as a TOML file [default: the starting model's]
    #[arg(long, value_name = "FILE")]
    ontology: Option<String>,

    #[command(flatten)]
    training: TrainingArgs,
}

/// No paths give no reports, where other commands would wait on standard input.
pub fn read_reports(paths: &[PathBuf], ontology: &Ontology) -> Result<Vec<Report>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    Ok(Set::read(paths, Some(ontology))?.labelled(ontology)?.1)
}

pub fn run(args: &Args) -> Result<ExitCode> {
    check_model_path(&args.output, &args.data)?;
    let mut config = args.training.config(Config::default())?;
    config.ontology = args.ontology.clone().or(config.ontology);
    ensure!(
        !args.data.is_empty() || config.corpus.is_some(),
        "give the labelled reports to train on, or a config that names a corpus"
    );
    let read = |ontology: &Ontology| read_reports(&args.data, ontology);
    print_outcomes(&args.training.run(&args.output, |run| radlabel_train::train(&config, read, run))?)?;
    Ok(ExitCode::SUCCESS)
}
