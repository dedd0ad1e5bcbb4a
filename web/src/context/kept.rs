//! A value that is stored whenever "Keep on this device" is on, and comes back with the page.

use std::cell::Cell;
use std::ops::Deref;
use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::{use_keep, use_notices};
use crate::host::pause;
use crate::stored::Stored;

/// Typing must not write a case's images at every key.
const QUIET_MILLISECONDS: u32 = 400;

#[derive(Default, PartialEq)]
struct Slot<Value>(Rc<Value>);

impl<Value: Stored> Reducible for Slot<Value> {
    type Action = Box<dyn FnOnce(&mut Value)>;

    fn reduce(self: Rc<Self>, change: Self::Action) -> Rc<Self> {
        let mut value = (*self.0).clone();
        change(&mut value);
        Rc::new(Self(Rc::new(value)))
    }
}

#[derive(Clone, PartialEq)]
pub struct Kept<Value: Stored> {
    pub value: Rc<Value>,
    /// Whether it would come back as it is now.
    pub is_stored: bool,
    dispatcher: UseReducerDispatcher<Slot<Value>>,
}

impl<Value: Stored> Kept<Value> {
    /// Changes the latest value, even from a callback of an earlier drawing.
    pub fn change(&self, change: impl FnOnce(&mut Value) + 'static) {
        self.dispatcher.dispatch(Box::new(change));
    }
}

impl<Value: Stored> Deref for Kept<Value> {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.value
    }
}

#[hook]
pub fn use_kept<Value: Stored>(key: &'static str) -> Kept<Value> {
    let (slot, keep, notices) = (use_reducer(Slot::<Value>::default), use_keep(), use_notices());
    // Nothing is written until what was kept has been read. If that fails, it stays as it is.
    let (is_restored, stored) = (use_state_eq(|| false), use_state_eq(|| None));
    let (dispatcher, set_restored, set_stored) = (slot.dispatcher(), is_restored.setter(), stored.setter());
    let tell = notices.clone();
    use_effect_with(keep, move |&keep| {
        set_restored.set(false);
        set_stored.set(None);
        let restore = async move {
            if let Some(json) = keep.get(key).await? {
                let earlier = Value::read(json.as_bytes())?;
                dispatcher.dispatch(Box::new(|value: &mut Value| value.take_in(earlier)));
            }
            set_restored.set(true);
            Ok(())
        };
        if keep.is_on() {
            spawn_local(async move { restore.await.unwrap_or_else(|error: String| tell.error(error)) });
        }
    });
    let set_stored = stored.setter();
    use_effect_with((slot.0.clone(), *is_restored && keep.is_on()), move |(value, is_on)| {
        let is_latest = Rc::new(Cell::new(*is_on));
        let (value, is_wanted) = (value.clone(), is_latest.clone());
        spawn_local(async move {
            pause(QUIET_MILLISECONDS).await;
            if is_wanted.get() {
                match keep.write(vec![(key.to_owned(), Some(value.write()))]).await {
                    Ok(()) => set_stored.set(Some(value)),
                    Err(error) => notices.error(format!("{error} Your latest work is not kept, but is still open.")),
                }
            }
        });
        move || is_latest.set(false)
    });
    Kept { value: slot.0.clone(), is_stored: stored.as_ref() == Some(&slot.0), dispatcher: slot.dispatcher() }
}
