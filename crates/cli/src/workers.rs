//! Labels a stream of reports on several threads, in order, in bounded memory, and each distinct text once.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use anyhow::Result;
use quick_cache::Weighter;
use quick_cache::unsync::Cache;
use radlabel_core::Report;
use radlabel_formats::{Error, Problem, Record};
use radlabel_model::Labeller;

/// A worker takes this many reports at once, or fewer long ones.
const BATCH_REPORTS: usize = 16;
const BATCH_BYTES: usize = 1 << 16;
/// How far reading may run ahead of writing, for each thread.
const AHEAD_RECORDS: usize = 8 * BATCH_REPORTS;
const AHEAD_BYTES: usize = 2 << 20;
/// The memory for results that may be wanted again.
const CACHE_BYTES: u64 = 24 << 20;
const MOST_THREADS: usize = 256;

#[derive(clap::Args, Default)]
pub struct ThreadsArg {
    /// How many threads to label on [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

impl ThreadsArg {
    pub fn count(&self) -> usize {
        self.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get).min(MOST_THREADS)
    }
}

/// A distinct text, whose result a worker fills in.
struct Slot {
    text: Arc<str>,
    result: OnceLock<Result<Report, String>>,
}

type Batch = Vec<Arc<Slot>>;

#[derive(Clone)]
struct ResultSize;

impl Weighter<Arc<str>, Arc<Slot>> for ResultSize {
    /// An estimate, as a slot is cached before it is filled: three copies of the text, and its labels.
    fn weight(&self, text: &Arc<str>, _: &Arc<Slot>) -> u64 {
        512 + 12 * text.len() as u64
    }
}

/// Labels records that are all in memory. Each report gets its record's id.
pub fn label_all(labeller: &Labeller, records: &[Record], threads: usize) -> Result<Vec<Report>> {
    let mut reports = Vec::with_capacity(records.len());
    label_in_order(labeller, records.iter().cloned().map(Ok), threads, |labelled| {
        let (record, report) = labelled?;
        reports.push(Report { id: record.id.as_str().to_owned(), ..report.clone() });
        Ok(())
    })?;
    Ok(reports)
}

/// Hands `take` each record with its labels, or its error, in the order of the input.
pub fn label_in_order(
    labeller: &Labeller,
    records: impl Iterator<Item = Result<Record, Error>>,
    threads: usize,
    mut take: impl FnMut(Result<(Record, &Report), Error>) -> Result<()>,
) -> Result<()> {
    let (sender, batches) = channel();
    let batches = Mutex::new(batches);
    thread::scope(|scope| {
        let mut queue = Queue::new(sender, threads);
        for _ in 0..threads {
            // The matrix library would split each product over all cores. Whole reports divide with less waiting.
            let (pool, batches) = (rayon::ThreadPoolBuilder::new().num_threads(1).build()?, &batches);
            thread::Builder::new().spawn_scoped(scope, move || pool.install(|| work(labeller, batches)))?;
        }
        for record in records {
            queue.push(record);
            while queue.is_full() || queue.is_front_ready() {
                queue.pop(&mut take)?;
            }
        }
        queue.send();
        while !queue.waiting.is_empty() {
            queue.pop(&mut take)?;
        }
        Ok(())
    })
}

struct Queue {
    waiting: VecDeque<Result<(Record, Arc<Slot>), Error>>,
    waiting_bytes: usize,
    unsent: Batch,
    cache: Cache<Arc<str>, Arc<Slot>, ResultSize>,
    workers: Sender<Batch>,
    threads: usize,
}

impl Queue {
    fn new(workers: Sender<Batch>, threads: usize) -> Self {
        let cache = Cache::with_weighter(CACHE_BYTES, ResultSize);
        Self { waiting: VecDeque::new(), waiting_bytes: 0, unsent: Vec::new(), cache, workers, threads }
    }

