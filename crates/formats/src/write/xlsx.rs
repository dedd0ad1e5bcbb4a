//! A workbook of text cells, written as it goes, with no temporary file.

use std::io::{self, Write};
use std::sync::mpsc::{Receiver, Sender, channel};

use rust_xlsxwriter::{Format, Workbook, XlsxError};

const ROWS_IN_SHEET: u32 = 1_048_576;
/// A cell holds 32,767 UTF-16 units, and so at least this many bytes and the notice.
const BYTES_IN_CELL: usize = 32_700;
const CONTINUED: &str = " [continued after the last column]";

/// The workbook has to own its output, so its bytes are passed back through a channel.
struct Pipe(Sender<Vec<u8>>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // Only a workbook that is being dropped unfinished has nobody to send to.
        _ = self.0.send(bytes.to_vec());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Sheets {
    workbook: Workbook,
    written: Receiver<Vec<u8>>,
    header: Vec<String>,
    sheets: usize,
    next_row: u32,
}

impl Sheets {
    pub fn new(header: &[String]) -> Result<Self, XlsxError> {
        let ((sender, written), mut workbook) = (channel(), Workbook::new());
        workbook.save_to_writer_start(Pipe(sender))?;
        let mut sheets = Self { workbook, written, header: header.to_vec(), sheets: 0, next_row: 0 };
        sheets.add_sheet()?;
        Ok(sheets)
    }

    fn add_sheet(&mut self) -> Result<(), XlsxError> {
        let (sheet, bold) = (self.workbook.add_worksheet_with_streaming()?, Format::new().set_bold());
        sheet.set_freeze_panes(1, 0)?;
        for (name, column) in self.header.iter().zip(0..=u16::MAX) {
            let is_prose = ["text", "segment"].contains(&name.as_str());
            sheet.set_column_width(column, if is_prose { 70.0 } else { name.len().clamp(10, 30) as f64 + 2.0 })?;
        }
        for (name, column) in self.header.iter().zip(0..=u16::MAX) {
            sheet.write_string_with_format(0, column, name, &bold)?;
        }
        (self.sheets, self.next_row) = (self.sheets + 1, 1);
        Ok(())
    }

    /// Rows beyond a sheet's last go on a new sheet, and text beyond a cell's length goes after the last column.
    pub fn row(&mut self, cells: &[impl AsRef<str>]) -> Result<(), XlsxError> {
        if self.next_row == ROWS_IN_SHEET {
            self.add_sheet()?;
        }
        let sheet = self.workbook.worksheet_from_index(self.sheets - 1)?;
        let column = |index: usize| u16::try_from(index).map_err(|_| XlsxError::RowColumnLimitError);
        let mut free = cells.len();
        for (mut index, mut text) in cells.iter().map(AsRef::as_ref).enumerate().filter(|(_, text)| !text.is_empty()) {
            while text.len() > BYTES_IN_CELL {
                let (piece, rest) = text.split_at(text.floor_char_boundary(BYTES_IN_CELL));
                let notice = if index < cells.len() { CONTINUED } else { "" };
                sheet.write_string(self.next_row, column(index)?, [piece, notice].concat())?;
                (text, index, free) = (rest, free, free + 1);
            }
            sheet.write_string(self.next_row, column(index)?, text)?;
        }
        self.next_row += 1;
        Ok(())
    }

    pub fn finish(&mut self) -> Result<(), XlsxError> {
        self.workbook.save_to_writer_finish()
    }

    /// Passes on the bytes that the workbook has written so far.
    pub fn drain(&self, out: &mut impl Write) -> io::Result<()> {
        self.written.try_iter().try_for_each(|bytes| out.write_all(&bytes))
    }
}
