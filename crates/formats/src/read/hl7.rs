//! HL7 v2 results (ORU^R01): one report for each OBR, with its text in the OBX segments that follow.
//!
//! The hl7-parser crate misplaces escapes that follow an accented letter, and the rest is splitting on a character.

use std::iter::once;

use encoding_rs::{Encoding, UTF_8};

use super::Records;
use super::decode::decode;
use super::detect::Source;
use super::fhir::base64_text;
use super::lines::Lines;
use crate::limits::MAX_RECORD_BYTES;
use crate::{Error, Place, Problem, Record};

/// MLLP, which carries messages over a network, leaves these around each in a capture.
const FRAMING: [char; 3] = ['\u{b}', '\u{1c}', '\u{feff}'];

fn is_header(line: &str, names: &[&str]) -> bool {
    let has_separators = line.as_bytes().get(3..7).is_some_and(|marks| marks.iter().all(u8::is_ascii_punctuation));
    has_separators && names.iter().any(|name| line.starts_with(name))
}

pub fn starts_message(head: &str) -> bool {
    is_header(head.trim_start().trim_start_matches(FRAMING), &["MSH", "FHS", "BHS"])
}

/// The character set in the first message's MSH-18, if it is one of ISO 8859.
pub fn declared_encoding(head: &str) -> Option<&'static Encoding> {
    let mut lines = head.split(['\r', '\n']).map(|line| line.trim_matches(FRAMING));
    let header = lines.find(|line| is_header(line, &["MSH"]))?;
    let part = Separators::of(header).field(header, 17).strip_prefix("8859/")?;
    Encoding::for_label(format!("iso-8859-{part}").as_bytes())
}

struct Message {
    /// Each segment with its line.
    segments: Vec<(u64, String)>,
    size: usize,
    fault: Option<Problem>,
}

pub fn records<'a>(name: &str, source: Source<'a>) -> Records<'a> {
    let (file, encoding) = (name.to_owned(), source.encoding);
    let mut open: Option<Message> = None;
    let mut is_reported = false;
    Box::new(Lines::new(source.text()).map(Some).chain(once(None)).flat_map(move |line| {
        let close =
            |message: Option<Message>| message.map(|message| message.records(&file, encoding)).unwrap_or_default();
        let line = match line {
            None => return close(open.take()),
            Some(Ok(line)) => line,
            Some(Err((line, problem))) => {
                open = None;
                return vec![Err(Error::of_file(Place::new(&file, Some(line)), problem))];
            }
        };
        let loose = String::from_utf8_lossy(line.content());
        let text = loose.trim_matches(FRAMING);
        let mut closed = Vec::new();
        if is_header(text, &["MSH"]) {
            closed = close(open.replace(Message { segments: Vec::new(), size: 0, fault: None }));
        }
        match &mut open {
            Some(message) if message.size > MAX_RECORD_BYTES => {
                message.fault = Some(Problem::TooLarge { what: "the message", limit: MAX_RECORD_BYTES });
            }
            Some(message) => {
                if str::from_utf8(line.content()).is_err() {
                    message.fault = Some(Problem::Encoding(encoding.name()));
                }
                message.size += text.len() + size_of::<(u64, String)>();
                message.segments.push((line.number, text.to_owned()));
            }
            None if is_reported || text.trim().is_empty() || is_header(text, &["FHS", "BHS"]) => {}
            None => {
                is_reported = true;
                let problem = Problem::invalid("an HL7 message has to start with an MSH segment");
                closed.push(Err(Error::of_file(Place::new(&file, Some(line.number)), problem)));
            }
        }
        closed
    }))
}

impl Message {
    fn records(self, file: &str, encoding: &'static Encoding) -> Vec<Result<Record, Error>> {
        let (first_line, header) = &self.segments[0];
        let marks = Separators::of(header);
        let value = |segment: &str, field, component| {
            let first = marks.field(segment, field).split(marks.repeat).next().unwrap_or_default();
            marks.unescape(first.split(marks.component).nth(component).unwrap_or_default(), encoding)
        };
        // The field separator itself counts as MSH-1.
        let message_id = value(header, 9, 0);
        if let Some(fault) = self.fault {
            return vec![Err(Error::of_record(Place::new(file, Some(*first_line)), message_id.into(), fault))];
        }
        let mut orders = vec![Order { line: *first_line, ..Order::default() }];
        let mut patient = "";
        for (line, segment) in join_wrapped(&self.segments, marks.field) {
            match marks.field(&segment, 0) {
                "PID" => patient = &self.segments[(line - first_line) as usize].1,
                "OBR" => orders.push(Order { line, patient, request: segment, results: Vec::new() }),
                "OBX" if let Some(order) = orders.last_mut() => order.results.push(segment),
                _ => {}
            }
        }
        // What precedes the first OBR describes the patient, unless there is no OBR.
        let has_requests = orders.len() > 1;
        let records = orders.iter().skip(has_requests.into()).map(|order| {
            let ids = [value(&order.request, 3, 0), value(&order.request, 2, 0), message_id.clone()];
            let id = ids.into_iter().find(|id| !id.is_empty()).unwrap_or_default();
            let columns = [
                ("message_id", message_id.clone()),
                ("patient_id", value(order.patient, 3, 0)),
                ("exam", value(&order.request, 4, 1)),
                ("observed", value(&order.request, 7, 0)),
                ("report_status", value(&order.request, 25, 0)),
            ];
            let columns = columns.map(|(name, value)| (name.to_owned(), value.into())).into();
            let record = Record { columns, place: Place::new(file, Some(order.line)), ..Record::new(id, "") };
            let text = order.text(&marks, encoding).map_err(|problem| record.error(problem))?;
            Ok(Record { text, ..record })
        });
        records.collect()
    }
}

