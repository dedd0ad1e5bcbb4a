//! Cuts a stream of JSON into its top-level values, or an array into its items, one at a time.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::InputFormat;
use super::detect::Source;
use super::lines::{Line, Lines};
use crate::Problem;
use crate::limits::MAX_DOCUMENT_BYTES;

/// Each value's source with its first line. An error ends them.
pub type Frames<'a> = Box<dyn Iterator<Item = Result<Line, (u64, Problem)>> + 'a>;

/// Whether a text starts as JSON reports do. A report may start with "[" or "{", but not with these.
pub fn starts_json(head: &str) -> bool {
    let start: String = head.chars().filter(|c| !c.is_whitespace()).take(3).collect();
    start.starts_with("{\"") || ["[{\"", "[]"].contains(&start.as_str())
}

pub fn frames<'a>(source: Source<'a>) -> Frames<'a> {
    let mut lines = source.head.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty());
    let (first, second) = (lines.next().unwrap_or_default().trim_start(), lines.next().unwrap_or_default());
    let is_array = first.starts_with('[') && starts_json(&source.head);
    let is_line =
        || second.starts_with('{') && !first.ends_with('[') || serde_json::from_str::<IgnoredAny>(first).is_ok();
    // Line by line where that can be done, since only then does reading go on after a syntax error.
    if !is_array && first != "{" && (source.format == InputFormat::Jsonl || is_line()) {
        let is_blank = |line: &Line| line.bytes.trim_ascii().is_empty();
        return Box::new(Lines::new(source.text()).filter(move |line| !line.as_ref().is_ok_and(is_blank)));
    }
    let mut values = Some(Values { input: source.text(), line: 1, taken: Vec::new(), in_array: false });
    Box::new(std::iter::from_fn(move || {
        let reading = values.as_mut()?;
        let value = reading.next_value().map_err(|problem| (reading.line, problem));
        values.take_if(|_| value.is_err());
        value.transpose()
    }))
}

struct Values<R> {
    input: R,
    line: u64,
    /// What the parser has read of the current value.
    taken: Vec<u8>,
    in_array: bool,
}

impl<R: BufRead> Values<R> {
    fn next_value(&mut self) -> Result<Option<Line>, Problem> {
        loop {
            match (self.input.fill_buf()?.first(), self.in_array) {
                (None, false) => return Ok(None),
                (None, true) => return Err(Problem::invalid("invalid JSON: the array is not closed")),
                (Some(b'\n'), _) => self.line += 1,
                (Some(b' ' | b'\t' | b'\r'), _) | (Some(b','), true) => {}
                (Some(b'['), false) | (Some(b']'), true) => self.in_array = !self.in_array,
                (Some(b'{' | b'"' | b'n'), _) => break,
                _ => return Err(Problem::invalid("invalid JSON: expected an object")),
            }
            self.input.consume(1);
        }
        let number = self.line;
        IgnoredAny::deserialize(&mut serde_json::Deserializer::from_reader(&mut *self))?;
        Ok(Some(Line { number, bytes: std::mem::take(&mut self.taken) }))
    }
}

impl<R: BufRead> Read for Values<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.taken.len() > MAX_DOCUMENT_BYTES {
            return Err(io::Error::other(Problem::TooLarge { what: "the JSON object", limit: MAX_DOCUMENT_BYTES }));
        }
        let count = self.input.read(buffer)?;
        self.line += buffer[..count].iter().filter(|&&byte| byte == b'\n').count() as u64;
        self.taken.extend_from_slice(&buffer[..count]);
        Ok(count)
    }
}
