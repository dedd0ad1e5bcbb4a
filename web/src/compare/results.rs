//! A batch summed up, and its pairs with the major discrepancies first.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use radlabel_core::Ontology;
use radlabel_core::compare::pairing::month;
use radlabel_core::compare::{Comparison, Counts, Kind, Summary, Voice, compare};
use radlabel_formats::Grid;
use yew::prelude::*;

use super::Feedback;
use super::feedback::discrepancy;
use super::job::{Pair, Pairs};
use crate::components::{action, choice, download};
use crate::wording::{capitalised, counted, number};

/// How many more pairs, or rows of a table, are drawn at a time.
const PAGE: usize = 50;

/// A column, or the month of the date in it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Grouping {
    column: String,
    is_monthly: bool,
}

impl Grouping {
    fn name(&self) -> String {
        if self.is_monthly { format!("{} (month)", self.column) } else { self.column.clone() }
    }

    fn value<'a>(&self, pair: &'a Pair) -> &'a str {
        let cell = pair.columns.iter().find(|(name, _)| *name == self.column).map(|(_, value)| value.trim());
        cell.and_then(|cell| if self.is_monthly { month(cell) } else { Some(cell) }).unwrap_or_default()
    }

    fn offered(pairs: &[Pair]) -> Vec<(Option<Self>, String)> {
        let cells = pairs.iter().flat_map(|pair| &pair.columns);
        let all = BTreeSet::from_iter(cells.flat_map(|(name, value)| [(name, false), (name, month(value).is_some())]));
        let all = all.into_iter().map(|(column, is_monthly)| Self { column: column.clone(), is_monthly });
        [(None, "Finding".to_owned())].into_iter().chain(all.map(|one| (Some(one.clone()), one.name()))).collect()
    }
}

pub fn download_csv(name: &str, header: &[String], rows: impl IntoIterator<Item = impl AsRef<[String]>>) {
    // The mark makes Excel read the file as UTF-8.
    let written = Grid::csv(Vec::from("\u{feff}"), Some(header), false).and_then(|mut grid| {
        rows.into_iter().try_for_each(|row| grid.row(row.as_ref()))?;
        grid.finish()
    });
    download(name, &written.expect("writing to memory does not fail"));
}

#[derive(PartialEq, Properties)]
pub struct ResultsProps {
    pub pairs: Rc<Pairs>,
    pub ontology: Rc<Ontology>,
}

