//! The first view: type or paste one report, and see it labelled.

use std::rc::Rc;

use radlabel_core::Report;
use yew::prelude::*;

use crate::components::{Highlighted, OutOfScope, Summary, TextBox, action, reveal};
use crate::context::{use_labelled, use_models};
use crate::host::document;

/// Each sample's title and text.
pub fn samples(entities: bool) -> impl Iterator<Item = (&'static str, &'static str)> {
    let file = match entities {
        true => include_str!("../../static/samples/es-entities.txt"),
        false => include_str!("../../static/samples/chest.txt"),
    };
    file.split("### ").filter_map(|sample| sample.trim_end().split_once('\n'))
}

#[derive(PartialEq, Properties)]
pub struct LabelViewProps {
    pub on_correct: Callback<Rc<Report>>,
}

#[component]
pub fn LabelView(props: &LabelViewProps) -> Html {
    let (models, text, lit) = (use_models(), use_state_eq(AttrValue::default), use_state_eq(Vec::new));
    let labelled = use_labelled(models.current(), (*text).clone());
    let entities = models.current().is_some_and(|model| model.ontology.tags_entities());
    let (set_text, set_lit) = (text.setter(), lit.setter());
    let on_input = Callback::from(move |text| {
        set_text.set(text);
        set_lit.set(Vec::new());
    });
    let set_lit = lit.setter();
    let on_point = Callback::from(move |indices| set_lit.set(indices));
    let on_pick = on_point.reform(|indices: Vec<usize>| {
        let first = format!("#labelled mark[data-index='{}']", indices.first().unwrap_or(&0));
        document().query_selector(&first).ok().flatten().inspect(reveal);
        indices
    });
    let waiting = |message: &str| html! { <p class="empty">{ message }</p> };
    let (mut summary, mut correct) =
        (waiting("What is found is listed here. Point at a line to see its evidence."), None);
    let behind = models.loading.is_some() || matches!(&labelled, Some(Ok((report, _))) if *report.text != **text);
    let marked = match labelled {
        _ if text.trim().is_empty() => waiting("Type or paste a report, or try a sample. It is labelled as you type."),
        None if models.loading.is_some() || models.current().is_some() => waiting("Loading the model…"),
        None => waiting("No model is open. Reload the page, or choose a model above."),
        Some(Err(error)) => html! { <p class="problem" role="alert">{ error }</p> },
        Some(Ok((report, ontology))) => {
            summary = html! { <Summary report={&report} ontology={&ontology} {on_point} {on_pick} /> };
            let shown = report.clone();
            correct = Some(props.on_correct.reform(move |_| Rc::new((*shown).clone())));
            html! {
                <>
                    <OutOfScope report={&report} offer=true />
                    <Highlighted {report} {ontology} lit={(*lit).clone()} />
                </>
            }
        }
    };
    html! {
        <div class="label-view">
            <section class="card writing">
                <div class="card-head">
                    <h2><label for="report">{ "Report" }</label></h2>
                    if !text.is_empty() {
                        <button class="quiet" onclick={action(&on_input, |set| set.emit(AttrValue::default()))}>
                            { "Clear" }
                        </button>
                    }
                </div>
                <TextBox
                    id="report"
                    value={&*text}
                    on_input={&on_input}
                    placeholder={if entities { "Escriba o pegue un informe" } else { "Type or paste a chest report" }}
                />
                <div class="row samples" role="group" aria-label="Samples">
                    <span class="muted">{ "Try a sample" }</span>
                    for (title, sample) in samples(entities) {
                        <button class="pill" onclick={on_input.reform(move |_| sample.into())}>{ title }</button>
                    }
                </div>
            </section>
            <section id="labelled" class="card reading">
                <div class="card-head">
                    <h2>{ "Labelled text" }</h2>
                    if behind && !text.is_empty() {
                        <span class="behind muted">{ "Updating…" }</span>
                    }
                    if let Some(onclick) = correct {
                        <button class="quiet" {onclick}>{ "Correct or export" }</button>
                    }
                </div>
                <div class="card-body">{ marked }</div>
            </section>
            <section class="card findings">
                <div class="card-head"><h2>{ if entities { "Entities" } else { "Findings" } }</h2></div>
                <div class="card-body">{ summary }</div>
            </section>
        </div>
    }
}
