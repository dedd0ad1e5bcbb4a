//! The reports in the workbench, with their answers and corrections. Nothing here touches the browser.

mod agreement;
mod entry;
mod labels;
mod pages;
mod query;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::BuildHasher;
use std::rc::Rc;

pub use agreement::Agreement;
pub use entry::{Answer, Entry, REVIEW_COLUMN, Review, State};
pub use labels::Labels;
pub use pages::{PAGE_ENTRIES, Pages};
pub use query::{Filter, Hits, Stage, Wanted};
use radlabel_core::Report;

/// Beyond these, a list is taller than browsers draw, or the page nears the 4 GB that WebAssembly can address.
pub const MAX_REPORTS: usize = 200_000;
pub const MAX_TEXT_BYTES: usize = 300_000_000;

#[derive(Debug, PartialEq)]
pub struct Full;

/// A report's index, and the review to put back.
type Step = (usize, Option<Review>);

#[derive(Default)]
pub struct Archive {
    entries: Vec<Entry>,
    /// Each entry's id and text, as they are searched.
    searchable: Vec<Box<str>>,
    text_bytes: usize,
    /// The last entry that was labelled, by the hash of its text.
    labelled: HashMap<u64, usize>,
    agreements: BTreeMap<usize, Agreement>,
    undo: Vec<Step>,
    redo: Vec<Step>,
    /// The entries whose review is in no file that could be opened again.
    pub unexported: BTreeSet<usize>,
    pub pages: Pages,
}

impl Archive {
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Adds entries as one page, which would be stored under this key.
    pub fn add(&mut self, key: String, entries: Vec<Entry>) -> Result<(), Full> {
        let bytes = self.text_bytes + entries.iter().map(|entry| entry.record.text.len()).sum::<usize>();
        if self.entries.len() + entries.len() > MAX_REPORTS || bytes > MAX_TEXT_BYTES {
            return Err(Full);
        }
        self.text_bytes = bytes;
        self.pages.push(key, self.entries.len()..self.entries.len() + entries.len());
        for entry in entries {
            self.searchable.push(query::searchable(&[entry.record.id.as_str(), &entry.record.text].join(" ")).into());
            self.entries.push(entry);
            self.changed(self.entries.len() - 1);
        }
        Ok(())
    }

    fn changed(&mut self, index: usize) {
        self.pages.touch(index);
        match Agreement::of(&self.entries[index]) {
            Agreement { reports: 0, .. } => self.agreements.remove(&index),
            agreement => self.agreements.insert(index, agreement),
        };
    }

    /// Sets the model's answer, and never touches a review.
    pub fn set_answer(&mut self, index: usize, answer: Answer) {
        self.labelled.insert(self.labelled.hasher().hash_one(&self.entries[index].record.text), index);
        self.entries[index].answer = Some(answer);
        self.changed(index);
    }

    /// The answer that this model has already given to the same text.
    pub fn known_answer(&self, index: usize, model: &str) -> Option<Answer> {
        let text = &self.entries[index].record.text;
        let twin = &self.entries[*self.labelled.get(&self.labelled.hasher().hash_one(text))?];
        twin.answer.clone().filter(|answer| twin.record.text == *text && *answer.model == *model)
    }

    pub fn correct(&mut self, index: usize, report: Report) {
        self.review(index, Some(Review { corrected: true, report: Rc::new(Labels::new(report)) }));
    }

    /// Accepts the model's answer, unless the report has been reviewed already.
    pub fn accept(&mut self, index: usize) {
        if let Entry { answer: Some(answer), review: None, .. } = &self.entries[index] {
            self.review(index, Some(Review { corrected: false, report: answer.report.clone() }));
        }
    }

    /// Sets or withdraws a review, as a step that can be undone.
    pub fn review(&mut self, index: usize, review: Option<Review>) {
        let step = self.swap((index, review));
        self.undo.push(step);
        self.redo.clear();
    }

    fn swap(&mut self, (index, review): Step) -> Step {
        let before = std::mem::replace(&mut self.entries[index].review, review);
        self.unexported.insert(index);
        self.changed(index);
        (index, before)
    }

    /// Undoes or redoes a step, and gives the report that it changed.
    pub fn travel(&mut self, back: bool) -> Option<usize> {
        let step = if back { self.undo.pop() } else { self.redo.pop() }?;
        let step = self.swap(step);
        Some(if back { self.redo.push_mut(step) } else { self.undo.push_mut(step) }.0)
    }

    pub fn can_travel(&self, back: bool) -> bool {
        !if back { &self.undo } else { &self.redo }.is_empty()
    }

    pub fn has_unexported_reviews(&self) -> bool {
        self.unexported.iter().any(|&index| self.entries[index].review.is_some())
    }

    pub fn agreement(&self) -> Agreement {
        self.agreements.values().copied().sum()
    }
}
