//! The hits, of which only those in sight are drawn.

use radlabel_core::{Offsets, Ontology, Report, Span, Status};
use web_sys::Element;
use yew::prelude::*;

use super::bench::{Command, Scene};
use crate::archive::State;
use crate::context::use_shown;
use crate::host::window;
use crate::wording::capitalised;

/// In pixels. `workbench.css` gives the rows this height.
const ROW_HEIGHT: usize = 84;
const SPARE_ROWS: usize = 6;
/// The code points of a report that a row shows.
const SNIPPET: usize = 160;

#[derive(PartialEq, Properties)]
pub struct ListProps {
    pub scene: Scene,
}

#[component]
pub fn List(ListProps { scene }: &ListProps) -> Html {
    let (node, top_row, shown) = (use_node_ref(), use_state_eq(|| 0), use_shown());
    let (hits, open) = (&scene.hits.indices, scene.open_index());
    let place = open.and_then(|open| scene.desk.archive.borrow().position(open, &scene.hits, &scene.filter).ok());
    let (list, set_top_row) = (node.clone(), top_row.setter());
    use_effect_with((*scene.open, scene.filter.clone(), hits.is_empty(), shown), move |_| {
        let (Some(list), Some(place)) = (list.cast::<Element>(), place) else { return };
        let (top, height) = ((place * ROW_HEIGHT) as f64, f64::from(list.client_height()));
        let lowest = (top + ROW_HEIGHT as f64 - height).min(top);
        list.scroll_to_with_x_and_y(0.0, f64::from(list.scroll_top()).clamp(lowest, top));
        // A list that has just been built starts at the top, and no event says so.
        set_top_row.set(first_in_sight(&list));
    });
    let set_top_row = top_row.setter();
    let onscroll = move |event: Event| set_top_row.set(first_in_sight(&event.target_unchecked_into()));
    let keys = scene.clone();
    let onkeydown = move |event: KeyboardEvent| {
        let jump = |hit: Option<&usize>| hit.map(|&index| Command::Open(index, false));
        let command = match event.key().as_str() {
            "ArrowDown" => Some(Command::Move(true, false)),
            "ArrowUp" => Some(Command::Move(false, false)),
            "Home" => jump(keys.hits.indices.first()),
            "End" => jump(keys.hits.indices.last()),
            "Enter" => open.map(|index| Command::Open(index, true)),
            _ => None,
        };
        if let Some(command) = command {
            event.prevent_default();
            keys.command(command);
        }
    };
    let screen = window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(0.0) as usize;
    let end = (*top_row + screen / ROW_HEIGHT + SPARE_ROWS).min(hits.len());
    let drawn = top_row.saturating_sub(SPARE_ROWS).min(end)..end;
    let active = place.filter(|place| drawn.contains(place)).map(|place| format!("hit-{place}"));
    html! {
        <section class="card hits no-print">
            if hits.is_empty() {
                <p class="empty">{ "No report matches. Widen the search or clear the filters." }</p>
            } else {
                <div
                    ref={node}
                    role="listbox"
                    tabindex="0"
                    aria-label="Hits"
                    aria-activedescendant={active}
                    {onscroll}
                    {onkeydown}
                >
                    <div role="presentation" style={format!("height: {}px", hits.len() * ROW_HEIGHT)}>
                        { for drawn.map(|at| row(scene, at, place == Some(at))) }
                    </div>
                </div>
            }
        </section>
    }
}

fn first_in_sight(list: &Element) -> usize {
    usize::try_from(list.scroll_top()).unwrap_or(0) / ROW_HEIGHT
}

fn row(scene: &Scene, place: usize, is_open: bool) -> Html {
    let (index, archive) = (scene.hits.indices[place], scene.desk.archive.borrow());
    let (report, state) = (archive.entries()[index].report(), archive.entries()[index].state());
    let evidence = scene.filter.evidence(&report).unwrap_or_default();
    let offsets = Offsets::new(&report.text);
    let shown = offsets.slice(Span::new(evidence.start, evidence.end.min(evidence.start + SNIPPET)));
    html! {
        <div
            key={index}
            id={format!("hit-{place}")}
            class="hit"
            role="option"
            aria-selected={is_open.to_string()}
            aria-posinset={(place + 1).to_string()}
            aria-setsize={scene.hits.indices.len().to_string()}
            style={format!("top: {}px", place * ROW_HEIGHT)}
            onclick={scene.on(Command::Open(index, true))}
        >
            <div class="hit-head">
                <strong>{ &report.id }</strong>
                if state != State::Unreviewed {
                    <span class={classes!("state", state.name())}>{ capitalised(state.name()) }</span>
                }
            </div>
            <p>
                <span class="evidence">{ shown }</span>
                <span class="muted">{ offsets.slice(Span::new(evidence.end, evidence.end + SNIPPET)) }</span>
            </p>
            <p class="found">{ found(&report, state, &scene.model.ontology) }</p>
        </div>
    }
}

fn found(report: &Report, state: State, ontology: &Ontology) -> Html {
    let positive: Vec<_> = report.findings.iter().filter(|finding| finding.status.is_positive()).collect();
    let muted = |text: String| html! { <span class="muted">{ text }</span> };
    match () {
        () if state == State::Unlabelled => Html::default(),
        () if report.out_of_scope.is_some() => html! { <span class="problem">{ "Out of scope: not labelled" }</span> },
        () if ontology.tags_entities() => muted(format!("Entities: {}", report.entities().len())),
        () if positive.is_empty() => muted("No finding is present or uncertain".to_owned()),
        () => html! {
            for finding in positive {
                <span class={classes!("chip", finding.status.name())}>
                    { ontology.title(&finding.name) }
                    if finding.status == Status::Uncertain {
                        <span class="status">{ " uncertain" }</span>
                    }
                </span>
            }
        },
    }
}