    fn push(&mut self, record: Result<Record, Error>) {
        let entry = record.map(|record| {
            self.waiting_bytes += record.size();
            let slot = self.slot(&record.text);
            (record, slot)
        });
        self.waiting.push_back(entry);
        let unsent_bytes: usize = self.unsent.iter().map(|slot| slot.text.len()).sum();
        if self.unsent.len() == BATCH_REPORTS || unsent_bytes >= BATCH_BYTES {
            self.send();
        }
    }

    fn slot(&mut self, text: &str) -> Arc<Slot> {
        self.cache.get(text).cloned().unwrap_or_else(|| {
            let slot = Arc::new(Slot { text: text.into(), result: OnceLock::new() });
            self.cache.insert(Arc::clone(&slot.text), Arc::clone(&slot));
            self.unsent.push(Arc::clone(&slot));
            slot
        })
    }

    fn send(&mut self) {
        let Some(last) = self.unsent.last().cloned() else { return };
        self.workers.send(std::mem::take(&mut self.unsent)).expect("the receiver outlives the queue");
        // One thread means one core, so reading and writing take turns with labelling.
        if self.threads == 1 {
            last.result.wait();
        }
    }

    fn is_full(&self) -> bool {
        self.waiting.len() > AHEAD_RECORDS * self.threads || self.waiting_bytes > AHEAD_BYTES * self.threads
    }

    fn is_front_ready(&self) -> bool {
        self.waiting.front().is_some_and(|entry| entry.as_ref().map_or(true, |(_, slot)| slot.result.get().is_some()))
    }

    fn pop(&mut self, take: &mut impl FnMut(Result<(Record, &Report), Error>) -> Result<()>) -> Result<()> {
        let (record, slot) = match self.waiting.pop_front() {
            Some(Ok(entry)) => entry,
            Some(Err(error)) => return take(Err(error)),
            None => return Ok(()),
        };
        self.waiting_bytes -= record.size();
        if self.unsent.iter().any(|unsent| Arc::ptr_eq(unsent, &slot)) {
            self.send();
        }
        match slot.result.wait() {
            Ok(report) => take(Ok((record, report))),
            Err(cause) => take(Err(record.error(Problem::invalid(cause)))),
        }
    }
}

fn work(labeller: &Labeller, batches: &Mutex<Receiver<Batch>>) {
    let next = || batches.lock().ok()?.recv().ok();
    while let Some(batch) = next() {
        fill(labeller, &batch);
    }
}

/// Fills every slot, whatever happens, since the writer waits for each.
fn fill(labeller: &Labeller, batch: &[Arc<Slot>]) {
    let texts: Vec<&str> = batch.iter().map(|slot| &*slot.text).collect();
    let reports = catch_unwind(AssertUnwindSafe(|| labeller.label_batch(&texts).map_err(|error| error.to_string())));
    match (reports.unwrap_or_else(|_| Err("the model failed on this report".to_owned())), batch) {
        (Ok(reports), _) => batch.iter().zip(reports).for_each(|(slot, report)| _ = slot.result.set(Ok(report))),
        (Err(cause), [only]) => _ = only.result.set(Err(cause)),
        // One report's failure is not the others'.
        (Err(_), _) => batch.chunks(1).for_each(|one| fill(labeller, one)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identical_texts_reach_the_workers_once_and_the_cache_stays_bounded() {
        let (sender, batches) = channel();
        let mut queue = Queue::new(sender, 2);
        for text in ["Clear.", "Effusion.", "Clear.", "Clear."] {
            queue.push(Ok(Record::new("", text)));
        }
        queue.send();
        assert_eq!((queue.waiting.len(), batches.try_iter().flatten().count()), (4, 2));

        (0..1000).for_each(|number| drop(queue.slot(&format!("{number:10000}"))));
        assert!(queue.cache.weight() <= CACHE_BYTES && queue.cache.len() < 1000);
    }
}
