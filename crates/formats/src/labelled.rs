//! The labels that came with a record.

use radlabel_core::validate::validate;
use radlabel_core::{Ontology, Report};
use serde::de::DeserializeOwned;

use crate::{Cell, Error, Problem, Record};

/// The version of labelled JSONL, which each line carries in [`VERSION_FIELD`]. A line without it is of version 1.
pub const FORMAT_VERSION: u32 = 1;
pub(crate) const VERSION_FIELD: &str = "format_version";

/// The JSON fields that hold lists of labels.
pub(crate) const LABEL_FIELDS: [&str; 4] = ["labels", "findings", "segments", "entities"];

impl Record {
    /// Whether labels came with this record, of its segments, its entities or the whole report.
    pub fn has_labels(&self) -> bool {
        LABEL_FIELDS.iter().any(|name| self.column(name).is_some_and(Cell::is_nested))
    }

    /// The built-in ontology that this record's labels are likely to follow.
    pub fn built_in_ontology(&self) -> &'static Ontology {
        let has = |name| self.column(name).is_some_and(Cell::is_nested);
        if has("entities") && !has("segments") { Ontology::spanish() } else { Ontology::chest() }
    }

    /// The report with the labels that came with it, checked against an ontology and rolled up.
    pub fn labelled(&self, ontology: &Ontology) -> Result<Report, Error> {
        let mut report = self.unchecked()?;
        validate(&report, ontology).map_err(|fault| self.error(fault))?;
        ontology.roll_up(&mut report);
        Ok(report)
    }

    /// The report with its labels just as they came, and with none if none came.
    pub fn unchecked(&self) -> Result<Report, Error> {
        Ok(Report {
            id: self.id.as_str().to_owned(),
            text: self.text.clone(),
            labels: self.field("labels")?.unwrap_or_default(),
            findings: self.field("findings")?.unwrap_or_default(),
            segments: self.field("segments")?,
            entities: self.field("entities")?,
            out_of_scope: self.column("out_of_scope").filter(|c| !c.is_blank()).map(|c| c.as_str().to_owned()),
        })
    }

    /// A JSON field that is no string, such as one that was added with [`Cell::json`].
    pub fn field<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Error> {
        let Some(Cell::Json(source)) = self.column(name) else { return Ok(None) };
        let fault = |error| Problem::Invalid(format!("in `{name}`, {}", Problem::from(error)));
        serde_json::from_str(source).map_err(|error| self.error(fault(error)))
    }

    /// An error with this record's place and id.
    pub fn error(&self, problem: impl Into<Problem>) -> Error {
        Error::of_record(self.place.clone(), self.id.clone(), problem)
    }

    /// Whether radlabel wrote this record, so that its columns of results are ours to replace.
    pub(crate) fn is_our_output(&self) -> bool {
        self.column(VERSION_FIELD).is_some()
            || ["out_of_scope", "model", "error"].iter().all(|n| self.column(n).is_some())
    }
}