#[component]
pub fn Results(ResultsProps { pairs, ontology }: &ResultsProps) -> Html {
    let (grouping, only) = (use_state_eq(|| None::<Grouping>), use_state_eq(|| None::<String>));
    let (shown, open) = (use_state_eq(|| PAGE), use_state_eq(|| None));
    let offered = use_memo(pairs.clone(), |pairs| Grouping::offered(&pairs.pairs));
    let compared = use_memo((pairs.clone(), ontology.clone()), |(pairs, ontology)| {
        let all =
            pairs.pairs.iter().map(|Pair { reports: [draft, reference], .. }| compare(draft, reference, ontology));
        let mut all = Vec::from_iter(all.enumerate());
        all.sort_by_key(|(_, one)| Reverse((one.discrepancies.first().map(|first| first.point.urgency), one.majors())));
        all
    });
    let summary = use_memo((pairs.clone(), ontology.clone(), (*grouping).clone()), |(pairs, _, grouping)| {
        let (mut summary, name) = (Summary::default(), grouping.as_ref().map(Grouping::name).unwrap_or_default());
        for (index, comparison) in compared.iter() {
            summary.add(comparison, grouping.iter().map(|by| (name.as_str(), by.value(&pairs.pairs[*index]))));
        }
        summary
    });
    let lines: Vec<(&str, &Counts)> = match summary.groups.values().next() {
        Some(values) => values.iter().map(|(value, counts)| (value.as_str(), counts)).collect(),
        None => summary.findings().into_iter().filter(|(_, counts)| counts.discrepancies() > 0).collect(),
    };
    let is_listed = |(index, comparison): &&(usize, Comparison)| match (&*only, &*grouping) {
        (Some(value), Some(by)) => by.value(&pairs.pairs[*index]) == value,
        (Some(finding), None) => comparison.discrepancies.iter().any(|one| one.point.finding == *finding),
        (None, _) => !comparison.discrepancies.is_empty() || comparison.not_compared.is_some(),
    };
    let listed = Vec::from_iter(compared.iter().filter(is_listed));
    let title = |value: &str| match value {
        "" => "(none)".to_owned(),
        _ if grouping.is_none() => ontology.title(value).to_owned(),
        _ => value.to_owned(),
    };
    let line = |&(value, counts): &(&str, &Counts)| {
        let is_pressed = only.as_deref() == Some(value);
        let next = (!is_pressed).then(|| value.to_owned());
        let onclick = action(&only, move |only| only.set(next.clone()));
        row(
            html! { <button class="quiet" aria-pressed={is_pressed.to_string()} {onclick}>{ title(value) }</button> },
            counts,
        )
    };
    let pair = |(index, comparison): &(usize, Comparison)| {
        let (Pair { id, reports: [draft, reference], .. }, is_open) = (&pairs.pairs[*index], *open == Some(*index));
        let next = (!is_open).then_some(*index);
        html! {
            <li key={*index} class="pair">
                <div class="row">
                    <strong>{ id }</strong>
                    <span class="muted grow">{ capitalised(&comparison.verdict()) }</span>
                    <button class="quiet no-print" aria-expanded={is_open.to_string()} onclick={action(&open, move |open| open.set(next))}>
                        { if is_open { "Hide reports" } else { "Show reports" } }
                    </button>
                </div>
                if is_open {
                    <Feedback {draft} {reference} {ontology} />
                } else {
                    for one in &comparison.discrepancies {
                        <p class="point">{ discrepancy(one, Voice::DRAFT, ontology) }</p>
                    }
                }
            </li>
        }
    };
    let export = action(&(pairs.clone(), compared.clone()), |(pairs, compared)| {
        let rows = compared.iter().flat_map(|(index, comparison)| comparison.rows(&pairs.pairs[*index].id));
        download_csv("radlabel-discrepancies.csv", &Comparison::header(), rows);
    });
    let export_summary =
        action(&summary, |summary| download_csv("radlabel-summary.csv", &Summary::header(), summary.rows()));
    let (set_grouping, set_only) = (grouping.setter(), only.setter());
    let on_grouping = Callback::from(move |by| {
        set_grouping.set(by);
        set_only.set(None);
    });
    let (all, more) = (&summary.all, action(&shown, |shown| shown.set(**shown * 4)));
    html! {
        <div class="stack">
            { problems(pairs) }
            <section class="card sums">
                <div class="card-head">
                    <h2>{ format!("{}: {} with a discrepancy, {} with a major one", counted(all.pairs, "pair"), number(all.with_discrepancy), number(all.with_major)) }</h2>
                    <div class="row">
                        <button class="quiet" onclick={export_summary}>{ "Export sums" }</button>
                        <button class="quiet" onclick={export}>{ "Export discrepancies" }</button>
                    </div>
                </div>
                <div class="card-body stack">
                    <div class="row">
                        <p class="muted grow">
                            if all.not_compared > 0 {
                                <span class="problem">{ format!("{} not compared, as a text is empty or out of scope. ", counted(all.not_compared, "more pair")) }</span>
                            }
                            { &pairs.source }
                        </p>
                        <div class="no-print">{ choice("Sum up by", &offered, &grouping, on_grouping) }</div>
                    </div>
                    <div class="scrolls" tabindex="0" role="group" aria-label="Sums">
                        <table>
                            <tr>
                                <th scope="col">{ grouping.as_ref().map_or("Finding".to_owned(), Grouping::name) }</th>
                                for heading in ["Pairs", "That differ", "With a major"].into_iter().chain(Kind::ALL.iter().map(|kind| kind.title())) {
                                    <th scope="col">{ heading }</th>
                                }
                            </tr>
                            { for lines.iter().take(*shown).map(line) }
                            { row(html! { "All" }, all) }
                        </table>
                    </div>
                    { rest(lines.len(), *shown, "row", &more) }
                </div>
            </section>
            if !listed.is_empty() {
                <section class="card">
                    <div class="card-head"><h2>{ only.as_deref().map_or("Pairs to look at".to_owned(), |value| format!("Pairs: {}", title(value))) }</h2></div>
                    <ul>{ for listed.iter().copied().take(*shown).map(pair) }</ul>
                </section>
                { rest(listed.len(), *shown, "pair", &more) }
            }
        </div>
    }
}

fn row(name: Html, counts: &Counts) -> Html {
    html! {
        <tr>
            <th scope="row">{ name }</th>
            for count in [counts.pairs, counts.with_discrepancy, counts.with_major].into_iter().chain(counts.kinds) {
                <td class={classes!((count == 0).then_some("muted"))}>{ number(count) }</td>
            }
        </tr>
    }
}

/// Says, also on paper, that a list is not whole.
fn rest(count: usize, shown: usize, noun: &str, more: &Callback<MouseEvent>) -> Html {
    html! {
        if count > shown {
            <p class="row muted">
                { format!("These are the first {} of {}.", number(shown), counted(count, noun)) }
                <button class="no-print" onclick={more}>{ "Show more" }</button>
            </p>
        }
    }
}

fn problems(Pairs { problems, pairs, .. }: &Pairs) -> Html {
    html! {
        if !problems.is_empty() {
            <details class="banner error left-out" open={pairs.is_empty()}>
                <summary>{ format!("Left out, as unreadable or without a partner: {}", number(problems.len())) }</summary>
                <ul>{ for problems.iter().take(10 * PAGE).map(|problem| html! { <li>{ problem }</li> }) }</ul>
            </details>
        }
    }
}
