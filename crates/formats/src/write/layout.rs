//! The columns of each kind of table.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Write};

use radlabel_core::chexpert::{self, CHEXBERT_COLUMNS, CHEXPERT_COLUMNS};
use radlabel_core::{Attribute, Entity, Ontology, Report, Segment, Status};

use super::jsonl::Object;
use super::{Grid, OutputFormat, Rows, WriteOptions, output_name};
use crate::{Cell, Error, Record};

pub const SPARE: &str = "other_columns";
const SEGMENT: [&str; 10] =
    ["start", "end", "segment", "labels", "present", "uncertain", "absent", "side", "size", "change"];
const ENTITY: [&str; 4] = ["start", "end", "entity", "type"];
const CLOSING: [&str; 3] = ["out_of_scope", "model", "error"];

/// The names of results, besides the ontology's own and those of JSONL.
pub const NAMES: [&str; 12] =
    ["start", "end", "segment", "present", "uncertain", "absent", "side", "size", "change", "entity", "type", SPARE];

/// A report's row has a column for each finding, or for each type of entity.
pub fn term_columns(ontology: &Ontology) -> impl Iterator<Item = &str> {
    let findings = ontology.findings.iter().map(|term| term.name.as_str());
    findings.chain(ontology.entities.iter().map(|term| term.name.as_str()))
}

type Row<'a> = Vec<Cow<'a, str>>;

pub enum Layout {
    /// The name of the text's column, and the observations.
    Chexpert(&'static str, [&'static str; 14]),
    /// The id, the text, the input's columns by their places here, these results, and [`CLOSING`].
    Own { places: HashMap<String, usize>, results: Vec<String> },
}

impl Layout {
    pub fn new(format: OutputFormat, options: &WriteOptions) -> Self {
        let results: Vec<&str> = match (format, options.rows, options.ontology.tags_entities()) {
            (OutputFormat::Chexpert, ..) => return Self::Chexpert("Reports", CHEXPERT_COLUMNS),
            (OutputFormat::Chexbert, ..) => return Self::Chexpert("Report Impression", CHEXBERT_COLUMNS),
            (_, Rows::Reports, false) => ["labels"].into_iter().chain(term_columns(&options.ontology)).collect(),
            (_, Rows::Reports, true) => term_columns(&options.ontology).collect(),
            (_, Rows::Segments, false) => SEGMENT.into(),
            (_, Rows::Segments, true) => ENTITY.into(),
        };
        let places = options.columns.iter().cloned().zip(0..).collect();
        Self::Own { places, results: results.into_iter().map(str::to_owned).collect() }
    }

    pub fn header(&self, options: &WriteOptions) -> Vec<String> {
        match self {
            Self::Chexpert(text, columns) => [text].into_iter().chain(columns).map(|&name| name.to_owned()).collect(),
            Self::Own { places, results } => {
                let leading = &["id", "text"][..leading_count(options)];
                let spare = options.spare_column.then_some(SPARE);
                let trailing: Vec<_> =
                    spare.into_iter().chain(results.iter().map(String::as_str)).chain(CLOSING).collect();
                let is_result = |name: &str| ["id", "text"].contains(&name) || trailing.contains(&name);
                let kept = options.columns.iter().map(|name| output_name(name, is_result, |n| places.contains_key(n)));
                let own = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect::<Vec<_>>();
                [own(leading), kept.map(Cow::into_owned).collect(), own(&trailing)].concat()
            }
        }
    }

    pub fn write(
        &self,
        grid: &mut Grid<impl Write>,
        record: &Record,
        report: &Report,
        kept: &[(&str, &Cell)],
        options: &WriteOptions,
    ) -> io::Result<()> {
        let ontology = &options.ontology;
        let (places, results) = match self {
            Self::Own { places, results } => (places, results),
            Self::Chexpert(_, columns) => {
                let values = columns.map(|column| chexpert::value(chexpert::observation(report, ontology, column)));
                return grid.row(&[&[record.text.as_str()][..], &values].concat());
            }
        };
        let leading = leading_count(options);
        let mut row: Row = [record.id.as_str(), &record.text].into_iter().take(leading).map(Cow::from).collect();
        row.resize(leading + options.columns.len(), "".into());
        let mut spare = Object::default();
        for &(name, cell) in kept {
            match places.get(name) {
                Some(place) => row[leading + place] = cell.as_str().into(),
                None => spare.cell(name, cell)?,
            }
        }
        row.extend(options.spare_column.then(|| spare.into_string().into()));
        let mut parts: Vec<Row> = match options.rows {
            Rows::Reports => vec![report_cells(report, ontology)],
            Rows::Segments if ontology.tags_entities() => report.entities().iter().map(entity_cells).collect(),
            Rows::Segments => report.segments().iter().map(segment_cells).collect(),
        };
        // A report in which nothing was found still has a row.
        if parts.is_empty() {
            parts.push(vec!["".into(); results.len()]);
        }
        let shared = row.len();
        parts.into_iter().try_for_each(|part| {
            row.truncate(shared);
            row.extend(part);
            row.extend([report.out_of_scope.as_deref().unwrap_or_default(), &options.model, ""].map(Cow::from));
            grid.row(&row)
        })
    }

    pub fn error_row(&self, id: &Cell, error: &Error, options: &WriteOptions) -> Vec<String> {
        let mut row = vec![String::new(); self.header(options).len()];
        if let (Self::Own { .. }, [first, .., last]) = (self, &mut row[..]) {
            (*first, *last) = (id.as_str().to_owned(), error.to_string());
        }
        row
    }
}

/// A segment's row leaves out the report's text, or the output would grow with the square of a report's length.
fn leading_count(options: &WriteOptions) -> usize {
    if options.rows == Rows::Reports { 2 } else { 1 }
}

fn list<'a>(names: impl Iterator<Item = &'a str>) -> Cow<'a, str> {
    names.collect::<Vec<_>>().join("; ").into()
}

fn report_cells<'a>(report: &'a Report, ontology: &Ontology) -> Row<'a> {
    if ontology.tags_entities() {
        let of_kind = |kind| list(report.entities().iter().filter(|e| e.kind == kind).map(|e| e.text.as_str()));
        return term_columns(ontology).map(of_kind).collect();
    }
    let statuses = term_columns(ontology).map(|name| report.status(name).map_or("", Status::name).into());
    [list(report.labels.iter().map(String::as_str))].into_iter().chain(statuses).collect()
}

fn segment_cells(segment: &Segment) -> Row<'_> {
    let mut cells: Row = vec![segment.start.to_string().into(), segment.end.to_string().into(), (&segment.text).into()];
    cells.push(list(segment.labels.iter().map(String::as_str)));
    for status in [Status::Present, Status::Uncertain, Status::Absent] {
        cells.push(list(segment.findings.iter().filter(|f| f.status == status).map(|f| f.name.as_str())));
    }
    cells.extend(Attribute::ALL.iter().map(|&kind| segment.attribute(kind).map_or("", |i| kind.value_name(i)).into()));
    cells
}

fn entity_cells(entity: &Entity) -> Row<'_> {
    vec![entity.start.to_string().into(), entity.end.to_string().into(), (&entity.text).into(), (&entity.kind).into()]
}
