//! The radlabel page. The modules that touch no browser also build natively, where their tests run.

pub mod archive;
pub mod nesting;
pub mod practice;
pub mod stored;
pub mod wording;

cfg_select! {
    target_arch = "wasm32" => {
        mod compare;
        pub mod components;
        pub mod context;
        pub mod host;
        mod label;
        mod shell;
        mod transfer;
        mod workbench;
    }
    _ => {}
}
