use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::markup::parse;

const CHEST: &str = "{Big heart|cardiomegaly} {and left effusion.|pleural_effusion @left} Signed";
const SPANISH: &str = "[[VB|Abbreviation] grande|Anatomical_Entity] con [litiasis|Finding] y [barro|Finding]";

#[track_caller]
fn check(ontology: &Ontology, before: &str, edit: Edit, after: &str, index: Option<usize>) {
    let edited = apply(&parse(before, ontology).unwrap(), &edit, ontology);
    assert_eq!(edited, Ok((parse(after, ontology).unwrap(), index)));
}

#[track_caller]
fn chest(edit: Edit, after: &str, index: usize) {
    check(Ontology::chest(), CHEST, edit, after, Some(index));
}

#[test]
fn a_changed_status_changes_the_labels_and_drops_the_attributes() {
    let absent = Edit::Finding(1, "pleural_effusion".into(), Some(Status::Absent));
    chest(absent, "{Big heart|cardiomegaly} {and left effusion.|-pleural_effusion} Signed", 1);
    let present = Edit::Finding(0, "pneumothorax".into(), Some(Status::Present));
    check(Ontology::chest(), "{Air.|-pneumothorax other}", present, "{Air.|pneumothorax other}", Some(0));
}

#[test]
fn notes_and_attributes_are_set() {
    let after = "{Big heart|cardiomegaly other} {and left effusion.|pleural_effusion @left} Signed";
    chest(Edit::Note(0, "other".into(), true), after, 0);
    let after = "{Big heart|cardiomegaly} {and left effusion.|pleural_effusion @left @new} Signed";
    chest(Edit::Attribute(1, Attribute::Change, Some(0)), after, 1);
}

#[test]
fn segments_split_and_merge_with_their_labels() {
    let split = "{Big|cardiomegaly} {heart|cardiomegaly} {and left effusion.|pleural_effusion @left} Signed";
    chest(Edit::Split(0, 6), split, 1);
    chest(Edit::Merge(0), "{Big heart and left effusion.|cardiomegaly pleural_effusion @left} Signed", 0);
    let sides = "{Left|?bulla @left} {right|bulla @right}";
    check(Ontology::chest(), sides, Edit::Merge(0), "{Left right|bulla @bilateral}", Some(0));
}

#[test]
fn a_resized_segment_takes_whole_words_from_its_neighbour() {
    let after = "{Big heart and|cardiomegaly} {left effusion.|pleural_effusion @left} Signed";
    chest(Edit::Resize(0, Span::new(1, 11)), after, 0);
    chest(Edit::Nudge(0, 0, 1), after, 0);
    chest(Edit::Resize(0, Span::new(0, 27)), "{Big heart and left effusion|cardiomegaly}. Signed", 0);
}

#[test]
fn a_new_segment_overrules_out_of_scope() {
    let report = Report { text: "🫁 Heart".into(), out_of_scope: Some("other_text".into()), ..Report::default() };
    let (edited, _) = apply(&report, &Edit::AddSegment(Span::new(3, 4)), Ontology::chest()).unwrap();
    assert_eq!((edited.segments()[0].text.as_str(), &edited.out_of_scope), ("Heart", &None));
}

#[test]
fn entities_give_way_only_to_their_own_type() {
    let spanish = |edit, after, index| check(Ontology::spanish(), SPANISH, edit, after, index);
    let nested = "[[VB|Abbreviation] [grande|Degree]|Anatomical_Entity] con [litiasis|Finding] y [barro|Finding]";
    spanish(Edit::AddEntity(Span::new(3, 9), "Degree".into()), nested, Some(2));
    let merged = "[[VB|Abbreviation] grande|Anatomical_Entity] con [litiasis y barro|Finding]";
    spanish(Edit::Merge(2), merged, Some(2));
    spanish(Edit::AddEntity(Span::new(14, 30), "Finding".into()), merged, Some(2));
    let retyped = "[[VB|Abbreviation] grande|Location] con [litiasis|Finding] y [barro|Finding]";
    spanish(Edit::EntityType(0, "Location".into()), retyped, Some(0));
    spanish(Edit::Delete(1), "[VB grande|Anatomical_Entity] con [litiasis|Finding] y [barro|Finding]", None);
}

#[test]
fn impossible_edits_are_refused() {
    let report = parse("{No mass.|-parenchymal_lesion}", Ontology::chest()).unwrap();
    let refusal = |edit| apply(&report, &edit, Ontology::chest()).unwrap_err();
    assert_eq!(refusal(Edit::AddSegment(Span::new(2, 3))), Refusal::NoWords);
    assert_eq!(refusal(Edit::Split(0, 1)), Refusal::SplitOutside);
    assert_eq!(refusal(Edit::Merge(0)), Refusal::NothingToMerge);
    assert_eq!(refusal(Edit::Delete(1)), Refusal::NoSuchSpan);
    assert_eq!(refusal(Edit::Attribute(0, Attribute::Side, Some(0))), Refusal::NoFinding);
    assert!(matches!(refusal(Edit::Finding(0, "gout".into(), Some(Status::Present))), Refusal::Invalid(_)));
}

fn any_edit() -> impl Strategy<Value = Edit> {
    (0..10, 0..5usize, 0..40usize, 0..40usize, -2..3isize).prop_map(|(kind, index, a, b, step)| match kind {
        0 => Edit::AddSegment(Span::new(a, b)),
        1 => Edit::AddEntity(Span::new(a, b), "Finding".into()),
        2 => Edit::Resize(index, Span::new(a, b)),
        3 => Edit::Nudge(index, step, a as isize % 3 - 1),
        4 => Edit::Split(index, a),
        5 => Edit::Merge(index),
        6 => Edit::Delete(index),
        7 => Edit::Finding(index, "pneumonia".into(), Status::ALL.get(a % 4).copied()),
        8 => Edit::Attribute(index, Attribute::ALL[a % 3], Some(b % 6)),
        _ => Edit::EntityType(index, "Abbreviation".into()),
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_run_of_edits_makes_an_invalid_report(edits in prop::collection::vec(any_edit(), 0..20)) {
        for (marked, ontology) in [(CHEST, Ontology::chest()), (SPANISH, Ontology::spanish())] {
            let mut report = parse(marked, ontology).unwrap();
            for edit in &edits {
                match apply(&report, edit, ontology) {
                    Ok((edited, index)) => {
                        prop_assert_eq!(&edited.text, &report.text);
                        prop_assert!(index.is_none_or(|i| i < edited.segments().len() + edited.entities().len()));
                        report = edited;
                    }
                    Err(refusal) => prop_assert!(!matches!(refusal, Refusal::Invalid(_)), "{refusal}"),
                }
            }
        }
    }
}
