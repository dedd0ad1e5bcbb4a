//! Results for a person to read. Colour only repeats what the words say.

use std::io::{self, Write};

use radlabel_core::{Ontology, Report, Segment, Status};

use super::{WriteOptions, printable};
use crate::Record;

/// Parameters of ANSI's "select graphic rendition".
const BOLD: &str = "1";
const FAINT: &str = "2";
const CYAN: &str = "36";

fn colour_of(status: Status) -> &'static str {
    match status {
        Status::Present => "1;31",
        Status::Uncertain => "33",
        Status::Absent => "32",
    }
}

/// A piece of text on one line, harmless to a terminal.
fn paint(text: &str, style: &str, options: &WriteOptions) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = printable(&line);
    if options.colour && !style.is_empty() { format!("\x1b[{style}m{line}\x1b[0m") } else { line.into_owned() }
}

pub fn write(out: &mut impl Write, record: &Record, report: &Report, options: &WriteOptions) -> io::Result<()> {
    let ontology = &options.ontology;
    writeln!(out, "{}", paint(&format!("Report {}", record.id.as_str()), BOLD, options))?;
    for segment in report.segments() {
        writeln!(out, "  {}", paint(&segment.text, "", options))?;
        let labels = segment_labels(segment, ontology).into_iter().map(|(label, style)| paint(&label, style, options));
        writeln!(out, "      {}", labels.collect::<Vec<_>>().join("; "))?;
    }
    for entity in report.entities() {
        let kind = paint(ontology.title(&entity.kind), CYAN, options);
        writeln!(out, "  {}: {kind}", paint(&entity.text, "", options))?;
    }
    let remark = match report.out_of_scope.as_deref() {
        Some("spanish") => "Not labelled: this text is Spanish. Try --model es-entities.",
        Some(_) => "Not labelled: this text is out of scope, as it does not read as a report of the model's kind.",
        None if report.segments().is_empty() && report.entities().is_empty() => "Nothing to label.",
        None => return writeln!(out),
    };
    writeln!(out, "  {}\n", paint(remark, colour_of(Status::Uncertain), options))
}

/// Findings with their status, then attributes, then notes, each with its style.
fn segment_labels(segment: &Segment, ontology: &Ontology) -> Vec<(String, &'static str)> {
    let findings =
        segment.findings.iter().map(|f| (format!("{}: {}", ontology.title(&f.name), f.status), colour_of(f.status)));
    let attributes = Some(segment.attribute_names().collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty());
    let notes = ontology.notes_of(segment).into_iter().map(|note| (ontology.title(&note).to_owned(), FAINT));
    findings.chain(attributes.map(|names| (names, CYAN))).chain(notes).collect()
}
