//! The XML of Open-I, the Indiana University chest X-ray collection: one report a file.

use super::join_sections;
use super::xml::{Node, attribute, walk};
use crate::{Problem, Record};

pub fn record(xml: &str) -> Result<Record, Problem> {
    let (mut id, mut citations) = (String::new(), 0);
    let (mut sections, mut in_section) = (Vec::<(String, String)>::new(), false);
    walk(xml, false, |node| match node {
        Node::Open(tag) => match tag.local_name().as_ref() {
            "eCitation" => citations += 1,
            "uId" => id = attribute(tag, "id"),
            "AbstractText" => {
                sections.push((attribute(tag, "Label"), String::new()));
                in_section = true;
            }
            _ => {}
        },
        Node::Close("AbstractText") => in_section = false,
        Node::Text(piece) if in_section && let Some((_, text)) = sections.last_mut() => text.push_str(piece),
        _ => {}
    })?;
    if citations > 1 || citations == 0 && sections.is_empty() {
        return Err(Problem::invalid("the only XML that is read is Open-I's, one report a file; give FHIR as JSON"));
    }
    // The files put the comparison first, and a report as it was dictated puts the indication first.
    sections.sort_by_key(|(label, _)| !label.eq_ignore_ascii_case("indication"));
    Ok(Record::new(id, join_sections(sections.iter().map(|(label, text)| (label.as_str(), text.trim())))))
}
