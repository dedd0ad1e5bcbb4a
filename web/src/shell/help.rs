//! A short help on the labels and the keys.

use radlabel_core::Status;
use yew::prelude::*;

use crate::components::FindingChip;
use crate::context::use_models;

const STATUSES: [(Status, &str, &str); 3] = [
    (Status::Present, "Solid line", "Stated, also as old, stable or probable."),
    (Status::Uncertain, "Dashed line", "Possible, not excluded, or one of two alternatives."),
    (Status::Absent, "Dotted line", "Negated, resolved or removed."),
];

const KEYS: [(&str, &str); 13] = [
    ("A", "Accept the report and open the next"),
    ("J K", "Open the next or the previous report"),
    ("↓ ↑", "Choose the next or the previous highlight"),
    ("→ ←", "Select a word; with Shift, one word more or less"),
    ("1 2 3", "Make the highlight's findings present, uncertain or absent"),
    ("F", "Add a finding or note, or change an entity's type"),
    ("N", "Make a new highlight of the selected words"),
    ("R", "Resize the highlight to the selected words"),
    ("[ ] { }", "Move the highlight's end, or its start, by a word"),
    ("S M D", "Split before the selected word, merge with the next, delete"),
    ("Z Y", "Undo and redo, also with Ctrl or ⌘"),
    ("Tab", "Go on to status, side, size and change"),
    ("Esc", "Return to the text"),
];

#[component]
pub fn Help() -> Html {
    let ontology = use_models().current().map(|model| model.ontology.clone()).unwrap_or_default();
    let findings = ontology.findings.iter().map(|term| (&term.title, &term.covers));
    let others = ontology.notes.iter().chain(&ontology.entities).map(|term| (&term.title, &term.covers));
    html! {
        <div class="help" tabindex="0" role="group" aria-label="Help text">
            <p>
                { "radlabel splits a report into segments, each of which says one thing, and labels them on this \
                   device. The shipped models learned from model-written, model-labelled reports, and they make \
                   mistakes. Check the evidence before you rely on a label." }
            </p>
            <h3>{ "Status" }</h3>
            <dl>
                for (status, line, meaning) in STATUSES {
                    <dt><FindingChip title={line} {status} /></dt>
                    <dd>{ meaning }</dd>
                }
            </dl>
            <h3>{ "Keys for review" }</h3>
            <dl>
                for (keys, effect) in KEYS {
                    <dt>{ for keys.split(' ').map(|key| html! { <kbd>{ key }</kbd> }) }</dt>
                    <dd>{ effect }</dd>
                }
            </dl>
            <h3>{ format!("Labels of the ontology “{}”", ontology.name) }</h3>
            <dl>
                for (title, covers) in findings.chain(others) {
                    <dt>{ title }</dt>
                    <dd>{ covers }</dd>
                }
            </dl>
        </div>
    }
}
