//! What every view can ask of the page: a model, the opt-in store, and a way to tell the user something.

mod keep;
mod kept;
mod leaving;
mod models;
mod notices;

pub use keep::{Keep, KeepProvider, Keeping, use_keep};
pub use kept::{Kept, use_kept};
pub use leaving::use_leave_guard;
pub use models::{Model, Models, ModelsProvider, Source, use_labelled, use_models};
pub use notices::{Notices, NoticesProvider, use_notices};
use yew::prelude::*;

/// Whether the view that holds a component is the one on screen. A view stays mounted behind the others.
#[derive(Clone, Copy, PartialEq)]
pub struct Shown(pub bool);

#[hook]
pub fn use_shown() -> bool {
    use_context::<Shown>().is_none_or(|shown| shown.0)
}

#[derive(PartialEq, Properties)]
pub struct ProviderProps {
    pub children: Html,
}
