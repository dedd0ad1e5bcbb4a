//! Many pairs: the choice of their files and columns, and the progress of the work.

use std::rc::Rc;

use radlabel_core::Ontology;
use radlabel_core::compare::pairing::usual_columns;
use radlabel_formats::ReadOptions;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::job::{self, Pairs, Source};
use super::results::Results;
use crate::components::{Chosen, DropZone, FilePicker, action, choice};
use crate::context::{Model, use_notices};
use crate::transfer::{Glimpse, Input, Worker, message};
use crate::wording::{counted, number};

#[derive(PartialEq, Properties)]
pub struct BatchProps {
    pub model: Rc<Model>,
    pub ontology: Rc<Ontology>,
}

/// The header of the first file, if that is a table.
#[hook]
fn use_header(files: Vec<Chosen>, encoding: Option<String>) -> Vec<String> {
    let header = use_state_eq(Vec::new);
    let setter = header.setter();
    use_effect_with((files.first().cloned(), encoding), move |(first, encoding)| {
        setter.set(Vec::new());
        let worker = first.clone().and_then(|Chosen { path, file }| {
            let input = Input { path, options: ReadOptions { encoding: encoding.clone(), ..ReadOptions::default() } };
            let (arguments, worker) = ([message(&input), file.ok()?.into()], Rc::new(Worker::start()));
            let job = worker.clone();
            spawn_local(async move {
                if let Ok(Glimpse { table, is_table: true }) = job.ask("preview", &arguments).await {
                    setter.set(table.columns);
                }
            });
            Some(worker)
        });
        move || worker.into_iter().for_each(|worker| worker.stop())
    });
    (*header).clone()
}

#[component]
pub fn Batch(BatchProps { model, ontology }: &BatchProps) -> Html {
    let (drafts, finals) = (use_state_eq(Vec::<Chosen>::new), use_state_eq(Vec::<Chosen>::new));
    let (chosen, encoding) = (use_state_eq(|| [None::<String>, None]), use_state_eq(|| None::<String>));
    let (progress, pairs) = (use_state_eq(|| None::<(usize, usize)>), use_state(|| None::<Rc<Pairs>>));
    let (runs, notices) = (use_mut_ref(|| 0), use_notices());
    let is_one_table = finals.is_empty() || *finals == *drafts;
    let files = [(*drafts).clone(), if is_one_table { (*drafts).clone() } else { (*finals).clone() }];
    let draft_header = use_header(files[0].clone(), (*encoding).clone());
    let headers = [draft_header, use_header(files[1].clone(), (*encoding).clone())];
    let is_json = drafts.first().is_some_and(|first| first.path.to_lowercase().contains("json"));
    let columns = [0, 1].map(|side| {
        let usual = usual_columns(&headers[side])[side].cloned();
        let field = (is_one_table && is_json).then(|| ["draft", "final"][side].to_owned());
        chosen[side].clone().filter(|name| headers[side].contains(name)).or(usual).or(field)
    });
    let is_ready =
        !drafts.is_empty() && (!is_one_table || columns.iter().all(Option::is_some) && columns[0] != columns[1]);
    let sources: [Source; 2] = [0, 1].map(|side| {
        let text_columns = Vec::from_iter(columns[side].clone());
        (files[side].clone(), ReadOptions { text_columns, encoding: (*encoding).clone(), ..ReadOptions::default() })
    });
    let state = (sources, model.clone(), runs.clone(), progress.setter(), pairs.setter(), notices);
    let start = action(&state, |state| {
        let (sources, model, runs, progress, pairs, notices) = state.clone();
        let run = *runs.borrow();
        progress.set(Some((0, 0)));
        spawn_local(async move {
            let is_wanted = || *runs.borrow() == run;
            let on_progress = |done, all| is_wanted().then(|| progress.set(Some((done, all)))).is_some();
            let outcome = job::run(sources, &model, on_progress).await;
            if is_wanted() {
                progress.set(None);
                outcome.map_or_else(|error| notices.error(error), |done| pairs.set(Some(Rc::new(done))));
            }
        });
    });
    let cancel = action(&(runs, progress.setter()), |(runs, progress)| {
        *runs.borrow_mut() += 1;
        progress.set(None);
    });
    let source = |side: usize, title: &str, button: &'static str, state: &UseStateHandle<Vec<Chosen>>| {
        let (set_files, chosen) = (state.setter(), chosen.clone());
        let on_files = Callback::from(move |files| set_files.set(files));
        let on_column = Callback::from(move |column: Option<String>| {
            chosen.set([0, 1].map(|other| if other == side { column.clone() } else { chosen[other].clone() }));
        });
        let mut options = vec![(None, if is_one_table { "Choose…" } else { "Automatic" })];
        options.extend(headers[side].iter().map(|name| (Some(name.clone()), name.as_str())));
        let named = match &state[..] {
            [] if side == 1 => "Or a column of the same table".to_owned(),
            [] => "CSV, Excel, JSONL, HL7 or text".to_owned(),
            [only] => only.path.clone(),
            many => counted(many.len(), "file"),
        };
        html! {
            <DropZone class="source stack" on_files={&on_files}>
                <h3>{ title }</h3>
                <div class="row">
                    <FilePicker label={button} multiple=true {on_files} />
                    <span class="muted grow">{ named }</span>
                    if !state.is_empty() {
                        <button class="quiet" onclick={action(state, |state| state.set(Vec::new()))}>{ "Remove" }</button>
                    }
                </div>
                if !headers[side].is_empty() {
                    { choice(["Column of drafts", "Column of final reports"][side], &options, &columns[side], on_column) }
                }
            </DropZone>
        }
    };
    let encodings = [(None, "Automatic"), (Some("windows-1252".to_owned()), "Western (windows-1252, Latin-1)")];
    let set_encoding = encoding.setter();
    html! {
        <div class="stack">
            <section class="card no-print">
                <div class="card-head"><h2>{ "Two files with the same ids, or one table with both reports" }</h2></div>
                <div class="card-body stack">
                    <div class="sides">
                        { source(0, "Drafts", "Choose drafts…", &drafts) }
                        { source(1, "Final reports", "Choose final reports…", &finals) }
                    </div>
                    <div class="row">
                        { choice("Encoding", &encodings, &encoding, Callback::from(move |name| set_encoding.set(name))) }
                        <span class="grow" />
                        if let Some((done, all)) = *progress {
                            <span role="status">{ if all == 0 { "Reading…".to_owned() } else { format!("{} of {}", number(done), counted(all, "pair")) } }</span>
                            <progress aria-label="Comparing" max={all.max(1).to_string()} value={done.to_string()} />
                            <button onclick={cancel}>{ "Cancel" }</button>
                        } else {
                            <button class="primary" disabled={!is_ready} onclick={start}>{ "Compare all" }</button>
                        }
                    </div>
                </div>
            </section>
            if let Some(pairs) = &*pairs {
                <Results key={Rc::as_ptr(pairs).addr()} {pairs} {ontology} />
            }
        </div>
    }
}
