//! Bytes into UTF-8, never silently altered.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use super::{ReadOptions, read_up_to};
use crate::Problem;

const BUFFER_BYTES: usize = 1 << 16;

/// Stands for bytes that are invalid in their encoding. It is never valid UTF-8, so only the record with it fails.
const INVALID: u8 = 0xff;

pub fn chosen_encoding(options: &ReadOptions) -> Result<Option<&'static Encoding>, Problem> {
    options.encoding.as_deref().map(named_encoding).transpose()
}

pub fn named_encoding(label: &str) -> Result<&'static Encoding, Problem> {
    let unknown = || format!("the encoding `{label}` is unknown; --encoding takes names such as windows-1252");
    // Python and iconv users write latin-1 and utf_8.
    let spellings = [label.to_owned(), label.replace('_', "-"), label.replace(['-', '_'], "")];
    let known = spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    known.ok_or_else(|| Problem::Invalid(unknown()))
}

/// Text that is already in memory, with no regard to a byte order mark.
pub fn decode(bytes: &[u8], encoding: &'static Encoding) -> Result<String, Problem> {
    let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
    text.map(Into::into).ok_or(Problem::Encoding(encoding.name()))
}

/// A whole text, such as half of a brat pair.
pub fn read_text(input: impl Read, options: &ReadOptions, limit: usize, what: &'static str) -> Result<String, Problem> {
    Decoded::new(BufReader::new(input), chosen_encoding(options)?.unwrap_or(UTF_8)).into_string(limit, what)
}

/// A stream as UTF-8 without a byte order mark. encoding_rs_io would replace invalid bytes, which has to be an error.
pub struct Decoded<R> {
    input: R,
    decoder: Decoder,
    buffer: Vec<u8>,
    unread: std::ops::Range<usize>,
    ended: bool,
}

impl<R: BufRead> Decoded<R> {
    pub fn new(input: R, encoding: &'static Encoding) -> Self {
        Self { input, decoder: encoding.new_decoder(), buffer: vec![0; BUFFER_BYTES + 1], unread: 0..0, ended: false }
    }

    pub fn into_string(mut self, limit: usize, what: &'static str) -> Result<String, Problem> {
        let bytes = read_up_to(&mut self, limit, what)?;
        String::from_utf8(bytes).map_err(|_| Problem::Encoding(self.decoder.encoding().name()))
    }
}

impl<R: BufRead> BufRead for Decoded<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.unread.is_empty() && !self.ended {
            let bytes = self.input.fill_buf()?;
            let (last, room) = (bytes.is_empty(), &mut self.buffer[..BUFFER_BYTES]);
            let (result, read, written) = self.decoder.decode_to_utf8_without_replacement(bytes, room, last);
            self.input.consume(read);
            self.unread = 0..written;
            self.ended = last && result == DecoderResult::InputEmpty;
            if let DecoderResult::Malformed(..) = result {
                self.buffer[written] = INVALID;
                self.unread.end += 1;
            }
        }
        Ok(&self.buffer[self.unread.clone()])
    }

    fn consume(&mut self, count: usize) {
        self.unread.start += count;
    }
}

impl<R: BufRead> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
