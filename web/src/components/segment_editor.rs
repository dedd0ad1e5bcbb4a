//! The labels of one segment, as a form.

use std::rc::Rc;

use radlabel_core::edit::Edit;
use radlabel_core::{Attribute, Ontology, Segment, Status};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::Select;
use crate::wording::capitalised;

#[derive(PartialEq, Properties)]
pub struct SegmentEditorProps {
    pub segment: Segment,
    /// The segment's index, for the edits.
    pub index: usize,
    pub ontology: Rc<Ontology>,
    pub on_edit: Callback<Edit>,
}

/// The name of the finding or note with this title, or of the only one whose title holds it.
fn named<'a>(typed: &str, ontology: &'a Ontology) -> Result<&'a str, &'static str> {
    let typed = typed.trim().to_lowercase();
    let title = |name: &str| ontology.title(name).to_lowercase();
    if let Some(name) = ontology.names().find(|&name| title(name) == typed || name == typed) {
        return Ok(name);
    }
    match ontology.names().filter(|&name| title(name).contains(&typed)).collect::<Vec<_>>()[..] {
        [name] => Ok(name),
        [] => Err("No finding or note has that name."),
        _ => Err("Several labels match. Choose one from the list."),
    }
}

#[component]
pub fn SegmentEditor(SegmentEditorProps { segment, index, ontology, on_edit }: &SegmentEditorProps) -> Html {
    let (input, problem, index) = (use_node_ref(), use_state_eq(|| None), *index);
    let list = use_memo((), |()| format!("labels-{}", js_sys::Math::random()));
    let edit = |edit: Edit| on_edit.reform(move |_: MouseEvent| edit.clone());
    let remove = |title: &str, removal| {
        html! {
            <button class="quiet" aria-label={format!("Remove {title}")} onclick={edit(removal)}>{ "Remove" }</button>
        }
    };
    let onsubmit = {
        let (input, problem, ontology, on_edit) = (input.clone(), problem.setter(), ontology.clone(), on_edit.clone());
        move |event: SubmitEvent| {
            event.prevent_default();
            let Some(input) = input.cast::<HtmlInputElement>() else { return };
            let name = named(&input.value(), &ontology);
            problem.set(name.err());
            let Ok(name) = name else { return };
            input.set_value("");
            on_edit.emit(match ontology.is_note(name) {
                true => Edit::Note(index, name.to_owned(), true),
                false => Edit::Finding(index, name.to_owned(), Some(Status::Present)),
            });
        }
    };
    let attribute = |&kind: &Attribute| {
        let values = (0..kind.value_count()).map(|i| (i.to_string(), capitalised(kind.value_name(i))));
        // An absent finding can still be marked as resolved.
        let disabled =
            if kind == Attribute::Change { segment.findings.is_empty() } else { !segment.takes_attributes() };
        html! {
            <Select
                label={capitalised(kind.name())}
                options={Vec::from_iter([(String::new(), "Not stated".to_owned())].into_iter().chain(values))}
                value={segment.attribute(kind).map(|i| i.to_string()).unwrap_or_default()}
                {disabled}
                on_change={on_edit.reform(move |value: String| Edit::Attribute(index, kind, value.parse().ok()))}
            />
        }
    };
    html! {
        <div class="segment-editor">
            <ul>
                for finding in &segment.findings {
                    <li>
                        <span class="title">
                            { ontology.title(&finding.name) }
                            if let Some(score) = finding.score {
                                <span class="muted" title="How sure the model is">
                                    { format!(" {:.0}%", score * 100.0) }
                                </span>
                            }
                        </span>
                        <span class="switch" role="group" aria-label={ontology.title(&finding.name).to_owned()}>
                            for &status in Status::ALL.iter().rev() {
                                <button
                                    aria-pressed={(finding.status == status).to_string()}
                                    onclick={edit(Edit::Finding(index, finding.name.clone(), Some(status)))}
                                >
                                    { capitalised(status.name()) }
                                </button>
                            }
                        </span>
                        { remove(ontology.title(&finding.name), Edit::Finding(index, finding.name.clone(), None)) }
                    </li>
                }
                for note in ontology.notes_of(segment) {
                    <li>
                        <span class="title">{ ontology.title(&note) }<span class="muted">{ " note" }</span></span>
                        { remove(ontology.title(&note), Edit::Note(index, note.clone(), false)) }
                    </li>
                }
            </ul>
            <div class="row">
                <form class="row grow" {onsubmit}>
                    <label class="field grow">
                        { "Add a finding or note" }
                        <input
                            ref={input}
                            class="add-label"
                            list={list.to_string()}
                            spellcheck="false"
                            autocomplete="off"
                        />
                    </label>
                    <datalist id={list.to_string()}>
                        for name in ontology.names() {
                            <option value={ontology.title(name).to_owned()} />
                        }
                    </datalist>
                    <button>{ "Add" }</button>
                </form>
                { for Attribute::ALL.iter().map(attribute) }
            </div>
            if let Some(problem) = *problem {
                <p class="problem" role="alert">{ problem }</p>
            }
        </div>
    }
}
