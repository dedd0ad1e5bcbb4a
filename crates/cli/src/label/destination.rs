//! Where results go: one file or stream, or brat's pairs of files.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use radlabel_core::{Ontology, Report};
use radlabel_formats::brat::{self, Pairs};
use radlabel_formats::disk::Output;
use radlabel_formats::{Error, OutputFormat, Record, WriteOptions, Writer, printable};
use tempfile::TempDir;

use crate::folders::has_extension;

pub enum Destination {
    Stream(Box<Writer<Output>>),
    /// Filled under another name, and renamed when whole.
    BratFolder {
        filling: TempDir,
        target: PathBuf,
        pairs: Pairs,
    },
    /// The `.ann` file of the only report, on standard output.
    BratAnnotations {
        options: WriteOptions,
        annotations: Option<String>,
    },
}

impl Destination {
    /// `kept_bytes` of an earlier run's output stay.
    pub fn open(path: Option<&Path>, format: OutputFormat, options: WriteOptions, kept_bytes: u64) -> Result<Self> {
        match (format, path) {
            (OutputFormat::Brat, None) => Ok(Self::BratAnnotations { options, annotations: None }),
            (OutputFormat::Brat, Some(path)) if !has_extension(path, "zip") => {
                Self::brat_folder(path, &options.ontology).with_context(|| format!("cannot write {}", path.display()))
            }
            _ => {
                ensure!(
                    format.is_text() || !options.terminal,
                    "XLSX cannot be shown on a terminal; name a file with -o"
                );
                Ok(Self::Stream(Box::new(Writer::new(Output::keeping(path, kept_bytes)?, format, options)?)))
            }
        }
    }

    fn brat_folder(path: &Path, ontology: &Ontology) -> Result<Self> {
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        // What is there may be the input, or somebody's corrections.
        let is_free = !target.exists() || fs::read_dir(&target).is_ok_and(|mut files| files.next().is_none());
        ensure!(is_free, "brat output needs a new or empty folder");
        let prefix = format!("{}.", target.file_name().unwrap_or_default().display());
        let filling = tempfile::Builder::new()
            .prefix(&prefix)
            .suffix(".partial")
            .tempdir_in(target.parent().unwrap_or(&target))?;
        fs::write(filling.path().join(brat::CONFIGURATION_FILE), brat::configuration(ontology))?;
        Ok(Self::BratFolder { filling, target, pairs: Pairs::new(ontology) })
    }

    pub fn write(&mut self, record: &Record, report: &Report) -> Result<()> {
        match self {
            Self::Stream(writer) => writer.write(record, report)?,
            Self::BratFolder { filling, target, pairs } => {
                for (name, content) in pairs.files(record, report) {
                    let written = fs::write(filling.path().join(name), content);
                    written.with_context(|| format!("cannot write {}", target.display()))?;
                }
            }
            Self::BratAnnotations { options, annotations } => {
                let earlier = annotations.replace(brat::annotations(&record.text, report, &options.ontology));
                ensure!(earlier.is_none(), "brat has two files for each report; name a folder or a .zip with -o");
            }
        }
        Ok(())
    }

    pub fn write_error(&mut self, error: &Error) -> io::Result<()> {
        if let Self::Stream(writer) = self { writer.write_error(error) } else { Ok(()) }
    }

    /// The output, if it is text that a later run could add to.
    pub fn appendable(&mut self) -> Option<&mut Output> {
        if let Self::Stream(writer) = self { writer.output() } else { None }
    }

    /// Ends with no output, not even a table's header.
    pub fn abandon(mut self) {
        if let Some(output) = self.appendable() {
            output.discard();
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Stream(writer) => Ok(writer.finish()?.commit()?),
            Self::BratFolder { mut filling, target, .. } => {
                // Windows will not rename over a folder, even an empty one.
                _ = fs::remove_dir(&target);
                fs::rename(filling.path(), &target).with_context(|| format!("cannot write {}", target.display()))?;
                filling.disable_cleanup(true);
                Ok(())
            }
            Self::BratAnnotations { options, annotations } => {
                let annotations = annotations.unwrap_or_default();
                let shown = if options.terminal { printable(&annotations) } else { annotations.as_str().into() };
                Ok(io::stdout().write_all(shown.as_bytes())?)
            }
        }
    }
}
