//! Trains radlabel's models on candle: from a pretrained encoder and labelled reports to one quantised model file.

mod augment;
mod backend;
mod calibrate;
mod checkpoint;
pub mod config;
pub mod corpus;
pub mod experiments;
mod joint;
mod optimiser;
pub mod pretrain;
mod run;
mod start;
mod weights;

pub use candle_core::Device;
pub use config::Config;
pub use joint::{Outcome, Scores, train};
pub use run::{Event, Run};
