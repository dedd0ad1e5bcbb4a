//! Links the observations of two reports. Both are treated alike, so swapping them only swaps the result.

use std::collections::BTreeSet;

use super::kinship::{are_alike, family};
use super::observation::{Mention, Observation, observe};
use crate::{Report, Side};

/// The draft is 0, and the final report 1.
pub const PARTIES: [usize; 2] = [0, 1];

pub struct Matching<'a> {
    pub reports: [&'a Report; 2],
    observations: [Vec<Observation<'a>>; 2],
    /// Each holds an index into the observations of either report.
    links: BTreeSet<[usize; 2]>,
}

fn are_kin(a: &Observation, b: &Observation) -> bool {
    a.family == b.family || a.best_names().any(|a| b.best_names().any(|b| are_alike(a, b)))
}

impl<'a> Matching<'a> {
    pub fn new(reports: [&'a Report; 2]) -> Self {
        let mut matching = Self { reports, observations: reports.map(observe), links: BTreeSet::new() };
        matching.link(|a, b, _| a.shares_place(b) && a.family == b.family);
        // "Opacity" answers each reading in "opacity, atelectasis or pneumonia", though it has a partner already.
        let answers = |bare: &Observation, read: &Observation| bare.names().all(|sign| read.reads(sign));
        matching.link(|a, b, [a_is_free, b_is_free]| {
            let is_wanted = a_is_free && (b_is_free || answers(b, a)) || b_is_free && answers(a, b);
            is_wanted && a.shares_place(b) && are_kin(a, b)
        });
        // What is still alone, and has kin that is alone on the other side, is on the wrong side.
        matching.link(|a, b, are_free| are_free == [true; 2] && are_kin(a, b));
        matching
    }

    /// Adds all links that pass a test at once, so that their order does not matter.
    fn link(&mut self, test: impl Fn(&Observation, &Observation, [bool; 2]) -> bool) {
        let [drafts, finals] = &self.observations;
        let all = (0..drafts.len()).flat_map(|a| (0..finals.len()).map(move |b| [a, b]));
        let passes = |&[a, b]: &[usize; 2]| test(&drafts[a], &finals[b], [self.is_free(0, a), self.is_free(1, b)]);
        let passed: Vec<_> = all.filter(passes).collect();
        self.links.extend(passed);
    }

    fn is_free(&self, party: usize, index: usize) -> bool {
        self.links.iter().all(|link| link[party] != index)
    }

    pub fn links(&self) -> impl Iterator<Item = [&Observation<'a>; 2]> {
        self.links.iter().map(|link| PARTIES.map(|party| &self.observations[party][link[party]]))
    }

    fn linked(&self, party: usize) -> impl Iterator<Item = &Observation<'a>> {
        self.links().map(move |link| link[party])
    }

    fn free(&self, party: usize) -> impl Iterator<Item = &Observation<'a>> {
        let all = self.observations[party].iter().enumerate();
        all.filter(move |&(index, _)| self.is_free(party, index)).map(|(_, observation)| observation)
    }

    /// Where this report speaks of a family, on any side.
    pub fn segments_of(&self, party: usize, family: &str) -> impl Iterator<Item = usize> {
        let kin = self.observations[party].iter().filter(move |one| one.family == family);
        kin.flat_map(|one| one.segments.iter().copied())
    }

    /// What only this report claims.
    pub fn unanswered(&self, party: usize) -> impl Iterator<Item = &Observation<'a>> {
        self.free(party).filter(move |one| !self.only_describes(party, one) && !self.borrows_side(party, one))
    }

    /// Whether it is a sign of something else, which is then either agreed or the one discrepancy.
    fn only_describes(&self, party: usize, sign: &Observation) -> bool {
        let is_absorbed =
            |other: &Observation| other.shares_place(sign) && sign.names().all(|n| other.signs.contains(n));
        let is_cause = |other: &&Observation| other.shares_place(sign) && sign.describes(other);
        self.observations.iter().flatten().any(is_absorbed)
            || self.linked(party).filter(is_cause).any(|cause| !cause.segments.is_disjoint(&sign.segments))
            || self.free(1 - party).any(|other| is_cause(&other))
    }

    /// Whether it is on this side only by a "bilateral" that is true of another finding in its segment, as in
    /// "bibasal atelectasis and right effusion".
    fn borrows_side(&self, party: usize, one: &Observation) -> bool {
        let is_agreed_here = |name: &str| self.linked(party).any(|o| o.family == family(name) && o.side == one.side);
        let is_borrowed = |mention: &Mention| match mention.segment.side {
            Some(side) => side == Side::Bilateral && mention.neighbours().any(is_agreed_here),
            None => true,
        };
        self.linked(party).any(|twin| twin.family == one.family) && one.mentions.iter().all(is_borrowed)
    }
}
