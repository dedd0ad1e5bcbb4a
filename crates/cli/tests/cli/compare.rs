//! `compare` and `score`.

use serde_json::{Value, json};

use crate::{Folder, REPORT, jsonl, lines};

const RIGHT: &str = "Small right pleural effusion. No pneumothorax.";
const NORMAL: &str = "The lungs are clear. No pleural effusion or pneumothorax.";
const RECIPE: &str = "Whisk the eggs with the sugar, fold in the flour, and bake for twenty minutes.";

fn kinds(line: &Value) -> Value {
    let all = line["discrepancies"].as_array().unwrap().iter();
    all.map(|one| json!([one["kind"], one["finding"], one["major"]])).collect()
}

#[test]
fn reports_are_paired_by_id_and_the_others_are_named() {
    let finals = format!("id,text\n3,{REPORT}\n2,{REPORT}\n1,{REPORT}\nlone,{NORMAL}\n");
    let folder = Folder::with(&[("drafts.jsonl", &jsonl([RIGHT, REPORT, RECIPE])), ("finals.csv", &finals)]);
    let outcome = folder.run("compare drafts.jsonl finals.csv --format jsonl");
    assert!(outcome.errors.contains("finals.csv, line 5: the id `lone` has no partner"), "{}", outcome.errors);
    let found = lines(&outcome.ok());
    assert_eq!((&found[0]["id"], kinds(&found[0])), (&json!(1), json!([["wrong_side", "pleural_effusion", true]])));
    assert_eq!(found[0]["discrepancies"][0]["final"]["segments"][0]["text"], "Small left pleural effusion.");
    assert_eq!(found[1], json!({"id": 2, "discrepancies": []}));
    assert_eq!(found[2]["not_compared"], "the draft is out of scope (other_text)");
}

#[test]
fn two_text_files_are_a_pair_whatever_their_names() {
    let folder = Folder::with(&[("mine.txt", NORMAL), ("signed.txt", REPORT)]);
    let said = "MAJOR  The draft denies the left pleural effusion that the final report describes.";
    assert!(folder.run("compare mine.txt signed.txt").ok().contains(said));
    assert!(folder.run("compare mine.txt signed.txt --urgency pleural_effusion=routine").ok().contains("1 minor"));
    folder.run("compare mine.txt signed.txt --urgency effusion=routine").fails_with("unknown finding `effusion`");
    folder.run("compare mine.txt signed.txt -o signed.txt").fails_with("is an input");
    folder.run("compare mine.txt signed.txt --model es-entities").fails_with("entities");
    folder.run("compare mine.txt").fails_with("no table");
}

#[test]
fn one_table_is_summed_up_by_its_columns() {
    let rows =
        format!("1;=Ada;2026-03-01;{RIGHT};{REPORT}\n2;=Ada;2026-04-09;{REPORT};{REPORT}\n3;Bo;2026-04-11;{REPORT};\n");
    let folder = Folder::with(&[("year.csv", &format!("Accession;Resident;Date;Prelim report;Final report\n{rows}"))]);
    let summary = folder.run("compare year.csv --by resident --by date:month -f csv").ok();
    let expected = [
        "all,,2,1,1,1,0,0,1,0,0,0",
        "finding,pleural_effusion,2,0,1,1,0,0,1,0,0,0",
        "date:month,2026-03,1,0,1,1,0,0,1,0,0,0",
        "date:month,2026-04,1,1,0,0,0,0,0,0,0,0",
        "resident,'=Ada,2,0,1,1,0,0,1,0,0,0",
        "resident,Bo,0,1,0,0,0,0,0,0,0,0",
    ];
    assert_eq!(Vec::from_iter(summary.lines().skip(1)), expected);
    let apart = "compare year.csv year.csv --draft-column 4 --final-column 5 -s -f csv";
    assert_eq!(folder.run(apart).ok().lines().nth(1), Some(expected[0]));
    folder.run("compare year.csv --by ward").fails_with("no column `ward`");
    folder.run("compare year.csv --by resident:month").fails_with("line 2");
}

