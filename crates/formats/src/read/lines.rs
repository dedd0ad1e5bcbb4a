//! Numbered lines of bounded length, ended by LF, CRLF or CR.

use std::io::BufRead;

use crate::Problem;
use crate::limits::MAX_RECORD_BYTES;

pub struct Line {
    pub number: u64,
    /// With the line end, and not yet checked to be UTF-8.
    pub bytes: Vec<u8>,
}

impl Line {
    /// The line without its end.
    pub fn content(&self) -> &[u8] {
        let bytes = self.bytes.strip_suffix(b"\n").unwrap_or(&self.bytes);
        bytes.strip_suffix(b"\r").unwrap_or(bytes)
    }
}

/// Ends after the first error, which comes with its line.
pub struct Lines<R> {
    input: Option<R>,
    number: u64,
}

impl<R: BufRead> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { input: Some(input), number: 0 }
    }
}

fn read_line(input: &mut impl BufRead) -> Result<Vec<u8>, Problem> {
    let mut line = Vec::new();
    loop {
        let buffer = input.fill_buf()?;
        let after_cr = line.last() == Some(&b'\r');
        let count = match after_cr {
            true => usize::from(buffer.first() == Some(&b'\n')),
            false => memchr::memchr2(b'\n', b'\r', buffer).map_or(buffer.len(), |at| at + 1),
        };
        if line.len() + count > MAX_RECORD_BYTES {
            return Err(Problem::TooLarge { what: "the line", limit: MAX_RECORD_BYTES });
        }
        line.extend_from_slice(&buffer[..count]);
        input.consume(count);
        if count == 0 || line.last() == Some(&b'\n') {
            return Ok(line);
        }
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = Result<Line, (u64, Problem)>;

    fn next(&mut self) -> Option<Self::Item> {
        let line = read_line(self.input.as_mut()?);
        self.number += 1;
        match line {
            Ok(bytes) if !bytes.is_empty() => Some(Ok(Line { number: self.number, bytes })),
            ended => {
                self.input = None;
                ended.err().map(|problem| Err((self.number, problem)))
            }
        }
    }
}
