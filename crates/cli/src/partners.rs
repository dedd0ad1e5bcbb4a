//! Reports that belong together, such as a draft and its final report: from files by id, or from columns of one table.

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressFinish};
use radlabel_core::compare::pairing::by_id;
use radlabel_core::compare::with_urgencies;
use radlabel_core::{Ontology, Report, Urgency};
use radlabel_formats::{Error, ReadOptions, Record};
use radlabel_model::Labeller;

use crate::folders::STANDARD_INPUT;
use crate::inputs::{Inputs, ReadArgs, open};
use crate::messages::{counted, say};
use crate::model::ModelArg;
use crate::sets::{Set, is_markup};
use crate::workers::{ThreadsArg, label_in_order};

/// The flags that `compare` and `score` share.
#[derive(clap::Args)]
pub struct PartnerArgs {
    /// Make a finding routine, urgent or critical; a discrepancy is major unless its finding is routine
    #[arg(long, value_name = "FINDING=LEVEL", value_delimiter = ',', value_parser = urgency)]
    urgency: Vec<(String, Urgency)>,

    /// Label every report anew [default: segments that come with a report are used as they are]
    #[arg(long)]
    relabel: bool,

    #[command(flatten)]
    pub model: ModelArg,

    #[command(flatten)]
    threads: ThreadsArg,

    #[command(flatten)]
    pub read: ReadArgs,
}

fn urgency(given: &str) -> Result<(String, Urgency)> {
    let parsed = given.split_once('=').and_then(|(name, level)| Some((name.to_owned(), Urgency::from_name(level)?)));
    parsed.ok_or_else(|| anyhow!("give a finding and routine, urgent or critical, such as hernia=urgent"))
}

/// A record, and its report if labels came with it.
pub type Entry = (Record, Option<Report>);

pub struct Partners<'a> {
    args: &'a PartnerArgs,
    pub labeller: Labeller,
    /// The model's, with the user's urgencies.
    pub ontology: Ontology,
    /// Each holds one entry from every input.
    pub sets: Vec<Vec<Entry>>,
    pub unpartnered: u64,
    unreadable: u64,
}

impl<'a> Partners<'a> {
    pub fn new(args: &'a PartnerArgs) -> Result<Self> {
        let labeller = args.model.load()?;
        ensure!(!labeller.ontology().tags_entities(), "this model tags entities, and only findings can be compared");
        let ontology = with_urgencies(labeller.ontology(), &args.urgency.iter().cloned().collect())?;
        Ok(Self { args, labeller, ontology, sets: Vec::new(), unpartnered: 0, unreadable: 0 })
    }

