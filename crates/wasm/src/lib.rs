//! The labeller for JavaScript. `js/` holds the package that runs it in workers.

#![cfg(target_arch = "wasm32")]

mod comparing;

mod through;

use radlabel_core::{Ontology, Report};
use radlabel_model::Labeller;
use serde::Serialize;
use wasm_bindgen::prelude::*;

/// Makes later engines faster. It must not be called in the copy of this module that build.sh strips of relaxed SIMD.
#[wasm_bindgen(js_name = useRelaxedSimd)]
pub fn use_relaxed_simd() {
    radlabel_model::kernels::use_relaxed_simd();
}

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
        to_json(self.0.label_batch(&texts)?, utf16)
    }
}

fn to_json(reports: Vec<Report>, utf16: bool) -> Result<Vec<String>, JsError> {
    let reports = reports.into_iter().map(|report| match utf16 {
        true => serde_json::to_string(&report.into_utf16()),
        false => serde_json::to_string(&report),
    });
    Ok(reports.collect::<Result<_, _>>()?)
}
