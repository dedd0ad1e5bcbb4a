//! `--by`: a column of either report, or the month of a date in it.

use anyhow::{Context, Result, ensure};
use radlabel_core::compare::pairing::month;

use crate::partners::Entry;

pub struct Grouping<'a> {
    /// As the user gave it.
    pub name: &'a str,
    column: String,
    is_monthly: bool,
}

impl<'a> Grouping<'a> {
    pub fn new(name: &'a str, sets: &[Vec<Entry>]) -> Result<Self> {
        let wanted = name.strip_suffix(":month").unwrap_or(name);
        let mut columns = sets.iter().flatten().flat_map(|(record, _)| &record.columns).map(|(name, _)| name);
        let column = columns.find(|column| column.eq_ignore_ascii_case(wanted));
        let column = column.with_context(|| format!("--by: there is no column `{wanted}`"))?.clone();
        let grouping = Self { name, column, is_monthly: wanted != name };
        for set in sets.iter().filter(|_| grouping.is_monthly) {
            let is_dated = grouping.cell(set).is_none_or(|date| month(date).is_some());
            ensure!(is_dated, "{}: `{wanted}` does not start with a year and month, as 2026-03 does", set[0].0.place);
        }
        Ok(grouping)
    }

    /// The draft's, or else the final report's.
    fn cell<'s>(&self, set: &'s [Entry]) -> Option<&'s str> {
        let mut cells = set.iter().filter_map(|(record, _)| Some(record.column(&self.column)?.as_str()));
        cells.find(|cell| !cell.trim().is_empty())
    }

    pub fn value<'s>(&self, set: &'s [Entry]) -> &'s str {
        self.cell(set).and_then(|cell| if self.is_monthly { month(cell) } else { Some(cell) }).unwrap_or_default()
    }
}
