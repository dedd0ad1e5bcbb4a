//! A report's text with its segments or entities marked.

use std::rc::Rc;

use radlabel_core::{Entity, Offsets, Ontology, Report, Segment, Span};
use web_sys::Element;
use yew::prelude::*;

use super::{entity_class, segment_chips};
use crate::context::use_shown;
use crate::nesting::{Node, nest};

/// An index is that of a segment, or of an entity if the report has entities.
#[derive(PartialEq, Properties)]
pub struct HighlightedProps {
    pub report: Rc<Report>,
    pub ontology: Rc<Ontology>,
    /// These stand out, and the others recede.
    #[prop_or_default]
    pub lit: Vec<usize>,
    #[prop_or_default]
    pub selected: Option<usize>,
    /// Whether each segment's labels follow it.
    #[prop_or(true)]
    pub chips: bool,
    /// The pointer is over this one, or over none.
    #[prop_or_default]
    pub on_point: Callback<Option<usize>>,
    #[prop_or_default]
    pub on_pick: Callback<usize>,
}

pub fn spans(report: &Report) -> Vec<Span> {
    match &report.entities {
        Some(entities) => entities.iter().map(Entity::span).collect(),
        None => report.segments().iter().map(Segment::span).collect(),
    }
}

fn index_under(event: &MouseEvent) -> Option<usize> {
    event.target_dyn_into::<Element>()?.closest("mark").ok()??.get_attribute("data-index")?.parse().ok()
}

#[component]
pub fn Highlighted(props: &HighlightedProps) -> Html {
    // A hidden view holds no marks, so the marks in the document are those on screen.
    if !use_shown() {
        return Html::default();
    }
    let offsets = Offsets::new(&props.report.text);
    let nodes = nest(offsets.code_points(), &spans(&props.report));
    let on_pick = props.on_pick.clone();
    html! {
        <div
            class={classes!("report-text", (!props.lit.is_empty()).then_some("has-lit"))}
            onmouseover={props.on_point.reform(|event| index_under(&event))}
            onmouseleave={props.on_point.reform(|_| None)}
            onclick={move |event| index_under(&event).into_iter().for_each(|index| on_pick.emit(index))}
        >
            { draw(&nodes, &offsets, props) }
        </div>
    }
}

fn draw(nodes: &[Node], offsets: &Offsets, props: &HighlightedProps) -> Html {
    let draw_node = |node: &Node| match *node {
        // `data-at` lets a selection in the document be traced back to the text.
        Node::Text(span) => {
            html! { <span data-at={offsets.utf16(span).start.to_string()}>{ offsets.slice(span) }</span> }
        }
        Node::Marked { index, last, ref children } => {
            let (lit, selected) = (props.lit.contains(&index), props.selected == Some(index));
            let mut class = classes!(lit.then_some("lit"), selected.then_some("selected"));
            let (mut kind, mut chips) = (None, None);
            if let Some(entity) = props.report.entities().get(index) {
                class.extend(["entity".to_owned(), entity_class(&entity.kind, &props.ontology)]);
                kind = last.then(|| props.ontology.title(&entity.kind).to_owned());
            } else if let Some(segment) = props.report.segments().get(index) {
                class.push(segment.findings.iter().map(|finding| finding.status).max().map_or("note", |s| s.name()));
                chips = props.chips.then(|| segment_chips(segment, &props.ontology));
            }
            html! {
                <>
                    <mark {class} data-index={index.to_string()} data-type={kind}>
                        { draw(children, offsets, props) }
                    </mark>
                    { chips }
                </>
            }
        }
    };
    nodes.iter().map(draw_node).collect()
}
