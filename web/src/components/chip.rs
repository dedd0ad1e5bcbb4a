//! A label as a small chip. Status is said in words and by shape, never by colour alone.

use radlabel_core::{Ontology, Segment, Status};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct FindingChipProps {
    pub title: AttrValue,
    pub status: Status,
}

#[component]
pub fn FindingChip(FindingChipProps { title, status }: &FindingChipProps) -> Html {
    html! {
        <span class={classes!("chip", status.name())}>
            { title }{ " " }<span class="status">{ status.name() }</span>
        </span>
    }
}

/// A segment's findings, attributes and notes.
pub fn segment_chips(segment: &Segment, ontology: &Ontology) -> Html {
    let attributes = segment.attribute_names().collect::<Vec<_>>().join(", ");
    html! {
        <span class="chips">
            for finding in &segment.findings {
                <FindingChip title={ontology.title(&finding.name).to_owned()} status={finding.status} />
            }
            if !attributes.is_empty() {
                <span class="chip attributes">{ attributes }</span>
            }
            for note in ontology.notes_of(segment) {
                <span class="chip note">{ ontology.title(&note) }</span>
            }
            if segment.labels.is_empty() && segment.findings.is_empty() {
                <span class="chip unlabelled">{ "No label" }</span>
            }
        </span>
    }
}

/// The class that gives an entity type its hue.
pub fn entity_class(kind: &str, ontology: &Ontology) -> String {
    format!("hue-{}", ontology.entities.iter().position(|term| term.name == kind).unwrap_or(0) % 10)
}
