//! The workbench: label an archive, explore it, correct it and export it.

mod bench;
mod chart;
mod desk;
mod export;
mod filters;
mod import;
mod list;
mod review;
mod status;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use desk::Desk;
use radlabel_core::{Ontology, Report};
use radlabel_formats::Record;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::archive::{Entry, PAGE_ENTRIES};
use crate::components::action;
use crate::context::{Keep, Notices, Source, use_keep, use_leave_guard, use_models, use_notices};

/// One desk for each ontology, so that a change of model never mixes two sets of labels, and loses neither.
struct Desks {
    by_name: RefCell<HashMap<String, Rc<Desk>>>,
    redraw: Callback<()>,
    notices: Notices,
}

impl Desks {
    fn of(&self, ontology: &Ontology) -> Rc<Desk> {
        let new = || Desk::new(&ontology.name, self.redraw.clone(), self.notices.clone());
        self.by_name.borrow_mut().entry(ontology.name.clone()).or_insert_with(new).clone()
    }

    fn all(&self) -> Vec<Rc<Desk>> {
        self.by_name.borrow().values().cloned().collect()
    }

    fn discard(&self, ontology: &Ontology) {
        if let Some(desk) = self.by_name.borrow_mut().remove(&ontology.name) {
            spawn_local(desk.discard());
        }
    }

    fn copy_spanish(&self, from: &Desk) {
        let (to, archive) = (self.of(Ontology::spanish()), from.archive.borrow());
        let new = &archive.entries()[from.handed_over.replace(archive.entries().len())..];
        let copies: Vec<_> =
            new.iter().filter(|e| status::is_spanish(e)).map(|e| Entry::new(e.record.clone())).collect();
        _ = copies.chunks(PAGE_ENTRIES).all(|page| to.add(page.to_vec()));
    }
}

/// Each click on "Correct or export" is a new one, even for the same report.
#[derive(Clone)]
pub struct Incoming(pub Rc<Report>);

impl PartialEq for Incoming {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(PartialEq, Properties)]
pub struct WorkbenchProps {
    /// A report from another view, to add and open.
    pub incoming: Option<Incoming>,
}

#[component]
pub fn Workbench(props: &WorkbenchProps) -> Html {
    let (models, keep, notices, redraw) = (use_models(), use_keep(), use_notices(), use_force_update());
    let desks = use_memo((), |()| Desks {
        by_name: RefCell::default(),
        redraw: Callback::from(move |()| redraw.force_update()),
        notices,
    });
    let current = models.current().map(|model| (desks.of(&model.ontology), model));
    let to_open = use_state(|| None);
    use_leave_guard(desks.all().iter().any(|desk| desk.has_unsaved_reviews()));
    use_effect_with((current.clone(), keep, desks.all()), |(current, keep, all): &(_, Keep, Vec<Rc<Desk>>)| {
        all.iter().for_each(|desk| desk.set_keep(*keep));
        if let Some((desk, model)) = current.clone() {
            desk.model.replace(Some(model));
            desk.run();
        }
    });
    let (desk, open) = (current.as_ref().map(|(desk, _)| desk.clone()), to_open.setter());
    use_effect_with(props.incoming.clone(), move |incoming| {
        let (Some(Incoming(report)), Some(desk)) = (incoming, desk) else { return };
        let count = desk.archive.borrow().entries().len();
        let known = desk.archive.borrow().entries().iter().position(|entry| entry.record.text == report.text);
        if known.is_some() || desk.add(vec![Entry::new(Record::new(format!("typed-{}", count + 1), &*report.text))]) {
            open.set(Some((Incoming(report.clone()), known.unwrap_or(count))));
            desk.changed();
        }
    });
    let Some((desk, model)) = current else { return html! { <p class="empty">{ "No model is open yet." }</p> } };
    let on_clear = action(&(desks.clone(), model.clone()), |(desks, model)| desks.discard(&model.ontology));
    let on_spanish = action(&(desks, desk.clone(), models), |(desks, desk, models)| {
        desks.copy_spanish(desk);
        desk.changed();
        models.choose.emit(Source::Spanish);
    });
    // A key counts only among siblings, hence the fragment.
    html! {
        <>
            <bench::Bench
                key={Rc::as_ptr(&desk).addr()}
                revision={desk.revision.get()}
                desk={&desk}
                {model}
                to_open={(*to_open).clone()}
                {on_clear}
                {on_spanish}
            />
        </>
    }
}
