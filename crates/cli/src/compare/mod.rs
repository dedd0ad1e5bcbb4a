//! `radlabel compare`: the discrepancies between drafts and their final reports, pair by pair or summed up.

mod grouping;
mod text;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::{ValueEnum, ValueHint};
use radlabel_core::compare::pairing::usual_columns;
use radlabel_core::compare::{Comparison, Summary, compare};
use radlabel_formats::{Cell, Grid, printable};
use serde::Serialize;
use serde_json::{Map, Value};

use self::grouping::Grouping;
use crate::output::write_atomically;
use crate::partners::{PartnerArgs, Partners};

const AFTER_HELP: &str = "\
Examples:
  radlabel compare draft.txt final.txt
  radlabel compare drafts.jsonl finals.jsonl --format jsonl
  radlabel compare year.xlsx --by resident --by date:month -o summary.csv

Exit status:
  0  every record was read, with or without discrepancies; ids without a partner are named on standard error
  1  some could not be read, and the rest were compared
  2  nothing was compared";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Jsonl,
    Csv,
    Xlsx,
}

/// Compare drafts with their final reports, finding by finding
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A file or folder of drafts, in any format that `label` reads; or, alone, a table with both reports in each row
    #[arg(value_hint = ValueHint::AnyPath)]
    drafts: PathBuf,

    /// The final reports, which are paired with the drafts by id
    #[arg(value_hint = ValueHint::AnyPath)]
    finals: Option<PathBuf>,

    /// The column of drafts [default in one table: draft, preliminary or the like]
    #[arg(long, value_name = "COLUMN")]
    draft_column: Option<String>,

    /// The column of final reports [default in one table: final, signed or the like]
    #[arg(long, value_name = "COLUMN")]
    final_column: Option<String>,

    /// Give only the sums, by finding and by kind
    #[arg(short, long)]
    summary: bool,

    /// Give only the sums, also by this column; COLUMN:month takes the month of an ISO date; may be repeated
    #[arg(long, value_name = "COLUMN")]
    by: Vec<String>,

    /// The format of the output [default: from the extension of OUT; text on standard output]
    #[arg(short, long)]
    format: Option<Format>,

    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    #[command(flatten)]
    partners: PartnerArgs,
}

impl Args {
    fn format(&self) -> Result<Format> {
        let extension = self.output.as_ref().and_then(|path| path.extension()).map(|end| end.to_string_lossy());
        let format = match (self.format, extension) {
            (Some(format), _) => format,
            (None, Some(end)) if !end.eq_ignore_ascii_case("txt") => {
                Format::from_str(&end, true).ok().with_context(|| {
                    format!("compare does not write .{end} files; name OUT .txt, .jsonl, .csv or .xlsx")
                })?
            }
            (None, _) => Format::Text,
        };
        ensure!(format != Format::Xlsx || !self.is_shown(), "XLSX cannot be shown on a terminal; name a file with -o");
        Ok(format)
    }

    fn is_shown(&self) -> bool {
        self.output.is_none() && io::stdout().is_terminal()
    }

    /// JSON has no header, so its fields are taken to be `draft` and `final`.
    fn columns(&self, header: &[String]) -> Result<Vec<String>> {
        let roles = ["draft", "final"].into_iter().zip([&self.draft_column, &self.final_column]);
        let columns = roles.zip(usual_columns(header)).map(|((role, given), usual)| match given.as_ref().or(usual) {
            Some(column) => Ok(column.clone()),
            None if header.is_empty() => Ok(role.to_owned()),
            None => bail!("which column holds the {role} reports? Name it with --{role}-column, or give two files"),
        });
        let columns = columns.collect::<Result<Vec<_>>>()?;
        ensure!(columns[0] != columns[1], "the drafts and the final reports cannot be the same column");
        Ok(columns)
    }
}

enum Sink<'a> {
    Text(&'a mut dyn Write),
    Jsonl(&'a mut dyn Write),
    Table(Box<Grid<&'a mut dyn Write>>),
}

#[derive(Serialize)]
struct Line<'a> {
    /// A number stays a number.
    id: Value,
    #[serde(flatten)]
    comparison: &'a Comparison,
}

pub fn json_line(out: &mut dyn Write, value: &impl Serialize) -> Result<()> {
    Ok(writeln!(out, "{}", printable(&serde_json::to_string(value)?))?)
}

pub fn json_id(id: &Cell) -> Value {
    let is_json = matches!(id, Cell::Json(_));
    serde_json::from_str(id.as_str()).ok().filter(|_| is_json).unwrap_or_else(|| id.as_str().into())
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (format, mut partners) = (args.format()?, Partners::new(&args.partners)?);
    let mut paths = Vec::from_iter([&args.drafts].into_iter().chain(&args.finals).cloned());
    match args.finals {
        Some(_) => partners
            .read_files(&paths, &[args.draft_column.as_ref(), args.final_column.as_ref()])
            .and_then(|inputs| partners.pair(inputs))?,
        None => partners.read_table(&args.drafts, |header| args.columns(header))?,
    }
    let groupings = args.by.iter().map(|by| Grouping::new(by, &partners.sets)).collect::<Result<Vec<_>>>()?;
    let (is_summed, mut summary) = (args.summary || !args.by.is_empty(), Summary::default());
    paths.push(args.partners.model.model.clone());
    write_atomically(args.output.as_deref(), &paths, |out| {
        let header = if is_summed { Summary::header() } else { Comparison::header() };
        let mut sink = match format {
            Format::Text => Sink::Text(out),
            Format::Jsonl => Sink::Jsonl(out),
            Format::Csv => Sink::Table(Box::new(Grid::csv(out, Some(&header), args.is_shown())?)),
            Format::Xlsx => Sink::Table(Box::new(Grid::xlsx(out, &header)?)),
        };
        partners.label(|set, reports| {
            let (id, comparison) = (&set[0].0.id, compare(&reports[0], &reports[1], &partners.ontology));
            summary.add(&comparison, groupings.iter().map(|by| (by.name, by.value(set))));
            match &mut sink {
                _ if is_summed => Ok(()),
                Sink::Text(out) => Ok(writeln!(out, "{}\n", printable(&text::pair(id.as_str(), &comparison)))?),
                Sink::Jsonl(out) => json_line(out, &Line { id: json_id(id), comparison: &comparison }),
                Sink::Table(grid) => Ok(comparison.rows(id.as_str()).iter().try_for_each(|row| grid.row(row))?),
            }
        })?;
        finish(sink, &summary, is_summed, &partners)
    })?;
    Ok(partners.close(summary.all.not_compared as u64))
}

fn finish(sink: Sink, summary: &Summary, is_summed: bool, partners: &Partners) -> Result<()> {
    match sink {
        Sink::Text(out) if !is_summed && partners.sets.len() == 1 => writeln!(out, "{}", partners.source())?,
        Sink::Text(out) => writeln!(out, "{}", printable(&text::summary(summary, partners).text()))?,
        Sink::Jsonl(out) => {
            for (by, value, counts) in summary.lines().filter(|_| is_summed) {
                let names = [("by", Value::from(by)), ("value", value.into())].into_iter();
                let fields = names.chain(counts.named().map(|(name, count)| (name, count.into())));
                json_line(out, &Map::from_iter(fields.map(|(name, value)| (name.to_owned(), value))))?;
            }
        }
        Sink::Table(mut grid) => {
            summary.rows().filter(|_| is_summed).try_for_each(|row| grid.row(&row))?;
            grid.finish()?;
        }
    }
    Ok(())
}
