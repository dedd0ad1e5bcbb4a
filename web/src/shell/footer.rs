//! The bar at the bottom: what is kept, and what runs.

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::components::action;
use crate::context::{Keep, Keeping, Notices, use_keep, use_models, use_notices};
use crate::host::confirm;

fn erase(keep: Keep, notices: Notices) {
    spawn_local(async move {
        match keep.erase().await {
            Ok(()) => notices.tell("All kept work is erased. What is open in this tab stays until you close it."),
            Err(error) => notices.error(error),
        }
    });
}

#[component]
pub fn Footer() -> Html {
    let (models, keep, notices) = (use_models(), use_keep(), use_notices());
    let toggle = action(&notices, move |notices| {
        let notices = notices.clone();
        if keep.0 == Keeping::Off {
            spawn_local(async move { keep.turn_on().await.unwrap_or_else(|error| notices.error(error)) });
        } else if confirm("Turning this off erases all the work that is kept on this device. Erase it?") {
            erase(keep, notices);
        }
    });
    let running = match (&models.loading, models.current()) {
        (Some(_), _) => "Loading the model…".to_owned(),
        (None, Some(model)) => {
            format!("{} on {}", model.version, if models.backend == "webgpu" { "WebGPU" } else { "CPU" })
        }
        (None, None) => "No model is open".to_owned(),
    };
    html! {
        <footer class="bottom">
            <div class="row">
                <button
                    class="toggle"
                    role="switch"
                    aria-checked={(keep.0 != Keeping::Off).to_string()}
                    onclick={toggle}
                >
                    { "Keep on this device" }
                </button>
                <span class={classes!((keep.0 == Keeping::Elsewhere).then_some("problem"))} role="status">
                    { match keep.0 {
                        Keeping::Off => "Nothing is stored, and nothing leaves this device.",
                        Keeping::On => "Your work is stored in this browser, and never sent.",
                        Keeping::Elsewhere => "Another tab holds the kept work. This one keeps nothing for now.",
                    } }
                </span>
                if keep.0 != Keeping::Off {
                    <button
                        class="quiet danger"
                        onclick={action(&notices, move |notices| erase(keep, notices.clone()))}
                    >
                        { "Erase kept work" }
                    </button>
                }
            </div>
            <div class="row">
                <span>{ "For research and teaching. Not a medical device." }</span>
                <span id="engine" role="status">{ running }</span>
            </div>
        </footer>
    }
}
