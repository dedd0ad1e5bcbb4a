//! What is said on standard error.

use std::fmt::Display;
use std::io::{self, Write};

use radlabel_formats::printable;

/// Says one thing, with nothing in it that a terminal would obey. A closed standard error stops no work.
pub fn say(message: impl Display) {
    _ = io::stderr().write_all(format!("radlabel: {}\n", printable(&message.to_string())).as_bytes());
}

/// "1 report", "2 reports".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
