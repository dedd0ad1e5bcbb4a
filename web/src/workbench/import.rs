//! Shows how the chosen files would be read, and lets the user change that.

use std::rc::Rc;

use radlabel_core::Ontology;
use radlabel_formats::{InputFormat, Preview, ReadOptions};
use wasm_bindgen_futures::spawn_local;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::desk::Desk;
use crate::components::{Chosen, Dialog, action, choice};
use crate::transfer::{Glimpse, Input, Worker, message};
use crate::wording::counted;

/// How many files can be looked at one by one.
const LISTED_FILES: usize = 200;

const ENCODINGS: [(&str, &str); 11] = [
    ("windows-1252", "Western (windows-1252, Latin-1)"),
    ("utf-8", "UTF-8"),
    ("utf-16le", "UTF-16 little-endian"),
    ("utf-16be", "UTF-16 big-endian"),
    ("iso-8859-15", "Western (ISO 8859-15)"),
    ("macintosh", "Western (Mac)"),
    ("windows-1250", "Central European (windows-1250)"),
    ("windows-1251", "Cyrillic (windows-1251)"),
    ("shift_jis", "Japanese (Shift JIS)"),
    ("gb18030", "Chinese (GB 18030)"),
    ("euc-kr", "Korean (EUC-KR)"),
];

#[derive(PartialEq, Properties)]
pub struct ImportDialogProps {
    /// At least one.
    pub files: Rc<Vec<Chosen>>,
    pub desk: Rc<Desk>,
    pub ontology: Rc<Ontology>,
    pub on_close: Callback<()>,
}

/// The start of a file as these options read it. Each change of them ends the worker that read it before.
#[hook]
fn use_glimpse(file: Chosen, options: ReadOptions) -> Option<Rc<Glimpse>> {
    let glimpse = use_state(|| None);
    let setter = glimpse.setter();
    use_effect_with((file, options), move |(Chosen { path, file }, options)| {
        let (input, file) = (Input { path: path.clone(), options: options.clone() }, file.clone());
        let worker = Rc::new(Worker::start());
        let job = worker.clone();
        spawn_local(async move {
            let answer = async { job.ask("preview", &[message(&input), file?.into()]).await }.await;
            let failed =
                |problem| Glimpse { table: Preview { problem: Some(problem), ..Preview::default() }, is_table: false };
            if Rc::strong_count(&job) > 1 {
                setter.set(Some(Rc::new(answer.unwrap_or_else(failed))));
            }
        });
        move || worker.stop()
    });
    (*glimpse).clone()
}

#[component]
pub fn ImportDialog(props: &ImportDialogProps) -> Html {
    let files = &props.files;
    let shown = use_state_eq(|| files.iter().position(|file| InputFormat::of_file(&file.path).is_some()).unwrap_or(0));
    let all_options = use_state(|| vec![ReadOptions::default(); files.len()]);
    let (at, options) = (*shown, all_options[*shown].clone());
    let glimpse = use_glimpse(files[at].clone(), options.clone());
    let format = InputFormat::of_file(&files[at].path);
    let alike: Vec<usize> = (0..files.len()).filter(|&i| InputFormat::of_file(&files[i].path) == format).collect();
    let set_for = |indices: Vec<usize>| {
        let all_options = all_options.clone();
        Callback::from(move |options: ReadOptions| {
            let mut all = (*all_options).clone();
            indices.iter().for_each(|&index| all[index] = options.clone());
            all_options.set(all);
        })
    };
    let spread = alike
        .iter()
        .any(|&i| all_options[i] != options)
        .then(|| format!("Read all {} of this kind so", counted(alike.len(), "file")));
    let start = action(
        &(files.clone(), all_options.clone(), props.desk.clone(), props.ontology.clone(), props.on_close.clone()),
        |(files, options, desk, ontology, on_close)| {
            let input = |(file, options): (&Chosen, &ReadOptions)| {
                (file.clone(), Input { path: file.path.clone(), options: options.clone() })
            };
            desk.import(files.iter().zip(options.iter()).map(input).collect(), (**ontology).clone());
            on_close.emit(());
        },
    );
    let listed = (0..files.len()).filter(|&i| i < LISTED_FILES || i == at);
    let (paths, show): (Vec<_>, _) = (listed.map(|i| (i, &files[i].path)).collect(), shown.setter());
    let same = options.clone();
    html! {
        <Dialog title={format!("Add {}", counted(files.len(), "file"))} on_close={&props.on_close}>
            <div class="row">
                <div class="grow">{ choice("File", &paths, &at, Callback::from(move |index| show.set(index))) }</div>
                { encodings(&options, &set_for(vec![at])) }
            </div>
            if let Some(glimpse) = glimpse {
                { columns(&glimpse, format, &options, &set_for(vec![at])) }
                if let Some(problem) = &glimpse.table.problem {
                    <p class="banner error" role="alert">{ problem }</p>
                }
                { table(&glimpse.table) }
            } else {
                <p class="muted" role="status">{ "Reading the start of the file…" }</p>
            }
            <div class="row dialog-actions">
                if let Some(text) = spread {
                    <button onclick={set_for(alike).reform(move |_| same.clone())}>{ text }</button>
                }
                <button class="primary" onclick={start}>{ "Add and label" }</button>
            </div>
        </Dialog>
    }
}

