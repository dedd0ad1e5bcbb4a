//! Reads radiology reports as hospitals export them, and writes their labels.
//!
//! All but [`disk`] works over [`std::io::Read`] and [`std::io::Write`], so that the command line and the page
//! share it. No error quotes report text.
//!
//! ```
//! use radlabel_core::{Ontology, Report};
//! use radlabel_formats::{OutputFormat, ReadOptions, WriteOptions, Writer, read};
//!
//! let export = "Accession;Ward;Report\r\n007;ICU;Clear lungs.\r\n";
//! let mut writer = Writer::new(Vec::new(), OutputFormat::Jsonl, WriteOptions::new(Ontology::chest()))?;
//! for record in read("export.csv", export.as_bytes(), &ReadOptions::default())? {
//!     match record {
//!         Ok(record) => writer.write(&record, &Report::default())?, // the model's answer goes here
//!         Err(error) => writer.write_error(&error)?,
//!     }
//! }
//! assert!(writer.finish()?.starts_with(br#"{"id":"007","text":"Clear lungs.","#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod brat;
#[cfg(not(target_arch = "wasm32"))]
pub mod disk;
mod error;
mod labelled;
pub mod limits;
mod read;
mod record;
mod write;

pub use error::{Error, Place, Problem};
pub use labelled::FORMAT_VERSION;
pub use read::{InputFormat, Preview, ReadOptions, Records, is_dicom, preview, read};
pub use record::{Cell, Record};
pub use write::{Grid, OutputFormat, Rows, WriteOptions, Writer, printable};
