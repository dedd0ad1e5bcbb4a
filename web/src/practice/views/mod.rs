//! The Practice view: its four parts, and the choice of cases.

mod author;
mod case_form;
mod chart;
mod exercises;
mod opening;
mod session;
mod viewer;

use std::rc::Rc;

use radlabel_core::Ontology;
use yew::prelude::*;

use super::cases::CaseSet;
use super::progress::{Exercise, Progress};
use crate::compare::{Pane, switch};
use crate::components::{FilePicker, choice};
use crate::context::{use_kept, use_models, use_notices};

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Exercise(Exercise),
    Progress,
    Author,
}

const PARTS: [(Part, &str); 4] = [
    (Part::Exercise(Exercise::Report), "Write a report"),
    (Part::Exercise(Exercise::Label), "Label a report"),
    (Part::Progress, "Progress"),
    (Part::Author, "Make cases"),
];

#[component]
pub fn PracticeView() -> Html {
    let (part, notices, models) = (use_state_eq(|| PARTS[0].0), use_notices(), use_models());
    let progress = use_kept::<Progress>("practice/progress");
    let built_in = use_memo((), |()| CaseSet::built_in());
    let (opened, is_built_in) = (use_state(|| None::<Rc<CaseSet>>), use_state_eq(|| true));
    // Cases are labelled in the chest ontology, so a model with other findings cannot mark them.
    let knows_chest = |ontology: &Ontology| ontology.names().eq(Ontology::chest().names());
    let Some(model) = models.open.iter().rfind(|model| knows_chest(&model.ontology)).cloned() else {
        return html! { <p class="empty">{ "Practice needs the chest model, which is not open yet." }</p> };
    };
    let set = (*opened).clone().filter(|_| !*is_built_in).unwrap_or(built_in.clone());
    let (set_opened, set_built_in, show) = (opened.setter(), is_built_in.setter(), part.clone());
    let on_open = Callback::from(move |set: Rc<CaseSet>| {
        set_opened.set(Some(set));
        set_built_in.set(false);
        show.set(if *show == Part::Author { PARTS[0].0 } else { *show });
    });
    let open = on_open.clone();
    let on_files = opening::stored(notices, move |set: CaseSet| set.check_complete().map(|()| open.emit(Rc::new(set))));
    let own = opened.iter().map(|set| (false, if set.title.trim().is_empty() { "Your cases" } else { &set.title }));
    let (sets, set_built_in) =
        (Vec::from_iter([(true, &*built_in.title)].into_iter().chain(own)), is_built_in.setter());
    html! {
        <div class="practice stack">
            <div class="row no-print">
                <div class="grow">{ switch("Practice", &PARTS, &part) }</div>
                if matches!(*part, Part::Exercise(_)) {
                    if opened.is_some() {
                        <div class="sets">{ choice("Cases", &sets, &is_built_in, Callback::from(move |is| set_built_in.set(is))) }</div>
                    }
                    <FilePicker label="Open a case file…" accept=".json" {on_files} />
                }
            </div>
            for exercise in [Exercise::Report, Exercise::Label] {
                <Pane open={*part == Part::Exercise(exercise)}>
                    <>
                        <session::Session
                            key={Rc::as_ptr(&set).addr()}
                            set={&set}
                            is_built_in={*is_built_in}
                            {exercise}
                            model={&model}
                            progress={progress.clone()}
                        />
                    </>
                </Pane>
            }
            if *part == Part::Progress {
                <chart::ProgressChart {progress} />
            }
            <Pane open={*part == Part::Author}><author::Author {model} on_try={on_open} /></Pane>
        </div>
    }
}
