//! New reports from the sentences, and new sentences from the entities, of others.

use std::collections::BTreeMap;

use radlabel_core::{Offsets, Ontology, Report, Span, Status, sentences};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use super::phrases::Phrases;
use super::splice::{contains, cut, join, plain, splice};

/// A sentence that opens with one of these takes its labels from the one before it.
const DEPENDENT: [&str; 9] = ["It", "Its", "This", "These", "They", "That", "Findings", "Appearances", "Differential"];

pub struct Pool {
    sentences: Vec<Report>,
    /// Indices of sentences by each label and status, so that rare ones can be drawn as often as common ones.
    by_label: Vec<Vec<usize>>,
    /// The outermost entities of each type, with those inside them.
    entities: BTreeMap<String, Vec<Report>>,
    /// Out-of-scope texts of one line. As a report's history, they must not make it out of scope.
    other_texts: Vec<String>,
    phrases: Option<Phrases>,
}

/// The sentences that mean the same anywhere.
fn free_sentences(report: &Report) -> Vec<Span> {
    let (offsets, segments) = (Offsets::new(&report.text), report.segments());
    let closes = |text: &str| text.ends_with('.');
    let (mut found, mut first) = (Vec::new(), 0);
    for (index, segment) in segments.iter().enumerate() {
        let gap = segments.get(index + 1).map(|next| offsets.slice(Span::new(segment.end, next.start)));
        if !closes(offsets.slice(segment.span())) && gap == Some(" ") {
            continue;
        }
        let (parts, span) = (&segments[first..=index], Span::new(segments[first].start, segment.end));
        let text = offsets.slice(span);
        // "None." and a date are what their heading makes them.
        let is_headed = offsets.slice(Span::new(0, span.start)).trim_end().ends_with(':')
            && parts.iter().all(|part| part.findings.is_empty() && part.labels.iter().all(|label| label != "normal"));
        let opening = text.split(' ').next().unwrap_or_default();
        let depends = DEPENDENT.iter().any(|word| word.eq_ignore_ascii_case(opening));
        if closes(text) && text.starts_with(char::is_uppercase) && !is_headed && !depends {
            found.push(span);
        }
        first = index + 1;
    }
    found
}

fn outermost_entities(report: &Report) -> Vec<(&str, Span)> {
    let mut found: Vec<(&str, Span)> = Vec::new();
    for entity in report.entities() {
        let alone = report
            .entities()
            .iter()
            .all(|other| other.span().overlap(entity.span()) == 0 || contains(entity.span(), other.span()));
        if alone && found.last().is_none_or(|(_, last)| last.end <= entity.start) {
            found.push((&entity.kind, entity.span()));
        }
    }
    found
}

/// Gives the piece's first letter the case of the text that it stands in for. An abbreviation stays as it is.
pub fn match_case(mut piece: Report, capital: bool) -> Report {
    let mut letters = piece.text.chars();
    if let (Some(first), Some(false)) = (letters.next(), letters.clone().next().map(char::is_uppercase)) {
        let changed = if capital { first.to_uppercase().next() } else { first.to_lowercase().next() };
        piece.text = changed.into_iter().chain(letters).collect();
    }
    piece
}

