//! Compares and scores reports that have been labelled. Everything comes and goes as JSON: see `js/comparing.ts`.

use radlabel_core::compare::{self, Discrepancy, Urgencies, with_urgencies};
use radlabel_core::metrics::generated::{DEFAULT_RESAMPLES, MAX_RESAMPLES, Scorer, Uncertain};
use radlabel_core::{Offsets, Ontology, Report, Span};
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;

#[derive(Deserialize)]
struct Settings {
    model: String,
    ontology: Ontology,
    #[serde(default)]
    urgency: Urgencies,
    uncertain: Option<Uncertain>,
    resamples: Option<usize>,
    #[serde(default)]
    systems: Vec<String>,
}

impl Settings {
    /// Its ontology has the caller's urgencies.
    fn read(json: &str) -> Result<Self, JsError> {
        let settings: Self = serde_json::from_str(json)?;
        if settings.ontology.tags_entities() {
            return Err(JsError::new("This model tags entities, and only findings can be compared."));
        }
        if settings.resamples > Some(MAX_RESAMPLES) {
            return Err(JsError::new(&format!("`resamples` can be at most {MAX_RESAMPLES}.")));
        }
        Ok(Self { ontology: with_urgencies(&settings.ontology, &settings.urgency)?, ..settings })
    }
}

fn parse(reports: &[String]) -> serde_json::Result<Vec<Report>> {
    reports.iter().map(|json| serde_json::from_str(json)).collect()
}

fn count_utf16(discrepancies: &mut [Discrepancy], draft: &Report, reference: &Report) {
    let offsets = [draft, reference].map(|report| Offsets::new(&report.text));
    for Discrepancy { point, .. } in discrepancies {
        for (statement, offsets) in [&mut point.draft, &mut point.reference].into_iter().zip(&offsets) {
            for segment in &mut statement.segments {
                let units = offsets.utf16(Span::new(segment.start, segment.end));
                (segment.start, segment.end) = (units.start, units.end);
            }
        }
    }
}

/// Each draft is followed by its final report.
#[wasm_bindgen]
pub fn compare(reports: Vec<String>, settings: &str) -> Result<String, JsError> {
    let (Settings { ontology, .. }, mut comparisons) = (Settings::read(settings)?, Vec::new());
    for pair in reports.as_chunks::<2>().0 {
        let pair = parse(pair)?;
        let comparison = comparisons.push_mut(compare::compare(&pair[0], &pair[1], &ontology));
        count_utf16(&mut comparison.discrepancies, &pair[0], &pair[1]);
    }
    Ok(serde_json::to_string(&comparisons)?)
}

/// Each reference is followed by one report of each system.
#[wasm_bindgen]
pub fn score(reports: Vec<String>, settings: &str) -> Result<String, JsError> {
    let Settings { model, ontology, uncertain, resamples, systems, .. } = Settings::read(settings)?;
    let (sets, mut each) = (reports.chunks_exact(systems.len() + 1), Vec::new());
    let mut scorer = Scorer::new(&ontology, uncertain.unwrap_or(Uncertain::Positive), systems);
    for set in sets {
        let set = parse(set)?;
        let scores = each.push_mut(scorer.add(&set[0], &set[1..]).ok());
        for (score, generated) in scores.iter_mut().flatten().zip(&set[1..]) {
            count_utf16(&mut score.discrepancies, generated, &set[0]);
        }
    }
    Ok(json!([scorer.finish(&model, resamples.unwrap_or(DEFAULT_RESAMPLES)), each]).to_string())
}
