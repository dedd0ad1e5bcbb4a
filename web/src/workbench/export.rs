//! Asks which reports to export, and in which format.

use radlabel_core::chexpert;
use radlabel_formats::{OutputFormat, Rows};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::bench::Scene;
use crate::components::{Dialog, choice};
use crate::wording::{counted, sentence};

fn described(format: OutputFormat) -> (&'static str, &'static str) {
    match format {
        OutputFormat::Jsonl => {
            ("JSONL", "Holds everything. It opens here again with its corrections, and trains as it is.")
        }
        OutputFormat::Xlsx => ("Excel", "Your own columns, and then the labels."),
        OutputFormat::Csv => ("CSV", "Your own columns, and then the labels."),
        OutputFormat::Chexpert => ("CheXpert labeler", "The text and 14 observations, in that tool's columns."),
        OutputFormat::Chexbert => ("CheXbert", "The text and 14 observations, in that tool's columns."),
        OutputFormat::Brat => ("brat", "A zip of .txt and .ann pairs."),
        OutputFormat::Text => ("Text", "For people to read."),
    }
}

#[derive(PartialEq, Properties)]
pub struct ExportDialogProps {
    pub scene: Scene,
    pub on_close: Callback<()>,
}

#[component]
pub fn ExportDialog(ExportDialogProps { scene, on_close }: &ExportDialogProps) -> Html {
    let (format, rows) = (use_state_eq(|| OutputFormat::Jsonl), use_state_eq(Rows::default));
    let filtered = use_state_eq(|| scene.filter.narrows());
    let (progress, problem, wanted) = (use_state_eq(|| None), use_state_eq(|| None), use_mut_ref(|| true));
    let closed = wanted.clone();
    use_effect_with((), move |()| move || _ = closed.replace(false));

    let (archive, ontology) = (scene.desk.archive.borrow(), &scene.model.ontology);
    let mut indices = if *filtered { scene.hits.indices.clone() } else { Vec::from_iter(0..archive.entries().len()) };
    let asked = indices.len();
    // In a file, a report without labels would pass for one without findings.
    indices.retain(|&index| archive.entries()[index].labels().is_some());
    indices.sort_unstable();
    let count = indices.len();

    let is_offered = |format: &OutputFormat| {
        !matches!(format, OutputFormat::Chexpert | OutputFormat::Chexbert) || chexpert::is_mapped(ontology)
    };
    let formats: Vec<_> =
        OutputFormat::NAMES.iter().map(|named| named.1).filter(is_offered).map(|f| (f, described(f).0)).collect();
    let scopes = [
        (false, format!("All ({})", counted(archive.entries().len(), "report"))),
        (true, format!("Filtered ({})", counted(scene.hits.indices.len(), "report"))),
    ];
    let scopes = &scopes[..if scene.filter.narrows() { 2 } else { 1 }];
    let parts = [
        (Rows::Reports, "A report"),
        (Rows::Segments, if ontology.tags_entities() { "An entity" } else { "A segment" }),
    ];
    let is_table = matches!(*format, OutputFormat::Csv | OutputFormat::Xlsx);
    let layout = (*format, if is_table { *rows } else { Rows::Reports });
    let job = (scene.clone(), indices, progress.setter(), problem.setter(), wanted, on_close.clone());
    let onclick = move |_| {
        let (scene, indices, progress, problem, wanted, on_close) = job.clone();
        progress.set(Some(0));
        spawn_local(async move {
            let on_progress = |done| {
                progress.set(Some(done));
                *wanted.borrow()
            };
            match scene.desk.export(&indices, layout, &scene.model.ontology, on_progress).await {
                Ok(()) if *wanted.borrow() => on_close.emit(()),
                outcome => problem.set(outcome.err()),
            }
            progress.set(None);
        });
    };
    html! {
        <Dialog title="Export" {on_close}>
            <div class="row">
                { choice("Format", &formats, &format, setting(&format)) }
                { choice("Which", scopes, &filtered, setting(&filtered)) }
                if is_table {
                    { choice("A row for", &parts, &rows, setting(&rows)) }
                }
            </div>
            <p class="muted">{ described(*format).1 }</p>
            if count < asked {
                <p class="banner">
                    { format!("This leaves out {} not yet labelled.", counted(asked - count, "report")) }
                </p>
            }
            if let Some(problem) = &*problem {
                <p class="banner error" role="alert">{ format!("Nothing was exported. {}", sentence(problem)) }</p>
            }
            <div class="row dialog-actions">
                if let Some(done) = *progress {
                    <progress aria-label="Export" max={count.to_string()} value={done.to_string()} />
                }
                <button class="primary" disabled={count == 0 || progress.is_some()} {onclick}>
                    { format!("Export {}", counted(count, "report")) }
                </button>
            </div>
        </Dialog>
    }
}

fn setting<Value: 'static>(state: &UseStateHandle<Value>) -> Callback<Value> {
    let setter = state.setter();
    Callback::from(move |value| setter.set(value))
}
