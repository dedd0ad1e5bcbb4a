//! What a report says as a whole. Pointing at a line shows its evidence.

use std::cmp::Reverse;
use std::rc::Rc;

use radlabel_core::{Change, Finding, Ontology, Report, Status, Urgency};
use yew::prelude::*;

use super::entity_class;
use crate::context::{Source, use_models};

#[derive(PartialEq, Properties)]
pub struct SummaryProps {
    pub report: Rc<Report>,
    pub ontology: Rc<Ontology>,
    /// Gives the indices of the segments or entities behind the line that is pointed at, or none.
    pub on_point: Callback<Vec<usize>>,
    /// A line was clicked.
    #[prop_or_default]
    pub on_pick: Callback<Vec<usize>>,
}

struct Line {
    class: String,
    title: String,
    detail: String,
    critical: bool,
    evidence: Vec<usize>,
}

fn indices<T>(items: &[T], wanted: impl Fn(&T) -> bool) -> Vec<usize> {
    (0..items.len()).filter(|&i| wanted(&items[i])).collect()
}

fn finding_lines(report: &Report, ontology: &Ontology, status: Status) -> Vec<Line> {
    let urgency = |finding: &Finding| ontology.finding(&finding.name).map(|term| term.urgency);
    let mut findings: Vec<_> = report.findings.iter().filter(|finding| finding.status == status).collect();
    findings.sort_by_key(|finding| Reverse(urgency(finding)));
    let line = |finding: &Finding| {
        let agrees = |other: &Finding| other.name == finding.name && other.status.is_positive() == status.is_positive();
        let evidence = indices(report.segments(), |segment| segment.findings.iter().any(agrees));
        // Each segment's attributes stay together, so that a large left and a small right effusion are not mixed.
        let stated = evidence.iter().map(|&i| report.segments()[i].attribute_names().collect::<Vec<_>>());
        let mut details: Vec<Vec<_>> = Vec::new();
        for names in stated.filter(|names| status.is_positive() || names.contains(&Change::Resolved.name())) {
            let covers = |more: &[&str], less: &[&str]| less.iter().all(|name| more.contains(name));
            if !details.iter().any(|detail| covers(detail, &names)) {
                details.retain(|detail| !covers(&names, detail));
                details.push(names);
            }
        }
        Line {
            class: status.name().to_owned(),
            title: ontology.title(&finding.name).to_owned(),
            detail: details.iter().map(|names| names.join(", ")).collect::<Vec<_>>().join("; "),
            critical: status.is_positive() && urgency(finding) == Some(Urgency::Critical),
            evidence,
        }
    };
    findings.into_iter().map(line).collect()
}

fn groups(report: &Report, ontology: &Ontology) -> Vec<(&'static str, Vec<Line>)> {
    let plain = |class: String, title: &str, evidence: Vec<usize>| {
        let detail = String::new();
        (!evidence.is_empty()).then(|| Line { class, title: title.to_owned(), detail, critical: false, evidence })
    };
    let own_notes: Vec<_> = report.segments().iter().map(|segment| ontology.notes_of(segment)).collect();
    let notes = ontology.notes.iter().filter_map(|term| {
        plain("note".to_owned(), &term.title, indices(&own_notes, |notes| notes.contains(&term.name)))
    });
    let entities = ontology.entities.iter().filter_map(|term| {
        let evidence = indices(report.entities(), |entity| entity.kind == term.name);
        plain(entity_class(&term.name, ontology), &term.title, evidence)
    });
    vec![
        ("Present", finding_lines(report, ontology, Status::Present)),
        ("Uncertain", finding_lines(report, ontology, Status::Uncertain)),
        ("Absent", finding_lines(report, ontology, Status::Absent)),
        ("Notes", notes.collect()),
        ("Types", entities.collect()),
    ]
}

#[component]
pub fn Summary(props: &SummaryProps) -> Html {
    let mut groups = groups(&props.report, &props.ontology);
    groups.retain(|(_, lines)| !lines.is_empty());
    let draw = |line: Line| {
        let count = line.evidence.len();
        let point = props.on_point.reform({
            let evidence = line.evidence.clone();
            move |()| evidence.clone()
        });
        html! {
            <li>
                <button
                    class={classes!("summary-line", line.class)}
                    onmouseenter={point.reform(drop)}
                    onfocus={point.reform(drop)}
                    onmouseleave={props.on_point.reform(|_| Vec::new())}
                    onblur={props.on_point.reform(|_| Vec::new())}
                    onclick={props.on_pick.reform(move |_| line.evidence.clone())}
                >
                    <span class="title">{ line.title }</span>
                    if line.critical {
                        <span class="badge">{ "Critical" }</span>
                    } else if count > 1 {
                        <span class="muted">{ format!("{count}×") }</span>
                    }
                    if !line.detail.is_empty() {
                        <span class="detail">{ line.detail }</span>
                    }
                </button>
            </li>
        }
    };
    html! {
        <div class="summary">
            if groups.is_empty() {
                <p class="muted">{ "Nothing was labelled." }</p>
            }
            for (heading, lines) in groups {
                <div>
                    <h3>{ heading }</h3>
                    <ul>{ for lines.into_iter().map(draw) }</ul>
                </div>
            }
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct OutOfScopeProps {
    pub report: Rc<Report>,
    /// Whether a Spanish text gets a button that chooses the Spanish model.
    #[prop_or_default]
    pub offer: bool,
}

/// Says so if the model did not take the text for one of its own, and draws nothing otherwise.
#[component]
pub fn OutOfScope(props: &OutOfScopeProps) -> Html {
    let models = use_models();
    let Some(kind) = props.report.out_of_scope.as_deref() else { return Html::default() };
    let message = match kind {
        "spanish" => "This text seems to be Spanish, which this model does not read. Nothing was labelled.",
        _ => "This does not seem to be the kind of report that this model reads. Nothing was labelled.",
    };
    html! {
        <div class="banner" role="status">
            <p>{ message }</p>
            if props.offer && kind == "spanish" {
                <button class="primary" onclick={models.choose.reform(|_| Source::Spanish)}>
                    { "Use the Spanish model" }
                </button>
            }
        </div>
    }
}
