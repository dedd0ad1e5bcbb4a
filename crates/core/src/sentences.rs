//! Sentences by punctuation alone: the baseline that a learnt segmenter has to beat.

use crate::Span;
use crate::words::{Case, Gap, Word, span_of, words};

/// Words whose full stop ends no sentence.
const ABBREVIATIONS: [&str; 9] = ["dr", "dra", "mr", "mrs", "ms", "prof", "st", "vs", "approx"];

/// Splits a text after each `.`, `!` and `?`, as spaCy's Sentencizer does. Closing punctuation stays with its sentence.
/// A line break ends none, and nor does the stop of a decimal or a common abbreviation.
pub fn split(text: &str) -> Vec<Span> {
    split_where(text, |_, _| false)
}

/// Splits as [`split`] does, and also before each word for which `also` holds, given the words before it and the word.
pub(crate) fn split_where(text: &str, also: impl Fn(&[Word], &Word) -> bool) -> Vec<Span> {
    let words = words(text);
    let (mut sentences, mut first, mut stopped) = (Vec::new(), 0, false);
    for (i, word) in words.iter().enumerate() {
        let closes = word.gap == Gap::None && !word.text.starts_with(char::is_alphanumeric);
        if stopped && !closes || i > first && also(&words[..i], word) {
            sentences.push(span_of(&words, &(first..i)));
            (first, stopped) = (i, false);
        }
        stopped |= is_stop(&words, i);
    }
    if first < words.len() {
        sentences.push(span_of(&words, &(first..words.len())));
    }
    sentences
}

fn is_stop(words: &[Word], i: usize) -> bool {
    if words[i].text != "." {
        return words[i].text.starts_with(['.', '!', '?', '…']);
    }
    let inside_a_token = words.get(i + 1).is_some_and(|next| {
        next.gap == Gap::None && next.case() == Case::Lower && next.text.starts_with(char::is_alphanumeric)
    });
    let abbreviated = match &words[..i] {
        // As in "e.g." and "a.m.".
        [.., dot, last] if dot.text == "." && last.gap == Gap::None => {
            last.text.len() == 1 && last.text.starts_with(char::is_alphabetic)
        }
        [.., last] => ABBREVIATIONS.iter().any(|short| short.eq_ignore_ascii_case(last.text)),
        [] => false,
    };
    !inside_a_token && !abbreviated
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Offsets;

    fn sentences(text: &str) -> Vec<&str> {
        split(text).into_iter().map(|span| Offsets::new(text).slice(span)).collect()
    }

    #[test]
    fn only_a_real_stop_ends_a_sentence() {
        assert_eq!(
            sentences("A 3.5 cm mass (new?). Told Dr. Ré, e.g. by phone.No effusion\nor oedema "),
            ["A 3.5 cm mass (new?).", "Told Dr. Ré, e.g. by phone.", "No effusion\nor oedema"]
        );
        assert!(sentences(" \n").is_empty());
    }
}
