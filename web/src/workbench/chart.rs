//! How often each finding occurs. A click on a bar filters by it.

use std::cmp::Reverse;

use radlabel_core::Status;
use yew::prelude::*;

use super::bench::Scene;
use crate::archive::{Filter, Wanted};
use crate::components::entity_class;
use crate::wording::number;

#[derive(PartialEq, Properties)]
pub struct ChartProps {
    pub scene: Scene,
    pub on_change: Callback<Filter>,
}

#[component]
pub fn Chart(ChartProps { scene, on_change }: &ChartProps) -> Html {
    let (ontology, filter) = (&scene.model.ontology, &scene.filter);
    // As a click would choose, so that a bar's count is the number of hits that it gives.
    let wanted = if filter.status == Wanted::Any { Wanted::Positive } else { filter.status };
    let statuses: Vec<Status> = Status::ALL.iter().rev().copied().filter(|&status| wanted.admits(status)).collect();
    let total = |counts: &[usize; 3]| statuses.iter().map(|&status| counts[status as usize]).sum::<usize>();
    let names = ontology.names().filter(|name| !ontology.is_note(name));
    let mut bars: Vec<_> =
        names.map(|name| (name, scene.hits.count(name, ontology))).filter(|bar| total(&bar.1) > 0).collect();
    bars.sort_by_key(|(_, counts)| Reverse(total(counts)));
    let longest = bars.first().map_or(1, |(_, counts)| total(counts));
    let draw = |&(name, counts): &(&str, [usize; 3])| {
        let pressed = filter.term.as_deref() == Some(name);
        let next = filter.with_term((!pressed).then(|| name.to_owned()));
        let parts: Vec<_> =
            statuses.iter().map(|&status| (status, counts[status as usize])).filter(|part| part.1 > 0).collect();
        let tip: Vec<_> = parts.iter().map(|(status, count)| format!("{} {status}", number(*count))).collect();
        let hue = ontology.tags_entities().then(|| entity_class(name, ontology));
        html! {
            <li key={name}>
                <button
                    aria-pressed={pressed.to_string()}
                    title={(!ontology.tags_entities()).then(|| tip.join(", "))}
                    onclick={on_change.reform(move |_| next.clone())}
                >
                    <span>{ ontology.title(name) }</span>
                    { " " }
                    <span class="muted">{ number(total(&counts)) }</span>
                    <span class="bar">
                        for (status, count) in parts {
                            <span
                                class={hue.clone().unwrap_or(status.to_string())}
                                style={format!("width: {:.1}%", 100.0 * count as f64 / longest as f64)}
                            />
                        }
                    </span>
                </button>
            </li>
        }
    };
    html! {
        <div class="chart">
            <div class="row">
                <h3 class="grow">{ "How often" }</h3>
                if !ontology.tags_entities() {
                    for status in &statuses {
                        <span class="legend">
                            <span class="bar"><span class={status.name()} /></span>{ status.name() }
                        </span>
                    }
                }
            </div>
            if bars.is_empty() {
                <p class="muted">{ "Nothing to count." }</p>
            }
            <ul>{ for bars.iter().map(draw) }</ul>
        </div>
    }
}
