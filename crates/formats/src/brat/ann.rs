//! The lines of an `.ann` file.

use std::collections::HashMap;

use radlabel_core::validate::Fault;
use radlabel_core::{Offsets, Span};

use crate::Problem;

/// A text-bound annotation.
pub struct Annotation<'a> {
    pub line: u64,
    pub kind: &'a str,
    /// From the start of its first fragment to the end of its last.
    pub span: Span,
    /// Whether there are words between its fragments. brat also splits a span at each line break.
    pub is_discontinuous: bool,
    /// Whether the line gives the span's text, which has then been checked.
    pub is_quoted: bool,
    /// Each with its line, name and value.
    pub attributes: Vec<(u64, &'a str, &'a str)>,
}

/// Reads spans and their attributes. Relations, events and comments say nothing that a report holds.
pub fn parse<'a>(source: &'a str, offsets: &Offsets) -> Result<Vec<Annotation<'a>>, (u64, Problem)> {
    let (mut annotations, mut indices, mut attributes) = (Vec::new(), HashMap::new(), Vec::new());
    let line_end = if source.contains('\n') { '\n' } else { '\r' };
    for (text, line) in source.split(line_end).map(str::trim).zip(1..).filter(|(text, _)| !text.is_empty()) {
        let (id, rest) = text.split_once(['\t', ' ']).unwrap_or((text, ""));
        let is_id = id.len() == 1 || id.ends_with(|c: char| c.is_ascii_digit());
        match id.as_bytes()[0] {
            b'T' => {
                indices.insert(id, annotations.len());
                annotations.push(text_bound(rest, line, offsets).map_err(|problem| (line, problem))?);
            }
            b'A' | b'M' if is_id => attributes.push((line, rest.split_whitespace().collect::<Vec<_>>())),
            b'R' | b'E' | b'N' | b'*' if is_id => {}
            b'#' => {}
            _ => return Err((line, Problem::invalid("the line is no brat annotation"))),
        }
    }
    for (line, attribute) in attributes {
        if let [name, target, value] = attribute[..]
            && target.starts_with('T')
        {
            let missing = || (line, Problem::invalid("the attribute belongs to a span that is not in the file"));
            annotations[*indices.get(target).ok_or_else(missing)?].attributes.push((line, name, value));
        }
    }
    Ok(annotations)
}

fn text_bound<'a>(rest: &'a str, line: u64, offsets: &Offsets) -> Result<Annotation<'a>, Problem> {
    let malformed = || Problem::invalid("expected an id, a tab, a type with its start and end, a tab and the text");
    let (head, claimed) = rest.split_once('\t').unwrap_or((rest, ""));
    let (kind, places) = head.split_once(' ').ok_or_else(malformed)?;
    let mut fragments = Vec::new();
    for fragment in places.split(';') {
        let numbers = fragment.trim().split_once(' ').and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
        let span = numbers.map(|(start, end)| Span::new(start, end)).ok_or_else(malformed)?;
        if span.is_empty() || span.end > offsets.code_points() {
            return Err(Fault::Offsets { span, length: offsets.code_points() }.into());
        }
        fragments.push(span);
    }
    let span =
        fragments.iter().fold(fragments[0], |all, one| Span::new(all.start.min(one.start), all.end.max(one.end)));
    let actual = || fragments.iter().flat_map(|&fragment| offsets.slice(fragment).split_whitespace());
    if !claimed.is_empty() && !actual().eq(claimed.split_whitespace()) {
        return Err(Fault::Text(span).into());
    }
    let is_discontinuous = fragments.len() > 1 && !actual().eq(offsets.slice(span).split_whitespace());
    Ok(Annotation { line, kind, span, is_discontinuous, is_quoted: !claimed.is_empty(), attributes: Vec::new() })
}
