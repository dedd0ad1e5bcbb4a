//! The built-in cases, and a teacher's file of cases.

use std::collections::HashSet;
use std::rc::Rc;

use base64::prelude::*;
use radlabel_core::compare::{Urgencies, unreadable, with_urgencies};
use radlabel_core::validate::validate;
use radlabel_core::{Ontology, Report, markup};
use serde::{Deserialize, Serialize};

use crate::stored::Stored;

pub const MAX_FILE_BYTES: usize = 200_000_000;
pub const MAX_IMAGE_BYTES: usize = 30_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Difficulty {
    Easy,
    #[default]
    Medium,
    Hard,
}

impl Difficulty {
    pub const TITLES: [(Self, &str); 3] = [(Self::Easy, "Easy"), (Self::Medium, "Medium"), (Self::Hard, "Hard")];
}

/// A PNG or a JPEG as a `data:` URL. A case file can hold no other URL, and so cannot make the page fetch anything.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub struct Image(pub Rc<str>);

impl Image {
    /// The media type, if the bytes start as a PNG or a JPEG does.
    pub fn media_type(bytes: &[u8]) -> Option<&'static str> {
        let types = [(&b"\x89PNG\r\n\x1a\n"[..], "image/png"), (b"\xff\xd8\xff", "image/jpeg")];
        types.into_iter().find(|(start, _)| bytes.starts_with(start)).map(|(_, name)| name)
    }

    pub fn new(bytes: &[u8]) -> Option<Self> {
        Some(Self(format!("data:{};base64,{}", Self::media_type(bytes)?, BASE64_STANDARD.encode(bytes)).into()))
    }

    fn is_sound(&self) -> bool {
        let parts = self.0.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"));
        parts.is_some_and(|(name, data)| BASE64_STANDARD.decode(data).is_ok_and(|b| Self::media_type(&b) == Some(name)))
    }
}

impl From<String> for Image {
    fn from(url: String) -> Self {
        Self(url.into())
    }
}

