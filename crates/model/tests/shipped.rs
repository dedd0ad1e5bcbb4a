//! The shipped models, as a user of the library meets them.
#![cfg(all(feature = "chest", feature = "es-entities"))]

use std::collections::BTreeMap;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use radlabel_core::report::MAX_REPORT_BYTES;
use radlabel_core::validate::validate;
use radlabel_core::{Report, Status, markup};
use radlabel_model::{Error, Labeller};

static CHEST: LazyLock<Labeller> = LazyLock::new(|| Labeller::chest().unwrap());
static SPANISH: LazyLock<Labeller> = LazyLock::new(|| Labeller::spanish().unwrap());

fn tagged(report: &Report) -> Vec<(&str, String)> {
    report.segments().iter().map(|segment| (segment.text.as_str(), markup::tags(segment, CHEST.ontology()))).collect()
}

/// Each case stands for a kind of fault that users have met in other labellers. None is in the corpus.
#[test]
fn faults_of_other_labellers_are_not_repeated() {
    #[derive(serde::Deserialize)]
    struct Case {
        id: String,
        text: String,
        expect: BTreeMap<String, String>,
    }
    let mut wrong = Vec::new();
    for line in include_str!("data/bug-cases.jsonl").lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let report = CHEST.label(&case.text).unwrap();
        for (finding, expected) in case.expect {
            let status = report.status(&finding);
            let found = status.map_or("unmentioned", Status::name);
            if found != expected && (expected != "not_positive" || status.is_some_and(Status::is_positive)) {
                wrong.push(format!("{}: {finding} is {found}", case.id));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn an_empty_report_gives_an_empty_result() {
    for text in ["", " \r\n\t"] {
        assert_eq!(
            CHEST.label(text).unwrap(),
            Report { text: text.into(), segments: Some(Vec::new()), ..Report::default() }
        );
        assert_eq!(SPANISH.label(text).unwrap().entities, Some(Vec::new()));
    }
}

#[test]
fn emoji_accents_and_crlf_keep_offsets_right() {
    let report =
        CHEST.label("HISTORY: Zoë 😷 coughs.\r\nFINDINGS:\r\nSmall left effusion.\r\nNo pneumothorax.").unwrap();
    let expected = [("Small left effusion.", "pleural_effusion @left @small"), ("No pneumothorax.", "-pneumothorax")];
    assert_eq!(tagged(&report), expected.map(|(text, tags)| (text, tags.to_owned())));
    assert_eq!((report.segments()[0].start, report.segments()[0].end), (35, 55));
}

#[test]
fn composed_and_decomposed_accents_give_the_same_entities() {
    for kidney in ["Riñón derecho", "Rin\u{303}o\u{301}n derecho"] {
        let report = SPANISH.label(&format!("{kidney} de 82mm.\r\nNo se observa litiasis.")).unwrap();
        let found: Vec<_> =
            report.entities().iter().map(|entity| (entity.text.as_str(), entity.kind.as_str())).collect();
        let rest =
            [("82mm", "Measure"), ("mm", "Abbreviation"), ("No se observa", "Negation"), ("litiasis", "Finding")];
        assert_eq!(found, [&[(kidney, "Anatomical_Entity")][..], &rest].concat());
    }
}

#[test]
fn a_long_report_is_labelled_to_its_end() {
    let report = CHEST
        .label(&("The lungs are clear. The heart is enlarged. ".repeat(300) + "Large right pneumothorax."))
        .unwrap();
    assert_eq!(report.segments().len(), 601);
    assert_eq!(tagged(&report)[600].1, "pneumothorax @right @large");
    assert!(matches!(CHEST.label(&"a ".repeat(MAX_REPORT_BYTES)), Err(Error::TooLong(_))));
}

#[test]
fn other_text_is_flagged_and_gets_no_findings() {
    for (text, kind) in [
        ("Right knee, two views. Moderate joint effusion. No fracture of the patella or tibial plateau.", "other_text"),
        ("CT head without contrast. No intracranial haemorrhage, mass effect or midline shift.", "other_text"),
        ("Two pints of milk, six eggs, a loaf of bread and some bananas", "other_text"),
        ("Radiografía de tórax: derrame pleural izquierdo, sin neumotórax.", "spanish"),
    ] {
        let report = CHEST.label(text).unwrap();
        assert_eq!((report.out_of_scope.as_deref(), &report.findings[..]), (Some(kind), &[][..]), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_a_valid_result_that_does_not_depend_on_its_batch(
        texts in prop::collection::vec("(No |left |effusion|heart |is enlarged|\\. |\r\n|\\PC|\u{301}){0,150}", 1..6),
    ) {
        let texts: Vec<_> = texts.iter().map(String::as_str).collect();
        for labeller in [&*CHEST, &*SPANISH] {
            for (text, report) in texts.iter().zip(labeller.label_batch(&texts).unwrap()) {
                prop_assert_eq!(validate(&report, labeller.ontology()), Ok(()));
                prop_assert_eq!(report, labeller.label(text).unwrap());
            }
        }
    }
}
