//! Case files, progress files and images from the user's disk.

use js_sys::{Object, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::Blob;
use yew::prelude::*;

use crate::components::Chosen;
use crate::context::Notices;
use crate::host::settled;
use crate::practice::cases::{Image, MAX_FILE_BYTES, MAX_IMAGE_BYTES};
use crate::stored::Stored;

/// Radiographs have up to about 18 million. Browsers refuse a canvas not much beyond this.
const MAX_PIXELS: f64 = 60e6;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = createImageBitmap)]
    fn decode(image: &Blob) -> Promise;

    type ImageBitmap;
    #[wasm_bindgen(method, getter)]
    fn width(this: &ImageBitmap) -> f64;
    #[wasm_bindgen(method, getter)]
    fn height(this: &ImageBitmap) -> f64;

    type OffscreenCanvas;
    #[wasm_bindgen(constructor)]
    fn new(width: f64, height: f64) -> OffscreenCanvas;
    #[wasm_bindgen(method, js_name = getContext)]
    fn context(this: &OffscreenCanvas, kind: &str) -> Context;
    #[wasm_bindgen(method, js_name = convertToBlob)]
    fn encode(this: &OffscreenCanvas, options: &Object) -> Promise;

    type Context;
    #[wasm_bindgen(method, structural, js_name = drawImage)]
    fn draw(this: &Context, image: &ImageBitmap, x: f64, y: f64);
}

async fn bytes(chosen: &Chosen, limit: usize) -> Result<Vec<u8>, String> {
    if chosen.file.clone()?.size() > limit as f64 {
        return Err(format!("It is over the limit of {} MB.", limit / 1_000_000));
    }
    chosen.bytes().await
}

/// A callback for a file picker, which reads the file and tells the user if that, or `take`, fails.
pub fn stored<Value: Stored>(
    notices: Notices,
    take: impl Fn(Value) -> Result<(), String> + Clone + 'static,
) -> Callback<Vec<Chosen>> {
    Callback::from(move |mut files: Vec<Chosen>| {
        let (chosen, notices, take) = (files.remove(0), notices.clone(), take.clone());
        spawn_local(async move {
            if let Err(cause) =
                bytes(&chosen, MAX_FILE_BYTES).await.and_then(|bytes| Value::read(&bytes)).and_then(take)
            {
                notices.error(format!("“{}” was not opened. {cause}", chosen.path));
            }
        });
    })
}

/// The image's pixels alone. It is drawn and encoded anew, as its metadata may name the patient.
pub async fn image(chosen: &Chosen) -> Result<Image, String> {
    let media_type = Image::media_type(&bytes(chosen, MAX_IMAGE_BYTES).await?).ok_or("It is no PNG or JPEG image.")?;
    let bitmap = settled(decode(&chosen.file.clone()?.into())).await.map_err(|_| "The image is damaged.")?;
    let bitmap: ImageBitmap = bitmap.unchecked_into();
    if bitmap.width() * bitmap.height() > MAX_PIXELS {
        return Err(format!("It has over {} million pixels.", MAX_PIXELS / 1e6));
    }
    let (canvas, options) = (OffscreenCanvas::new(bitmap.width(), bitmap.height()), Object::new());
    canvas.context("2d").draw(&bitmap, 0.0, 0.0);
    for (name, value) in [("type", JsValue::from(media_type)), ("quality", 0.95.into())] {
        Reflect::set(&options, &name.into(), &value).ok();
    }
    let encoded: Blob = settled(canvas.encode(&options)).await?.unchecked_into();
    let bytes = Uint8Array::new(&settled(encoded.array_buffer()).await?).to_vec();
    Image::new(&bytes).ok_or_else(|| "The browser could not store the image.".to_owned())
}