impl Pool {
    pub fn new(reports: &[Report], ontology: &Ontology, phrases: Option<Phrases>) -> Self {
        let (mut sentences, mut by_label, mut entities) =
            (Vec::new(), BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for report in reports {
            for sentence in free_sentences(report).into_iter().map(|span| cut(report, span)) {
                for segment in sentence.segments() {
                    let findings = segment
                        .findings
                        .iter()
                        .map(|finding| (finding.name.clone(), finding.status == Status::Present));
                    for key in findings.chain(ontology.notes_of(segment).into_iter().map(|note| (note, true))) {
                        by_label.entry(key).or_default().push(sentences.len());
                    }
                }
                sentences.push(sentence);
            }
            for (kind, span) in outermost_entities(report) {
                entities.entry(kind.to_owned()).or_default().push(cut(report, span));
            }
        }
        let others = reports.iter().filter(|report| {
            report.out_of_scope.is_some() && report.text.len() < 120 && !report.text.contains(['\n', ':'])
        });
        let other_texts = others.map(|report| report.text.clone()).collect();
        Self { sentences, by_label: by_label.into_values().collect(), entities, other_texts, phrases }
    }

    fn sentence(&self, rng: &mut ChaCha8Rng) -> Report {
        let index = match (&self.phrases, self.by_label.choose(rng)) {
            (Some(phrases), _) if rng.random_bool(0.15) => return phrases.sentence(rng),
            (_, Some(alike)) if rng.random_bool(0.5) => alike[rng.random_range(0..alike.len())],
            _ => rng.random_range(0..self.sentences.len()),
        };
        self.sentences[index].clone()
    }

    pub fn recombine(&self, report: Report, rng: &mut ChaCha8Rng) -> Report {
        if report.entities.is_some() {
            return self.swap_entities(report, rng);
        }
        if report.segments().is_empty() || self.sentences.is_empty() {
            return report;
        }
        if rng.random_bool(0.45) {
            return self.compose(rng);
        }
        // The sentence after a swapped one may depend on it, so only a free sentence's predecessor is swapped.
        let free = free_sentences(&report);
        let next = |span: &Span| report.segments().iter().find(|segment| segment.start >= span.end);
        let can_go = |span: &&Span| next(span).is_none_or(|next| free.iter().any(|other| other.start == next.start));
        let mut edits = Vec::new();
        for &span in free.iter().filter(can_go) {
            if rng.random_bool(0.5) {
                edits.push((span, self.sentence(rng)));
            }
        }
        splice(report, edits)
    }

    /// Sentences in prose, lines, bullets or a numbered list, perhaps under an indication and a heading.
    fn compose(&self, rng: &mut ChaCha8Rng) -> Report {
        let count = *[1, 1, 2, 2, 3, 4, 5, 6, 8, 10, 12, 22].choose(rng).unwrap_or(&1);
        let (between, bullet) = *[
            (" ", ""),
            (" ", ""),
            (" ", ""),
            (" ", ""),
            (" ", ""),
            ("\n", ""),
            ("\n", ""),
            ("", ""),
            ("\n", "- "),
            ("\n", "-"),
            ("\n", "• "),
            ("\n", "* "),
            ("\n", "#. "),
            (" ", "#. "),
            (" ", "#) "),
        ]
        .choose(rng)
        .unwrap_or(&(" ", ""));
        let drops_stops = between == "\n" && rng.random_bool(0.4);
        let history = match self.other_texts.choose(rng) {
            Some(text) if rng.random_bool(0.5) => text.clone(),
            _ => self.sentence(rng).text,
        };
        let mut pieces = Vec::from_iter(self.phrases.as_ref().map(|phrases| plain(phrases.preamble(&history, rng))));
        for number in 1..=count {
            let mut sentence = self.sentence(rng);
            if drops_stops || number == count && rng.random_bool(0.15) {
                let end = sentence.text.chars().count();
                sentence = splice(sentence, vec![(Span::new(end - 1, end), plain(""))]);
                sentence = match_case(sentence, !drops_stops || count % 2 == 1);
            }
            let opening = if number == 1 { "" } else { between };
            pieces.extend([plain(format!("{opening}{}", bullet.replace('#', &number.to_string()))), sentence]);
        }
        join(pieces)
    }

    /// Also keeps just one sentence now and then, as users give them alone.
    fn swap_entities(&self, mut report: Report, rng: &mut ChaCha8Rng) -> Report {
        if let Some(&sentence) = sentences::split(&report.text).choose(rng)
            && report
                .entities()
                .iter()
                .all(|entity| contains(sentence, entity.span()) || sentence.overlap(entity.span()) == 0)
            && rng.random_bool(0.25)
        {
            report = cut(&report, sentence);
        }
        let offsets = Offsets::new(&report.text);
        let swap = |(kind, span): (&str, Span)| {
            let other = self.entities.get(kind)?.choose(rng).filter(|_| rng.random_bool(0.3))?;
            Some((span, match_case(other.clone(), offsets.slice(span).starts_with(char::is_uppercase))))
        };
        let edits = outermost_entities(&report).into_iter().filter_map(swap).collect();
        splice(report, edits)
    }
}
