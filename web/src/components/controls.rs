//! Form controls with the page's habits built in.

use web_sys::{
    Element, HtmlDialogElement, HtmlSelectElement, HtmlTextAreaElement, ScrollIntoViewOptions, ScrollLogicalPosition,
};
use yew::prelude::*;

/// A callback that ignores its event, and lends the closure a clone of `state`.
pub fn action<State: Clone + 'static, Event>(state: &State, run: impl Fn(&State) + 'static) -> Callback<Event> {
    let state = state.clone();
    Callback::from(move |_| run(&state))
}

/// Whether a key belongs to a field, and so is no shortcut.
pub fn typed_in_field(event: &KeyboardEvent) -> bool {
    event.target_dyn_into::<Element>().is_some_and(|target| target.matches("input, select, textarea").unwrap_or(false))
}

#[derive(PartialEq, Properties)]
pub struct TextBoxProps {
    /// For the `for` of its label.
    pub id: AttrValue,
    pub value: AttrValue,
    pub on_input: Callback<AttrValue>,
    #[prop_or_default]
    pub placeholder: Option<AttrValue>,
}

/// A text area for report text. Spelling checks, writing aids and autofill are off, as they can send text away.
#[component]
pub fn TextBox(props: &TextBoxProps) -> Html {
    let typed = |event: InputEvent| event.target_unchecked_into::<HtmlTextAreaElement>().value().into();
    html! {
        <textarea
            id={&props.id}
            class="text-box"
            value={&props.value}
            placeholder={props.placeholder.clone()}
            spellcheck="false"
            autocomplete="off"
            autocorrect="off"
            autocapitalize="off"
            writingsuggestions="false"
            data-gramm="false"
            oninput={props.on_input.reform(typed)}
        />
    }
}

#[derive(PartialEq, Properties)]
pub struct SelectProps {
    pub label: AttrValue,
    /// Each option's value, and its text.
    pub options: Vec<(String, String)>,
    pub value: AttrValue,
    pub on_change: Callback<String>,
    #[prop_or_default]
    pub disabled: bool,
}

/// A labelled drop-down list that always shows `value`, also when a change was refused.
#[component]
pub fn Select(props: &SelectProps) -> Html {
    let (node, redraw) = (use_node_ref(), use_force_update());
    let id = use_memo((), |()| format!("select-{}", js_sys::Math::random()));
    let (select, value, on_change) = (node.clone(), props.value.clone(), props.on_change.clone());
    use_effect(move || select.cast::<HtmlSelectElement>().into_iter().for_each(|select| select.set_value(&value)));
    let onchange = move |event: Event| {
        on_change.emit(event.target_unchecked_into::<HtmlSelectElement>().value());
        redraw.force_update();
    };
    html! {
        <div class="field">
            <label for={id.to_string()}>{ &props.label }</label>
            <select ref={node} id={id.to_string()} disabled={props.disabled} autocomplete="off" {onchange}>
                for (value, text) in &props.options {
                    <option value={value.clone()}>{ text }</option>
                }
            </select>
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct DialogProps {
    pub title: AttrValue,
    pub on_close: Callback<()>,
    pub children: Html,
}

/// A modal dialog, open for as long as it is drawn.
#[component]
pub fn Dialog(props: &DialogProps) -> Html {
    let node = use_node_ref();
    use_effect_with((node.clone(), props.on_close.clone()), |(node, on_close)| {
        let listener = node.cast::<HtmlDialogElement>().map(|dialog| {
            dialog.show_modal().ok();
            let on_close = on_close.clone();
            gloo_events::EventListener::new(&dialog, "close", move |_| on_close.emit(()))
        });
        move || drop(listener)
    });
    // Closing it the browser's way gives the focus back to the button that opened it.
    let close = action(&node, |node| node.cast::<HtmlDialogElement>().into_iter().for_each(|dialog| dialog.close()));
    html! {
        <dialog ref={node} aria-label={&props.title}>
            <div class="card-head">
                <h2>{ &props.title }</h2>
                <button class="quiet" onclick={close}>{ "Close" }</button>
            </div>
            <div class="dialog-body">{ props.children.clone() }</div>
        </dialog>
    }
}

/// Scrolls just far enough to show an element.
pub fn reveal(element: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

/// A [`Select`] among values of any type, each with its text.
pub fn choice<Value: Clone + PartialEq + 'static>(
    label: &'static str,
    options: &[(Value, impl AsRef<str>)],
    chosen: &Value,
    on_change: Callback<Value>,
) -> Html {
    let value = options.iter().position(|(value, _)| value == chosen).unwrap_or(0).to_string();
    let values: Vec<Value> = options.iter().map(|(value, _)| value.clone()).collect();
    let on_change = on_change.reform(move |index: String| values[index.parse().unwrap_or(0)].clone());
    let options: Vec<_> =
        options.iter().enumerate().map(|(i, (_, text))| (i.to_string(), text.as_ref().into())).collect();
    html! { <Select {label} {options} {value} {on_change} /> }
}
