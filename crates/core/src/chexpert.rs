//! The 14 observations of CheXpert and CheXbert, which follow from a report's findings.

use crate::{Ontology, Report, Status};

pub const NO_FINDING: &str = "No Finding";
pub const SUPPORT_DEVICES: &str = "Support Devices";

/// The observations in the order of the CheXpert labeler's output.
pub const CHEXPERT_COLUMNS: [&str; 14] = [
    NO_FINDING,
    "Enlarged Cardiomediastinum",
    "Cardiomegaly",
    "Lung Lesion",
    "Lung Opacity",
    "Edema",
    "Consolidation",
    "Pneumonia",
    "Atelectasis",
    "Pneumothorax",
    "Pleural Effusion",
    "Pleural Other",
    "Fracture",
    SUPPORT_DEVICES,
];

/// The observations in the order of CheXbert's output.
pub const CHEXBERT_COLUMNS: [&str; 14] = [
    "Enlarged Cardiomediastinum",
    "Cardiomegaly",
    "Lung Opacity",
    "Lung Lesion",
    "Edema",
    "Consolidation",
    "Pneumonia",
    "Atelectasis",
    "Pneumothorax",
    "Pleural Effusion",
    "Pleural Other",
    "Fracture",
    SUPPORT_DEVICES,
    NO_FINDING,
];

/// The "five" of F1CheXbert.
pub const FIVE: [&str; 5] = ["Cardiomegaly", "Edema", "Consolidation", "Atelectasis", "Pleural Effusion"];

/// Whether any of an ontology's findings answers a CheXpert observation.
pub fn is_mapped(ontology: &Ontology) -> bool {
    ontology.findings.iter().any(|term| term.chexpert.is_some())
}

/// What a report says of one observation: the greatest status among the findings that answer it.
///
/// No Finding is present or unmentioned, never absent.
pub fn observation(report: &Report, ontology: &Ontology, column: &str) -> Option<Status> {
    if column == NO_FINDING {
        return has_no_finding(report, ontology).then_some(Status::Present);
    }
    let terms = ontology.findings.iter().filter(|term| term.chexpert.as_deref() == Some(column));
    terms.filter_map(|term| report.status(&term.name)).max()
}

/// An observation as CheXpert writes it.
pub fn value(status: Option<Status>) -> &'static str {
    match status {
        Some(Status::Present) => "1.0",
        Some(Status::Absent) => "0.0",
        Some(Status::Uncertain) => "-1.0",
        None => "",
    }
}

/// A text that is empty, or that the model did not read, says nothing: it is not a normal report.
fn has_no_finding(report: &Report, ontology: &Ontology) -> bool {
    // Clips and wires share their label with support devices, and are no more an abnormality than those are.
    let device = ontology.findings.iter().find(|term| term.chexpert.as_deref() == Some(SUPPORT_DEVICES));
    let is_device =
        |name| ontology.finding(name).zip(device).is_some_and(|(term, device)| term.label() == device.label());
    let is_silent = report.segments.as_ref().map_or(report.text.trim().is_empty(), Vec::is_empty);
    let is_abnormal = report.findings.iter().any(|finding| finding.status.is_positive() && !is_device(&finding.name));
    report.out_of_scope.is_none() && !is_silent && !is_abnormal
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::markup;

    fn stated(marked: &str) -> Vec<(&'static str, &'static str)> {
        let report = markup::parse(marked, Ontology::chest()).unwrap();
        let values = CHEXPERT_COLUMNS.map(|column| (column, value(observation(&report, Ontology::chest(), column))));
        values.into_iter().filter(|(_, value)| !value.is_empty()).collect()
    }

    #[test]
    fn the_ontology_answers_every_observation_and_no_other() {
        let mut mapped: Vec<_> = Ontology::chest().findings.iter().filter_map(|t| t.chexpert.as_deref()).collect();
        mapped.push(NO_FINDING);
        mapped.sort_unstable();
        mapped.dedup();
        for mut columns in [CHEXPERT_COLUMNS, CHEXBERT_COLUMNS] {
            columns.sort_unstable();
            assert_eq!(mapped, columns);
        }
    }

    #[test]
    fn an_observation_takes_its_strongest_finding() {
        let marked = "{Possible congestion.|?upper_lobe_blood_diversion} {No oedema.|-pulmonary_oedema}";
        assert_eq!(stated(marked), [("Edema", "-1.0")]);
    }

    #[test]
    fn any_abnormality_but_a_device_clears_no_finding() {
        let devices = "{Line.|support_device} {Clips.|object} {No effusion.|-pleural_effusion}";
        assert_eq!(stated(devices), [(NO_FINDING, "1.0"), ("Pleural Effusion", "0.0"), (SUPPORT_DEVICES, "1.0")]);
        assert_eq!(stated("{Hiatus hernia.|hernia}"), []);
    }

    #[test]
    fn an_empty_report_is_not_a_normal_one() {
        let report = Report { segments: Some(Vec::new()), ..Report::default() };
        assert_eq!(observation(&report, Ontology::chest(), NO_FINDING), None);
    }
}
