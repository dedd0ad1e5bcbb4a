use radlabel_core::validate::validate;
use radlabel_core::{Side, Span, markup};

use super::splice::{plain, splice};
use super::*;
use crate::corpus;
use crate::weights::generator;

const ALWAYS: Augmentation = Augmentation { recombine: 0.8, swap: 1.0, layout: 1.0, noise: 1.0 };

fn chest(marked: &str) -> Report {
    markup::parse(marked, Ontology::chest()).unwrap()
}

#[test]
fn labels_stretch_over_plain_pieces_and_yield_to_labelled_ones() {
    let edits = vec![
        (Span::new(0, 0), plain("É: ")),
        (Span::new(0, 3), plain("Large")),
        (Span::new(11, 17), chest("{Air.|pneumothorax}")),
    ];
    let mut report = splice(chest("{Big heart.|cardiomegaly} {Clear.|normal} {AP.|other}"), edits);
    Ontology::chest().roll_up(&mut report);
    assert_eq!(report, chest("É: {Large heart.|cardiomegaly} {Air.|pneumothorax} {AP.|other}"));
}

#[test]
fn a_side_and_a_size_are_swapped_with_their_words() {
    let (report, mut sides) = (chest("{Small left effusion.|pleural_effusion @left @small}"), Vec::new());
    for seed in 0..20 {
        let swapped = swap::sides_and_sizes(report.clone(), &mut generator(seed, "test"));
        let segment = &swapped.segments()[0];
        assert_eq!(
            swapped.text.to_lowercase(),
            format!("{} {} effusion.", segment.size.unwrap(), segment.side.unwrap())
        );
        sides.extend(segment.side);
    }
    assert!(sides.contains(&Side::Left) && sides.contains(&Side::Right));
}

#[test]
fn drawn_reports_are_valid_and_follow_from_the_seed() {
    for ontology in [Ontology::chest(), Ontology::spanish()] {
        let augmenter = Augmenter::new(corpus::built_in(&ontology.name), ontology, &ALWAYS, !ontology.tags_entities());
        for seed in 0..2000 {
            let report = augmenter.draw(&mut generator(seed, "test"));
            assert_eq!(validate(&report, ontology), Ok(()), "{}", report.text);
            let mut texts = report.segments().iter().map(|s| &s.text).chain(report.entities().iter().map(|e| &e.text));
            assert!(texts.all(|text| text.trim() == text), "{}", report.text);
            assert_eq!(report, augmenter.draw(&mut generator(seed, "test")));
        }
    }
}
