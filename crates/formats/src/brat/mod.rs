//! brat's standoff format: a `.txt` file, and an `.ann` file of spans in it.
//!
//! An entity is one span. A segment is one span for each of its findings and notes, all with the same offsets, and
//! the attributes `Status`, `Side`, `Size` and `Change`.

mod ann;
mod prepare;
mod read;
mod write;

pub use prepare::Preparation;
pub use read::read;
pub(crate) use write::Archive;
pub use write::{CONFIGURATION_FILE, Pairs, annotations, configuration};

/// The type of a segment that has no finding and no note.
const BARE_SEGMENT: &str = "Segment";
const STATUS: &str = "Status";

/// The name of a side, size or change attribute.
fn attribute_name(kind: radlabel_core::Attribute) -> String {
    let (first, rest) = kind.name().split_at(1);
    first.to_uppercase() + rest
}
