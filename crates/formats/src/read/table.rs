//! Rows into records, for CSV and XLSX alike: finds the header and keeps each row's place.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::columns::{Choice, Names, is_prose};
use super::{ReadOptions, Records};
use crate::{Cell, Error, Place, Problem};

/// How many rows are searched for the header.
pub const SAMPLE_ROWS: usize = 30;

pub struct Row {
    pub line: u64,
    pub cells: Vec<Cell>,
    /// What is wrong with the row, whose cells are then those that could be read.
    pub fault: Option<Problem>,
}

/// A row, or the line and cause of a failure that ends the table.
pub type RowResult = Result<Row, (u64, Problem)>;

impl Row {
    /// The number of cells, without empty ones at the end.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_blank()).map_or(0, |last| last + 1)
    }

    pub fn names(&self) -> Names<'_> {
        Names::new(self.cells[..self.width()].iter().map(Cell::as_str))
    }

    /// Whether the row starts with digits, as an id does and a column's name does not.
    fn has_number(&self) -> bool {
        let is_number =
            |cell: &str| cell.as_bytes().windows(cell.len().clamp(1, 3)).any(|w| w.iter().all(u8::is_ascii_digit));
        self.cells.first().is_some_and(|cell| is_number(cell.as_str()))
    }

    pub fn has_prose(&self) -> bool {
        self.cells.iter().any(|cell| is_prose(cell.as_str()))
    }
}

/// The start of a table, and the columns that would be read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    /// Any of these can be given in [`ReadOptions`].
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Indices into `columns`. Empty where the user has to choose, and `problem` then says why.
    pub text_columns: Vec<usize>,
    pub id_column: Option<usize>,
    pub problem: Option<String>,
    /// The visible sheets, if the table is in a workbook.
    pub sheets: Vec<String>,
}

/// The index of the row that names a column of reports. Rows above it are a title.
pub fn find_header(rows: &[&Row], options: &ReadOptions) -> Option<usize> {
    let is_title = |i: usize| rows[i].width() == 1 && rows.get(i + 1).is_some_and(|r| r.width() > 1 && !r.has_prose());
    let candidates = (0..rows.len()).filter(|&i| rows[i].names().has_text(options) && !is_title(i));
    let has_id = |i: usize| rows[i].names().usual_id().is_some();
    let is_plain = |i: usize| !rows[i].has_prose() && (!options.text_columns.is_empty() || !rows[i].has_number());
    // Of equals, the first.
    candidates.filter(|&i| has_id(i) || is_plain(i)).rev().max_by_key(|&i| (has_id(i), rows[i].width()))
}

pub struct Table<'a> {
    names: Vec<String>,
    header: Vec<Cell>,
    choice: Result<Choice, Problem>,
    /// Whether a cell beyond the header shows that a row was split in the wrong places, as it does in CSV.
    is_delimited: bool,
    names_reports: bool,
    sample: Vec<RowResult>,
    rest: Box<dyn Iterator<Item = RowResult> + 'a>,
}

impl<'a> Table<'a> {
    pub fn new(rows: impl Iterator<Item = RowResult> + 'a, is_delimited: bool, options: &ReadOptions) -> Self {
        // A table of one column has no other way to hold an empty report than `""`, so that one is kept.
        let is_kept = |row: &Row| row.width() > 0 || row.fault.is_some() || row.cells == [Cell::default()];
        let mut rest = Box::new(rows.filter(move |row| row.as_ref().map_or(true, is_kept)));
        let mut sample: Vec<_> = rest.by_ref().take(SAMPLE_ROWS).collect();
        let rows: Vec<&Row> = sample.iter().flatten().collect();
        let width = rows.iter().map(|row| row.width()).max().unwrap_or(0);
        let first_full = rows.iter().position(|row| row.width() * 2 > width);
        let names_columns = options.text_columns.iter().any(|name| name.parse::<usize>().is_err());
        let named = find_header(&rows, options);
        let header = match named {
            _ if options.no_header => None,
            Some(found) => Some(found),
            None if options.header_optional && options.text_columns.is_empty() && width <= 2 => None,
            None => first_full.filter(|&i| !rows[i].has_prose() && (names_columns || !rows[i].has_number())),
        };
        let (mut cells, mut fault) = (Vec::new(), None);
        let (names, choice) = match header {
            Some(i) => {
                (distinct_names(&rows[i].cells[..rows[i].width()]), choose_by_header(rows[i], &rows[i + 1..], options))
            }
            None => {
                let names = distinct_names(&vec![Cell::default(); width]);
                let choice = choose_without_header(&names, &rows, options);
                (names, choice)
            }
        };
        if let Some(Ok(row)) = header.and_then(|i| sample.drain(..=i).next_back()) {
            (cells, fault) = (row.cells, row.fault);
        }
        let choice = fault.map_or(choice, Err);
        Self { names, header: cells, choice, is_delimited, names_reports: named.is_some(), sample, rest }
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty() && self.sample.is_empty()
    }

