//! Asks before the user leaves unsaved work.

use gloo_events::{EventListener, EventListenerOptions};
use yew::prelude::*;

use crate::host::window;

#[hook]
pub fn use_leave_guard(unsaved: bool) {
    use_effect_with(unsaved, |&unsaved| {
        let options = EventListenerOptions::enable_prevent_default();
        let ask = || EventListener::new_with_options(&window(), "beforeunload", options, Event::prevent_default);
        let listener = unsaved.then(ask);
        move || drop(listener)
    });
}
