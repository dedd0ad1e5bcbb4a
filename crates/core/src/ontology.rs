//! The labels that a model gives, as data, and how findings roll up into them.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::report::named;
use crate::validate::{TomlFault, parse_toml};
use crate::{Finding, Offsets, Report, Segment, Status};

named! {
    /// How soon a finding needs action.
    Urgency { Routine = "routine", Urgent = "urgent", Critical = "critical" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FindingTerm {
    pub name: String,
    /// The name for people.
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub covers: String,
    /// The label that this finding counts towards, where that is not its own name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(default = "routine")]
    pub urgency: Urgency,
    /// The CheXpert column that this finding answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chexpert: Option<String>,
}

fn routine() -> Urgency {
    Urgency::Routine
}

impl FindingTerm {
    pub fn label(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.name)
    }
}

/// A note or an entity type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Term {
    pub name: String,
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub covers: String,
}

/// Either findings and notes, for a model that labels segments, or entity types.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ontology {
    pub name: String,
    /// The note that an absent finding implies.
    pub absent_note: Option<String>,
    /// The note that a stated change implies.
    pub change_note: Option<String>,
    /// The kinds of text that the model recognises as not its own.
    pub out_of_scope: Vec<String>,
    pub findings: Vec<FindingTerm>,
    pub notes: Vec<Term>,
    pub entities: Vec<Term>,
}

#[derive(Debug, thiserror::Error)]
pub enum OntologyError {
    #[error(transparent)]
    Toml(#[from] TomlFault),
    #[error("an ontology needs either findings and notes, or entities")]
    Kind,
    #[error("the name `{0}` stands twice in the ontology")]
    Repeated(String),
    #[error("`{0}` is given as a label, but is no finding or note of the ontology")]
    Label(String),
}

impl Ontology {
    pub fn chest() -> &'static Self {
        static CHEST: LazyLock<Ontology> = LazyLock::new(|| built_in(include_str!("../ontologies/chest.toml")));
        &CHEST
    }

