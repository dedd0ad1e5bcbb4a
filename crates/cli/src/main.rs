//! The `radlabel` command. Each subcommand is a module with `Args` and `run`.

mod compare;
mod completions;
mod corpus;
mod eval;
mod folders;
mod info;
mod inputs;
mod label;
mod labelled;
mod listing;
mod merge;
mod messages;
mod model;
mod output;
mod partners;
mod score;
mod sets;
#[cfg(feature = "train")]
mod training;
mod workers;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit status of a command that could not do its work, which is also clap's for bad arguments.
const FAILED: u8 = 2;

/// Splits radiology reports into segments and labels their findings, on your own device.
///
/// A research and teaching tool, and no medical device.
#[derive(Parser)]
#[command(name = "radlabel", version, propagate_version = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Label(Box<label::Args>),
    Compare(Box<compare::Args>),
    Score(Box<score::Args>),
    Eval(Box<eval::Args>),
    Corpus(corpus::Args),
    #[cfg(feature = "train")]
    Train(training::train::Args),
    #[cfg(feature = "train")]
    Pretrain(training::pretrain::Args),
    #[cfg(feature = "train")]
    Experiments(training::experiments::Args),
    Info(info::Args),
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Label(args) => label::run(&args),
        Command::Compare(args) => compare::run(&args),
        Command::Score(args) => score::run(&args),
        Command::Eval(args) => eval::run(&args),
        Command::Corpus(args) => corpus::run(&args),
        #[cfg(feature = "train")]
        Command::Train(args) => training::train::run(&args),
        #[cfg(feature = "train")]
        Command::Pretrain(args) => training::pretrain::run(&args),
        #[cfg(feature = "train")]
        Command::Experiments(args) => training::experiments::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Completions(args) => completions::run(&args),
    };
    result.unwrap_or_else(|error| {
        // Whoever closed the pipe, such as `head`, has all that it wants.
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        messages::say(format_args!("{error:#}"));
        ExitCode::from(FAILED)
    })
}
