//! What is counted of each generated report, in a form that adds up quickly, and the scores that follow from the sums.

use super::Uncertain;
use crate::chexpert::{self, CHEXBERT_COLUMNS, FIVE};
use crate::compare::{Comparison, Kind};
use crate::metrics::tally::Tally;
use crate::{Ontology, Report, Status};

pub struct Sheet<'a> {
    pub ontology: &'a Ontology,
    pub uncertain: Uncertain,
    /// The questions are these labels, and then these observations.
    labels: Vec<&'a str>,
    observations: &'static [&'static str],
}

pub struct Row {
    /// The questions to which either report answers yes, with the reference's and the generated answer.
    answers: Box<[(u16, bool, bool)]>,
    kinds: [usize; Kind::ALL.len()],
    majors: usize,
    score: f64,
    pub is_unread: bool,
}

#[derive(Default)]
pub struct Sum {
    reports: usize,
    questions: Vec<Tally>,
    kinds: [usize; Kind::ALL.len()],
    majors: usize,
    score: f64,
}

impl Sum {
    pub fn discrepancies(&self) -> impl Iterator<Item = (&'static str, usize)> + use<> {
        Kind::ALL.iter().map(|kind| kind.name()).zip(self.kinds).chain([("major", self.majors)])
    }
}

impl<'a> Sheet<'a> {
    pub fn new(ontology: &'a Ontology, uncertain: Uncertain) -> Self {
        let observations = if chexpert::is_mapped(ontology) { &CHEXBERT_COLUMNS[..] } else { &[] };
        Self { ontology, uncertain, labels: ontology.labels().collect(), observations }
    }

    /// A report's yes or no to each question.
    pub fn answers(&self, report: &Report) -> Vec<bool> {
        let report = if self.uncertain == Uncertain::Negative { &self.without_uncertain(report) } else { report };
        let labels = self.labels.iter().map(|label| report.labels.iter().any(|given| given == label));
        let observed =
            |column: &&str| chexpert::observation(report, self.ontology, column).is_some_and(Status::is_positive);
        labels.chain(self.observations.iter().map(observed)).collect()
    }

    fn without_uncertain(&self, report: &Report) -> Report {
        let mut report = report.clone();
        for segment in report.segments.iter_mut().flatten() {
            segment.labels = self.ontology.notes_of(segment);
            segment.findings.retain(|finding| finding.status != Status::Uncertain);
        }
        self.ontology.roll_up(&mut report);
        report
    }

    pub fn row(&self, expected: &[bool], given: &[bool], comparison: &Comparison) -> Row {
        let answers = (0..).zip(expected.iter().zip(given)).map(|(question, (&a, &b))| (question, a, b));
        let count = |kind: usize| comparison.discrepancies.iter().filter(|one| one.kind as usize == kind).count();
        Row {
            answers: answers.filter(|&(_, expected, given)| expected || given).collect(),
            kinds: std::array::from_fn(count),
            majors: comparison.majors(),
            score: comparison.score(),
            is_unread: comparison.not_compared.is_some(),
        }
    }

    /// The sum of the rows, each taken a number of times.
    pub fn sum(&self, rows: &[Row], times: &[usize]) -> Sum {
        let questions = vec![Tally::default(); self.labels.len() + self.observations.len()];
        let mut sum = Sum { questions, ..Sum::default() };
        for (row, &times) in rows.iter().zip(times).filter(|&(_, &times)| times > 0) {
            for &(question, expected, given) in &row.answers {
                let [right, extra, missed] = [expected == given, !expected, !given].map(usize::from);
                sum.questions[usize::from(question)].add(Tally { right, extra, missed }, times);
            }
            sum.kinds.iter_mut().zip(row.kinds).for_each(|(sum, count)| *sum += count * times);
            sum.majors += row.majors * times;
            sum.score += row.score * times as f64;
            sum.reports += times;
        }
        sum
    }

    /// Always the same names in the same order, each with no value if it has nothing to count.
    pub fn measures(&self, sum: &Sum) -> Vec<(&'static str, Option<f64>)> {
        let (labels, observations) = sum.questions.split_at(self.labels.len());
        let five = self.observations.iter().zip(observations).filter(|(column, _)| FIVE.contains(column));
        let five: Vec<_> = five.map(|(_, &tally)| tally).collect();
        let mean = |total: f64| (sum.reports > 0).then(|| total / sum.reports as f64);
        let mut measures = Vec::new();
        measures.extend(["micro_f1_labels", "macro_f1_labels"].into_iter().zip(f1(labels)));
        measures.extend(["micro_f1_14", "macro_f1_14"].into_iter().zip(f1(observations)));
        measures.extend(["micro_f1_5", "macro_f1_5"].into_iter().zip(f1(&five)));
        measures.push(("report_score", mean(sum.score)));
        measures.extend(sum.discrepancies().map(|(name, count)| (name, mean(count as f64))));
        measures
    }
}

/// Micro and macro. A label that neither side ever has is no part of the macro average.
fn f1(tallies: &[Tally]) -> [Option<f64>; 2] {
    let (mut all, mut sum, mut count) = (Tally::default(), 0.0, 0);
    for &tally in tallies.iter().filter(|tally| !tally.is_empty()) {
        all.add(tally, 1);
        (sum, count) = (sum + tally.f1(), count + 1);
    }
    [all.f1(), sum / f64::from(count)].map(|score| (count > 0).then_some(score))
}
