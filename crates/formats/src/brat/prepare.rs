//! Makes annotated entities fit a tagger of whole words with one layer a type, as Suárez-Paniagua et al. did for SpRadIE.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;

use radlabel_core::words::{span_of, words, words_in};
use radlabel_core::{Entity, Span};

/// How many entities each step changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Preparation {
    /// Began or ended inside a word, and now cover it.
    pub completed: usize,
    /// Were discontinuous, and now run from their first fragment to their last.
    pub joined: usize,
    /// Overlapped a longer entity of their type, and were dropped.
    pub overlapping: usize,
}

impl std::ops::AddAssign for Preparation {
    fn add_assign(&mut self, other: Self) {
        self.completed += other.completed;
        self.joined += other.joined;
        self.overlapping += other.overlapping;
    }
}

impl fmt::Display for Preparation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { completed, joined, overlapping } = self;
        write!(f, "{completed} entities completed to whole words, {joined} discontinuous ones joined, ")?;
        write!(f, "{overlapping} dropped for overlapping a longer one of their type")
    }
}

impl Preparation {
    pub(super) fn complete_words(&mut self, text: &str, entities: &mut [Entity]) {
        let words = words(text);
        for entity in entities {
            let run = words_in(&words, entity.span());
            if run.is_empty() {
                continue;
            }
            // Only letters are completed: "..." is one word to the tagger, but an entity may rightly end inside it.
            let (whole, is_lettered) =
                (span_of(&words, &run), |i: usize| words[i].text.starts_with(char::is_alphabetic));
            let start = if is_lettered(run.start) { whole.start.min(entity.start) } else { entity.start };
            let end = if is_lettered(run.end - 1) { whole.end.max(entity.end) } else { entity.end };
            self.completed += usize::from(Span::new(start, end) != entity.span());
            (entity.start, entity.end) = (start, end);
        }
    }

    /// Of entities of one type that overlap, keeps the longest, and of equals the first.
    pub(super) fn resolve_overlaps(&mut self, entities: &mut Vec<Entity>) {
        entities.sort_by_key(|entity| (Reverse(entity.span().len()), entity.start));
        let (before, mut kept) = (entities.len(), BTreeSet::<(String, usize, usize)>::new());
        entities.retain(|entity| {
            // Kept spans are disjoint, so only the last that starts before this one's end can reach it.
            let last = kept.range(..(entity.kind.clone(), entity.end, 0)).next_back();
            let overlaps = last.is_some_and(|(kind, _, end)| *kind == entity.kind && *end > entity.start);
            !overlaps && kept.insert((entity.kind.clone(), entity.start, entity.end))
        });
        self.overlapping += before - entities.len();
    }
}
