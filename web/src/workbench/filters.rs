//! The search box and the filters.

use std::rc::Rc;

use radlabel_core::{Ontology, Side, Status};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::archive::{Filter, Stage, State, Wanted};
use crate::components::choice;

#[derive(PartialEq, Properties)]
pub struct FiltersProps {
    pub filter: Filter,
    pub ontology: Rc<Ontology>,
    pub on_change: Callback<Filter>,
}

const STATUSES: [(Wanted, &str); 5] = [
    (Wanted::Any, "Any"),
    (Wanted::Positive, "Present or uncertain"),
    (Wanted::Only(Status::Present), "Present"),
    (Wanted::Only(Status::Uncertain), "Uncertain"),
    (Wanted::Only(Status::Absent), "Absent"),
];
const SIDES: [(Option<Side>, &str); 4] =
    [(None, "Any"), (Some(Side::Left), "Left"), (Some(Side::Right), "Right"), (Some(Side::Bilateral), "Bilateral")];
const STAGES: [(Stage, &str); 7] = [
    (Stage::Any, "Any"),
    (Stage::Only(State::Unreviewed), "Unreviewed"),
    (Stage::Reviewed, "Reviewed"),
    (Stage::Only(State::Accepted), "Accepted"),
    (Stage::Only(State::Corrected), "Corrected"),
    (Stage::Only(State::Unlabelled), "Unlabelled"),
    (Stage::OutOfScope, "Out of scope"),
];
const ORDERS: [(bool, &str); 2] = [(false, "As added"), (true, "Least sure first")];

impl FiltersProps {
    fn setter<Value: 'static>(&self, set: fn(Filter, Value) -> Filter) -> Callback<Value> {
        let filter = self.filter.clone();
        self.on_change.reform(move |value| set(filter.clone(), value))
    }
}

#[component]
pub fn Filters(props: &FiltersProps) -> Html {
    let FiltersProps { filter, ontology, .. } = props;
    let mut terms: Vec<_> = ontology.names().map(|name| (Some(name.to_owned()), ontology.title(name))).collect();
    terms.sort_by_key(|(name, title)| (name.as_ref().is_some_and(|name| ontology.is_note(name)), *title));
    terms.insert(0, (None, "Any"));
    let has_findings = !ontology.tags_entities();
    let has_status = has_findings && filter.term.as_ref().is_none_or(|name| !ontology.is_note(name));
    let oninput = props.setter(|filter, event: InputEvent| Filter {
        search: event.target_unchecked_into::<HtmlInputElement>().value(),
        ..filter
    });
    let clear = props.setter(|filter, _| Filter { least_sure_first: filter.least_sure_first, ..Filter::default() });
    let on_status = props.setter(|filter, status| Filter { status, ..filter });
    let on_order = props.setter(|filter, least_sure_first| Filter { least_sure_first, ..filter });
    let terms_label = if has_findings { "Finding" } else { "Entity type" };
    html! {
        <div class="filters no-print">
            <label class="field wide">
                { "Search" }
                <input
                    type="search"
                    placeholder="Words, an id or \"a phrase\""
                    value={filter.search.clone()}
                    spellcheck="false"
                    autocomplete="off"
                    {oninput}
                />
            </label>
            <div class="wide">
                { choice(terms_label, &terms, &filter.term, props.setter(|f, term| f.with_term(term))) }
            </div>
            if has_status {
                { choice("Status", &STATUSES, &filter.status, on_status) }
                { choice("Finding side", &SIDES, &filter.side, props.setter(|f, side| Filter { side, ..f })) }
            }
            if has_findings {
                { choice("Order", &ORDERS, &filter.least_sure_first, on_order) }
            }
            { choice("Review", &STAGES, &filter.stage, props.setter(|f, stage| Filter { stage, ..f })) }
            if filter.narrows() {
                <button class="quiet wide" onclick={clear}>{ "Clear the filters" }</button>
            }
        </div>
    }
}
