//! How large an input may be. Each limit is far above real use, and keeps a damaged file from taking all memory.

pub use radlabel_core::report::MAX_REPORT_BYTES;

/// One line of JSONL, row of CSV or HL7 message, with all its other fields.
pub const MAX_RECORD_BYTES: usize = 64_000_000;

/// A file that is read whole: XLSX, XML, DICOM, or one JSON object such as a FHIR Bundle.
pub const MAX_DOCUMENT_BYTES: usize = 256_000_000;

/// The columns of a table, which is as many as Excel has.
pub const MAX_COLUMNS: usize = 16_384;

/// The levels of JSON, XML or DICOM content.
pub const MAX_NESTING: usize = 100;

/// All parts of an XLSX file, unpacked.
pub const MAX_XLSX_UNPACKED_BYTES: u64 = 2_000_000_000;

/// How many times its packed size a gzip or XLSX file may unpack to, beyond [`FREELY_UNPACKED_BYTES`].
/// Reports pack to about a tenth.
pub const MAX_UNPACKING_RATIO: u64 = 400;
pub const FREELY_UNPACKED_BYTES: u64 = 64_000_000;

pub(crate) fn unpacks_too_far(packed: u64, unpacked: u64) -> bool {
    unpacked > FREELY_UNPACKED_BYTES.max(packed.saturating_mul(MAX_UNPACKING_RATIO))
}
