//! Labels the archive in steps, between which it can be paused or cancelled.

use std::rc::Rc;

use js_sys::Date;
use wasm_bindgen_futures::spawn_local;

use super::Desk;
use crate::archive::{Answer, Entry, Labels};
use crate::context::Model;
use crate::host::pause;

/// The text that a worker gets in a step, which is a fraction of a second's work.
const STEP_BYTES: usize = 24_000;
/// A step over reports that need no model ends here, to let the page draw.
const STEP_ENTRIES: usize = 1000;

#[derive(Default)]
pub struct Labelling {
    /// The next entry to look at, while there is a job.
    next: Option<usize>,
    /// Whether another model's answers are replaced.
    again: bool,
    pub paused: bool,
    running: bool,
    /// The reports that this job has labelled, and the milliseconds that it took.
    pub done: usize,
    spent: f64,
}

impl Labelling {
    pub fn is_under_way(&self) -> bool {
        self.next.is_some()
    }

    fn wants(&self, entry: &Entry, model: &str) -> bool {
        entry.answer.as_ref().is_none_or(|answer| self.again && *answer.model != *model)
    }

    pub fn left(&self, entries: &[Entry], model: &str) -> usize {
        entries.iter().skip(self.next.unwrap_or(usize::MAX)).filter(|entry| self.wants(entry, model)).count()
    }

    pub fn seconds_for(&self, reports: usize) -> Option<f64> {
        (self.done > 0).then(|| self.spent / 1000.0 * reports as f64 / self.done as f64)
    }
}

impl Desk {
    /// Labels the entries from this one on that have no answer.
    pub fn label_from(self: &Rc<Self>, first: usize) {
        let next = self.labelling.borrow().next.unwrap_or(first).min(first);
        self.labelling.borrow_mut().next = Some(next);
        self.run();
    }

    /// Labels all that the present model has not. Reviews stay as they are.
    pub fn label_again(self: &Rc<Self>) {
        self.labelling.borrow_mut().again = true;
        self.label_from(0);
        self.changed();
    }

    pub fn set_paused(self: &Rc<Self>, paused: bool) {
        self.labelling.borrow_mut().paused = paused;
        self.run();
        self.changed();
    }

    /// Goes on with the job, if there is one and nothing else does.
    pub fn run(self: &Rc<Self>) {
        let mut job = self.labelling.borrow_mut();
        if job.running || job.paused || job.next.is_none() || self.model.borrow().is_none() {
            return;
        }
        job.running = true;
        let (desk, run) = (self.clone(), self.cancellations.get());
        spawn_local(async move {
            while desk.cancellations.get() == run && desk.step(run).await {
                desk.changed_soon();
            }
            desk.changed_soon();
        });
    }

    /// Gives whether to go on.
    async fn step(&self, run: u32) -> bool {
        let (model, started) = (self.model.borrow().clone().expect("a job runs only with a model"), Date::now());
        let Some((from, wanted, texts)) = self.next_step(&model) else { return false };
        if texts.is_empty() {
            pause(0).await;
        }
        let reports = model.label_batch(&Vec::from_iter(texts.iter().map(String::as_str))).await;
        if self.cancellations.get() != run {
            return false;
        }
        let (mut job, mut archive) = (self.labelling.borrow_mut(), self.archive.borrow_mut());
        match reports {
            Ok(reports) => {
                (job.done, job.spent) = (job.done + wanted.len(), job.spent + Date::now() - started);
                for (index, report) in wanted.into_iter().zip(reports) {
                    archive.set_answer(
                        index,
                        Answer { model: model.version.clone(), report: Rc::new(Labels::new(report)) },
                    );
                }
            }
            Err(error) => {
                (job.paused, job.next) = (true, job.next.min(Some(from)));
                drop((job, archive));
                self.notices.error(format!("Labelling is paused, and nothing is lost. {error}"));
            }
        }
        true
    }

    /// Where the step starts, the entries that the model is to label, and their texts. Twins of texts that it has
    /// labelled get their answer here. Gives none, and marks the job as not running, if it is paused or done.
    fn next_step(&self, model: &Model) -> Option<(usize, Vec<usize>, Vec<String>)> {
        let (mut job, mut archive) = (self.labelling.borrow_mut(), self.archive.borrow_mut());
        let count = archive.entries().len();
        let from = job.next.filter(|&next| next < count);
        let Some(from) = from.filter(|_| !job.paused) else {
            job.running = false;
            // While files are read, the job only waits for their next page.
            if from.is_none() && self.imports.get() == 0 {
                *job = Labelling::default();
            }
            return None;
        };
        let (mut wanted, mut texts, mut bytes) = (Vec::new(), Vec::new(), 0);
        for index in from..count.min(from + STEP_ENTRIES) {
            job.next = Some(index + 1);
            if !job.wants(&archive.entries()[index], &model.version) {
                continue;
            }
            if let Some(answer) = archive.known_answer(index, &model.version) {
                archive.set_answer(index, answer);
                job.done += 1;
                continue;
            }
            wanted.push(index);
            bytes += texts.push_mut(archive.entries()[index].record.text.clone()).len();
            if bytes >= STEP_BYTES * model.workers() {
                break;
            }
        }
        Some((from, wanted, texts))
    }
}
