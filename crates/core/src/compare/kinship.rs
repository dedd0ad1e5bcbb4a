//! Which findings are names for one thing. `kinship.toml` says what each relation means.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Kinship {
    same: Vec<Vec<String>>,
    alike: Vec<[String; 2]>,
    unpaired: Vec<String>,
    diffuse: Vec<String>,
    signs: BTreeMap<String, Vec<String>>,
}

static KINSHIP: LazyLock<Kinship> =
    LazyLock::new(|| toml::from_str(include_str!("kinship.toml")).expect("the built-in kinship is valid"));

fn has(names: &[String], name: &str) -> bool {
    names.iter().any(|other| other == name)
}

/// The first of the names for the same thing as this finding.
pub fn family(name: &str) -> &str {
    KINSHIP.same.iter().find(|names| has(names, name)).map_or(name, |names| &names[0])
}

/// A finding's place among the names for the same thing.
pub fn rank(name: &str) -> usize {
    KINSHIP.same.iter().find_map(|names| names.iter().position(|other| other == name)).unwrap_or(0)
}

pub fn are_alike(a: &str, b: &str) -> bool {
    a != b && KINSHIP.alike.iter().any(|pair| has(pair, a) && has(pair, b))
}

pub fn is_unpaired(name: &str) -> bool {
    has(&KINSHIP.unpaired, name)
}

pub fn is_diffuse(name: &str) -> bool {
    has(&KINSHIP.diffuse, name)
}

pub fn is_sign(name: &str) -> bool {
    KINSHIP.signs.contains_key(name)
}

pub fn is_sign_of(sign: &str, finding: &str) -> bool {
    KINSHIP.signs.get(sign).is_some_and(|findings| has(findings, finding))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Ontology;

    #[test]
    fn every_name_is_a_chest_finding() {
        let Kinship { same, alike, unpaired, diffuse, signs } = &*KINSHIP;
        let lists = same.iter().chain(signs.values()).chain([unpaired, diffuse]).flatten();
        for name in lists.chain(alike.iter().flatten()).chain(signs.keys()) {
            assert!(Ontology::chest().finding(name).is_some(), "{name}");
        }
    }

    #[test]
    fn no_two_findings_are_signs_of_each_other() {
        assert!(KINSHIP.signs.iter().all(|(sign, findings)| findings.iter().all(|other| !is_sign_of(other, sign))));
    }
}
