//! The discrepancies of one pair above its two reports. Pointing at either shows the other.

use std::rc::Rc;

use radlabel_core::compare::{Discrepancy, Point, Statement, Voice, compare};
use radlabel_core::{Ontology, Report};
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::components::{Corrector, Highlighted, action};
use crate::wording::{capitalised, sentence};

#[derive(PartialEq, Properties)]
pub struct FeedbackProps {
    pub draft: Rc<Report>,
    pub reference: Rc<Report>,
    pub ontology: Rc<Ontology>,
    #[prop_or(Voice::DRAFT)]
    pub voice: Voice,
    /// The model's reading of the draft, and of the final report, can be corrected if it has a callback here.
    #[prop_or_default]
    pub on_correct: [Option<Callback<Report>>; 2],
    /// The verdict takes the focus when it appears, as the button that asked for it has gone.
    #[prop_or_default]
    pub focus: bool,
    /// Stands between the discrepancies and the reports.
    #[prop_or_default]
    pub children: Html,
}

fn statement(point: &Point, party: usize) -> &Statement {
    [&point.draft, &point.reference][party]
}

/// A discrepancy's grade, kind and sentence.
pub fn discrepancy(one: &Discrepancy, voice: Voice, ontology: &Ontology) -> Html {
    let also = Vec::from_iter(one.point.also.iter().map(|name| ontology.title(name).to_lowercase())).join(", ");
    html! {
        <>
            <span class={classes!("grade", one.major.then_some("major"))}>{ if one.major { "Major" } else { "Minor" } }</span>
            <span class="kind">{ one.kind.title() }</span>
            <span class="said">
                { voice.sentence(one.kind, &one.point) }
                if !also.is_empty() {
                    <span class="muted">{ format!(" This also concerns: {also}.") }</span>
                }
            </span>
        </>
    }
}

#[component]
pub fn Feedback(props: &FeedbackProps) -> Html {
    let FeedbackProps { draft, reference, ontology, voice, .. } = props;
    let comparison =
        use_memo((draft.clone(), reference.clone(), ontology.clone()), |(a, b, ontology)| compare(a, b, ontology));
    // Indices into the discrepancies and then the agreements.
    let (pointed, correcting) = (use_state_eq(Vec::<usize>::new), use_state_eq(|| [false; 2]));
    let verdict = use_node_ref();
    use_effect_with((verdict.clone(), props.focus), |(verdict, focus)| {
        verdict.cast::<HtmlElement>().filter(|_| *focus).and_then(|verdict| verdict.focus().ok());
    });
    let wrong = comparison.discrepancies.len();
    let points = Vec::from_iter(comparison.discrepancies.iter().map(|one| &one.point).chain(&comparison.agreements));
    let line = |index: usize, content: Html| {
        let (point, leave) =
            (action(&pointed, move |pointed| pointed.set(vec![index])), action(&pointed, |p| p.set(vec![])));
        html! {
            <li
                class={classes!("point", (index >= wrong).then_some("brief"), pointed.contains(&index).then_some("lit"))}
                tabindex="0"
                onmouseenter={point.reform(drop)}
                onfocus={point.reform(drop)}
                onmouseleave={leave.reform(drop)}
                onblur={leave.reform(drop)}
            >
                { content }
            </li>
        }
    };
    let agreement = |point: &Point| {
        html! {
            <>
                <span class="grade agreed">{ if *voice == Voice::LEARNER { "Found" } else { "Agreed" } }</span>
                <span class="said">{ capitalised(&point.subject()) }</span>
            </>
        }
    };
    let side = |party: usize| {
        let (report, name) = [(draft, voice.draft), (reference, voice.reference)][party];
        let is_lit = |index: &usize| if pointed.is_empty() { *index < wrong } else { pointed.contains(index) };
        let shown = (0..points.len()).filter(is_lit).flat_map(|index| &statement(points[index], party).segments);
        let lit = Vec::from_iter(shown.map(|segment| segment.index));
        let (all, set_pointed) = (comparison.clone(), pointed.setter());
        let on_point = Callback::from(move |segment: Option<usize>| {
            let points = all.discrepancies.iter().map(|one| &one.point).chain(&all.agreements).enumerate();
            let shows = |point: &Point| statement(point, party).segments.iter().any(|one| Some(one.index) == segment);
            set_pointed.set(points.filter(|(_, point)| shows(point)).map(|(index, _)| index).collect());
        });
        let toggle = action(&correcting, move |correcting| {
            correcting.set(std::array::from_fn(|other| correcting[other] != (other == party)));
        });
        let on_change = props.on_correct[party].clone();
        html! {
            <section class="card">
                <div class="card-head">
                    <h2>{ capitalised(name.trim_start_matches("the ")) }</h2>
                    if on_change.is_some() {
                        <button class="quiet" aria-expanded={correcting[party].to_string()} onclick={toggle}>
                            { if correcting[party] { "Done" } else { "See or correct how it was read" } }
                        </button>
                    }
                </div>
                if let Some(on_change) = on_change.filter(|_| correcting[party]) {
                    <Corrector {report} {ontology} {on_change} />
                } else {
                    <div class="card-body evidence"><Highlighted {report} {ontology} {lit} chips=false {on_point} /></div>
                }
            </section>
        }
    };
    html! {
        <div class="feedback stack">
            <section class="card">
                <div class="card-head">
                    <h2 ref={verdict} aria-live="polite" tabindex="-1">
                        { if comparison.not_compared.is_some() { "Not compared".to_owned() } else { capitalised(&comparison.verdict()) } }
                    </h2>
                </div>
                if let Some(cause) = &comparison.not_compared {
                    <div class="card-body">
                        <p class="banner error" role="alert">
                            { sentence(&cause.replace(Voice::DRAFT.draft, voice.draft)) }
                            { " The model reads only chest X-ray reports in English." }
                        </p>
                    </div>
                } else if points.is_empty() {
                    <p class="card-body muted">{ "Neither describes a finding." }</p>
                } else {
                    <ul class="points">
                        for (index, one) in comparison.discrepancies.iter().enumerate() {
                            { line(index, discrepancy(one, *voice, ontology)) }
                        }
                        for (index, point) in comparison.agreements.iter().enumerate() {
                            { line(wrong + index, agreement(point)) }
                        }
                    </ul>
                }
            </section>
            { props.children.clone() }
            <div class="sides">{ side(0) }{ side(1) }</div>
        </div>
    }
}
