//! Reports from files, folders and standard input.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};
use std::iter::{empty, once};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::ProgressBar;
use radlabel_formats::{Error, InputFormat, Place, ReadOptions, Record, Records};

use crate::folders::{Found, STANDARD_INPUT, files};

/// The column that says where in a folder a report came from, since file names may repeat.
const FILE_COLUMN: &str = "source_file";

/// The flags that say how to read.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Reading")]
pub struct ReadArgs {
    /// The column or JSON field with the text, by name or number; repeat it to read several together
    #[arg(long, value_name = "COLUMN")]
    text_column: Vec<String>,

    /// The column or JSON field with the id, by name or number
    #[arg(long, value_name = "COLUMN")]
    id_column: Option<String>,

    /// The table has no header row
    #[arg(long)]
    no_header: bool,

    /// The sheet of a workbook [default: each that has a column of reports]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,

    /// The encoding of text, such as windows-1252 [default: UTF-8, or as the file declares]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,

    /// The format of the input [default: from its name and its first bytes]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(InputFormat::NAMES))]
    input_format: Option<InputFormat>,
}

/// Parses a value by its name, and offers the names in help and completions.
pub fn one_of<T: Copy + Send + Sync>(names: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    let value =
        move |given: String| names.iter().find(|(name, _)| *name == given).map(|&(_, value)| value).ok_or("unknown");
    PossibleValuesParser::new(names.iter().map(|&(name, _)| name)).try_map(value)
}

impl ReadArgs {
    pub fn options(&self) -> Result<ReadOptions> {
        let options = ReadOptions {
            format: self.input_format,
            encoding: self.encoding.clone(),
            text_columns: self.text_column.clone(),
            id_column: self.id_column.clone(),
            no_header: self.no_header,
            header_optional: false,
            sheet: self.sheet.clone(),
        };
        options.check()?;
        Ok(options)
    }
}

pub struct Inputs {
    pub paths: Vec<PathBuf>,
    pub options: ReadOptions,
    /// Counts the bytes that are read.
    pub progress: ProgressBar,
    /// How many files in folders were of no format that is read.
    pub skipped: Cell<u64>,
}

impl Inputs {
    /// No paths mean standard input. A path that is missing is refused now, not hours into a run.
    pub fn new(paths: &[PathBuf], options: ReadOptions) -> Result<Self> {
        for path in paths.iter().filter(|path| *path != STANDARD_INPUT) {
            path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        }
        let paths = if paths.is_empty() { vec![STANDARD_INPUT.into()] } else { paths.to_vec() };
        Ok(Self { paths, options, progress: ProgressBar::hidden(), skipped: Cell::new(0) })
    }

    pub fn has_standard_input(&self) -> bool {
        self.paths.iter().any(|path| path == STANDARD_INPUT)
    }

    /// The size of all files, if each has one.
    pub fn size(&self) -> Option<u64> {
        let size = |found| match found {
            Found::Named(path) | Found::InFolder(path) => path.metadata().ok().filter(|m| m.is_file()).map(|m| m.len()),
            Found::Skipped => Some(0),
        };
        files(&self.paths, &self.options).flatten().map(size).sum()
    }

    pub fn records(&self) -> Records<'_> {
        self.records_by(|path| self.read(path))
    }

    /// Every record in order, with each file read by `read`.
    pub fn records_by<'a>(&'a self, mut read: impl FnMut(&Path) -> Records<'a> + 'a) -> Records<'a> {
        Box::new(files(&self.paths, &self.options).flat_map(move |found| -> Records {
            match found {
                Err(error) => Box::new(once(Err(error))),
                Ok(Found::Named(path)) => read(&path),
                Ok(Found::InFolder(path)) => Box::new(read(&path).map(move |record| {
                    let mut record: Record = record?;
                    if record.column(FILE_COLUMN).is_none() {
                        record.set_column(FILE_COLUMN, &*path.to_string_lossy());
                    }
                    Ok(record)
                })),
                Ok(Found::Skipped) => {
                    self.skipped.update(|count| count + 1);
                    Box::new(empty())
                }
            }
        }))
    }

    pub fn read(&self, path: &Path) -> Records<'_> {
        let start =
            |input| radlabel_formats::read(&path.to_string_lossy(), self.progress.wrap_read(input), &self.options);
        open(path).and_then(start).unwrap_or_else(|error| Box::new(once(Err(error))))
    }
}

pub fn open(path: &Path) -> Result<Box<dyn Read>, Error> {
    if path == STANDARD_INPUT {
        return Ok(Box::new(io::stdin()));
    }
    let file = File::open(path).map_err(|error| Error::of_file(Place::new(&path.to_string_lossy(), None), error))?;
    Ok(Box::new(file))
}
