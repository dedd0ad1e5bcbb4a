//! One report of the archive: as it came, what the model said, and what a person made of it.

use std::rc::Rc;

use radlabel_core::validate::validate;
use radlabel_core::{Offsets, Ontology, Report};
use radlabel_formats::{Cell, Error, Problem, Record};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Labels;

/// The column of every export that says whether a report was reviewed.
pub const REVIEW_COLUMN: &str = "radlabel_review";
/// The field of JSONL that holds the model's answer beside a person's.
const ANSWER_FIELD: &str = "radlabel_answer";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    /// The model's version.
    #[serde(with = "shared")]
    pub model: Rc<str>,
    /// Identical reports share theirs.
    #[serde(with = "shared")]
    pub report: Rc<Labels>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Review {
    /// If not, the answer was accepted as it was.
    pub corrected: bool,
    #[serde(with = "shared")]
    pub report: Rc<Labels>,
}

/// serde's `rc` feature does this, but would have every library of the workspace built twice: with it, and without.
mod shared {
    use super::*;

    pub fn serialize<T: Serialize + ?Sized, S: Serializer>(value: &Rc<T>, serializer: S) -> Result<S::Ok, S::Error> {
        T::serialize(value, serializer)
    }

    pub fn deserialize<'de, T: ?Sized, D: Deserializer<'de>>(deserializer: D) -> Result<Rc<T>, D::Error>
    where
        Box<T>: Deserialize<'de>,
    {
        Box::deserialize(deserializer).map(Rc::from)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Unlabelled,
    Unreviewed,
    Accepted,
    Corrected,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unlabelled => "unlabelled",
            Self::Unreviewed => "unreviewed",
            Self::Accepted => "accepted",
            Self::Corrected => "corrected",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub record: Record,
    pub answer: Option<Answer>,
    pub review: Option<Review>,
}

impl Entry {
    pub fn new(record: Record) -> Self {
        Self { record, answer: None, review: None }
    }

    /// Takes over the labels that came with a record: as a model's answer if one is named, or else as a person's.
    pub fn import(mut record: Record, ontology: &Ontology) -> Result<Self, Error> {
        let cell = |name| record.column(name).map(Cell::as_str);
        let has = |name| matches!(record.column(name), Some(Cell::Json(list)) if list.starts_with('['));
        let (own, other) = if ontology.tags_entities() { ("entities", "segments") } else { ("segments", "entities") };
        let (mut answer, mut review) = (None, None);
        match (cell(REVIEW_COLUMN), cell("model")) {
            // Another model's labels, or damaged ones, are made anew.
            (None | Some("unreviewed"), Some(model)) => {
                let report = record.labelled(ontology).ok().filter(|_| has(own));
                answer = report.map(|report| Answer { model: model.into(), report: Rc::new(Labels::new(report)) });
            }
            (state, _) if has(own) => {
                let report = Rc::new(Labels::new(record.labelled(ontology)?));
                review = Some(Review { corrected: state != Some("accepted"), report });
                let is_valid = |answer: &Answer| {
                    validate(&Report { text: record.text.clone(), ..answer.report.bare() }, ontology).is_ok()
                };
                answer = record.field(ANSWER_FIELD).ok().flatten().filter(is_valid);
            }
            _ if has(other) => {
                let cause = format!("it holds {other}, which this model does not give; choose their model first");
                return Err(record.error(Problem::invalid(cause)));
            }
            _ => {}
        }
        let mut taken = vec![REVIEW_COLUMN, ANSWER_FIELD];
        if has(own) {
            taken.extend(["labels", "findings", own, other].into_iter().filter(|name| has(name)));
            taken.push("out_of_scope");
        }
        record.columns.retain(|(name, _)| !taken.contains(&name.as_str()));
        Ok(Self { record, answer, review })
    }

    /// The record to write, with its state of review, and the report whose labels go with it.
    pub fn export(mut self, with_answer: bool) -> (Record, Report) {
        let report = self.report();
        self.record.set_column(REVIEW_COLUMN, self.state().name());
        if let Some(answer) = self.answer.filter(|_| with_answer && self.review.is_some()) {
            self.record.set_column(ANSWER_FIELD, Cell::json(&answer).expect("an answer is plain data"));
        }
        (self.record, report)
    }

    pub fn state(&self) -> State {
        match (&self.review, &self.answer) {
            (Some(Review { corrected: true, .. }), _) => State::Corrected,
            (Some(_), _) => State::Accepted,
            (None, Some(_)) => State::Unreviewed,
            (None, None) => State::Unlabelled,
        }
    }

    /// The person's labels if there are any, or else the model's.
    pub fn labels(&self) -> Option<&Rc<Labels>> {
        self.review.as_ref().map(|review| &review.report).or(self.answer.as_ref().map(|answer| &answer.report))
    }

    pub fn out_of_scope(&self) -> Option<&str> {
        self.labels()?.out_of_scope.as_deref()
    }

    pub fn report(&self) -> Report {
        self.report_with(self.labels().map(Rc::as_ref))
    }

    pub fn report_with(&self, labels: Option<&Labels>) -> Report {
        let mut report = labels.map(Labels::bare).unwrap_or_default();
        let offsets = Offsets::new(&self.record.text);
        report.segments.iter_mut().flatten().for_each(|segment| segment.text = offsets.slice(segment.span()).into());
        report.entities.iter_mut().flatten().for_each(|entity| entity.text = offsets.slice(entity.span()).into());
        Report { id: self.record.id.as_str().to_owned(), text: self.record.text.clone(), ..report }
    }
}
