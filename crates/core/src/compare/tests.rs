use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::markup;

/// A report of segments with these tags, separated by `;`. A `#` starts the impression.
fn report(tags: &str) -> Report {
    let segment = |tags: &str| match tags.trim().strip_prefix('#') {
        Some(tags) => format!("\nIMPRESSION: {{Words.|{tags}}} "),
        None => format!("{{Words.|{tags}}} "),
    };
    markup::parse(&String::from_iter(tags.split(';').map(segment)), Ontology::chest()).unwrap()
}

fn compared(draft: &str, reference: &str) -> Comparison {
    compare(&report(draft), &report(reference), Ontology::chest())
}

fn swapped(kind: Kind) -> Kind {
    match kind {
        Kind::FalseFinding => Kind::MissedFinding,
        Kind::MissedFinding => Kind::FalseFinding,
        other => other,
    }
}

/// Checks lines of `draft | final | kind finding, …`, both ways round.
fn check(cases: &str) {
    for case in cases.trim().lines() {
        let [draft, reference, expected] = Vec::from_iter(case.split('|').map(str::trim))[..] else { panic!("{case}") };
        let list = |comparison: Comparison, kind: fn(Kind) -> Kind| {
            let all = comparison.discrepancies.iter().map(|one| format!("{} {}", kind(one.kind), one.point.finding));
            Vec::from_iter(all).join(", ")
        };
        assert_eq!(list(compared(draft, reference), |kind| kind), expected, "{case}");
        assert_eq!(list(compared(reference, draft), swapped), expected, "swapped: {case}");
    }
}

#[test]
fn each_kind_is_found() {
    check(
        "pneumothorax | -pneumothorax | false_finding pneumothorax
        normal | rib_fracture @left | missed_finding rib_fracture
        -pneumothorax @resolved | pneumothorax @same | missed_finding pneumothorax
        pleural_effusion @left @small | pleural_effusion @right @large | wrong_side pleural_effusion
        cardiomegaly @small | cardiomegaly @large | wrong_size cardiomegaly
        ?pneumothorax | pneumothorax | wrong_certainty pneumothorax
        atelectasis @better | atelectasis @worse | wrong_change atelectasis",
    );
}

#[test]
fn silence_and_detail_are_no_discrepancy() {
    check(
        "-pneumothorax; -cardiomegaly | normal |
        pleural_effusion | pleural_effusion @left @small @new |
        pleural_effusion | pleural_effusion @bilateral |
        -pleural_effusion @resolved | normal; recommendation |
        pleural_effusion @left @small; # pleural_effusion @moderate | pleural_effusion @left @moderate |
        ?pleural_effusion @left; # pleural_effusion | pleural_effusion @left |",
    );
}

#[test]
fn left_and_right_are_two_findings() {
    check(
        "pleural_effusion @bilateral | pleural_effusion @left; pleural_effusion @right |
        pleural_effusion @left | pleural_effusion @bilateral | missed_finding pleural_effusion
        pleural_effusion @left; # pleural_effusion | pleural_effusion @bilateral | missed_finding pleural_effusion
        normal | bulla @left; bulla @right | missed_finding bulla, missed_finding bulla
        bulla @bilateral @large | bulla @left @small; bulla @right @large |
        bulla @bilateral @small | bulla @left @small; bulla @right @large | wrong_size bulla
        bulla @bilateral @same | bulla @left @same; bulla @right @worse | wrong_change bulla
        pneumoperitoneum @right | pneumoperitoneum @bilateral |
        mediastinum_displaced @left @small | mediastinum_displaced @right @large | wrong_side mediastinum_displaced",
    );
}

