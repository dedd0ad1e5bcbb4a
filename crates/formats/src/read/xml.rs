//! XML and HTML as a run of tags and text. Entities that a document defines for itself are never expanded.

use encoding_rs::Encoding;
use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};

use crate::Problem;
use crate::limits::MAX_NESTING;

pub enum Node<'a> {
    Open(&'a BytesStart<'a>),
    Close(&'a str),
    Text(&'a str),
}

/// The encoding in `<?xml ... encoding="..."?>`. A declaration that could be read as ASCII is not in UTF-16.
pub fn declared_encoding(head: &str) -> Option<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = Reader::from_str(head.trim_start()).read_event() else { return None };
    Encoding::for_label_no_replacement(declaration.encoding()?.ok()?.as_bytes()).map(Encoding::output_encoding)
}

/// Visits each node in order. HTML need not close its tags.
pub fn walk(source: &str, is_html: bool, mut visit: impl FnMut(Node)) -> Result<(), Problem> {
    let mut reader = Reader::from_str(source);
    let config = reader.config_mut();
    (config.expand_empty_elements, config.check_end_names) = (true, !is_html);
    (config.allow_unmatched_ends, config.allow_dangling_amp) = (is_html, is_html);
    let mut depth = 0_usize;
    loop {
        let event = reader.read_event();
        let invalid = |cause: &str| {
            let before = source.as_bytes().iter().take(reader.buffer_position() as usize);
            let line = before.filter(|&&byte| byte == b'\n').count() + 1;
            Problem::Invalid(format!("invalid {} at line {line}: {cause}", if is_html { "HTML" } else { "XML" }))
        };
        match event.map_err(|_| invalid("a tag or an & is broken, or tags do not match"))? {
            Event::Start(_) if depth == MAX_NESTING && !is_html => return Err(Problem::TooDeep),
            Event::Start(tag) => {
                depth += 1;
                visit(Node::Open(&tag));
            }
            Event::End(tag) => {
                depth = depth.saturating_sub(1);
                visit(Node::Close(tag.local_name().as_ref()));
            }
            Event::Text(text) => visit(Node::Text(&text.xml10_content())),
            Event::CData(text) => visit(Node::Text(&text.xml10_content())),
            Event::GeneralRef(entity) => match resolve(&entity) {
                Some(text) => visit(Node::Text(&text)),
                None if is_html => visit(Node::Text(&format!("&{};", &*entity))),
                None => return Err(invalid("an entity is unknown")),
            },
            Event::Eof if depth > 0 && !is_html => return Err(invalid("it ends too soon")),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

fn resolve(entity: &BytesRef) -> Option<String> {
    let named = if &**entity == "nbsp" { Some("\u{a0}") } else { resolve_predefined_entity(entity) };
    named.map(str::to_owned).or_else(|| Some(entity.resolve_char_ref().ok()??.to_string()))
}

pub fn attribute(tag: &BytesStart, name: &str) -> String {
    tag.try_get_attribute(name).ok().flatten().map(|attribute| attribute.value.into_owned()).unwrap_or_default()
}

/// What a reader sees of a page, with a line for each block.
pub fn html_text(html: &str) -> Result<String, Problem> {
    const BLOCKS: [&str; 12] = ["p", "div", "br", "li", "tr", "pre", "h1", "h2", "h3", "h4", "h5", "h6"];
    let (mut text, mut is_hidden) = (String::new(), false);
    walk(html, true, |node| {
        let (name, opens) = match node {
            Node::Text(_) if is_hidden => return,
            Node::Text(piece) => return text.push_str(piece),
            Node::Open(tag) => (tag.local_name().as_ref().to_ascii_lowercase(), true),
            Node::Close(name) => (name.to_ascii_lowercase(), false),
        };
        match name.as_str() {
            "title" | "style" | "script" => is_hidden = opens,
            "td" | "th" if !opens => text.push(' '),
            block if BLOCKS.contains(&block) && !text.ends_with('\n') => text.push('\n'),
            _ => {}
        }
    })?;
    Ok(text.trim().to_owned())
}
