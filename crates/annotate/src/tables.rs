//! The paper's comparison: each annotator alone, the projection at each tolerance, and each submission.

use radlabel_core::metrics::{Evaluation, Pair};
use radlabel_core::{Entity, Ontology, Report};
use serde::Serialize;

use crate::merge::add;
use crate::{Annotators, Dictionary, MAX_TOLERANCE, Merge, Untranslated, measurements};

/// One system's entities for each reference.
struct Run {
    name: String,
    reports: Vec<Report>,
}

#[derive(Serialize)]
pub struct Row<'a> {
    pub name: &'a str,
    #[serde(flatten)]
    pub evaluation: Evaluation<'a>,
}

pub struct Tables<'a> {
    references: Vec<&'a Report>,
    tables: [(&'static str, Vec<Run>); 3],
}

impl<'a> Tables<'a> {
    /// Each pair is a reference and the tagger's answer. `training` is what the annotators' dictionary was built from.
    pub fn new(pairs: &[Pair<'a>], annotators: &Annotators, training: &[Report]) -> Result<Self, Untranslated> {
        let alone = |name: &str, annotate: &dyn Fn(&str) -> Result<Vec<Entity>, Untranslated>| {
            let reports = pairs.iter().map(|(reference, _)| {
                let mut report = Report { text: reference.text.clone(), ..Report::default() };
                add(&mut report, annotate(&reference.text)?);
                Ok(report)
            });
            Ok(Run { name: name.to_owned(), reports: reports.collect::<Result<_, _>>()? })
        };
        let merged = |name: String, merge| {
            let mut reports: Vec<_> = pairs.iter().map(|&(_, tagged)| tagged.clone()).collect();
            reports.iter_mut().try_for_each(|report| annotators.merge(merge, report))?;
            Ok(Run { name, reports })
        };
        let unfiltered = Dictionary::of_all(training);
        let each = vec![
            merged("tagger".into(), Merge::Tagger)?,
            alone("dictionary", &|text| Ok(annotators.dictionary.annotate(text)))?,
            alone("dictionary, unfiltered", &|text| Ok(unfiltered.annotate(text)))?,
            alone("measurements", &|text| Ok(measurements(text)))?,
        ];
        let projected =
            |tolerance| alone(&format!("tolerance {tolerance}"), &|text| annotators.project(text, tolerance));
        let submissions =
            (1..).zip(Merge::NAMES).map(|(number, &(name, merge))| merged(format!("{number} {name}"), merge));
        let tables = [
            ("annotators", each),
            ("projection", (0..=MAX_TOLERANCE).map(projected).collect::<Result<_, _>>()?),
            ("submissions", submissions.collect::<Result<_, _>>()?),
        ];
        Ok(Self { references: pairs.iter().map(|&(reference, _)| reference).collect(), tables })
    }

    /// Each table's name and rows.
    pub fn scored(&self, resamples: usize) -> impl Iterator<Item = (&'static str, Vec<Row<'_>>)> {
        self.tables.iter().map(move |(name, runs)| {
            let rows = runs.iter().map(|run| {
                let pairs: Vec<_> = self.references.iter().copied().zip(&run.reports).collect();
                Row { name: &run.name, evaluation: Evaluation::new(&pairs, Ontology::spanish(), resamples) }
            });
            (*name, rows.collect())
        })
    }
}
