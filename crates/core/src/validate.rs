//! Checks a labelled report before it is trained on or scored. No message quotes report text.

use crate::{Offsets, Ontology, Report, Span};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    #[error("unknown {kind} `{name}`; the nearest is `{nearest}`")]
    Unknown { kind: &'static str, name: String, nearest: String },
    #[error("the offsets {}..{} are empty or past the text, which has {length} code points", span.start, span.end)]
    Offsets { span: Span, length: usize },
    #[error("the text at {}..{} is not the text given with those offsets, which must count code points", .0.start, .0.end)]
    Text(Span),
    #[error("the spans {}..{} and {}..{} overlap", .0.start, .0.end, .1.start, .1.end)]
    Overlap(Span, Span),
    #[error("the segment at {}..{} has the label `{name}`, but no finding that gives it", span.start, span.end)]
    Unfounded { span: Span, name: String },
    #[error("`{0}` is given twice in one segment")]
    Repeated(String),
    #[error("{0}")]
    Markup(&'static str),
}

/// The known name that is most like `name`.
pub fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> &'a str {
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    known.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct TomlFault {
    line: usize,
    cause: String,
}

/// Reads TOML that a user wrote. A misspelt key or value is answered with the nearest valid one.
pub fn parse_toml<T: serde::de::DeserializeOwned>(source: &str) -> Result<T, TomlFault> {
    toml::from_str(source).map_err(|error| {
        let line = error.span().map_or(1, |span| source[..span.start].matches('\n').count() + 1);
        // serde lists the valid names in backticks, after the unknown one.
        let mut names = error.message().split('`').skip(1).step_by(2);
        let cause = match (error.message().starts_with("unknown"), names.next()) {
            (true, Some(name)) => format!("unknown name `{name}`; the nearest is `{}`", nearest(name, names)),
            _ => error.message().to_owned(),
        };
        TomlFault { line, cause }
    })
}

pub(crate) fn known<'a>(
    kind: &'static str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<(), Fault> {
    if names.clone().any(|other| other == name) {
        return Ok(());
    }
    Err(Fault::Unknown { kind, name: name.to_owned(), nearest: nearest(name, names).to_owned() })
}

/// Finds the first fault in a report's names and offsets. Call it before [`Ontology::roll_up`].
pub fn validate(report: &Report, ontology: &Ontology) -> Result<(), Fault> {
    let segments = report.segments();
    for finding in segments.iter().flat_map(|segment| &segment.findings).chain(&report.findings) {
        known("finding", &finding.name, ontology.findings.iter().map(|term| term.name.as_str()))?;
    }
    for label in segments.iter().flat_map(|segment| &segment.labels).chain(&report.labels) {
        known("label", label, ontology.labels())?;
    }
    for entity in report.entities() {
        known("entity type", &entity.kind, ontology.entities.iter().map(|term| term.name.as_str()))?;
    }
    if let Some(kind) = &report.out_of_scope {
        known("kind of out-of-scope text", kind, ontology.out_of_scope.iter().map(String::as_str))?;
    }
    for segment in segments {
        for (i, finding) in segment.findings.iter().enumerate() {
            if segment.findings[..i].iter().any(|earlier| earlier.name == finding.name) {
                return Err(Fault::Repeated(finding.name.clone()));
            }
        }
        let founded = |label: &str| ontology.is_note(label) || ontology.implied_labels(segment).any(|l| l == label);
        if let Some(label) = segment.labels.iter().find(|label| !founded(label)) {
            return Err(Fault::Unfounded { span: segment.span(), name: label.clone() });
        }
    }
    let segments = segments.iter().map(|segment| ("", segment.span(), segment.text.as_str()));
    let entities = report.entities().iter().map(|entity| (entity.kind.as_str(), entity.span(), entity.text.as_str()));
    check_spans(&report.text, segments.chain(entities).collect())
}

/// Each span comes with its layer, within which none may overlap, and with the text that it claims, if any.
fn check_spans(text: &str, mut spans: Vec<(&str, Span, &str)>) -> Result<(), Fault> {
    let offsets = Offsets::new(text);
    for &(_, span, claimed) in &spans {
        if span.is_empty() || span.end > offsets.code_points() {
            return Err(Fault::Offsets { span, length: offsets.code_points() });
        }
        if !claimed.is_empty() && claimed != offsets.slice(span) {
            return Err(Fault::Text(span));
        }
    }
    spans.sort_unstable();
    let overlap = spans.array_windows().find(|[a, b]| a.0 == b.0 && a.1.overlap(b.1) > 0);
    overlap.map_or(Ok(()), |[a, b]| Err(Fault::Overlap(a.1, b.1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(segments: &str) -> String {
        let report = serde_json::from_str(&format!(r#"{{"text": "Big heart.", "segments": [{segments}]}}"#)).unwrap();
        validate(&report, Ontology::chest()).unwrap_err().to_string()
    }

    #[test]
    fn each_fault_is_named() {
        let misspelt = r#"{"start": 0, "end": 3, "findings": [{"name": "cardiomegally", "status": "present"}]}"#;
        assert_eq!(fault(misspelt), "unknown finding `cardiomegally`; the nearest is `cardiomegaly`");
        assert!(fault(r#"{"start": 0, "end": 11}"#).contains("past the text"));
        assert!(fault(r#"{"start": 0, "end": 5}, {"start": 4, "end": 9}"#).contains("overlap"));
        assert!(fault(r#"{"start": 0, "end": 3, "text": "heart"}"#).contains("code points"));
        assert!(fault(r#"{"start": 0, "end": 3, "labels": ["cardiomegaly"]}"#).contains("no finding"));
    }
}
