//! What the files worker runs: `radlabel-formats` over the browser's blobs.

use std::collections::HashMap;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::iter::{empty, once};

use js_sys::{Array, Uint8Array};
use radlabel_core::Ontology;
use radlabel_formats::{
    Error, InputFormat, OutputFormat, Place, Preview, Problem, Records, WriteOptions, Writer, brat, is_dicom, read,
};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, File, FileReaderSync};

use super::{ExportPlan, Glimpse, ImportPlan, ImportedPage, Input, message};
use crate::archive::{Entry, PAGE_ENTRIES};

/// Each step to or from a blob is a message to another process, so the steps are large.
const BLOB_STEP_BYTES: usize = 1 << 20;
const PREVIEW_ROWS: usize = 5;

/// Reads a file a slice at a time, so that a large one is never in memory whole.
struct Slices {
    file: File,
    at: f64,
}

impl Read for Slices {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.at >= self.file.size() {
            return Ok(0);
        }
        let slice = self.file.slice_with_f64_and_f64(self.at, self.at + buffer.len() as f64);
        let bytes = slice.and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice));
        let bytes =
            Uint8Array::new(&bytes.map_err(|_| io::Error::other("the file has been changed, moved or locked"))?.into());
        let count = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..count]);
        self.at += count as f64;
        Ok(count)
    }
}

fn open(file: &File) -> impl Read + use<> {
    BufReader::with_capacity(BLOB_STEP_BYTES.min(file.size() as usize), Slices { file: file.clone(), at: 0.0 })
}

/// A message for the page, which has controls where the command line has flags.
fn reworded(message: &str) -> String {
    let flags = [
        ("name its encoding with --encoding", "choose another encoding"),
        ("--text-column", "“Report text”"),
        ("--id-column", "“Id”"),
        ("--sheet", "“Sheet”"),
    ];
    flags.iter().fold(message.to_owned(), |message, (flag, control)| message.replace(flag, control))
}

fn glimpse(Input { path, options }: &Input, file: &File) -> Result<Glimpse, Error> {
    if let Some(mut table) = radlabel_formats::preview(path, open(file), options)? {
        table.rows.truncate(PREVIEW_ROWS);
        return Ok(Glimpse { table, is_table: true });
    }
    let columns = vec!["Id".to_owned(), "Text".to_owned()];
    let mut table = Preview { columns, text_columns: vec![1], id_column: Some(0), ..Preview::default() };
    for record in read(path, open(file), options)?.take(PREVIEW_ROWS) {
        match record {
            Ok(record) => table.rows.push(vec![record.id.as_str().to_owned(), record.text]),
            Err(error) => _ = table.problem.get_or_insert(error.to_string()),
        }
    }
    Ok(Glimpse { table, is_table: false })
}

#[wasm_bindgen]
pub fn preview(input: &str, file: &File) -> Result<JsValue, JsError> {
    let failed = |error: Error| Preview { problem: Some(error.to_string()), ..Preview::default() };
    let glimpse = glimpse(&serde_json::from_str(input)?, file);
    let mut glimpse = glimpse.unwrap_or_else(|error| Glimpse { table: failed(error), is_table: false });
    glimpse.table.problem = glimpse.table.problem.as_deref().map(reworded);
    Ok(message(&glimpse))
}

/// The records of one of the chosen files, among which it finds the other half of a brat pair.
fn records(
    input: &Input,
    file: &File,
    files: &HashMap<String, File>,
    ontology: &Ontology,
) -> Result<Records<'static>, Error> {
    let path = &input.path;
    let fault = |cause| Error::of_file(Place::new(path, None), Problem::invalid(cause));
    if let Some(stem) = path.strip_suffix(".ann") {
        let text = files.get(&format!("{stem}.txt")).ok_or_else(|| fault("its .txt file was not chosen with it"))?;
        let (record, _) = brat::read(path, open(text), open(file), Some(ontology), &input.options)?;
        return Ok(Box::new(once(Ok(record))));
    }
    let has_annotations = path.strip_suffix(".txt").is_some_and(|stem| files.contains_key(&format!("{stem}.ann")));
    if has_annotations || path.ends_with(brat::CONFIGURATION_FILE) {
        return Ok(Box::new(empty()));
    }
    // A folder holds more than reports, so there a file has to show what it is.
    if path.contains('/') && InputFormat::of_file(path).is_none() {
        let mut head = Vec::new();
        if open(file).take(132).read_to_end(&mut head).is_ok() && !is_dicom(&head) {
            return Err(fault("left out, as its extension is that of no format of reports"));
        }
    }
    read(path, open(file), &input.options)
}

#[wasm_bindgen]
pub struct Import(Box<dyn Iterator<Item = Result<Entry, Error>>>);

#[wasm_bindgen]
impl Import {
    /// The files are in the order of the plan's inputs.
    #[wasm_bindgen(constructor)]
    pub fn new(plan: &str, files: Vec<File>) -> Result<Self, JsError> {
        let ImportPlan { inputs, ontology } = serde_json::from_str(plan)?;
        let by_path: HashMap<_, _> = inputs.iter().map(|input| input.path.clone()).zip(files.clone()).collect();
        let for_pairs = ontology.clone();
        let records = inputs.into_iter().zip(files).flat_map(move |(input, file)| {
            records(&input, &file, &by_path, &for_pairs).unwrap_or_else(|error| Box::new(once(Err(error))))
        });
        Ok(Self(Box::new(records.map(move |record| Entry::import(record?, &ontology)))))
    }

    pub fn read_page(&mut self) -> JsValue {
        let (mut page, mut bytes) = (ImportedPage::default(), 0);
        while !page.is_last && page.entries.len() + page.problems.len() < PAGE_ENTRIES && bytes < BLOB_STEP_BYTES {
            match self.0.next() {
                Some(Ok(entry)) => bytes += page.entries.push_mut(entry).record.text.len(),
                Some(Err(error)) => page.problems.push(reworded(&error.to_string())),
                None => page.is_last = true,
            }
        }
        message(&page)
    }
}

/// Collects an output as blobs, which the browser holds outside the worker's memory.
struct Blobs(Array);

fn blob(parts: &Array) -> io::Result<Blob> {
    Blob::new_with_blob_sequence(parts).map_err(|_| io::Error::other("the browser has no room for the file"))
}

impl Write for Blobs {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.push(&blob(&Array::of1(&Uint8Array::from(bytes)))?.into());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[wasm_bindgen]
pub struct Export(Writer<BufWriter<Blobs>>, OutputFormat);

#[wasm_bindgen]
impl Export {
    #[wasm_bindgen(constructor)]
    pub fn new(plan: &str) -> Result<Self, JsError> {
        let ExportPlan { format, rows, ontology, model, columns } = serde_json::from_str(plan)?;
        let options = WriteOptions { model, rows, columns, ..WriteOptions::new(&ontology) };
        Ok(Self(Writer::new(BufWriter::with_capacity(BLOB_STEP_BYTES, Blobs(Array::new())), format, options)?, format))
    }

    pub fn write_page(&mut self, entries: &str) -> Result<(), JsError> {
        for entry in serde_json::from_str::<Vec<Entry>>(entries)? {
            let (record, report) = entry.export(self.1 == OutputFormat::Jsonl);
            self.0.write(&record, &report)?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Blob, JsError> {
        Ok(blob(&self.0.finish()?.get_ref().0)?)
    }
}
