//! Places in a text.

use std::ops::Range;

/// A run of code points in a report's text. The end is exclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn len(self) -> usize {
        self.end.saturating_sub(self.start)
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// How many code points the two share.
    pub fn overlap(self, other: Self) -> usize {
        self.end.min(other.end).saturating_sub(self.start.max(other.start))
    }
}

/// Converts between the code points that spans count, Rust's bytes and JavaScript's UTF-16 units.
///
/// An offset past the end of the text stands for its end.
pub struct Offsets<'a> {
    text: &'a str,
    /// The byte and the UTF-16 offset of each code point and of the end. Empty for ASCII, where all three agree.
    starts: Vec<(usize, usize)>,
}

impl<'a> Offsets<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut starts = Vec::new();
        if !text.is_ascii() {
            let mut units = 0;
            for (byte, c) in text.char_indices() {
                starts.push((byte, units));
                units += c.len_utf16();
            }
            starts.push((text.len(), units));
        }
        Self { text, starts }
    }

    /// The length of the text in code points.
    pub fn code_points(&self) -> usize {
        self.starts.len().checked_sub(1).unwrap_or(self.text.len())
    }

    fn start(&self, code_point: usize) -> (usize, usize) {
        let at = code_point.min(self.code_points());
        self.starts.get(at).copied().unwrap_or((at, at))
    }

    pub fn bytes(&self, span: Span) -> Range<usize> {
        self.start(span.start).0..self.start(span.end.max(span.start)).0
    }

    pub fn slice(&self, span: Span) -> &'a str {
        &self.text[self.bytes(span)]
    }

    pub fn utf16(&self, span: Span) -> Range<usize> {
        self.start(span.start).1..self.start(span.end).1
    }

    pub fn span_of_bytes(&self, bytes: Range<usize>) -> Span {
        self.span_of(bytes, |start| start.0)
    }

    pub fn span_of_utf16(&self, units: Range<usize>) -> Span {
        self.span_of(units, |start| start.1)
    }

    fn span_of(&self, range: Range<usize>, offset: fn(&(usize, usize)) -> usize) -> Span {
        let find = |at| if self.starts.is_empty() { at } else { self.starts.partition_point(|s| offset(s) < at) };
        Span::new(find(range.start).min(self.code_points()), find(range.end).min(self.code_points()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_emoji_is_one_code_point_four_bytes_and_two_units() {
        let offsets = Offsets::new("é🫁 lung");
        let lung = Span::new(3, 7);
        assert_eq!((offsets.slice(lung), offsets.bytes(lung), offsets.utf16(lung)), ("lung", 7..11, 4..8));
        assert_eq!((offsets.span_of_bytes(7..11), offsets.span_of_utf16(4..8)), (lung, lung));
    }

    #[test]
    fn offsets_past_the_end_stand_for_the_end() {
        assert_eq!(Offsets::new("lung").slice(Span::new(2, 99)), "ng");
        assert_eq!(Offsets::new("pulmón").slice(Span::new(4, 99)), "ón");
    }
}
