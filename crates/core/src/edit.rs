//! A person's corrections to a report's segments and entities.
//!
//! Every edit leaves a report that can be trained on: spans cover whole words, segments do not overlap, nor do entities
//! of one type, and all that follows from them is rolled up again.

use std::ops::Range;

use crate::validate::{Fault, validate};
use crate::words::{Word, span_of, words, words_in};
use crate::{Attribute, Entity, Finding, Ontology, Report, Segment, Span, Status};

/// An index is that of a segment, or of an entity where the ontology tags entities.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Takes the words that the span touches from the segments that had them.
    AddSegment(Span),
    AddEntity(Span, String),
    /// Neighbours give way, as they do to a new segment.
    Resize(usize, Span),
    /// Moves the start and the end by so many words.
    Nudge(usize, isize, isize),
    /// Splits before the word at this offset. Both parts keep the labels.
    Split(usize, usize),
    /// Joins a segment with the next, or an entity with the next of its type.
    Merge(usize),
    Delete(usize),
    /// Gives a finding this status, or removes it.
    Finding(usize, String, Option<Status>),
    Note(usize, String, bool),
    Attribute(usize, Attribute, Option<usize>),
    EntityType(usize, String),
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("Select at least one word.")]
    NoWords,
    #[error("Choose a highlight first.")]
    NoSuchSpan,
    #[error("To split a highlight, choose a word after its first.")]
    SplitOutside,
    #[error("Nothing follows that it could be merged with.")]
    NothingToMerge,
    #[error("Side, size and change describe a finding that is present, uncertain or resolved.")]
    NoFinding,
    #[error("The model's ontology has no such labels.")]
    Kind,
    #[error(transparent)]
    Invalid(#[from] Fault),
}

/// Gives the edited report, and the index of the segment or entity that was edited, unless it was deleted.
pub fn apply(report: &Report, edit: &Edit, ontology: &Ontology) -> Result<(Report, Option<usize>), Refusal> {
    let words = words(&report.text);
    // A person who labels the text has overruled the model's view that it is out of scope.
    let mut edited = Report { out_of_scope: None, ..report.clone() };
    let index = if ontology.tags_entities() {
        edit_entities(edited.entities.get_or_insert_default(), edit, &words)?
    } else {
        edit_segments(edited.segments.get_or_insert_default(), edit, &words, ontology)?
    };
    ontology.roll_up(&mut edited);
    validate(&edited, ontology)?;
    Ok((edited, index))
}

fn edit_entities(entities: &mut Vec<Entity>, edit: &Edit, words: &[Word]) -> Result<Option<usize>, Refusal> {
    match edit {
        Edit::AddEntity(span, kind) => {
            place(entities, Entity { kind: kind.clone(), ..Entity::default() }, words_in(words, *span), words)
        }
        Edit::EntityType(index, kind) => {
            let entity = take(entities, *index)?;
            let run = words_in(words, entity.span());
            place(entities, Entity { kind: kind.clone(), ..entity }, run, words)
        }
        _ => reshape(entities, edit, words),
    }
}

fn edit_segments(
    segments: &mut Vec<Segment>,
    edit: &Edit,
    words: &[Word],
    ontology: &Ontology,
) -> Result<Option<usize>, Refusal> {
    segments.iter_mut().for_each(|segment| segment.labels = ontology.notes_of(segment));
    let index = match *edit {
        Edit::AddSegment(span) => return place(segments, Segment::default(), words_in(words, span), words),
        Edit::Finding(index, ..) | Edit::Note(index, ..) | Edit::Attribute(index, ..) => index,
        _ => return reshape(segments, edit, words),
    };
    let segment = segments.get_mut(index).ok_or(Refusal::NoSuchSpan)?;
    match edit {
        Edit::Finding(_, name, Some(status)) => match segment.findings.iter_mut().find(|found| found.name == *name) {
            Some(found) if found.status == *status => {}
            Some(found) => *found = Finding::new(name, *status),
            None => segment.findings.push(Finding::new(name, *status)),
        },
        Edit::Finding(_, name, None) => segment.findings.retain(|found| found.name != *name),
        Edit::Note(_, name, true) if ontology.is_note(name) => segment.labels.push(name.clone()),
        Edit::Note(_, name, false) => segment.labels.retain(|note| note != name),
        Edit::Attribute(_, kind, value) if value.is_none_or(|value| value < kind.value_count()) => {
            segment.set_attribute(*kind, *value);
            if value.is_some() && !segment.takes_attributes() {
                return Err(Refusal::NoFinding);
            }
        }
        _ => return Err(Refusal::Kind),
    }
    if !segment.takes_attributes() {
        (segment.side, segment.size, segment.change) = (None, None, None);
    }
    Ok(Some(index))
}