fn setter<Value: 'static>(
    options: &ReadOptions,
    on_change: &Callback<ReadOptions>,
    set: impl Fn(&mut ReadOptions, Value) + 'static,
) -> Callback<Value> {
    let options = options.clone();
    on_change.reform(move |value| {
        let mut options = options.clone();
        set(&mut options, value);
        options
    })
}

/// "Automatic", and then each value with its text.
fn or_automatic<'a>(values: impl Iterator<Item = (String, &'a str)>) -> Vec<(Option<String>, &'a str)> {
    [(None, "Automatic")].into_iter().chain(values.map(|(value, text)| (Some(value), text))).collect()
}

fn encodings(options: &ReadOptions, on_change: &Callback<ReadOptions>) -> Html {
    let encodings = or_automatic(ENCODINGS.into_iter().map(|(label, text)| (label.to_owned(), text)));
    choice("Encoding", &encodings, &options.encoding, setter(options, on_change, |o, encoding| o.encoding = encoding))
}

fn columns(
    glimpse: &Glimpse,
    format: Option<InputFormat>,
    options: &ReadOptions,
    on_change: &Callback<ReadOptions>,
) -> Html {
    let table = &glimpse.table;
    if !glimpse.is_table {
        let is_json = matches!(format, Some(InputFormat::Json | InputFormat::Jsonl));
        return if is_json { fields(options, on_change) } else { Html::default() };
    }
    let names = || table.columns.iter().map(|name| (name.clone(), name.as_str()));
    let id = options.id_column.clone().or(table.id_column.map(|i| table.columns[i].clone()));
    let sheets = or_automatic(table.sheets.iter().map(|name| (name.clone(), name.as_str())));
    let on_sheet =
        setter(options, on_change, |o, sheet| (o.sheet, o.text_columns, o.id_column) = (sheet, Vec::new(), None));
    let on_header = setter(options, on_change, |o, _| {
        (o.no_header, o.text_columns, o.id_column) = (!o.no_header, Vec::new(), None)
    });
    let toggle = |column: usize| {
        let toggled = (0..table.columns.len()).filter(|i| table.text_columns.contains(i) != (*i == column));
        let chosen: Vec<_> = toggled.map(|i| table.columns[i].clone()).collect();
        setter(options, on_change, move |o, _| o.text_columns = chosen.clone())
    };
    html! {
        <>
            <div class="row">
                if sheets.len() > 2 {
                    { choice("Sheet", &sheets, &options.sheet, on_sheet) }
                }
                { choice("Id", &or_automatic(names()), &id, setter(options, on_change, |o, id| o.id_column = id)) }
                <button class="toggle" role="switch" aria-checked={options.no_header.to_string()} onclick={on_header}>
                    { "The table has no header" }
                </button>
            </div>
            <div class="field" role="group" aria-label="Report text">
                { "Report text: one column, or several that are read together" }
                <div class="row columns">
                    for (i, name) in table.columns.iter().enumerate() {
                        <button
                            class="pill"
                            aria-pressed={table.text_columns.contains(&i).to_string()}
                            onclick={toggle(i)}
                        >
                            { name }
                        </button>
                    }
                </div>
            </div>
        </>
    }
}

/// JSON has no header to choose from, so its fields are named.
fn fields(options: &ReadOptions, on_change: &Callback<ReadOptions>) -> Html {
    let field = |label: &str, value: Option<&String>, set: fn(&mut ReadOptions, Option<String>)| {
        let typed = |event: Event| {
            Some(event.target_unchecked_into::<HtmlInputElement>().value()).filter(|name| !name.is_empty())
        };
        let onchange = setter(options, on_change, set).reform(typed);
        html! {
            <label class="field">
                { label }
                <input
                    placeholder="Automatic"
                    value={value.cloned().unwrap_or_default()}
                    spellcheck="false"
                    autocomplete="off"
                    {onchange}
                />
            </label>
        }
    };
    html! {
        <div class="row">
            { field("Report text", options.text_columns.first(), |o, name| o.text_columns = Vec::from_iter(name)) }
            { field("Id", options.id_column.as_ref(), |o, name| o.id_column = name) }
        </div>
    }
}

fn table(table: &Preview) -> Html {
    let class = |i: usize| (table.text_columns.contains(&i) || table.id_column == Some(i)).then_some("used");
    html! {
        if !table.rows.is_empty() {
            <div class="preview" tabindex="0" role="group" aria-label="Preview">
                <table>
                    <tr>
                        for (i, name) in table.columns.iter().enumerate() {
                            <th scope="col" class={class(i)}>{ name }</th>
                        }
                    </tr>
                    for row in &table.rows {
                        <tr>
                            for (i, cell) in row.iter().enumerate() {
                                <td class={class(i)}>{ cell.chars().take(200).collect::<String>() }</td>
                            }
                        </tr>
                    }
                </table>
            </div>
        }
    }
}
