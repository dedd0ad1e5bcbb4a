//! Files from and to the user's disk.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{File, HtmlElement};
use yew::prelude::*;

use super::action;
use crate::host::{host, settled};

/// A file that the user picked or dropped.
#[derive(Clone, PartialEq)]
pub struct Chosen {
    /// Its name, after the folders below the one that was chosen.
    pub path: String,
    pub file: Result<File, String>,
}

impl Chosen {
    pub async fn bytes(&self) -> Result<Vec<u8>, String> {
        Ok(Uint8Array::new(&settled(self.file.clone()?.array_buffer()).await?).to_vec())
    }

    fn list(pairs: JsValue) -> Vec<Self> {
        let chosen = |pair: JsValue| {
            let pair: Array = pair.unchecked_into();
            let file = pair.get(1).dyn_into().map_err(|error| error.unchecked_into::<js_sys::Error>().message().into());
            Self { path: pair.get(0).as_string().unwrap_or_default(), file }
        };
        let mut files: Vec<Self> = pairs.unchecked_into::<Array>().iter().map(chosen).collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files
    }
}

/// Saves bytes as a file in the user's downloads.
pub fn download(name: &str, bytes: &[u8]) {
    host().save(name, &Uint8Array::from(bytes));
}

#[derive(PartialEq, Properties)]
pub struct FilePickerProps {
    pub label: AttrValue,
    /// Never called with no file.
    pub on_files: Callback<Vec<Chosen>>,
    #[prop_or_default]
    pub accept: Option<AttrValue>,
    #[prop_or_default]
    pub multiple: bool,
    #[prop_or_default]
    pub folder: bool,
    #[prop_or_default]
    pub class: Classes,
}

/// A button that opens the browser's choice of files.
#[component]
pub fn FilePicker(props: &FilePickerProps) -> Html {
    let (input, on_files) = (use_node_ref(), props.on_files.clone());
    let open = action(&input, |input| input.cast::<HtmlElement>().into_iter().for_each(|input| input.click()));
    let onchange = move |event: Event| {
        let files = Chosen::list(host().picked(&event.target_unchecked_into()));
        if !files.is_empty() {
            on_files.emit(files);
        }
    };
    html! {
        <>
            <button type="button" class={props.class.clone()} onclick={open}>{ &props.label }</button>
            <input
                ref={input}
                type="file"
                hidden=true
                accept={props.accept.clone()}
                multiple={props.multiple}
                webkitdirectory={props.folder}
                {onchange}
            />
        </>
    }
}

#[derive(PartialEq, Properties)]
pub struct DropZoneProps {
    pub on_files: Callback<Vec<Chosen>>,
    #[prop_or_default]
    pub class: Classes,
    pub children: Html,
}

/// Takes files and folders that are dropped anywhere on its children.
#[component]
pub fn DropZone(props: &DropZoneProps) -> Html {
    let over = use_state_eq(|| false);
    let (setter, on_files) = (over.setter(), props.on_files.clone());
    let ondrop = move |event: DragEvent| {
        setter.set(false);
        let Some(transfer) = event.data_transfer() else { return };
        let (dropped, on_files) = (host().dropped(&transfer), on_files.clone());
        spawn_local(async move {
            if let Some(files) = settled(dropped).await.ok().map(Chosen::list).filter(|files| !files.is_empty()) {
                on_files.emit(files);
            }
        });
    };
    html! {
        <div
            class={classes!("drop-zone", props.class.clone(), over.then_some("over"))}
            ondragover={action(&over, |over| over.set(true))}
            ondragleave={action(&over, |over| over.set(false))}
            {ondrop}
        >
            { props.children.clone() }
        </div>
    }
}
