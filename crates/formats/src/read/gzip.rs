//! gzip, within the limit on unpacking.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use crate::Problem;
use crate::limits::unpacks_too_far;

pub const MAGIC: &[u8] = b"\x1f\x8b";

pub struct Gunzip<R> {
    /// `Take` is here to count the packed bytes.
    decoder: MultiGzDecoder<io::Take<R>>,
    unpacked: u64,
}

impl<R: Read> Gunzip<R> {
    pub fn new(packed: R) -> Self {
        Self { decoder: MultiGzDecoder::new(packed.take(u64::MAX)), unpacked: 0 }
    }
}

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged =
            |error| io::Error::other(Problem::Invalid(format!("the gzip data is damaged or cut short: {error}")));
        let count = self.decoder.read(buffer).map_err(damaged)?;
        self.unpacked += count as u64;
        if unpacks_too_far(u64::MAX - self.decoder.get_ref().limit(), self.unpacked) {
            return Err(io::Error::other(Problem::Unpacking));
        }
        Ok(count)
    }
}