impl From<Image> for String {
    fn from(image: Image) -> Self {
        image.0.to_string()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Case<Reference = Report> {
    pub id: String,
    pub title: String,
    pub difficulty: Difficulty,
    pub history: String,
    /// What is to be seen, for a case without images.
    pub description: String,
    pub images: Vec<Image>,
    /// It has no segments until it has been labelled.
    pub report: Reference,
    pub teaching_point: String,
}

impl Case {
    /// What a teacher still has to add.
    pub fn lack(&self) -> Option<&'static str> {
        match self {
            _ if self.title.trim().is_empty() => Some("a title"),
            _ if self.images.is_empty() && self.description.trim().is_empty() => Some("an image or a description"),
            _ => unreadable(&self.report).map(|_| "a labelled reference report"),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CaseSet {
    pub title: String,
    #[serde(default)]
    pub urgencies: Urgencies,
    pub cases: Vec<Case>,
}

impl CaseSet {
    pub fn built_in() -> Self {
        #[derive(Deserialize)]
        struct Marked {
            cases: Vec<Case<String>>,
        }
        let Marked { cases } =
            toml::from_str(include_str!("../../cases/cases.toml")).expect("the cases are valid TOML");
        let labelled =
            |Case { id, title, difficulty, history, description, images, report, teaching_point }: Case<String>| {
                let report = markup::parse(&report, Ontology::chest()).expect("the cases are valid markup");
                Case { id, title, difficulty, history, description, images, report, teaching_point }
            };
        Self { title: "Built-in cases".to_owned(), cases: cases.into_iter().map(labelled).collect(), ..Self::default() }
    }

    /// The chest ontology, with the teacher's urgencies.
    pub fn ontology(&self) -> Ontology {
        with_urgencies(Ontology::chest(), &self.urgencies).expect("urgencies are checked when they are read")
    }

    /// Whether it can be handed out.
    pub fn check_complete(&self) -> Result<(), String> {
        match self.cases.iter().zip(1..).find_map(|(case, number)| Some((number, case.lack()?))) {
            Some((number, lack)) => Err(format!("Case {number} needs {lack}.")),
            None if self.cases.is_empty() => Err("There is no case.".to_owned()),
            None => Ok(()),
        }
    }
}

impl Stored for CaseSet {
    const NAME: &str = "case file";
    const VERSION: u32 = 1;

    fn settle(&mut self) -> Result<(), String> {
        with_urgencies(Ontology::chest(), &self.urgencies).map_err(|fault| format!("in its urgencies, {fault}"))?;
        let mut ids = HashSet::new();
        for (case, number) in self.cases.iter_mut().zip(1..) {
            validate(&case.report, Ontology::chest()).map_err(|fault| format!("in case {number}, {fault}"))?;
            Ontology::chest().roll_up(&mut case.report);
            if !case.images.iter().all(Image::is_sound) {
                return Err(format!("in case {number}, an image is no PNG or JPEG"));
            }
            if case.id.is_empty() || !ids.insert(case.id.clone()) {
                return Err(format!("case {number} has no id of its own"));
            }
        }
        Ok(())
    }

    /// Where both have a case, this set's own version stays.
    fn take_in(&mut self, mut earlier: Self) {
        let own: HashSet<_> = self.cases.iter().map(|case| case.id.clone()).collect();
        earlier.cases.retain(|case| !own.contains(&case.id));
        self.cases.extend(earlier.cases);
        self.urgencies.take_in(earlier.urgencies);
        if self.title.is_empty() {
            self.title = earlier.title;
        }
    }
}

#[cfg(test)]
mod tests {
    use radlabel_core::Urgency;

    use super::*;

    const SAMPLE: &str = include_str!("cases-v1.json");

    #[test]
    fn the_built_in_cases_are_whole_and_cover_the_urgent_findings() {
        let set = CaseSet::built_in();
        assert!(set.cases.len() >= 30 && set.check_complete().is_ok());
        assert_eq!(CaseSet::read(set.write().as_bytes()).as_ref(), Ok(&set));
        assert!(set.cases.is_sorted_by_key(|case| case.difficulty));
        for term in Ontology::chest().findings.iter().filter(|term| term.urgency > Urgency::Routine) {
            let shows = |case: &Case| case.report.status(&term.name).is_some_and(|status| status.is_positive());
            assert!(set.cases.iter().any(shows), "{}", term.name);
        }
    }

    #[test]
    fn a_file_of_version_one_is_read() {
        let set = CaseSet::read(SAMPLE.as_bytes()).unwrap();
        assert_eq!((set.check_complete(), &set.cases[0].report.labels[..]), (Ok(()), &["hernia".to_owned()][..]));
        assert_eq!(set.ontology().finding("hernia").unwrap().urgency, Urgency::Urgent);
    }

    #[test]
    fn each_kind_of_damage_is_named() {
        let faults = [
            (SAMPLE[..300].to_owned(), "The case file is damaged: invalid JSON: it ends too soon."),
            ("id,text\n1,Clear.".to_owned(), "This is no case file"),
            (SAMPLE.replace("\"version\": 1", "\"version\": 2"), "needs a newer radlabel"),
            (SAMPLE.replace("\"end\": 14", "\"end\": 99"), "in case 1, the offsets"),
            (SAMPLE.replace("\"name\": \"hernia", "\"name\": \"hernai"), "in case 1, unknown finding"),
            (SAMPLE.replace("\"hernia\": ", "\"hernai\": "), "in its urgencies"),
            (SAMPLE.replace("data:image/png;base64,", "picture.png?"), "an image is no PNG or JPEG"),
            (SAMPLE.replace("\"easy\"", "\"Hiatus hernia.\""), "expected one of"),
        ];
        for (file, cause) in faults {
            let error = CaseSet::read(file.as_bytes()).unwrap_err();
            assert!(error.contains(cause) && !error.contains("Hiatus"), "{error}");
        }
    }
}
