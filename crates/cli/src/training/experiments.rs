//! `radlabel experiments`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use radlabel_train::Config;
use radlabel_train::experiments::experiments;

use super::TrainingArgs;
use super::train::read_reports;
use crate::messages::say;

/// Makes the chest paper's tables: baselines, ablations and the sweep of the loss weight
///
/// It trains about 30 small models. Given again, it keeps those that are done.
#[derive(clap::Args)]
pub struct Args {
    /// Labelled reports to train on [default: the built-in corpus]
    #[arg(requires = "test")]
    data: Vec<PathBuf>,

    /// Labelled reports to score on [default: the built-in test set]
    #[arg(long, value_name = "FILE")]
    test: Vec<PathBuf>,

    /// The folder for the tables, the plot and the models
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,

    #[command(flatten)]
    training: TrainingArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let config = args.training.config(Config::load("experiments")?)?;
    let ontology = config.ontology(None)?;
    ensure!(
        !ontology.tags_entities(),
        "these experiments are on segments; `radlabel eval` makes the tables for entities"
    );
    let (training, test) = (read_reports(&args.data, &ontology)?, read_reports(&args.test, &ontology)?);
    args.training.run(&args.output, |run| experiments(&config, ontology, training, test, run))?;
    say(format_args!("wrote {}", args.output.join("tables.md").display()));
    Ok(ExitCode::SUCCESS)
}
