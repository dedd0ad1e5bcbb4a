//! The paper's four submissions. Each adds one annotator to the one before.

use std::collections::{BTreeMap, HashMap};

use radlabel_core::{Entity, Ontology, Report};

use crate::{DEGREE, Dictionary, MEASURE, Translation};

/// The tolerances that the paper chose for its two English tools.
const DEGREE_TOLERANCE: usize = 2;
const MEASURE_TOLERANCE: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Merge {
    Tagger,
    Dictionary,
    /// Adds the degrees that were found in English.
    Degree,
    /// Adds the measures that were found in English.
    Measure,
}

impl Merge {
    /// The one that measures best: see docs/spanish-annotators.md.
    pub const DEFAULT: Self = Self::Tagger;

    pub const NAMES: &[(&str, Self)] = &[
        ("tagger", Self::Tagger),
        ("dictionary", Self::Dictionary),
        ("degree", Self::Degree),
        ("measure", Self::Measure),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// A user's translations, by the Spanish text.
pub type Translations = HashMap<String, Translation>;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("the translations have no line whose `text` is this report's")]
pub struct Untranslated;

pub struct Annotators {
    pub dictionary: Dictionary,
    /// Without them, the built-in glossary and lexicon are used.
    pub translations: Option<Translations>,
    /// Without one, the paper's are used.
    pub tolerance: Option<usize>,
}

impl Annotators {
    /// Adds to the tagger's entities. Where two of one type overlap, that of the earlier annotator stays.
    pub fn merge(&self, merge: Merge, report: &mut Report) -> Result<(), Untranslated> {
        let mut found = Vec::new();
        if merge >= Merge::Dictionary {
            found.extend(self.dictionary.annotate(&report.text));
        }
        for (from, kind, tolerance) in
            [(Merge::Degree, DEGREE, DEGREE_TOLERANCE), (Merge::Measure, MEASURE, MEASURE_TOLERANCE)]
        {
            if merge >= from {
                let projected = self.project(&report.text, self.tolerance.unwrap_or(tolerance))?;
                found.extend(projected.into_iter().filter(|entity| entity.kind == kind));
            }
        }
        add(report, found);
        Ok(())
    }

    pub(crate) fn project(&self, text: &str, tolerance: usize) -> Result<Vec<Entity>, Untranslated> {
        Ok(match &self.translations {
            Some(translations) => translations.get(text).ok_or(Untranslated)?.project(text, tolerance),
            None => Translation::built_in(text).project(text, tolerance),
        })
    }
}

/// Adds each entity that overlaps none of its type, and rolls the report up.
pub(crate) fn add(report: &mut Report, found: Vec<Entity>) {
    let entities = report.entities.get_or_insert_default();
    let mut ends: BTreeMap<_, _> = entities.iter().map(|one| ((one.kind.clone(), one.start), one.end)).collect();
    for entity in found {
        let last_before = ends.range((entity.kind.clone(), 0)..(entity.kind.clone(), entity.end)).next_back();
        if last_before.is_none_or(|(_, &end)| end <= entity.start) {
            ends.insert((entity.kind.clone(), entity.start), entity.end);
            entities.push(entity);
        }
    }
    Ontology::spanish().roll_up(report);
}
