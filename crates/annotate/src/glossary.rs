//! A rough translation into English, phrase by phrase, which knows where each phrase came from.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use radlabel_core::words::Gap;
use radlabel_core::{Offsets, Span};
use serde::Deserialize;

use crate::phrases::{Phrases, Token, span_of, tokens};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Part {
    Nouns,
    Adjectives,
    Other,
}

type Entries = BTreeMap<Part, BTreeMap<String, String>>;

fn entries() -> Entries {
    toml::from_str(include_str!("../data/glossary.toml")).expect("the built-in glossary is valid")
}

static GLOSSARY: LazyLock<Phrases<(Part, String)>> = LazyLock::new(|| {
    let mut glossary = Phrases::default();
    for (part, entries) in entries() {
        entries.into_iter().for_each(|(spanish, english)| *glossary.entry(&stems(&spanish)) = Some((part, english)));
    }
    glossary
});

/// Tokens without the endings of number and gender. A stem ends in a hyphen, so that "masa" is not "más".
fn stems(text: &str) -> Vec<Token> {
    let mut tokens = tokens(text);
    for Token { key, .. } in tokens.iter_mut().filter(|token| token.key.len() > 3) {
        key.truncate(key.strip_suffix('s').unwrap_or(key).len());
        if key.len() > 3 {
            key.truncate(key.strip_suffix(['a', 'e', 'o']).unwrap_or(key).len());
            key.push('-');
        }
    }
    tokens
}

struct Piece<'a> {
    english: &'a str,
    source: Span,
    part: Part,
}

/// The English, and for each phrase its start and end in the Spanish and then in the English. A word that the glossary
/// lacks is copied.
pub fn translate(spanish: &str) -> (String, Vec<[usize; 4]>) {
    let (tokens, offsets) = (stems(spanish), Offsets::new(spanish));
    let (mut pieces, gaps): (Vec<_>, Vec<_>) = GLOSSARY
        .cut(&tokens)
        .map(|(run, entry)| {
            let (gap, source) = (tokens[run.start].gap, span_of(&tokens[run]));
            let (part, english) = entry.map_or((Part::Other, offsets.slice(source)), |(part, word)| (*part, word));
            (Piece { english, source, part }, gap)
        })
        .unzip();
    put_adjectives_first(&mut pieces, &gaps);

    let (mut english, mut length, mut alignment) = (String::new(), 0, Vec::new());
    for (piece, gap) in pieces.iter().zip(gaps) {
        let space = match gap {
            _ if length == 0 => "",
            Gap::None => "",
            Gap::Space => " ",
            Gap::Line => "\n",
            Gap::Paragraph => "\n\n",
        };
        english.extend([space, piece.english]);
        let start = length + space.len();
        length = start + piece.english.chars().count();
        alignment.push([piece.source.start, piece.source.end, start, length]);
    }
    (english, alignment)
}

/// "Lóbulo inferior izquierdo" is "left lower lobe": the same words backwards.
fn put_adjectives_first(pieces: &mut [Piece], gaps: &[Gap]) {
    let mut at = 0;
    while at < pieces.len() {
        let follows =
            |&i: &usize| pieces[at].part == Part::Nouns && pieces[i].part == Part::Adjectives && gaps[i] == Gap::Space;
        let end = at + 1 + (at + 1..pieces.len()).take_while(follows).count();
        pieces[at..end].reverse();
        at = end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_entry_hides_another() {
        assert_eq!(GLOSSARY.values().count(), entries().values().flatten().count());
    }

    #[test]
    fn adjectives_move_and_unknown_words_stay() {
        let (english, alignment) = translate("Más MASAS hepaticas de 3mm, ñandú.");
        assert_eq!(english, "Más hepatic mass of 3mm, ñandú.");
        assert_eq!(alignment[1..3], [[10, 19, 4, 11], [4, 9, 12, 16]]);
    }
}
