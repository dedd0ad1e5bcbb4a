//! What a test set shares with a corpus, and the test set without it.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;

use super::wording::{key, sentences};
use crate::metrics::{Pair, by_segment};
use crate::{Offsets, Ontology, Report, Span};

/// The sentences and whole reports of a corpus.
pub struct Seen {
    sentences: HashSet<String>,
    reports: HashSet<String>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Overlap {
    /// In the test set, without headings and list numbers.
    pub sentences: usize,
    pub seen_sentences: usize,
    pub seen_share: f64,
}

impl fmt::Display for Overlap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { sentences, seen_sentences, seen_share } = self;
        write!(
            f,
            "{seen_sentences} of {sentences} test sentences ({:.1}%) also stand in the corpus.",
            100.0 * seen_share
        )
    }
}

/// Each sentence with its key. Headings and list numbers are none.
fn keyed(text: &str) -> impl Iterator<Item = (Span, String)> {
    let offsets = Offsets::new(text);
    sentences(text).into_iter().filter_map(move |span| {
        let sentence = offsets.slice(span);
        (sentence.contains(char::is_alphabetic) && !sentence.ends_with(':')).then(|| (span, key(sentence)))
    })
}

impl Seen {
    pub fn new<'a>(corpus: impl IntoIterator<Item = &'a Report>) -> Self {
        let mut seen = Self { sentences: HashSet::new(), reports: HashSet::new() };
        for report in corpus {
            seen.sentences.extend(keyed(&report.text).map(|(_, key)| key));
            seen.reports.insert(key(&report.text));
        }
        seen
    }

    pub fn overlap(&self, test: &[Report]) -> Overlap {
        let keys: Vec<_> = test.iter().flat_map(|report| keyed(&report.text)).map(|(_, key)| key).collect();
        let seen_sentences = keys.iter().filter(|&key| self.sentences.contains(key)).count();
        Overlap { sentences: keys.len(), seen_sentences, seen_share: seen_sentences as f64 / keys.len().max(1) as f64 }
    }

    /// The test reports that stand whole in the corpus.
    pub fn whole(&self, test: &[Report]) -> Vec<usize> {
        (0..test.len()).filter(|&i| self.reports.contains(&key(&test[i].text))).collect()
    }

    /// Both sides with the seen sentences cut out. The prediction was still made on the whole text.
    ///
    /// `None` where nothing labelled is left, or where the labels have no place in the text.
    pub fn unseen(&self, (reference, predicted): Pair, ontology: &Ontology) -> Option<(Report, Report)> {
        if !by_segment((reference, predicted)) && reference.entities.is_none() {
            return None;
        }
        let mut kept = vec![true; reference.text.chars().count()];
        for (span, _) in keyed(&reference.text).filter(|(_, key)| self.sentences.contains(key)) {
            kept[span.start..span.end].fill(false);
        }
        let sides = [reference, predicted].map(|report| cut(report, &kept, ontology));
        sides.iter().any(|side| !side.segments().is_empty() || !side.entities().is_empty()).then(|| sides.into())
    }
}

/// The report with only the kept code points, and only the segments and entities that still hold a letter or a digit.
fn cut(report: &Report, kept: &[bool], ontology: &Ontology) -> Report {
    let (mut text, mut moved) = (String::new(), vec![0]);
    for (c, &keep) in report.text.chars().zip(kept) {
        text.extend(keep.then_some(c));
        moved.push(moved[moved.len() - 1] + usize::from(keep));
    }
    let offsets = Offsets::new(&text);
    let shift = |start: &mut usize, end: &mut usize| {
        (*start, *end) = (moved[*start], moved[*end]);
        offsets.slice(Span::new(*start, *end)).contains(char::is_alphanumeric)
    };
    let mut rest = report.clone();
    rest.segments.iter_mut().for_each(|all| all.retain_mut(|one| shift(&mut one.start, &mut one.end)));
    rest.entities.iter_mut().for_each(|all| all.retain_mut(|one| shift(&mut one.start, &mut one.end)));
    rest.text = text;
    ontology.roll_up(&mut rest);
    rest
}