#[test]
fn one_mistake_counts_once() {
    check(
        "normal | pneumothorax @left; # pneumothorax @left | missed_finding pneumothorax
        normal | pleural_effusion @bilateral | missed_finding pleural_effusion
        bulla @bilateral @small | bulla @bilateral @large | wrong_size bulla
        normal | consolidation @left; # pneumonia | missed_finding consolidation
        normal | airspace_opacity ?atelectasis ?pneumonia @left | missed_finding airspace_opacity
        normal | upper_lobe_blood_diversion; interstitial_shadowing; pulmonary_oedema | missed_finding pulmonary_oedema
        consolidation @left; # pneumonia | airspace_opacity @right; # pneumonia | wrong_side pneumonia
        pneumothorax pleural_effusion @left | pneumothorax @right; pleural_effusion @right | wrong_side pneumothorax
        atelectasis | ?atelectasis ?pneumonia | wrong_certainty atelectasis
        airspace_opacity @left | parenchymal_lesion @left | missed_finding parenchymal_lesion
        normal | rib_fracture clavicle_fracture | missed_finding clavicle_fracture, missed_finding rib_fracture",
    );
}

#[test]
fn sibling_names_answer_each_other() {
    check(
        "consolidation @left | airspace_opacity pneumonia @left |
        hyperexpanded_lungs | hyperexpanded_lungs; emphysema |
        object | support_device |
        pneumothorax @left | pneumothorax volume_loss @left |
        atelectasis @left | airspace_opacity atelectasis @left |
        ?atelectasis @left | airspace_opacity ?atelectasis @left |
        airspace_opacity @left | airspace_opacity ?atelectasis ?pneumonia @left |
        airspace_opacity @left | ?pneumonia @left |
        atelectasis @left | airspace_opacity @left; # atelectasis |
        pulmonary_oedema | airspace_opacity @bilateral; upper_lobe_blood_diversion; pulmonary_oedema |",
    );
}

#[test]
fn kinship_hides_no_real_mistake() {
    check(
        "object | object; support_device | missed_finding support_device
        atelectasis @left | airspace_opacity @left; atelectasis @left | missed_finding airspace_opacity
        pulmonary_oedema | pulmonary_oedema; airspace_opacity @right | missed_finding airspace_opacity
        airspace_opacity; -pneumonia | airspace_opacity pneumonia | missed_finding pneumonia
        airspace_opacity atelectasis | airspace_opacity pneumonia | missed_finding pneumonia, false_finding atelectasis
        airspace_opacity ?pneumonia | airspace_opacity pneumonia | wrong_certainty pneumonia
        upper_lobe_blood_diversion | upper_lobe_blood_diversion; pulmonary_oedema | missed_finding pulmonary_oedema
        parenchymal_lesion | parenchymal_lesion cavitating_lung_lesion | missed_finding cavitating_lung_lesion
        airspace_opacity @left | airspace_opacity atelectasis @right | wrong_side atelectasis",
    );
}

#[test]
fn an_attribute_of_a_segment_need_not_be_meant_for_all_its_findings() {
    check(
        "pleural_effusion atelectasis @large | pleural_effusion @large; atelectasis @small |
        pleural_effusion atelectasis @small | pleural_effusion @large; atelectasis | wrong_size pleural_effusion
        atelectasis pleural_effusion @bilateral | atelectasis @bilateral; pleural_effusion @right |
        pleural_effusion mediastinum_displaced @left | pleural_effusion @left; mediastinum_displaced @right |",
    );
}

#[test]
fn a_discrepancy_has_its_evidence_and_a_sentence_and_the_most_urgent_comes_first() {
    let comparison = compared("hernia; -pneumothorax; bulla @same", "bulla @new; normal; pneumothorax @left");
    let sentences = Vec::from_iter(comparison.discrepancies.iter().map(|one| one.sentence.as_str()));
    let expected = [
        "The draft denies the left pneumothorax that the final report describes.",
        "The draft calls the bulla unchanged, but the final report says new.",
        "The draft describes hernia, which the final report does not.",
    ];
    assert_eq!((sentences, comparison.majors()), (expected.to_vec(), 1));
    let Point { draft, reference, .. } = &comparison.discrepancies[0].point;
    assert_eq!([draft, reference].map(|one| Vec::from_iter(one.segments.iter().map(|s| s.index))), [[1], [2]]);
}

#[test]
fn a_missed_side_is_shown_by_what_the_draft_says_of_the_other() {
    let comparison = compared("normal; other_fracture @left", "other_fracture @bilateral");
    let [Discrepancy { sentence, point, .. }] = &comparison.discrepancies[..] else { panic!("{comparison:?}") };
    assert_eq!(sentence, "The draft leaves out the right fracture that the final report describes.");
    assert_eq!((point.draft.says, point.draft.segments[0].index), (None, 1));
}

