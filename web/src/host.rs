//! What JavaScript lends the page. `web/js/main.ts` is the other side.

use std::cell::OnceCell;

use js_sys::{Array, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, Document, HtmlInputElement, Window};

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Host;
    #[wasm_bindgen(method, js_name = openModel)]
    pub fn open_model(this: &Host, source: &JsValue) -> Promise;
    #[wasm_bindgen(method, js_name = openFiles)]
    pub fn open_files(this: &Host) -> FilesThread;
    #[wasm_bindgen(method, getter)]
    pub fn store(this: &Host) -> Store;
    #[wasm_bindgen(method)]
    pub fn dropped(this: &Host, transfer: &DataTransfer) -> Promise;
    #[wasm_bindgen(method)]
    pub fn picked(this: &Host, input: &HtmlInputElement) -> JsValue;
    #[wasm_bindgen(method)]
    pub fn save(this: &Host, name: &str, content: &JsValue);
    #[wasm_bindgen(method)]
    fn pause(this: &Host, milliseconds: u32) -> Promise;

    pub type ModelHandle;
    #[wasm_bindgen(method, getter)]
    pub fn version(this: &ModelHandle) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn ontology(this: &ModelHandle) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn backend(this: &ModelHandle) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn workers(this: &ModelHandle) -> usize;
    #[wasm_bindgen(method)]
    pub fn label(this: &ModelHandle, texts: Array, batch: bool) -> Promise;
    #[wasm_bindgen(method)]
    pub fn close(this: &ModelHandle);

    pub type FilesThread;
    #[wasm_bindgen(method)]
    pub fn call(this: &FilesThread, method: &str, args: Array) -> Promise;
    #[wasm_bindgen(method)]
    pub fn close(this: &FilesThread);

    pub type Store;
    #[wasm_bindgen(method)]
    pub fn watch(this: &Store, on_change: &JsValue) -> Promise;
    #[wasm_bindgen(method)]
    pub fn enable(this: &Store) -> Promise;
    #[wasm_bindgen(method)]
    pub fn erase(this: &Store) -> Promise;
    #[wasm_bindgen(method)]
    pub fn keys(this: &Store, prefix: &str) -> Promise;
    #[wasm_bindgen(method)]
    pub fn get(this: &Store, key: &str) -> Promise;
    #[wasm_bindgen(method)]
    pub fn write(this: &Store, entries: Array) -> Promise;
}

thread_local! {
    static HOST: OnceCell<Host> = const { OnceCell::new() };
}

#[wasm_bindgen]
pub fn start(host: Host) {
    HOST.with(|cell| drop(cell.set(host)));
    let root = document().get_element_by_id("app").expect("index.html has the element");
    yew::Renderer::<crate::shell::App>::with_root(root).render();
}

pub fn host() -> Host {
    HOST.with(|cell| cell.get().cloned()).expect("the page has started")
}

pub fn window() -> Window {
    web_sys::window().expect("the page runs in a window")
}

pub fn document() -> Document {
    window().document().expect("a window has a document")
}

pub fn confirm(question: &str) -> bool {
    window().confirm_with_message(question).unwrap_or(false)
}

/// Waits for a promise. An error comes as its message, which is written for the user.
pub async fn settled(promise: Promise) -> Result<JsValue, String> {
    JsFuture::from(promise).await.map_err(|error| match error.dyn_into::<js_sys::Error>() {
        Ok(error) => error.message().into(),
        Err(_) => "Something went wrong in the browser.".to_owned(),
    })
}

/// Lets the browser draw and answer the user.
pub async fn pause(milliseconds: u32) {
    settled(host().pause(milliseconds)).await.ok();
}

pub fn strings(array: JsValue) -> Vec<String> {
    array.unchecked_into::<Array>().iter().filter_map(|item| item.as_string()).collect()
}
