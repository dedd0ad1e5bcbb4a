//! Reads, pairs and labels the reports of a batch.

use std::rc::Rc;

use js_sys::Array;
use radlabel_core::Report;
use radlabel_core::compare::pairing::by_id;
use radlabel_formats::{Cell, ReadOptions};

use crate::archive::Entry;
use crate::components::Chosen;
use crate::context::Model;
use crate::transfer::{ImportPlan, ImportedPage, Input, Worker, message};

/// How many pairs are labelled between two steps of the progress bar.
const STEP_PAIRS: usize = 50;

/// The files of the drafts or of the final reports, and how they are read.
pub type Source = (Vec<Chosen>, ReadOptions);

#[derive(PartialEq)]
pub struct Pair {
    pub id: String,
    /// The draft's other columns, and then the final report's. Long cells are left out.
    pub columns: Vec<(String, String)>,
    pub reports: [Rc<Report>; 2],
}

#[derive(Default)]
pub struct Pairs {
    pub pairs: Vec<Pair>,
    /// What could not be read, and ids without a partner.
    pub problems: Vec<String>,
    /// Where the labels come from.
    pub source: String,
}

impl PartialEq for Pairs {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

async fn read((files, options): &Source, model: &Model, problems: &mut Vec<String>) -> Result<Vec<Entry>, String> {
    let (mut inputs, readable, mut all) = (Vec::new(), Array::new(), Vec::new());
    for Chosen { path, file } in files {
        readable.push(file.as_ref().map_err(|cause| format!("{path}: {cause}"))?);
        inputs.push(Input { path: path.clone(), options: options.clone() });
    }
    let (worker, plan) = (Worker::start(), ImportPlan { inputs, ontology: (*model.ontology).clone() });
    worker.call("startImport", &[message(&plan), readable.into()]).await?;
    loop {
        let ImportedPage { entries, problems: more, is_last } = worker.ask("readPage", &[]).await?;
        all.extend(entries);
        problems.extend(more);
        if is_last {
            return Ok(all);
        }
    }
}

/// The index of each draft with that of its final report.
fn partners(sides: &[Vec<Entry>; 2], is_one_table: bool, problems: &mut Vec<String>) -> Vec<Vec<usize>> {
    let is_one_pair = sides.iter().all(|side| matches!(&side[..], [only] if only.record.place.line.is_none()));
    if is_one_pair && !is_one_table || is_one_table && problems.is_empty() && sides[0].len() == sides[1].len() {
        return (0..sides[0].len()).map(|index| vec![index; 2]).collect();
    }
    let key =
        |Entry { record, .. }: &Entry| if is_one_table { record.place.to_string() } else { record.id.as_str().into() };
    let keys = sides.each_ref().map(|side| Vec::from_iter(side.iter().map(key)));
    let pairing = by_id(&keys.each_ref().map(|keys| keys.iter().map(String::as_str).collect()));
    problems.extend(pairing.left_out.iter().map(|&(side, index, cause)| {
        let record = &sides[side][index].record;
        format!("{}: the id “{}” {cause}", record.place, record.id.as_str())
    }));
    pairing.partners
}

/// `on_progress` is told how many pairs are done, and of how many, and answers whether to go on.
pub async fn run(
    sources: [Source; 2],
    model: &Model,
    on_progress: impl Fn(usize, usize) -> bool,
) -> Result<Pairs, String> {
    let mut done = Pairs::default();
    let sides =
        [read(&sources[0], model, &mut done.problems).await?, read(&sources[1], model, &mut done.problems).await?];
    let partners = partners(&sides, sources[0].0 == sources[1].0, &mut done.problems);
    let mut given = 0;
    for step in partners.chunks(STEP_PAIRS) {
        if !on_progress(done.pairs.len(), partners.len()) {
            return Err("Cancelled.".to_owned());
        }
        let step = Vec::from_iter(step.iter().map(|indices| [0, 1].map(|side| &sides[side][indices[side]])));
        let unlabelled = step.iter().flatten().filter(|entry| entry.labels().is_none());
        let texts = Vec::from_iter(unlabelled.map(|entry| entry.record.text.as_str()));
        given += 2 * step.len() - texts.len();
        let mut answers = model.label_batch(&texts).await?.into_iter();
        for entries in step {
            let report = |entry: &Entry| entry.labels().map(|_| entry.report()).or_else(|| answers.next());
            let reports = entries.map(report).map(|report| Rc::new(report.unwrap_or_default()));
            done.pairs.push(Pair { id: entries[0].record.id.as_str().to_owned(), columns: columns(entries), reports });
        }
    }
    done.source = match given {
        0 => format!("Labelled by {}.", model.version),
        _ => format!("{given} of the reports came with labels; any other was labelled by {}.", model.version),
    };
    Ok(done)
}

fn columns(entries: [&Entry; 2]) -> Vec<(String, String)> {
    const LONGEST_VALUE: usize = 80;
    let is_report = |cell: &Cell| entries.iter().any(|entry| entry.record.text == cell.as_str());
    let is_value = |cell: &Cell| (1..=LONGEST_VALUE).contains(&cell.as_str().trim().len()) && !is_report(cell);
    let all = entries.iter().flat_map(|entry| &entry.record.columns).filter(|(_, cell)| is_value(cell));
    all.map(|(name, cell)| (name.clone(), cell.as_str().to_owned())).collect()
}
