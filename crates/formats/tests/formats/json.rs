//! JSON and JSONL, plain and labelled.

use radlabel_core::{Ontology, Side};

use crate::{assert_lines, records, summary};

pub const VERSION_1: &str = include_str!("../samples/labelled-v1.jsonl");

#[test]
fn a_bad_line_is_named_without_its_text_and_the_rest_are_read() {
    let lines = [
        r#"{"text": "One."}"#,
        r#"{"text": "Secret"#,
        r#""Secret""#,
        r#"{"id": 4}"#,
        r#"{"text": 5}"#,
        r#"{"text": null}"#,
    ];
    for name in ["a.jsonl", "-"] {
        let found = summary(name, lines.join("\n"));
        assert_lines(
            &found,
            &["1=One.", "line 2: invalid JSON", "line 3:", "line 4: no column", "line 5: `text` is not", "6="],
        );
        assert!(!found.concat().contains("Secret"));
    }
    assert_lines(&summary("-", "{\"text\": \"a\n{\"text\": \"Two.\"}"), &["standard input, line 1", "2=Two."]);
}

#[test]
fn an_array_keeps_its_lines_and_says_when_it_is_cut() {
    let found = summary("a.json", "[\n{\"text\": \"One.\"},\n{\"x\": 1},\n{\"text\": \"Two.\"}");
    assert_lines(&found, &["1=One.", "line 3: no column", "3=Two.", "not closed"]);
}

#[test]
fn version_1_opens_with_its_labels_and_extra_fields() {
    let record = &records("a.jsonl", VERSION_1)[0];
    let report = record.labelled(Ontology::chest()).unwrap();
    assert_eq!((report.id.as_str(), report.segments()[0].side), ("7", Some(Side::Left)));
    assert_eq!(record.field::<serde_json::Value>("review").unwrap().unwrap()["state"], "corrected");
}

#[test]
fn a_newer_version_is_refused() {
    assert_lines(
        &summary("a.jsonl", VERSION_1.replace("\"format_version\":1", "\"format_version\":2")),
        &["version 2"],
    );
}

#[test]
fn training_data_needs_no_roll_ups_and_its_faults_have_a_place() {
    let line = |finding: &str| {
        format!(r#"{{"text": "Big heart.", "segments": [{{"start": 0, "end": 10, "findings": [{finding}]}}]}}"#)
    };
    let findings = [
        r#"{"name": "cardiomegaly", "status": "present"}"#,
        r#"{"name": "cardio", "status": "absent"}"#,
        r#""Secret""#,
    ];
    let read = records("a.jsonl", findings.map(line).join("\n"));
    assert_eq!(read[0].labelled(Ontology::chest()).unwrap().labels, ["cardiomegaly"]);
    let errors: Vec<_> =
        read[1..].iter().map(|record| record.labelled(Ontology::chest()).unwrap_err().to_string()).collect();
    assert_lines(&errors, &["a.jsonl, line 2: unknown finding `cardio`", "a.jsonl, line 3: in `segments`"]);
    assert!(!errors[1].contains("Secret"));
}
