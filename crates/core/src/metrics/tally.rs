//! Counts of right and wrong answers, and the ratios that follow from them.

use std::collections::{BTreeMap, BTreeSet};

/// A macro average leaves out a label that the reference has fewer times than this: one answer would decide its score.
pub const MIN_SUPPORT: usize = 3;

/// A ratio that is 0 where there is nothing to divide by.
pub(super) fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

/// True positives, false positives and false negatives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub right: usize,
    pub extra: usize,
    pub missed: usize,
}

impl Tally {
    pub fn of<T: Ord>(reference: &BTreeSet<T>, predicted: &BTreeSet<T>) -> Self {
        let right = reference.intersection(predicted).count();
        Self { right, extra: predicted.len() - right, missed: reference.len() - right }
    }

    pub fn add(&mut self, other: Self, times: usize) {
        self.right += other.right * times;
        self.extra += other.extra * times;
        self.missed += other.missed * times;
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// How often the reference has it.
    pub fn support(self) -> usize {
        self.right + self.missed
    }

    pub fn precision(self) -> f64 {
        ratio(self.right as f64, (self.right + self.extra) as f64)
    }

    pub fn recall(self) -> f64 {
        ratio(self.right as f64, self.support() as f64)
    }

    pub fn f1(self) -> f64 {
        ratio(2.0 * self.right as f64, (2 * self.right + self.extra + self.missed) as f64)
    }

    /// Matthews's correlation coefficient over this many cases.
    pub fn mcc(self, cases: usize) -> f64 {
        self.beyond_chance(cases, |[said, denied, has, lacks]| (said * denied * has * lacks).sqrt())
    }

    /// Cohen's kappa over this many cases.
    pub fn kappa(self, cases: usize) -> f64 {
        self.beyond_chance(cases, |[said, denied, has, lacks]| (said * lacks + has * denied) / 2.0)
    }

    /// The determinant of the two-by-two table, over a function of its margins.
    fn beyond_chance(self, cases: usize, scale: fn([f64; 4]) -> f64) -> f64 {
        // Both are 0/0 for a label that every case rightly has, which must not count as a failure.
        if self.right > 0 && self.extra + self.missed == 0 {
            return 1.0;
        }
        let [tp, fp, fn_] = [self.right, self.extra, self.missed].map(|count| count as f64);
        let tn = cases as f64 - tp - fp - fn_;
        ratio(tp * tn - fp * fn_, scale([tp + fp, tn + fn_, tp + fn_, tn + fp]))
    }
}

/// A tally for each label, over cases that can each have several labels.
#[derive(Clone, Debug, Default)]
pub struct Tallies<'a> {
    pub cases: usize,
    pub labels: BTreeMap<&'a str, Tally>,
}

impl<'a> Tallies<'a> {
    pub fn count(&mut self, reference: &BTreeSet<&'a str>, predicted: &BTreeSet<&'a str>) {
        self.cases += 1;
        for &label in reference.union(predicted) {
            let tally = self.labels.entry(label).or_default();
            match (reference.contains(label), predicted.contains(label)) {
                (true, true) => tally.right += 1,
                (true, false) => tally.missed += 1,
                (false, _) => tally.extra += 1,
            }
        }
    }

    pub fn add(&mut self, other: &Self, times: usize) {
        self.cases += other.cases * times;
        for (label, &tally) in &other.labels {
            self.labels.entry(label).or_default().add(tally, times);
        }
    }

    pub fn micro(&self) -> Tally {
        let mut sum = Tally::default();
        self.labels.values().for_each(|&tally| sum.add(tally, 1));
        sum
    }

    /// The mean over the labels with enough support. In a set so small that none has, over all in the reference.
    pub fn macro_mean(&self, score: impl Fn(Tally) -> f64) -> f64 {
        let enough = self.labels.values().any(|tally| tally.support() >= MIN_SUPPORT);
        let judged = self.labels.values().filter(|tally| tally.support() >= if enough { MIN_SUPPORT } else { 1 });
        ratio(judged.clone().map(|&tally| score(tally)).sum(), judged.count() as f64)
    }
}
