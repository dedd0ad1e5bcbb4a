//! The two exercises: to write the report of a case, and to label its reference report.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use js_sys::Date;
use radlabel_core::compare::{Voice, compare};
use radlabel_core::{Ontology, Report};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::viewer::Viewer;
use crate::compare::Feedback;
use crate::components::{Corrector, TextBox, action, segment_chips};
use crate::context::{Model, use_notices};
use crate::practice::cases::{Case, CaseSet, Difficulty};
use crate::practice::marking::{self, Line, Marks};
use crate::practice::progress::{Attempt, Exercise};

#[derive(Clone, PartialEq)]
pub struct Task {
    pub set: Rc<CaseSet>,
    pub index: usize,
    pub ontology: Rc<Ontology>,
    /// The learner has begun, so the case must stay.
    pub on_start: Callback<()>,
    pub on_attempt: Callback<Attempt>,
    pub on_next: Callback<MouseEvent>,
}

impl Task {
    fn case(&self) -> &Case {
        &self.set.cases[self.index]
    }

    fn record(&self, at: String, exercise: Exercise, marks: Marks, overruled: bool) {
        self.on_start.emit(());
        self.on_attempt.emit(Attempt { at, case: self.case().id.clone(), exercise, marks, overruled });
    }

    fn head(&self) -> Html {
        let Case { title, difficulty, .. } = self.case();
        html! {
            <div class="card-head">
                <h2>{ title }</h2>
                <span class="chip note">{ Difficulty::TITLES[*difficulty as usize].1 }</span>
            </div>
        }
    }

    fn teaching_point(&self) -> Html {
        html! {
            if !self.case().teaching_point.trim().is_empty() {
                <section class="teaching-point"><h3>{ "Teaching point" }</h3><p>{ &self.case().teaching_point }</p></section>
            }
        }
    }

    fn closing(&self, again: Callback<MouseEvent>) -> Html {
        html! {
            <div class="row no-print">
                <button class="primary" onclick={&self.on_next}>{ "Next case" }</button>
                <button onclick={again}>{ "Try again" }</button>
            </div>
        }
    }
}

fn now() -> String {
    Date::new_0().to_iso_string().into()
}

#[derive(PartialEq, Properties)]
pub struct ReportingProps {
    pub task: Task,
    pub model: Rc<Model>,
    /// What has been typed and not handed in, by case, so that a look at another case loses nothing.
    pub unsent: Rc<RefCell<HashMap<usize, AttrValue>>>,
}

#[component]
pub fn Reporting(ReportingProps { task, model, unsent }: &ReportingProps) -> Html {
    let (case, notices) = (task.case(), use_notices());
    let text = use_state_eq(|| unsent.borrow().get(&task.index).cloned().unwrap_or_default());
    let (answer, is_busy) = (use_state(|| None::<(String, Rc<Report>)>), use_state_eq(|| false));
    let reference = use_memo((), |()| case.report.clone());
    let (marked, set_answer) = (task.clone(), answer.setter());
    // To overrule the model marks the same attempt again.
    let mark = Callback::from(move |(at, report, overruled): (String, Report, bool)| {
        let comparison = compare(&report, &marked.case().report, &marked.ontology);
        if comparison.not_compared.is_none() {
            marked.record(at.clone(), Exercise::Report, marking::of_report(&comparison), overruled);
        }
        set_answer.set(Some((at, Rc::new(report))));
    });
    let (set_text, typed, started) = (text.setter(), unsent.clone(), task.clone());
    let on_input = Callback::from(move |text: AttrValue| {
        started.on_start.emit(());
        typed.borrow_mut().insert(started.index, text.clone());
        set_text.set(text);
    });
    let (state, index) =
        ((model.clone(), (*text).clone(), mark.clone(), is_busy.setter(), unsent.clone(), notices), task.index);
    let hand_in = action(&state, move |state| {
        let (model, text, mark, is_busy, unsent, notices) = state.clone();
        is_busy.set(true);
        spawn_local(async move {
            let report = model.label(&text).await.inspect(|_| _ = unsent.borrow_mut().remove(&index));
            report.map_or_else(|error| notices.error(error), |report| mark.emit((now(), report, false)));
            is_busy.set(false);
        });
    });
    let part =
        |title: &str, text: &str| html! { if !text.trim().is_empty() { <div><h3>{ title }</h3><p>{ text }</p></div> } };
    let work = match (*answer).clone() {
        Some((at, draft)) => {
            let on_correct = [Some(mark.reform(move |report| (at.clone(), report, true))), None];
            html! {
                <>
                    <Feedback {draft} {reference} ontology={&task.ontology} voice={Voice::LEARNER} {on_correct} focus=true>
                        { task.teaching_point() }
                    </Feedback>
                    { task.closing(action(&answer, |answer| answer.set(None))) }
                </>
            }
        }
        None => html! {
            <section class="card answer">
                <div class="card-head"><h2><label for="practice-answer">{ "Your answer" }</label></h2></div>
                <TextBox id="practice-answer" value={&*text} {on_input} placeholder="Write the report as you would sign it" />
                <div class="row card-body">
                    <button class="primary" disabled={text.trim().is_empty() || *is_busy} onclick={hand_in}>{ "Check my report" }</button>
                    <button onclick={&task.on_next}>{ "Skip" }</button>
                </div>
            </section>
        },
    };
    html! {
        <>
            <section class="card case">
                { task.head() }
                <div class="card-body stack">
                    { part("History", &case.history) }
                    { part("What you see", &case.description) }
                    if !case.images.is_empty() {
                        <Viewer images={case.images.clone()} />
                    }
                </div>
            </section>
            { work }
        </>
    }
}

