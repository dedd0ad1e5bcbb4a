//! Files into entries and entries into files. [`jobs`] runs in a worker, and the page talks to it in these messages.

mod jobs;

use js_sys::Array;
use radlabel_core::Ontology;
use radlabel_formats::{OutputFormat, ReadOptions, Rows};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

use crate::archive::Entry;
use crate::host::{FilesThread, host, settled};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub path: String,
    pub options: ReadOptions,
}

/// The start of a file, as it would be read.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Glimpse {
    /// Anything but a table is shown as a table of ids and texts, whose columns cannot be chosen.
    pub table: radlabel_formats::Preview,
    pub is_table: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ImportPlan {
    pub inputs: Vec<Input>,
    pub ontology: Ontology,
}

#[derive(Default, Serialize, Deserialize)]
pub struct ImportedPage {
    pub entries: Vec<Entry>,
    pub problems: Vec<String>,
    pub is_last: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ExportPlan {
    pub format: OutputFormat,
    pub rows: Rows,
    pub ontology: Ontology,
    pub model: String,
    pub columns: Vec<String>,
}

/// A worker for one job, which ends when this is dropped.
pub struct Worker(FilesThread);

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Worker {
    pub fn start() -> Self {
        Self(host().open_files())
    }

    /// Fails the call that is under way, and all later ones.
    pub fn stop(&self) {
        self.0.close();
    }

    /// Calls a function of `web/js/files-worker.ts`.
    pub async fn call(&self, method: &str, args: &[JsValue]) -> Result<JsValue, String> {
        settled(self.0.call(method, Array::from_iter(args))).await
    }

    /// The same, for a function that answers in JSON.
    pub async fn ask<Reply: DeserializeOwned>(&self, method: &str, args: &[JsValue]) -> Result<Reply, String> {
        let reply = self.call(method, args).await?.as_string().unwrap_or_default();
        serde_json::from_str(&reply).map_err(|_| "The worker's answer could not be read.".to_owned())
    }
}

pub fn message(value: &impl Serialize) -> JsValue {
    serde_json::to_string(value).expect("messages are plain data").into()
}
