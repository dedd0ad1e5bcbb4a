//! What `radlabel label` reads and says, and `info` and `completions`.

use serde_json::{Value, json};

use crate::{Folder, REPORT, jsonl, lines};

fn status<'a>(report: &'a Value, finding: &str) -> Option<&'a str> {
    report["findings"].as_array()?.iter().find(|found| found["name"] == finding)?["status"].as_str()
}

#[test]
fn a_report_gets_the_same_labels_however_it_comes_in() {
    let folder =
        Folder::with(&[("a.txt", REPORT), ("a.jsonl", &jsonl([REPORT])), ("a.csv", &format!("Report\n{REPORT}"))]);
    let plain = lines(&folder.feed("label --format jsonl", REPORT).ok()).remove(0);
    assert_eq!((status(&plain, "pleural_effusion"), status(&plain, "pneumothorax")), (Some("present"), Some("absent")));
    let others = folder.feed("label a.txt - a.jsonl a.csv -f jsonl", &jsonl([REPORT])).ok();
    let found: Vec<_> =
        lines(&others).iter().map(|report| (report["id"].clone(), report["segments"].clone())).collect();
    assert_eq!(found, [json!("a"), json!(1), json!(1), json!("1")].map(|id| (id, plain["segments"].clone())));
}

#[test]
fn text_is_coloured_only_when_wanted() {
    let folder = Folder::with(&[]);
    let plain = folder.feed("label", REPORT).ok();
    assert!(plain.contains("Pneumothorax: absent") && !plain.contains('\x1b'), "{plain}");
    assert!(folder.feed("label --color always", REPORT).ok().contains("\x1b[32mPneumothorax: absent"));
}

#[test]
fn an_empty_report_gives_an_empty_result() {
    let report = lines(&Folder::with(&[]).run("label -f jsonl").ok()).remove(0);
    assert_eq!([&report["labels"], &report["segments"]], [&json!([]); 2]);
}

#[test]
fn a_long_report_with_emoji_and_crlf_is_labelled_to_its_end() {
    let text = format!(
        "🫁 Café.\r\n{}Large right pneumothorax.",
        "The heart is normal in size.\r\nThe lungs are clear.\r\n".repeat(80)
    );
    let report = lines(&Folder::with(&[]).feed("label -f jsonl", &text).ok()).remove(0);
    assert_eq!((report["text"].as_str(), status(&report, "pneumothorax")), (Some(text.as_str()), Some("present")));
    let characters: Vec<_> = text.chars().collect();
    for segment in report["segments"].as_array().unwrap() {
        let [start, end] = ["start", "end"].map(|name| segment[name].as_u64().unwrap() as usize);
        assert_eq!(segment["text"], characters[start..end].iter().collect::<String>());
    }
}

#[test]
fn order_and_results_do_not_depend_on_threads_or_repeats() {
    let texts: Vec<_> = (0..700).map(|i| format!("{} mm nodule. {}", i * i % 211, &REPORT[..i % 3 * 14])).collect();
    let folder = Folder::with(&[("a.jsonl", &jsonl(&texts))]);
    let one = folder.run("label a.jsonl -f jsonl --threads 1").ok();
    assert_eq!(lines(&one).iter().map(|report| report["text"].as_str().unwrap()).collect::<Vec<_>>(), texts);
    assert_eq!(folder.run("label a.jsonl -f jsonl --threads 3").ok(), one);
    assert_eq!(folder.feed("label -f jsonl", &one).ok(), one, "labelling again replaces the labels");
}

#[test]
fn a_bad_line_is_named_and_counted_and_keeps_its_row() {
    let folder = Folder::with(&[("a.jsonl", &format!("{0}{{\"text\": \"Secret\n{0}", jsonl([REPORT])))]);
    let outcome = folder.run("label a.jsonl -f jsonl");
    let expected = "radlabel: a.jsonl, line 2: invalid JSON";
    assert!(outcome.errors.starts_with(expected) && !outcome.errors.contains("Secret"), "{}", outcome.errors);
    assert!(outcome.errors.ends_with("2 reports labelled; 1 record could not be read\n"));
    let has_error: Vec<_> = lines(&outcome.out).iter().map(|row| row.get("error").is_some()).collect();
    assert_eq!((outcome.status, has_error), (1, vec![false, true, false]));
}