#[test]
fn labels_that_come_with_a_report_are_used_unless_told_otherwise() {
    let segment = json!({"start": 0, "end": 5, "findings": [{"name": "hernia", "status": "present"}]});
    let corrected = json!({"id": 1, "text": NORMAL, "segments": [segment]}).to_string();
    let folder = Folder::with(&[("drafts.jsonl", &jsonl([NORMAL])), ("finals.jsonl", &corrected)]);
    let found =
        |flags| kinds(&lines(&folder.run(&format!("compare drafts.jsonl finals.jsonl -f jsonl {flags}")).ok())[0]);
    assert_eq!([found(""), found("--relabel")], [json!([["missed_finding", "hernia", false]]), json!([])]);
}

/// The share of planted errors that are found with their kind, and of paraphrases that raise any discrepancy.
fn rates_on_held_out_pairs(flags: &str) -> [f64; 2] {
    let read = |name| std::fs::read_to_string(format!("../train/corpus/test/pairs-{name}.txt")).unwrap();
    let folder = Folder::with(&[("drafts.txt", &read("drafts")), ("finals.txt", &read("finals"))]);
    let pairs = lines(&folder.run(&format!("compare drafts.txt finals.txt -f jsonl {flags}")).ok());
    let planted = |pair: &Value| pair["id"].as_str().unwrap().split('-').nth(1).unwrap().to_owned();
    let is_raised = |pair: &&&Value| {
        let mut found = pair["discrepancies"].as_array().unwrap().iter();
        found.any(|one| one["kind"] == planted(pair) || planted(pair) == "paraphrase")
    };
    let (paraphrases, errors): (Vec<_>, Vec<_>) = pairs.iter().partition(|pair| planted(pair) == "paraphrase");
    assert!(paraphrases.len() >= 100 && errors.len() >= 100);
    [errors, paraphrases].map(|pairs| pairs.iter().filter(is_raised).count() as f64 / pairs.len() as f64)
}

#[test]
fn the_held_out_pairs_meet_the_targets_with_their_written_labels_and_with_the_model() {
    for flags in ["", "--relabel"] {
        let [found, raised] = rates_on_held_out_pairs(flags);
        assert!(found >= 0.95 && raised <= 0.03, "{flags}: found {found}, raised {raised}");
    }
}

#[test]
fn two_systems_are_scored_and_tested_against_each_other() {
    let [references, weak] = [[REPORT, NORMAL], [NORMAL, NORMAL]].map(|texts| jsonl(texts.repeat(15)));
    let folder = Folder::with(&[("truth.jsonl", &references), ("weak.jsonl", &weak), ("strong.jsonl", &references)]);
    let out = folder.run("score truth.jsonl weak.jsonl strong.jsonl --json --per-report each.jsonl").ok();
    let scores: Value = serde_json::from_str(&out).unwrap();
    assert!(scores["model"].as_str().unwrap().starts_with("chest-") && scores["uncertain"] == "positive");
    let (weak, strong) = (&scores["systems"][0], &scores["systems"][1]);
    assert_eq!([weak, strong].map(|system| &system["scores"]["micro_f1_5"]["value"]), [0.0, 1.0]);
    assert_eq!(weak["discrepancies"]["missed_finding"], 15);
    assert!(strong["difference"]["report_score"]["p"].as_f64().unwrap() < 0.01);
    let each = lines(&folder.read("each.jsonl"));
    assert_eq!((each.len(), &each[0]["system"], &each[0]["score"]), (60, &json!("weak.jsonl"), &json!(0.0)));
}

#[test]
fn reports_may_come_as_lines_or_as_columns() {
    let (lines, table) = (format!("{REPORT}\n{NORMAL}\n"), format!("reference,ours\n{REPORT},{REPORT}\n{NORMAL},\n"));
    let folder =
        Folder::with(&[("a.txt", &lines), ("b.txt", &format!("{REPORT}\n\n")), ("c.txt", REPORT), ("t.csv", &table)]);
    for arguments in ["a.txt b.txt --lines", "t.csv --generated-column ours"] {
        let out = folder.run(&format!("score {arguments}")).ok();
        assert!(out.starts_with("2 reports scored") && out.contains("saying nothing: 1 report"), "{out}");
    }
    folder.run("score a.txt c.txt --lines").fails_with("has 1 line,");
}
