//! Whole sets of reports with the labels that came with them, for training and scoring. Any fault refuses the set.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use radlabel_core::Ontology;
use radlabel_formats::brat::{self, Preparation};
use radlabel_formats::{Error, ReadOptions, Record, Records};

use crate::folders::has_extension;
use crate::inputs::{Inputs, open};
use crate::messages::{counted, say};

/// How many faults are shown before the rest are only counted.
const SHOWN_FAULTS: usize = 20;

/// Reads reports in any format, labelled or not. A `.txt` file with an `.ann` beside it is a brat pair.
///
/// [`Record::has_labels`] and [`Record::labelled`] give the labels. The ontology is that of brat's types; without
/// one, a built-in one is found.
pub fn read_records(paths: &[PathBuf], ontology: Option<&Ontology>, options: &ReadOptions) -> Result<Vec<Record>> {
    let inputs = Inputs::new(paths, options.clone())?;
    let mut preparation = Preparation::default();
    let read = |path: &Path| -> Records {
        let annotations = path.with_extension("ann");
        if !has_extension(path, "txt") || !annotations.exists() {
            return inputs.read(path);
        }
        let pair = || brat::read(&annotations.to_string_lossy(), open(path)?, open(&annotations)?, ontology, options);
        Box::new(std::iter::once(pair().map(|(record, changed)| {
            preparation += changed;
            record
        })))
    };
    let records = all_or_faults(inputs.records_by(read))?;
    if preparation != Preparation::default() {
        say(format_args!("brat: {preparation}"));
    }
    Ok(records)
}

/// All values or, after saying what is wrong and where, an error.
pub fn all_or_faults<T>(results: impl Iterator<Item = Result<T, Error>>) -> Result<Vec<T>> {
    let (mut values, mut faults) = (Vec::new(), 0);
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error) => {
                faults += 1;
                if faults <= SHOWN_FAULTS {
                    say(error);
                }
            }
        }
    }
    if faults > 0 {
        bail!("{} in the input; nothing was done", counted(faults as u64, "fault"));
    }
    Ok(values)
}
