//! `radlabel label`: read, label on threads, and write in the order of the input.

mod args;
mod destination;
mod resume;
mod tally;

use std::borrow::Cow;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
pub use args::Args;
use clap::ColorChoice;
use destination::Destination;
use radlabel_formats::disk::is_stream;
use radlabel_formats::{Error, InputFormat, OutputFormat, Record, Records, WriteOptions};
use radlabel_model::Labeller;
use resume::{Checkpoint, Journal};
use tally::{Tally, progress_bar};

use crate::inputs::Inputs;
use crate::messages::{counted, say};
use crate::output::refuse_inputs;
use crate::workers::label_in_order;

/// How much of the input is read before a table's header is settled.
const HEADER_RECORDS: usize = 1000;
const HEADER_BYTES: usize = 8 << 20;

pub fn run(args: &Args) -> Result<ExitCode> {
    let format = args.format()?;
    let (path, mut inputs) = (args.output(format)?, args.inputs(format)?);
    if let Some(path) = &path {
        refuse_inputs(
            path,
            &[&inputs.paths[..], std::slice::from_ref(&args.model.model), &args.merge.paths()].concat(),
            &inputs.options,
        )?;
    }
    if args.threads.threads.is_some() {
        // Loading a model uses the global pool.
        rayon::ThreadPoolBuilder::new().num_threads(args.threads.count()).build_global()?;
    }
    let labeller = args.model.load()?;
    let merger = args.merge.load(labeller.ontology(), true)?;
    let mut options = write_options(args, &labeller, path.as_deref());
    options.model.extend(merger.iter().map(|merger| merger.version()));
    let is_typed = inputs.has_standard_input() && io::stdin().is_terminal();
    let is_watched = !args.quiet && !options.terminal && io::stderr().is_terminal();
    if is_typed {
        say("type or paste a report, then press Ctrl-D");
    } else if is_watched {
        inputs.progress = progress_bar(inputs.size());
    }

    let (mut records, mut options) = settle_columns(&inputs, format, options);
    let mut tally = Tally::new(inputs.progress.clone());
    let journalled = path.as_deref().filter(|path| format.is_text() && !is_stream(path));
    let mut journal = journalled.map(|path| Journal::new(path, &settings(args, format, &options)));
    let earlier = match &mut journal {
        Some(journal) if args.resume => skip_finished(journal, &mut records, &mut tally)?,
        _ => None,
    };
    options.appending = earlier.is_some();
    let mut destination = Destination::open(path.as_deref(), format, options, earlier.as_ref().map_or(0, |e| e.bytes))?;
    match (&earlier, &journal) {
        (Some(earlier), _) => {
            inputs.progress.suspend(|| say(format!("resuming after {}", counted(earlier.records, "record"))))
        }
        (None, Some(journal)) if journal.clear() => say("starting again; --resume goes on with a stopped run"),
        _ => {}
    }

    let sections = args.chexpert.sections();
    label_in_order(&labeller, records, args.threads.count(), |labelled| {
        match &labelled {
            Ok((record, report)) => {
                let mut report = Cow::Borrowed(*report);
                if let Some(merger) = &merger {
                    merger.apply(report.to_mut()).map_err(|problem| record.error(problem))?;
                }
                sections.as_ref().inspect(|sections| sections.keep(report.to_mut(), labeller.ontology()));
                destination.write(record, &report)?;
                tally.report(Some(&report));
            }
            Err(error) => {
                destination.write_error(error)?;
                tally.error(error);
            }
        }
        let Some((journal, output)) = journal.as_mut().zip(destination.appendable()) else { return Ok(()) };
        journal.count(labelled.as_ref().map(|(record, _)| record));
        journal.save_if_due(output, tally.out_of_scope)
    })?;
    // A run that read nothing must not replace an earlier output.
    if tally.is_failure() {
        destination.abandon();
    } else {
        destination.finish()?;
        journal.as_ref().map(Journal::clear);
    }
    Ok(tally.close(inputs.skipped.get(), is_watched || args.chexpert.verbose))
}

fn write_options(args: &Args, labeller: &Labeller, path: Option<&Path>) -> WriteOptions {
    let terminal = path.is_none_or(is_stream) && io::stdout().is_terminal();
    let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    let colour = match args.color {
        ColorChoice::Auto => terminal && !is_refused && !is_dumb,
        choice => choice == ColorChoice::Always,
    };
    let model = labeller.version().to_owned();
    WriteOptions { model, rows: args.rows, terminal, colour, ..WriteOptions::new(labeller.ontology()) }
}

/// All that has to be the same for two runs to write the same output.
fn settings(args: &Args, format: OutputFormat, options: &WriteOptions) -> String {
    let WriteOptions { model, rows, columns, spare_column, colour, .. } = options;
    let sections = (&args.chexpert.sections, args.chexpert.extract_strict, args.chexpert.extract_impression);
    format!("{:?}", (env!("CARGO_PKG_VERSION"), format, model, rows, columns, spare_column, colour, sections))
}

/// Reads ahead to learn the columns that a table keeps. The records are all still to come.
fn settle_columns(inputs: &Inputs, format: OutputFormat, options: WriteOptions) -> (Records<'_>, WriteOptions) {
    let mut records = inputs.records().peekable();
    if !matches!(format, OutputFormat::Csv | OutputFormat::Xlsx) {
        return (Box::new(records), options);
    }
    let (mut first, mut bytes) = (Vec::<Result<Record, Error>>::new(), 0);
    while let Some(record) = records.next_if(|_| first.len() < HEADER_RECORDS && bytes < HEADER_BYTES) {
        bytes += record.as_ref().map_or(0, Record::size);
        first.push(record);
    }
    let is_csv =
        |path: &Path| inputs.options.format.or(InputFormat::of_file(&path.to_string_lossy())) == Some(InputFormat::Csv);
    let is_one_table =
        matches!(&inputs.paths[..], [path] if !path.is_dir() && is_csv(path)) && first.iter().any(Result::is_ok);
    let spare_column = !is_one_table && records.peek().is_some();
    let options = WriteOptions { spare_column, ..options.keep_columns_of(first.iter().flatten()) };
    (Box::new(first.into_iter().chain(records)), options)
}

/// Reads past what a stopped run wrote, and checks that it is the same input.
fn skip_finished(journal: &mut Journal, records: &mut Records, tally: &mut Tally) -> Result<Option<Checkpoint>> {
    let Some(earlier) = journal.earlier()? else { return Ok(None) };
    for (_, record) in (0..earlier.records).zip(records) {
        journal.count(record.as_ref());
        match record {
            Ok(_) => tally.report(None),
            Err(error) => tally.error(&error),
        }
    }
    journal.confirm(&earlier)?;
    tally.out_of_scope = earlier.out_of_scope;
    Ok(Some(earlier))
}
