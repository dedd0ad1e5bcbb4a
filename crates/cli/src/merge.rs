//! `--merge`, and the files that its annotators read.

use std::hash::Hash;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use radlabel_annotate::{Annotators, Dictionary, MAX_TOLERANCE, Merge, Translation, Translations};
use radlabel_core::{Ontology, Report};
use radlabel_formats::{Error, InputFormat, Problem, ReadOptions, Record};

use crate::inputs::{Inputs, one_of};
use crate::labelled::all_or_faults;
use crate::sets::{Set, built_in};

#[derive(clap::Args)]
#[command(next_help_heading = "Spanish entities")]
pub struct MergeArgs {
    #[arg(long, value_name = "UP_TO", value_parser = one_of(Merge::NAMES))]
    #[arg(help = format!(
        "How far to go in adding to the tagger: the dictionary, then degrees and then measures found in English [default: {}]",
        Merge::DEFAULT.name()
    ))]
    merge: Option<Merge>,

    /// Labelled reports to build the dictionary from; may be repeated [default: the built-in corpus]
    #[arg(long, value_name = "PATH")]
    dictionary: Vec<PathBuf>,

    /// JSONL with each report's English, alignment and entities [default: the built-in glossary and lexicon]
    #[arg(long, value_name = "FILE")]
    translations: Option<PathBuf>,

    /// How many characters an English entity may be off its alignment [default: 2 for degrees, 1 for measures]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=MAX_TOLERANCE as i64))]
    tolerance: Option<u8>,
}

pub struct Merger {
    merge: Merge,
    pub annotators: Annotators,
    /// What the dictionary was built from.
    pub training: Vec<Report>,
    /// Of all that the annotators read.
    checksum: u32,
}

impl MergeArgs {
    pub fn paths(&self) -> Vec<PathBuf> {
        self.dictionary.iter().chain(&self.translations).cloned().collect()
    }

    /// `None` where the tagger's answer stands alone. `is_own` is false for answers from a file, which by default do.
    pub fn load(&self, ontology: &Ontology, is_own: bool) -> Result<Option<Merger>> {
        let merge = self.merge.unwrap_or(if is_own && is_spanish(ontology) { Merge::DEFAULT } else { Merge::Tagger });
        ensure!(
            self.dictionary.is_empty() || merge >= Merge::Dictionary,
            "--dictionary needs --merge dictionary, degree or measure"
        );
        let projects = self.translations.is_some() || self.tolerance.is_some();
        ensure!(!projects || merge >= Merge::Degree, "--translations and --tolerance need --merge degree or measure");
        (merge > Merge::Tagger).then(|| self.load_up_to(merge, ontology)).transpose()
    }

    pub fn load_up_to(&self, merge: Merge, ontology: &Ontology) -> Result<Merger> {
        ensure!(is_spanish(ontology), "only Spanish entities can be merged; use --model es-entities");
        let training = match &self.dictionary[..] {
            [] => built_in(&Ontology::spanish().name)?,
            paths => Set::read(paths, Some(ontology))?.labelled(ontology)?.1,
        };
        let mut checksum = crc32fast::Hasher::new();
        training.iter().for_each(|report| (&report.text, report.entities(), self.tolerance).hash(&mut checksum));
        let translations =
            self.translations.as_deref().map(|path| read_translations(path, &mut checksum)).transpose()?;
        let (dictionary, tolerance) = (Dictionary::new(&training), self.tolerance.map(usize::from));
        let annotators = Annotators { dictionary, translations, tolerance };
        Ok(Merger { merge, annotators, training, checksum: checksum.finalize() })
    }
}

fn is_spanish(ontology: &Ontology) -> bool {
    Ontology::spanish().names().all(|name| ontology.entities.iter().any(|term| term.name == name))
}

impl Merger {
    pub fn apply(&self, report: &mut Report) -> Result<(), Problem> {
        self.annotators.merge(self.merge, report).map_err(|cause| Problem::invalid(cause.to_string()))
    }

    /// What follows the model's version in the output, such as `+degree-1a2b3c4d`.
    pub fn version(&self) -> String {
        format!("+{}-{:08x}", self.merge.name(), self.checksum)
    }
}

fn read_translations(path: &Path, checksum: &mut crc32fast::Hasher) -> Result<Translations> {
    let options =
        ReadOptions { format: Some(InputFormat::Jsonl), text_columns: vec!["text".into()], ..ReadOptions::default() };
    let inputs = Inputs::new(&[path.to_owned()], options)?;
    let translations = all_or_faults(inputs.records().map(|record| {
        let record = record?;
        (&record.text, &record.columns).hash(checksum);
        translation(&record).map(|translation| (record.text, translation))
    }))?;
    Ok(translations.into_iter().collect())
}

fn translation(record: &Record) -> Result<Translation, Error> {
    let missing = |name| record.error(Problem::invalid(format!("a translation needs the field `{name}`")));
    let english = record.column("english").ok_or_else(|| missing("english"))?.as_str();
    let alignment: Vec<[usize; 4]> = record.field("alignment")?.ok_or_else(|| missing("alignment"))?;
    let entities = record.field("entities")?.ok_or_else(|| missing("entities"))?;
    let translation = Translation::new(&record.text, english, &alignment, entities);
    translation.map_err(|fault| record.error(Problem::invalid(fault.to_string())))
}
