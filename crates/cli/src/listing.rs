//! Headed tables and lists for standard output.

use std::io::{self, Write};

use anyhow::Result;
use radlabel_formats::printable;

#[derive(Default)]
pub struct Listing(Vec<String>);

impl Listing {
    pub fn paragraph(&mut self, text: impl Into<String>) {
        self.0.push(text.into());
    }

    /// Adds nothing if there are no lines.
    pub fn list(&mut self, heading: &str, lines: impl IntoIterator<Item = String>) {
        let lines: Vec<_> = lines.into_iter().collect();
        if !lines.is_empty() {
            self.0.push(format!("{heading}\n  {}", lines.join("\n").replace('\n', "\n  ")));
        }
    }

    /// Each row is a name and its figures. Adds nothing if there are no rows.
    pub fn table(&mut self, header: &[&str], rows: impl IntoIterator<Item = (impl ToString, Vec<String>)>) {
        let named = rows.into_iter().map(|(name, cells)| [vec![format!("  {}", name.to_string())], cells].concat());
        let rows: Vec<Vec<_>> =
            std::iter::once(header.iter().map(|&cell| cell.to_owned()).collect()).chain(named).collect();
        let width = |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max();
        let widths: Vec<_> = (0..).map_while(width).collect();
        let line = |row: &Vec<String>| {
            let figures = row.iter().zip(&widths).skip(1).map(|(cell, &width)| format!("  {cell:>width$}"));
            format!("{:1$}{2}", row[0], widths[0], figures.collect::<String>()).trim_end().to_owned()
        };
        if rows.len() > 1 {
            self.0.push(rows.iter().map(line).collect::<Vec<_>>().join("\n"));
        }
    }

    /// A table of names and counts.
    pub fn counts<'a>(&mut self, header: [&str; 2], rows: impl IntoIterator<Item = (impl ToString, &'a usize)>) {
        self.table(&header, rows.into_iter().map(|(name, count)| (name, vec![count.to_string()])));
    }

    pub fn text(&self) -> String {
        self.0.join("\n\n")
    }

    pub fn print(&self) -> Result<()> {
        print(&self.text())
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(&serde_json::to_string_pretty(value)?)
}

fn print(text: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", printable(text))?)
}

/// A report's text on one line.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
