//! From a text to the rows that the encoder reads.
//!
//! The text is split into words first, and each word is tokenised alone. So offsets never pass through the tokeniser,
//! and any kind of tokeniser serves.

use std::ops::Range;

use radlabel_core::words::{Gap, Word, composed, folded, words};
use tokenizers::{EncodeOptions, Tokenizer};

use crate::card::{EncoderShape, Pieces};
use crate::{Error, Result};

/// No word of a language is longer, and the bound keeps the cost of a run of noise flat.
const MOST_LETTERS: usize = 32;
/// A word's rows must fit a window with room to spare.
const MOST_SEPARATE_PIECES: usize = 8;

pub struct Tokeniser {
    pieces: Tokenizer,
    options: EncodeOptions,
    shape: EncoderShape,
}

/// One row of the encoder's input. The ranges point into [`Tokens::ids`].
#[derive(Clone, Debug)]
pub struct Row {
    pub pieces: Range<usize>,
    pub trigrams: Range<usize>,
    /// The embeddings of the gap before the word and of its case, which the tokeniser drops.
    pub layout: [u32; 2],
}

pub struct Tokens<'a> {
    pub words: Vec<Word<'a>>,
    pub rows: Vec<Row>,
    /// Each word's first row, and then the number of rows.
    pub first_rows: Vec<usize>,
    /// Rows of the embedding table.
    pub ids: Vec<u32>,
}

impl Tokeniser {
    /// `json` is a `tokenizer.json` in the canonical form of tokenizers 1.0.
    pub fn new(json: &str, shape: &EncoderShape) -> Result<Self> {
        let pieces = tokenizers::from_json(json).map_err(|error| Error::Damaged(format!("its tokeniser: {error}")))?;
        Ok(Self { pieces, options: EncodeOptions::no_specials(), shape: shape.clone() })
    }

    pub fn tokenise<'a>(&self, text: &'a str) -> Result<Tokens<'a>> {
        let words = words(text);
        let (mut rows, mut first_rows) = (Vec::with_capacity(words.len()), Vec::with_capacity(words.len() + 1));
        let mut ids = Vec::with_capacity(text.len() * 3 / 2);
        let (mut spelling, mut pieces) = (String::new(), Vec::new());
        for word in &words {
            self.spell(word, &mut spelling);
            pieces.clear();
            self.pieces.encode_into(&spelling, &self.options, &mut pieces).map_err(|_| Error::Tokenise)?;

            let first_trigram = ids.len();
            self.push_trigrams(spelling.trim_start(), &mut ids);
            let mut trigrams = first_trigram..ids.len();
            ids.extend(pieces.iter().map(|piece| piece.id()).filter(|&id| (id as usize) < self.shape.vocabulary));
            let pieces = trigrams.end..ids.len();

            first_rows.push(rows.len());
            let layout =
                |gap: Gap| [gap as usize, 4 + word.case() as usize].map(|i| (self.shape.first_layout() + i) as u32);
            if self.shape.pieces == Pieces::Merged || pieces.is_empty() {
                rows.push(Row { pieces, trigrams, layout: layout(word.gap) });
                continue;
            }
            let mut gap = word.gap;
            for piece in pieces.take(MOST_SEPARATE_PIECES) {
                let layout = layout(std::mem::replace(&mut gap, Gap::None));
                rows.push(Row { pieces: piece..piece + 1, trigrams: std::mem::take(&mut trigrams), layout });
            }
        }
        first_rows.push(rows.len());
        Ok(Tokens { words, rows, first_rows, ids })
    }

    /// The word as the tokeniser should see it. RoBERTa's needs the space before it.
    fn spell(&self, word: &Word, spelling: &mut String) {
        spelling.clear();
        spelling.extend((word.gap != Gap::None).then_some(' '));
        if word.text.is_ascii() {
            spelling.push_str(&word.text[..word.text.len().min(MOST_LETTERS)]);
            if self.shape.lowercase {
                spelling.make_ascii_lowercase();
            }
        } else if self.shape.lowercase {
            spelling.extend(composed(word.text).flat_map(char::to_lowercase).take(MOST_LETTERS));
        } else {
            spelling.extend(composed(word.text).take(MOST_LETTERS));
        }
    }

    /// A misspelt or inflected word falls into other pieces, but keeps most of its trigrams.
    fn push_trigrams(&self, word: &str, ids: &mut Vec<u32>) {
        if self.shape.trigrams == 0 || !word.starts_with(char::is_alphabetic) {
            return;
        }
        let letters = [' '].into_iter().chain(folded(word)).chain([' ']);
        let packed = letters.scan(0u64, |last_three, letter| {
            *last_three = (*last_three << 21 | u64::from(letter)) & (u64::MAX >> 1);
            Some(*last_three)
        });
        let bucket = |trigram: u64| (trigram.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize % self.shape.trigrams;
        ids.extend(packed.skip(2).map(|trigram| (self.shape.vocabulary + bucket(trigram)) as u32));
    }
}
