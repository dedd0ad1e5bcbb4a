//! Practice: cases to report or to label, the record of how that went, and a teacher's own cases.

pub mod cases;
pub mod marking;
pub mod progress;

cfg_select! {
    target_arch = "wasm32" => {
        mod views;
        pub use views::PracticeView;
    }
    _ => {}
}
