//! What the bench says of the archive as a whole: progress, problems, offers and agreement.

use yew::prelude::*;

use super::bench::Scene;
use super::desk::Desk;
use crate::archive::{Agreement, Entry};
use crate::components::action;
use crate::wording::{counted, duration, number};

pub fn is_spanish(entry: &Entry) -> bool {
    entry.out_of_scope() == Some("spanish")
}

/// Counts of reports, which no filter changes.
#[derive(Default)]
pub struct Totals {
    waiting: usize,
    /// Labelled by another model.
    stale: usize,
    /// Not yet handed to the Spanish model.
    spanish: usize,
    out_of_scope: usize,
    reviewed: usize,
    agreement: Agreement,
}

impl Totals {
    pub fn of(desk: &Desk, model: &str) -> Self {
        let archive = desk.archive.borrow();
        let mut totals = Self { agreement: archive.agreement(), ..Self::default() };
        for (index, entry) in archive.entries().iter().enumerate() {
            totals.waiting += usize::from(entry.answer.is_none());
            totals.stale += usize::from(entry.answer.as_ref().is_some_and(|answer| *answer.model != *model));
            totals.spanish += usize::from(index >= desk.handed_over.get() && is_spanish(entry));
            totals.out_of_scope += usize::from(entry.out_of_scope().is_some());
            totals.reviewed += usize::from(entry.review.is_some());
        }
        totals
    }
}

fn banner(text: String, button: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html! { <div class="banner no-print"><p>{ text }</p><button {onclick}>{ button }</button></div> }
}

pub fn banners(scene: &Scene, totals: &Totals, on_spanish: &Callback<()>) -> Html {
    let (desk, &Totals { waiting, stale, spanish, .. }) = (&scene.desk, totals);
    let mut banners = vec![problems(scene)];
    if desk.restoring.get() {
        banners.push(html! { <p class="banner" role="status">{ "Opening the kept work…" }</p> });
    } else if desk.labelling.borrow().is_under_way() || desk.imports.get() > 0 {
        banners.push(progress(scene));
    } else {
        if waiting > 0 {
            let text = format!("The model has not labelled {}.", counted(waiting, "report"));
            banners.push(banner(text, "Label the rest", action(desk, |desk| _ = (desk.label_from(0), desk.changed()))));
        }
        if stale > 0 {
            let text =
                format!("Another model labelled {}. Labelling again keeps every review.", counted(stale, "report"));
            banners.push(banner(text, "Label again", action(desk, |desk| desk.label_again())));
        }
        if spanish > 0 {
            let text = format!("Found {} in Spanish, which this model does not read.", counted(spanish, "report"));
            banners.push(banner(text, "Use the Spanish model", on_spanish.reform(drop)));
        }
    }
    banners.into_iter().collect()
}

fn progress(Scene { desk, model, .. }: &Scene) -> Html {
    let job = desk.labelling.borrow();
    let (left, paused) = (job.left(desk.archive.borrow().entries(), &model.version), job.paused);
    let outlook = match job.seconds_for(left) {
        _ if paused => "Paused.".to_owned(),
        _ if desk.imports.get() > 0 => "Reading the files…".to_owned(),
        Some(seconds) if left > 0 => format!("About {} left.", duration(seconds)),
        _ => String::new(),
    };
    let total = job.done + left;
    html! {
        <div id="progress" class="banner no-print">
            <progress aria-label="Labelling" max={total.max(1).to_string()} value={job.done.to_string()} />
            <p class="grow">{ format!("Labelled {} of {}. {outlook}", number(job.done), number(total)) }</p>
            <div class="row">
                <button onclick={action(desk, move |desk| desk.set_paused(!paused))}>
                    { if paused { "Resume" } else { "Pause" } }
                </button>
                <button onclick={action(desk, |desk| desk.cancel())}>{ "Cancel" }</button>
            </div>
        </div>
    }
}

fn problems(Scene { desk, .. }: &Scene) -> Html {
    let (listed, count) = &*desk.problems.borrow();
    let dismiss = action(desk, |desk| {
        desk.problems.take();
        desk.changed();
    });
    html! {
        if *count > 0 {
            <div id="problems" class="banner error no-print">
                <div class="grow">
                    <p role="alert"><strong>{ format!("{} could not be read.", counted(*count, "item")) }</strong></p>
                    <ul tabindex="0" aria-label="Causes">
                        for problem in listed {
                            <li>{ problem }</li>
                        }
                        if *count > listed.len() {
                            <li>{ format!("and {} more", number(count - listed.len())) }</li>
                        }
                    </ul>
                </div>
                <button onclick={dismiss}>{ "Dismiss" }</button>
            </div>
        }
    }
}

pub fn agreement(scene: &Scene, &Totals { agreement, reviewed, out_of_scope, .. }: &Totals) -> Html {
    let what = if scene.model.ontology.tags_entities() { "entities" } else { "findings" };
    let mut parts = vec![format!("{} reviewed", number(reviewed))];
    if agreement.reports > 0 {
        let f1 = agreement.f1().map(|f1| format!(" (F1 {f1:.2})")).unwrap_or_default();
        parts.push(format!(
            "the model agrees on all {what} in {} of {}{f1}",
            number(agreement.same_reports),
            number(agreement.reports)
        ));
    }
    if out_of_scope > 0 {
        parts.push(format!("{} out of scope", number(out_of_scope)));
    }
    html! { <p id="agreement" class="muted grow">{ parts.join(" · ") }</p> }
}
