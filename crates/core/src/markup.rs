//! The inline markup in which labelled text is written: `{Small effusion.|pleural_effusion @small}` for segments, and
//! `[litiasis|Finding]` for entities.

use crate::validate::{Fault, known, validate};
use crate::{Attribute, Entity, Finding, Ontology, Report, Segment, Status};

/// Reads a file of reports, each opened by a line `### ID`, or `### ID KIND` for plain text that is out of scope.
/// Gives each with the number of its opening line.
pub fn parse_file(source: &str, ontology: &Ontology) -> Vec<(usize, Result<Report, Fault>)> {
    let mut blocks: Vec<(usize, &str, String)> = Vec::new();
    let mut reports = Vec::new();
    for (index, line) in source.trim_start_matches('\u{feff}').lines().enumerate() {
        match (line.strip_prefix("### "), blocks.last_mut()) {
            (Some(heading), _) => blocks.push((index + 1, heading.trim(), String::new())),
            (None, Some((.., body))) => body.extend([line, "\n"]),
            (None, None) if line.trim().is_empty() || !reports.is_empty() => {}
            (None, None) => reports.push((index + 1, Err(Fault::Markup("text before the first `### ID` line")))),
        }
    }
    reports.extend(blocks.into_iter().map(|(line, heading, body)| (line, parse_block(heading, &body, ontology))));
    reports
}

fn parse_block(heading: &str, body: &str, ontology: &Ontology) -> Result<Report, Fault> {
    let body = body.trim_end_matches('\n');
    let Some((id, kind)) = heading.split_once(' ') else {
        return Ok(Report { id: heading.to_owned(), ..parse(body, ontology)? });
    };
    let (id, text, out_of_scope) = (id.to_owned(), body.to_owned(), Some(kind.trim().to_owned()));
    let report = Report { id, text, out_of_scope, segments: Some(Vec::new()), ..Report::default() };
    validate(&report, ontology).map(|()| report)
}

/// Reads one report, and rolls it up.
pub fn parse(marked: &str, ontology: &Ontology) -> Result<Report, Fault> {
    let (open, close) = if ontology.tags_entities() { ('[', ']') } else { ('{', '}') };
    let (mut text, mut length, mut opened, mut spans) = (String::new(), 0, Vec::new(), Vec::new());
    let mut rest = marked;
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        if c == open {
            opened.push((length, text.len()));
        } else if c == '|' {
            let (start, byte) = opened.pop().ok_or(Fault::Markup("a `|` outside any bracket"))?;
            let (tags, after) = rest.split_once(close).ok_or(Fault::Markup("a bracket is not closed"))?;
            if text[byte..].trim() != &text[byte..] {
                return Err(Fault::Markup("a space just inside a bracket"));
            }
            spans.push((start, length, tags));
            rest = after;
        } else if c == close {
            return Err(Fault::Markup("a closing bracket with no `|` before it"));
        } else {
            text.push(c);
            length += 1;
        }
    }
    if !opened.is_empty() {
        return Err(Fault::Markup("a bracket is not closed"));
    }
    let mut report = Report { text, ..Report::default() };
    if ontology.tags_entities() {
        let entity = |(start, end, kind): (_, _, &str)| Entity { start, end, kind: kind.into(), text: String::new() };
        report.entities = Some(spans.into_iter().map(entity).collect());
    } else {
        let segments = spans.into_iter().map(|(start, end, tags)| segment(start, end, tags, ontology));
        report.segments = Some(segments.collect::<Result<_, _>>()?);
    }
    validate(&report, ontology)?;
    ontology.roll_up(&mut report);
    Ok(report)
}

fn segment(start: usize, end: usize, tags: &str, ontology: &Ontology) -> Result<Segment, Fault> {
    let mut segment = Segment { start, end, ..Segment::default() };
    for tag in tags.split_whitespace() {
        if let Some(value) = tag.strip_prefix('@') {
            known("attribute", value, Attribute::values().map(|(.., name)| name).collect::<Vec<_>>().into_iter())?;
            for (kind, index, _) in Attribute::values().filter(|&(.., name)| name == value) {
                if segment.attribute(kind).is_some() {
                    return Err(Fault::Repeated(kind.name().to_owned()));
                }
                segment.set_attribute(kind, Some(index));
            }
        } else if let Some(name) = tag.strip_prefix('?') {
            segment.findings.push(Finding::new(name, Status::Uncertain));
        } else if let Some(name) = tag.strip_prefix('-') {
            segment.findings.push(Finding::new(name, Status::Absent));
        } else if ontology.is_note(tag) {
            segment.labels.push(tag.to_owned());
        } else {
            known("finding or note", tag, ontology.names())?;
            segment.findings.push(Finding::new(tag, Status::Present));
        }
    }
    if segment.findings.is_empty() && segment.labels.is_empty() {
        return Err(Fault::Markup("a segment with no finding or note"));
    }
    Ok(segment)
}

/// A segment's tags as the markup writes them, in a fixed order.
pub fn tags(segment: &Segment, ontology: &Ontology) -> String {
    let finding = |finding: &Finding| match finding.status {
        Status::Present => finding.name.clone(),
        Status::Uncertain => format!("?{}", finding.name),
        Status::Absent => format!("-{}", finding.name),
    };
    let mut tags: Vec<_> = segment.findings.iter().map(finding).collect();
    tags.sort();
    tags.extend(ontology.notes_of(segment));
    tags.extend(segment.attribute_names().map(|name| format!("@{name}")));
    tags.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn segments_point_into_the_bare_text() {
        let report = parse("Réport: {Left effusion?|?pleural_effusion @left}", Ontology::chest()).unwrap();
        let [segment] = report.segments() else { panic!("one segment") };
        assert_eq!((segment.start, segment.end, segment.text.as_str()), (8, 22, "Left effusion?"));
        assert_eq!(tags(segment, Ontology::chest()), "?pleural_effusion @left");
    }

    #[test]
    fn entities_nest() {
        let report = parse("Mide [8,2 [cm|Abbreviation]|Measure].", Ontology::spanish()).unwrap();
        let found: Vec<_> = report.entities().iter().map(|e| (e.kind.as_str(), e.text.as_str())).collect();
        assert_eq!(found, [("Measure", "8,2 cm"), ("Abbreviation", "cm")]);
    }

    #[test]
    fn a_fault_spoils_only_its_report_and_has_its_line() {
        let source =
            "### a\r\n{Clear.|normal}\r\n### b\r\n{Clear.|norml}\r\n### c other_text\r\nMilk | eggs\r\n### d\n{x";
        let reports = parse_file(source, Ontology::chest());
        assert_eq!(reports[0].1.as_ref().unwrap().text, "Clear.");
        assert_eq!(reports[1].0, 3);
        assert!(reports[1].1.as_ref().unwrap_err().to_string().ends_with("the nearest is `normal`"));
        assert_eq!(reports[2].1.as_ref().unwrap().out_of_scope.as_deref(), Some("other_text"));
        assert!(reports[3].1.is_err());
    }
}
