//! Segments and entities as text, for listings that people read.

use crate::markup::tags;
use crate::{Entity, Ontology, Segment};

impl Segment {
    /// The segment as the markup writes it.
    pub fn marked(&self, ontology: &Ontology) -> String {
        format!("{{{}|{}}}", self.text, tags(self, ontology))
    }
}

impl Entity {
    /// The entity as the markup writes it, without those inside it.
    pub fn marked(&self) -> String {
        format!("[{}|{}]", self.text, self.kind)
    }
}
