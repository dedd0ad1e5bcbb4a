//! What is wrong with an input, and where.

use std::{fmt, io};

use radlabel_core::validate::Fault;
use serde::{Deserialize, Serialize};

use crate::limits::{MAX_NESTING, MAX_UNPACKING_RATIO};
use crate::{Cell, printable};

/// A file, and the line or spreadsheet row in it, counted from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: Option<u64>,
}

impl Place {
    pub fn new(file: &str, line: Option<u64>) -> Self {
        Self { file: file.to_owned(), line }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.file == "-" { "standard input" } else { &self.file })?;
        self.line.map_or(Ok(()), |line| write!(f, ", line {line}"))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("the text is not valid {0}; name its encoding with --encoding, such as windows-1252 or utf-16le")]
    Encoding(&'static str),
    #[error("{what} is larger than the limit of {} MB", limit / 1_000_000)]
    TooLarge { what: &'static str, limit: usize },
    #[error("it is nested deeper than the limit of {MAX_NESTING} levels")]
    TooDeep,
    #[error("it unpacks to more than the limit of {MAX_UNPACKING_RATIO} times its size")]
    Unpacking,
    /// The text or id column has to be chosen.
    #[error("{0}")]
    Columns(String),
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Labels(#[from] Fault),
    #[error("{0}")]
    Io(io::Error),
}

impl Problem {
    pub fn invalid(cause: impl Into<String>) -> Self {
        Self::Invalid(cause.into())
    }
}

impl From<io::Error> for Problem {
    /// Unwraps a problem that had to pass through [`io::Read`].
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}

impl From<serde_json::Error> for Problem {
    /// Keeps what was expected and drops what was found, which may be report text.
    fn from(error: serde_json::Error) -> Self {
        if error.is_io() {
            return io::Error::from(error).into();
        }
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Self::Invalid(match cause.rsplit_once(", expected ") {
            _ if error.is_eof() => "invalid JSON: it ends too soon".to_owned(),
            _ if error.is_syntax() => format!("invalid JSON: {cause} at column {}", error.column()),
            Some((_, expected)) => format!("a value is wrong: expected {expected}"),
            None => cause.to_owned(),
        })
    }
}

/// A record that could not be read, or a file that could not be read further.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    place: Place,
    problem: Problem,
    id: Option<Cell>,
}

impl Error {
    /// A fault of a whole file, or one that ends its reading.
    pub fn of_file(place: Place, problem: impl Into<Problem>) -> Self {
        Self(Box::new(Details { place, problem: problem.into(), id: None }))
    }

    /// A fault of one record. The id is empty where it could not be read.
    pub fn of_record(place: Place, id: Cell, problem: impl Into<Problem>) -> Self {
        Self(Box::new(Details { place, problem: problem.into(), id: Some(id) }))
    }

    pub fn place(&self) -> &Place {
        &self.0.place
    }

    pub fn problem(&self) -> &Problem {
        &self.0.problem
    }

    /// The id of the record that this error stands for, and so takes a row for. `None` for a fault of a whole file.
    pub fn id(&self) -> Option<&Cell> {
        self.0.id.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&printable(&format!("{}: {}", self.place(), self.problem())))
    }
}

impl std::error::Error for Error {}
