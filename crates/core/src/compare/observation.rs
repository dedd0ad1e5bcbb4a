//! What one report claims: each finding once on each side, however often and under whatever names it is stated.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::kinship::{family, is_diffuse, is_sign, is_sign_of, is_unpaired, rank};
use crate::sections::Sections;
use crate::{Report, Segment, Side, Status};

/// A finding that one segment gives as present or uncertain.
#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub name: &'a str,
    pub status: Status,
    pub index: usize,
    pub segment: &'a Segment,
}

impl Mention<'_> {
    /// The other findings that the segment's attributes may be meant for.
    pub fn neighbours(&self) -> impl Iterator<Item = &str> {
        let others = self.segment.findings.iter().filter(|other| other.status.is_positive() && other.name != self.name);
        others.map(|other| other.name.as_str())
    }
}

#[derive(Default)]
pub struct Observation<'a> {
    pub family: &'a str,
    /// Left or right, and never bilateral: that is two observations.
    pub side: Option<Side>,
    /// At least one.
    pub mentions: Vec<Mention<'a>>,
    /// The strongest status under each of its names.
    pub statuses: BTreeMap<&'a str, Status>,
    /// The signs that it accounts for, which claim nothing of their own.
    pub signs: BTreeSet<&'a str>,
    /// The segments of its mentions and signs.
    pub segments: BTreeSet<usize>,
}

impl<'a> Observation<'a> {
    pub fn names(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.statuses.keys().copied()
    }

    /// An opacity that is also called pneumonia is no longer a mere opacity.
    pub fn best_names(&self) -> impl Iterator<Item = &'a str> {
        let is_named = !self.names().all(is_sign);
        self.names().filter(move |name| !(is_named && is_sign(name)))
    }

    /// Its firmest name, with that status.
    pub fn lead(&self) -> (&'a str, Status) {
        let lead = self.statuses.iter().max_by_key(|&(name, status)| (status, Reverse(rank(name))));
        lead.map(|(&name, &status)| (name, status)).expect("an observation has a mention")
    }

    /// A finding with no side may be on either.
    pub fn shares_place(&self, other: &Self) -> bool {
        may_coincide(self.side, other.side)
    }

    /// Whether it only describes what the other names.
    pub fn describes(&self, other: &Self) -> bool {
        self.names().all(|sign| other.names().any(|name| is_sign_of(sign, name)))
    }

    /// Whether it is given as the reading of this sign, surely or not.
    pub fn reads(&self, sign: &str) -> bool {
        let is_beside = |mention: &Mention| is_sign_of(sign, mention.name) && mention.neighbours().any(|n| n == sign);
        self.signs.contains(sign) || self.mentions.iter().any(is_beside)
    }
}

fn may_coincide(a: Option<Side>, b: Option<Side>) -> bool {
    !matches!((a, b), (Some(Side::Left), Some(Side::Right)) | (Some(Side::Right), Some(Side::Left)))
}

pub fn observe(report: &Report) -> Vec<Observation<'_>> {
    let mut mentions = Vec::new();
    for (index, segment) in report.segments().iter().enumerate() {
        let positive = segment.findings.iter().filter(|finding| finding.status.is_positive());
        mentions.extend(positive.map(|found| Mention { name: &found.name, status: found.status, index, segment }));
    }
    let conclusions = conclusions(report, &mentions);
    let mut families: BTreeMap<&str, [Vec<Mention>; 2]> = BTreeMap::new();
    for &mention in &mentions {
        let cause = cause(mention, &conclusions);
        families.entry(family(cause.unwrap_or(mention.name))).or_default()[usize::from(cause.is_some())].push(mention);
    }
    let mut observations = Vec::new();
    for (family, [own, signs]) in families {
        // A sign's cause may itself be a sign of something else, as a cavitating mass is of a cavity.
        if own.is_empty() {
            continue;
        }
        for side in sides(family, &own, &signs) {
            let is_here = |mention: &&Mention| may_coincide(side, mention.segment.side);
            let mut observation = Observation { family, side, ..Observation::default() };
            for &mention in own.iter().filter(is_here) {
                let status = observation.statuses.entry(mention.name).or_insert(mention.status);
                *status = mention.status.max(*status);
                observation.segments.insert(mention.index);
                observation.mentions.push(mention);
            }
            for sign in signs.iter().filter(is_here) {
                observation.signs.insert(sign.name);
                observation.segments.insert(sign.index);
            }
            observations.push(observation);
        }
    }
    observations
}

/// The sides on which a family is stated or, failing that, its signs are.
fn sides(family: &str, own: &[Mention], signs: &[Mention]) -> Vec<Option<Side>> {
    let stated = |mentions: &[Mention]| {
        let is_stated = |side| mentions.iter().any(|m| m.segment.side.is_some() && may_coincide(side, m.segment.side));
        Vec::from_iter([Some(Side::Left), Some(Side::Right)].into_iter().filter(|&side| is_stated(side)))
    };
    let sides = [stated(own), stated(signs)].into_iter().find(|sides| !sides.is_empty() && !is_unpaired(family));
    sides.unwrap_or_else(|| vec![None])
}

/// A present finding that accounts for signs in other segments.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Conclusion<'a> {
    name: &'a str,
    side: Option<Side>,
    /// Where the impression starts, if only the impression names it.
    impression: Option<usize>,
}

fn conclusions<'a>(report: &Report, mentions: &[Mention<'a>]) -> BTreeSet<Conclusion<'a>> {
    static IMPRESSION: LazyLock<Sections> =
        LazyLock::new(|| Sections::new(&["impression", "conclusion", "opinion", "summary"].map(String::from), true));
    if !mentions.iter().any(|mention| is_sign(mention.name)) {
        return BTreeSet::new();
    }
    let start = IMPRESSION.find(&report.text).first().map_or(usize::MAX, |section| section.start);
    let described: BTreeSet<_> = mentions.iter().filter(|m| m.segment.start < start).map(|m| m.name).collect();
    let present = mentions.iter().filter(|mention| mention.status == Status::Present);
    let conclusions = present.map(|&Mention { name, segment, .. }| Conclusion {
        name,
        side: segment.side,
        impression: (!described.contains(name)).then_some(start),
    });
    conclusions.collect()
}

/// The finding of another family of which this mention is only a sign.
fn cause<'a>(sign: Mention<'a>, conclusions: &BTreeSet<Conclusion<'a>>) -> Option<&'a str> {
    let is_one_sided = matches!(sign.segment.side, Some(Side::Left | Side::Right));
    let reaches = |conclusion: &&Conclusion| {
        let is_concluded = conclusion.impression.is_some_and(|start| sign.segment.start < start);
        may_coincide(conclusion.side, sign.segment.side)
            && (is_concluded || is_diffuse(conclusion.name) && !is_one_sided)
    };
    let beside = sign.segment.findings.iter().filter(|other| other.status == Status::Present);
    let candidates = beside.map(|other| other.name.as_str()).chain(conclusions.iter().filter(reaches).map(|c| c.name));
    // Of a chain such as opacity, mass and cavity, the last link accounts for all.
    let causes = candidates.filter(|name| is_sign_of(sign.name, name));
    causes.min_by_key(|name| is_sign(name)).filter(|name| family(name) != family(sign.name))
}
