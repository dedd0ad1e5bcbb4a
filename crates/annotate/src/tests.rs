use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use radlabel_core::validate::validate;
use radlabel_core::{Ontology, Report, markup};

use super::*;

fn parsed(marked: &str) -> Report {
    markup::parse(marked, Ontology::spanish()).unwrap()
}

fn marked(text: &str, entities: Vec<Entity>) -> String {
    let mut report = Report { text: text.into(), ..Report::default() };
    merge::add(&mut report, entities);
    report.entities().iter().map(Entity::marked).collect()
}

fn annotators(training: &[Report]) -> Annotators {
    Annotators { dictionary: Dictionary::new(training), translations: None, tolerance: None }
}

#[test]
fn measurements_have_a_unit_dimensions_or_a_decimal() {
    for example in [
        "Mide [4,5 mm|Measure] y [8.2 x 3.1 x 2cm|Measure], o [3x4|Measure], o [3cmx2cm|Measure].",
        "IR: [0,65|Measure]. Flujo de [20-30 cm/seg|Measure], [12 cm3|Measure], [1.250,5 cm³|Measure], [45%|Measure].",
        "De [3 mm|Measure] a [2 cm|Measure] del hilio; [5 por 6 MILÍMETROS|Measure]; [1,2 mg/dl|Measure].",
        "El 3.11.2020, a los 2,5 años, 3 quistes en L4 a 5 y T2, a las 10.30 hs. Son 2\n\nL: nada",
    ] {
        let report = parsed(example);
        let expected: String = report.entities().iter().map(Entity::marked).collect();
        assert_eq!(marked(&report.text, measurements(&report.text)), expected);
    }
}

#[test]
fn the_dictionary_finds_the_longest_whole_phrase_of_each_type() {
    let training =
        [parsed("[riñón|Anatomical_Entity], [riñón derecho|Anatomical_Entity], [5 [mm|Abbreviation]|Measure]")];
    let text = "RINON\r\nderecho, riñones: 4,5 mm y 5mm";
    assert_eq!(
        marked(text, Dictionary::new(&training).annotate(text)),
        "[RINON\r\nderecho|Anatomical_Entity][mm|Abbreviation][5mm|Measure][mm|Abbreviation]"
    );
}

#[test]
fn a_phrase_that_is_mostly_no_entity_is_dropped() {
    let training = [parsed("[O|Abbreviation] uno o dos o tres")];
    assert_eq!([Dictionary::of_all(&training).size(), Dictionary::new(&training).size()], [1, 0]);
}

#[test]
fn the_built_in_source_projects_through_a_change_of_order() {
    let text =
        "Derrame pleural derecho leve e imagen nodular de 2 por 3 centímetros en lóbulo inferior izquierdo. Imagen.";
    assert_eq!(
        marked(text, Translation::built_in(text).project(text, 0)),
        "[Derrame pleural|Finding][leve|Degree][imagen nodular|Finding][2 por 3 centímetros|Measure]\
         [lóbulo inferior izquierdo|Anatomical_Entity]"
    );
}

#[test]
fn tolerance_forgives_that_many_characters_at_either_end() {
    // The aligner took the brackets and the stop as parts of the words.
    let (spanish, english) = ("(quiste renal).", "(renal cyst).");
    let cyst = vec![entity(Span::new(1, 11), FINDING)];
    let translation = Translation::new(spanish, english, &[[0, 7, 7, 13], [8, 15, 0, 6]], cyst).unwrap();
    let projected = [0, 1, 2, 3].map(|tolerance| marked(spanish, translation.project(spanish, tolerance)));
    assert_eq!(projected, ["", "", "[quiste renal|Finding]", "[quiste renal|Finding]"]);
}

#[test]
fn a_faulty_translation_is_refused() {
    let fault = |link, kind| Translation::new("leve", "mild", &[link], vec![entity(Span::new(0, 4), kind)]).err();
    assert_eq!(fault([0, 5, 0, 4], DEGREE), Some(TranslationFault::Link([0, 5, 0, 4])));
    assert!(fault([0, 4, 0, 4], "degree").unwrap().to_string().ends_with("the nearest is `Degree`"));
    let annotators = Annotators { translations: Some(Translations::new()), ..annotators(&[]) };
    assert_eq!(annotators.merge(Merge::Degree, &mut parsed("leve")), Err(Untranslated));
}

#[test]
fn each_submission_adds_one_annotator_and_the_tagger_wins() {
    let training = [parsed("[quiste|Finding] en [bazo|Anatomical_Entity]")];
    let reference = parsed("[Pequeño|Degree] [quiste simple|Finding] de [9 cc|Measure] en [bazo|Anatomical_Entity]");
    let tagged = parsed("Pequeño [quiste simple|Finding] de 9 cc en bazo");
    let tables = Tables::new(&[(&reference, &tagged)], &annotators(&training), &training).unwrap();
    let (_, rows) = tables.scored(0).find(|(name, _)| *name == "submissions").unwrap();
    let scores = |name| rows.iter().map(|row| row.evaluation.score(name).unwrap()).collect::<Vec<_>>();
    assert_eq!((scores("recall_exact"), scores("precision_exact")), (vec![0.25, 0.5, 0.75, 1.0], vec![1.0; 4]));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_a_valid_report(
        text in "(leve|rin\u{303}ón|quistes|renal|4,5|3|cmx|mm|x|/|[ .\r\n\u{301}\u{ad}]|\\PC){0,30}",
        tolerance in 0..=MAX_TOLERANCE,
    ) {
        let annotators = annotators(&[parsed("[quistes|Finding] [3 mm|Measure]")]);
        let mut report = Report { text, ..Report::default() };
        annotators.merge(Merge::Measure, &mut report).unwrap();
        let projected = annotators.project(&report.text, tolerance).unwrap();
        merge::add(&mut report, projected);
        prop_assert_eq!(validate(&report, Ontology::spanish()), Ok(()));
    }
}
