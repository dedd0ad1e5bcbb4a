//! Sentences built from terms for the findings, so that every finding meets every way of stating, denying and hedging it.

use std::collections::BTreeMap;

use radlabel_core::{Ontology, Report, markup};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, IteratorRandom};
use serde::Deserialize;

use super::recombine::match_case;

/// `corpus/phrases.toml` explains the placeholders.
#[derive(Deserialize)]
pub struct Phrases {
    terms: BTreeMap<String, Vec<String>>,
    lists: Vec<String>,
    frames: Vec<String>,
    indications: Vec<String>,
    headings: Vec<String>,
    #[serde(skip)]
    ontology: Ontology,
}

fn any<'a>(options: &'a [String], rng: &mut ChaCha8Rng) -> &'a str {
    options.choose(rng).map_or("", String::as_str)
}

impl Phrases {
    /// `None` unless the ontology has all the chest findings and notes.
    pub fn chest(ontology: &Ontology) -> Option<Self> {
        let phrases: Self = toml::from_str(include_str!("../../corpus/phrases.toml")).expect("the phrases are valid");
        let fits = Ontology::chest().names().all(|name| ontology.names().any(|other| other == name));
        fits.then(|| Self { ontology: ontology.clone(), ..phrases })
    }

    /// Different findings in a random order, each with one of its terms.
    fn findings(&self, count: usize, rng: &mut ChaCha8Rng) -> Vec<(&str, &str)> {
        let mut chosen = self.terms.iter().sample(rng, count);
        rand::seq::SliceRandom::shuffle(&mut chosen[..], rng);
        chosen.into_iter().map(|(name, terms)| (name.as_str(), any(terms, rng))).collect()
    }

    fn fill(&self, frame: &str, rng: &mut ChaCha8Rng) -> String {
        let numbered = self.findings(3, rng).into_iter().zip(1..);
        numbered.fold(frame.to_owned(), |text, ((name, term), i)| {
            text.replace(&format!("${i}"), term).replace(&format!("#{i}"), name)
        })
    }

    fn negated_list(&self, rng: &mut ChaCha8Rng) -> String {
        let count = *[1, 2, 2, 3, 3, 4, 5, 7, 10, 13].choose(rng).unwrap_or(&1);
        let (names, terms): (Vec<_>, Vec<_>) = self.findings(count, rng).into_iter().unzip();
        let (between, last) =
            *[(", ", " or "), (", ", ", or "), (", ", " or "), (" ", " or "), (" or ", " or "), ("/", "/")]
                .choose(rng)
                .unwrap_or(&("", ""));
        let list = match terms.split_last() {
            Some((end, rest)) if !rest.is_empty() => format!("{}{last}{end}", rest.join(between)),
            _ => terms.concat(),
        };
        any(&self.lists, rng).replace('$', &list).replace('#', &names.join(" -"))
    }

    pub fn sentence(&self, rng: &mut ChaCha8Rng) -> Report {
        let marked =
            if rng.random_bool(0.25) { self.negated_list(rng) } else { self.fill(any(&self.frames, rng), rng) };
        match_case(markup::parse(&marked, &self.ontology).expect("every frame is valid markup"), true)
    }

    /// What may stand before a report's findings: an indication that names diseases, and a heading. `history` is any
    /// sentence, which the indication may run on into.
    pub fn preamble(&self, history: &str, rng: &mut ChaCha8Rng) -> String {
        let heading = any(&self.headings, rng);
        match rng.random_range(0..10) {
            0..2 => format!(
                "{}{}{heading}",
                self.fill(any(&self.indications, rng), rng),
                ["\n", "\n\n", " "][rng.random_range(0..3)]
            ),
            2 => format!("{}\n\n", self.fill(any(&self.indications, rng), rng)),
            3..5 => heading.to_owned(),
            5 => format!("{} {history}\nFINDINGS: ", self.fill(any(&self.indications, rng), rng)),
            _ => String::new(),
        }
    }
}

#[test]
fn every_frame_is_valid_markup_and_every_finding_has_terms() {
    let phrases = Phrases::chest(Ontology::chest()).unwrap();
    let rng = &mut crate::weights::generator(1, "test");
    for frame in phrases
        .frames
        .iter()
        .cloned()
        .chain(phrases.lists.iter().map(|list| list.replace('$', "$1").replace('#', "#1")))
    {
        assert!(markup::parse(&phrases.fill(&frame, rng), Ontology::chest()).is_ok(), "{frame}");
    }
    let mut names: Vec<_> = Ontology::chest().findings.iter().map(|term| &term.name).collect();
    names.sort();
    assert_eq!(Vec::from_iter(phrases.terms.keys()), names);
}
