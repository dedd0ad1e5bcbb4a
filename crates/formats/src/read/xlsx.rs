//! Excel workbooks into rows, one cell at a time.

use std::cell::RefCell;
use std::io::{self, Cursor, Read};
use std::rc::Rc;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxCellReader};
use self_cell::{MutBorrow, self_cell};

use super::table::{Preview, Row, RowResult, Table};
use super::{ReadOptions, Records, file_error};
use crate::limits::{MAX_COLUMNS, MAX_RECORD_BYTES, MAX_XLSX_UNPACKED_BYTES, unpacks_too_far};
use crate::{Cell, Problem};

type Workbook = Xlsx<Cursor<Vec<u8>>>;
type Cells<'a> = XlsxCellReader<'a, Cursor<Vec<u8>>>;

self_cell!(
    struct OpenSheet {
        owner: MutBorrow<Workbook>,
        #[not_covariant]
        dependent: Cells,
    }
);

/// The libraries' own messages may quote a cell.
fn damaged<E>(_: E) -> Problem {
    Problem::invalid("this is not an XLSX workbook, or it is damaged; unpack other zip files and give their folder")
}

pub fn records<'a>(name: &str, bytes: Vec<u8>, options: &ReadOptions) -> Result<Records<'a>, Problem> {
    let book = Book::open(bytes, options)?;
    let (file, options) = (name.to_owned(), options.clone());
    let has_several = book.sheets.len() > 1;
    Ok(Box::new(book.to_read(&options)?.into_iter().flat_map(move |sheet| {
        let name = if has_several { format!("{file}, sheet {sheet}") } else { file.clone() };
        let records = book.table(&sheet, &options).and_then(|table| table.records(&name));
        records.unwrap_or_else(|problem| Box::new(std::iter::once(Err(file_error(&name, problem)))))
    })))
}

pub fn preview(bytes: Vec<u8>, options: &ReadOptions) -> Result<Preview, Problem> {
    let book = Book::open(bytes, options)?;
    let first = book.to_read(options)?.first().map(|sheet| book.table(sheet, options)).transpose()?;
    Ok(Preview { sheets: book.sheets.clone(), ..first.map(|table| table.preview()).unwrap_or_default() })
}

struct Book {
    /// Lent to one sheet at a time, which gives it back when dropped.
    workbook: Rc<RefCell<Option<Workbook>>>,
    sheets: Vec<String>,
}

impl Book {
    fn open(bytes: Vec<u8>, options: &ReadOptions) -> Result<Self, Problem> {
        check_unpacked_size(&bytes)?;
        let workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
        let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        let sheets = sheets.filter(|s| s.visible == SheetVisible::Visible || options.sheet.as_ref() == Some(&s.name));
        let sheets = sheets.map(|sheet| sheet.name.clone()).collect();
        Ok(Self { workbook: Rc::new(RefCell::new(Some(workbook))), sheets })
    }

    /// The chosen sheet, or those with reports, or else the first with anything in it, whose error then asks for them.
    fn to_read(&self, options: &ReadOptions) -> Result<Vec<String>, Problem> {
        if let Some(wanted) = &options.sheet {
            let sheet = self.sheets.iter().find(|sheet| sheet.to_lowercase() == wanted.to_lowercase());
            let missing = || format!("there is no sheet `{wanted}`; --sheet takes one of: {}", self.sheets.join(", "));
            return sheet.map(|sheet| vec![sheet.clone()]).ok_or_else(|| Problem::Invalid(missing()));
        }
        let (mut headed, mut others) = (Vec::new(), Vec::new());
        for sheet in &self.sheets {
            match self.table(sheet, options)? {
                table if table.names_reports() => headed.push(sheet.clone()),
                table if table.is_empty() => {}
                _ => others.push(sheet.clone()),
            }
        }
        match (headed.len(), others.len()) {
            (0, 2..) => Err(Problem::Columns(format!(
                "no sheet names a column of reports; choose with --sheet and --text-column. The sheets are: {}",
                others.join(", ")
            ))),
            (0, _) => Ok(others),
            _ => Ok(headed),
        }
    }

