//! Tags the phrases that were entities in a training set.

use std::collections::{BTreeMap, HashSet};

use radlabel_core::{Entity, Report};

use crate::entity;
use crate::phrases::{Phrases, span_of, tokens};

/// The phrases of each type. Each type is looked for by itself, so entities can nest. Each phrase has a number.
#[derive(Default)]
pub struct Dictionary(BTreeMap<String, Phrases<usize>>);

impl Dictionary {
    /// Every entity of the training set, as in the paper.
    pub fn of_all(training: &[Report]) -> Self {
        let mut types: BTreeMap<_, Phrases<_>> = BTreeMap::new();
        for (number, entity) in training.iter().flat_map(Report::entities).enumerate() {
            types.entry(entity.kind.clone()).or_default().entry(&tokens(&entity.text)).get_or_insert(number);
        }
        Self(types)
    }

    /// Only the phrases that are right at least half of the times that they are found in the training set. Without
    /// this, one "O" for oxygen would make an abbreviation of every "o".
    pub fn new(training: &[Report]) -> Self {
        let mut dictionary = Self::of_all(training);
        let mut right_less_wrong = vec![0_i64; training.iter().flat_map(Report::entities).count()];
        for report in training {
            let expected: HashSet<_> = report.entities().iter().map(|one| (one.span(), one.kind.as_str())).collect();
            for (found, number) in dictionary.find(&report.text) {
                right_less_wrong[number] += if expected.contains(&(found.span(), &found.kind)) { 1 } else { -1 };
            }
        }
        dictionary.0.values_mut().for_each(|phrases| phrases.retain(|&number| right_less_wrong[number] >= 0));
        dictionary
    }

    /// How many phrases it has, over all types.
    pub fn size(&self) -> usize {
        self.0.values().flat_map(Phrases::values).count()
    }

    pub fn annotate(&self, text: &str) -> Vec<Entity> {
        self.find(text).into_iter().map(|(found, _)| found).collect()
    }

    fn find(&self, text: &str) -> Vec<(Entity, usize)> {
        let (tokens, mut found) = (tokens(text), Vec::new());
        for (kind, phrases) in &self.0 {
            found.extend(
                phrases.cut(&tokens).filter_map(|(run, number)| Some((entity(span_of(&tokens[run]), kind), *number?))),
            );
        }
        found
    }
}
