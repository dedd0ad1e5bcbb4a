//! Tells an input's format from its name and its first bytes.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Encoding, UTF_8};
use serde::{Deserialize, Serialize};

use super::decode::{Decoded, chosen_encoding};
use super::{ReadOptions, csv, gzip, hl7, json_frames, xml};
use crate::Problem;

const HEAD_BYTES: u64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InputFormat {
    /// The whole file is one report.
    Text,
    /// With commas, semicolons, tabs or bars.
    Csv,
    Xlsx,
    /// Objects, an array of them, or FHIR.
    Json,
    Jsonl,
    Hl7,
    /// DICOM SR.
    Dicom,
    /// Open-I's.
    Xml,
}

impl InputFormat {
    /// Each name of a format, which is also an extension of its files.
    pub const NAMES: &[(&str, Self)] = &[
        ("text", Self::Text),
        ("txt", Self::Text),
        ("csv", Self::Csv),
        ("tsv", Self::Csv),
        ("xlsx", Self::Xlsx),
        ("xlsm", Self::Xlsx),
        ("json", Self::Json),
        ("fhir", Self::Json),
        ("jsonl", Self::Jsonl),
        ("ndjson", Self::Jsonl),
        ("hl7", Self::Hl7),
        ("dicom", Self::Dicom),
        ("dcm", Self::Dicom),
        ("xml", Self::Xml),
    ];

    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, format)| format)
    }

    /// The format that a file's extension names, with or without `.gz`.
    pub fn of_file(name: &str) -> Option<Self> {
        Self::from_name(unpacked_name(name).rsplit_once('.')?.1)
    }
}

/// Whether a file that starts with these bytes, at least 132 of them, is DICOM. Such files often have no extension.
pub fn is_dicom(head: &[u8]) -> bool {
    head.get(128..132) == Some(b"DICM") && head.contains(&0)
}

fn unpacked_name(name: &str) -> &str {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    name.rsplit_once('.').filter(|(_, last)| last.eq_ignore_ascii_case("gz")).map_or(name, |(rest, _)| rest)
}

/// A file's name without its folders and its format's extension. The one report on standard input is number 1.
pub fn stem(name: &str) -> &str {
    match unpacked_name(name) {
        "-" => "1",
        name => name.rsplit_once('.').filter(|_| InputFormat::of_file(name).is_some()).map_or(name, |(stem, _)| stem),
    }
}

/// An unpacked input whose format is known.
pub struct Source<'a> {
    pub format: InputFormat,
    pub encoding: &'static Encoding,
    /// The start of the input, decoded loosely: only to look at, never to take reports from.
    pub head: String,
    bytes: Box<dyn Read + 'a>,
}

impl<'a> Source<'a> {
    pub fn open(name: &str, input: Box<dyn Read + 'a>, options: &ReadOptions) -> Result<Self, Problem> {
        let (mut start, mut bytes) = peek(input);
        if start.starts_with(gzip::MAGIC) {
            (start, bytes) = peek(Box::new(gzip::Gunzip::new(bytes)));
        }
        let chosen = chosen_encoding(options)?;
        let (head, encoding, _) = chosen.unwrap_or(UTF_8).decode(&start);
        let format = match options.format {
            Some(format) => format,
            None => detect(name, &start, &head, options)?,
        };
        let declared = match format {
            _ if chosen.is_some() || Encoding::for_bom(&start).is_some() => None,
            InputFormat::Hl7 => hl7::declared_encoding(&head),
            InputFormat::Xml => xml::declared_encoding(&head),
            _ => None,
        };
        let is_binary = matches!(format, InputFormat::Xlsx | InputFormat::Dicom);
        if !is_binary && head.chars().take(4).any(|c| c == '\0') {
            return Err(Problem::Encoding(encoding.name()));
        }
        Ok(Self { format, encoding: declared.unwrap_or(encoding), head: head.into_owned(), bytes })
    }

    pub fn bytes(self) -> impl BufRead + 'a {
        BufReader::with_capacity(HEAD_BYTES as usize, self.bytes)
    }

    pub fn text(self) -> Decoded<impl BufRead + 'a> {
        let encoding = self.encoding;
        Decoded::new(self.bytes(), encoding)
    }

    pub fn into_string(self, limit: usize, what: &'static str) -> Result<String, Problem> {
        self.text().into_string(limit, what)
    }
}

/// The first bytes of an input, and the whole of it again. A failure waits its turn, so that what precedes it is read.
fn peek<'a>(mut input: Box<dyn Read + 'a>) -> (Vec<u8>, Box<dyn Read + 'a>) {
    struct Failing(Option<io::Error>);
    impl Read for Failing {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            self.0.take().map_or(Ok(0), Err)
        }
    }

    let mut head = Vec::new();
    let rest = match input.by_ref().take(HEAD_BYTES).read_to_end(&mut head) {
        Ok(count) if count as u64 == HEAD_BYTES => input,
        // A terminal that was read to its end would wait for a second one.
        ended => Box::new(Failing(ended.err())),
    };
    (head.clone(), Box::new(Cursor::new(head).chain(rest)))
}

fn detect(name: &str, start: &[u8], head: &str, options: &ReadOptions) -> Result<InputFormat, Problem> {
    let refusals: [(usize, &[u8], &str); 5] = [
        (0, b"%PDF-", "PDF is not read; save the report as text"),
        (0, b"{\\rtf", "RTF is not read; save the report as text"),
        (0, b"PAR1", "Parquet is not read; export it as CSV or JSONL, or use the Spark recipe"),
        (0, b"\xd0\xcf\x11\xe0", "this Office file is old or has a password; save it as XLSX without one"),
        (257, b"ustar", "this is a tar archive; unpack it and give its folder"),
    ];
    let is_at = |at: usize, magic: &[u8]| start.get(at..).is_some_and(|rest| rest.starts_with(magic));
    if let Some((.., why)) =
        refusals.iter().find(|(at, magic, _)| is_at(*at, magic) && (*at == 0 || start.contains(&0)))
    {
        return Err(Problem::invalid(*why));
    }
    let names_columns = !options.text_columns.is_empty() || options.no_header;
    Ok(match InputFormat::of_file(name) {
        _ if is_dicom(start) => InputFormat::Dicom,
        _ if start.starts_with(b"PK\x03\x04") => InputFormat::Xlsx,
        Some(format) if format != InputFormat::Text => format,
        // Exports of every kind are saved as .txt, and standard input has no name.
        _ if hl7::starts_message(head) => InputFormat::Hl7,
        _ if json_frames::starts_json(head) => InputFormat::Json,
        _ if ["<?xml", "<eCitation"].iter().any(|start| head.trim_start().starts_with(start)) => InputFormat::Xml,
        None if names_columns => InputFormat::Csv,
        _ if csv::has_header(head, options) => InputFormat::Csv,
        _ => InputFormat::Text,
    })
}
