//! The parts that several views share.

mod chip;
mod controls;
mod corrector;
mod files;
mod highlighted;
mod segment_editor;
mod selection;
mod summary;

pub use chip::{FindingChip, entity_class, segment_chips};
pub use controls::{Dialog, Select, TextBox, action, choice, reveal, typed_in_field};
pub use corrector::Corrector;
pub use files::{Chosen, DropZone, FilePicker, download};
pub use highlighted::Highlighted;
pub use segment_editor::SegmentEditor;
pub use summary::{OutOfScope, Summary};
