//! Finds every way in which linked or lone observations differ. One mistake may still stand here several times.

use std::collections::{BTreeMap, BTreeSet};

use super::Kind;
use super::kinship::{is_sign, is_unpaired, rank};
use super::matching::{Matching, PARTIES};
use super::observation::{Mention, Observation};
use crate::{Attribute, Change, Report, Side, Size, Status};

pub struct Difference<'a> {
    /// `None` where the two agree.
    pub kind: Option<Kind>,
    pub finding: &'a str,
    pub family: &'a str,
    pub side: Option<Side>,
    /// What each report says on the point: a status, or the value of an attribute.
    pub says: [Option<&'static str>; 2],
    pub segments: [BTreeSet<usize>; 2],
}

type Link<'m, 'a> = [&'m Observation<'a>; 2];

pub fn differences<'a>(matching: &Matching<'a>) -> Vec<Difference<'a>> {
    let mut all = Vec::new();
    for party in PARTIES {
        all.extend(matching.unanswered(party).map(|one| lone(matching, party, one, one.lead().0)));
    }
    let attributes: Vec<_> = Attribute::ALL.iter().map(|&attribute| Stated::new(attribute, matching)).collect();
    for link in matching.links() {
        if !link[0].shares_place(link[1]) {
            let says = link.map(|one| one.side.map(Side::name));
            all.push(Difference { kind: Some(Kind::WrongSide), side: None, says, ..agreement(link) });
            continue;
        }
        let mut found: Vec<_> = attributes.iter().filter_map(|stated| stated.conflict(link)).collect();
        found.extend(certainty(link));
        found.extend(denials(matching, link));
        if let Some(side) = found.iter().position(|one| one.kind == Some(Kind::WrongSide)) {
            found = vec![found.swap_remove(side)];
        }
        all.extend(if found.is_empty() { vec![agreement(link)] } else { found });
    }
    all
}

/// The names that both use, best first.
fn shared_names<'a>([draft, reference]: Link<'_, 'a>) -> Vec<&'a str> {
    let mut names: Vec<_> = draft.names().filter(|name| reference.statuses.contains_key(name)).collect();
    names.sort_by_key(|name| rank(name));
    names
}

fn agreement<'a>(link: Link<'_, 'a>) -> Difference<'a> {
    let leads = link.map(|one| (is_sign(one.lead().0), rank(one.lead().0), one.lead().0, one.family));
    let (.., lead, family) = leads[0].min(leads[1]);
    Difference {
        kind: None,
        finding: shared_names(link).first().unwrap_or(&lead),
        family,
        side: link[0].side.or(link[1].side),
        says: link.map(|one| Some(one.lead().1.name())),
        segments: link.map(|one| one.segments.clone()),
    }
}

fn negations(report: &Report, name: &str) -> BTreeSet<usize> {
    let negates = |&index: &usize| {
        report.segments()[index].findings.iter().any(|found| found.name == name && found.status == Status::Absent)
    };
    (0..report.segments().len()).filter(negates).collect()
}

/// A finding that only one party has, with what the other says instead: a denial, or the other side alone.
fn lone<'a>(matching: &Matching, party: usize, one: &Observation<'a>, finding: &'a str) -> Difference<'a> {
    let denial: BTreeSet<_> = one.names().flat_map(|name| negations(matching.reports[1 - party], name)).collect();
    let mut says = [Some(one.statuses[finding].name()), (!denial.is_empty()).then_some(Status::Absent.name())];
    let instead = denial.into_iter().chain(matching.segments_of(1 - party, one.family));
    let mut segments = [one.segments.clone(), instead.collect()];
    says.rotate_left(party);
    segments.rotate_left(party);
    let kind = Some([Kind::FalseFinding, Kind::MissedFinding][party]);
    Difference { kind, finding, family: one.family, side: one.side, says, segments }
}

/// Kin answers a finding only while the finding is not denied by name, as in "opacity, but no pneumonia".
fn denials<'a>(matching: &Matching, link: Link<'_, 'a>) -> impl Iterator<Item = Difference<'a>> {
    PARTIES.into_iter().filter_map(move |party| {
        let is_denied =
            |name: &&str| !is_sign(name) && matching.reports[1 - party].status(name) == Some(Status::Absent);
        let name = link[party].names().filter(is_denied).min_by_key(|name| rank(name))?;
        Some(lone(matching, party, link[party], name))
    })
}

