//! Lets a teacher say which findings make a discrepancy major.

use std::rc::Rc;

use radlabel_core::compare::Urgencies;
use radlabel_core::ontology::FindingTerm;
use radlabel_core::{Ontology, Urgency};
use yew::prelude::*;

use crate::components::{Dialog, Select, action};
use crate::wording::capitalised;

#[derive(PartialEq, Properties)]
pub struct UrgenciesButtonProps {
    /// With its own urgencies.
    pub ontology: Rc<Ontology>,
    pub urgencies: Rc<Urgencies>,
    pub on_change: Callback<Urgencies>,
}

#[component]
pub fn UrgenciesButton(UrgenciesButtonProps { ontology, urgencies, on_change }: &UrgenciesButtonProps) -> Html {
    let open = use_state_eq(|| false);
    let close = use_memo((), |()| action(&open.setter(), |open| open.set(false)));
    let field = |term: &FindingTerm| {
        let options = Vec::from_iter(Urgency::ALL.iter().map(|level| (level.to_string(), capitalised(level.name()))));
        let value = urgencies.get(&term.name).unwrap_or(&term.urgency).name();
        let (urgencies, name, usual) = (urgencies.clone(), term.name.clone(), term.urgency);
        let on_change = on_change.reform(move |level: String| {
            let mut urgencies = (*urgencies).clone();
            urgencies.remove(&name);
            urgencies.extend(Urgency::from_name(&level).filter(|&level| level != usual).map(|l| (name.clone(), l)));
            urgencies
        });
        html! { <Select label={term.title.clone()} {options} {value} {on_change} /> }
    };
    let mut terms = Vec::from_iter(&ontology.findings);
    terms.sort_by_key(|term| &term.title);
    html! {
        <>
            <button onclick={action(&open, |open| open.set(true))}>
                { if urgencies.is_empty() { "Urgencies…".to_owned() } else { format!("Urgencies ({} changed)…", urgencies.len()) } }
            </button>
            if *open {
                <Dialog title="Urgencies" on_close={(*close).clone()}>
                    <div class="row">
                        <p class="grow">{ "A discrepancy is major if its finding is urgent or critical." }</p>
                        <button disabled={urgencies.is_empty()} onclick={on_change.reform(|_| Urgencies::new())}>{ "Reset all" }</button>
                    </div>
                    <div class="urgencies">{ for terms.into_iter().map(field) }</div>
                </Dialog>
            }
        </>
    }
}
