//! The browser's text selection, as a span of the report that [`super::Highlighted`] drew.

use radlabel_core::words::{span_of, words, words_in};
use radlabel_core::{Offsets, Span};
use wasm_bindgen::JsCast;
use web_sys::{Element, Node, Selection};

use crate::host::window;

/// The text nodes of the report, each with the UTF-16 offsets of its start and end.
fn runs(container: &Element) -> Vec<(Node, usize, usize)> {
    let Ok(elements) = container.query_selector_all("[data-at]") else { return Vec::new() };
    let run = |i| {
        let element: Element = elements.get(i)?.unchecked_into();
        let (node, start) = (element.first_child()?, element.get_attribute("data-at")?.parse().ok()?);
        let length = node.text_content()?.encode_utf16().count();
        Some((node, start, start + length))
    };
    (0..elements.length()).filter_map(run).collect()
}

fn selection() -> Option<Selection> {
    window().get_selection().ok()?
}

/// What is selected of the text. A click leaves an empty span.
pub fn selected(container: &Element, text: &str) -> Option<Span> {
    let range = selection()?.get_range_at(0).ok()?;
    let mut touched = runs(container);
    touched.retain(|(node, ..)| range.intersects_node(node).unwrap_or(false));
    let ((first, start, _), (last, last_start, end)) = (touched.first()?, touched.last()?);
    let start = start + if range.start_container().ok()? == *first { range.start_offset().ok()? as usize } else { 0 };
    let end = if range.end_container().ok()? == *last { last_start + range.end_offset().ok()? as usize } else { *end };
    Some(Offsets::new(text).span_of_utf16(start..end))
}

pub fn select(container: &Element, text: &str, span: Span) -> Option<()> {
    let (units, runs) = (Offsets::new(text).utf16(span), runs(container));
    let (first, first_start, _) = runs.iter().find(|(.., end)| units.start < *end)?;
    let (last, last_start, _) = runs.iter().find(|(.., end)| units.end <= *end)?;
    let (start, end) = ((units.start - first_start) as u32, (units.end - last_start) as u32);
    selection()?.set_base_and_extent(first, start, last, end).ok()
}

pub fn deselect() {
    selection().and_then(|selection| selection.remove_all_ranges().ok());
}

/// The selection after an arrow key: the next or previous word, or with Shift one word more or less.
/// With nothing selected, it is the first word from `home` on.
pub fn stepped(text: &str, current: Option<Span>, home: usize, step: isize, extend: bool) -> Option<Span> {
    let words = words(text);
    let last = words.len().checked_sub(1)?;
    let run = words_in(&words, current.unwrap_or(Span::new(home, home)));
    let (start, end) = (run.start.min(last), run.end.saturating_sub(1).clamp(run.start.min(last), last));
    let moved = |word: usize| word.saturating_add_signed(step).min(last);
    let (start, end) = match current {
        Some(span) if !span.is_empty() && extend => (start, moved(end).max(start)),
        Some(span) if !span.is_empty() => (moved(start), moved(start)),
        _ => (start, start),
    };
    Some(span_of(&words, &(start..end + 1)))
}
