//! The frame around the views: tabs, the choice of model, help, and what is kept.

mod footer;
mod header;
mod help;

use yew::prelude::*;

use crate::compare::CompareView;
use crate::context::{KeepProvider, ModelsProvider, NoticesProvider, Shown};
use crate::label::LabelView;
use crate::practice::PracticeView;
use crate::workbench::{Incoming, Workbench};

#[derive(Clone, Copy, Debug, PartialEq)]
enum View {
    Label,
    Workbench,
    Compare,
    Practice,
}

impl View {
    /// In the order of the tabs. A variant's name is its tab's text.
    const ALL: &[Self] = &[Self::Label, Self::Workbench, Self::Compare, Self::Practice];
}

#[component]
pub fn App() -> Html {
    html! {
        <NoticesProvider>
            <KeepProvider>
                <ModelsProvider>
                    <Frame />
                </ModelsProvider>
            </KeepProvider>
        </NoticesProvider>
    }
}

#[component]
fn Frame() -> Html {
    let current = use_state_eq(|| View::Label);
    let to_correct = use_state(|| None);
    // A view is built when it is first shown, and then stays, so that its work outlasts a change of tab.
    let visited = use_mut_ref(Vec::new);
    if !visited.borrow().contains(&*current) {
        visited.borrow_mut().push(*current);
    }
    let (show, hand_over) = (current.setter(), to_correct.setter());
    let on_correct = use_callback((), move |report, ()| {
        hand_over.set(Some(Incoming(report)));
        show.set(View::Workbench);
    });
    let content = |view: View| match view {
        View::Label => html! { <LabelView on_correct={&on_correct} /> },
        View::Workbench => html! { <Workbench incoming={(*to_correct).clone()} /> },
        View::Compare => html! { <CompareView /> },
        View::Practice => html! { <PracticeView /> },
    };
    let show = current.setter();
    html! {
        <>
            <header::Header current={*current} on_view={move |view| show.set(view)} />
            <main>
                <h1 class="unseen">{ format!("radlabel: {:?}", *current) }</h1>
                for &view in View::ALL {
                    <div
                        id={format!("view-{view:?}")}
                        class="view"
                        role="tabpanel"
                        aria-labelledby={format!("tab-{view:?}")}
                        hidden={view != *current}
                    >
                        if visited.borrow().contains(&view) {
                            <ContextProvider<Shown> context={Shown(view == *current)}>
                                { content(view) }
                            </ContextProvider<Shown>>
                        }
                    </div>
                }
            </main>
            <footer::Footer />
        </>
    }
}
