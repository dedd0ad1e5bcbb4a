//! Labelled reports as brat pairs.

use std::collections::HashMap;
use std::io::{self, Write};

use radlabel_core::{Attribute, Offsets, Ontology, Report, Span, Status};
use zip::ZipWriter;
use zip::write::{SimpleFileOptions, StreamWriter};

use super::{BARE_SEGMENT, STATUS, attribute_name};
use crate::Record;

/// The file that tells brat a folder's types and attributes.
pub const CONFIGURATION_FILE: &str = "annotation.conf";

pub fn configuration(ontology: &Ontology) -> String {
    let (mut types, mut attributes) = (ontology.names().collect::<Vec<_>>(), Vec::new());
    if !ontology.tags_entities() {
        types.push(BARE_SEGMENT);
        let line = |name: &str, values: Vec<&str>| format!("{name}\tArg:<ENTITY>, Value:{}\n", values.join("|"));
        attributes.push(line(STATUS, Status::ALL.iter().map(|status| status.name()).collect()));
        for &kind in Attribute::ALL {
            attributes.push(line(&attribute_name(kind), (0..kind.value_count()).map(|i| kind.value_name(i)).collect()));
        }
    }
    let overlap = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>";
    format!(
        "[entities]\n{}\n\n[relations]\n{overlap}\n\n[events]\n\n[attributes]\n{}",
        types.join("\n"),
        attributes.concat()
    )
}

/// The `.ann` file of a report whose text is `text`.
pub fn annotations(text: &str, report: &Report, ontology: &Ontology) -> String {
    let mut file = AnnFile { offsets: Offsets::new(text), lines: String::new(), spans: 0, attributes: 0 };
    for entity in report.entities() {
        file.span(&entity.kind, entity.span());
    }
    for segment in report.segments() {
        let notes = ontology.notes_of(segment);
        let findings = segment.findings.iter().map(|finding| (finding.name.as_str(), Some(finding.status)));
        let mut types: Vec<_> = findings.chain(notes.iter().map(|note| (note.as_str(), None))).collect();
        if types.is_empty() {
            types.push((BARE_SEGMENT, None));
        }
        for (i, (kind, status)) in types.into_iter().enumerate() {
            file.span(kind, segment.span());
            status.inspect(|status| file.attribute(STATUS, status.name()));
            // Side, size and change belong to the segment, so they stand once, on its first span.
            for &kind in Attribute::ALL.iter().filter(|_| i == 0) {
                segment.attribute(kind).inspect(|&value| file.attribute(&attribute_name(kind), kind.value_name(value)));
            }
        }
    }
    if let Some(kind) = &report.out_of_scope {
        file.lines += &format!("#1\tOutOfScope\t{kind}\n");
    }
    file.lines
}

struct AnnFile<'a> {
    offsets: Offsets<'a>,
    lines: String,
    spans: usize,
    attributes: usize,
}

impl AnnFile<'_> {
    /// A line of the file cannot hold a line break, so brat splits a span into a fragment for each line.
    fn span(&mut self, kind: &str, span: Span) {
        let (mut places, mut texts, mut start) = (Vec::new(), Vec::new(), span.start);
        for piece in self.offsets.slice(span).split(['\n', '\r']) {
            let end = start + piece.chars().count();
            if end > start {
                places.push(format!("{start} {end}"));
                texts.push(piece);
            }
            start = end + 1;
        }
        self.spans += 1;
        self.lines += &format!("T{}\t{kind} {}\t{}\n", self.spans, places.join(";"), texts.join(" "));
    }

    fn attribute(&mut self, name: &str, value: &str) {
        self.attributes += 1;
        self.lines += &format!("A{}\t{name} T{} {value}\n", self.attributes, self.spans);
    }
}

/// Names each report's two files after its id, so that none leaves its folder or replaces another.
pub struct Pairs {
    ontology: Ontology,
    /// How often each stem has been wanted, in lower case since many file systems ignore case.
    used: HashMap<String, usize>,
}

impl Pairs {
    pub fn new(ontology: &Ontology) -> Self {
        Self { ontology: ontology.clone(), used: HashMap::new() }
    }

    /// The name and content of the `.txt` file and of the `.ann` file.
    pub fn files(&mut self, record: &Record, report: &Report) -> [(String, String); 2] {
        const LONGEST_STEM: usize = 200;
        let id = record.id.as_str();
        let stem = id[..id.floor_char_boundary(LONGEST_STEM)]
            .replace(|c: char| !c.is_alphanumeric() && !"-.".contains(c), "_");
        let mut stem = if stem.is_empty() || stem.starts_with('.') { format!("_{stem}") } else { stem };
        let count = self.used.entry(stem.to_lowercase()).or_default();
        *count += 1;
        // No id gives a tilde, so a numbered stem is never another report's own.
        if *count > 1 {
            stem = format!("{stem}~{count}");
        }
        let annotations = annotations(&record.text, report, &self.ontology);
        [(format!("{stem}.txt"), record.text.clone()), (format!("{stem}.ann"), annotations)]
    }
}

/// A zip of pairs.
pub struct Archive<W: Write> {
    zip: ZipWriter<StreamWriter<W>>,
    pairs: Pairs,
}

impl<W: Write> Archive<W> {
    pub fn new(out: W, ontology: &Ontology) -> io::Result<Self> {
        let mut archive = Self { zip: ZipWriter::new_stream(out), pairs: Pairs::new(ontology) };
        archive.add_file(CONFIGURATION_FILE, &configuration(ontology))?;
        Ok(archive)
    }

    fn add_file(&mut self, name: &str, content: &str) -> io::Result<()> {
        self.zip.start_file(name, SimpleFileOptions::default())?;
        self.zip.write_all(content.as_bytes())
    }

    pub fn add(&mut self, record: &Record, report: &Report) -> io::Result<()> {
        self.pairs.files(record, report).iter().try_for_each(|(name, content)| self.add_file(name, content))
    }

    pub fn finish(self) -> io::Result<W> {
        Ok(self.zip.finish()?.into_inner())
    }
}
