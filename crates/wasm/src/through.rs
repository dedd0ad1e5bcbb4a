//! Labelling with the encoder's layers lent by JavaScript, which is how the WebGPU module is reached.

use js_sys::{Float32Array, Function, Promise, Uint32Array};
use radlabel_model::Error;
use radlabel_model::matrix::Matrix;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::{Engine, to_json};

/// About twenty usual reports: enough to fill a GPU, and few enough that a slow one does not freeze the screen.
const DISPATCH_ROWS: usize = 1024;

async fn call(layers: &Function, rows: &[f32], lengths: &[usize]) -> Result<Vec<f32>, JsValue> {
    let lengths = Vec::from_iter(lengths.iter().map(|&length| length as u32));
    let answer = layers.call2(&JsValue::NULL, &Float32Array::from(rows), &Uint32Array::from(&lengths[..]))?;
    Ok(JsFuture::from(answer.dyn_into::<Promise>()?).await?.dyn_into::<Float32Array>()?.to_vec())
}

#[wasm_bindgen]
impl Engine {
    /// As `label`. `layers` takes embedded rows and the lengths of their windows, and promises the encoded rows.
    #[wasm_bindgen(js_name = labelThrough)]
    pub async fn label_through(
        &self,
        texts: Vec<String>,
        utf16: bool,
        layers: Function,
    ) -> Result<Vec<String>, JsError> {
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        let encode = async |rows: Matrix, lengths: &[usize]| match call(&layers, &rows.data, lengths).await {
            Ok(encoded) if encoded.len() == rows.data.len() => Ok(Matrix::new(rows.width, encoded)),
            _ => Err(Error::Backend("the GPU gave no answer".into())),
        };
        to_json(self.0.label_through(&texts, DISPATCH_ROWS, encode).await?, utf16)
    }
}
