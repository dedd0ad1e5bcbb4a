//! The archive as it is kept on the device: in pages, so that a correction rewrites only a small part.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Archive, Entry};

/// How many entries are read, stored or exported in one go.
pub const PAGE_ENTRIES: usize = 200;
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Page<Entries> {
    version: u32,
    entries: Entries,
}

#[derive(Default)]
pub struct Pages {
    pages: Vec<(String, Range<usize>)>,
    /// Those that differ from what is stored.
    pub unsaved: BTreeSet<usize>,
}

impl Pages {
    pub(super) fn push(&mut self, key: String, entries: Range<usize>) {
        self.pages.push((key, entries));
    }

    pub(super) fn touch(&mut self, entry: usize) {
        self.unsaved.insert(self.pages.partition_point(|(_, entries)| entries.end <= entry));
    }

    pub fn touch_all(&mut self) {
        self.unsaved = (0..self.pages.len()).collect();
    }

    pub fn has(&self, key: &str) -> bool {
        self.pages.iter().any(|(other, _)| other == key)
    }
}

impl Archive {
    /// A page's key, and what to store under it.
    pub fn stored_page(&self, page: usize) -> (String, String) {
        let (key, entries) = &self.pages.pages[page];
        let page = Page { version: VERSION, entries: &self.entries[entries.clone()] };
        (key.clone(), serde_json::to_string(&page).expect("entries are plain data"))
    }

    pub fn restore_page(&mut self, key: String, stored: &str) -> Result<(), &'static str> {
        let damaged = |_| "A part of the kept work is damaged, and was left out.";
        let page: Page<&serde_json::value::RawValue> = serde_json::from_str(stored).map_err(damaged)?;
        if page.version > VERSION {
            return Err("A newer radlabel has kept work here. Open that version to go on with it.");
        }
        let entries: Vec<Entry> = serde_json::from_str(page.entries.get()).map_err(damaged)?;
        let first = self.entries.len();
        self.add(key, entries).or(Err("The kept work does not fit beside the reports that are open."))?;
        self.pages.unsaved.remove(&(self.pages.pages.len() - 1));
        // Should the user erase what is kept, these would be nowhere else.
        self.unexported.extend((first..self.entries.len()).filter(|&index| self.entries[index].review.is_some()));
        Ok(())
    }
}
