//! Labelled JSONL: one report a line.

use std::io::{self, Write};

use radlabel_core::Report;
use serde::Serialize;

use super::{WriteOptions, output_name, printable};
use crate::labelled::{FORMAT_VERSION, VERSION_FIELD};
use crate::{Cell, Error, Record};

/// The fields that are ours.
pub const FIELDS: [&str; 10] =
    ["id", "text", "labels", "findings", "segments", "entities", "out_of_scope", "model", "error", VERSION_FIELD];

/// An object being written. It is built by hand because cells go out as they came in.
#[derive(Default)]
pub struct Object(Vec<u8>);

impl Object {
    fn name(&mut self, name: &str) -> io::Result<()> {
        self.0.push(if self.0.is_empty() { b'{' } else { b',' });
        serde_json::to_writer(&mut self.0, name)?;
        self.0.push(b':');
        Ok(())
    }

    fn field(&mut self, name: &str, value: &impl Serialize) -> io::Result<()> {
        self.name(name)?;
        Ok(serde_json::to_writer(&mut self.0, value)?)
    }

    fn optional(&mut self, name: &str, value: Option<&impl Serialize>) -> io::Result<()> {
        value.map_or(Ok(()), |value| self.field(name, value))
    }

    pub fn cell(&mut self, name: &str, cell: &Cell) -> io::Result<()> {
        match cell {
            Cell::Text(text) => self.field(name, text),
            Cell::Json(source) => self.name(name).and_then(|()| self.0.write_all(source.as_bytes())),
        }
    }

    /// Empty if the object has no fields.
    pub fn into_string(self) -> String {
        if self.0.is_empty() { String::new() } else { format!("{}}}", String::from_utf8_lossy(&self.0)) }
    }

    fn end_line(mut self, out: &mut impl Write, options: &WriteOptions) -> io::Result<()> {
        self.field(VERSION_FIELD, &FORMAT_VERSION)?;
        if options.terminal {
            return writeln!(out, "{}", printable(&self.into_string()));
        }
        self.0.extend(b"}\n");
        out.write_all(&self.0)
    }
}

pub fn write(
    out: &mut impl Write,
    record: &Record,
    report: &Report,
    kept: &[(&str, &Cell)],
    options: &WriteOptions,
) -> io::Result<()> {
    let mut line = Object(Vec::with_capacity(4096));
    line.cell("id", &record.id)?;
    line.field("text", &record.text)?;
    line.field("labels", &report.labels)?;
    line.field("findings", &report.findings)?;
    line.optional("segments", report.segments.as_ref())?;
    line.optional("entities", report.entities.as_ref())?;
    line.optional("out_of_scope", report.out_of_scope.as_ref())?;
    for (name, cell) in kept {
        line.cell(&output_name(name, |name| FIELDS.contains(&name), |name| record.column(name).is_some()), cell)?;
    }
    line.optional("model", Some(&options.model).filter(|model| !model.is_empty()))?;
    line.end_line(out, options)
}

pub fn write_error(out: &mut impl Write, id: &Cell, error: &Error, options: &WriteOptions) -> io::Result<()> {
    let mut line = Object::default();
    line.cell("id", id)?;
    line.field("error", &error.to_string())?;
    line.end_line(out, options)
}
