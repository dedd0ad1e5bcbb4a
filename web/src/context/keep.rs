//! "Keep on this device": one store of strings for all views, each under its own prefix, such as `practice/`.
//!
//! Keeping can turn on at any time: at the start, by the user's choice, or when another tab closes. A view should then
//! read what is kept, merge it with what it has, and write. Erasing clears every view's keys and turns keeping off.

use js_sys::Array;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::{ProviderProps, use_notices};
use crate::host::{host, settled, strings};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Keeping {
    #[default]
    Off,
    On,
    /// Another tab has the store, so this one may neither read nor write.
    Elsewhere,
}

/// Reading and writing fail unless [`Self::is_on`].
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Keep(pub Keeping);

impl Keep {
    pub fn is_on(self) -> bool {
        self.0 == Keeping::On
    }

    /// The keys that start so, in order.
    pub async fn keys(self, prefix: &str) -> Result<Vec<String>, String> {
        settled(host().store().keys(prefix)).await.map(strings)
    }

    pub async fn get(self, key: &str) -> Result<Option<String>, String> {
        Ok(settled(host().store().get(key)).await?.as_string())
    }

    /// Writes all or nothing. `None` deletes every key that starts with the one given.
    pub async fn write(self, entries: Vec<(String, Option<String>)>) -> Result<(), String> {
        let entries = entries.into_iter().map(|(key, value)| Array::of2(&key.into(), &value.into())).collect();
        settled(host().store().write(entries)).await.map(drop)
    }

    pub async fn turn_on(self) -> Result<(), String> {
        settled(host().store().enable()).await.map(drop)
    }

    pub async fn erase(self) -> Result<(), String> {
        settled(host().store().erase()).await.map(drop)
    }
}

#[hook]
pub fn use_keep() -> Keep {
    use_context().expect("the shell provides the store")
}

#[component]
pub fn KeepProvider(props: &ProviderProps) -> Html {
    let (keep, notices) = (use_state_eq(Keep::default), use_notices());
    let setter = keep.setter();
    use_effect_with((), |()| {
        let on_change = Closure::<dyn Fn(String)>::new(move |state: String| {
            setter.set(Keep(match state.as_str() {
                "on" => Keeping::On,
                "elsewhere" => Keeping::Elsewhere,
                _ => Keeping::Off,
            }));
        });
        spawn_local(async move {
            if let Err(error) = settled(host().store().watch(&on_change.into_js_value())).await {
                notices.error(error);
            }
        });
    });
    html! { <ContextProvider<Keep> context={*keep}>{ props.children.clone() }</ContextProvider<Keep>> }
}
