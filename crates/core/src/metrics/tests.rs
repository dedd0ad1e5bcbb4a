use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::tally::Tally;
use super::*;
use crate::{Finding, Status, markup};

fn chest(marked: &str) -> Report {
    markup::parse(marked, Ontology::chest()).unwrap()
}

fn scores(reference: &Report, predicted: &Report) -> BTreeMap<String, f64> {
    summary(&[(reference, predicted)], Ontology::chest())
}

#[track_caller]
fn assert_near(value: f64, expected: f64) {
    assert!((value - expected).abs() < 1e-9, "{value} is not {expected}");
}

#[test]
fn punctuation_at_an_edge_moves_no_boundary() {
    let scores = scores(&chest("{Big heart.|cardiomegaly}"), &chest("{Big heart|cardiomegaly}."));
    assert_eq!([scores["windiff"], scores["mr_at_b"], scores["f1_strict"]], [0.0, 1.0, 1.0]);
}

#[test]
fn segments_without_words_count_as_one() {
    let scores = scores(&chest("- {Hernia.|hernia} -"), &chest("{-|bulla} {Hernia.|hernia} {-|other}"));
    assert_near(scores["f1_strict"], 2.0 / 3.0);
}

#[test]
fn a_merged_segment_keeps_its_labels_and_loses_its_boundaries() {
    let reference = chest("{The heart is large|cardiomegaly} {and there is a small hiatus hernia behind it.|hernia}");
    let predicted = chest("{The heart is large and there is a small hiatus hernia behind it.|cardiomegaly hernia}");
    let evaluation = Evaluation::new(&[(&reference, &predicted)], Ontology::chest(), 0);
    // Of the seven windows over thirteen words, the first four hold the cut after the fourth word.
    assert_near(evaluation.score("windiff").unwrap(), 4.0 / 7.0);
    assert_eq!(["f1_segment", "f1_strict", "mr_at_b"].map(|name| evaluation.score(name).unwrap()), [1.0, 0.0, 0.0]);
    assert_eq!(evaluation.error_types.segmentation, [(Boundary::Superset, 1)].into());
}

#[test]
fn each_kind_of_error_is_counted_and_listed() {
    let reference =
        chest("Cough. {Lobe is down.|volume_loss} {Hernia, large.|hernia} {AP.|other} {Left bulla.|bulla @left}");
    let predicted = chest(
        "{Cough.|normal} {Lobe is down.|atelectasis} {Hernia,|hernia} {large.|hernia other} AP. {Left bulla.|bulla @right}",
    );
    let pairs = [(&reference, &predicted)];
    let types = Evaluation::new(&pairs, Ontology::chest(), 0).error_types;
    let expected = [(Boundary::Exact, 2), (Boundary::Subset, 2), (Boundary::Missed, 1), (Boundary::Spurious, 1)];
    assert_eq!(types.segmentation, expected.into());
    assert_eq!(types.classification, [(Labelling::Same, 2), (Labelling::More, 1), (Labelling::Different, 1)].into());
    assert_eq!(types.confusions, [Confusion { reference: "volume_loss", predicted: "atelectasis", segments: 1 }]);
    let listed = mistakes(&pairs, Ontology::chest());
    let kinds: Vec<_> = listed.iter().map(|mistake| mistake.kind).collect();
    assert_eq!(kinds, ["spurious", "labels", "subset", "subset", "missed", "labels"]);
    assert_eq!(listed[5].predicted, "{Left bulla.|bulla @right}");
}

#[test]
fn mcc_and_kappa_have_their_textbook_values() {
    let tally = Tally { right: 20, extra: 10, missed: 5 };
    assert_near(tally.kappa(50), 0.4);
    assert_near(tally.mcc(50), 250.0 / 375_000_f64.sqrt());
}

#[test]
fn a_rare_label_stays_out_of_the_macro_average() {
    let [hernia, bulla, normal] = ["hernia", "bulla", "normal"].map(|tag| chest(&format!("{{Text.|{tag}}}")));
    let pairs = [(&hernia, &hernia), (&hernia, &hernia), (&hernia, &normal), (&bulla, &normal)];
    assert_near(summary(&pairs, Ontology::chest())["f1_report"], 0.8);
}

#[test]
fn report_level_labels_count_only_for_reports() {
    let predicted = chest("{Hernia.|hernia}");
    let labelled = Report { text: "Hernia.".into(), labels: vec!["hernia".into()], ..Report::default() };
    assert_eq!(scores(&labelled, &predicted), [("f1_report".into(), 1.0)].into());
    assert_eq!(scores(&predicted, &labelled), scores(&labelled, &predicted));
    let hedged = Report { labels: Vec::new(), findings: vec![Finding::new("hernia", Status::Uncertain)], ..labelled };
    assert_eq!(scores(&hedged, &predicted), [("f1_report".into(), 1.0), ("f1_status".into(), 0.0)].into());
}

