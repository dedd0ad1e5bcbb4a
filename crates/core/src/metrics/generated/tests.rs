use super::*;
use crate::markup;

/// Each row has the tags of a reference, and then those of each system's report. No tags is an empty report.
fn scored(rows: &[&[&str]], uncertain: Uncertain) -> Scores {
    let report = |tags: &&str| {
        let marked = if tags.is_empty() { String::new() } else { format!("{{Words.|{tags}}}") };
        markup::parse(&marked, Ontology::chest()).unwrap()
    };
    let mut scorer = Scorer::new(Ontology::chest(), uncertain, vec![String::new(); rows[0].len() - 1]);
    for row in rows {
        let reports = Vec::from_iter(row.iter().map(report));
        assert_eq!(scorer.add(&reports[0], &reports[1..]).is_err(), row[0].is_empty());
    }
    scorer.finish("chest-0", 400)
}

fn value(scores: &Scores, name: &str) -> f64 {
    (scores.systems[0].scores.get(name).unwrap().value * 1000.0).round() / 1000.0
}

#[test]
fn scores_match_a_worked_example() {
    let rows: [&[&str]; 3] = [
        &["cardiomegaly pneumothorax", "cardiomegaly"],
        &["cardiomegaly", "cardiomegaly hernia"],
        &["normal", "normal"],
    ];
    let scores = scored(&rows, Uncertain::Positive);
    // Labels: 3 right, 1 extra and 1 missed; F1 of 1, 0, 0 and 1. Of the 14, the hernia is none, and No Finding is right.
    let names = ["micro_f1_labels", "macro_f1_labels", "micro_f1_14", "macro_f1_14", "micro_f1_5", "report_score"];
    assert_eq!(names.map(|name| value(&scores, name)), [0.75, 0.5, 0.857, 0.667, 1.0, 0.667]);
    let counts = &scores.systems[0].discrepancies;
    assert_eq!(["missed_finding", "false_finding", "wrong_side", "major"].map(|kind| counts[kind]), [1, 1, 0, 1]);
}

#[test]
fn uncertain_findings_count_as_chosen() {
    let rows: [&[&str]; 1] = [&["?pleural_effusion", "pleural_effusion"]];
    let [positive, negative] = [Uncertain::Positive, Uncertain::Negative].map(|uncertain| scored(&rows, uncertain));
    assert_eq!([&positive, &negative].map(|scores| value(scores, "micro_f1_5")), [1.0, 0.0]);
    assert_eq!([&positive, &negative].map(|scores| value(scores, "wrong_certainty")), [1.0, 1.0]);
}

#[test]
fn a_system_gains_nothing_by_writing_nothing() {
    let scores = scored(&[&["normal", ""], &["hernia", ""], &["", "hernia"]], Uncertain::Positive);
    assert_eq!((scores.reports, scores.left_out, scores.systems[0].unread), (2, 1, 2));
    assert_eq!(["report_score", "micro_f1_14", "missed_finding"].map(|name| value(&scores, name)), [0.0, 0.0, 0.5]);
    assert_eq!(scores.systems[0].scores.get("micro_f1_5"), None);
}

#[test]
fn the_paired_test_tells_a_better_system_from_an_equal_one() {
    let rows: [&[&str]; 2] = [&["hernia", "normal", "hernia", "normal"], &["bulla", "bulla", "bulla", "bulla"]];
    let scores = scored(&rows.repeat(20), Uncertain::Positive);
    let [better, equal] = [1, 2].map(|i| scores.systems[i].difference.as_ref().unwrap().get("report_score").unwrap());
    assert!(better.value == 0.5 && better.p.unwrap() < 0.01 && better.interval.unwrap()[0] > 0.3);
    assert_eq!(equal, Estimate { value: 0.0, interval: Some([0.0, 0.0]), p: Some(1.0) });
    let [low, high] = scores.systems[0].scores.get("report_score").unwrap().interval.unwrap();
    assert!((0.3..0.4).contains(&low) && (0.6..0.7).contains(&high), "{low} {high}");
}