    /// Keeps what could be read, and says what could not.
    fn sound<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        self.unreadable += u64::from(result.is_err());
        result.map_err(say).ok()
    }

    /// Each input may have its own column of text.
    pub fn read_files(&mut self, paths: &[PathBuf], columns: &[Option<&String>]) -> Result<Vec<Vec<Entry>>> {
        ensure!(
            paths.iter().filter(|path| *path == STANDARD_INPUT).count() < 2,
            "only one input can be standard input"
        );
        paths.iter().enumerate().map(|(i, path)| self.read_file(path, columns.get(i).copied().flatten())).collect()
    }

    fn read_file(&mut self, path: &Path, column: Option<&String>) -> Result<Vec<Entry>> {
        let (paths, is_kept) = (&[path.to_owned()], !self.args.relabel);
        // A report with Markdown headings also has lines that start as corpus markup does.
        if is_markup(path) && std::fs::read(path)?.contains(&b'|') {
            let (places, reports) = Set::read(paths, Some(&self.ontology))?.labelled(&self.ontology)?;
            let entry = |(place, report): (_, Report)| {
                (Record { place, ..Record::new(&*report.id, &report.text) }, is_kept.then_some(report))
            };
            return Ok(places.into_iter().zip(reports).map(entry).collect());
        }
        let (mut entries, mut options) = (Vec::new(), self.args.read.options()?);
        options.text_columns = column.map_or(options.text_columns, |column| vec![column.clone()]);
        for record in Inputs::new(paths, options)?.records() {
            let entry = record.and_then(|record| {
                let has_segments = record.column("segments").is_some_and(|cell| cell.as_str().starts_with('['));
                let report = (is_kept && has_segments).then(|| record.labelled(&self.ontology)).transpose()?;
                Ok((record, report))
            });
            entries.extend(self.sound(entry));
        }
        Ok(entries)
    }

    /// Pairs the reports of several inputs by id, and names those that are left out.
    pub fn pair(&mut self, inputs: Vec<Vec<Entry>>) -> Result<()> {
        // The id of a file that holds one report is its name, which says nothing of its partner.
        if inputs.iter().all(|input| matches!(&input[..], [(record, _)] if record.place.line.is_none())) {
            self.sets.push(inputs.into_iter().flatten().collect());
            return Ok(());
        }
        let ids = inputs.iter().map(|input| input.iter().map(|(record, _)| record.id.as_str()).collect());
        let pairing = by_id(&Vec::from_iter(ids));
        for &(input, index, cause) in &pairing.left_out {
            let Record { place, id, .. } = &inputs[input][index].0;
            say(format_args!("{place}: the id `{}` {cause}", id.as_str()));
        }
        self.unpartnered = pairing.left_out.len() as u64;
        let mut inputs: Vec<Vec<_>> = inputs.into_iter().map(|input| input.into_iter().map(Some).collect()).collect();
        for indices in pairing.partners {
            self.sets.push(inputs.iter_mut().zip(indices).filter_map(|(input, index)| input[index].take()).collect());
        }
        ensure!(!self.sets.is_empty(), "no report has a partner with the same id");
        Ok(())
    }

    /// Takes each row of a table as a set. `columns` is given the names in the header, if there is one.
    pub fn read_table(&mut self, path: &Path, columns: impl FnOnce(&[String]) -> Result<Vec<String>>) -> Result<()> {
        let (name, options, mut bytes) = (path.to_string_lossy(), self.args.read.options()?, Vec::new());
        ensure!(!path.is_dir(), "{name} is a folder; give a second one to compare it with, or one table");
        ensure!(options.text_columns.is_empty(), "--text-column is for two files; one table has flags for its columns");
        open(path)?.read_to_end(&mut bytes)?;
        let header = radlabel_formats::preview(&name, &bytes[..], &options)?.map(|table| table.columns);
        let mut readers = Vec::new();
        for column in columns(&header.unwrap_or_default())? {
            let options = ReadOptions { text_columns: vec![column], ..options.clone() };
            readers.push(radlabel_formats::read(&name, &bytes[..], &options)?);
        }
        while let Some(row) = readers.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>() {
            let is_plain = |(record, _): &Entry| record.place.line.is_some();
            let set = self.sound(row.into_iter().map(|record| Ok((record?, None))).collect::<Result<Vec<_>, _>>());
            ensure!(set.iter().flatten().all(is_plain), "{name} is no table; give a second file to compare it with");
            self.sets.extend(set);
        }
        ensure!(!self.sets.is_empty(), "{name} has no row that could be read");
        Ok(())
    }

    /// How many reports came with their labels.
    pub fn given(&self) -> u64 {
        self.sets.iter().flatten().filter(|(_, report)| report.is_some()).count() as u64
    }

    /// Where the labels come from.
    pub fn source(&self) -> String {
        match (self.given(), self.labeller.version()) {
            (0, model) => format!("Labelled by {model}."),
            (given, model) => {
                format!("{} came with labels; any other was labelled by {model}.", counted(given, "report"))
            }
        }
    }

    /// Labels what needs it, and hands over each set in order.
    pub fn label(&self, mut take: impl FnMut(&[Entry], &[Report]) -> Result<()>) -> Result<()> {
        let is_watched = io::stderr().is_terminal() && !io::stdout().is_terminal();
        let bar = if is_watched { ProgressBar::new(self.sets.len() as u64) } else { ProgressBar::hidden() };
        let bar = bar.with_finish(ProgressFinish::AndClear);
        // A report that has its labels keeps its place in the queue with an empty text.
        let records = self.sets.iter().flatten().map(|(record, given)| {
            let text = if given.is_some() { "" } else { &record.text };
            Ok(Record { place: record.place.clone(), ..Record::new(record.id.clone(), text) })
        });
        let (mut done, mut reports) = (0, Vec::new());
        label_in_order(&self.labeller, records, self.args.threads.count(), |labelled| {
            let set = &self.sets[done];
            reports.push(set[reports.len()].1.as_ref().unwrap_or(labelled?.1).clone());
            if reports.len() == set.len() {
                take(set, &std::mem::take(&mut reports))?;
                done += 1;
                bar.inc(1);
            }
            Ok(())
        })
    }

    /// Says what was left out, and gives the exit status.
    pub fn close(&self, not_compared: u64) -> ExitCode {
        let remarks = [
            (not_compared, "pair", "not compared, as a text is empty or out of scope"),
            (self.unpartnered, "report", "without a partner"),
            (self.unreadable, "record", "could not be read"),
        ];
        for (count, noun, fate) in remarks.into_iter().filter(|&(count, ..)| count > 0) {
            say(format_args!("{} {fate}", counted(count, noun)));
        }
        if self.unreadable > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}
