//! A highlighted report that the user can correct, by pointer or by keys.
//!
//! It holds no report of its own: it gives each corrected one to `on_change`. Give it a new `key` for a new report.

use std::rc::Rc;

use radlabel_core::edit::{Edit, Refusal, apply};
use radlabel_core::{Ontology, Report, Span, Status};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::highlighted::spans;
use super::{Highlighted, SegmentEditor, Select, action, segment_chips, selection, typed_in_field};
use crate::host::document;

#[derive(PartialEq, Properties)]
pub struct CorrectorProps {
    pub report: Rc<Report>,
    pub ontology: Rc<Ontology>,
    pub on_change: Callback<Report>,
    #[prop_or_default]
    pub lit: Vec<usize>,
    /// The text takes the keyboard's focus when it appears with this set, and when this becomes set.
    #[prop_or_default]
    pub focus: bool,
}

#[derive(Clone, Copy)]
enum Tool {
    Add,
    Resize,
    Split,
    Merge,
    Delete,
}

/// Each with its button's text, its key and its tip.
const TOOLS: [(Tool, &str, &str, &str); 5] = [
    (Tool::Add, "New", "n", "Highlight the selected words"),
    (Tool::Resize, "Resize", "r", "Move the chosen highlight to the selected words"),
    (Tool::Split, "Split", "s", "Split the chosen highlight before the selected word"),
    (Tool::Merge, "Merge", "m", "Merge the chosen highlight with the next"),
    (Tool::Delete, "Delete", "d", "Delete the chosen highlight"),
];

/// What the handlers of one drawing share.
#[derive(Clone)]
struct Session {
    report: Rc<Report>,
    ontology: Rc<Ontology>,
    on_change: Callback<Report>,
    root: NodeRef,
    chosen: UseStateHandle<Option<usize>>,
    refusal: UseStateHandle<Option<String>>,
}

impl Session {
    fn chosen(&self) -> Option<usize> {
        self.chosen.filter(|&index| index < spans(&self.report).len())
    }

    fn element(&self, selector: &str) -> Option<HtmlElement> {
        self.root.cast::<Element>()?.query_selector(selector).ok()?.map(JsCast::unchecked_into)
    }

    fn focus(&self, selector: &str) {
        self.element(selector).and_then(|element| element.focus().ok());
    }

    fn has_focus(&self) -> bool {
        self.element(":focus").is_some()
    }

    fn selection(&self) -> Option<Span> {
        selection::selected(&self.root.cast()?, &self.report.text)
    }

    /// Makes the edits as one step of the user's history.
    fn edit(&self, edits: Result<Vec<Edit>, Refusal>) {
        let start = ((*self.report).clone(), self.chosen());
        let outcome =
            edits.and_then(|edits| edits.iter().try_fold(start, |at, edit| apply(&at.0, edit, &self.ontology)));
        self.refusal.set(outcome.as_ref().err().map(Refusal::to_string));
        let Ok((report, index)) = outcome else { return };
        self.chosen.set(index);
        if report != *self.report {
            self.on_change.emit(report);
        }
    }

    fn use_tool(&self, tool: Tool) {
        let (chosen, words) = (self.chosen().ok_or(Refusal::NoSuchSpan), self.selection().ok_or(Refusal::NoWords));
        let edit = match tool {
            Tool::Add => words.map(|span| self.addition(span)),
            Tool::Resize => chosen.and_then(|index| Ok(Edit::Resize(index, words?))),
            Tool::Split => chosen.and_then(|index| Ok(Edit::Split(index, words.or(Err(Refusal::SplitOutside))?.start))),
            Tool::Merge => chosen.map(Edit::Merge),
            Tool::Delete => chosen.map(Edit::Delete),
        };
        if edit.is_ok() {
            selection::deselect();
        }
        self.edit(edit.map(|edit| vec![edit]));
    }

    /// A new entity gets the first type that none under it has, so that it nests and takes nothing away.
    fn addition(&self, span: Span) -> Edit {
        let taken = |kind: &str| self.report.entities().iter().any(|e| e.kind == kind && e.span().overlap(span) > 0);
        let types = &self.ontology.entities;
        match types.iter().find(|term| !taken(&term.name)).or(types.first()) {
            Some(term) => Edit::AddEntity(span, term.name.clone()),
            None => Edit::AddSegment(span),
        }
    }

    fn edit_chosen(&self, edits: impl FnOnce(usize) -> Vec<Edit>) {
        self.edit(self.chosen().map(edits).ok_or(Refusal::NoSuchSpan));
    }

    fn set_status(&self, status: Status) {
        self.edit_chosen(|index| {
            let findings = self.report.segments().get(index).into_iter().flat_map(|segment| &segment.findings);
            findings.map(|finding| Edit::Finding(index, finding.name.clone(), Some(status))).collect()
        });
    }

    fn choose_next(&self, step: isize) {
        let count = spans(&self.report).len() as isize;
        let from = self.chosen().map_or(if step > 0 { -1 } else { 0 }, |index| index as isize);
        self.chosen.set((from + step).checked_rem_euclid(count).map(|index| index as usize));
        selection::deselect();
    }

