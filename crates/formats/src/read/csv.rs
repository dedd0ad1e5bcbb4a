//! Delimited text into rows.
//!
//! The csv crate accepts any quoting, so one quote that is never closed would silently join two patients' reports.
//! Here it is a fault of its row, and reading goes on from the next line.

use std::collections::VecDeque;
use std::io::BufRead;

use super::ReadOptions;
use super::detect::Source;
use super::lines::{Line, Lines};
use super::table::{Row, RowResult, SAMPLE_ROWS, Table, find_header};
use crate::limits::{MAX_COLUMNS, MAX_RECORD_BYTES};
use crate::{Cell, Problem};

const DELIMITERS: [u8; 4] = *b",;\t|";

pub fn table<'a>(source: Source<'a>, options: &ReadOptions) -> Result<Table<'a>, Problem> {
    let (delimiter, encoding) = (delimiter(&source.head, options), source.encoding.name());
    Ok(Table::new(Rows::new(source.text(), delimiter, encoding), true, options))
}

/// Whether a text of unknown format is plainly a table: a header with an id or the chosen column, and a row like it.
pub fn has_header(head: &str, options: &ReadOptions) -> bool {
    let is_chexbert_input = head.split(['\r', '\n']).next() == Some("Report Impression");
    is_chexbert_input
        || DELIMITERS.iter().filter(|&&delimiter| head.contains(char::from(delimiter))).any(|&delimiter| {
            let rows = sample(head, delimiter);
            let rows: Vec<_> = rows.iter().collect();
            find_header(&rows, options).is_some_and(|i| {
                let is_named = rows[i].names().usual_id().is_some() || !options.text_columns.is_empty();
                is_named && rows[i].width() > 1 && rows.get(i + 1).is_some_and(|row| row.cells.len() > 1)
            })
        })
}

fn sample(head: &str, delimiter: u8) -> Vec<Row> {
    let rows = Rows::new(head.as_bytes(), Some(delimiter), "").flatten();
    rows.filter(|row| row.width() > 0).take(SAMPLE_ROWS).collect()
}

/// The delimiter that gives the widest header or, with no header, splits most rows alike. `None` for one column.
fn delimiter(head: &str, options: &ReadOptions) -> Option<u8> {
    let samples = DELIMITERS.map(|delimiter| (delimiter, sample(head, delimiter)));
    let headers = samples.iter().filter(|_| !options.no_header).filter_map(|(delimiter, rows)| {
        let header = &rows[find_header(&rows.iter().collect::<Vec<_>>(), options)?];
        Some((header.width(), header.cells.len(), *delimiter))
    });
    if let Some((_, cells, delimiter)) = headers.max() {
        return (cells > 1).then_some(delimiter);
    }
    let splits = samples.iter().filter_map(|(delimiter, rows)| {
        let alike = |width| rows.iter().filter(|row| row.cells.len() == width && row.fault.is_none()).count();
        let most = rows.iter().map(|row| row.cells.len()).filter(|&width| width > 1).map(alike).max()?;
        // Prose has commas of its own, so in a tie any other delimiter is the likelier.
        (most * 2 > rows.len()).then_some((most, *delimiter != b',', *delimiter))
    });
    splits.max().map(|(.., delimiter)| delimiter)
}

struct Rows<R> {
    lines: Lines<R>,
    /// Lines that a bad quote took in, to be read again.
    again: VecDeque<Line>,
    /// The last line that was put back. None is put back twice, so the time stays linear.
    put_back_to: u64,
    delimiter: Option<u8>,
    encoding: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    CellStart,
    Bare,
    Quoted,
    /// After a quote in a quoted cell: its end, or the first of a pair.
    Closed,
    /// After the spaces that follow a quoted cell.
    Padded,
    Broken,
}

impl<R: BufRead> Rows<R> {
    fn new(input: R, delimiter: Option<u8>, encoding: &'static str) -> Self {
        Self { lines: Lines::new(input), again: VecDeque::new(), put_back_to: 0, delimiter, encoding }
    }

    fn next_line(&mut self) -> Option<Result<Line, (u64, Problem)>> {
        self.again.pop_front().map(Ok).or_else(|| self.lines.next())
    }

    /// Adds a line to the row, whose last cell is `cell`.
    fn split(&self, line: &Line, mut state: State, cells: &mut Vec<Vec<u8>>, cell: &mut Vec<u8>) -> State {
        for &byte in line.content() {
            state = match (state, byte) {
                (State::Quoted, b'"') => State::Closed,
                (State::Quoted, _) | (State::Closed, b'"') => {
                    cell.push(byte);
                    State::Quoted
                }
                _ if Some(byte) == self.delimiter && cells.len() < MAX_COLUMNS => {
                    cells.push(std::mem::take(cell));
                    State::CellStart
                }
                (State::CellStart, b'"') => {
                    cell.clear();
                    State::Quoted
                }
                (State::Closed | State::Padded, b' ') => State::Padded,
                (State::Closed | State::Padded | State::Broken, _) => return State::Broken,
                (State::CellStart | State::Bare, _) => {
                    cell.push(byte);
                    if byte == b' ' { state } else { State::Bare }
                }
            };
        }
        if state == State::Quoted {
            cell.extend_from_slice(&line.bytes[line.content().len()..]);
        }
        state
    }

    fn row(&mut self, first: Line) -> RowResult {
        let (mut cells, mut cell, mut taken, mut size) = (Vec::new(), Vec::new(), Vec::new(), 0);
        let mut state = self.split(&first, State::CellStart, &mut cells, &mut cell);
        while state == State::Quoted && size <= MAX_RECORD_BYTES {
            let Some(line) = self.next_line().transpose()? else { break };
            state = self.split(&line, state, &mut cells, &mut cell);
            size += line.bytes.len() + size_of::<Line>();
            taken.push(line);
        }
        let mut fault = None;
        if let State::Quoted | State::Broken = state {
            let mut cause = "a quote is not closed, or one inside a cell is not doubled".to_owned();
            match taken.last().map(|line| line.number) {
                Some(last) if first.number < self.put_back_to => {
                    cause += &format!("; it takes in all up to line {last}")
                }
                Some(last) => (self.put_back_to, self.again) = (last, taken.into()),
                None => {}
            }
            fault = Some(Problem::Invalid(cause));
        } else if cells.len() == MAX_COLUMNS {
            fault = Some(Problem::Invalid(format!("the row has more than the limit of {MAX_COLUMNS} columns")));
        } else if !first.content().is_empty() {
            cells.push(cell);
        }
        let cells = cells.into_iter().map(|bytes| {
            String::from_utf8(bytes).map(Cell::Text).unwrap_or_else(|_| {
                fault = Some(Problem::Encoding(self.encoding));
                Cell::default()
            })
        });
        Ok(Row { line: first.number, cells: cells.collect(), fault })
    }
}

impl<R: BufRead> Iterator for Rows<R> {
    type Item = RowResult;

    fn next(&mut self) -> Option<RowResult> {
        let mut line = self.next_line()?;
        // A hint to Excel, such as `sep=;`.
        if line.as_ref().is_ok_and(|line| line.number == 1 && matches!(line.content(), [b's', b'e', b'p', b'=', _])) {
            line = self.next_line()?;
        }
        Some(line.and_then(|line| self.row(line)))
    }
}
