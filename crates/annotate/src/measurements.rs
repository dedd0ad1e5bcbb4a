//! Finds measurements by their form, in Spanish or English: "4,5 mm", "8.2 x 3.1cm", "2-3 cm/s", "0,65".

use radlabel_core::words::Gap;
use radlabel_core::{Entity, Span};

use crate::phrases::{Token, span_of, tokens};
use crate::{MEASURE, entity};

/// In lower case and without accents.
const UNITS: &str = "% ° º mm mms cm cms m cc ml dl l mg mcg µg μg ng pg g gr grs kg mmol meq u ui mmhg kpa uh hu lpm \
    bpm fr gy mci mbq mhz milimetro milimetros centimetro centimetros mililitros litros gramos grados millimetres \
    millimeters centimetres centimeters millilitres milliliters litres liters grams degrees";
/// Ages and durations are no measures, but a unit of time can follow a slash.
const TIMES: &str = "s seg sec min minutos minutes h hs hora horas hours dia dias days sem semanas weeks mes meses \
    month months ano anos years";
const PRODUCT_SIGNS: &str = "x × * por by";
const RANGE_SIGNS: &str = "- – a to";

fn is_in(list: &str, token: &Token) -> bool {
    token.gap != Gap::Paragraph && list.split(' ').any(|word| word == token.key)
}

/// In "3cmx2cm" the unit and the sign are one word.
fn parted(mut token: Token) -> impl Iterator<Item = Token> {
    let sign = matches!(&*token.key, "mmx" | "cmx").then(|| {
        token.key.pop();
        token.span.end -= 1;
        Token { key: "x".into(), span: Span::new(token.span.end, token.span.end + 1), gap: Gap::None }
    });
    std::iter::once(token).chain(sign)
}

pub fn measurements(text: &str) -> Vec<Entity> {
    let tokens: Vec<_> = tokens(text).into_iter().flat_map(parted).collect();
    let (mut found, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        // The digits of "L4" and "T2" belong to a name.
        let in_a_name = at > 0 && tokens[at].gap == Gap::None && tokens[at - 1].key.ends_with(char::is_alphabetic);
        let (length, is_measure) = if in_a_name { (0, false) } else { run_of_numbers(&tokens[at..]) };
        if is_measure {
            found.push(entity(span_of(&tokens[at..at + length]), MEASURE));
        }
        at += length.max(1);
    }
    found
}

/// The length of the joined numbers that the tokens start with, and whether they are a measurement: they have a unit,
/// are dimensions, or hold a decimal.
fn run_of_numbers(tokens: &[Token]) -> (usize, bool) {
    let (mut length, mut is_measure, mut at) = (0, false, 0);
    while let Some(number) = tokens.get(at).filter(|token| is_number(token)) {
        let unit = unit_length(&tokens[at + 1..]);
        is_measure |= unit > 0 || number.key.contains(['.', ',']) || at > 0 && is_in(PRODUCT_SIGNS, &tokens[length]);
        length = at + 1 + unit;
        match &tokens[length..] {
            [time, ..] if unit == 0 && is_in(TIMES, time) => return (length, false),
            // "3 mm a 2 cm del hilio" is two measurements, so a range has no unit before its sign.
            [sign, ..] if is_in(PRODUCT_SIGNS, sign) || unit == 0 && is_in(RANGE_SIGNS, sign) => at = length + 1,
            _ => break,
        }
    }
    (length, is_measure)
}

/// "1.250,5" is a number, and the date "3.11.2020" is none.
fn is_number(token: &Token) -> bool {
    let groups: Vec<_> = token.key.split(['.', ',']).collect();
    token.is_numeric() && (groups.len() < 3 || groups[1..groups.len() - 1].iter().all(|group| group.len() == 3))
}

/// The number of tokens in a unit such as "mm", "cm3" or "ml/min".
fn unit_length(tokens: &[Token]) -> usize {
    let power = |at: usize| at + usize::from(tokens.get(at).is_some_and(|t| t.gap == Gap::None && is_in("2 3 ² ³", t)));
    let mut length = match tokens {
        [unit, ..] if is_in(UNITS, unit) => power(1),
        _ => return 0,
    };
    while let [slash, per, ..] = &tokens[length..]
        && slash.key == "/"
        && (is_in(UNITS, per) || is_in(TIMES, per))
    {
        length = power(length + 2);
    }
    length
}
