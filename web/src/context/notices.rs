//! One message at a time, above the view, until the user dismisses it or another comes.

use yew::prelude::*;

use super::ProviderProps;

#[derive(Clone, PartialEq)]
struct Notice {
    text: String,
    error: bool,
}

#[derive(Clone, PartialEq)]
pub struct Notices(UseStateSetter<Option<Notice>>);

impl Notices {
    pub fn error(&self, text: impl Into<String>) {
        self.0.set(Some(Notice { text: text.into(), error: true }));
    }

    pub fn tell(&self, text: impl Into<String>) {
        self.0.set(Some(Notice { text: text.into(), error: false }));
    }
}

#[hook]
pub fn use_notices() -> Notices {
    use_context().expect("the shell provides notices")
}

#[component]
pub fn NoticesProvider(props: &ProviderProps) -> Html {
    let notice = use_state(|| None::<Notice>);
    let setter = notice.setter();
    let dismiss = Callback::from(move |_| setter.set(None));
    html! {
        <ContextProvider<Notices> context={Notices(notice.setter())}>
            { props.children.clone() }
            <div class="notices" aria-live="polite">
                if let Some(Notice { text, error }) = &*notice {
                    <div
                        class={classes!("notice", error.then_some("error"))}
                        role={if *error { "alert" } else { "status" }}
                    >
                        <p>{ text }</p>
                        <button onclick={dismiss}>{ "Dismiss" }</button>
                    </div>
                }
            </div>
        </ContextProvider<Notices>>
    }
}
