//! `radlabel eval` and `radlabel corpus`, and the Spanish merges, as a user runs them.

use serde_json::{Value, json};

use super::{Folder, Outcome};

const REFERENCE: &str = "### a\n{Zany hernia.|hernia} {No bulla.|-bulla}\n### b\n{Zany left bulla.|bulla @left}\n";
const PREDICTED: &str = "### b\n{Zany left bulla.|hernia @left}\n### a\n{Zany hernia.|hernia} {No bulla.|-bulla}\n";
const SPANISH: &str = "### a\n[Ectasia|Finding] [leve|Degree].\n";
const TAGGED: &str = r#"{"id": "a", "text": "Ectasia leve.", "entities": []}"#;
const TRANSLATION_1: &str = r#"{"format_version": 1, "text": "Ectasia leve.", "english": "Mild ectasia.", "alignment": [[0, 7, 5, 12], [8, 12, 0, 4]], "entities": [{"start": 0, "end": 4, "type": "Degree"}]}"#;

/// Runs radlabel in a folder of these files.
fn run(files: &[(&str, &str)], arguments: &str) -> Outcome {
    Folder::with(files).run(arguments)
}

#[test]
fn predictions_are_paired_by_id_and_text_is_shown_only_when_asked_for() {
    let files = [("r.txt", REFERENCE), ("p.txt", PREDICTED)];
    let results = run(&files, "eval r.txt --predicted p.txt --json").json();
    assert_eq!((&results["scores"]["mr_at_b"], &results["scores"]["f1_strict"]), (&json!(1.0), &json!(2.0 / 3.0)));
    assert_eq!(results["confusions"], json!([{"reference": "bulla", "predicted": "hernia", "segments": 1}]));
    assert!(!results.to_string().contains("Zany") && !run(&files, "eval r.txt -p p.txt").out.contains("Zany"));
    let listed = run(&files, "eval r.txt -p p.txt --errors").out;
    assert!(
        listed.ends_with("b: labels\n    - {Zany left bulla.|bulla @left}\n    + {Zany left bulla.|hernia @left}\n")
    );
}

#[test]
fn a_missing_prediction_or_an_unlabelled_reference_is_refused_with_its_place() {
    let ran = run(&[("r.txt", REFERENCE), ("p.txt", "### a\nZany hernia. No bulla.")], "eval r.txt -p p.txt");
    assert!(ran.status == 2 && ran.errors.contains("r.txt, line 3") && ran.errors.contains("no prediction"));
    let ran = run(&[("r.jsonl", r#"{"id": "a", "text": "Zany."}"#)], "eval r.jsonl");
    assert!(ran.status == 2 && ran.errors.contains("no labels") && !ran.errors.contains("Zany"));
}

#[test]
fn unseen_sentences_are_scored_apart() {
    let files = [("r.txt", REFERENCE), ("p.txt", PREDICTED), ("c.jsonl", r#"{"text": "ZANY LEFT BULLA"}"#)];
    let unseen = &run(&files, "eval r.txt -p p.txt --unseen c.jsonl --json").json()["unseen"];
    assert_eq!((&unseen["seen_share"], &unseen["scores"]["f1_strict"]), (&json!(1.0 / 3.0), &json!(1.0)));
}

#[test]
fn brat_references_are_scored_by_type() {
    let files = [("a.txt", "Ectasia leve."), ("a.ann", "T1\tFinding 0 12\tEctasia leve\n"), ("p.txt", SPANISH)];
    let finding = &run(&files, "eval a.ann -p p.txt --json").json()["entity_types"]["Finding"];
    assert_eq!((&finding["lenient"]["f1"], &finding["exact"]["f1"]), (&json!(7.0 / 12.0), &json!(0.0)));
}

#[test]
fn translations_of_version_1_are_projected_and_newer_ones_refused() {
    let merged = |translation: &str| {
        let files =
            [("r.txt", SPANISH), ("p.jsonl", TAGGED), ("d.txt", "### d\n[ectasia|Finding]"), ("t.jsonl", translation)];
        run(&files, "eval r.txt -p p.jsonl --merge degree --dictionary d.txt --translations t.jsonl --json")
    };
    assert_eq!(merged(TRANSLATION_1).json()["scores"]["f1_exact"], 1.0);
    assert!(merged(&TRANSLATION_1.replace(": 1,", ": 2,")).errors.contains("upgrade"));
    let untranslated = merged(&TRANSLATION_1.replace("leve", "LEVE"));
    assert!(untranslated.status == 2 && untranslated.errors.contains("r.txt, line 1"));
}

#[test]
fn one_command_makes_the_tables() {
    let files = [("r.txt", SPANISH), ("p.jsonl", TAGGED), ("d.txt", "### d\n[ectasia|Finding]")];
    let tables = run(&files, "eval r.txt -p p.jsonl --tables --dictionary d.txt --json").json();
    let recalls = |name: &str| {
        Value::from_iter(tables[name].as_array().unwrap().iter().map(|row| row["scores"]["recall_exact"].clone()))
    };
    assert_eq!(recalls("submissions"), json!([0.0, 0.5, 1.0, 1.0]));
    assert_eq!(recalls("projection"), json!([1.0, 1.0, 1.0, 1.0]));
}

#[test]
fn a_corpus_check_names_faults_duplicates_conflicts_and_overlap() {
    let files = [
        ("r.txt", REFERENCE),
        ("p.txt", PREDICTED),
        ("bad.txt", "\n### c\n{Zany.|hernai}"),
        ("t.csv", "id,text\n9,Zany left bulla"),
    ];
    let ran = run(&files, "corpus r.txt p.txt bad.txt --against t.csv --json");
    let check = ran.json();
    assert_eq!(ran.status, 1);
    assert_eq!(check["faults"], json!(["bad.txt, line 2: unknown finding or note `hernai`; the nearest is `hernia`"]));
    assert_eq!(check["findings"]["hernia"]["present"], 3);
    assert_eq!(check["duplicates"][0][1], json!({"file": "p.txt", "line": 3, "id": "a"}));
    assert_eq!(check["conflicts"][0][1]["tags"], json!(["hernia @left"]));
    assert_eq!(check["against"]["seen_reports"][0]["id"], "9");
    let (plain, quoted) = (run(&files, "corpus r.txt p.txt"), run(&files, "corpus r.txt p.txt --quote"));
    assert!(
        plain.status == 0 && !plain.out.contains("Zany") && !ran.out.contains("Zany") && quoted.out.contains("Zany")
    );
}

#[test]
fn square_brackets_in_a_chest_report_do_not_make_it_spanish() {
    let check = run(&[("r.txt", "### a\n[**name**] [**date**] {Hernia.|hernia}")], "corpus r.txt --json").json();
    assert_eq!((&check["ontology"], &check["segments"]), (&json!("chest"), &json!(1)));
}
