//! A brat pair into a labelled record.

use std::collections::BTreeMap;
use std::io::Read;

use radlabel_core::validate::{Fault, nearest};
use radlabel_core::{Attribute, Entity, Finding, Offsets, Ontology, Segment, Span, Status};

use super::ann::{self, Annotation};
use super::{BARE_SEGMENT, Preparation, STATUS, attribute_name};
use crate::limits::{MAX_RECORD_BYTES, MAX_REPORT_BYTES};
use crate::read::read_text;
use crate::{Cell, Error, Place, Problem, ReadOptions, Record};

/// Reads a pair, given the name of its `.ann` file. Get the report with [`Record::labelled`].
///
/// Without an ontology, the built-in one that knows the annotations' types is used.
pub fn read(
    name: &str,
    text: impl Read,
    annotations: impl Read,
    ontology: Option<&Ontology>,
    options: &ReadOptions,
) -> Result<(Record, Preparation), Error> {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let id = Cell::from(stem.rsplit(['/', '\\']).next().unwrap_or(stem));
    let error = |file: &str, line, problem| Error::of_record(Place::new(file, line), id.clone(), problem);
    let at_line = |(line, problem)| error(name, Some(line), problem);

    let text = read_text(text, options, MAX_REPORT_BYTES, "the report");
    let text = text.map_err(|problem| error(&format!("{stem}.txt"), None, problem))?;
    let source = read_text(annotations, options, MAX_RECORD_BYTES, "the file");
    let source = source.map_err(|problem| error(name, None, problem))?;
    let (text, annotations) = match ann::parse(&source, &Offsets::new(&text)) {
        Ok(annotations) => (text, annotations),
        Err(fault) => with_other_line_ends(&text, &source).ok_or_else(|| at_line(fault))?,
    };

    let known =
        |ontology: &Ontology| annotations.iter().filter(|a| ontology.names().any(|name| name == a.kind)).count();
    let is_spanish = || known(Ontology::spanish()) > known(Ontology::chest());
    let ontology = ontology.unwrap_or_else(|| if is_spanish() { Ontology::spanish() } else { Ontology::chest() });
    let mut preparation = Preparation::default();
    let (field, labels) = if ontology.tags_entities() {
        ("entities", Cell::json(&entities(&text, &annotations, ontology, &mut preparation).map_err(at_line)?))
    } else {
        ("segments", Cell::json(&segments(&annotations, ontology).map_err(at_line)?))
    };
    let columns = vec![(field.to_owned(), labels.map_err(|cause| error(name, None, cause.into()))?)];
    Ok((Record { id, text, columns, place: Place::new(name, None) }, preparation))
}

/// Git and editors change a text's line ends after it was annotated, which moves every span below the first line.
fn with_other_line_ends<'a>(text: &str, source: &'a str) -> Option<(String, Vec<Annotation<'a>>)> {
    let text = if text.contains("\r\n") { text.replace("\r\n", "\n") } else { text.replace('\n', "\r\n") };
    let annotations = ann::parse(source, &Offsets::new(&text)).ok()?;
    annotations.iter().all(|annotation| annotation.is_quoted).then_some((text, annotations))
}

/// The ontology's name for an annotation's type, whatever its case and underscores: SpRadIE's own files vary in them.
fn known_type<'a>(annotation: &Annotation, ontology: &'a Ontology) -> Result<&'a str, (u64, Problem)> {
    let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let (exact, wanted) = (ontology.names().find(|name| *name == annotation.kind), letters(annotation.kind));
    exact.or_else(|| ontology.names().find(|name| letters(name) == wanted)).ok_or_else(|| {
        let (name, nearest) = (annotation.kind.to_owned(), nearest(annotation.kind, ontology.names()).to_owned());
        (annotation.line, Fault::Unknown { kind: "type", name, nearest }.into())
    })
}

fn entities(
    text: &str,
    annotations: &[Annotation],
    ontology: &Ontology,
    preparation: &mut Preparation,
) -> Result<Vec<Entity>, (u64, Problem)> {
    let mut entities = Vec::new();
    for annotation in annotations {
        let (Span { start, end }, kind) = (annotation.span, known_type(annotation, ontology)?.to_owned());
        preparation.joined += usize::from(annotation.is_discontinuous);
        entities.push(Entity { start, end, kind, text: String::new() });
    }
    preparation.complete_words(text, &mut entities);
    preparation.resolve_overlaps(&mut entities);
    Ok(entities)
}

fn segments(annotations: &[Annotation], ontology: &Ontology) -> Result<Vec<Segment>, (u64, Problem)> {
    let mut segments = BTreeMap::<Span, (u64, Segment)>::new();
    for annotation in annotations {
        let Span { start, end } = annotation.span;
        let new = || (annotation.line, Segment { start, end, ..Segment::default() });
        let (_, segment) = segments.entry(annotation.span).or_insert_with(new);
        let status = set_attributes(segment, annotation)?;
        if annotation.kind != BARE_SEGMENT {
            match known_type(annotation, ontology)? {
                note if ontology.is_note(note) => segment.labels.push(note.to_owned()),
                finding => segment.findings.push(Finding::new(finding, status)),
            }
        }
    }
    let overlap = segments.keys().zip(segments.iter().skip(1)).find(|(first, (second, _))| first.overlap(**second) > 0);
    if let Some((first, (second, (line, _)))) = overlap {
        return Err((*line, Fault::Overlap(*first, *second).into()));
    }
    Ok(segments.into_values().map(|(_, segment)| segment).collect())
}

/// Gives a segment an annotation's side, size and change, and returns its status, which is present unless stated.
fn set_attributes(segment: &mut Segment, annotation: &Annotation) -> Result<Status, (u64, Problem)> {
    let mut status = Status::Present;
    for &(line, name, value) in &annotation.attributes {
        let value = value.to_lowercase();
        let fault = |cause: &str| (line, Problem::Invalid(format!("`{value}` {cause} for {name}")));
        if name.eq_ignore_ascii_case(STATUS) {
            status = Status::from_name(&value).ok_or_else(|| fault("is no known value"))?;
        } else if let Some(&kind) = Attribute::ALL.iter().find(|&&kind| attribute_name(kind).eq_ignore_ascii_case(name))
        {
            let index = (0..kind.value_count()).find(|&i| kind.value_name(i) == value);
            let index = index.ok_or_else(|| fault("is no known value"))?;
            if segment.attribute(kind).is_some_and(|earlier| earlier != index) {
                return Err(fault("differs from the segment's other value"));
            }
            segment.set_attribute(kind, Some(index));
        }
    }
    Ok(status)
}
