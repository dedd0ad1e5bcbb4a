//! Sets a report's predicted segments against its reference segments, word by word.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::align::{align, closest};
use crate::report::named;
use crate::{Report, Segment};

/// The width of WinDiff's window in words, which is about half a segment.
const WINDOW: usize = 6;

named! {
    /// How a predicted segment lies on the reference. A subset is a part of a reference segment, and a superset holds
    /// one whole and more.
    Boundary {
        Exact = "exact", Subset = "subset", Superset = "superset", Overlap = "overlap",
        Missed = "missed", Spurious = "spurious"
    }
}

/// A predicted segment with the reference segments that it answers for, or a reference segment that none touches.
pub struct Match<'a> {
    pub reference: Vec<&'a Segment>,
    pub predicted: Option<&'a Segment>,
    pub boundary: Boundary,
}

impl<'a> Match<'a> {
    /// The labels of the reference, and those predicted.
    pub fn labels(&self) -> [BTreeSet<&'a str>; 2] {
        [labels_of(self.reference.iter().copied()), labels_of(self.predicted)]
    }
}

pub fn labels_of<'a>(segments: impl IntoIterator<Item = &'a Segment>) -> BTreeSet<&'a str> {
    segments.into_iter().flat_map(|segment| &segment.labels).map(String::as_str).collect()
}

/// Both sets of segments as runs of words, so that punctuation at a segment's edge does not count.
pub struct Matching<'a> {
    words: usize,
    segments: [Vec<&'a Segment>; 2],
    runs: [Vec<Range<usize>>; 2],
}

impl<'a> Matching<'a> {
    pub fn new(reference: &'a Report, predicted: &'a Report) -> Self {
        let starts = word_starts(&reference.text);
        let run = |segment: &Segment| {
            let run = starts.partition_point(|&at| at < segment.start)..starts.partition_point(|&at| at < segment.end);
            if run.is_empty() { 0..0 } else { run }
        };
        let segments = [reference, predicted].map(|report| {
            // A segment is known by its words, so those of punctuation alone are one segment: the last.
            let is_wordless = |segment: &Segment| run(segment).is_empty();
            let last = report.segments().iter().rfind(|segment| is_wordless(segment));
            Vec::from_iter(report.segments().iter().filter(|segment| !is_wordless(segment)).chain(last))
        });
        let runs = segments.each_ref().map(|side| side.iter().map(|segment| run(segment)).collect());
        Self { words: starts.len(), segments, runs }
    }

    /// The union of each side's labels.
    pub fn labels(&self) -> [BTreeSet<&'a str>; 2] {
        self.segments.each_ref().map(|side| labels_of(side.iter().copied()))
    }

    /// The share of windows in which the two sides have different numbers of boundaries.
    pub fn windiff(&self) -> f64 {
        let [reference, predicted] = self.runs.each_ref().map(|runs| {
            let edges = runs.iter().flat_map(|run| [run.start, run.end]);
            edges.filter(|&at| at != 0 && at != self.words).collect::<BTreeSet<_>>()
        });
        let windows = self.words.saturating_sub(WINDOW).max(1);
        let cuts = |edges: &BTreeSet<usize>, first: usize| edges.range(first + 1..=first + WINDOW).count();
        (0..windows).filter(|&first| cuts(&reference, first) != cuts(&predicted, first)).count() as f64 / windows as f64
    }

    /// Each side's runs.
    pub fn boundaries(&self) -> [BTreeSet<(usize, usize)>; 2] {
        self.runs.each_ref().map(|runs| runs.iter().map(|run| (run.start, run.end)).collect())
    }

    /// Each side's runs with their labels.
    pub fn labelled(&self) -> [BTreeSet<(usize, usize, BTreeSet<&'a str>)>; 2] {
        [0, 1].map(|side| {
            let both = self.runs[side].iter().zip(self.segments[side].iter().copied());
            both.map(|(run, segment)| (run.start, run.end, labels_of([segment]))).collect()
        })
    }

    pub fn matches(&self) -> Vec<Match<'a>> {
        let ([reference, predicted], [reference_runs, predicted_runs]) = (&self.segments, &self.runs);
        let partners = align(predicted_runs, reference_runs);
        let answered = predicted.iter().zip(predicted_runs).zip(partners).map(|((&segment, run), partners)| Match {
            boundary: match partners[..] {
                [] => Boundary::Spurious,
                [only] => lie(run, &reference_runs[only]),
                _ if partners.iter().any(|&i| holds(run, &reference_runs[i])) => Boundary::Superset,
                _ => Boundary::Overlap,
            },
            reference: partners.iter().map(|&i| reference[i]).collect(),
            predicted: Some(segment),
        });
        let missed = reference.iter().zip(reference_runs).filter(|(_, run)| closest(run, predicted_runs).is_none());
        let missed =
            missed.map(|(&one, _)| Match { reference: vec![one], predicted: None, boundary: Boundary::Missed });
        answered.chain(missed).collect()
    }
}

fn holds(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

fn lie(predicted: &Range<usize>, reference: &Range<usize>) -> Boundary {
    match (holds(predicted, reference), holds(reference, predicted)) {
        (true, true) => Boundary::Exact,
        (true, false) => Boundary::Superset,
        (false, true) => Boundary::Subset,
        (false, false) => Boundary::Overlap,
    }
}

/// Where each run of letters, digits and underscores starts. These are not the model's words: a score must not move
/// when the model's tokeniser does.
fn word_starts(text: &str) -> Vec<usize> {
    let mut inside = false;
    let starts = text.chars().enumerate().filter(|&(_, c)| {
        let was_inside = std::mem::replace(&mut inside, c.is_alphanumeric() || c == '_');
        inside && !was_inside
    });
    starts.map(|(at, _)| at).collect()
}
