//! The open report: correct it, accept it, or set it beside the model's answer.

use std::rc::Rc;

use yew::prelude::*;

use super::bench::{Command, Scene};
use crate::archive::{Entry, State};
use crate::components::{Corrector, Highlighted, OutOfScope, action};
use crate::wording::capitalised;

#[derive(PartialEq, Properties)]
pub struct ReviewPaneProps {
    pub scene: Scene,
}

#[component]
pub fn ReviewPane(ReviewPaneProps { scene }: &ReviewPaneProps) -> Html {
    let Some(index) = scene.open_index() else { return html! { <section class="card review" /> } };
    let (archive, ontology) = (scene.desk.archive.borrow(), &scene.model.ontology);
    let entry = &archive.entries()[index];
    let (report, state) = (Rc::new(entry.report()), entry.state());
    let on_change = {
        let scene = scene.clone();
        move |report| {
            // It stays open even if the correction takes it out of the hits.
            scene.open.set(Some((index, true)));
            scene.desk.change(|archive| archive.correct(index, report));
        }
    };
    let tool = |text: &'static str, key: &'static str, command, enabled: bool| {
        let onclick = scene.on(command);
        // A button that became truly disabled would drop the focus, and the keys with it.
        html! {
            <button
                class="quiet"
                title={format!("Key {key}")}
                aria-keyshortcuts={key}
                aria-disabled={(!enabled).to_string()}
                {onclick}
            >
                { text }
            </button>
        }
    };
    let has_neighbour = |forward| archive.neighbour(index, forward, &scene.hits, &scene.filter).is_some();
    let withdraw = action(&scene.desk, move |desk| desk.change(|archive| archive.review(index, None)));
    // Once the user turns to it, the first hit stays open, even if labelling puts another before it.
    let pin = action(&scene.open, move |open| open.set(open.or(Some((index, false)))));
    html! {
        <section class="card review" onfocusin={pin}>
            <div class="card-head">
                <div class="row">
                    <h2>{ &report.id }</h2>
                    <span class={classes!("state", state.name())}>{ capitalised(state.name()) }</span>
                </div>
                <div class="row actions">
                    { tool("Undo", "Z", Command::Undo, archive.can_travel(true)) }
                    { tool("Redo", "Y", Command::Redo, archive.can_travel(false)) }
                    { tool("Previous", "K", Command::Move(false, true), has_neighbour(false)) }
                    { tool("Next", "J", Command::Move(true, true), has_neighbour(true)) }
                    <button
                        class="primary"
                        aria-keyshortcuts="A"
                        disabled={state == State::Unlabelled}
                        onclick={scene.on(Command::Accept)}
                    >
                        { "Accept" }<kbd aria-hidden="true">{ "A" }</kbd>
                    </button>
                </div>
            </div>
            <OutOfScope report={&report} />
            <>
                <Corrector
                    key={index}
                    {report}
                    {ontology}
                    {on_change}
                    focus={scene.open.is_some_and(|(_, focus)| focus)}
                />
            </>
            if let Some(answer) = entry.answer.as_ref().filter(|_| entry.review.is_some()) {
                <Folded title={format!("The model's answer ({})", answer.model)}>
                    <Highlighted report={Rc::new(entry.report_with(Some(&answer.report)))} {ontology} />
                    <button class="no-print" onclick={withdraw}>{ "Go back to the model's answer" }</button>
                </Folded>
            }
            { source(entry) }
        </section>
    }
}

fn source(Entry { record, .. }: &Entry) -> Html {
    html! {
        if !record.place.file.is_empty() {
            <Folded title={format!("From {}", record.place)}>
                <table>
                    for (name, cell) in &record.columns {
                        <tr>
                            <th scope="row">
                                { name }</th><td>{ cell.as_str().chars().take(300).collect::<String>() }
                            </td>
                        </tr>
                    }
                </table>
                if record.columns.is_empty() {
                    <p class="muted">{ "It has no other columns." }</p>
                }
            </Folded>
        }
    }
}

#[derive(PartialEq, Properties)]
struct FoldedProps {
    title: AttrValue,
    children: Html,
}

/// A part that is drawn only once the user has unfolded it.
#[component]
fn Folded(props: &FoldedProps) -> Html {
    let open = use_state_eq(|| false);
    html! {
        <div class="folded">
            <button aria-expanded={open.to_string()} onclick={action(&open, |open| open.set(!**open))}>
                { &props.title }
            </button>
            if *open {
                <div class="unfolded" tabindex="0" role="group" aria-label={&props.title}>
                    { props.children.clone() }
                </div>
            }
        </div>
    }
}
