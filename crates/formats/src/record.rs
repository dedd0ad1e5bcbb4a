//! One report as it came in.

use serde::{Deserialize, Serialize};

use crate::Place;

/// A value as it was written.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Cell {
    Text(String),
    /// The JSON source, on one line, of anything but a string. So `1.50` goes out as `1.50`.
    Json(String),
}

impl Cell {
    pub fn json(value: &impl Serialize) -> serde_json::Result<Self> {
        Self::from_source(&serde_json::to_string(value)?)
    }

    pub(crate) fn from_source(source: &str) -> serde_json::Result<Self> {
        if source.starts_with('"') {
            return serde_json::from_str(source).map(Self::Text);
        }
        // JSON has line breaks only between tokens.
        Ok(Self::Json(source.split(['\r', '\n']).map(str::trim).collect()))
    }

    /// The value as a table shows it, where `null` is empty.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Json(source) if source == "null" => "",
            Self::Text(text) | Self::Json(text) => text,
        }
    }

    /// Whether this is a JSON array or object.
    pub(crate) fn is_nested(&self) -> bool {
        matches!(self, Self::Json(source) if source.starts_with(['[', '{']))
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.as_str().trim().is_empty()
    }
}

impl Default for Cell {
    fn default() -> Self {
        Self::Text(String::new())
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// The id as written. Without one it is the name of a file that holds one report, or else the record's number.
    pub id: Cell,
    pub text: String,
    /// The input's other columns or fields, in order. Labels that came with it are among them: see [`Self::labelled`].
    pub columns: Vec<(String, Cell)>,
    pub place: Place,
}

impl Record {
    pub fn new(id: impl Into<Cell>, text: impl Into<String>) -> Self {
        Self { id: id.into(), text: text.into(), ..Self::default() }
    }

    /// About how many bytes it takes in memory.
    pub fn size(&self) -> usize {
        let column = |(name, cell): &(String, Cell)| size_of::<(String, Cell)>() + name.len() + cell.as_str().len();
        self.id.as_str().len() + self.text.len() + self.columns.iter().map(column).sum::<usize>()
    }

    pub fn column(&self, name: &str) -> Option<&Cell> {
        self.columns.iter().find(|(other, _)| other == name).map(|(_, cell)| cell)
    }

    /// Replaces a column, or adds it at the end.
    pub fn set_column(&mut self, name: &str, cell: impl Into<Cell>) {
        match self.columns.iter_mut().find(|(other, _)| other == name) {
            Some(column) => column.1 = cell.into(),
            None => self.columns.push((name.to_owned(), cell.into())),
        }
    }
}
