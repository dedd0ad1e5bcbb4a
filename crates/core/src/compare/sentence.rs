//! A discrepancy in plain words.

use super::{Comparison, Kind, Point, Statement};
use crate::{Change, Status};

/// What the two reports are called.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Voice {
    pub draft: &'static str,
    pub reference: &'static str,
}

impl Kind {
    pub fn title(self) -> &'static str {
        match self {
            Self::FalseFinding => "Overcalled",
            Self::MissedFinding => "Missed",
            Self::WrongSide => "Wrong side",
            Self::WrongSize => "Wrong size",
            Self::WrongCertainty => "Wrong certainty",
            Self::WrongChange => "Wrong change",
        }
    }
}

impl Comparison {
    /// Such as "2 discrepancies, 1 major".
    pub fn verdict(&self) -> String {
        match (&self.not_compared, self.discrepancies.len(), self.majors()) {
            (Some(cause), ..) => format!("not compared, as {cause}"),
            (None, 0, _) => "no discrepancy".to_owned(),
            (None, 1, majors) => format!("1 {} discrepancy", if majors == 0 { "minor" } else { "major" }),
            (None, count, 0) => format!("{count} minor discrepancies"),
            (None, count, majors) => format!("{count} discrepancies, {majors} major"),
        }
    }
}

impl Point {
    /// The finding as it stands within a sentence, such as "left pleural effusion".
    pub fn subject(&self) -> String {
        // "COPD" stays as it is.
        let is_acronym = self.title.chars().nth(1).is_some_and(char::is_uppercase);
        let title = if is_acronym { self.title.clone() } else { self.title.to_lowercase() };
        // "The other fracture" would be a second one.
        let title = title.strip_prefix("other ").unwrap_or(&title);
        self.side.map_or_else(|| title.to_owned(), |side| format!("{side} {title}"))
    }
}

impl Statement {
    fn is(&self, status: Status) -> bool {
        self.says == Some(status.name())
    }

    fn hedge(&self) -> &'static str {
        if self.is(Status::Uncertain) { "possible " } else { "" }
    }

    fn word(&self) -> &'static str {
        if self.says == Some(Change::Same.name()) { "unchanged" } else { self.says.unwrap_or_default() }
    }
}

impl Voice {
    pub const DRAFT: Self = Self { draft: "the draft", reference: "the final report" };
    pub const LEARNER: Self = Self { draft: "your answer", reference: "the reference" };

    pub fn sentence(self, kind: Kind, point: &Point) -> String {
        let (Self { draft, reference }, subject) = (self, point.subject());
        let (ours, theirs) = (&point.draft, &point.reference);
        let predicate = match kind {
            Kind::FalseFinding => {
                let answer = if theirs.is(Status::Absent) { "denies" } else { "does not" };
                format!("describes {}{subject}, which {reference} {answer}", ours.hedge())
            }
            Kind::MissedFinding => {
                let verb = if ours.is(Status::Absent) { "denies" } else { "leaves out" };
                format!("{verb} the {}{subject} that {reference} describes", theirs.hedge())
            }
            Kind::WrongSide => {
                format!("has the {subject} on the {}, but {reference} on the {}", ours.word(), theirs.word())
            }
            Kind::WrongSize | Kind::WrongChange => {
                format!("calls the {subject} {}, but {reference} says {}", ours.word(), theirs.word())
            }
            Kind::WrongCertainty if ours.is(Status::Present) => {
                format!("is sure of the {subject}, but {reference} is not")
            }
            Kind::WrongCertainty => format!("is unsure of the {subject}, but {reference} is sure"),
        };
        let (initial, rest) = draft.split_at(draft.ceil_char_boundary(1));
        format!("{}{rest} {predicate}.", initial.to_uppercase())
    }
}
