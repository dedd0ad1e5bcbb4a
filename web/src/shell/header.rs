//! The bar at the top.

use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::View;
use super::help::Help;
use crate::components::{Chosen, Dialog, FilePicker, action, choice};
use crate::context::{Source, use_models, use_notices};
use crate::host::document;

/// The shipped models are about 8 MB, and BERT-base would be 110 MB. Every worker holds a copy.
const MAX_MODEL_BYTES: f64 = 500e6;

#[derive(PartialEq, Properties)]
pub(super) struct HeaderProps {
    pub current: View,
    pub on_view: Callback<View>,
}

#[component]
pub(super) fn Header(HeaderProps { current, on_view }: &HeaderProps) -> Html {
    let help = use_state_eq(|| false);
    let (at, count) = (View::ALL.iter().position(|view| view == current).unwrap_or(0), View::ALL.len());
    let show = on_view.clone();
    let onkeydown = move |event: KeyboardEvent| {
        let view = match event.key().as_str() {
            "ArrowRight" => View::ALL[(at + 1) % count],
            "ArrowLeft" => View::ALL[(at + count - 1) % count],
            _ => return,
        };
        show.emit(view);
        if let Some(tab) = document().get_element_by_id(&format!("tab-{view:?}")) {
            tab.unchecked_into::<HtmlElement>().focus().ok();
        }
    };
    let close_help = use_memo((), |()| action(&help.setter(), |help| help.set(false)));
    html! {
        <header class="top">
            <span class="brand">{ "radlabel" }</span>
            <div role="tablist" aria-label="Views" {onkeydown}>
                for &view in View::ALL {
                    <button
                        id={format!("tab-{view:?}")}
                        role="tab"
                        aria-selected={(view == *current).to_string()}
                        aria-controls={format!("view-{view:?}")}
                        tabindex={if view == *current { "0" } else { "-1" }}
                        onclick={on_view.reform(move |_| view)}
                    >
                        { format!("{view:?}") }
                    </button>
                }
            </div>
            <div class="row settings">
                <ModelChoice />
                <ThemeButton />
                <button class="quiet" onclick={action(&help, |help| help.set(true))}>{ "Help" }</button>
            </div>
            if *help {
                <Dialog title="Help" on_close={(*close_help).clone()}><Help /></Dialog>
            }
        </header>
    }
}

#[component]
fn ModelChoice() -> Html {
    let (models, notices) = (use_models(), use_notices());
    let chosen = models.loading.clone().or(models.current().map(|model| model.source.clone())).unwrap_or(Source::Chest);
    let mut sources = vec![Source::Chest, Source::Spanish];
    for source in models.open.iter().map(|model| &model.source).chain([&chosen]) {
        if !sources.contains(source) {
            sources.push(source.clone());
        }
    }
    let options: Vec<_> = sources.iter().map(|source| (source.clone(), source.title())).collect();
    let list = choice("Model", &options, &chosen, models.choose.clone());
    let on_files = move |mut files: Vec<Chosen>| match files.remove(0) {
        Chosen { file: Ok(file), .. } if file.size() <= MAX_MODEL_BYTES => models.choose.emit(Source::File(file)),
        Chosen { path, .. } => {
            notices.error(format!("“{path}” is over 500 MB, the largest model that the page opens."))
        }
    };
    html! {
        <>
            { list }
            <FilePicker label="Open model…" class="quiet" accept=".gguf" {on_files} />
        </>
    }
}

/// The theme follows the system's until the user changes it. The change is not stored.
#[component]
fn ThemeButton() -> Html {
    let toggle = |_| document().document_element().and_then(|root| root.toggle_attribute("data-other-theme").ok());
    html! {
        <button class="quiet theme" title="Light or dark" onclick={move |event| _ = toggle(event)}>{ "Theme" }</button>
    }
}
