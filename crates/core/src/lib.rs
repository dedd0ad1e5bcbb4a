//! The field of radlabel, with no tensors and no I/O: reports, their segments and findings, and measures over them.

pub mod align;
pub mod chexpert;
pub mod compare;
pub mod corpus;
pub mod crf;
pub mod edit;
pub mod markup;
pub mod metrics;
pub mod ontology;
pub mod report;
pub mod sections;
pub mod sentences;
pub mod span;
pub mod tags;
pub mod validate;
pub mod words;

pub use ontology::{Ontology, Urgency};
pub use report::{Attribute, Change, Entity, Finding, Report, Segment, Side, Size, Status};
pub use span::{Offsets, Span};
