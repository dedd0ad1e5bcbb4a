//! SpRadIE's measure for entities: a greedy match within each type, worth its Jaccard index over characters.

use std::collections::BTreeMap;

use super::tally::ratio;
use crate::{Entity, Report};

/// An entity of either side, with its partner if it has one.
pub struct EntityMatch<'a> {
    pub kind: &'a str,
    pub reference: Option<&'a Entity>,
    pub predicted: Option<&'a Entity>,
}

impl EntityMatch<'_> {
    pub fn jaccard(&self) -> f64 {
        self.reference.zip(self.predicted).map_or(0.0, |(a, b)| jaccard(a, b))
    }

    pub fn is_exact(&self) -> bool {
        self.reference.map(Entity::span) == self.predicted.map(Entity::span)
    }
}

fn jaccard(a: &Entity, b: &Entity) -> f64 {
    let shared = a.span().overlap(b.span());
    ratio(shared as f64, (a.span().len() + b.span().len() - shared) as f64)
}

/// Each predicted entity in turn takes the free reference entity of its type that it overlaps best.
pub fn entity_matches<'a>(reference: &'a Report, predicted: &'a Report) -> Vec<EntityMatch<'a>> {
    let key = |entity: &'a Entity| (entity.kind.as_str(), entity.end, entity.start);
    let mut free: BTreeMap<_, _> = reference.entities().iter().map(|entity| (key(entity), entity)).collect();
    let mut matches = Vec::new();
    for entity in predicted.entities() {
        let kind = entity.kind.as_str();
        // Entities of one type do not overlap, so those that touch this one stand together.
        let later = free.range((kind, entity.start + 1, 0)..).map(|(_, &other)| other);
        let touching = later.take_while(|other| other.kind == kind && other.start < entity.end);
        let best =
            touching.reduce(|best, next| if jaccard(entity, next) > jaccard(entity, best) { next } else { best });
        let reference = best.and_then(|best| free.remove(&key(best)));
        matches.push(EntityMatch { kind, reference, predicted: Some(entity) });
    }
    matches.extend(free.into_iter().map(|((kind, ..), one)| EntityMatch {
        kind,
        reference: Some(one),
        predicted: None,
    }));
    matches
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EntityTally {
    pub reference: usize,
    pub predicted: usize,
    exact: usize,
    /// The sum of the matches' Jaccard indices.
    overlap: f64,
}

impl EntityTally {
    pub fn of(found: &EntityMatch) -> Self {
        let (reference, predicted) = (found.reference.iter().len(), found.predicted.iter().len());
        Self { reference, predicted, exact: found.is_exact().into(), overlap: found.jaccard() }
    }

    pub fn add(&mut self, other: Self, times: usize) {
        self.reference += other.reference * times;
        self.predicted += other.predicted * times;
        self.exact += other.exact * times;
        self.overlap += other.overlap * times as f64;
    }

    /// Precision, recall and F1, where a match is worth its overlap.
    pub fn lenient(self) -> [f64; 3] {
        self.scores(self.overlap)
    }

    /// Precision, recall and F1, where only the same span counts.
    pub fn exact(self) -> [f64; 3] {
        self.scores(self.exact as f64)
    }

    fn scores(self, worth: f64) -> [f64; 3] {
        let (reference, predicted) = (self.reference as f64, self.predicted as f64);
        [ratio(worth, predicted), ratio(worth, reference), ratio(2.0 * worth, reference + predicted)]
    }
}
