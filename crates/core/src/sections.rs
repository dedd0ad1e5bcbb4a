//! The headed sections of a report, for users who want the labels of only some, as the CheXpert labeler offers.

use crate::words::{Gap, Word, folded, words};
use crate::{Ontology, Report, Span};

/// The headings that start a section. Others, such as "Lungs:", divide one and do not end it.
const HEADINGS: &[&str] = &[
    "addendum",
    "clinical details",
    "clinical history",
    "clinical indication",
    "clinical information",
    "comment",
    "comparison",
    "conclusion",
    "exam",
    "examination",
    "finding",
    "findings and impression",
    "history",
    "impression",
    "indication",
    "notification",
    "opinion",
    "procedure",
    "reason for exam",
    "reason for examination",
    "recommendation",
    "summary",
    "technique",
    "wet read",
];

/// The most words in a heading, counting "(s)" as three.
const LONGEST_HEADING: usize = 6;

/// A heading's words in lower case, singular and without punctuation.
fn key(heading: &[Word]) -> Vec<String> {
    let lettered = heading.iter().filter(|word| word.text.starts_with(char::is_alphanumeric));
    let stems = lettered.map(|word| folded(word.text.trim_end_matches(['s', 'S'])).collect::<String>());
    stems.filter(|stem| !stem.is_empty() && stem != "and").collect()
}

/// Which sections to keep.
pub struct Sections {
    wanted: Vec<Vec<String>>,
    headings: Vec<Vec<String>>,
    strict: bool,
}

impl Sections {
    /// A report with none of these sections is kept whole or, if `strict`, not at all.
    pub fn new(names: &[String], strict: bool) -> Self {
        let wanted: Vec<_> = names.iter().map(|name| key(&words(name))).filter(|key| !key.is_empty()).collect();
        let headings = HEADINGS.iter().map(|name| key(&words(name))).chain(wanted.iter().cloned()).collect();
        Self { wanted, headings, strict }
    }

    /// The heading that starts at this word, with its length in words. It ends in a colon or has its line to itself.
    fn heading_at(&self, words: &[Word], at: usize) -> Option<(Vec<String>, usize)> {
        let starts_line = |i: usize| words.get(i).is_none_or(|word| matches!(word.gap, Gap::Line | Gap::Paragraph));
        let ends = (at + 1..=words.len().min(at + LONGEST_HEADING)).rev();
        ends.filter(|&end| words.get(end).is_some_and(|w| w.text == ":") || starts_line(at) && starts_line(end))
            .filter(|&end| words[at].text.starts_with(char::is_alphabetic) && words[end - 1].text != ".")
            .filter(|&end| !(at + 1..end).any(starts_line))
            .map(|end| (key(&words[at..end]), end - at))
            .find(|(key, _)| self.headings.contains(key))
    }

    /// The spans of the wanted sections, each from its heading to the next.
    pub(crate) fn find(&self, text: &str) -> Vec<Span> {
        let words = words(text);
        let (mut spans, mut at) = (Vec::<Span>::new(), 0);
        while at < words.len() {
            let Some((heading, length)) = self.heading_at(&words, at) else {
                at += 1;
                continue;
            };
            let start = words[at].span.start;
            if let Some(open) = spans.last_mut() {
                open.end = open.end.min(start);
            }
            // "Clinical history" is a history, and "Findings and impression" is both.
            if self.wanted.iter().any(|wanted| heading.starts_with(wanted) || heading.ends_with(wanted)) {
                spans.push(Span::new(start, usize::MAX));
            }
            at += length;
        }
        spans
    }

    /// Drops the segments and entities that end outside the wanted sections. The text and its offsets stay.
    pub fn keep(&self, report: &mut Report, ontology: &Ontology) {
        let spans = self.find(&report.text);
        if spans.is_empty() && !self.strict {
            return;
        }
        let inside = |end| spans.get(spans.partition_point(|span| span.end < end)).is_some_and(|span| span.start < end);
        report.segments.iter_mut().for_each(|segments| segments.retain(|segment| inside(segment.end)));
        report.entities.iter_mut().for_each(|entities| entities.retain(|entity| inside(entity.end)));
        ontology.roll_up(report);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::markup;

    fn kept(marked: &str, name: &str, strict: bool) -> Vec<String> {
        let mut report = markup::parse(marked, Ontology::chest()).unwrap();
        Sections::new(&[name.to_owned()], strict).keep(&mut report, Ontology::chest());
        report.findings.into_iter().map(|finding| finding.name).collect()
    }

    #[test]
    fn a_section_runs_to_the_next_heading_in_any_case_or_layout() {
        for marked in [
            "FINDINGS: Heart: {large.|cardiomegaly} IMPRESSION: {Hernia.|hernia} RECOMMENDATION(S): {Bulla.|bulla}",
            "Findings\r\nHeart: {large.|cardiomegaly}\r\n\r\nImpressions\r\n{Hernia.|hernia}",
        ] {
            assert_eq!(kept(marked, "findings", false), ["cardiomegaly"]);
            assert_eq!(kept(marked, "IMPRESSION", true), ["hernia"]);
        }
    }

    #[test]
    fn a_joint_heading_is_both_sections() {
        let marked = "History: {Bulla.|bulla}\nFindings/Impression: {Hernia.|hernia}";
        assert_eq!([kept(marked, "findings", true), kept(marked, "impression", true)], [["hernia"], ["hernia"]]);
    }

    #[test]
    fn a_report_without_the_section_is_kept_whole_unless_strict() {
        assert_eq!(kept("{Hernia.|hernia}", "impression", false), ["hernia"]);
        assert!(kept("{Hernia.|hernia}", "impression", true).is_empty());
    }
}
