//! Finds listed phrases in a text, as whole words, whatever their case and accents.

use std::collections::HashMap;
use std::ops::Range;

use radlabel_core::Span;
use radlabel_core::words::{Gap, folded, words};

/// A word, a mark, or a number with its points and commas, so that "5 mm" is never found in "4,5 mm".
#[derive(Debug)]
pub struct Token {
    pub key: String,
    pub span: Span,
    pub gap: Gap,
}

impl Token {
    pub fn is_numeric(&self) -> bool {
        self.key.starts_with(|c: char| c.is_ascii_digit())
    }
}

pub fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    for word in words(text) {
        let token = Token { key: folded(word.text).collect(), span: word.span, gap: word.gap };
        if let [.., number, mark] = &mut tokens[..]
            && matches!(&*mark.key, "." | "," | "'")
            && [mark.gap, token.gap] == [Gap::None; 2]
            && number.is_numeric()
            && token.is_numeric()
        {
            number.key.extend([&*mark.key, &token.key]);
            number.span.end = token.span.end;
            tokens.pop();
        } else {
            tokens.push(token);
        }
    }
    tokens
}

/// The span of a run of tokens, which must not be empty.
pub fn span_of(run: &[Token]) -> Span {
    Span::new(run[0].span.start, run[run.len() - 1].span.end)
}

/// A tree of phrases, a word to a branch, with a value for each phrase.
pub struct Phrases<T> {
    /// From a node and a word to the next node. The root is node 0.
    branches: Vec<HashMap<String, usize>>,
    values: Vec<Option<T>>,
}

impl<T> Default for Phrases<T> {
    fn default() -> Self {
        Self { branches: vec![HashMap::new()], values: vec![None] }
    }
}

impl<T> Phrases<T> {
    /// The place of a phrase's value, which is empty for a new phrase.
    pub fn entry(&mut self, phrase: &[Token]) -> &mut Option<T> {
        let mut node = 0;
        for token in phrase {
            let fresh = self.values.len();
            node = *self.branches[node].entry(token.key.clone()).or_insert(fresh);
            if node == fresh {
                self.branches.push(HashMap::new());
                self.values.push(None);
            }
        }
        &mut self.values[node]
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.values.iter().flatten()
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.values.iter_mut().for_each(|value| _ = value.take_if(|value| !keep(value)));
    }

    /// The longest phrase that these tokens start with, and its length. None runs over an empty line.
    fn longest(&self, tokens: &[Token]) -> Option<(usize, &T)> {
        let (mut node, mut longest) = (0, None);
        for (i, token) in tokens.iter().enumerate().take_while(|&(i, token)| i == 0 || token.gap != Gap::Paragraph) {
            let Some(&next) = self.branches[node].get(&token.key) else { break };
            node = next;
            longest = self.values[node].as_ref().map(|value| (i + 1, value)).or(longest);
        }
        longest
    }

    /// Cuts the tokens from the left into the longest phrases, and single tokens that start none.
    pub fn cut<'a>(&'a self, tokens: &[Token]) -> impl Iterator<Item = (Range<usize>, Option<&'a T>)> {
        let mut at = 0;
        std::iter::from_fn(move || {
            let (length, value) = self.longest(tokens.get(at..).filter(|rest| !rest.is_empty())?).unzip();
            let run = at..at + length.unwrap_or(1);
            at = run.end;
            Some((run, value))
        })
    }
}