/// Senders leave raw line breaks in report text. A line that is no segment continues the one before it.
fn join_wrapped(lines: &[(u64, String)], separator: char) -> Vec<(u64, String)> {
    let mut segments: Vec<(u64, String)> = Vec::new();
    for (number, line) in lines.iter().filter(|(_, line)| !line.trim().is_empty()) {
        let is_name =
            |name: &str| name.len() == 3 && name.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit());
        match segments.last_mut() {
            Some((_, open)) if !line.split_once(separator).is_some_and(|(name, _)| is_name(name)) => {
                open.extend(["\n", line]);
            }
            _ => segments.push((*number, line.clone())),
        }
    }
    segments
}

#[derive(Default)]
struct Order<'a> {
    line: u64,
    patient: &'a str,
    request: String,
    results: Vec<String>,
}

impl Order<'_> {
    fn text(&self, marks: &Separators, encoding: &'static Encoding) -> Result<String, Problem> {
        let (mut lines, mut attached) = (Vec::new(), Vec::new());
        // OBX-11 marks results that were deleted, or were posted for the wrong patient.
        for result in self.results.iter().filter(|result| !matches!(marks.field(result, 11), "D" | "W")) {
            let value = marks.field(result, 5);
            match marks.field(result, 2) {
                "TX" | "FT" | "ST" | "" => {
                    // `""` is HL7's null.
                    let repeats = value.split(marks.repeat).map(|line| if line == "\"\"" { "" } else { line });
                    lines.extend(repeats.map(|line| marks.unescape(line, encoding)));
                }
                "ED" if let [_, _, kind, coding, data] = value.split(marks.component).collect::<Vec<_>>()[..]
                    && kind.eq_ignore_ascii_case("plain")
                    && coding.eq_ignore_ascii_case("base64") =>
                {
                    attached.push(base64_text(data, Some(encoding.output_encoding().name()))?);
                }
                _ => {}
            }
        }
        lines.extend(attached);
        if lines.is_empty() {
            return Err(Problem::invalid("the message has no report: no OBX segment holds text"));
        }
        Ok(lines.join("\n"))
    }
}

struct Separators {
    field: char,
    component: char,
    repeat: char,
    escape: char,
    subcomponent: char,
}

impl Separators {
    fn of(header: &str) -> Self {
        let [field, component, repeat, escape, subcomponent] =
            std::array::from_fn(|i| header.chars().nth(3 + i).unwrap_or('&'));
        Self { field, component, repeat, escape, subcomponent }
    }

    fn field<'a>(&self, segment: &'a str, number: usize) -> &'a str {
        segment.split(self.field).nth(number).unwrap_or_default()
    }

    fn unescape(&self, mut value: &str, encoding: &'static Encoding) -> String {
        let mut text = String::with_capacity(value.len());
        while let Some((before, after)) = value.split_once(self.escape) {
            text.push_str(before);
            let escape =
                after.split_once(self.escape).and_then(|(code, rest)| Some((self.meaning(code, encoding)?, rest)));
            // What is no escape stays as it was written.
            let (meaning, rest) = escape.unwrap_or((self.escape.to_string(), after));
            text.push_str(&meaning);
            value = rest;
        }
        text + value
    }

    fn meaning(&self, code: &str, encoding: &'static Encoding) -> Option<String> {
        if let Some(hex) = code.strip_prefix('X') {
            let bytes = (0..hex.len()).step_by(2).map(|i| u8::from_str_radix(hex.get(i..i + 2)?, 16).ok());
            let encoding = if encoding.is_ascii_compatible() { encoding } else { UTF_8 };
            return decode(&bytes.collect::<Option<Vec<_>>>()?, encoding).ok();
        }
        Some(match code.trim_end_matches(|c: char| c.is_ascii_digit() || " +-".contains(c)) {
            "F" => self.field.into(),
            "S" => self.component.into(),
            "R" => self.repeat.into(),
            "E" => self.escape.into(),
            "T" => self.subcomponent.into(),
            ".br" | ".sp" | ".ce" => "\n".into(),
            ".sk" => " ".into(),
            "H" | "N" | ".fi" | ".nf" | ".in" | ".ti" => String::new(),
            _ => return None,
        })
    }
}