fn certainty<'a>(link: Link<'_, 'a>) -> Option<Difference<'a>> {
    let shared = shared_names(link);
    let (finding, statuses) = if shared.is_empty() {
        // To be sure of an opacity is not to be sure of what it is.
        let statuses = link.map(|one| one.lead().1);
        let is_mere_sign = |party: usize| statuses[party] == Status::Present && link[party].describes(link[1 - party]);
        let is_hedged = |one: &Observation| one.statuses.values().any(|&status| status == Status::Uncertain);
        if PARTIES.into_iter().any(is_mere_sign) || link.into_iter().all(is_hedged) {
            return None;
        }
        (agreement(link).finding, statuses)
    } else {
        shared.into_iter().map(|name| (name, link.map(|one| one.statuses[name]))).find(|(_, [a, b])| a != b)?
    };
    let says = statuses.map(|status| Some(status.name()));
    (says[0] != says[1]).then(|| Difference { kind: Some(Kind::WrongCertainty), finding, says, ..agreement(link) })
}

/// One attribute in both reports.
struct Stated<'a> {
    attribute: Attribute,
    /// For each party and segment, the families for which the other party gives the segment's value too.
    upheld: [BTreeMap<usize, BTreeSet<&'a str>>; 2],
}

impl<'a> Stated<'a> {
    fn new(attribute: Attribute, matching: &Matching<'a>) -> Self {
        let mut stated = Self { attribute, upheld: Default::default() };
        for (link, party) in matching.links().flat_map(|link| PARTIES.map(|party| (link, party))) {
            let theirs = stated.values(&link[1 - party].mentions);
            for mention in &link[party].mentions {
                if stated.value(mention).is_some_and(|value| theirs.contains(&value)) {
                    stated.upheld[party].entry(mention.index).or_default().insert(link[party].family);
                }
            }
        }
        stated
    }

    fn value(&self, mention: &Mention) -> Option<usize> {
        // The sides of paired findings were settled by the matching. In "the left effusion shifts the mediastinum", the
        // side is the effusion's.
        let has_own_side = is_unpaired(mention.name)
            && mention.neighbours().all(is_unpaired)
            && mention.segment.side != Some(Side::Bilateral);
        mention.segment.attribute(self.attribute).filter(|_| self.attribute != Attribute::Side || has_own_side)
    }

    fn values(&self, mentions: &[Mention]) -> BTreeSet<usize> {
        mentions.iter().filter_map(|mention| self.value(mention)).collect()
    }

    /// Whether the segment's value may be meant for another of its findings, or for the other side. "Large" or "worse"
    /// may be said of bilateral effusions when it is true of one, but "small" or "unchanged" only when true of both.
    fn is_meant_for_another(&self, party: usize, family: &str, mention: &Mention) -> bool {
        let is_of_both = match self.attribute {
            Attribute::Side => true,
            Attribute::Size => mention.segment.size == Some(Size::Small),
            Attribute::Change => mention.segment.change == Some(Change::Same),
        };
        let mut families = self.upheld[party].get(&mention.index).into_iter().flatten();
        families.any(|&other| other != family || !is_of_both)
    }

    /// A report that gives several values, as in its findings and its impression, agrees with any of them.
    fn conflict(&self, link: Link<'_, 'a>) -> Option<Difference<'a>> {
        let stating = |name: Option<&str>| {
            let states = |m: &&Mention| self.value(m).is_some() && name.is_none_or(|name| name == m.name);
            let both = link.map(|one| Vec::from_iter(one.mentions.iter().filter(states).copied()));
            both.iter().all(|mentions| !mentions.is_empty()).then_some(both)
        };
        let mut points: Vec<_> = shared_names(link).into_iter().filter_map(|n| Some((n, stating(Some(n))?))).collect();
        if points.is_empty() {
            points.push((agreement(link).finding, stating(None)?));
        }
        let (finding, mentions) = points.into_iter().find(|(_, mentions)| {
            let is_excused = |p: usize| mentions[p].iter().any(|m| self.is_meant_for_another(p, link[p].family, m));
            self.values(&mentions[0]).is_disjoint(&self.values(&mentions[1])) && !PARTIES.into_iter().any(is_excused)
        })?;
        let kind = Some(match self.attribute {
            Attribute::Side => Kind::WrongSide,
            Attribute::Size => Kind::WrongSize,
            Attribute::Change => Kind::WrongChange,
        });
        let says = mentions.each_ref().map(|all| self.values(all).last().map(|&i| self.attribute.value_name(i)));
        let segments = mentions.map(|all| all.iter().map(|mention| mention.index).collect());
        Some(Difference { kind, finding, says, segments, ..agreement(link) })
    }
}
