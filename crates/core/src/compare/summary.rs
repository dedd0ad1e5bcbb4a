//! Sums many comparisons up, and lays them out as rows of a table.

use std::collections::{BTreeMap, BTreeSet};

use super::{Comparison, Discrepancy, Kind, Statement};

/// Of all pairs, of those with one value in a column, or of those in which one finding comes up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    /// Those that were compared.
    pub pairs: usize,
    pub not_compared: usize,
    pub with_discrepancy: usize,
    pub with_major: usize,
    /// Discrepancies, in the order of [`Kind::ALL`].
    pub kinds: [usize; Kind::ALL.len()],
}

impl Counts {
    fn add<'a>(&mut self, discrepancies: impl Iterator<Item = &'a Discrepancy> + Clone) {
        self.pairs += 1;
        self.with_discrepancy += usize::from(discrepancies.clone().next().is_some());
        self.with_major += usize::from(discrepancies.clone().any(|one| one.major));
        discrepancies.for_each(|one| self.kinds[one.kind as usize] += 1);
    }

    pub fn discrepancies(&self) -> usize {
        self.kinds.iter().sum()
    }

    /// Each count with its name in files.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, usize)> + use<> {
        let pairs = [
            ("pairs", self.pairs),
            ("not_compared", self.not_compared),
            ("with_discrepancy", self.with_discrepancy),
            ("with_major", self.with_major),
        ];
        pairs.into_iter().chain(Kind::ALL.iter().map(|kind| kind.name()).zip(self.kinds))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    pub all: Counts,
    findings: BTreeMap<String, Counts>,
    /// By column, and then by value.
    pub groups: BTreeMap<String, BTreeMap<String, Counts>>,
}

impl Summary {
    /// Counts a pair, also under its value in each of some columns.
    pub fn add<'a>(&mut self, comparison: &Comparison, groups: impl IntoIterator<Item = (&'a str, &'a str)>) {
        let count = |counts: &mut Counts| match comparison.not_compared {
            Some(_) => counts.not_compared += 1,
            None => counts.add(comparison.discrepancies.iter()),
        };
        count(&mut self.all);
        for (column, value) in groups {
            count(self.groups.entry(column.to_owned()).or_default().entry(value.trim().to_owned()).or_default());
        }
        let points = comparison.discrepancies.iter().map(|one| &one.point).chain(&comparison.agreements);
        for finding in BTreeSet::from_iter(points.map(|point| &point.finding)) {
            let own = comparison.discrepancies.iter().filter(|one| one.point.finding == *finding);
            self.findings.entry(finding.clone()).or_default().add(own);
        }
    }

    /// The findings with the most discrepancies first.
    pub fn findings(&self) -> Vec<(&str, &Counts)> {
        let mut findings: Vec<_> = self.findings.iter().map(|(name, counts)| (name.as_str(), counts)).collect();
        findings.sort_by_key(|(_, counts)| std::cmp::Reverse(counts.discrepancies()));
        findings
    }

    /// Each line with what it is grouped by, and its value there.
    pub fn lines(&self) -> impl Iterator<Item = (&str, &str, &Counts)> {
        let findings = self.findings().into_iter().map(|(name, counts)| ("finding", name, counts));
        let groups = self.groups.iter().flat_map(|(column, values)| {
            values.iter().map(move |(value, counts)| (column.as_str(), value.as_str(), counts))
        });
        [("all", "", &self.all)].into_iter().chain(findings).chain(groups)
    }

    pub fn header() -> Vec<String> {
        ["by", "value"].into_iter().chain(Counts::default().named().map(|(name, _)| name)).map(str::to_owned).collect()
    }

    pub fn rows(&self) -> impl Iterator<Item = Vec<String>> {
        self.lines().map(|(by, value, counts)| {
            [by, value].map(str::to_owned).into_iter().chain(counts.named().map(|(_, n)| n.to_string())).collect()
        })
    }
}

impl Statement {
    /// Its segments on one line.
    pub fn quote(&self) -> String {
        let one_line = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
        Vec::from_iter(self.segments.iter().map(|segment| one_line(&segment.text))).join(" … ")
    }
}

impl Comparison {
    pub fn header() -> Vec<String> {
        ["id", "kind", "finding", "side", "major", "sentence", "draft", "final", "not_compared"]
            .map(str::to_owned)
            .into()
    }

    /// A row for each discrepancy. A pair that has none still gets a row.
    pub fn rows(&self, id: &str) -> Vec<[String; 9]> {
        if self.discrepancies.is_empty() {
            return vec![
                [id, "", "", "", "", "", "", "", self.not_compared.as_deref().unwrap_or("")].map(str::to_owned),
            ];
        }
        let row = |Discrepancy { kind, major, sentence, point }: &Discrepancy| {
            let (side, major) = (point.side.map_or("", |side| side.name()), major.to_string());
            let (draft, reference) = (point.draft.quote(), point.reference.quote());
            [id, kind.name(), &point.finding, side, &major, sentence, &draft, &reference, ""].map(str::to_owned)
        };
        self.discrepancies.iter().map(row).collect()
    }
}
