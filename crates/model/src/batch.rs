//! Cuts texts into windows, and lays windows end to end for the network.

use std::ops::Range;

use crate::card::EncoderShape;
use crate::matrix::Bags;
use crate::tokenise::Tokens;

/// The words that the network reads together, and those among them whose scores are taken from this reading.
#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub read: Range<usize>,
    pub kept: Range<usize>,
}

/// Every word is kept by exactly one window, which shows it about a fifth of a window of context on either side.
pub fn windows(first_rows: &[usize], most_rows: usize) -> Vec<Window> {
    let (words, margin) = (first_rows.len() - 1, most_rows / 5);
    let word_from = |row: usize| first_rows.partition_point(|&first| first < row);
    let words_within = |rows: usize| first_rows.partition_point(|&first| first <= rows) - 1;
    let mut windows = Vec::new();
    let mut next = 0;
    while next < words {
        let start = word_from(first_rows[next].saturating_sub(margin));
        let end = words_within(first_rows[start] + most_rows);
        let kept_end = if end == words { end } else { words_within(first_rows[end] - margin).max(next + 1) };
        windows.push(Window { read: start..end, kept: next..kept_end });
        next = kept_end;
    }
    windows
}

#[derive(Debug, Default)]
pub struct Batch {
    /// The embeddings that make up each row.
    pub rows: Bags,
    /// The number of rows in each window.
    pub lengths: Vec<usize>,
    /// The row that stands for each word that is read.
    pub word_rows: Vec<usize>,
    /// The number of words in each window.
    pub word_counts: Vec<usize>,
    /// Indices into `word_rows`. Over a text's windows, these are its words in order.
    pub kept: Vec<usize>,
}

impl Batch {
    /// All windows of all these texts, in batches that stop growing at `enough_rows`.
    pub fn all<'a>(
        texts: &'a [Tokens],
        shape: &'a EncoderShape,
        enough_rows: usize,
    ) -> impl Iterator<Item = Self> + 'a {
        let cut = |text: &'a Tokens| windows(&text.first_rows, shape.window).into_iter().map(move |w| (text, w));
        let mut windows = texts.iter().flat_map(cut);
        std::iter::from_fn(move || {
            let mut batch = Self::default();
            while batch.rows.iter().len() < enough_rows
                && let Some((text, window)) = windows.next()
            {
                batch.push(text, &window, shape);
            }
            (!batch.lengths.is_empty()).then_some(batch)
        })
    }

    fn push(&mut self, text: &Tokens, window: &Window, shape: &EncoderShape) {
        let rows = text.first_rows[window.read.start]..text.first_rows[window.read.end];
        let (first_row, first_word) = (self.rows.iter().len() + 1, self.word_rows.len());
        self.word_rows.extend(text.first_rows[window.read.clone()].iter().map(|row| first_row + row - rows.start));
        self.kept.extend(window.kept.clone().map(|word| first_word + word - window.read.start));
        self.word_counts.push(window.read.len());
        self.lengths.push(rows.len() + 2);

        // Scaled so that a word's vector is about as long however many parts it has.
        let parts = |ids: &Range<usize>| {
            let weight = (ids.len() as f32).sqrt().recip();
            text.ids[ids.clone()].iter().map(move |&id| (id as usize, weight))
        };
        let position = |index: usize| (shape.first_position() + index, 1.0);
        self.rows.push([(shape.start_token as usize, 1.0), position(0)]);
        for (i, row) in text.rows[rows.clone()].iter().enumerate() {
            let layout = row.layout.map(|id| (id as usize, 1.0));
            self.rows.push(parts(&row.pieces).chain(parts(&row.trigrams)).chain(layout).chain([position(i + 1)]));
        }
        self.rows.push([(shape.end_token as usize, 1.0), position(rows.len() + 1)]);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::matrix::end_to_end;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn windows_fit_and_keep_every_word_once(pieces in prop::collection::vec(1usize..=8, 0..200), most in 32usize..90) {
            let first_rows: Vec<_> = [0].into_iter().chain(end_to_end(pieces.clone()).map(|rows| rows.end)).collect();
            let windows = windows(&first_rows, most);
            prop_assert!(windows.iter().flat_map(|window| window.kept.clone()).eq(0..pieces.len()));
            for Window { read, kept } in windows {
                prop_assert!(read.start <= kept.start && kept.end <= read.end);
                prop_assert!(first_rows[read.end] - first_rows[read.start] <= most);
            }
        }
    }
}
