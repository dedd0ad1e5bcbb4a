//! The same sentence, labelled in more than one way.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::wording::{key, sentences};
use crate::{Offsets, Ontology, Report, Span, markup};

/// One way in which a sentence is labelled.
#[derive(Debug)]
pub struct Way {
    /// The tags of each segment, or the type of each entity.
    pub tags: Vec<String>,
    /// The same in the markup, so with report text.
    pub marked: String,
    pub reports: Vec<usize>,
}

/// A segment or an entity.
struct Mark {
    span: Span,
    tags: String,
    marked: String,
}

/// The ways of each sentence that has several, the commonest way first.
pub fn conflicts(reports: &[Report], ontology: &Ontology) -> Vec<Vec<Way>> {
    let mut sentences: HashMap<String, BTreeMap<Vec<_>, Way>> = HashMap::new();
    for (index, report) in reports.iter().enumerate().filter(|(_, report)| report.out_of_scope.is_none()) {
        let (offsets, marks) = (Offsets::new(&report.text), marks(report, ontology));
        for (span, marks) in grouped(report, &marks) {
            let sentence = offsets.slice(span);
            let labelling = marks.iter().map(|mark| (key(offsets.slice(mark.span)), mark.tags.clone()));
            let mut labelling: Vec<_> = labelling.collect();
            labelling.sort_unstable();
            let way = sentences.entry(key(sentence)).or_default().entry(labelling).or_insert_with(|| {
                let marked = marks.iter().map(|mark| mark.marked.as_str());
                let marked = report.entities.iter().map(|_| sentence).chain(marked).collect::<Vec<_>>().join(" ");
                Way { tags: marks.iter().map(|mark| mark.tags.clone()).collect(), marked, reports: Vec::new() }
            });
            if way.reports.last() != Some(&index) {
                way.reports.push(index);
            }
        }
    }
    let several = sentences.into_values().filter(|ways| ways.len() > 1);
    let mut conflicts: Vec<Vec<_>> = several.map(|ways| ways.into_values().collect()).collect();
    conflicts.iter_mut().for_each(|ways| ways.sort_by_key(|way| (Reverse(way.reports.len()), way.reports[0])));
    conflicts.sort_by(|a, b| (a[0].reports[0], &a[0].marked).cmp(&(b[0].reports[0], &b[0].marked)));
    conflicts
}

fn marks(report: &Report, ontology: &Ontology) -> Vec<Mark> {
    let segments = report.segments().iter().map(|one| (one.span(), markup::tags(one, ontology), one.marked(ontology)));
    let entities = report.entities().iter().map(|one| (one.span(), one.kind.clone(), one.marked()));
    segments.chain(entities).map(|(span, tags, marked)| Mark { span, tags, marked }).collect()
}

/// Each sentence with its marks. Sentences that a mark joins are one.
///
/// Words outside every segment are left out: the same words are rightly unlabelled in an indication.
fn grouped<'a>(report: &Report, mut marks: &'a [Mark]) -> Vec<(Span, &'a [Mark])> {
    let (mut groups, mut sentences) = (Vec::new(), sentences(&report.text).into_iter());
    while let Some(mut sentence) = sentences.next() {
        let mut count = 0;
        while let Some(mark) = marks.get(count).filter(|mark| mark.span.start < sentence.end) {
            while sentence.end < mark.span.end
                && let Some(next) = sentences.next()
            {
                sentence.end = next.end;
            }
            count += 1;
        }
        let own;
        (own, marks) = marks.split_at(count);
        if report.entities.is_some() {
            groups.push((sentence, own));
        } else if let Some((first, last)) = own.first().zip(own.last()) {
            groups.push((Span::new(first.span.start, last.span.end), own));
        }
    }
    groups
}
