//! A report in English with its entities, and their projection back onto the Spanish.

use radlabel_core::validate::{Fault, nearest};
use radlabel_core::words::{span_of, words, words_in};
use radlabel_core::{Entity, Ontology, Span};

use crate::{entity, glossary, lexicon, measurements};

/// The paper tried tolerances from 0 to this.
pub const MAX_TOLERANCE: usize = 3;

pub struct Translation {
    /// Each link's span in the English and in the Spanish, in the order of the English.
    links: Vec<(Span, Span)>,
    entities: Vec<Entity>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TranslationFault {
    #[error("the alignment {0:?} is empty or past its text; it is start and end in the Spanish, then in the English")]
    Link([usize; 4]),
    #[error("in the English entities, {0}")]
    Entities(#[from] Fault),
}

impl Translation {
    /// A translation made elsewhere. Each link is a start and an end in the Spanish, then in the English.
    pub fn new(
        spanish: &str,
        english: &str,
        alignment: &[[usize; 4]],
        entities: Vec<Entity>,
    ) -> Result<Self, TranslationFault> {
        let [source, target] = [spanish, english].map(|text| text.chars().count());
        if let Some(&link) = alignment.iter().find(|&&[a, b, c, d]| a >= b || b > source || c >= d || d > target) {
            return Err(TranslationFault::Link(link));
        }
        // Other tools nest entities of one type, so these are not checked as a report's are.
        let types = || Ontology::spanish().names();
        for one in &entities {
            if one.span().is_empty() || one.end > target {
                return Err(Fault::Offsets { span: one.span(), length: target }.into());
            }
            if types().all(|name| name != one.kind) {
                let (name, nearest) = (one.kind.clone(), nearest(&one.kind, types()).to_owned());
                return Err(Fault::Unknown { kind: "entity type", name, nearest }.into());
            }
        }
        Ok(Self::linked(alignment, entities))
    }

    /// Translates with the glossary, and tags the English with the lexicon and the measurement annotator.
    pub fn built_in(spanish: &str) -> Self {
        let (english, alignment) = glossary::translate(spanish);
        Self::linked(&alignment, [lexicon::annotate(&english), measurements(&english)].concat())
    }

    fn linked(alignment: &[[usize; 4]], entities: Vec<Entity>) -> Self {
        let mut links: Vec<_> = alignment.iter().map(|&[a, b, c, d]| (Span::new(c, d), Span::new(a, b))).collect();
        links.sort_unstable();
        Self { links, entities }
    }

    /// The English entities as spans of whole Spanish words. Those of one type may overlap.
    ///
    /// An entity is carried over if it starts where a link starts and ends where a link ends, each within `tolerance`
    /// characters. It then covers the Spanish of all the links from the one to the other.
    pub fn project(&self, spanish: &str, tolerance: usize) -> Vec<Entity> {
        let words = words(spanish);
        let is_mark = |&i: &usize| !words[i].text.starts_with(|c: char| c.is_alphanumeric() || "%°".contains(c));
        let project = |english: &Entity| {
            let run = words_in(&words, self.source_of(english.span(), tolerance)?);
            let run = run.clone().find(|i| !is_mark(i))?..run.rev().find(|i| !is_mark(i))? + 1;
            Some(entity(span_of(&words, &run), &english.kind))
        };
        self.entities.iter().filter_map(project).collect()
    }

    fn source_of(&self, english: Span, tolerance: usize) -> Option<Span> {
        let first = self.links.partition_point(|(target, _)| target.start + tolerance < english.start);
        let near = self.links[first..].iter().take_while(|(target, _)| target.start < english.end);
        let inside = near.filter(|(target, _)| english.start < target.end && target.end <= english.end + tolerance);
        let hull = |a: Span, b: Span| Span::new(a.start.min(b.start), a.end.max(b.end));
        let (target, source) = inside.copied().reduce(|a, b| (hull(a.0, b.0), hull(a.1, b.1)))?;
        (target.start <= english.start + tolerance && english.end <= target.end + tolerance).then_some(source)
    }
}
