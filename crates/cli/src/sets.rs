//! A labelled set in any form: files of corpus markup, whatever [`read_records`] reads, or a built-in corpus by name.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use radlabel_core::{Ontology, Report, markup};
use radlabel_formats::{Error, Place, Problem, ReadOptions, Record};

use crate::folders::{Found, files, has_extension};
use crate::labelled::{all_or_faults, read_records};

#[derive(Default)]
pub struct Set {
    built_in: Vec<(Place, Report)>,
    /// The name and the source of each file.
    marked: Vec<(String, String)>,
    records: Vec<Record>,
}

impl Set {
    /// The ontology is for brat's types. Without one, a built-in one is found.
    pub fn read(paths: &[PathBuf], ontology: Option<&Ontology>) -> Result<Self> {
        let (mut set, mut others, options) = (Self::default(), Vec::new(), ReadOptions::default());
        for found in all_or_faults(files(paths, &options))? {
            let (Found::Named(path) | Found::InFolder(path)) = found else { continue };
            let name = path.to_string_lossy().into_owned();
            if Ontology::named(&name).is_some() && !path.exists() {
                set.built_in.extend(built_in(&name)?.into_iter().map(|report| (Place::new(&name, None), report)));
            } else if is_markup(&path) {
                let source = fs::read_to_string(&path).with_context(|| format!("cannot read {name}"))?;
                set.marked.push((name, source));
            } else {
                others.push(path);
            }
        }
        if !others.is_empty() {
            set.records = read_records(&others, ontology, &options)?;
        }
        let is_empty = set.built_in.is_empty() && set.marked.is_empty() && set.records.is_empty();
        ensure!(
            !is_empty,
            "no report was found in {}",
            paths.first().map_or(Path::new(""), PathBuf::as_path).display()
        );
        Ok(set)
    }

    /// The built-in ontology whose kind of label the set has more of.
    pub fn likely_ontology(&self) -> &'static Ontology {
        // Only the bracket that ends a list of tags counts, as a masked chest report may be full of "[**name**]".
        let tags = self.marked.iter().flat_map(|(_, source)| source.split('|').skip(1));
        let brackets = tags.filter_map(|rest| rest.chars().find(|c| matches!(c, ']' | '}')));
        let closing = |bracket| brackets.clone().filter(|&other| other == bracket).count();
        let tagged = self.records.iter().any(|record| record.built_in_ontology().tags_entities())
            || self.built_in.iter().any(|(_, report)| report.entities.is_some());
        if tagged || closing(']') > closing('}') { Ontology::spanish() } else { Ontology::chest() }
    }

    /// Each report with its place, checked and rolled up, or its fault.
    pub fn checked(self, ontology: &Ontology) -> impl Iterator<Item = Result<(Place, Report), Error>> {
        self.reports(ontology, |record| {
            let report = record.labelled(ontology)?;
            let cause = "the report has no labels; give labelled JSONL, brat pairs or corpus markup";
            let is_labelled = record.has_labels() || report.out_of_scope.is_some();
            if is_labelled { Ok(report) } else { Err(record.error(Problem::invalid(cause))) }
        })
    }

    /// The places and the reports. Any fault refuses the set.
    pub fn labelled(self, ontology: &Ontology) -> Result<(Vec<Place>, Vec<Report>)> {
        let kind = |ontology: &Ontology| if ontology.tags_entities() { "entities" } else { "findings" };
        let (has, needs) = (kind(self.likely_ontology()), kind(ontology));
        let is_unlabelled = !self.records.is_empty() && !self.records.iter().any(Record::has_labels);
        ensure!(
            has == needs || is_unlabelled,
            "these reports are labelled with {has}, but {} has {needs}",
            ontology.name
        );
        Ok(all_or_faults(self.checked(ontology))?.into_iter().unzip())
    }

    /// The same, for a set of which only the text matters and which need have no labels.
    pub fn texts(self, ontology: &Ontology) -> Result<(Vec<Place>, Vec<Report>)> {
        let bare = |record: &Record| {
            Ok(Report { id: record.id.as_str().into(), text: record.text.clone(), ..Report::default() })
        };
        Ok(all_or_faults(self.reports(ontology, bare))?.into_iter().unzip())
    }

    fn reports(
        self,
        ontology: &Ontology,
        of_record: impl Fn(&Record) -> Result<Report, Error>,
    ) -> impl Iterator<Item = Result<(Place, Report), Error>> {
        let marked = self.marked.into_iter().flat_map(move |(name, source)| {
            markup::parse_file(&source, ontology).into_iter().map(move |(line, report)| {
                let place = Place::new(&name, Some(line as u64));
                report.map(|report| (place.clone(), report)).map_err(|fault| Error::of_file(place, fault))
            })
        });
        let records =
            self.records.into_iter().map(move |record| of_record(&record).map(|report| (record.place, report)));
        self.built_in.into_iter().map(Ok).chain(marked).chain(records)
    }
}

/// A `.txt` file that is no brat text, and has a `### ID` line near its start.
pub fn is_markup(path: &Path) -> bool {
    let mut start = Vec::new();
    has_extension(path, "txt")
        && !path.with_extension("ann").exists()
        && File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start)).is_ok()
        && String::from_utf8_lossy(&start).split(['\u{feff}', '\n']).any(|line| line.starts_with("### "))
}

#[cfg(feature = "train")]
pub fn built_in(name: &str) -> Result<Vec<Report>> {
    Ok(radlabel_train::corpus::built_in(name))
}

#[cfg(not(feature = "train"))]
pub fn built_in(name: &str) -> Result<Vec<Report>> {
    anyhow::bail!(
        "this radlabel was built without the feature `train`, so it has no {name} corpus; name a corpus's files"
    )
}
