//! `radlabel pretrain`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use radlabel_train::Config;
use radlabel_train::pretrain::pretrain;

use super::progress::print_outcomes;
use super::{TrainingArgs, check_model_path};
use crate::inputs::ReadArgs;
use crate::labelled::read_records;

/// Adapts an encoder to unlabelled reports, by masked language modelling
///
/// The result gives no labels yet: pass it to `radlabel train --from`.
#[derive(clap::Args)]
pub struct Args {
    /// Reports, in any format that `radlabel label` reads
    #[arg(required = true)]
    reports: Vec<PathBuf>,

    /// The encoder to write
    #[arg(short, long, value_name = "OUT.gguf")]
    output: PathBuf,

    #[command(flatten)]
    training: TrainingArgs,

    #[command(flatten)]
    reading: ReadArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    check_model_path(&args.output, &args.reports)?;
    let config = args.training.config(Config::default())?;
    let records = read_records(&args.reports, None, &args.reading.options()?)?;
    let texts: Vec<_> = records.into_iter().map(|record| record.text).collect();
    print_outcomes(&[args.training.run(&args.output, |run| pretrain(&config, &texts, run))?])?;
    Ok(ExitCode::SUCCESS)
}
