//! One pair, compared as it is typed.

use std::rc::Rc;

use radlabel_core::{Ontology, Report};
use yew::prelude::*;

use super::Feedback;
use crate::components::{TextBox, action};
use crate::context::{Model, use_labelled};

const SAMPLE: [&str; 2] = [
    "The heart is enlarged. There is a small right pleural effusion. Patchy left basal consolidation. \
     No pneumothorax. The pacemaker is unchanged.",
    "FINDINGS: Cardiomegaly. Pacemaker in place. Left lower lobe opacity, in keeping with pneumonia. \
     Moderate right pleural effusion. Small left apical pneumothorax. The aorta is unfolded.\n\n\
     IMPRESSION: Small left pneumothorax. Left lower lobe pneumonia.",
];

#[derive(PartialEq, Properties)]
pub struct TypedProps {
    pub model: Rc<Model>,
    pub ontology: Rc<Ontology>,
}

/// One of the two reports.
struct Side {
    text: UseStateHandle<AttrValue>,
    report: Option<Result<Rc<Report>, String>>,
    on_correct: Option<Callback<Report>>,
}

/// A correction holds for as long as the text is the one that was corrected.
#[hook]
fn use_side(model: &Rc<Model>) -> Side {
    let (text, corrected) = (use_state_eq(AttrValue::default), use_state(|| None::<Rc<Report>>));
    let labelled = use_labelled(Some(model.clone()), (*text).clone()).map(|answer| answer.map(|(report, _)| report));
    let report = (*corrected).clone().filter(|report| report.text == **text).map(Ok).or(labelled);
    // Until the model answers, its last answer may be that for the empty box.
    let report = report.filter(|report| !report.as_ref().is_ok_and(|report| report.text.trim().is_empty()));
    let on_correct = Some(Callback::from(move |report| corrected.set(Some(Rc::new(report)))));
    Side { report: report.filter(|_| !text.trim().is_empty()), text, on_correct }
}

#[component]
pub fn Typed(TypedProps { model, ontology }: &TypedProps) -> Html {
    let (draft, reference) = (use_side(model), use_side(model));
    let text_box = |side: &Side, id: &'static str, title: &str, placeholder: &'static str| {
        let set = side.text.setter();
        html! {
            <section class="card">
                <div class="card-head">
                    <h2><label for={id}>{ title }</label></h2>
                    if !side.text.is_empty() {
                        <button class="quiet" onclick={action(&set, |set| set.set(AttrValue::default()))}>{ "Clear" }</button>
                    }
                </div>
                <TextBox {id} value={&*side.text} on_input={move |text| set.set(text)} {placeholder} />
            </section>
        }
    };
    let sample = action(&[draft.text.setter(), reference.text.setter()], |setters| {
        setters.iter().zip(SAMPLE).for_each(|(setter, text)| setter.set(text.into()));
    });
    let result = match (draft.report.clone(), reference.report.clone()) {
        (Some(Err(error)), _) | (_, Some(Err(error))) => html! { <p class="banner error" role="alert">{ error }</p> },
        (Some(Ok(ours)), Some(Ok(theirs))) => {
            let on_correct = [draft.on_correct.clone(), reference.on_correct.clone()];
            html! { <Feedback draft={ours} reference={theirs} {ontology} {on_correct} /> }
        }
        _ => html! {
            <div class="empty stack">
                <p>{ "Paste a draft and its final report. They are compared finding by finding, so wording does not count." }</p>
                if draft.text.is_empty() && reference.text.is_empty() {
                    <p><button onclick={sample}>{ "Try a sample" }</button></p>
                }
            </div>
        },
    };
    html! {
        <div class="stack">
            <div class="sides typed no-print">
                { text_box(&draft, "compare-draft", "Draft", "The resident's draft") }
                { text_box(&reference, "compare-final", "Final", "The signed report") }
            </div>
            { result }
        </div>
    }
}
