//! Labelled reports out, one at a time.

mod grid;
mod jsonl;
mod layout;
mod text;
mod xlsx;

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};

pub use grid::Grid;
use layout::Layout;
use radlabel_core::{Ontology, Report, chexpert};
use serde::{Deserialize, Serialize};

use crate::labelled::{LABEL_FIELDS, VERSION_FIELD};
use crate::{Cell, Error, Record, brat};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OutputFormat {
    /// For people to read.
    Text,
    Jsonl,
    Csv,
    Xlsx,
    Chexpert,
    Chexbert,
    /// A zip of `.txt` and `.ann` pairs. For a folder of them, use [`brat::Pairs`].
    Brat,
}

impl OutputFormat {
    pub const NAMES: &[(&str, Self)] = &[
        ("text", Self::Text),
        ("jsonl", Self::Jsonl),
        ("csv", Self::Csv),
        ("xlsx", Self::Xlsx),
        ("chexpert", Self::Chexpert),
        ("chexbert", Self::Chexbert),
        ("brat", Self::Brat),
    ];

    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| *known == name).map(|&(_, format)| format)
    }

    /// The format that a file's extension names.
    pub fn of_file(name: &str) -> Option<Self> {
        let extension = name.rsplit_once('.')?.1.to_ascii_lowercase();
        let own = Self::NAMES.iter().map(|&(_, format)| format).find(|format| format.extension() == extension);
        own.or((extension == "ndjson").then_some(Self::Jsonl))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Text => "txt",
            Self::Jsonl => "jsonl",
            Self::Csv | Self::Chexpert | Self::Chexbert => "csv",
            Self::Xlsx => "xlsx",
            Self::Brat => "zip",
        }
    }

    /// Whether the output is lines of text, which can be shown, and added to.
    pub fn is_text(self) -> bool {
        !matches!(self, Self::Xlsx | Self::Brat)
    }
}

/// What a row of CSV or XLSX stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rows {
    #[default]
    Reports,
    /// Segments, or entities.
    Segments,
}

#[derive(Clone, Debug)]
pub struct WriteOptions {
    pub ontology: Ontology,
    /// The version of the model that gave the labels.
    pub model: String,
    pub rows: Rows,
    /// The input's other columns that CSV and XLSX keep: see [`Self::keep_columns_of`]. JSONL keeps all.
    pub columns: Vec<String>,
    /// Adds a column that holds, as JSON, any of the input's that `columns` did not foresee.
    pub spare_column: bool,
    /// The output is a terminal, so control characters are spelt out in every format.
    pub terminal: bool,
    pub colour: bool,
    /// The output has its header already.
    pub appending: bool,
}

impl WriteOptions {
    pub fn new(ontology: &Ontology) -> Self {
        Self {
            ontology: ontology.clone(),
            model: String::new(),
            rows: Rows::Reports,
            columns: Vec::new(),
            spare_column: false,
            terminal: false,
            colour: false,
            appending: false,
        }
    }

    /// Keeps each column of these records, since a table's header has to be known before its first row.
    pub fn keep_columns_of<'a>(mut self, records: impl IntoIterator<Item = &'a Record>) -> Self {
        let (results, mut seen) = (result_names(&self.ontology), HashSet::new());
        let names = records.into_iter().flat_map(|record| kept_columns(record, &results)).map(|(name, _)| name);
        self.columns = names.filter(|&name| seen.insert(name)).map(str::to_owned).collect();
        self
    }
}

/// Every name that some output gives to a result.
fn result_names(ontology: &Ontology) -> HashSet<String> {
    let fixed = jsonl::FIELDS.into_iter().chain(layout::NAMES).map(str::to_owned);
    fixed.chain(layout::term_columns(ontology).map(str::to_owned)).collect()
}

/// A record's columns without the results of an earlier labelling, which the new ones replace.
fn kept_columns<'a>(record: &'a Record, results: &HashSet<String>) -> Vec<(&'a str, &'a Cell)> {
    let is_ours = record.is_our_output();
    let is_jsonl = record.column(VERSION_FIELD).is_some();
    let is_result = |name: &str, cell: &Cell| match is_ours {
        _ if name == "id" || name == "text" => false,
        true if is_jsonl => jsonl::FIELDS.contains(&name),
        true => results.contains(name) && name != layout::SPARE,
        false => LABEL_FIELDS.contains(&name) && cell.is_nested() || name == "out_of_scope" && record.has_labels(),
    };
    record
        .columns
        .iter()
        .map(|(name, cell)| (name.as_str(), cell))
        .filter(|(name, cell)| !is_result(name, cell))
        .collect()
}

