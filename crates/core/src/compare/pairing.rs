//! Finds each report's partners: by id across several inputs, or by column in one table.

use std::collections::HashMap;

use crate::words::folded;

/// Why a report is in no pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unpartnered {
    #[error("has no partner")]
    Alone,
    #[error("stands more than once in one input, so its partner is in doubt")]
    Repeated,
    #[error("is empty")]
    Blank,
}

#[derive(Debug, Default, PartialEq)]
pub struct Pairing {
    /// For each id that every input has once, its index in each. They are in the order of the first input.
    pub partners: Vec<Vec<usize>>,
    /// An input, an index in it, and why that report is left out.
    pub left_out: Vec<(usize, usize, Unpartnered)>,
}

/// Pairs the ids of several inputs. Space around an id does not count.
pub fn by_id(inputs: &[Vec<&str>]) -> Pairing {
    let mut places: HashMap<&str, Vec<(usize, usize)>> = HashMap::new();
    let all =
        || inputs.iter().enumerate().flat_map(|(i, ids)| ids.iter().enumerate().map(move |(j, id)| (i, j, id.trim())));
    all().for_each(|(input, index, id)| places.entry(id).or_default().push((input, index)));
    let mut pairing = Pairing::default();
    for (input, index, id) in all() {
        let places = &places[id];
        let fault = match places.len() {
            _ if id.is_empty() => Some(Unpartnered::Blank),
            count if count > inputs.len() || places.array_windows().any(|[a, b]| a.0 == b.0) => {
                Some(Unpartnered::Repeated)
            }
            count => (count < inputs.len()).then_some(Unpartnered::Alone),
        };
        match fault {
            Some(fault) => pairing.left_out.push((input, index, fault)),
            None if input == 0 => pairing.partners.push(places.iter().map(|place| place.1).collect()),
            None => {}
        }
    }
    pairing
}

/// The usual words for the draft and for the final report in the name of a column.
const ROLES: [&[&str]; 2] = [&["draft", "preliminary", "prelim", "provisional"], &["final", "signed", "verified"]];

/// The columns of drafts and of final reports, each where exactly one has a usual name: "Draft", or "final_report".
pub fn usual_columns(names: &[String]) -> [Option<&String>; 2] {
    ROLES.map(|words| {
        let mut found = names.iter().filter(|name| {
            let key: String = folded(name).filter(|c| c.is_alphanumeric()).collect();
            words.contains(&key.replace("report", "").replace("text", "").as_str())
        });
        found.next().filter(|_| found.next().is_none())
    })
}

/// The year and month of a date that starts as ISO 8601 does. Other forms leave the month in doubt.
pub fn month(date: &str) -> Option<&str> {
    let month = date.trim().get(..7)?;
    let is_iso = month.bytes().enumerate().all(|(i, byte)| if i == 4 { byte == b'-' } else { byte.is_ascii_digit() });
    is_iso.then_some(month)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_id_that_each_input_has_once_is_paired() {
        let pairing = by_id(&[vec!["b", "a ", "twice", "twice", "x", ""], vec!["a", "twice", "b", ""]]);
        assert_eq!(pairing.partners, [[0, 2], [1, 0]]);
        let (repeated, blank) = (Unpartnered::Repeated, Unpartnered::Blank);
        let left_out = [(0, 2, repeated), (0, 3, repeated), (0, 4, Unpartnered::Alone), (0, 5, blank)];
        assert_eq!(pairing.left_out, [&left_out[..], &[(1, 1, repeated), (1, 3, blank)]].concat());
    }

    #[test]
    fn columns_are_known_by_their_whole_name() {
        let names = ["Draft date", "Prelim Report", "final_text", "Signed"].map(String::from);
        assert_eq!(usual_columns(&names[..3]), [Some(&names[1]), Some(&names[2])]);
        assert_eq!(usual_columns(&names)[1], None);
    }

    #[test]
    fn only_an_iso_date_has_a_month() {
        assert_eq!(["2026-03-09 14:00", "03/09/2026", "é"].map(month), [Some("2026-03"), None, None]);
    }
}