    /// Whether its header names a column of reports, or several.
    pub fn names_reports(&self) -> bool {
        self.names_reports
    }

    pub fn preview(&self) -> Preview {
        let texts =
            |row: &Row| (0..self.names.len()).map(|i| row.cells.get(i).map_or("", Cell::as_str).to_owned()).collect();
        let choice = self.choice.as_ref().ok().cloned().unwrap_or_default();
        let fault = self.sample.iter().flatten().find_map(|row| row.fault.as_ref());
        Preview {
            columns: self.names.clone(),
            rows: self.sample.iter().flatten().map(texts).collect(),
            text_columns: choice.text,
            id_column: choice.id,
            problem: self.choice.as_ref().err().or(fault).map(Problem::to_string),
            sheets: Vec::new(),
        }
    }

    pub fn records(self, file: &str) -> Result<Records<'a>, Problem> {
        let Self { names, header, choice, is_delimited, sample, rest, .. } = self;
        let (choice, file, mut number) = (choice?, file.to_owned(), 0);
        let is_one_column = names.len() <= 1;
        // Exports that were joined end to end repeat their header.
        let is_report =
            move |row: &Row| row.cells != header && (row.width() > 0 || row.fault.is_some() || is_one_column);
        let rows = sample.into_iter().chain(rest).filter(move |row| row.as_ref().map_or(true, &is_report));
        Ok(Box::new(rows.map(move |row| {
            let mut row = row.map_err(|(line, problem)| Error::of_file(Place::new(&file, Some(line)), problem))?;
            number += 1;
            let place = Place::new(&file, Some(row.line));
            let is_misfit = row.width() > names.len() || choice.text.iter().any(|&i| i >= row.cells.len());
            if is_delimited && is_misfit && row.fault.is_none() {
                let (cells, columns) = (row.cells.len(), names.len());
                let cause = "text with a separator or a line break in it needs quotes";
                row.fault = Some(Problem::Invalid(format!("the row has {cells} cells for {columns} columns; {cause}")));
            }
            let width = if row.fault.is_some() { 0 } else { row.width() };
            row.cells.resize(width.max(names.len()).max(1), Cell::default());
            let name = |i: usize| names.get(i).cloned().unwrap_or_else(|| numbered(i));
            let mut record =
                choice.record(row.cells.into_iter().enumerate().map(|(i, c)| (name(i), c)).collect(), number);
            record.place = place;
            match row.fault {
                // In a row that is out of step, the id's place may hold a piece of a report.
                Some(fault) if record.id.as_str().trim().contains(' ') || is_prose(record.id.as_str()) => {
                    Err(Error::of_record(record.place, Cell::default(), fault))
                }
                Some(fault) => Err(record.error(fault)),
                None => Ok(record),
            }
        })))
    }
}

/// A column called "Report" may hold a number or a file's name, with the text in another.
fn choose_by_header(header: &Row, rows: &[&Row], options: &ReadOptions) -> Result<Choice, Problem> {
    let choice = header.names().choose(options)?;
    let chosen = || rows.iter().flat_map(|row| choice.text.iter().filter_map(|&i| row.cells.get(i))).map(Cell::as_str);
    let holds_codes =
        chosen().any(|cell| !cell.is_empty()) && !chosen().any(|cell| cell.contains(' ') || is_prose(cell));
    let is_sure = !options.text_columns.is_empty() || header.cells[choice.text[0]].as_str() == "text";
    if holds_codes && !is_sure && rows.iter().any(|row| row.fault.is_none() && row.has_prose()) {
        return Err(header.names().ask("the column that is named like the report's text holds none", "--text-column"));
    }
    Ok(choice)
}

/// The CheXpert labeler's input: one column of text, or an id and the text.
fn choose_without_header(names: &[String], rows: &[&Row], options: &ReadOptions) -> Result<Choice, Problem> {
    let names = Names::new(names.iter().map(String::as_str));
    if !options.text_columns.is_empty() && !rows.is_empty() {
        return names.choose(options);
    }
    // A report that was split at its comma would lose its first half to the id.
    let has_id = |row: &&Row| row.cells.len() > 1 && !row.cells[0].as_str().trim().contains(' ') || row.fault.is_some();
    match rows.iter().map(|row| row.width()).max().unwrap_or(0) {
        0 | 1 => Ok(Choice { text: vec![0], id: None }),
        2 if rows.iter().all(has_id) => Ok(Choice { text: vec![1], id: Some(0) }),
        _ => Err(names.ask("no header names the column of reports", "--text-column")),
    }
}

fn numbered(index: usize) -> String {
    format!("column {}", index + 1)
}

/// A name for each column, with its number where the header has none or repeats one.
fn distinct_names(header: &[Cell]) -> Vec<String> {
    let mut seen = HashSet::new();
    let names = header.iter().map(|cell| cell.as_str().trim()).enumerate().map(|(i, name)| match name {
        "" => numbered(i),
        name if seen.insert(name) => name.to_owned(),
        name => format!("{name} ({})", numbered(i)),
    });
    names.collect()
}