#[derive(PartialEq, Properties)]
pub struct LabellingProps {
    pub task: Task,
}

#[component]
pub fn Labelling(LabellingProps { task }: &LabellingProps) -> Html {
    let (reference, ontology) = (&task.case().report, &task.ontology);
    let (answer, is_marked) = (use_state(|| Rc::new(marking::blank(reference))), use_state_eq(|| false));
    let (set_answer, on_start) = (answer.setter(), task.on_start.clone());
    let on_change = Callback::from(move |report| {
        on_start.emit(());
        set_answer.set(Rc::new(report));
    });
    let hand_in = action(&(task.clone(), (*answer).clone(), is_marked.setter()), |(task, answer, is_marked)| {
        task.record(now(), Exercise::Label, marking::of_labelling(&marking::lines(answer, &task.case().report)), false);
        is_marked.set(true);
    });
    if !*is_marked {
        return html! {
            <section class="card labelling">
                { task.head() }
                <p class="instruction muted">
                    { "Click each highlight. Give it its findings, whether each is present, uncertain or absent, and any side, \
                       size or change that it states. One that names no finding needs no label." }
                </p>
                <Corrector report={(*answer).clone()} {ontology} {on_change} />
                <div class="row card-body">
                    <button class="primary" onclick={hand_in}>{ "Check my labels" }</button>
                    <button onclick={&task.on_next}>{ "Skip" }</button>
                </div>
            </section>
        };
    }
    let lines = marking::lines(&answer, reference);
    let row = |line: &Line| {
        html! {
            <tr>
                <td><span class={classes!("grade", if line.is_right() { "agreed" } else { "major" })}>{ if line.is_right() { "Right" } else { "Wrong" } }</span></td>
                <td>{ &line.expected.text }</td>
                <td>{ for line.given.iter().map(|given| segment_chips(given, ontology)) }</td>
                <td>{ segment_chips(line.expected, ontology) }</td>
            </tr>
        }
    };
    html! {
        <>
            <section class="card">
                { task.head() }
                <div class="card-body stack">
                    <p role="status"><strong>{ format!("{} of {} right", lines.iter().filter(|line| line.is_right()).count(), lines.len()) }</strong></p>
                    <div class="scrolls" tabindex="0" role="group" aria-label="Your labels and the reference's">
                        <table>
                            <tr>{ for ["Mark", "Words", "Your labels", "Reference"].map(|name| html! { <th scope="col">{ name }</th> }) }</tr>
                            { for lines.iter().map(row) }
                        </table>
                    </div>
                </div>
            </section>
            { task.teaching_point() }
            { task.closing(action(&is_marked, |is_marked| is_marked.set(false))) }
        </>
    }
}
