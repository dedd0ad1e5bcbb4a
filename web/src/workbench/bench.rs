//! One desk on screen: its toolbar, filters, list and review, and the keys that move through them.

use std::rc::Rc;

use radlabel_formats::Record;
use yew::prelude::*;

use super::Incoming;
use super::chart::Chart;
use super::desk::Desk;
use super::export::ExportDialog;
use super::filters::Filters;
use super::import::ImportDialog;
use super::list::List;
use super::review::ReviewPane;
use super::status::{Totals, agreement, banners};
use crate::archive::{Entry, Filter, Hits};
use crate::components::{Chosen, DropZone, FilePicker, action, typed_in_field};
use crate::context::{Model, Notices, use_notices};
use crate::host::confirm;
use crate::label::samples;
use crate::wording::{counted, number};

#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    /// With whether the text takes the focus.
    Open(usize, bool),
    /// Forward or back, and whether the text takes the focus.
    Move(bool, bool),
    Accept,
    Undo,
    Redo,
}

/// What the parts of the bench draw from. It is new whenever any of it has changed.
#[derive(Clone)]
pub struct Scene {
    pub desk: Rc<Desk>,
    pub model: Rc<Model>,
    pub filter: Filter,
    pub hits: Rc<Hits>,
    /// The report under review, and whether its text takes the focus.
    pub open: UseStateHandle<Option<(usize, bool)>>,
    notices: Notices,
}

impl PartialEq for Scene {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.hits, &other.hits) && self.open == other.open
    }
}

impl Scene {
    /// The first hit stands open until the user opens another.
    pub fn open_index(&self) -> Option<usize> {
        self.open.map(|(index, _)| index).or(self.hits.indices.first().copied())
    }

    pub fn command(&self, command: Command) {
        let open = self.open_index();
        let neighbour = |forward| self.desk.archive.borrow().neighbour(open?, forward, &self.hits, &self.filter);
        let (next, focus) = match command {
            Command::Open(index, focus) => (Some(index), focus),
            Command::Move(forward, focus) => (neighbour(forward), focus),
            Command::Undo | Command::Redo => {
                (self.desk.change(|archive| archive.travel(command == Command::Undo)), true)
            }
            Command::Accept => {
                let next = neighbour(true);
                open.inspect(|&index| self.desk.change(|archive| archive.accept(index)));
                if next.is_none() {
                    self.notices.tell("That was the last report in the list.");
                }
                (next.or(open), true)
            }
        };
        if let Some(index) = next {
            self.open.set(Some((index, focus)));
        }
    }

    pub fn on<Event>(&self, command: Command) -> Callback<Event> {
        action(self, move |scene| scene.command(command))
    }

    fn press(&self, event: &KeyboardEvent) {
        let with_control = event.ctrl_key() || event.meta_key();
        let command = match (event.key().to_lowercase().as_str(), with_control) {
            _ if typed_in_field(event) || event.alt_key() => return,
            // A key that is held down must not accept reports that nobody has read.
            ("a", false) if !event.repeat() => Command::Accept,
            ("j", false) => Command::Move(true, true),
            ("k", false) => Command::Move(false, true),
            ("z", _) if !event.shift_key() => Command::Undo,
            ("y" | "z", _) => Command::Redo,
            _ => return,
        };
        event.prevent_default();
        self.command(command);
    }
}

#[derive(PartialEq, Properties)]
pub struct BenchProps {
    pub desk: Rc<Desk>,
    pub revision: u64,
    pub model: Rc<Model>,
    pub to_open: Option<(Incoming, usize)>,
    pub on_clear: Callback<()>,
    pub on_spanish: Callback<()>,
}