#[test]
fn a_teacher_can_change_what_is_major() {
    let urgent = |name: &str| with_urgencies(Ontology::chest(), &[(name.to_owned(), Urgency::Urgent)].into());
    assert_eq!(compare(&report("normal"), &report("hernia"), &urgent("hernia").unwrap()).majors(), 1);
    assert!(urgent("hernai").unwrap_err().to_string().ends_with("the nearest is `hernia`"));
}

#[test]
fn a_text_that_is_no_report_is_not_compared() {
    let spanish = Report { out_of_scope: Some("spanish".into()), segments: Some(Vec::new()), ..report("normal") };
    let comparison = compare(&spanish, &Report::default(), Ontology::chest());
    let reason = "the draft is out of scope (spanish), and the final report is empty";
    assert_eq!((comparison.not_compared.as_deref(), comparison.score()), (Some(reason), 0.0));
}

#[test]
fn a_summary_counts_by_finding_and_by_group() {
    let mut summary = Summary::default();
    summary.add(&compared("hernia", "hernia; pneumothorax"), [("resident", "Ada")]);
    summary.add(&compared("pneumothorax", "pneumothorax"), [("resident", "Ada ")]);
    summary.add(&compare(&Report::default(), &report("hernia"), Ontology::chest()), [("resident", "Bo")]);
    let expected = [
        "all,,2,1,1,1,0,1,0,0,0,0",
        "finding,pneumothorax,2,0,1,1,0,1,0,0,0,0",
        "finding,hernia,1,0,0,0,0,0,0,0,0,0",
        "resident,Ada,2,0,1,1,0,1,0,0,0,0",
        "resident,Bo,0,1,0,0,0,0,0,0,0,0",
    ];
    assert_eq!(Vec::from_iter(summary.rows().map(|row| row.join(","))), expected);
}

/// Tags for reports of few findings, most of them kin, so that two reports often touch.
fn any_tags() -> impl Strategy<Value = String> {
    let names = "airspace_opacity atelectasis consolidation pneumonia pulmonary_oedema interstitial_shadowing \
        ground_glass_opacification scarring pleural_effusion mediastinum_displaced support_device object";
    let finding = (select(Vec::from_iter(names.split(' '))), select(&["", "", "?", "-"]));
    let attributes = [&["", "@left", "@right", "@bilateral"][..], &["", "@small", "@large"], &["", "@same", "@worse"]];
    let segment = (select(&["", "", "", "#"]), prop::collection::vec(finding, 1..4), attributes.map(select));
    let segment = segment.prop_map(|(heading, findings, attributes)| {
        let findings = BTreeMap::from_iter(findings).into_iter().map(|(name, status)| format!("{status}{name} "));
        format!("{heading}{}{}", String::from_iter(findings), attributes.join(" "))
    });
    prop::collection::vec(segment, 1..5).prop_map(|segments| segments.join(";"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_report_never_differs_from_itself(tags in any_tags()) {
        prop_assert_eq!(compared(&tags, &tags).discrepancies, []);
    }

    #[test]
    fn swapping_the_reports_swaps_missed_and_false_findings(a in any_tags(), b in any_tags()) {
        let list = |comparison: Comparison, kind: fn(Kind) -> Kind| {
            let all = comparison.discrepancies.into_iter();
            let mut all = Vec::from_iter(all.map(|one| (kind(one.kind), one.point.finding, one.point.side, one.major)));
            all.sort();
            all
        };
        prop_assert_eq!(list(compared(&a, &b), |kind| kind), list(compared(&b, &a), swapped));
    }

    #[test]
    fn a_normal_draft_misses_something_of_every_abnormal_report(tags in any_tags()) {
        let is_abnormal = report(&tags).findings.iter().any(|finding| finding.status.is_positive());
        let kinds = BTreeSet::from_iter(compared("normal", &tags).discrepancies.iter().map(|one| one.kind));
        prop_assert_eq!(kinds, BTreeSet::from_iter(is_abnormal.then_some(Kind::MissedFinding)));
    }
}
