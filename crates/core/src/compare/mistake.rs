//! Gathers the differences that come from one mistake, so that it is counted once.

use super::Kind;
use super::difference::Difference;
use super::kinship::is_sign_of;
use super::matching::PARTIES;
use crate::Status;

impl Difference<'_> {
    /// The party that alone has the finding.
    fn claimant(&self) -> Option<usize> {
        [Kind::FalseFinding, Kind::MissedFinding].iter().position(|&kind| Some(kind) == self.kind)
    }

    /// Whether this is a finding that one party only offers as a possibility.
    pub fn is_hedge(&self) -> bool {
        self.claimant().is_some_and(|party| self.says[party] == Some(Status::Uncertain.name()))
    }

    fn overlaps(&self, other: &Self, party: usize) -> bool {
        !self.segments[party].is_disjoint(&other.segments[party])
    }

    fn goes_with(&self, other: &Self) -> bool {
        let is_same_kind = self.kind == other.kind;
        match self.claimant() {
            Some(party) => {
                // "Atelectasis or pneumonia" is one statement, whether it is left out or settled for one of the two.
                let is_alternative = is_same_kind && (other.is_hedge() || is_sign_of(other.finding, self.finding));
                let is_one_statement = self.is_hedge() && (is_alternative || other.kind == Some(Kind::WrongCertainty));
                (is_same_kind && self.family == other.family || is_one_statement) && self.overlaps(other, party)
            }
            None => {
                let is_one_word = self.kind.is_some() || self.family == other.family;
                is_same_kind && is_one_word && PARTIES.into_iter().any(|party| self.overlaps(other, party))
            }
        }
    }
}

/// Groups whose members are joined by a chain of differences that go together. None is empty.
pub fn gather(differences: Vec<Difference<'_>>) -> Vec<Vec<Difference<'_>>> {
    let mut groups: Vec<Vec<Difference>> = Vec::new();
    for one in differences {
        let joins =
            |group: &mut Vec<Difference>| group.iter().any(|other| one.goes_with(other) || other.goes_with(&one));
        let mut group: Vec<_> = groups.extract_if(.., joins).flatten().collect();
        group.push(one);
        groups.push(group);
    }
    groups
}
