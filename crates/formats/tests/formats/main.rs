//! The readers and writers, through the crate's public interface. One binary, as each takes seconds to link.

mod brat;
mod damage;
mod exports;
mod json;
mod limits;
mod samples;
mod tables;
mod writing;

use radlabel_formats::{ReadOptions, Record, read};

/// Each record, or its error's message.
fn outcomes(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Vec<Result<Record, String>> {
    match read(name, bytes.as_ref(), options) {
        Ok(records) => records.map(|record| record.map_err(|error| error.to_string())).collect(),
        Err(error) => vec![Err(error.to_string())],
    }
}

fn records(name: &str, bytes: impl AsRef<[u8]>) -> Vec<Record> {
    outcomes(name, bytes, &ReadOptions::default()).into_iter().map(Result::unwrap).collect()
}

/// "id=text" for each record, and the message of each error.
fn summary_with(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Vec<String> {
    let line = |record: Record| format!("{}={}", record.id.as_str(), record.text);
    outcomes(name, bytes, options).into_iter().map(|outcome| outcome.map_or_else(|error| error, line)).collect()
}

fn summary(name: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    summary_with(name, bytes, &ReadOptions::default())
}

/// Asserts that each line has the piece that is expected of it.
#[track_caller]
fn assert_lines(lines: &[String], pieces: &[&str]) {
    let is_match = lines.len() == pieces.len() && lines.iter().zip(pieces).all(|(line, piece)| line.contains(piece));
    assert!(is_match, "{lines:#?} should hold {pieces:#?}");
}
