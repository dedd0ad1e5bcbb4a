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
    /// Whether each segment has a row of its own, with its labels beside it. If not, the text runs on as it was written.
    #[prop_or(true)]
    pub chips: bool,
    /// The pointer is over this one, or over none.
    #[prop_or_default]
    pub on_point: Callback<Option<usize>>,
    #[prop_or_default]
    pub on_pick: Callback<usize>,
}

pub fn spans(report: &Report) -> Vec<Span> {
    match report.entities() {
        [] => report.segments().iter().map(Segment::span).collect(),
        entities => entities.iter().map(Entity::span).collect(),
    }
}

fn index_under(event: &MouseEvent) -> Option<usize> {
    let element = event.target_dyn_into::<Element>()?.closest("mark, .line").ok()??;
    element.get_attribute("data-index").or(element.get_attribute("data-line"))?.parse().ok()
}

#[component]
pub fn Highlighted(props: &HighlightedProps) -> Html {
    // A hidden view holds no marks, so the marks in the document are those on screen.
    if !use_shown() {
        return Html::default();
    }
    let offsets = Offsets::new(&props.report.text);
    let nodes = nest(offsets.code_points(), &spans(&props.report));
    let in_rows = props.chips && props.report.entities().is_empty() && !props.report.segments().is_empty();
    let on_pick = props.on_pick.clone();
    html! {
        <div
            class={classes!("report-text", in_rows.then_some("rows"), (!props.lit.is_empty()).then_some("has-lit"))}
            onmouseover={props.on_point.reform(|event| index_under(&event))}
            onmouseleave={props.on_point.reform(|_| None)}
            onclick={move |event| index_under(&event).into_iter().for_each(|index| on_pick.emit(index))}
        >
            { if in_rows { draw_rows(&nodes, &offsets, props) } else { draw(&nodes, &offsets, props) } }
        </div>
    }
}

/// `data-at` lets a selection in the document be traced back to the text.
fn run(span: Span, offsets: &Offsets) -> Html {
    html! {
        if !span.is_empty() {
            <span data-at={offsets.utf16(span).start.to_string()}>{ offsets.slice(span) }</span>
        }
    }
}

fn draw(nodes: &[Node], offsets: &Offsets, props: &HighlightedProps) -> Html {
    let draw_node = |node: &Node| match *node {
        Node::Text(span) => run(span, offsets),
        Node::Marked { index, last, ref children } => {
            let (lit, selected) = (props.lit.contains(&index), props.selected == Some(index));
            let mut class = classes!(lit.then_some("lit"), selected.then_some("selected"));
            let mut kind = None;
            if let Some(entity) = props.report.entities().get(index) {
                class.extend(["entity".to_owned(), entity_class(&entity.kind, &props.ontology)]);
                kind = last.then(|| props.ontology.title(&entity.kind).to_owned());
            } else if let Some(segment) = props.report.segments().get(index) {
                class.push(segment.findings.iter().map(|finding| finding.status).max().map_or("note", |s| s.name()));
            }
            html! {
                <mark {class} data-index={index.to_string()} data-type={kind}>{ draw(children, offsets, props) }</mark>
            }
        }
    };
    nodes.iter().map(draw_node).collect()
}

/// A row for each segment, with its labels beside it. What stands before a segment on its line, such as a bullet, stays
/// in its row. Every character is drawn once and in order, though the white space between rows takes no room.
fn draw_rows(nodes: &[Node], offsets: &Offsets, props: &HighlightedProps) -> Html {
    let (mut rows, mut lead) = (Vec::new(), Span::default());
    for (i, node) in nodes.iter().enumerate() {
        match *node {
            Node::Text(span) => {
                let text = offsets.slice(span);
                let before = if i + 1 < nodes.len() { &text[..text.rfind('\n').map_or(0, |at| at + 1)] } else { text };
                let place = |part: &str| span.start + part.chars().count();
                let words_end = place(before.trim_end());
                let words_start = (place(before) - before.trim_start().chars().count()).min(words_end);
                let part = |start, end| run(Span::new(start, end), offsets);
                lead = Span::new(place(before), span.end);
                rows.push(html! {
                    <div>
                        { part(span.start, words_start) }
                        if words_start < words_end {
                            <div class="between">{ part(words_start, words_end) }</div>
                        }
                        { part(words_end, lead.start) }
                    </div>
                });
            }
            Node::Marked { index, .. } => rows.push(html! {
                <div class="line" data-line={index.to_string()}>
                    <div>{ run(std::mem::take(&mut lead), offsets) }{ draw(&nodes[i..=i], offsets, props) }</div>
                    { segment_chips(&props.report.segments()[index], &props.ontology) }
                </div>
            }),
        }
    }
    rows.into_iter().collect()
}
