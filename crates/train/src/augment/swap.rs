//! Swaps the words for a segment's side and size, and its attributes with them.

use radlabel_core::words::{Case, Word, words, words_in};
use radlabel_core::{Report, Side, Size, Span};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::splice::{plain, splice};

/// Small, moderate and large.
const SIZES: [[&str; 3]; 5] = [
    ["small", "moderate", "large"],
    ["mild", "moderate", "severe"],
    ["minimal", "moderate", "extensive"],
    ["mildly", "moderately", "markedly"],
    ["slight", "moderate", "marked"],
];
/// A segment with one of these gives its side by more than the words "left" and "right".
const SIDED: [&str; 14] = [
    "lingula",
    "lingular",
    "middle",
    "atrium",
    "atrial",
    "ventricle",
    "ventricular",
    "rul",
    "rml",
    "rll",
    "lul",
    "lll",
    "dextroscoliosis",
    "levoscoliosis",
];

fn replacement(word: &Word, text: &str) -> (Span, Report) {
    let text = match word.case() {
        Case::Lower => text.to_owned(),
        Case::Title => text[..1].to_uppercase() + &text[1..],
        Case::Upper => text.to_uppercase(),
    };
    (word.span, plain(text))
}

pub fn sides_and_sizes(mut report: Report, rng: &mut ChaCha8Rng) -> Report {
    let (all, mut edits) = (words(&report.text), Vec::new());
    for segment in report.segments.iter_mut().flatten() {
        let inside = &all[words_in(&all, segment.span())];
        let among = |options: &[&str]| {
            Vec::from_iter(
                inside.iter().filter(|word| options.iter().any(|option| option.eq_ignore_ascii_case(word.text))),
            )
        };

        if let Some(side @ (Side::Left | Side::Right)) = segment.side {
            let other = if side == Side::Left { Side::Right } else { Side::Left };
            let named = among(&[side.name()]);
            if !named.is_empty()
                && among(&[other.name()]).is_empty()
                && among(&SIDED).is_empty()
                && rng.random_bool(0.5)
            {
                edits.extend(named.into_iter().map(|word| replacement(word, other.name())));
                segment.side = Some(other);
            }
        }
        // "Moderate" is in every scale, and does not say which one fits its noun.
        if let (Some(size @ (Size::Small | Size::Large)), [word]) = (segment.size, &among(SIZES.as_flattened())[..])
            && let Some(scale) = SIZES.iter().find(|scale| scale[size as usize].eq_ignore_ascii_case(word.text))
            && among(&["volume", "volumes", "bowel", "heart", "to", "very", "tiny", "trace", "massive"]).is_empty()
        {
            let index = rng.random_range(0..3);
            edits.push(replacement(word, scale[index]));
            segment.size = Some(Size::ALL[index]);
        }
    }
    edits.sort_by_key(|(span, _)| *span);
    splice(report, edits)
}