#[test]
fn text_out_of_scope_counts_only_for_scope() {
    let flagged = Report { out_of_scope: Some("other_text".into()), ..chest("Knee effusion.") };
    let labelled = chest("{Knee effusion.|pleural_effusion}");
    assert_eq!(scores(&flagged, &labelled), [("f1_scope".into(), 0.0)].into());
    assert_eq!(scores(&flagged, &flagged), [("f1_scope".into(), 1.0)].into());
    assert_eq!(scores(&labelled, &flagged)["f1_report"], 0.0);
    assert!(summary(&[], Ontology::chest()).is_empty());
}

#[test]
fn an_entity_is_worth_its_overlap_once() {
    let [reference, predicted] = ["[masa renal|Finding] [leve|Degree]", "[masa|Finding] [renal|Finding] [leve|Degree]"]
        .map(|marked| markup::parse(marked, Ontology::spanish()).unwrap());
    let scores = summary(&[(&reference, &predicted)], Ontology::spanish());
    assert_near(scores["f1_lenient"], 2.0 * 1.4 / 5.0);
    assert_near(scores["f1_exact"], 2.0 / 5.0);
}

#[test]
fn scores_fall_into_bands() {
    let reference = chest("{Hernia.|hernia} {Bulla?|?bulla} {Scoliosis.|scoliosis}");
    let mut predicted = chest("{Hernia.|hernia} {Bulla?|bulla} {Scoliosis.|scoliosis}");
    for (segment, score) in predicted.segments.iter_mut().flatten().zip([0.5, 0.5, 1.0]) {
        segment.findings[0].score = Some(score);
    }
    let expected = [
        Band { from: 0.5, to: 0.6, findings: 2, mean_score: 0.5, share_right: 0.5 },
        Band { from: 0.99, to: 1.0, findings: 1, mean_score: 1.0, share_right: 1.0 },
    ];
    assert_eq!(Evaluation::new(&[(&reference, &predicted)], Ontology::chest(), 0).calibration, expected);
}

#[test]
fn the_interval_of_a_share_is_the_binomial_one() {
    let (whole, split) = (chest("{One two.|normal}"), chest("{One|normal} {two.|normal}"));
    let pairs = [(&whole, &whole), (&whole, &split)].repeat(50);
    let [low, high] = Evaluation::new(&pairs, Ontology::chest(), 1000).intervals["mr_at_b"];
    assert!((low - 0.4).abs() < 0.025 && (high - 0.6).abs() < 0.025, "{low} to {high}");
}

#[test]
fn pairing_needs_the_same_id_and_text() {
    let report = |id: &str, text: &str| Report { id: id.into(), text: text.into(), ..Report::default() };
    let references = [report("a", "x"), report("b", "y")];
    let predictions = [report("b", "y"), report("c", "z"), report("a", "x")];
    assert!(pair(&references, &predictions).unwrap().iter().all(|(reference, predicted)| reference == predicted));
    assert_eq!(pair(&references, &predictions[1..]), Err(Unpaired::Missing(1)));
    assert_eq!(pair(&references, &[report("a", "y")]), Err(Unpaired::OtherText(0)));
}

/// Twelve words in any segmentation.
fn any_report() -> impl Strategy<Value = Report> {
    let tags = prop::sample::select(&["", "normal", "hernia @left", "?hernia bulla", "-bulla"][..]);
    prop::collection::vec((1..5_usize, tags), 12).prop_map(|runs| {
        let mut left = 12;
        let marked = runs.into_iter().filter_map(|(length, tags)| {
            let words = vec!["wörd"; length.min(left)];
            left -= words.len();
            let text = Some(words.join(" ")).filter(|text| !text.is_empty())?;
            Some(if tags.is_empty() { text } else { format!("{{{text}|{tags}}}") })
        });
        chest(&marked.collect::<Vec<_>>().join(" "))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn scores_are_bounded_and_perfect_on_the_reference(a in any_report(), b in any_report()) {
        let evaluation = Evaluation::new(&[(&a, &b), (&b, &b)], Ontology::chest(), 0);
        prop_assert!(evaluation.scores.iter().all(|(_, value)| (-1.0..=1.0).contains(value)));
        prop_assume!(!a.labels.is_empty());
        for (name, value) in scores(&a, &a) {
            prop_assert_eq!(value, if name == "windiff" { 0.0 } else { 1.0 });
        }
        prop_assert!(mistakes(&[(&a, &a)], Ontology::chest()).is_empty());
    }
}
