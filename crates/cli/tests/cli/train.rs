//! `radlabel train`, as a hospital runs it.

use serde_json::json;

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
fn own_labels_are_learnt_from_jsonl_brat_and_report_level_labels_together() {
    let names = ["azygos_lobe", "cervical_rib", "situs_inversus", "pneumothorax"];
    let ontology = format!("name = 'ours'\n{}", names.map(|name| format!("[[findings]]\nname = '{name}'\n")).concat());
    let texts = ["Azygos lobe.", "Cervical rib.", "Situs inversus.", "Pneumothorax."];
    let segmented = |text: &str, name: &str| {
        let segment = json!({"start": 0, "end": text.len(), "findings": [{"name": name, "status": "present"}]});
        format!("{}\n", json!({"id": name, "text": text, "segments": [segment]}))
    };
    let folder = Folder::with(&[
        ("ours.toml", &ontology),
        ("run.toml", "corpus = 'none'\ntraining = { steps = 60, batch_words = 64, head_rate = 5e-3 }"),
        ("data/segments.jsonl", &(segmented(texts[0], names[0]) + &segmented(texts[3], names[3]))),
        ("data/rib.txt", texts[1]),
        ("data/rib.ann", "T1\tcervical_rib 0 13\tCervical rib.\n"),
        ("data/coded.jsonl", &json!({"id": "c", "text": texts[2], "labels": [names[2]]}).to_string()),
        ("new.jsonl", &jsonl(texts)),
    ]);
    folder.run("train data --ontology ours.toml --config run.toml -o ours.gguf").ok();
    let labelled = lines(&folder.run("label new.jsonl --model ours.gguf --format jsonl").ok());
    assert_eq!(Vec::from_iter(labelled.iter().map(|report| report["labels"].clone())), names.map(|name| json!([name])));
}

#[cfg(unix)]
#[test]
fn a_private_model_stays_private_when_it_is_replaced() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::with(&[("good.txt", CORRECTED), ("run.toml", "corpus = 'none'"), ("ours.gguf", "old")]);
    fs::set_permissions(folder.path("ours.gguf"), fs::Permissions::from_mode(0o600)).unwrap();
    folder.run("train good.txt --config run.toml --steps 1 -o ours.gguf").ok();
    let replaced = fs::metadata(folder.path("ours.gguf")).unwrap();
    assert_eq!((replaced.permissions().mode() & 0o777, replaced.len() > 3), (0o600, true));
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
    folder.run("train good.txt -o -").fails_with("a model is written to a file");
    folder.run("train good.txt -o nowhere/ours.gguf").fails_with("cannot write nowhere/ours.gguf");
    folder.run("train -o ours.gguf").fails_with("give the labelled reports");
    assert_eq!(folder.names(), ["bad.jsonl", "good.txt", "run.toml"]);
}
