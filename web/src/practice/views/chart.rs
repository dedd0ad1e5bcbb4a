//! Progress over time, for all findings or for one, and the weakest findings first.

use js_sys::{Date, Object};
use radlabel_core::Ontology;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::opening;
use crate::compare::download_csv;
use crate::components::{FilePicker, action, download};
use crate::context::{Keeping, Kept, use_keep, use_notices};
use crate::host::confirm;
use crate::practice::progress::{Attempt, Progress, SOUND, strength};
use crate::stored::Stored;
use crate::wording::counted;

/// A point of the line is the share that was right in this many attempts up to it.
const WINDOW: usize = 5;
const DRAWN_ATTEMPTS: usize = 200;
const DRAWN_MARKS: usize = 12;

#[derive(PartialEq, Properties)]
pub struct ProgressChartProps {
    pub progress: Kept<Progress>,
}

fn day(attempt: &Attempt) -> String {
    Date::new(&attempt.at.as_str().into()).to_locale_date_string("default", &Object::new()).into()
}

/// Each attempt comes with the share of it that was right.
fn chart(title: &str, attempts: &[(&Attempt, f64)]) -> Html {
    let first = attempts.len().saturating_sub(DRAWN_ATTEMPTS);
    let point = |index: usize| {
        let recent = &attempts[(index + 1).saturating_sub(WINDOW)..=index];
        let share = recent.iter().map(|attempt| attempt.1).sum::<f64>() / recent.len() as f64;
        (100.0 * (index - first) as f64 / (attempts.len() - first - 1).max(1) as f64, 100.0 * share)
    };
    let points = Vec::from_iter((first..attempts.len()).map(point));
    let line = Vec::from_iter(points.iter().map(|(x, y)| format!("{x:.1},{:.1}", 100.0 - y))).join(" ");
    let (Some(start), Some(end)) = (points.first(), points.last()) else { return Html::default() };
    let said =
        format!("{title}: from {:.0}% right to {:.0}%, over {}", start.1, end.1, counted(points.len(), "attempt"));
    html! {
        <figure class="trend">
            <figcaption><strong>{ title }</strong><span class="muted">{ format!(" Share right in the last {WINDOW} attempts") }</span></figcaption>
            <div class="scale muted" aria-hidden="true"><span>{ "100%" }</span><span>{ "50%" }</span><span>{ "0%" }</span></div>
            <div class="plot" role="img" aria-label={said}>
                <svg viewBox="0 0 100 100" preserveAspectRatio="none"><polyline points={line} /></svg>
                for (&(x, y), &(attempt, share)) in points.iter().zip(&attempts[first..]) {
                    <span
                        class={classes!("mark", if share == 1.0 { "right" } else { "wrong" })}
                        style={format!("left: {x:.1}%; bottom: {y:.1}%")}
                        title={format!("{}: {:.0}% right", day(attempt), 100.0 * share)}
                    />
                }
            </div>
            <div class="days muted"><span>{ day(attempts[first].0) }</span><span>{ day(attempts[attempts.len() - 1].0) }</span></div>
        </figure>
    }
}

#[component]
pub fn ProgressChart(ProgressChartProps { progress }: &ProgressChartProps) -> Html {
    let (keep, notices, chosen) = (use_keep(), use_notices(), use_state_eq(|| None::<String>));
    let (ontology, by_finding) = (Ontology::chest(), progress.by_finding());
    let share = |attempt: &Attempt| match attempt.marks.len() {
        0 => 1.0,
        count => attempt.marks.values().filter(|&&is_right| is_right).count() as f64 / count as f64,
    };
    let trend = match chosen.as_deref().and_then(|name| by_finding.get_key_value(name)) {
        Some((name, all)) => {
            chart(ontology.title(name), &Vec::from_iter(all.iter().map(|&(one, is)| (one, f64::from(is)))))
        }
        None => chart("All findings", &Vec::from_iter(progress.attempts.iter().map(|one| (one, share(one))))),
    };
    let mut findings = Vec::from_iter(&by_finding);
    findings.sort_by(|a, b| strength(a.1).total_cmp(&strength(b.1)));
    let row = |(&name, all): (&&str, &Vec<(&Attempt, bool)>)| {
        let is_pressed = chosen.as_deref() == Some(name);
        let next = (!is_pressed).then(|| name.to_owned());
        html! {
            <tr>
                <th scope="row">
                    <button class="quiet" aria-pressed={is_pressed.to_string()} onclick={action(&chosen, move |chosen| chosen.set(next.clone()))}>
                        { ontology.title(name) }
                    </button>
                </th>
                <td>{ format!("{} of {}", all.iter().filter(|answer| answer.1).count(), all.len()) }</td>
                <td>
                    for &(attempt, is_right) in &all[all.len().saturating_sub(DRAWN_MARKS)..] {
                        <span
                            class={classes!("mark", if is_right { "right" } else { "wrong" })}
                            role="img"
                            title={format!("{}: {}", day(attempt), if is_right { "right" } else { "wrong" })}
                        />
                    }
                </td>
                <td>{ if strength(all) < SOUND { "Comes back sooner" } else { "" } }</td>
            </tr>
        }
    };
    let target = progress.clone();
    let on_files = opening::stored(notices.clone(), move |earlier: Progress| {
        target.change(|progress| progress.take_in(earlier));
        Ok(())
    });
    let turn_on = action(&notices, move |notices| {
        let notices = notices.clone();
        spawn_local(async move { keep.turn_on().await.unwrap_or_else(|error| notices.error(error)) });
    });
    let forget = action(progress, |progress| {
        if confirm("Forget all your attempts?") {
            progress.change(|progress| progress.attempts.clear());
        }
    });
    let export =
        action(progress, |progress| download_csv("radlabel-progress.csv", &Progress::header(), progress.rows()));
    let save = action(progress, |progress| download("radlabel-progress.json", progress.write().as_bytes()));
    html! {
        <section class="card progress">
            <div class="card-head">
                <h2>{ counted(progress.attempts.len(), "attempt") }</h2>
                <div class="row">
                    <FilePicker label="Open progress…" class="quiet" accept=".json" {on_files} />
                    if !progress.attempts.is_empty() {
                        <button class="quiet" onclick={save}>{ "Save progress" }</button>
                        <button class="quiet" onclick={export}>{ "Export as CSV" }</button>
                        <button class="quiet danger" onclick={forget}>{ "Forget" }</button>
                    }
                </div>
            </div>
            <div class="card-body stack">
                if keep.0 == Keeping::Off {
                    <div class="banner no-print">
                        <p>{ "Your progress ends with this tab, unless you save it or let the page keep your work." }</p>
                        <button onclick={turn_on}>{ "Keep my work on this device" }</button>
                    </div>
                }
                if progress.attempts.is_empty() {
                    <p class="empty">{ "Answer a case, and your progress shows here, finding by finding." }</p>
                }
                { trend }
                if !findings.is_empty() {
                    <div class="scrolls" tabindex="0" role="group" aria-label="Progress by finding">
                        <table>
                            <tr>{ for ["Finding", "Right", "Oldest to newest", "Next"].map(|name| html! { <th scope="col">{ name }</th> }) }</tr>
                            { for findings.into_iter().map(row) }
                        </table>
                    </div>
                }
            </div>
        </section>
    }
}