/// The name under which one of the input's columns goes out: with `input_` before it while it clashes.
fn output_name<'a>(name: &'a str, is_result: impl Fn(&str) -> bool, is_input: impl Fn(&str) -> bool) -> Cow<'a, str> {
    let mut name = Cow::Borrowed(name);
    while is_result(&name) || matches!(name, Cow::Owned(_)) && is_input(&name) {
        name = format!("input_{name}").into();
    }
    name
}

/// A text with the characters that a terminal would obey spelt out, as JSON spells them. Tabs and line feeds stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_obeyed = |c: char| {
        c.is_control() && c != '\n' && c != '\t' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_obeyed) {
        return text.into();
    }
    let text = text.replace("\r\n", "\n");
    text.chars().map(|c| if is_obeyed(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}

enum Sink<W: Write> {
    Text(W),
    Jsonl(W),
    Table(Grid<W>, Box<Layout>),
    Brat(Box<brat::Archive<W>>),
}

/// Writes reports in one format. Give it a buffered output, and end with [`Self::finish`].
pub struct Writer<W: Write> {
    sink: Sink<W>,
    options: WriteOptions,
    results: HashSet<String>,
}

impl<W: Write> Writer<W> {
    pub fn new(out: W, format: OutputFormat, options: WriteOptions) -> io::Result<Self> {
        if matches!(format, OutputFormat::Chexpert | OutputFormat::Chexbert) && !chexpert::is_mapped(&options.ontology)
        {
            return Err(io::Error::other("this model has no findings that answer CheXpert's columns"));
        }
        let sink = match format {
            OutputFormat::Text => Sink::Text(out),
            OutputFormat::Jsonl => Sink::Jsonl(out),
            OutputFormat::Brat => Sink::Brat(Box::new(brat::Archive::new(out, &options.ontology)?)),
            _ => {
                let layout = Layout::new(format, &options);
                let header = layout.header(&options);
                let grid = match format {
                    OutputFormat::Xlsx => Grid::xlsx(out, &header)?,
                    _ => Grid::csv(out, (!options.appending).then_some(&header), options.terminal)?,
                };
                Sink::Table(grid, Box::new(layout))
            }
        };
        Ok(Self { sink, results: result_names(&options.ontology), options })
    }

    /// Writes a report's labels, with the id, text and other columns of its record.
    pub fn write(&mut self, record: &Record, report: &Report) -> io::Result<()> {
        let (options, kept) = (&self.options, || kept_columns(record, &self.results));
        match &mut self.sink {
            Sink::Text(out) => text::write(out, record, report, options),
            Sink::Jsonl(out) => jsonl::write(out, record, report, &kept(), options),
            Sink::Table(grid, layout) => layout.write(grid, record, report, &kept(), options),
            Sink::Brat(archive) => archive.add(record, report),
        }
    }

    /// Writes a row in place of a record that could not be read, so that rows stay aligned with the input.
    pub fn write_error(&mut self, error: &Error) -> io::Result<()> {
        let Some(id) = error.id() else { return Ok(()) };
        match &mut self.sink {
            Sink::Jsonl(out) => jsonl::write_error(out, id, error, &self.options),
            Sink::Table(grid, layout) => grid.row(&layout.error_row(id, error, &self.options)),
            Sink::Text(_) | Sink::Brat(_) => Ok(()),
        }
    }

    /// The output, which has been handed every row so far. `None` for formats that are not [text](OutputFormat::is_text).
    pub fn output(&mut self) -> Option<&mut W> {
        match &mut self.sink {
            Sink::Text(out) | Sink::Jsonl(out) => Some(out),
            Sink::Table(grid, _) => grid.output(),
            Sink::Brat(_) => None,
        }
    }

    pub fn finish(self) -> io::Result<W> {
        let mut out = match self.sink {
            Sink::Text(out) | Sink::Jsonl(out) => out,
            Sink::Table(grid, _) => grid.finish()?,
            Sink::Brat(archive) => archive.finish()?,
        };
        out.flush()?;
        Ok(out)
    }
}
