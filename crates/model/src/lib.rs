//! Text in, labels out. The weights are part of the library, so nothing is downloaded and no report leaves the process.
//!
//! ```
//! use radlabel_core::Status;
//! use radlabel_model::Labeller;
//!
//! let labeller = Labeller::chest()?;
//! let report = labeller.label("Small left effusion. No pneumothorax.")?;
//! for segment in report.segments() {
//!     println!("{} {:?}", segment.text, segment.labels);
//! }
//! assert_eq!(report.status("pleural_effusion"), Some(Status::Present));
//! assert_eq!(report.status("pneumothorax"), Some(Status::Absent));
//! # Ok::<(), radlabel_model::Error>(())
//! ```

pub mod backend;
pub mod batch;
pub mod card;
pub mod classify;
pub mod columns;
pub mod file;
pub mod int8;
pub mod kernels;
mod labeller;
pub mod matrix;
pub mod network;
pub mod quantise;
pub mod tokenise;

pub use card::Card;
pub use labeller::Labeller;
use radlabel_core::report::MAX_REPORT_BYTES;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("this is not a radlabel model file")]
    NotAModel,
    #[error("the model file is damaged: {0}")]
    Damaged(String),
    #[error("the model file has format {0}, and this radlabel reads up to {max}: upgrade radlabel", max = file::FORMAT)]
    Newer(u32),
    #[error("this is a pre-trained encoder, which gives no labels yet: pass it to `radlabel train --from`")]
    EncoderOnly,
    #[error("this network cannot be built: {0}")]
    Architecture(&'static str),
    #[error("the report has {0} bytes, and the limit is {MAX_REPORT_BYTES}")]
    TooLong(usize),
    #[error("the model's tokeniser cannot read this text")]
    Tokenise,
    #[error("{0}")]
    Backend(String),
}

impl From<candle_core::Error> for Error {
    fn from(error: candle_core::Error) -> Self {
        Self::Backend(error.to_string())
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// The model file that is built in under this name: `chest` or `es-entities`.
pub fn shipped(name: &str) -> Option<&'static [u8]> {
    match name {
        #[cfg(feature = "chest")]
        "chest" => Some(radlabel_chest::MODEL),
        #[cfg(feature = "es-entities")]
        "es-entities" => Some(radlabel_es_entities::MODEL),
        _ => None,
    }
}
