//! A labelled report, as it stands in JSONL.

use serde::{Deserialize, Serialize};

use crate::{Offsets, Span};

/// The longest report that is labelled, in bytes of UTF-8. A long chest report has about 3,000.
pub const MAX_REPORT_BYTES: usize = 1_000_000;

/// An enum whose variants have fixed names in files.
macro_rules! named {
    ($(#[$doc:meta])* $kind:ident { $($variant:ident = $name:literal),+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $kind {
            $(#[serde(rename = $name)] $variant),+
        }

        impl $kind {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),+
                }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.name() == name)
            }
        }

        impl std::fmt::Display for $kind {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}
pub(crate) use named;

named! {
    /// What is said of a finding. A report takes the greatest status among its segments.
    Status { Absent = "absent", Uncertain = "uncertain", Present = "present" }
}
named! { Side { Left = "left", Right = "right", Bilateral = "bilateral" } }
named! { Size { Small = "small", Moderate = "moderate", Large = "large" } }
named! { Change { New = "new", Worse = "worse", Better = "better", Same = "same", Resolved = "resolved" } }
named! {
    /// One of the three things that a segment can state of its findings, for code that treats them alike.
    Attribute { Side = "side", Size = "size", Change = "change" }
}

impl Status {
    /// Present or uncertain.
    pub fn is_positive(self) -> bool {
        self != Self::Absent
    }
}

impl Attribute {
    pub const fn value_count(self) -> usize {
        match self {
            Self::Side => Side::ALL.len(),
            Self::Size => Size::ALL.len(),
            Self::Change => Change::ALL.len(),
        }
    }

    /// The name of the value with this index.
    pub fn value_name(self, index: usize) -> &'static str {
        match self {
            Self::Side => Side::ALL[index].name(),
            Self::Size => Size::ALL[index].name(),
            Self::Change => Change::ALL[index].name(),
        }
    }

    /// Every value of every attribute: its attribute, its index there and its name.
    pub fn values() -> impl Iterator<Item = (Self, usize, &'static str)> {
        Self::ALL.iter().flat_map(|&kind| (0..kind.value_count()).map(move |i| (kind, i, kind.value_name(i))))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub name: String,
    pub status: Status,
    /// How likely the model thinks that the name and status are right. A label that was written down has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<f32>,
}

impl Finding {
    pub fn new(name: &str, status: Status) -> Self {
        Self { name: name.to_owned(), status, score: None }
    }
}

/// A run of words that says one thing. Offsets count code points.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    pub start: usize,
    pub end: usize,
    #[serde(default)]
    pub text: String,
    /// The notes, and the labels that follow from the findings: see [`crate::Ontology::roll_up`].
    #[serde(default)]
    pub labels: Vec<String>,
    #[serde(default)]
    pub findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub side: Option<Side>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<Size>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
}

impl Segment {
    pub fn span(&self) -> Span {
        Span::new(self.start, self.end)
    }

    /// The index of the attribute's value, if the segment states it.
    pub fn attribute(&self, kind: Attribute) -> Option<usize> {
        match kind {
            Attribute::Side => self.side.map(|value| value as usize),
            Attribute::Size => self.size.map(|value| value as usize),
            Attribute::Change => self.change.map(|value| value as usize),
        }
    }

    pub fn set_attribute(&mut self, kind: Attribute, index: Option<usize>) {
        match kind {
            Attribute::Side => self.side = index.map(|i| Side::ALL[i]),
            Attribute::Size => self.size = index.map(|i| Size::ALL[i]),
            Attribute::Change => self.change = index.map(|i| Change::ALL[i]),
        }
    }

    /// The names of the stated attribute values: side, then size, then change.
    pub fn attribute_names(&self) -> impl Iterator<Item = &'static str> {
        Attribute::ALL.iter().filter_map(|&kind| Some(kind.value_name(self.attribute(kind)?)))
    }

    /// Attributes describe a finding that is present, uncertain or resolved.
    pub fn takes_attributes(&self) -> bool {
        self.findings.iter().any(|finding| finding.status.is_positive() || self.change == Some(Change::Resolved))
    }
}

/// A named entity. Entities of different types may nest. Offsets count code points.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entity {
    pub start: usize,
    pub end: usize,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    pub text: String,
}

impl Entity {
    pub fn span(&self) -> Span {
        Span::new(self.start, self.end)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    #[serde(default)]
    pub id: String,
    pub text: String,
    #[serde(default)]
    pub labels: Vec<String>,
    #[serde(default)]
    pub findings: Vec<Finding>,
    /// `None` where the report was not segmented: it has entities, or only report-level labels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub segments: Option<Vec<Segment>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entities: Option<Vec<Entity>>,
    /// Set when the text is not what the model reads, to one of the ontology's `out_of_scope` kinds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub out_of_scope: Option<String>,
}

impl Report {
    pub fn segments(&self) -> &[Segment] {
        self.segments.as_deref().unwrap_or_default()
    }

    pub fn entities(&self) -> &[Entity] {
        self.entities.as_deref().unwrap_or_default()
    }

    /// What the report as a whole says of a finding, if it names it.
    pub fn status(&self, finding: &str) -> Option<Status> {
        self.findings.iter().find(|found| found.name == finding).map(|found| found.status)
    }

    /// The same report for JavaScript, whose offsets count UTF-16 units.
    pub fn into_utf16(mut self) -> Utf16Report {
        let offsets = Offsets::new(&self.text);
        let segments = self.segments.iter_mut().flatten().map(|s| (&mut s.start, &mut s.end));
        for (start, end) in segments.chain(self.entities.iter_mut().flatten().map(|e| (&mut e.start, &mut e.end))) {
            let units = offsets.utf16(Span::new(*start, *end));
            (*start, *end) = (units.start, units.end);
        }
        Utf16Report(self)
    }
}

/// A report whose offsets count UTF-16 units. It can only be serialised, so no code mistakes it for a [`Report`].
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct Utf16Report(Report);
