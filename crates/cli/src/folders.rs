//! The files that paths stand for.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use radlabel_formats::{Error, InputFormat, Place, ReadOptions, brat, is_dicom};
use walkdir::{DirEntry, WalkDir};

use crate::output::is_unfinished;

pub const STANDARD_INPUT: &str = "-";

pub enum Found {
    /// Named by the user.
    Named(PathBuf),
    InFolder(PathBuf),
    /// A file in a folder that is of no format that is read.
    Skipped,
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|other| other.eq_ignore_ascii_case(extension))
}

/// The files in the order given, and a folder's in the order of their names. A brat pair is its `.txt` file.
pub fn files<'a>(paths: &'a [PathBuf], options: &'a ReadOptions) -> impl Iterator<Item = Result<Found, Error>> + 'a {
    let named: std::collections::HashSet<_> = paths.iter().collect();
    paths.iter().flat_map(move |path| -> Box<dyn Iterator<Item = _>> {
        if path.is_dir() && path != STANDARD_INPUT {
            return Box::new(walk(path, options));
        }
        // `folder/*` names both files of each pair.
        let text = has_extension(path, "ann").then(|| path.with_extension("txt"));
        let is_repeat = text.as_ref().is_some_and(|text| named.contains(text)) || is_brat_configuration(path);
        Box::new((!is_repeat).then(|| Ok(Found::Named(text.unwrap_or_else(|| path.clone())))).into_iter())
    })
}

fn is_brat_configuration(path: &Path) -> bool {
    path.ends_with(brat::CONFIGURATION_FILE)
}

/// Hidden files, and those that Office, macOS and our own runs leave beside a user's.
fn is_hidden(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() > 0
        && (name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX" || is_unfinished(entry.path()))
}

fn walk<'a>(folder: &'a Path, options: &'a ReadOptions) -> impl Iterator<Item = Result<Found, Error>> + 'a {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(|entry| !is_hidden(entry)).filter_map(move |entry| match entry {
        Ok(entry) if !entry.file_type().is_file() => None,
        Ok(entry) if holds_reports(entry.path(), options) => Some(Ok(Found::InFolder(entry.into_path()))),
        Ok(entry) if has_extension(entry.path(), "ann") && entry.path().with_extension("txt").exists() => None,
        Ok(entry) if is_brat_configuration(entry.path()) => None,
        Ok(_) => Some(Ok(Found::Skipped)),
        Err(error) => {
            let place = Place::new(&error.path().unwrap_or(folder).to_string_lossy(), None);
            let cause =
                error.into_io_error().unwrap_or_else(|| std::io::Error::other("this link leads round in a loop"));
            Some(Err(Error::of_file(place, cause)))
        }
    })
}

/// Whether a file in a folder is read. `--input-format` picks the files of that format, and those of no known one.
pub fn holds_reports(path: &Path, options: &ReadOptions) -> bool {
    match (InputFormat::of_file(&path.to_string_lossy()), options.format) {
        (Some(_), None) | (Some(InputFormat::Text), _) => true,
        (Some(own), Some(wanted)) => own == wanted,
        (None, _) if has_extension(path, "ann") || is_brat_configuration(path) => false,
        (None, _) if is_unfinished(path) => false,
        (None, Some(_)) => true,
        (None, None) => {
            let mut head = [0; 136];
            File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok() && is_dicom(&head)
        }
    }
}