    pub fn spanish() -> &'static Self {
        static SPANISH: LazyLock<Ontology> = LazyLock::new(|| built_in(include_str!("../ontologies/es-entities.toml")));
        &SPANISH
    }

    /// The built-in ontology of this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        [Self::chest(), Self::spanish()].into_iter().find(|ontology| ontology.name == name)
    }

    pub fn from_toml(source: &str) -> Result<Self, OntologyError> {
        let mut ontology: Self = parse_toml(source)?;
        let findings = ontology.findings.iter_mut().map(|term| (&term.name, &mut term.title));
        let others = ontology.notes.iter_mut().chain(&mut ontology.entities).map(|term| (&term.name, &mut term.title));
        for (name, title) in findings.chain(others).filter(|(_, title)| title.is_empty()) {
            *title = name.replace('_', " ");
        }
        ontology.check()?;
        Ok(ontology)
    }

    pub fn check(&self) -> Result<(), OntologyError> {
        if self.entities.is_empty() == (self.findings.is_empty() && self.notes.is_empty()) {
            return Err(OntologyError::Kind);
        }
        let mut names = HashSet::new();
        if let Some(name) = self.names().find(|&name| !names.insert(name)) {
            return Err(OntologyError::Repeated(name.to_owned()));
        }
        let labels = self.findings.iter().filter_map(|term| term.label.as_ref());
        let unknown = labels.chain(&self.absent_note).chain(&self.change_note).find(|l| !names.contains(l.as_str()));
        unknown.map_or(Ok(()), |label| Err(OntologyError::Label(label.clone())))
    }

    pub fn tags_entities(&self) -> bool {
        !self.entities.is_empty()
    }

    /// Findings, then notes, then entity types.
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        let others = self.notes.iter().chain(&self.entities).map(|term| term.name.as_str());
        self.findings.iter().map(|term| term.name.as_str()).chain(others)
    }

    /// What can stand in `labels`: the findings that are their own label, and the notes. The chest has 45.
    pub fn labels(&self) -> impl Iterator<Item = &str> + Clone {
        let findings = self.findings.iter().filter(|term| term.label() == term.name).map(FindingTerm::label);
        findings.chain(self.notes.iter().map(|term| term.name.as_str()))
    }

    pub fn finding(&self, name: &str) -> Option<&FindingTerm> {
        self.findings.iter().find(|term| term.name == name)
    }

    pub fn is_note(&self, name: &str) -> bool {
        self.notes.iter().any(|term| term.name == name)
    }

    /// The name for people of a finding, note or entity type.
    pub fn title<'a>(&'a self, name: &'a str) -> &'a str {
        let other = || self.notes.iter().chain(&self.entities).find(|term| term.name == name).map(|term| &term.title);
        self.finding(name).map(|term| &term.title).or_else(other).map_or(name, String::as_str)
    }

    /// The label that a finding with this status gives.
    pub fn label_of<'a>(&'a self, finding: &'a str, status: Status) -> Option<&'a str> {
        match status {
            Status::Absent => self.absent_note.as_deref(),
            _ => Some(self.finding(finding).map_or(finding, FindingTerm::label)),
        }
    }

    /// The labels that follow from a segment's findings and change.
    pub fn implied_labels<'a>(&'a self, segment: &'a Segment) -> impl Iterator<Item = &'a str> {
        let findings = segment.findings.iter().filter_map(|finding| self.label_of(&finding.name, finding.status));
        findings.chain(segment.change.and(self.change_note.as_deref()))
    }

    /// A segment's own notes: those among its labels that do not follow from its findings.
    ///
    /// To edit a segment, set its `labels` to these, make the change, and call [`Self::roll_up`].
    pub fn notes_of(&self, segment: &Segment) -> Vec<String> {
        let own = |label: &&String| self.is_note(label) && self.implied_labels(segment).all(|other| other != *label);
        segment.labels.iter().filter(own).cloned().collect()
    }

    /// Fills in all that follows from the segments and entities: their order and text, each segment's labels from its
    /// notes and findings, and the report's labels and findings.
    pub fn roll_up(&self, report: &mut Report) {
        let offsets = Offsets::new(&report.text);
        if let Some(entities) = &mut report.entities {
            entities.sort_by_key(|entity| (entity.start, std::cmp::Reverse(entity.end)));
            entities.iter_mut().for_each(|entity| entity.text = offsets.slice(entity.span()).to_owned());
        }
        let Some(segments) = &mut report.segments else { return };
        segments.sort_by_key(Segment::span);
        let mut findings: Vec<Finding> = Vec::new();
        for segment in segments.iter_mut() {
            segment.text = offsets.slice(segment.span()).to_owned();
            let notes = segment.labels.iter().map(String::as_str).filter(|label| self.is_note(label));
            segment.labels = distinct(notes.chain(self.implied_labels(segment)));
            for finding in &segment.findings {
                match findings.iter_mut().find(|found| found.name == finding.name) {
                    Some(found) if (found.status, found.score) < (finding.status, finding.score) => {
                        (found.status, found.score) = (finding.status, finding.score);
                    }
                    Some(_) => {}
                    None => findings.push(finding.clone()),
                }
            }
        }
        report.labels = distinct(segments.iter().flat_map(|segment| &segment.labels).map(String::as_str));
        report.findings = findings;
    }
}

fn built_in(source: &str) -> Ontology {
    Ontology::from_toml(source).expect("the built-in ontologies are valid")
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    names.dedup();
    names.into_iter().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::markup;

    #[test]
    fn the_built_in_ontologies_have_45_labels_and_ten_types() {
        assert_eq!((Ontology::chest().labels().count(), Ontology::spanish().entities.len()), (45, 10));
    }

    #[test]
    fn findings_roll_up_into_labels_and_the_strongest_status() {
        let marked = "{No oedema.|-pulmonary_oedema} {New oedema or infection, repeat.|?pulmonary_oedema ?pneumonia recommendation @new}";
        let report = markup::parse(marked, Ontology::chest()).unwrap();
        assert_eq!(report.labels, ["comparison", "consolidation", "normal", "possible_diagnosis", "recommendation"]);
        assert_eq!(report.status("pulmonary_oedema"), Some(Status::Uncertain));
        assert_eq!(Ontology::chest().notes_of(&report.segments()[1]), ["recommendation"]);
    }

    #[test]
    fn a_faulty_ontology_is_refused() {
        let error = |source| Ontology::from_toml(source).unwrap_err().to_string();
        assert!(error("name = 'x'").contains("needs either"));
        assert!(error("[[findings]]\nname = 'a'\n[[notes]]\nname = 'a'").contains("twice"));
        assert!(error("[[findings]]\nname = 'a'\nlabel = 'b'").contains("`b`"));
    }
}
