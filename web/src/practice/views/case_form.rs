//! One of a teacher's cases: its words, its images and its reference labels.

use std::rc::Rc;

use radlabel_core::{Ontology, Report};
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::opening;
use crate::components::{Chosen, Corrector, DropZone, FilePicker, OutOfScope, TextBox, action, choice};
use crate::context::{Model, use_notices};
use crate::host::confirm;
use crate::practice::cases::{Case, Difficulty, Image};

/// Applied to the case as it is by then, since images and labels arrive while the teacher types.
pub type Change = Box<dyn FnOnce(&mut Case)>;

#[derive(PartialEq, Properties)]
pub struct CaseFormProps {
    pub case: Case,
    pub model: Rc<Model>,
    pub ontology: Rc<Ontology>,
    pub on_change: Callback<Change>,
    pub on_remove: Callback<MouseEvent>,
}

pub fn line(label: &str, value: &str, on_input: Callback<String>) -> Html {
    let oninput = on_input.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value());
    html! { <label class="field">{ label }<input value={value.to_owned()} spellcheck="false" autocomplete="off" {oninput} /></label> }
}

fn setting<Value: 'static>(on_change: &Callback<Change>, set: fn(&mut Case, Value)) -> Callback<Value> {
    on_change.reform(move |value| -> Change { Box::new(move |case| set(case, value)) })
}

#[component]
pub fn CaseForm(CaseFormProps { case, model, ontology, on_change, on_remove }: &CaseFormProps) -> Html {
    let notices = use_notices();
    let text = |id: &'static str, label: &str, value: &str, set: fn(&mut Case, String)| {
        let on_input = setting(on_change, set).reform(|text: AttrValue| text.to_string());
        html! { <div class="field"><label for={id}>{ label }</label><TextBox {id} value={value.to_owned()} {on_input} /></div> }
    };
    let (add_image, tell) = (setting(on_change, |case, image| case.images.push(image)), notices.clone());
    let on_files = Callback::from(move |files: Vec<Chosen>| {
        let (add_image, notices) = (add_image.clone(), tell.clone());
        spawn_local(async move {
            for chosen in files {
                match opening::image(&chosen).await {
                    Ok(image) => add_image.emit(image),
                    Err(cause) => notices.error(format!("“{}” was not added. {cause}", chosen.path)),
                }
            }
        });
    });
    let remove_image =
        setting(on_change, |case, image: Image| case.images.retain(|other| !Rc::ptr_eq(&other.0, &image.0)));
    // The text may have changed while the model read it.
    let on_labels = setting(on_change, |case, report: Report| {
        if report.text == case.report.text {
            case.report = report;
        }
    });
    let label = action(&(model.clone(), case.report.text.clone(), on_labels.clone(), notices), |state| {
        let (model, text, on_labels, notices) = state.clone();
        spawn_local(async move {
            model.label(&text).await.map_or_else(|error| notices.error(error), |r| on_labels.emit(r))
        });
    });
    let set_text: fn(&mut Case, String) = |case, text| case.report = Report { text, ..Report::default() };
    let reword = action(&(setting(on_change, set_text), case.report.text.clone()), |(set_text, text)| {
        if confirm("To change the text drops its labels, and your corrections with them. Change it?") {
            set_text.emit(text.clone());
        }
    });
    let report = Rc::new(case.report.clone());
    html! {
        <>
            <section class="card case-form">
                <div class="card-head">
                    <h2>{ "What the learner sees" }</h2>
                    <button class="quiet danger" onclick={on_remove}>{ "Remove this case" }</button>
                </div>
                <DropZone class="card-body stack" on_files={&on_files}>
                    <div class="row">
                        <div class="grow">{ line("Title", &case.title, setting(on_change, |case, title| case.title = title)) }</div>
                        { choice("Difficulty", &Difficulty::TITLES, &case.difficulty, setting(on_change, |case, level| case.difficulty = level)) }
                    </div>
                    { text("case-history", "History", &case.history, |case, text| case.history = text) }
                    { text("case-description", "Description, if there is no image", &case.description, |case, text| case.description = text) }
                    <div class="row thumbnails">
                        for (index, image) in case.images.iter().enumerate() {
                            <div class="stack">
                                <img src={image.0.clone()} alt={format!("Image {}", index + 1)} />
                                <button class="quiet danger" onclick={action(&(remove_image.clone(), image.clone()), |(remove, image)| remove.emit(image.clone()))}>{ format!("Remove image {}", index + 1) }</button>
                            </div>
                        }
                        <FilePicker label="Add images…" accept="image/png,image/jpeg" multiple=true {on_files} />
                    </div>
                </DropZone>
            </section>
            <section class="card case-form">
                <div class="card-head">
                    <h2>{ "What they are marked against" }</h2>
                    if report.segments.is_some() {
                        <button class="quiet" onclick={reword}>{ "Change the text" }</button>
                    }
                </div>
                if report.segments.is_some() {
                    <p class="instruction muted">{ "Check every label: answers are marked against these." }</p>
                    <OutOfScope report={&report} />
                    <Corrector report={&report} {ontology} on_change={on_labels} />
                }
                <div class="card-body stack">
                    if report.segments.is_none() {
                        { text("case-report", "Reference report", &report.text, set_text) }
                        <p><button disabled={report.text.trim().is_empty()} onclick={label}>{ "Label the report" }</button></p>
                    }
                    { text("case-teaching", "Teaching point", &case.teaching_point, |case, text| case.teaching_point = text) }
                </div>
            </section>
        </>
    }
}
