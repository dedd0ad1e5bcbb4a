//! Tag schemes: how runs of words are written as one tag a word.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A scheme uses the first [`Scheme::tag_count`] of these, so `tag as usize` is its column of scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Outside,
    Begin,
    Inside,
    End,
    Single,
}

pub const TAGS: [Tag; 5] = [Tag::Outside, Tag::Begin, Tag::Inside, Tag::End, Tag::Single];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scheme {
    Bio,
    /// A run of one word is a lone `Begin`.
    Iobe,
    Iobes,
}

impl Scheme {
    pub fn tag_count(self) -> usize {
        match self {
            Self::Bio => 3,
            Self::Iobe => 4,
            Self::Iobes => 5,
        }
    }

    /// Whether `to` may follow `from`. The text's two edges count as `Outside`.
    pub fn allows(self, from: Tag, to: Tag) -> bool {
        let open = matches!(from, Tag::Begin | Tag::Inside);
        let continues = matches!(to, Tag::Inside | Tag::End);
        let may_close = self == Self::Bio || self == Self::Iobe && from == Tag::Begin;
        if continues { open } else { !open || may_close }
    }

    pub fn is_valid(self, tags: &[Tag]) -> bool {
        let edge = [Tag::Outside];
        edge.iter().chain(tags).zip(tags.iter().chain(&edge)).all(|(&from, &to)| self.allows(from, to))
    }

    /// The runs must not overlap.
    pub fn encode(self, runs: &[Range<usize>], words: usize) -> Vec<Tag> {
        let mut tags = vec![Tag::Outside; words];
        for run in runs.iter().filter(|run| !run.is_empty()) {
            tags[run.clone()].fill(Tag::Inside);
            if self != Self::Bio {
                tags[run.end - 1] = Tag::End;
            }
            tags[run.start] = if self == Self::Iobes && run.len() == 1 { Tag::Single } else { Tag::Begin };
        }
        tags
    }
}

/// The runs that tags of any scheme stand for. An invalid sequence is read kindly: a stray `Inside` or `End` opens a run.
pub fn decode(tags: &[Tag]) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    let mut open = false;
    for (i, &tag) in tags.iter().enumerate() {
        match (tag, runs.last_mut()) {
            (Tag::Outside, _) => {}
            (Tag::Inside | Tag::End, Some(run)) if open => run.end = i + 1,
            _ => runs.push(i..i + 1),
        }
        open = matches!(tag, Tag::Begin | Tag::Inside);
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_scheme_writes_valid_tags_that_read_back() {
        let runs = [0..1, 1..3, 4..8, 8..9];
        for scheme in [Scheme::Bio, Scheme::Iobe, Scheme::Iobes] {
            let tags = scheme.encode(&runs, 9);
            assert!(scheme.is_valid(&tags) && tags.iter().all(|&tag| (tag as usize) < scheme.tag_count()));
            assert_eq!(decode(&tags), runs);
        }
    }

    #[test]
    fn stray_and_unclosed_tags_are_invalid() {
        assert!(!Scheme::Bio.is_valid(&[Tag::Outside, Tag::Inside]));
        assert!(!Scheme::Iobe.is_valid(&[Tag::Begin, Tag::Inside]));
        assert!(!Scheme::Iobes.is_valid(&[Tag::Begin]));
    }
}
