//! An archive with the jobs that work on it. Each ontology has one, which outlives the components that draw it.

mod export;
mod import;
mod keeping;
mod labelling;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use labelling::Labelling;
use wasm_bindgen_futures::spawn_local;
use yew::Callback;

use crate::archive::{Archive, Entry, MAX_REPORTS, MAX_TEXT_BYTES};
use crate::context::{Keep, Model, Notices};
use crate::host::pause;
use crate::wording::number;

/// How many problems are listed. The others are only counted.
const LISTED_PROBLEMS: usize = 200;

pub struct Desk {
    /// What its keys in the store start with.
    prefix: String,
    pub archive: RefCell<Archive>,
    pub model: RefCell<Option<Rc<Model>>>,
    pub labelling: RefCell<Labelling>,
    /// How many imports are under way, and the number of the cancellation that they answer to.
    pub imports: Cell<usize>,
    cancellations: Cell<u32>,
    pub problems: RefCell<(Vec<String>, usize)>,
    keep: Cell<Keep>,
    pub restoring: Cell<bool>,
    saving: Cell<bool>,
    /// The entries before this one have been offered to the Spanish model.
    pub handed_over: Cell<usize>,
    pub revision: Cell<u64>,
    redraw_due: Cell<bool>,
    redraw: Callback<()>,
    notices: Notices,
}

impl PartialEq for Desk {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Desk {
    pub fn new(name: &str, redraw: Callback<()>, notices: Notices) -> Rc<Self> {
        Rc::new(Self {
            prefix: format!("workbench/{}/", js_sys::encode_uri_component(name)),
            archive: RefCell::default(),
            model: RefCell::default(),
            labelling: RefCell::default(),
            imports: Cell::default(),
            cancellations: Cell::default(),
            problems: RefCell::default(),
            keep: Cell::default(),
            restoring: Cell::default(),
            saving: Cell::default(),
            handed_over: Cell::default(),
            revision: Cell::default(),
            redraw_due: Cell::default(),
            redraw,
            notices,
        })
    }

    /// Changes the archive, and shows and keeps the change at once.
    pub fn change<Outcome>(self: &Rc<Self>, change: impl FnOnce(&mut Archive) -> Outcome) -> Outcome {
        let outcome = change(&mut self.archive.borrow_mut());
        self.changed();
        outcome
    }

    pub fn changed(self: &Rc<Self>) {
        self.save();
        self.redraw();
    }

    fn redraw(&self) {
        self.revision.update(|revision| revision + 1);
        self.redraw.emit(());
    }

    /// For jobs, which change the archive more often than it is worth filtering anew.
    fn changed_soon(self: &Rc<Self>) {
        if !self.redraw_due.replace(true) {
            let desk = self.clone();
            spawn_local(async move {
                pause(if desk.archive.borrow().entries().len() < 2000 { 30 } else { 400 }).await;
                desk.redraw_due.set(false);
                desk.changed();
            });
        }
    }

    /// Adds a page of entries and has them labelled. Gives false, and says why, if they do not fit.
    pub fn add(self: &Rc<Self>, entries: Vec<Entry>) -> bool {
        let first = self.archive.borrow().entries().len();
        // Keys sort in the order of adding, and those of two tabs never meet.
        let key = format!("{}{:014}-{first:06}-{}", self.prefix, js_sys::Date::now(), js_sys::Math::random());
        let fits = self.archive.borrow_mut().add(key, entries).is_ok();
        if fits {
            self.label_from(first);
        } else {
            self.notices.error(format!(
                "The page holds up to {} reports or {} MB of text, so the rest were not added. \
                 The command line has no such limit.",
                number(MAX_REPORTS),
                MAX_TEXT_BYTES / 1_000_000
            ));
        }
        self.changed_soon();
        fits
    }

    fn note_problems(&self, new: Vec<String>) {
        let (listed, count) = &mut *self.problems.borrow_mut();
        *count += new.len();
        listed.extend(new.into_iter().take(LISTED_PROBLEMS - listed.len()));
    }

    /// Stops reading and labelling. What is done stays.
    pub fn cancel(self: &Rc<Self>) {
        self.cancellations.update(|count| count + 1);
        self.imports.set(0);
        self.labelling.take();
        self.changed();
    }
}
