//! How far a run has come, saved beside its output so that a later run can go on from there.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use radlabel_formats::disk::{Output, write_whole};
use radlabel_formats::{Error, Record};
use serde::{Deserialize, Serialize};

use crate::output::CHECKPOINT;

const VERSION: u32 = 1;
/// Saving waits for the disk, so it grows rarer as a run grows longer.
const INTERVALS: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(10)];

/// It holds no report text and no id.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    version: u32,
    /// A checksum of all that shapes the output besides the records.
    settings: u32,
    /// How many records and errors were written, and their checksum.
    pub records: u64,
    checksum: u32,
    /// The length of the output at that point.
    pub bytes: u64,
    pub out_of_scope: u64,
}

impl Checkpoint {
    fn parse(json: &[u8]) -> Result<Self> {
        let value: serde_json::Value = serde_json::from_slice(json).context("it is damaged")?;
        ensure!(value["version"].as_u64() <= Some(VERSION.into()), "it was written by a newer radlabel");
        serde_json::from_value(value).context("it is damaged")
    }
}

pub struct Journal {
    path: PathBuf,
    settings: u32,
    records: u64,
    checksum: crc32fast::Hasher,
    started: Instant,
    saved: Instant,
}

impl Journal {
    pub fn new(output: &Path, settings: &str) -> Self {
        let (path, now) = (output.with_added_extension(CHECKPOINT), Instant::now());
        let settings = crc32fast::hash(settings.as_bytes());
        Self { path, settings, records: 0, checksum: crc32fast::Hasher::new(), started: now, saved: now }
    }

    /// Where an earlier run stopped, if one did.
    pub fn earlier(&self) -> Result<Option<Checkpoint>> {
        let checkpoint = match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            json => json.map_err(Into::into).and_then(|json| Checkpoint::parse(&json)),
        };
        let checkpoint = checkpoint.with_context(|| format!("cannot resume from {}", self.path.display()))?;
        let cause = "cannot resume: the model, the format or the columns are not those of the stopped run";
        ensure!(checkpoint.settings == self.settings, "{cause}; run without --resume to start again");
        Ok(Some(checkpoint))
    }

    pub fn count(&mut self, record: Result<&Record, &Error>) {
        self.records += 1;
        match record {
            Ok(record) => (&record.id, &record.text, &record.columns).hash(&mut self.checksum),
            Err(error) => (error.place().line, error.id()).hash(&mut self.checksum),
        }
    }

    /// Fails unless the records counted so far are those that the earlier run wrote.
    pub fn confirm(&self, earlier: &Checkpoint) -> Result<()> {
        let is_same = (self.records, self.checksum.clone().finalize()) == (earlier.records, earlier.checksum);
        ensure!(
            is_same,
            "cannot resume: the input is not that of the stopped run; run without --resume to start again"
        );
        Ok(())
    }

    pub fn save_if_due(&mut self, output: &mut Output, out_of_scope: u64) -> Result<()> {
        if self.saved.elapsed() < (self.started.elapsed() / 10).clamp(INTERVALS[0], INTERVALS[1]) {
            return Ok(());
        }
        let (Self { settings, records, .. }, checksum) = (&*self, self.checksum.clone().finalize());
        let (settings, records, bytes) = (*settings, *records, output.keep()?);
        let checkpoint = Checkpoint { version: VERSION, settings, records, checksum, bytes, out_of_scope };
        write_whole(&self.path, &serde_json::to_vec(&checkpoint)?)?;
        self.saved = Instant::now();
        Ok(())
    }

    /// Forgets the checkpoint, and says whether there was one.
    pub fn clear(&self) -> bool {
        fs::remove_file(&self.path).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_is_read_and_a_newer_one_is_refused() {
        let sample = r#"{"version":1,"settings":7,"records":20,"checksum":9,"bytes":4000,"out_of_scope":2}"#;
        let expected = Checkpoint { version: 1, settings: 7, records: 20, checksum: 9, bytes: 4000, out_of_scope: 2 };
        assert_eq!(Checkpoint::parse(sample.as_bytes()).unwrap(), expected);
        assert!(Checkpoint::parse(br#"{"version":2}"#).unwrap_err().to_string().contains("newer"));
    }
}
