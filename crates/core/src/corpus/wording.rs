//! When two sentences count as the same.

use crate::Span;
use crate::sentences::split_where;
use crate::words::{Case, Gap, folded, words};

/// A text's words, without case, accents, layout or punctuation. `?` and `/` stay, because they hedge.
pub fn key(text: &str) -> String {
    let kept =
        words(text).into_iter().filter(|word| word.text.starts_with(|c: char| c.is_alphanumeric() || "?/".contains(c)));
    kept.flat_map(|word| folded(word.text).chain([' '])).collect()
}

/// Sentences, with headings and the lines of a list set apart, so that these do not make a stock phrase look new.
pub fn sentences(text: &str) -> Vec<Span> {
    split_where(text, |before, word| match (before, word.gap) {
        (_, Gap::Paragraph) => true,
        ([.., last, colon], gap) if colon.text == ":" => {
            gap == Gap::Line || last.case() == Case::Upper || word.case() != Case::Lower
        }
        (_, Gap::Line) => word.case() == Case::Title || !word.text.starts_with(char::is_alphabetic),
        _ => false,
    })
}
