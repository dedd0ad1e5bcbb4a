//! The Compare view: a draft beside its final report, or a file of such pairs.

mod batch;
mod feedback;
mod job;
mod results;
mod typed;
mod urgencies;

use std::rc::Rc;

use radlabel_core::compare::{Urgencies, with_urgencies};
use yew::prelude::*;

pub use self::feedback::Feedback;
pub use self::results::download_csv;
pub use self::urgencies::UrgenciesButton;
use crate::components::action;
use crate::context::{Shown, use_kept, use_models, use_shown};
use crate::host::window;

/// Buttons of which one is pressed.
pub fn switch<Value: Copy + PartialEq + 'static>(
    label: &'static str,
    options: &[(Value, &'static str)],
    state: &UseStateHandle<Value>,
) -> Html {
    html! {
        <div class="switch" role="group" aria-label={label}>
            for &(value, text) in options {
                <button aria-pressed={(**state == value).to_string()} onclick={action(state, move |state| state.set(value))}>
                    { text }
                </button>
            }
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct PaneProps {
    pub open: bool,
    pub children: Html,
}

/// A part of a view that keeps its state while another is on screen.
#[component]
pub fn Pane(PaneProps { open, children }: &PaneProps) -> Html {
    let shown = Shown(use_shown() && *open);
    html! { <div hidden={!open}><ContextProvider<Shown> context={shown}>{ children.clone() }</ContextProvider<Shown>></div> }
}

#[component]
pub fn CompareView() -> Html {
    let (model, is_batch) = (use_models().of_findings(), use_state_eq(|| false));
    let urgencies = use_kept::<Urgencies>("compare/urgencies");
    let ontology = use_memo((model.clone(), urgencies.value.clone()), |(model, urgencies)| {
        let own = model.as_ref().map(|model| model.ontology.clone()).unwrap_or_default();
        // Urgencies that were set under another model may name findings that this one lacks.
        let known = urgencies.iter().filter(|(name, _)| own.finding(name).is_some());
        with_urgencies(&own, &known.map(|(name, &urgency)| (name.clone(), urgency)).collect()).unwrap_or_default()
    });
    let Some(model) = model else { return html! { <p class="empty">{ "No model of findings is open yet." }</p> } };
    let value = Rc::clone(&urgencies.value);
    let on_change = Callback::from(move |new| urgencies.change(|urgencies| *urgencies = new));
    html! {
        <div class="compare stack">
            <div class="row no-print">
                <div class="grow">{ switch("Pairs", &[(false, "One pair"), (true, "Many pairs")], &is_batch) }</div>
                <UrgenciesButton ontology={&model.ontology} urgencies={value} {on_change} />
                <button onclick={|_| drop(window().print())}>{ "Print" }</button>
            </div>
            <Pane open={!*is_batch}><typed::Typed model={&model} ontology={&ontology} /></Pane>
            <Pane open={*is_batch}><batch::Batch {model} {ontology} /></Pane>
        </div>
    }
}
