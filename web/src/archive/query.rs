//! Search, filters and the counts for the chart, in one pass over the archive.

use memchr::memmem::Finder;
use radlabel_core::words::folded;
use radlabel_core::{Ontology, Report, Segment, Side, Span, Status};

use super::labels::{Fact, Term};
use super::{Archive, Entry, State};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Wanted {
    #[default]
    Any,
    /// Present or uncertain.
    Positive,
    Only(Status),
}

impl Wanted {
    pub fn admits(self, status: Status) -> bool {
        match self {
            Self::Any => true,
            Self::Positive => status.is_positive(),
            Self::Only(only) => only == status,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Stage {
    #[default]
    Any,
    Reviewed,
    Only(State),
    OutOfScope,
}

/// Status and side apply to the chosen finding, or to any one finding if none is chosen.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// Words that must all occur, in any case and with or without accents. Quotes make a phrase.
    pub search: String,
    /// The name of a finding, note or entity type.
    pub term: Option<String>,
    pub status: Wanted,
    pub side: Option<Side>,
    pub stage: Stage,
    pub least_sure_first: bool,
}

/// A text as it is searched: folded, and with one space for any run of white space, such as a hard wrap.
pub fn searchable(text: &str) -> String {
    let lower = if text.is_ascii() { text.to_ascii_lowercase() } else { folded(text).collect() };
    lower.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Filter {
    /// Whether it leaves any report out.
    pub fn narrows(&self) -> bool {
        *self != Self { least_sure_first: self.least_sure_first, ..Self::default() }
    }

    /// Choosing a finding asks for the reports that have it, and not for those that deny it.
    pub fn with_term(&self, term: Option<String>) -> Self {
        let status = match (&term, self.status) {
            (Some(_), Wanted::Any) => Wanted::Positive,
            (None, Wanted::Positive) => Wanted::Any,
            (_, status) => status,
        };
        Self { term, status, ..self.clone() }
    }

    fn needles(&self) -> Vec<String> {
        let search = searchable(&self.search);
        let parts = search.split(['"', '“', '”']).enumerate();
        let needles = parts.flat_map(|(i, part)| if i % 2 == 1 { vec![part] } else { part.split(' ').collect() });
        needles.filter(|needle| !needle.trim().is_empty()).map(str::to_owned).collect()
    }

    fn admits_stage(&self, entry: &Entry) -> bool {
        match self.stage {
            Stage::Any => true,
            Stage::Reviewed => entry.review.is_some(),
            Stage::Only(state) => entry.state() == state,
            Stage::OutOfScope => entry.out_of_scope().is_some(),
        }
    }

    fn admits_finding(&self, fact: &Fact) -> bool {
        fact.status.is_some_and(|status| self.status.admits(status)) && self.side.is_none_or(|side| fact.is_on(side))
    }

    fn asks_of_findings(&self) -> bool {
        self.status != Wanted::Any || self.side.is_some()
    }

    /// The words that show why a report is a hit: the segment or entity that the filter asks for, or else the first
    /// with a word that is searched for, or else the first with a positive finding.
    pub fn evidence(&self, report: &Report) -> Option<Span> {
        let (needles, term) = (self.needles(), self.term.as_ref());
        let is_searched = |text: &str| needles.iter().any(|needle| searchable(text).contains(needle));
        let is_asked = |segment: &&Segment| {
            let mut findings = segment.findings.iter().filter(|found| term.is_none_or(|term| found.name == *term));
            let is_label = term.is_some_and(|term| segment.labels.contains(term) && report.status(term).is_none());
            is_label
                || findings.any(|f| self.status.admits(f.status)) && self.side.is_none_or(|s| segment.side == Some(s))
        };
        let is_positive = |segment: &&Segment| segment.findings.iter().any(|found| found.status.is_positive());
        let (mut segments, mut entities) = (report.segments().iter(), report.entities().iter());
        let (segment, entity) = match () {
            () if term.is_some() || self.asks_of_findings() => {
                (segments.find(is_asked), entities.find(|e| Some(&e.kind) == term))
            }
            () if !needles.is_empty() => {
                (segments.find(|s| is_searched(&s.text)), entities.find(|e| is_searched(&e.text)))
            }
            () => (segments.find(is_positive), None),
        };
        segment.map(Segment::span).or(entity.map(|entity| entity.span()))
    }

    /// A report's place in the queue.
    fn rank(&self, index: usize, entry: &Entry) -> (u32, usize) {
        // The model's own answer decides, so that correcting a report does not move it.
        let sureness = entry.answer.as_ref().map_or(2.0, |answer| answer.report.sureness);
        (if self.least_sure_first { sureness.to_bits() } else { 0 }, index)
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Hits {
    /// Indices into the archive, in the order of the queue.
    pub indices: Vec<usize>,
    /// By term, and then by [`Status`]. They heed every filter but the term, so that the chart offers the others.
    counts: Vec<[usize; 3]>,
}

fn term_of(name: &str, ontology: &Ontology) -> Term {
    Term::new(name, ontology.finding(name).is_some())
}

impl Hits {
    /// The reports in which a term is absent, uncertain and present. A note or entity type counts as present.
    pub fn count(&self, name: &str, ontology: &Ontology) -> [usize; 3] {
        self.counts.get(usize::from(term_of(name, ontology).0)).copied().unwrap_or_default()
    }
}

impl Archive {
    pub fn query(&self, filter: &Filter, ontology: &Ontology) -> Hits {
        let needles = filter.needles();
        let finders: Vec<_> = needles.iter().map(Finder::new).collect();
        let term = filter.term.as_ref().map(|name| term_of(name, ontology));
        let (mut ranks, mut counts) = (Vec::new(), Vec::new());
        for (index, (entry, text)) in self.entries.iter().zip(&self.searchable).enumerate() {
            if !filter.admits_stage(entry) || finders.iter().any(|finder| finder.find(text.as_bytes()).is_none()) {
                continue;
            }
            let mut is_hit = term.is_none() && !filter.asks_of_findings();
            let facts = entry.labels().into_iter().flat_map(|labels| &labels.facts);
            for fact in facts.filter(|fact| fact.status.is_none() || filter.admits_finding(fact)) {
                let slot = usize::from(fact.term.0);
                counts.resize(counts.len().max(slot + 1), [0; 3]);
                counts[slot][fact.status.unwrap_or(Status::Present) as usize] += 1;
                is_hit |= term.map_or(fact.status.is_some(), |term| term == fact.term);
            }
            if is_hit {
                ranks.push(filter.rank(index, entry));
            }
        }
        ranks.sort_unstable();
        Hits { indices: ranks.into_iter().map(|(_, index)| index).collect(), counts }
    }

    /// Where a report stands among the hits, or where it would stand if it were one.
    pub fn position(&self, index: usize, hits: &Hits, filter: &Filter) -> Result<usize, usize> {
        let rank = |index: usize| filter.rank(index, &self.entries[index]);
        hits.indices.binary_search_by_key(&rank(index), |&other| rank(other))
    }

    /// The hit after or before a report, which need no longer be a hit itself.
    pub fn neighbour(&self, index: usize, forward: bool, hits: &Hits, filter: &Filter) -> Option<usize> {
        let place = match (self.position(index, hits, filter), forward) {
            (Ok(place), true) => place + 1,
            (Err(place), true) => place,
            (Ok(place) | Err(place), false) => place.checked_sub(1)?,
        };
        hits.indices.get(place).copied()
    }
}
