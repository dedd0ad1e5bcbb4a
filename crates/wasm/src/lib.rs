//! The labeller for JavaScript. `js/` holds the package that runs it in workers.

#![cfg(target_arch = "wasm32")]

use radlabel_core::Ontology;
use radlabel_model::Labeller;
use serde::Serialize;
use wasm_bindgen::prelude::*;

/// One model, on the CPU.
#[wasm_bindgen]
pub struct Engine(Labeller);

#[derive(Serialize)]
struct Description<'a> {
    version: &'a str,
    ontology: &'a Ontology,
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new(weights: &[u8]) -> Result<Self, JsError> {
        Ok(Self(Labeller::from_bytes(weights)?))
    }

    pub fn describe(&self) -> Result<JsValue, JsError> {
        let description = Description { version: self.0.version(), ontology: self.0.ontology() };
        Ok(description.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
    }

    /// Gives each report as JSON, which leaves a worker faster than a tree of objects does.
    /// Offsets count UTF-16 units if `utf16` is set, and code points if not.
    pub fn label(&self, texts: Vec<String>, utf16: bool) -> Result<Vec<String>, JsError> {
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        let reports = self.0.label_batch(&texts)?.into_iter().map(|report| match utf16 {
            true => serde_json::to_string(&report.into_utf16()),
            false => serde_json::to_string(&report),
        });
        Ok(reports.collect::<Result<_, _>>()?)
    }
}
