//! Keeps what is written off the files that are read.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use radlabel_formats::ReadOptions;
use radlabel_formats::disk::{Output, PARTIAL};
use same_file::{Handle, is_same_file};

use crate::folders::{STANDARD_INPUT, has_extension, holds_reports};

pub const CHECKPOINT: &str = "resume";

/// Whether this is one of the files that a run keeps beside its output.
pub fn is_unfinished(path: &Path) -> bool {
    has_extension(path, PARTIAL) || has_extension(path, CHECKPOINT)
}

/// Writes a file whole or not at all, or standard output if there is no path. It refuses to replace one of `inputs`.
pub fn write_atomically(
    path: Option<&Path>,
    inputs: &[PathBuf],
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    if let Some(path) = path {
        refuse_inputs(path, inputs, &ReadOptions::default())?;
    }
    let mut output = Output::create(path)?;
    write(&mut output)?;
    Ok(output.commit()?)
}

/// Fails if writing `path` would replace a file that is read, under any of its names.
pub fn refuse_inputs(path: &Path, inputs: &[PathBuf], options: &ReadOptions) -> Result<()> {
    for written in [path.to_owned(), path.with_added_extension(PARTIAL), path.with_added_extension(CHECKPOINT)] {
        let Some(real) = written.canonicalize().ok().filter(|real| real.is_file()) else { continue };
        let is_read_in = |folder: &Path| {
            let is_read = |path: &Path| holds_reports(path, options) || has_extension(path, "ann");
            // A link in the folder may lead anywhere, so only a walk can tell.
            let mut entries = walkdir::WalkDir::new(folder).follow_links(true).into_iter().flatten();
            let length = real.metadata().map(|file| file.len()).ok();
            entries.any(|entry| {
                let is_alike = entry.file_type().is_file() && entry.metadata().map(|file| file.len()).ok() == length;
                is_alike && is_same_file(entry.path(), &real).unwrap_or(false) && is_read(entry.path())
            })
        };
        let is_input = |input: &PathBuf| match input {
            _ if input == STANDARD_INPUT => {
                Handle::stdin().ok().is_some_and(|h| Handle::from_path(&real).ok() == Some(h))
            }
            _ if input.is_dir() => is_read_in(input),
            _ => {
                let is_pair = has_extension(input, "ann") || has_extension(input, "txt");
                let halves = ["txt", "ann"].into_iter().filter(|_| is_pair).map(|half| input.with_extension(half));
                halves.chain([input.clone()]).any(|file| file.is_file() && is_same_file(file, &real).unwrap_or(false))
            }
        };
        ensure!(!inputs.iter().any(is_input), "{} is an input, and is never overwritten", written.display());
    }
    Ok(())
}
