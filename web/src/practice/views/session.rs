//! One exercise over one set of cases: the list, and the case that is open.

use std::collections::HashMap;
use std::rc::Rc;

use web_sys::HtmlElement;
use yew::prelude::*;

use super::exercises::{Labelling, Reporting, Task};
use crate::components::action;
use crate::context::{Kept, Model, use_shown};
use crate::practice::cases::{Case, CaseSet, Difficulty};
use crate::practice::progress::{Attempt, Exercise, Progress};

#[derive(PartialEq, Properties)]
pub struct SessionProps {
    pub set: Rc<CaseSet>,
    pub is_built_in: bool,
    pub exercise: Exercise,
    pub model: Rc<Model>,
    pub progress: Kept<Progress>,
}

#[component]
pub fn Session(SessionProps { set, is_built_in, exercise, model, progress }: &SessionProps) -> Html {
    let (exercise, is_shown, top) = (*exercise, use_shown(), use_node_ref());
    let (chosen, turn) = (use_state_eq(|| None), use_state_eq(|| 0));
    // Until the learner starts on a case, the suggestion follows kept progress as that comes in.
    let index = chosen.unwrap_or_else(|| progress.next(&set.cases, exercise, None));
    let (ontology, unsent) = (use_memo((), |()| set.ontology()), use_mut_ref(HashMap::new));
    let (set_chosen, next_turn, top_of_case) = (chosen.setter(), turn.clone(), top.clone());
    let open = Callback::from(move |index: usize| {
        set_chosen.set(Some(index));
        next_turn.set(*next_turn + 1);
        // The button that led here may go with the old case.
        top_of_case.cast::<HtmlElement>().and_then(|top| top.focus().ok());
    });
    let (record, cases, known) = (progress.clone(), set.clone(), progress.value.clone());
    let task = Task {
        set: set.clone(),
        index,
        ontology,
        on_start: action(&chosen.setter(), move |chosen| chosen.set(Some(index))),
        on_attempt: Callback::from(move |attempt| record.change(|progress| progress.record(attempt))),
        on_next: open.reform(move |_| known.next(&cases.cases, exercise, Some(index))),
    };
    let line = |(at, case): (usize, &Case)| {
        let (class, outcome) = match progress.latest(case, exercise).map(Attempt::is_right) {
            None => ("", ""),
            Some(true) => ("right", "Right"),
            Some(false) => ("wrong", "Revisit"),
        };
        html! {
            <li>
                <button aria-current={(at == index).to_string()} onclick={open.reform(move |_| at)}>
                    <span>{ &case.title }</span>{ " " }<span class={classes!("outcome", class)}>{ outcome }</span>
                </button>
            </li>
        }
    };
    let (key, group) = (format!("{index}-{}", *turn), |level| {
        set.cases.iter().enumerate().filter(move |(_, c)| c.difficulty == level)
    });
    html! {
        <div class="with-cases">
            <div class="stack">
                <span ref={top} class="case-top" tabindex="-1" />
                <>
                    if exercise == Exercise::Report {
                        <Reporting {key} {task} {model} {unsent} />
                    } else {
                        <Labelling {key} {task} />
                    }
                </>
                if *is_built_in {
                    <p class="muted">{ "These cases are model-written and not clinically reviewed. The patients are invented." }</p>
                }
            </div>
            if is_shown {
                <nav class="card cases no-print" aria-label="Cases">
                    for (level, title) in Difficulty::TITLES.into_iter().filter(|&(level, _)| group(level).next().is_some()) {
                        <h3>{ title }</h3>
                        <ul>{ for group(level).map(line) }</ul>
                    }
                </nav>
            }
        </div>
    }
}
