//! The arguments of `radlabel label`, and the defaults that follow from them.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::ValueHint;
use radlabel_core::sections::Sections;
use radlabel_formats::{InputFormat, OutputFormat, Rows};

use crate::folders::has_extension;
use crate::inputs::{Inputs, ReadArgs, one_of};
use crate::merge::MergeArgs;
use crate::model::ModelArg;
use crate::workers::ThreadsArg;

/// What the CheXpert labeler and CheXbert call their output.
const CHEXPERT_OUTPUT: &str = "labeled_reports.csv";

const AFTER_HELP: &str = "\
Examples:
  echo 'Small left effusion. No pneumothorax.' | radlabel label
  radlabel label export.csv -o labelled.xlsx
  radlabel label mimic-cxr/files --format jsonl -o labelled.jsonl --resume
  radlabel label --reports_path reports.csv --output_path labeled_reports.csv

Exit status:
  0  every record was read
  1  some were not: each is named on standard error, and the rest were labelled
  2  there is no output: no file could be read, or the output could not be written";

/// Label reports from files, folders or standard input
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Text, CSV, TSV, XLSX, JSON, JSONL, HL7, FHIR, DICOM SR, Open-I XML or brat, also in gzip [default: standard input]
    #[arg(value_name = "FILE", value_hint = ValueHint::AnyPath)]
    files: Vec<PathBuf>,

    /// The format of the output [default: from the extension of OUT; text on standard output]
    #[arg(short, long, value_parser = one_of(OutputFormat::NAMES))]
    format: Option<OutputFormat>,

    /// The file to write, or for brat the folder [default: standard output]
    #[arg(short, long, visible_alias = "output_path", alias = "output_dir", value_name = "OUT")]
    output: Option<PathBuf>,

    /// What a row of CSV or XLSX stands for
    #[arg(long, default_value = "reports", value_parser = one_of(&[("reports", Rows::Reports), ("segments", Rows::Segments)]))]
    pub rows: Rows,

    #[command(flatten)]
    pub model: ModelArg,

    #[command(flatten)]
    pub threads: ThreadsArg,

    /// Go on from where an earlier run with the same input and OUT was stopped
    #[arg(long, requires = "output")]
    pub resume: bool,

    /// When to colour text; auto also honours NO_COLOR
    #[arg(long, alias = "colour", default_value = "auto", value_name = "WHEN")]
    pub color: clap::ColorChoice,

    /// Show no progress, and no closing count unless something was left out
    #[arg(short, long)]
    pub quiet: bool,

    #[command(flatten)]
    read: ReadArgs,

    #[command(flatten)]
    pub chexpert: ChexpertArgs,

    #[command(flatten)]
    pub merge: MergeArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "In place of CheXpert and CheXbert")]
pub struct ChexpertArgs {
    /// The CheXpert labeler's input, a CSV without a header; the default format is then chexpert
    #[arg(long = "reports_path", alias = "reports-path", value_name = "FILE", conflicts_with_all = ["files", "data"])]
    reports_path: Option<PathBuf>,

    /// CheXbert's input, a CSV with the column "Report Impression"; the default format is then chexbert
    #[arg(short, long, value_name = "FILE", conflicts_with = "files")]
    data: Option<PathBuf>,

    /// Keep only the labels of these sections, such as findings and impression
    #[arg(long = "sections_to_extract", aliases = ["sections-to-extract", "sections"], value_name = "NAME")]
    #[arg(num_args = 1.., value_delimiter = ',')]
    pub sections: Vec<String>,

    /// Give no labels to a report that has none of those sections [default: label all of it]
    #[arg(long = "extract_strict", alias = "extract-strict")]
    pub extract_strict: bool,

    /// The older spelling of --sections_to_extract impression
    #[arg(long = "extract_impression", hide = true, conflicts_with = "sections")]
    pub extract_impression: bool,

    /// Give the closing count even when standard error is no terminal
    #[arg(short, long, conflicts_with = "quiet")]
    pub verbose: bool,
}

impl ChexpertArgs {
    fn implied_format(&self) -> Option<OutputFormat> {
        let chexpert = self.reports_path.as_ref().map(|_| OutputFormat::Chexpert);
        chexpert.or(self.data.as_ref().map(|_| OutputFormat::Chexbert))
    }

    pub fn sections(&self) -> Option<Sections> {
        let names = if self.extract_impression { &["impression".to_owned()] } else { &self.sections[..] };
        (!names.is_empty()).then(|| Sections::new(names, self.extract_strict))
    }
}

impl Args {
    pub fn format(&self) -> Result<OutputFormat> {
        let path = self.output.as_deref().filter(|path| *path != "-");
        let misleads = |path: &Path| ["gz", "tsv", "xls", "parquet"].into_iter().find(|end| has_extension(path, end));
        if let Some(extension) = path.and_then(misleads) {
            bail!("radlabel does not write .{extension} files; name OUT .jsonl, .csv or .xlsx, or use a pipe");
        }
        let of_path = |path: &Path| OutputFormat::of_file(&path.to_string_lossy()).unwrap_or(OutputFormat::Jsonl);
        let format = self.format.or(self.chexpert.implied_format()).or(path.map(of_path)).unwrap_or(OutputFormat::Text);
        let has_rows = matches!(format, OutputFormat::Csv | OutputFormat::Xlsx);
        ensure!(has_rows || self.rows == Rows::Reports, "--rows segments needs --format csv or xlsx");
        ensure!(format.is_text() || !self.resume, "XLSX and brat cannot be added to; --resume needs JSONL or CSV");
        Ok(format)
    }

    /// `None` is standard output.
    pub fn output(&self, format: OutputFormat) -> Result<Option<PathBuf>> {
        let is_folder = |path: &Path| path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        Ok(match &self.output {
            None if self.format.is_none() && self.chexpert.implied_format().is_some() => Some(CHEXPERT_OUTPUT.into()),
            Some(path) if path == "-" => None,
            Some(path) if is_folder(path) => match format {
                OutputFormat::Brat => Some(path.clone()),
                OutputFormat::Chexpert | OutputFormat::Chexbert => Some(path.join(CHEXPERT_OUTPUT)),
                _ => bail!("{} is a folder; name a file in it, or use --format brat", path.display()),
            },
            other => other.clone(),
        })
    }

    pub fn inputs(&self, format: OutputFormat) -> Result<Inputs> {
        let ChexpertArgs { reports_path, data, .. } = &self.chexpert;
        let paths: Vec<_> = self.files.iter().chain(reports_path).chain(data).cloned().collect();
        let mut options = self.read.options()?;
        options.header_optional = reports_path.is_some() || format == OutputFormat::Chexpert;
        // Those programs read CSV, whatever the file is called.
        if reports_path.iter().chain(data).any(|path| !path.is_dir() && !has_extension(path, "xlsx")) {
            options.format.get_or_insert(InputFormat::Csv);
        }
        Inputs::new(&paths, options)
    }
}
