//! Where a teacher makes a file of cases.

use std::rc::Rc;

use js_sys::{Date, Math};
use radlabel_core::Ontology;
use yew::prelude::*;

use super::case_form::{CaseForm, Change, line};
use super::opening;
use crate::compare::UrgenciesButton;
use crate::components::{FilePicker, action, download};
use crate::context::{Model, use_kept, use_leave_guard, use_notices};
use crate::host::confirm;
use crate::practice::cases::{Case, CaseSet, MAX_FILE_BYTES};
use crate::stored::Stored;

#[derive(PartialEq, Properties)]
pub struct AuthorProps {
    pub model: Rc<Model>,
    pub on_try: Callback<Rc<CaseSet>>,
}

/// Progress is recorded by a case's id, so it must differ from those in other teachers' files.
fn new_id() -> String {
    format!("{:x}-{:x}", Date::now() as u64, (Math::random() * f64::from(u32::MAX)) as u32)
}

#[component]
pub fn Author(AuthorProps { model, on_try }: &AuthorProps) -> Html {
    let (set, notices) = (use_kept::<CaseSet>("practice/authored"), use_notices());
    let (chosen, saved) = (use_state_eq(String::new), use_state(Rc::<CaseSet>::default));
    let ontology = use_memo((), |()| Ontology::chest().clone());
    use_leave_guard(!set.cases.is_empty() && !set.is_stored && set.value != *saved);
    let open = set.cases.iter().find(|case| case.id == *chosen).or(set.cases.first());
    let add = action(&(set.clone(), chosen.setter()), |(set, chosen)| {
        let case = Case { id: new_id(), ..Case::default() };
        chosen.set(case.id.clone());
        set.change(|set| set.cases.push(case));
    });
    let target = set.clone();
    let on_files = opening::stored(notices.clone(), move |file: CaseSet| {
        target.change(|set| set.take_in(file));
        Ok(())
    });
    let try_out = action(&(set.value.clone(), notices.clone(), on_try.clone()), |(set, notices, on_try)| {
        set.check_complete().map_or_else(|lack| notices.error(lack), |()| on_try.emit(set.clone()));
    });
    let save = action(&(set.value.clone(), notices, saved.setter()), |(set, notices, saved)| {
        let file = set.write();
        if file.len() > MAX_FILE_BYTES {
            return notices
                .error(format!("A case file holds up to {} MB. Remove some images.", MAX_FILE_BYTES / 1_000_000));
        }
        download("radlabel-cases.json", file.as_bytes());
        saved.set(set.clone());
        if let Err(lack) = set.check_complete() {
            notices.error(format!("The file is saved for you to go on with, but cannot be handed out yet. {lack}"));
        }
    });
    let start_anew = action(&set, |set| {
        if confirm("Remove all these cases from the page? A file that you have saved stays as it is.") {
            set.change(|set| *set = CaseSet::default());
        }
    });
    let form = |case: &Case| {
        let (target, id) = (set.clone(), case.id.clone());
        let on_change = Callback::from(move |change: Change| {
            let id = id.clone();
            target.change(move |set| _ = set.cases.iter_mut().find(|case| case.id == id).map(change));
        });
        let on_remove = action(&(set.clone(), case.id.clone()), |(set, id)| {
            let id = id.clone();
            if confirm("Remove this case?") {
                set.change(move |set| set.cases.retain(|case| case.id != id));
            }
        });
        html! { <CaseForm key={case.id.as_str()} case={case.clone()} {model} ontology={&ontology} {on_change} {on_remove} /> }
    };
    let (titled, graded) = (set.clone(), set.clone());
    let on_title = Callback::from(move |title| titled.change(|set| set.title = title));
    let on_urgencies = Callback::from(move |urgencies| graded.change(|set| set.urgencies = urgencies));
    let Some(open) = open else {
        return html! {
            <section class="card welcome-teacher stack">
                <h2>{ "Make cases from your own reports" }</h2>
                <p class="muted">
                    { "Give each a history, images and your report. The model labels the report, and you correct it. \
                       You get one file to hand out. Nothing leaves this device until you do." }
                </p>
                <div class="row">
                    <button class="primary" onclick={add}>{ "Add a case" }</button>
                    <FilePicker label="Add cases from a file…" accept=".json" {on_files} />
                </div>
            </section>
        };
    };
    html! {
        <div class="with-cases">
            <div class="stack"><>{ form(open) }</></div>
            <nav class="card cases stack" aria-label="Your case file">
                { line("Title of the file", &set.title, on_title) }
                <ul>
                    for (case, number) in set.cases.iter().zip(1..) {
                        <li>
                            <button
                                aria-current={(case.id == open.id).to_string()}
                                onclick={action(&(chosen.setter(), case.id.clone()), |(chosen, id)| chosen.set(id.clone()))}
                            >
                                <span>{ format!("{number}. {}", if case.title.trim().is_empty() { "Untitled" } else { &case.title }) }</span>
                                { " " }
                                <span class="outcome wrong">{ case.lack().map(|_| "Unfinished") }</span>
                            </button>
                        </li>
                    }
                </ul>
                <button onclick={add}>{ "Add a case" }</button>
                <FilePicker label="Add cases from a file…" accept=".json" {on_files} />
                <UrgenciesButton ontology={&ontology} urgencies={Rc::new(set.urgencies.clone())} on_change={on_urgencies} />
                <button onclick={try_out}>{ "Try these cases" }</button>
                <button class="primary" onclick={save}>{ "Save case file" }</button>
                <button class="quiet danger" onclick={start_anew}>{ "Start a new file" }</button>
                <p class="muted">{ "Remove names and numbers of patients from the text and from the pixels before you hand it out." }</p>
            </nav>
        </div>
    }
}
