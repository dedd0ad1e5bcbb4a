//! Changes that a reader sees through: case, wrapping, accents, punctuation, typos, and stray, masked or dropped words.

use std::collections::{HashMap, HashSet};

use radlabel_core::words::{Gap, folded, words, words_in};
use radlabel_core::{Report, Span, Status};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::splice::{plain, splice};

/// The words that labels hang on, which must not be masked or dropped: those that mostly come with one finding, status
/// or attribute. Every word of an entity counts too.
pub struct TellingWords(HashSet<String>);

impl TellingWords {
    pub fn new(reports: &[Report]) -> Self {
        let mut counts: HashMap<String, (usize, HashMap<&str, usize>)> = HashMap::new();
        for report in reports {
            let all = words(&report.text);
            for segment in report.segments() {
                let findings =
                    segment.findings.iter().flat_map(|finding| [finding.name.as_str(), finding.status.name()]);
                let mut tags: HashSet<_> = findings.chain(segment.labels.iter().map(String::as_str)).collect();
                tags.remove(Status::Present.name());
                for name in segment.attribute_names() {
                    tags.insert(name);
                }
                for word in &all[words_in(&all, segment.span())] {
                    let (seen, by_tag) = counts.entry(word.text.to_lowercase()).or_default();
                    *seen += 1;
                    tags.iter().for_each(|&tag| *by_tag.entry(tag).or_default() += 1);
                }
            }
        }
        counts.retain(|_, (seen, by_tag)| by_tag.values().any(|&with| with * 10 >= *seen * 6));
        Self(counts.into_keys().collect())
    }
}

/// A mark, number or word that no report has. Without these, whatever is unfamiliar would look out of scope.
fn stray(rng: &mut ChaCha8Rng) -> String {
    const MARKS: [&str; 24] = [
        "&", "°", "#", "@", "$", "%", "=", "<", ">", "~", "^", "_", "\\", "\"", "!", "*", "±", "×", "µ", "é", "€", "•",
        "😷", "中",
    ];
    let mark = MARKS[rng.random_range(0..MARKS.len())];
    match rng.random_range(0..4) {
        0 => mark.to_owned(),
        1 => format!("{}{mark}", rng.random_range(1..200)),
        2 => format!("({} {mark} {})", rng.random_range(1..20), rng.random_range(1..99)),
        _ => (0..rng.random_range(4..9)).map(|_| rng.random_range('a'..='z')).collect(),
    }
}

fn misspell(word: &str, rng: &mut ChaCha8Rng) -> String {
    let mut letters: Vec<_> = word.chars().collect();
    let at = rng.random_range(1..letters.len() - 1);
    match rng.random_range(0..4) {
        0 => letters.swap(at, at + 1),
        1 => drop(letters.remove(at)),
        2 => letters.insert(at, letters[at]),
        _ => letters[at] = char::from(b"aeiouynmsrlt"[rng.random_range(0..12)]),
    }
    letters.into_iter().collect()
}

pub fn noise(report: Report, telling: &TellingWords, rng: &mut ChaCha8Rng) -> Report {
    let (all, mut edits) = (words(&report.text), Vec::new());
    let mask = ["XXXX", "XXXX", "XXXX", "___"][rng.random_range(0..4)];
    // Only segments say which words matter, so entities and report-level labels get typos alone.
    let masks = if report.segments.is_some() && rng.random_bool(0.6) { 0.12 } else { 0.0 };
    let strays =
        if report.segments.is_some() && rng.random_bool(0.3) { (2.0 / all.len() as f64).min(0.3) } else { 0.0 };
    for [before, word, after] in all.array_windows() {
        if !word.text.chars().all(char::is_alphabetic) {
            continue;
        }
        let is_spare = !telling.0.contains(&word.text.to_lowercase()) && after.text != ":";
        let is_inner = report.segments().iter().any(|s| s.start < before.span.end && after.span.start < s.end);
        if word.span.len() > 5 && rng.random_bool(0.05) {
            edits.push((word.span, plain(misspell(word.text, rng))));
        } else if after.text != ":" && rng.random_bool(strays) {
            edits.push((Span::new(word.span.end, word.span.end), plain(format!(" {}", stray(rng)))));
        } else if is_spare && word.span.len() > 3 && rng.random_bool(masks) {
            edits.push((word.span, plain(mask)));
        } else if is_spare && is_inner && rng.random_bool(masks / 5.0) && word.text != "or" && after.gap == Gap::Space {
            edits.push((Span::new(word.span.start, after.span.start), plain("")));
        }
    }
    splice(report, edits)
}

/// Changes each character to one other, so that no offset moves.
fn map_characters(mut report: Report, change: impl Fn(char) -> Option<char>) -> Report {
    report.text = report.text.chars().map(|c| change(c).unwrap_or(c)).collect();
    report
}

fn wrap(report: Report, columns: usize) -> Report {
    let (mut edits, mut line_start) = (Vec::new(), 0);
    for [before, word] in words(&report.text).array_windows() {
        if word.gap == Gap::Space && word.span.end - line_start > columns {
            edits.push((Span::new(before.span.end, word.span.start), plain("\n")));
        } else if matches!(word.gap, Gap::None | Gap::Space) {
            continue;
        }
        line_start = word.span.start;
    }
    splice(report, edits)
}

/// Drops some of the commas within segments, and some of the full stops that end one before a capital or a line break.
fn drop_punctuation(report: Report, rng: &mut ChaCha8Rng) -> Report {
    let (all, mut edits) = (words(&report.text), Vec::new());
    for segment in report.segments() {
        let run = words_in(&all, segment.span());
        for index in run.clone().skip(1) {
            let next = all.get(index + 1);
            let is_stop =
                index + 1 == run.end && all[index].text == "." && next.is_none_or(|next| next.gap != Gap::None);
            let is_comma =
                index + 1 < run.end && all[index].text == "," && next.is_some_and(|next| next.gap != Gap::None);
            if (is_stop || is_comma) && all[index].gap == Gap::None && rng.random_bool(0.4) {
                edits.push((all[index].span, plain("")));
            }
        }
    }
    splice(report, edits)
}

pub fn layout(report: Report, rng: &mut ChaCha8Rng) -> Report {
    match rng.random_range(0..8) {
        0 | 1 => map_characters(report, |c| c.to_uppercase().next()),
        2 => map_characters(report, |c| c.to_lowercase().next()),
        3 | 4 => wrap(report, rng.random_range(45..90)),
        _ if report.entities.is_some() => {
            map_characters(report, |c| folded(&c.to_string()).next().filter(|_| c.is_lowercase() && c != 'ñ'))
        }
        _ => drop_punctuation(report, rng),
    }
}
