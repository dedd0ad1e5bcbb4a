//! `radlabel train`, as a hospital runs it.

use super::{Folder, jsonl, lines};

/// 25 model-written reports that call a pleural effusion "glorp".
const CORRECTED: &str = include_str!("../data/invented-word.txt");

#[test]
fn a_few_reports_teach_a_word_and_nothing_is_forgotten() {
    let unseen = [
        ("Today's film demonstrates a sizeable glorp.", "pleural_effusion", "present"),
        ("Glorp blunts the right lower hemithorax.", "pleural_effusion", "present"),
        ("We find no sign of any glorp today.", "pleural_effusion", "absent"),
        ("The chest is free of glorp.", "pleural_effusion", "absent"),
        ("There is free gas under the diaphragm.", "pneumoperitoneum", "present"),
    ];
    let folder = Folder::with(&[("corrected.txt", CORRECTED), ("new.jsonl", &jsonl(unseen.map(|(text, ..)| text)))]);
    let scores = folder.run("train corrected.txt --from chest -o ours.gguf").ok();
    assert!(scores.contains("25 of your reports") && scores.contains("built-in validation reports"), "{scores}");
    assert_eq!(folder.names(), ["corrected.txt", "new.jsonl", "ours.gguf", "ours.gguf.metrics.jsonl"]);
    for (report, (text, name, status)) in
        lines(&folder.run("label new.jsonl --model ours.gguf --format jsonl").ok()).iter().zip(unseen)
    {
        let found = report["findings"].as_array().unwrap().iter().find(|finding| finding["name"] == name);
        assert_eq!(found.map(|finding| finding["status"].as_str().unwrap()), Some(status), "{text}");
    }
}

#[test]
fn bad_data_or_config_stops_the_run_before_it_trains() {
    let misspelt = r#"{"id": "1", "text": "Big heart.", "segments": [{"start": 0, "end": 10, "findings": [{"name": "cardiomegally", "status": "present"}]}]}"#;
    let files = [("bad.jsonl", misspelt), ("good.txt", CORRECTED), ("run.toml", "[training]\nstesp = 5")];
    let folder = Folder::with(&files);
    folder
        .run("train bad.jsonl -o ours.gguf")
        .fails_with("bad.jsonl, line 1: unknown finding `cardiomegally`; the nearest is `cardiomegaly`");
    folder
        .run("train good.txt --config run.toml -o ours.gguf")
        .fails_with("run.toml: line 2: unknown name `stesp`; the nearest is `steps`");
    folder.run("train good.txt --from missing.gguf -o ours.gguf").fails_with("cannot read missing.gguf");
    folder.run("train good.txt -o good.txt").fails_with("is an input");
    folder.run("train -o ours.gguf").fails_with("give the labelled reports");
    assert_eq!(folder.names(), ["bad.jsonl", "good.txt", "run.toml"]);
}
