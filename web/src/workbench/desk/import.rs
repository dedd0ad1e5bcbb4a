//! Reads files into the archive, a page at a time.

use std::rc::Rc;

use js_sys::Array;
use radlabel_core::Ontology;
use wasm_bindgen_futures::spawn_local;

use super::Desk;
use crate::components::Chosen;
use crate::transfer::{ImportPlan, ImportedPage, Input, Worker, message};

impl Desk {
    pub fn import(self: &Rc<Self>, files: Vec<(Chosen, Input)>, ontology: Ontology) {
        let (mut inputs, readable) = (Vec::new(), Array::new());
        for (Chosen { path, file }, input) in files {
            match file {
                Ok(file) => _ = (inputs.push(input), readable.push(&file)),
                Err(cause) => self.note_problems(vec![format!("{path}: {cause}")]),
            }
        }
        self.imports.update(|count| count + 1);
        self.changed();
        let (desk, run) = (self.clone(), self.cancellations.get());
        spawn_local(async move {
            if let Err(error) = desk.read(ImportPlan { inputs, ontology }, readable, run).await {
                desk.notices.error(format!("Not all the files were read. {error}"));
            }
            if desk.cancellations.get() == run {
                desk.imports.update(|count| count - 1);
                desk.run();
                desk.changed();
            }
        });
    }

    async fn read(self: &Rc<Self>, plan: ImportPlan, files: Array, run: u32) -> Result<(), String> {
        let (worker, mut found) = (Worker::start(), 0);
        worker.call("startImport", &[message(&plan), files.into()]).await?;
        loop {
            let ImportedPage { entries, problems, is_last } = worker.ask("readPage", &[]).await?;
            if self.cancellations.get() != run {
                return Ok(());
            }
            found += entries.len() + problems.len();
            self.note_problems(problems);
            if !entries.is_empty() && !self.add(entries) || is_last {
                return if found == 0 { Err("They hold no reports.".to_owned()) } else { Ok(()) };
            }
        }
    }
}
