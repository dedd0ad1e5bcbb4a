//! What a run shows while it trains, and its scores at the end.

use std::io::{self, Write};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use radlabel_train::{Event, Outcome};

use crate::messages::say;

pub struct Progress {
    bar: ProgressBar,
    /// A running mean, since one batch's loss jumps about.
    loss: Option<f32>,
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} step {pos}/{len}  {msg}  {eta} left");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
        Self { bar: bar.with_finish(ProgressFinish::AndClear), loss: None }
    }

    pub fn show(&mut self, event: &Event) {
        match *event {
            Event::Stage(what) => self.bar.suspend(|| say(what)),
            Event::Step { step, steps, loss, .. } => {
                self.bar.update(|state| {
                    state.set_len(steps as u64);
                    state.set_pos(step as u64);
                });
                // The steps that a resumed run skips, and the time spent preparing, say nothing of the time left.
                if step == 1 || self.loss.is_none() {
                    self.bar.reset_eta();
                    self.loss = Some(loss);
                }
                let mean = self.loss.insert(self.loss.map_or(loss, |mean| 0.95 * mean + 0.05 * loss));
                self.bar.set_message(format!("loss {mean:.4}"));
            }
            Event::Validated { step, scores } => {
                let scores: String = scores.iter().map(|(name, score)| format!(", {name} {score:.3}")).collect();
                self.bar
                    .suspend(|| say(format_args!("step {step}: loss {:.4}{scores}", self.loss.unwrap_or_default())));
            }
        }
    }
}

pub fn print_outcomes(outcomes: &[Outcome]) -> Result<()> {
    let mut out = io::stdout().lock();
    for Outcome { reports, before, after } in outcomes {
        writeln!(out, "{reports:<40}{:>10}{:>10}", "before", "after")?;
        for (name, after) in after {
            let before =
                before.as_ref().and_then(|scores| scores.get(name)).map_or("-".into(), |score| format!("{score:.3}"));
            writeln!(out, "  {name:<38}{before:>10}{after:>10.3}")?;
        }
    }
    Ok(())
}
