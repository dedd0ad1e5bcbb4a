//! The words that a model tags, and how each is laid out.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::Span;

/// What lies between a word and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    None,
    Space,
    Line,
    /// An empty line, or the start of the text.
    Paragraph,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    /// Also digits and punctuation.
    Lower,
    Title,
    Upper,
}

/// A run of letters, a run of digits, or a run of one other character. So "12mm" is two words, and "-----" is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
    pub gap: Gap,
}

impl Word<'_> {
    pub fn case(&self) -> Case {
        let mut letters = self.text.chars().filter(|c| c.is_alphabetic()).map(char::is_uppercase);
        match (letters.next(), letters.next()) {
            (Some(true), Some(true)) => Case::Upper,
            (Some(true), _) => Case::Title,
            _ => Case::Lower,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    Digit,
    Other(char),
}

/// Soft hyphens, joiners and byte order marks, which change nothing that a reader sees.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

pub fn words(text: &str) -> Vec<Word<'_>> {
    let mut words: Vec<Word> = Vec::with_capacity(text.len() / 5);
    let (mut gap, mut open, mut previous) = (Gap::Paragraph, None, ' ');
    for (at, (byte, c)) in text.char_indices().enumerate() {
        let ends_crlf = std::mem::replace(&mut previous, c) == '\r' && c == '\n';
        if ends_crlf || is_invisible(c) {
            continue;
        }
        if c.is_whitespace() || c.is_control() {
            gap = match (gap, matches!(c, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')) {
                (Gap::None | Gap::Space, true) => Gap::Line,
                (_, true) => Gap::Paragraph,
                (Gap::None, false) => Gap::Space,
                (gap, false) => gap,
            };
            open = None;
            continue;
        }
        let class = match c {
            _ if c.is_alphabetic() => Class::Letter,
            _ if c.is_ascii_digit() => Class::Digit,
            _ => Class::Other(c),
        };
        let end = byte + c.len_utf8();
        match (open, words.last_mut()) {
            (Some((start, running)), Some(word)) if running == class || !c.is_ascii() && is_combining_mark(c) => {
                (word.text, word.span.end) = (&text[start..end], at + 1);
            }
            _ => {
                words.push(Word { text: &text[byte..end], span: Span::new(at, at + 1), gap });
                (open, gap) = (Some((byte, class)), Gap::None);
            }
        }
    }
    words
}

/// The words that a span touches.
pub fn words_in(words: &[Word], span: Span) -> Range<usize> {
    let first = words.partition_point(|word| word.span.end <= span.start);
    first..words.partition_point(|word| word.span.start < span.end).max(first)
}

/// The span of a run of words, which must not be empty.
pub fn span_of(words: &[Word], run: &Range<usize>) -> Span {
    Span::new(words[run.start].span.start, words[run.end - 1].span.end)
}

/// A word's characters in one spelling, however it was typed: composed, with plain quotes and no ligatures.
pub fn composed(word: &str) -> impl Iterator<Item = char> {
    word.nfkc().filter(|&c| !is_invisible(c)).map(|c| match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '‐'..='―' => '-',
        _ => c,
    })
}

/// A text's characters in lower case and without accents.
pub fn folded(text: &str) -> impl Iterator<Item = char> {
    text.nfd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Offsets;

    fn texts(text: &str) -> Vec<&str> {
        words(text).into_iter().map(|word| word.text).collect()
    }

    #[test]
    fn letters_digits_and_marks_part() {
        assert_eq!(texts("12mm,rin\u{303}o\u{301}n ___."), ["12", "mm", ",", "rin\u{303}o\u{301}n", "___", "."]);
        assert_eq!(composed("e\u{ad}\u{fb00}usio\u{301}n’").collect::<String>(), "effusión'");
    }

    #[test]
    fn every_line_end_gives_the_same_gaps() {
        for end in ["\n", "\r\n", "\r"] {
            let text = format!("a. b {end} c{end}{end}d");
            let gaps: Vec<_> = words(&text).iter().map(|word| word.gap).collect();
            assert_eq!(gaps, [Gap::Paragraph, Gap::None, Gap::Space, Gap::Line, Gap::Paragraph]);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn spans_point_at_their_words(text in "(\\PC|[ \r\n\u{301}\u{ad}a1]){0,40}") {
            let (offsets, words) = (Offsets::new(&text), words(&text));
            for (i, word) in words.iter().enumerate() {
                prop_assert_eq!(offsets.slice(word.span), word.text);
                prop_assert_eq!(words_in(&words, word.span), i..i + 1);
            }
        }
    }
}