#[component]
pub fn Bench(props: &BenchProps) -> Html {
    let BenchProps { desk, model, .. } = props;
    let (filter, open) = (use_state_eq(Filter::default), use_state_eq(|| None));
    let (importing, exporting) = (use_state(|| None::<Rc<Vec<Chosen>>>), use_state_eq(|| false));
    let hits = use_memo((props.revision, (*filter).clone(), model.clone()), |(_, filter, model)| {
        desk.archive.borrow().query(filter, &model.ontology)
    });
    let totals = use_memo((props.revision, model.clone()), |(_, model)| Totals::of(desk, &model.version));
    let (seen, set_open) = (use_mut_ref(|| props.to_open.clone()), open.setter());
    let count = desk.archive.borrow().entries().len();
    use_effect_with(props.to_open.clone(), move |to_open| {
        // One that was there when this bench was built was meant for another desk.
        if seen.replace(to_open.clone()) != *to_open {
            set_open.set(to_open.as_ref().map(|&(_, index)| (index, true)));
        }
    });
    let (set_filter, set_open, set_importing) = (filter.setter(), open.setter(), importing.setter());
    let on_filter = use_callback((), move |filter, ()| {
        set_filter.set(filter);
        set_open.set(None);
    });
    let on_files = use_callback((), move |mut files: Vec<Chosen>, ()| {
        files.retain(|file| !file.path.split('/').skip(1).any(is_hidden));
        set_importing.set((!files.is_empty()).then(|| Rc::new(files)));
    });
    let close = use_callback((importing.setter(), exporting.setter()), |(), (importing, exporting)| {
        importing.set(None);
        exporting.set(false);
    });
    let scene = Scene {
        desk: desk.clone(),
        model: model.clone(),
        filter: (*filter).clone(),
        hits,
        open,
        notices: use_notices(),
    };
    let pickers = |class: &'static str| {
        html! {
            <>
                <FilePicker label="Add files…" {class} multiple=true on_files={&on_files} />
                <FilePicker label="Add a folder…" folder=true on_files={&on_files} />
            </>
        }
    };
    let clear = action(&(props.on_clear.clone(), desk.clone()), move |(on_clear, desk)| {
        let loss =
            if desk.archive.borrow().has_unexported_reviews() { ", with reviews that are not exported" } else { "" };
        if confirm(&format!("Remove {} from the workbench{loss}?", counted(count, "report"))) {
            on_clear.emit(());
        }
    });
    let keys = scene.clone();
    html! {
        <>
            <DropZone class="workbench" on_files={&on_files}>
                if count > 0 {
                    <div class="row toolbar">
                        <h2 id="hit-count" aria-live="polite">
                            if filter.narrows() {
                                { format!("{} of ", number(scene.hits.indices.len())) }
                            }
                            { counted(count, "report") }
                        </h2>
                        { agreement(&scene, &totals) }
                        <div class="row no-print">
                            <button class="quiet danger" onclick={clear}>{ "Remove all" }</button>
                            { pickers("") }
                            <button class="primary" onclick={action(&exporting, |open| open.set(true))}>
                                { "Export…" }
                            </button>
                        </div>
                    </div>
                }
                { banners(&scene, &totals, &props.on_spanish) }
                if count > 0 {
                    <div class="panes" onkeydown={move |event| keys.press(&event)}>
                        <section class="card explore">
                            <Filters filter={(*filter).clone()} ontology={&model.ontology} on_change={&on_filter} />
                            <Chart scene={scene.clone()} on_change={&on_filter} />
                        </section>
                        <List scene={scene.clone()} />
                        <ReviewPane scene={scene.clone()} />
                    </div>
                } else {
                    { welcome(&scene, pickers("primary")) }
                }
            </DropZone>
            if let Some(files) = &*importing {
                <ImportDialog {files} {desk} ontology={&model.ontology} on_close={&close} />
            }
            if *exporting {
                <ExportDialog {scene} on_close={close} />
            }
        </>
    }
}

/// What Office and macOS leave in a folder, beside the user's own files.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX"
}

fn welcome(scene: &Scene, pickers: Html) -> Html {
    let add_samples = action(scene, |scene| {
        let samples = samples(scene.model.ontology.tags_entities());
        scene.desk.add(samples.map(|(title, text)| Entry::new(Record::new(title, text))).collect());
    });
    html! {
        <section class="card welcome">
            <h2>{ "Label a whole archive" }</h2>
            <p>
                { "Drop files or a folder here. Find a cohort, check and correct its labels, and export the result." }
            </p>
            <div class="row">{ pickers }</div>
            <p class="muted">
                { "Excel, CSV, text, JSON, JSONL, HL7, FHIR, DICOM SR, Open-I XML and brat. \
                   The files are read on this device, and are never uploaded." }
            </p>
            <button class="quiet" onclick={add_samples}>{ "Try it with the samples" }</button>
        </section>
    }
}
