//! From bytes to records: unpack, tell the format, decode, and hand over to that format's reader.

mod columns;
mod csv;
mod decode;
mod detect;
mod dicom;
mod fhir;
mod gzip;
mod hl7;
mod json;
mod json_frames;
mod lines;
mod openi;
mod table;
mod xlsx;
mod xml;

use std::io::{BufRead, Read};
use std::iter::once;

pub(crate) use decode::read_text;
pub use detect::{InputFormat, is_dicom};
use serde::{Deserialize, Serialize};
pub use table::Preview;

use crate::limits::{MAX_DOCUMENT_BYTES, MAX_REPORT_BYTES};
use crate::{Error, Place, Problem, Record};
use detect::Source;

/// What the user says of an input. All else is found out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    pub format: Option<InputFormat>,
    /// A WHATWG label, such as "windows-1252". The default is UTF-8, and a byte order mark overrides either.
    pub encoding: Option<String>,
    /// The columns or JSON fields that are read together as the text, by name or by number from 1.
    pub text_columns: Vec<String>,
    pub id_column: Option<String>,
    /// The table starts with its first report, as the CheXpert labeler's input does.
    pub no_header: bool,
    /// A table whose first rows name no column of reports has no header, however much its first row looks like one.
    pub header_optional: bool,
    /// The sheet of a workbook. The default is every visible sheet that has a column of reports.
    pub sheet: Option<String>,
}

impl ReadOptions {
    /// Refuses options that could suit no file.
    pub fn check(&self) -> Result<(), Problem> {
        decode::chosen_encoding(self).map(drop)
    }
}

/// The reports of one file in order, with an error in place of each that could not be read.
pub type Records<'a> = Box<dyn Iterator<Item = Result<Record, Error>> + 'a>;

/// Starts to read a file. Its name, which is "-" for standard input, suggests the format and stands in messages.
pub fn read<'a>(name: &str, input: impl Read + 'a, options: &ReadOptions) -> Result<Records<'a>, Error> {
    let records = open(name, Box::new(input), options).map_err(|problem| file_error(name, problem))?;
    Ok(Box::new(records.map(|record| {
        let record = record?;
        if record.text.len() > MAX_REPORT_BYTES {
            return Err(record.error(Problem::TooLarge { what: "the report", limit: MAX_REPORT_BYTES }));
        }
        Ok(record)
    })))
}

/// The columns and first rows of a CSV or XLSX file, for a user to choose from. `None` for other formats.
pub fn preview<'a>(name: &str, input: impl Read + 'a, options: &ReadOptions) -> Result<Option<Preview>, Error> {
    let preview = |source: Source| match source.format {
        InputFormat::Csv => Ok(Some(csv::table(source, options)?.preview())),
        InputFormat::Xlsx => xlsx::preview(read_document(source.bytes())?, options).map(Some),
        _ => Ok(None),
    };
    Source::open(name, Box::new(input), options).and_then(preview).map_err(|problem| file_error(name, problem))
}

fn open<'a>(name: &str, input: Box<dyn Read + 'a>, options: &ReadOptions) -> Result<Records<'a>, Problem> {
    let source = Source::open(name, input, options)?;
    Ok(match source.format {
        InputFormat::Text => single(name, source.into_string(MAX_REPORT_BYTES, "the report").and_then(plain_text)),
        InputFormat::Csv => csv::table(source, options)?.records(name)?,
        InputFormat::Xlsx => xlsx::records(name, read_document(source.bytes())?, options)?,
        InputFormat::Json | InputFormat::Jsonl => json::records(name, source, options),
        InputFormat::Hl7 => hl7::records(name, source),
        InputFormat::Dicom => single(name, read_document(source.bytes()).and_then(|b| dicom::record(&b, options))),
        InputFormat::Xml => {
            single(name, source.into_string(MAX_DOCUMENT_BYTES, "the file").and_then(|xml| openi::record(&xml)))
        }
    })
}

fn plain_text(text: String) -> Result<Record, Problem> {
    // Fixed-width exports pad lines with zero bytes. Elsewhere they mark a binary file, or UTF-16 without its mark.
    let has_zeros = text.split(['\r', '\n']).any(|line| line.trim_end_matches('\0').contains('\0'));
    if has_zeros { Err(Problem::Encoding("text, as it holds zero bytes")) } else { Ok(Record::new("", text)) }
}

/// The one report of a file, which takes its id from the file's name if it has none.
fn single<'a>(name: &str, record: Result<Record, Problem>) -> Records<'a> {
    let (place, stem) = (Place::new(name, None), detect::stem(name));
    Box::new(once(match record {
        Ok(record) if record.id.is_blank() => Ok(Record { id: stem.into(), place, ..record }),
        Ok(record) => Ok(Record { place, ..record }),
        Err(problem) => Err(Error::of_record(place, stem.into(), problem)),
    }))
}

fn file_error(name: &str, problem: Problem) -> Error {
    Error::of_file(Place::new(name, None), problem)
}

fn read_document(input: impl BufRead) -> Result<Vec<u8>, Problem> {
    read_up_to(input, MAX_DOCUMENT_BYTES, "the file")
}

fn read_up_to(input: impl Read, limit: usize, what: &'static str) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    input.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit { Err(Problem::TooLarge { what, limit }) } else { Ok(bytes) }
}

/// Sections as one text, each under its heading. Empty ones are left out.
fn join_sections<'a>(sections: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let written = sections.into_iter().filter(|(_, text)| !text.trim().is_empty());
    let headed = written.map(|(heading, text)| {
        let heading = heading.trim().trim_end_matches(':').replace('_', " ").to_uppercase();
        let has_heading = text.split_once(':').is_some_and(|(start, _)| start.trim().eq_ignore_ascii_case(&heading));
        if has_heading || heading.is_empty() { text.to_owned() } else { format!("{heading}: {text}") }
    });
    headed.collect::<Vec<_>>().join("\n")
}