    fn table<'a>(&self, sheet: &str, options: &ReadOptions) -> Result<Table<'a>, Problem> {
        let workbook = MutBorrow::new(self.workbook.take().ok_or_else(|| damaged(()))?);
        let open =
            OpenSheet::try_new(workbook, |book| book.borrow_mut().worksheet_cells_reader(sheet)).map_err(damaged)?;
        let rows = Rows { open: Some(open), lender: Rc::clone(&self.workbook), row: None, size: 0 };
        Ok(Table::new(rows, false, options))
    }
}

/// Trusts the stated sizes to refuse at once, and then checks them, as nothing else does while unpacking.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), Problem> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut stated = 0_u64;
    for index in 0..archive.len() {
        stated = stated.saturating_add(archive.by_index_raw(index).map_err(damaged)?.size());
    }
    if stated > MAX_XLSX_UNPACKED_BYTES {
        return Err(Problem::TooLarge { what: "the unpacked workbook", limit: MAX_XLSX_UNPACKED_BYTES as usize });
    }
    if unpacks_too_far(bytes.len() as u64, stated) {
        return Err(Problem::Unpacking);
    }
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let size = part.size();
        if io::copy(&mut part.take(size + 1), &mut io::sink()).map_err(damaged)? != size {
            return Err(damaged(()));
        }
    }
    Ok(())
}

struct Rows {
    open: Option<OpenSheet>,
    lender: Rc<RefCell<Option<Workbook>>>,
    /// The row so far, and its size in bytes.
    row: Option<Row>,
    size: usize,
}

impl Rows {
    fn close(&mut self) {
        if let Some(open) = self.open.take() {
            self.lender.replace(Some(open.into_owner().into_inner()));
        }
    }
}

impl Drop for Rows {
    fn drop(&mut self) {
        self.close();
    }
}

impl Iterator for Rows {
    type Item = RowResult;

    fn next(&mut self) -> Option<RowResult> {
        loop {
            let (line, column, cell) = match self.open.as_mut()?.with_dependent_mut(|_, cells| next_cell(cells)) {
                Ok(Some(cell)) => cell,
                ended => {
                    self.close();
                    let line = self.row.as_ref().map_or(1, |row| row.line);
                    return ended.map(|_| self.row.take()).map_err(|problem| (line, problem)).transpose();
                }
            };
            let finished = self.row.take_if(|row| row.line != line);
            self.size = if finished.is_some() { 0 } else { self.size } + cell.as_str().len();
            let row = self.row.get_or_insert(Row { line, cells: Vec::new(), fault: None });
            if column >= MAX_COLUMNS || self.size > MAX_RECORD_BYTES {
                row.fault = Some(Problem::TooLarge { what: "the row", limit: MAX_RECORD_BYTES });
            } else {
                row.cells.resize(row.cells.len().max(column + 1), Cell::default());
                row.cells[column] = cell;
            }
            if finished.is_some() {
                return finished.map(Ok);
            }
        }
    }
}

/// The next cell that holds something, with its row counted from 1 and its column from 0.
fn next_cell(cells: &mut Cells) -> Result<Option<(u64, usize, Cell)>, Problem> {
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
        let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
        let value = shown(cell.get_value(), format.map_or("", |format| &format.format_code));
        if !value.as_str().is_empty() {
            let (row, column) = cell.get_position();
            return Ok(Some((u64::from(row) + 1, column as usize, value)));
        }
    }
    Ok(None)
}

/// A cell as text. An id that Excel shows as 007 through the format `000` keeps its zeros.
fn shown(value: &DataRef, format: &str) -> Cell {
    let digits = if format.bytes().all(|byte| byte == b'0') { format.len().min(255) } else { 0 };
    Cell::Text(match value {
        DataRef::Empty => String::new(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::Int(number) => format!("{number:0digits$}"),
        DataRef::Float(number) => format!("{number:0digits$}"),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::Error(error) => error.to_string(),
        // Up to the year 9999, which is Excel's last.
        DataRef::DateTime(date) if date.is_datetime() && (0.0..2_958_466.0).contains(&date.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            let (day, time) = (format!("{year}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}:{second:02}"));
            match date.as_f64() {
                ..1.0 => time,
                days if days.fract() == 0.0 => day,
                _ => format!("{day} {time}"),
            }
        }
        DataRef::DateTime(duration) => duration.to_string(),
    })
}
