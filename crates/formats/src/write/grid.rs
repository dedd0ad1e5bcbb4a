//! Rows of text as CSV or XLSX, in which no cell is run as a formula.

use std::borrow::Cow;
use std::io::{self, Write};

use super::printable;
use super::xlsx::Sheets;

/// A table of any columns being written.
pub struct Grid<W> {
    out: W,
    kind: Kind,
}

enum Kind {
    Csv { line: Vec<u8>, terminal: bool },
    Xlsx(Box<Sheets>),
}

impl<W: Write> Grid<W> {
    /// On a terminal, control characters are spelt out.
    pub fn csv(out: W, header: Option<&[String]>, terminal: bool) -> io::Result<Self> {
        let mut grid = Self { out, kind: Kind::Csv { line: Vec::new(), terminal } };
        header.map_or(Ok(()), |header| grid.row(header))?;
        Ok(grid)
    }

    pub fn xlsx(out: W, header: &[String]) -> io::Result<Self> {
        Ok(Self { out, kind: Kind::Xlsx(Box::new(Sheets::new(header).map_err(io::Error::other)?)) })
    }

    pub fn row(&mut self, cells: &[impl AsRef<str>]) -> io::Result<()> {
        let (line, terminal) = match &mut self.kind {
            Kind::Csv { line, terminal } => (line, *terminal),
            Kind::Xlsx(sheets) => {
                sheets.row(cells).map_err(io::Error::other)?;
                return sheets.drain(&mut self.out);
            }
        };
        line.clear();
        for (i, cell) in cells.iter().enumerate() {
            let cell = inert(cell.as_ref());
            let cell = if terminal { printable(&cell) } else { Cow::from(&*cell) };
            line.extend((i > 0).then_some(b','));
            // Where Excel splits on semicolons or tabs, an unquoted one would start a new cell, which could be a formula.
            if cell.bytes().any(|byte| b",\"\r\n;\t".contains(&byte)) || cell.is_empty() && cells.len() == 1 {
                write!(line, "\"{}\"", cell.replace('"', "\"\""))?;
            } else {
                line.extend_from_slice(cell.as_bytes());
            }
        }
        line.push(b'\n');
        self.out.write_all(line)
    }

    pub(super) fn output(&mut self) -> Option<&mut W> {
        matches!(self.kind, Kind::Csv { .. }).then_some(&mut self.out)
    }

    pub fn finish(mut self) -> io::Result<W> {
        if let Kind::Xlsx(sheets) = &mut self.kind {
            sheets.finish().map_err(io::Error::other)?;
            sheets.drain(&mut self.out)?;
        }
        self.out.flush()?;
        Ok(self.out)
    }
}

/// Puts an apostrophe before what a spreadsheet would run. A number such as -1.0 is no formula.
fn inert(cell: &str) -> Cow<'_, str> {
    let is_formula = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && !cell.parse().is_ok_and(f64::is_finite) { format!("'{cell}").into() } else { cell.into() }
}