/// What segments and entities have in common.
trait Spanned: Clone {
    fn span(&self) -> Span;
    fn at(&self, span: Span) -> Self;
    /// Spans of one layer may not overlap.
    fn layer(&self) -> &str;
    /// Takes over the labels of a span that is merged into this one.
    fn absorb(&mut self, _other: Self) {}
}

impl Spanned for Segment {
    fn span(&self) -> Span {
        Segment::span(self)
    }

    fn at(&self, Span { start, end }: Span) -> Self {
        Self { start, end, ..self.clone() }
    }

    fn layer(&self) -> &str {
        ""
    }

    fn absorb(&mut self, other: Self) {
        self.labels.extend(other.labels);
        for finding in other.findings {
            match self.findings.iter_mut().find(|found| found.name == finding.name) {
                Some(found) if found.status < finding.status => *found = finding,
                Some(_) => {}
                None => self.findings.push(finding),
            }
        }
        self.side = match (self.side, other.side) {
            (Some(one), Some(other)) if one != other => Some(crate::Side::Bilateral),
            (one, other) => one.or(other),
        };
        (self.size, self.change) = (self.size.or(other.size), self.change.or(other.change));
    }
}

impl Spanned for Entity {
    fn span(&self) -> Span {
        Entity::span(self)
    }

    fn at(&self, Span { start, end }: Span) -> Self {
        Self { start, end, ..self.clone() }
    }

    fn layer(&self) -> &str {
        &self.kind
    }
}

fn take<T>(spans: &mut Vec<T>, index: usize) -> Result<T, Refusal> {
    if index < spans.len() { Ok(spans.remove(index)) } else { Err(Refusal::NoSuchSpan) }
}

/// The edits that move edges and leave labels alone.
fn reshape<T: Spanned>(spans: &mut Vec<T>, edit: &Edit, words: &[Word]) -> Result<Option<usize>, Refusal> {
    let (Edit::Resize(index, _)
    | Edit::Nudge(index, ..)
    | Edit::Split(index, _)
    | Edit::Merge(index)
    | Edit::Delete(index)) = *edit
    else {
        return Err(Refusal::Kind);
    };
    let mut item = take(spans, index)?;
    let own = words_in(words, item.span());
    let run = match *edit {
        Edit::Resize(_, span) => words_in(words, span),
        Edit::Nudge(_, start, end) => {
            own.start.saturating_add_signed(start)..own.end.saturating_add_signed(end).min(words.len())
        }
        Edit::Split(_, at) => {
            let word = words.partition_point(|word| word.span.end <= at);
            if word <= own.start || word >= own.end {
                return Err(Refusal::SplitOutside);
            }
            spans.push(item.at(span_of(words, &(own.start..word))));
            word..own.end
        }
        Edit::Merge(_) => {
            let follows = |other: &T| other.layer() == item.layer() && other.span() > item.span();
            let next = spans.remove(spans.iter().position(follows).ok_or(Refusal::NothingToMerge)?);
            let run = own.start..words_in(words, next.span()).end;
            item.absorb(next);
            run
        }
        _ => return Ok(None),
    };
    place(spans, item, run, words)
}

/// Puts an item on a run of words, and trims the others of its layer to make room.
fn place<T: Spanned>(spans: &mut Vec<T>, item: T, run: Range<usize>, words: &[Word]) -> Result<Option<usize>, Refusal> {
    if run.is_empty() {
        return Err(Refusal::NoWords);
    }
    let item = item.at(span_of(words, &run));
    let in_the_way = |other: &mut T| other.layer() == item.layer() && other.span().overlap(item.span()) > 0;
    for other in spans.extract_if(.., in_the_way).collect::<Vec<_>>() {
        let had = words_in(words, other.span());
        // A full stop that is left alone says nothing, and must not keep the findings.
        let says_something = |rest: &Range<usize>| rest.clone().any(|i| words[i].text.contains(char::is_alphanumeric));
        let rests = [had.start..run.start, run.end..had.end].into_iter().filter(says_something);
        spans.extend(rests.map(|rest| other.at(span_of(words, &rest))));
    }
    // The order of `Ontology::roll_up`, so that the index stays true.
    let order = |item: &T| (item.span().start, std::cmp::Reverse(item.span().end));
    spans.sort_by_key(order);
    let index = spans.partition_point(|other| order(other) <= order(&item));
    spans.insert(index, item);
    Ok(Some(index))
}

#[cfg(test)]
mod tests;