#[test]
fn a_folder_is_read_in_order_and_what_is_skipped_is_counted() {
    let names = ["m/p2/s1.txt", "m/p1/s2.txt", "m/p1/s2.ann", "m/p1/s2.jpg", "m/.hidden.txt"];
    let outcome = Folder::with(&names.map(|name| (name, REPORT))).run("label m -f jsonl");
    assert!(outcome.errors.contains("2 reports labelled; 1 file skipped"), "{}", outcome.errors);
    let reports = lines(&outcome.ok());
    assert_eq!([&reports[0]["id"], &reports[1]["id"]], ["s2", "s1"]);
    assert!(reports[0]["source_file"].as_str().unwrap().contains("p1"));
}

#[test]
fn what_cannot_be_done_is_refused_with_its_cause() {
    let folder = Folder::with(&[("a.txt", REPORT), ("a.csv", "a,b,c\nd,e,f")]);
    let model = radlabel_model::shipped("chest").unwrap();
    std::fs::write(folder.path("cut.gguf"), &model[..model.len() / 2]).unwrap();
    folder.run("label a.txt --model cut.gguf").fails_with("cut.gguf: the model file is damaged");
    folder.run("label a.txt --model a.csv").fails_with("not a radlabel model");
    folder.run("label a.txt missing.txt").fails_with("cannot read missing.txt");
    folder.run("label a.csv -f csv").fails_with("--text-column");
    folder.run("label a.txt --encoding klingon").fails_with("`klingon` is unknown");
    folder.run("label a.txt --threads 0").fails_with("--threads");
    folder.run("label a.txt -o out.parquet").fails_with("does not write .parquet");
}

#[test]
fn the_chexpert_labelers_command_works() {
    let reports =
        "\"FINDINGS: Small left pleural effusion.\nIMPRESSION: No pneumothorax.\"\nLarge right pneumothorax.\n";
    let folder = Folder::with(&[("reports.csv", reports)]);
    let values = |flags: &str| {
        folder.run(&format!("label --reports_path reports.csv {flags}")).ok();
        let output = folder.read("labeled_reports.csv");
        assert!(output.starts_with("Reports,No Finding,Enlarged Cardiomediastinum,"));
        output.lines().skip(2).map(|line| line[line.find(',').unwrap()..].to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(values(""), [",,,,,,,,,,0.0,1.0,,,", ",,,,,,,,,,1.0,,,,"]);
    assert_eq!(values("--sections_to_extract impression"), [",1.0,,,,,,,,,0.0,,,,", ",,,,,,,,,,1.0,,,,"]);
    assert_eq!(values("--sections_to_extract findings --extract_strict"), [",,,,,,,,,,,1.0,,,", ",,,,,,,,,,,,,,"]);
}

#[test]
fn a_spanish_report_is_flagged_by_the_chest_model_and_tagged_by_its_own() {
    let (folder, text) =
        (Folder::with(&[]), "Ecografía abdominal. Hígado de tamaño normal. No se observa líquido libre.");
    let flagged = folder.feed("label", text);
    assert!(flagged.errors.contains("1 text out of scope"), "{}", flagged.errors);
    assert!(flagged.ok().contains("--model es-entities"));
    assert!(
        folder.feed("label --model es-entities -f brat", text).ok().contains("\tAnatomical_Entity 21 27\tHígado\n")
    );
}

#[test]
fn info_and_completions_describe_the_product() {
    let folder = Folder::with(&[]);
    assert!(folder.run("info").ok().contains("pleural_effusion"));
    let info: Value = serde_json::from_str(&folder.run("info --json").ok()).unwrap();
    assert_eq!(info["model"], lines(&folder.run("label -f jsonl").ok())[0]["model"]);
    for shell in ["bash", "zsh", "fish"] {
        assert!(folder.run(&format!("completions {shell}")).ok().contains("chexbert"));
    }
}
