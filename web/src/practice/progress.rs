//! The record of a learner's attempts, and which case should come next. It holds no report text.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::cases::Case;
use super::marking::Marks;
use crate::stored::Stored;

/// A case rests for this many attempts before it can come back.
const REST: usize = 3;
/// Below this, a finding is weak. It takes two right answers in a row to make up for a wrong one.
pub const SOUND: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Exercise {
    Report,
    Label,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// In UTC, as ISO 8601. It also tells attempts apart.
    pub at: String,
    pub case: String,
    pub exercise: Exercise,
    pub marks: Marks,
    /// Whether the learner corrected the model's reading of their report.
    pub overruled: bool,
}

impl Attempt {
    pub fn is_right(&self) -> bool {
        self.marks.values().all(|&is_right| is_right)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// The oldest first.
    pub attempts: Vec<Attempt>,
}

/// After each answer, how well things stand, from 0 to 1: the newest answer counts as much as all before it.
pub fn strengths(answers: impl Iterator<Item = bool>) -> impl Iterator<Item = f64> {
    answers.map(f64::from).scan(None, |strength: &mut Option<f64>, answer| {
        Some(*strength.insert(strength.map_or(answer, |before| before.midpoint(answer))))
    })
}

pub fn strength(history: &[(&Attempt, bool)]) -> f64 {
    strengths(history.iter().map(|answer| answer.1)).last().unwrap_or(1.0)
}

impl Progress {
    /// Adds an attempt, or replaces the one of the same time.
    pub fn record(&mut self, attempt: Attempt) {
        match self.attempts.binary_search_by(|other| other.at.cmp(&attempt.at)) {
            Ok(index) => self.attempts[index] = attempt,
            Err(index) => self.attempts.insert(index, attempt),
        }
    }

    /// For each finding, the attempts in which it came up, and whether it was right.
    pub fn by_finding(&self) -> BTreeMap<&str, Vec<(&Attempt, bool)>> {
        let mut findings: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for attempt in &self.attempts {
            attempt
                .marks
                .iter()
                .for_each(|(name, &is_right)| findings.entry(name).or_default().push((attempt, is_right)));
        }
        findings
    }

    pub fn latest(&self, case: &Case, exercise: Exercise) -> Option<&Attempt> {
        self.attempts.iter().rfind(|attempt| attempt.case == case.id && attempt.exercise == exercise)
    }

    /// The index of the case to do next, which is not `current` if there is another.
    ///
    /// The case with the weakest finding comes first, then new cases from easy to hard, then those not seen for
    /// longest. A repeat is followed by a new case while there is one, so that nobody is held to their mistakes.
    pub fn next(&self, cases: &[Case], exercise: Exercise, current: Option<usize>) -> usize {
        let done = Vec::from_iter(self.attempts.iter().filter(|one| one.exercise == exercise));
        let was_repeat = done.split_last().is_some_and(|(last, before)| before.iter().any(|one| one.case == last.case));
        let findings = self.by_finding();
        let priority = |&index: &usize| {
            let case = &cases[index];
            let last = done.iter().rposition(|one| one.case == case.id);
            let shown = case.report.findings.iter().filter(|one| one.status.is_positive()).map(|one| &one.name);
            // A finding that was overcalled in this case is tested by it too.
            let tested = shown.chain(last.into_iter().flat_map(|last| done[last].marks.keys()));
            let weakest =
                tested.filter_map(|name| findings.get(name.as_str())).map(|all| strength(all)).fold(SOUND, f64::min);
            let is_resting = last.is_some_and(|last| was_repeat || done.len() - last <= REST);
            let need = if is_resting { 0 } else { 1 + ((SOUND - weakest) * 100.0).ceil() as u32 };
            // Of equals, the one after the current case, so that skipping goes through them all.
            let distance = (index + cases.len() - current.map_or(0, |current| current + 1)) % cases.len();
            (current == Some(index), Reverse(need), last, case.difficulty, distance)
        };
        (0..cases.len()).min_by_key(priority).unwrap_or(0)
    }

    pub fn header() -> [String; 6] {
        ["time", "case", "exercise", "finding", "right", "overruled"].map(str::to_owned)
    }

    /// A row for each finding of each attempt, and one for an attempt in which none came up.
    pub fn rows(&self) -> impl Iterator<Item = [String; 6]> {
        self.attempts.iter().flat_map(|Attempt { at, case, exercise, marks, overruled }| {
            let all = marks.iter().map(|(name, &is_right)| (name.as_str(), is_right));
            all.chain(marks.is_empty().then_some(("", true))).map(move |(finding, is_right)| {
                let exercise = format!("{exercise:?}").to_lowercase();
                [at, case, &exercise, finding, &is_right.to_string(), &overruled.to_string()].map(str::to_owned)
            })
        })
    }
}

impl Stored for Progress {
    const NAME: &str = "progress file";
    const VERSION: u32 = 1;

    fn take_in(&mut self, earlier: Self) {
        let own = std::mem::take(&mut self.attempts);
        earlier.attempts.into_iter().chain(own).for_each(|attempt| self.record(attempt));
    }
}

#[cfg(test)]
mod tests {
    use radlabel_core::{Ontology, markup};

    use super::*;

    const SAMPLE: &str = r#"{"format":"radlabel progress file","version":1,"content":{"attempts":[{"at":"2026-03-01T09:00:00.000Z","case":"case-01","exercise":"report","marks":{"pneumothorax":false},"overruled":true}]}}"#;

    /// The cases that come up in turn for a learner who gets one finding wrong the first so many times.
    fn order(weak: &str, mut failures: usize, turns: usize) -> Vec<usize> {
        let case = |(id, finding): (usize, &str)| {
            let report = markup::parse(&format!("{{A|{finding}}}"), Ontology::chest()).unwrap();
            Case { id: id.to_string(), report, ..Case::default() }
        };
        let findings = "bulla hernia scoliosis emphysema atelectasis object scarring bulla";
        let (cases, mut progress) = (Vec::from_iter(findings.split(' ').enumerate().map(case)), Progress::default());
        let mut order = Vec::new();
        for turn in 0..turns {
            let case = &cases[*order.push_mut(progress.next(&cases, Exercise::Report, order.last().copied()))];
            let finding = case.report.findings[0].name.clone();
            let is_wrong = finding == weak && failures > 0;
            failures -= usize::from(is_wrong);
            let (at, marks) = (format!("{turn:03}"), [(finding, !is_wrong)].into());
            progress.record(Attempt { at, case: case.id.clone(), exercise: Exercise::Report, marks, overruled: false });
        }
        order
    }

    #[test]
    fn weak_findings_come_back_sooner_but_new_cases_still_come() {
        assert_eq!(order("none", 0, 10), [0, 1, 2, 3, 4, 5, 6, 7, 0, 1]);
        assert_eq!(order("bulla", 1, 6), [0, 7, 1, 2, 0, 3]);
        assert_eq!(order("hernia", 99, 10), [0, 1, 2, 3, 4, 1, 5, 6, 7, 1]);
    }

    #[test]
    fn a_file_of_version_one_is_read_and_merged_once() {
        let mut progress = Progress::read(SAMPLE.as_bytes()).unwrap();
        progress.take_in(progress.clone());
        assert_eq!(progress.write(), SAMPLE);
        let rows = Vec::from_iter(progress.rows().map(|row| row.join(",")));
        assert_eq!(rows, ["2026-03-01T09:00:00.000Z,case-01,report,pneumothorax,false,true"]);
    }
}
