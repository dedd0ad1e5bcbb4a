//! Writes reports to a file in the user's downloads.

use std::collections::BTreeSet;
use std::rc::Rc;

use radlabel_core::Ontology;
use radlabel_formats::{OutputFormat, Record, Rows, WriteOptions};

use super::Desk;
use crate::archive::{Entry, PAGE_ENTRIES, REVIEW_COLUMN};
use crate::host::host;
use crate::transfer::{ExportPlan, Worker, message};
use crate::wording::counted;

fn plan(entries: Vec<&Entry>, format: OutputFormat, rows: Rows, ontology: &Ontology) -> ExportPlan {
    let models: BTreeSet<&str> = entries.iter().filter_map(|entry| Some(&*entry.answer.as_ref()?.model)).collect();
    // The records of one table all have the same columns, so one stands for them all.
    let mut records: Vec<&Record> = entries.iter().map(|entry| &entry.record).collect();
    records.dedup_by(|a, b| a.columns.iter().map(|column| &column.0).eq(b.columns.iter().map(|column| &column.0)));
    let WriteOptions { mut columns, ontology, .. } = WriteOptions::new(ontology).keep_columns_of(records);
    columns.push(REVIEW_COLUMN.to_owned());
    ExportPlan { format, rows, ontology, model: Vec::from_iter(models).join(" or "), columns }
}

impl Desk {
    /// `on_progress` is told how many are written, and answers whether to go on.
    pub async fn export(
        self: &Rc<Self>,
        indices: &[usize],
        (format, rows): (OutputFormat, Rows),
        ontology: &Ontology,
        on_progress: impl Fn(usize) -> bool,
    ) -> Result<(), String> {
        let worker = Worker::start();
        let plan = self.with_entries(indices, |entries| plan(entries, format, rows, ontology));
        worker.call("startExport", &[message(&plan)]).await?;
        for (number, page) in indices.chunks(PAGE_ENTRIES).enumerate() {
            if !on_progress(number * PAGE_ENTRIES) {
                return Ok(());
            }
            let entries = self.with_entries(page, |entries| message(&entries));
            worker.call("writePage", &[entries]).await?;
        }
        let stem = match format {
            OutputFormat::Chexpert => "chexpert",
            OutputFormat::Chexbert => "chexbert",
            OutputFormat::Brat => "brat",
            _ => "labelled",
        };
        let name = format!("radlabel-{stem}.{}", format.extension());
        host().save(&name, &worker.call("finishExport", &[]).await?);
        if format == OutputFormat::Jsonl {
            self.change(|archive| indices.iter().for_each(|index| _ = archive.unexported.remove(index)));
        }
        self.notices.tell(format!("Exported {} as {name}.", counted(indices.len(), "report")));
        Ok(())
    }

    fn with_entries<Outcome>(&self, indices: &[usize], read: impl FnOnce(Vec<&Entry>) -> Outcome) -> Outcome {
        let archive = self.archive.borrow();
        read(indices.iter().map(|&index| &archive.entries()[index]).collect())
    }
}