    fn select_word(&self, step: isize, extend: bool) -> Option<()> {
        let home = self.chosen().map_or(0, |index| spans(&self.report)[index].start);
        let span = selection::stepped(&self.report.text, self.selection(), home, step, extend)?;
        selection::select(&self.root.cast()?, &self.report.text, span)
    }

    fn press(&self, event: &KeyboardEvent) {
        let key = event.key().to_lowercase();
        if key == "escape" {
            return self.focus(".correctable");
        }
        if typed_in_field(event) || event.ctrl_key() || event.meta_key() || event.alt_key() {
            return;
        }
        let nudge = |start, end| self.edit_chosen(|index| vec![Edit::Nudge(index, start, end)]);
        match key.as_str() {
            "arrowdown" => self.choose_next(1),
            "arrowup" => self.choose_next(-1),
            "arrowright" => drop(self.select_word(1, event.shift_key())),
            "arrowleft" => drop(self.select_word(-1, event.shift_key())),
            "f" => self.focus(".add-label, .entity-editor select"),
            "1" => self.set_status(Status::Present),
            "2" => self.set_status(Status::Uncertain),
            "3" => self.set_status(Status::Absent),
            "[" => nudge(0, -1),
            "]" => nudge(0, 1),
            "{" => nudge(-1, 0),
            "}" => nudge(1, 0),
            "delete" | "backspace" => self.use_tool(Tool::Delete),
            _ => match TOOLS.iter().find(|tool| tool.2 == key) {
                Some(tool) => self.use_tool(tool.0),
                None => return,
            },
        }
        event.prevent_default();
    }

    fn editor(&self) -> Html {
        let (session, Some(index)) = (self.clone(), self.chosen()) else {
            return html! { <p class="muted">{ "Click a highlight to change it, or select words and press New." }</p> };
        };
        let on_edit = Callback::from(move |edit| {
            // Once a label is added, the keys are shortcuts again.
            if session.element(".add-label:focus").is_some() {
                session.focus(".correctable");
            }
            session.edit(Ok(vec![edit]));
        });
        if let Some(entity) = self.report.entities().get(index) {
            let options: Vec<_> = self.ontology.entities.iter().map(|t| (t.name.clone(), t.title.clone())).collect();
            let on_change = on_edit.reform(move |kind| Edit::EntityType(index, kind));
            return html! {
                <div class="entity-editor">
                    <Select label="Type" {options} value={entity.kind.clone()} {on_change} />
                </div>
            };
        }
        html! {
            <SegmentEditor
                segment={self.report.segments()[index].clone()}
                {index}
                ontology={&self.ontology}
                {on_edit}
            />
        }
    }

    /// For a screen reader, which is not told of a change of outline.
    fn announcement(&self) -> Option<Html> {
        let index = self.chosen()?;
        Some(match self.report.entities().get(index) {
            Some(entity) => html! { format!("{}: {}", entity.text, self.ontology.title(&entity.kind)) },
            None => {
                let segment = &self.report.segments()[index];
                html! { <>{ &segment.text }{ " " }{ segment_chips(segment, &self.ontology) }</> }
            }
        })
    }
}

#[component]
pub fn Corrector(props: &CorrectorProps) -> Html {
    let session = Session {
        report: props.report.clone(),
        ontology: props.ontology.clone(),
        on_change: props.on_change.clone(),
        root: use_node_ref(),
        chosen: use_state_eq(|| None),
        refusal: use_state_eq(|| None),
    };
    let drawn = session.clone();
    use_effect_with(props.focus, move |&focus| {
        if focus && !drawn.has_focus() {
            drawn.focus(".correctable");
        }
    });
    let drawn = session.clone();
    use_effect_with((props.report.clone(), session.chosen()), move |_| {
        // An edit may remove the button that made it, and the shortcuts need the focus to stay in here.
        if drawn.chosen.is_some() && document().active_element().is_none_or(|active| active.tag_name() == "BODY") {
            drawn.focus(".correctable");
        }
        if let Some(mark) = drawn.element("mark.selected") {
            super::reveal(&mark);
        }
    });
    let (keys, chosen) = (session.clone(), session.chosen.setter());
    html! {
        <div ref={&session.root} class="corrector" onkeydown={move |event| keys.press(&event)}>
            <div class="correctable" tabindex="0" role="group" aria-label="Text to correct">
                <Highlighted
                    report={&props.report}
                    ontology={&props.ontology}
                    lit={props.lit.clone()}
                    selected={session.chosen()}
                    on_pick={move |index| chosen.set(Some(index))}
                />
            </div>
            <div class="editor">
                <div class="row tools" role="group" aria-label="Highlights">
                    for (tool, text, key, tip) in TOOLS {
                        <button
                            title={tip}
                            aria-keyshortcuts={key}
                            onmousedown={|event: MouseEvent| event.prevent_default()}
                            onclick={action(&session, move |session| session.use_tool(tool))}
                        >
                            { text }<kbd aria-hidden="true">{ key.to_uppercase() }</kbd>
                        </button>
                    }
                </div>
                if let Some(refusal) = &*session.refusal {
                    <p class="problem" role="alert">{ refusal }</p>
                }
                { session.editor() }
            </div>
            <p class="unseen" aria-live="polite">{ session.announcement() }</p>
        </div>
    }
}
