//! Tags anatomy, findings and severity in English, from lists of terms.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use radlabel_core::Entity;
use radlabel_core::words::Gap;
use serde::Deserialize;

use crate::phrases::{Phrases, span_of, tokens};
use crate::{ANATOMY, DEGREE, FINDING, entity};

/// data/lexicon.toml says what each does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    Anatomy,
    Finding,
    Vague,
    Severity,
    Modifier,
    Side,
}

fn terms() -> BTreeMap<Role, Vec<String>> {
    toml::from_str(include_str!("../data/lexicon.toml")).expect("the built-in lexicon is valid")
}

static LEXICON: LazyLock<Phrases<Role>> = LazyLock::new(|| {
    let mut lexicon = Phrases::default();
    for (role, terms) in terms() {
        terms.iter().for_each(|term| *lexicon.entry(&tokens(term)) = Some(role));
    }
    lexicon
});

pub fn annotate(english: &str) -> Vec<Entity> {
    let tokens = tokens(english);
    let terms: Vec<_> = LEXICON.cut(&tokens).map(|(run, role)| (run, role.copied())).collect();
    let mut found = Vec::new();
    for (i, (head, role)) in terms.iter().enumerate() {
        let (kind, joining): (_, &[Role]) = match role {
            Some(Role::Anatomy) => (ANATOMY, &[Role::Modifier, Role::Side]),
            Some(Role::Finding | Role::Vague) => (FINDING, &[Role::Modifier]),
            Some(Role::Severity) => (DEGREE, &[]),
            _ => continue,
        };
        let before = terms[..i].iter().rev();
        let joined = before.take_while(|(run, role)| {
            role.is_some_and(|role| joining.contains(&role)) && tokens[run.end].gap == Gap::Space
        });
        let first = joined.last().map_or(head.start, |(run, _)| run.start);
        if first < head.start || *role != Some(Role::Vague) {
            found.push(entity(span_of(&tokens[first..head.end]), kind));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_term_has_two_roles() {
        assert_eq!(LEXICON.values().count(), terms().values().flatten().count());
    }
}
