//! DICOM Structured Reports: the text items of the content tree, under their headings.
//!
//! The file is read as a run of tokens, so a false length takes no memory and deep nesting takes no stack.

use std::io::Cursor;

use dicom_encoding::{AdapterFreeTransferSyntax, Codec, Endianness};
use dicom_parser::StatefulDecode;
use dicom_parser::dataset::LazyDataToken;
use dicom_parser::dataset::lazy_read::LazyDataSetReader;
use encoding_rs::{Encoding, UTF_8};
use flate2::read::DeflateDecoder;

use super::decode::{chosen_encoding, decode};
use super::{ReadOptions, is_dicom, join_sections, read_up_to};
use crate::limits::{FREELY_UNPACKED_BYTES, MAX_NESTING};
use crate::{Problem, Record};

type Tag = (u16, u16);

const TRANSFER_SYNTAX: Tag = (0x0002, 0x0010);
const CHARACTER_SET: Tag = (0x0008, 0x0005);
const SOP_INSTANCE_UID: Tag = (0x0008, 0x0018);
const ACCESSION_NUMBER: Tag = (0x0008, 0x0050);
const CODE_MEANING: Tag = (0x0008, 0x0104);
const RELATIONSHIP_TYPE: Tag = (0x0040, 0xa010);
const VALUE_TYPE: Tag = (0x0040, 0xa040);
const CONCEPT_NAME: Tag = (0x0040, 0xa043);
const TEXT_VALUE: Tag = (0x0040, 0xa160);
const CONTENT: Tag = (0x0040, 0xa730);

/// What is kept beside the text, to join the results on.
const COLUMNS: [(&str, Tag); 4] = [
    ("patient_id", (0x0010, 0x0020)),
    ("study_date", (0x0008, 0x0020)),
    ("study_instance_uid", (0x0020, 0x000d)),
    ("sop_instance_uid", SOP_INSTANCE_UID),
];

const NO_TEXT: &str = "the DICOM file has no text items; only Structured Reports are read, not images";

fn damaged<E>(_: E) -> Problem {
    Problem::invalid("the DICOM file is damaged or cut short")
}

/// An element, with the sequences that it lies in.
struct Element<'a> {
    path: &'a [Tag],
    tag: Tag,
    value: &'a [u8],
}

fn walk(data: &[u8], order: Endianness, is_explicit: bool, mut visit: impl FnMut(Element)) -> Result<(), Problem> {
    let syntax = AdapterFreeTransferSyntax::new("", "", order, is_explicit, Codec::None).erased();
    let mut reader = LazyDataSetReader::new_with_ts(Cursor::new(data), &syntax).map_err(damaged)?;
    let (mut path, mut items, mut value) = (Vec::new(), 0, Vec::new());
    while let Some(token) = reader.advance() {
        // The reader trusts delimiters to match, so each is checked before it reads on.
        match token.map_err(damaged)? {
            LazyDataToken::SequenceStart { .. } if path.len() == MAX_NESTING => return Err(Problem::TooDeep),
            LazyDataToken::SequenceStart { tag, .. } if items == path.len() => path.push((tag.0, tag.1)),
            LazyDataToken::ItemStart { .. } if items + 1 == path.len() => items += 1,
            LazyDataToken::ItemEnd if items > 0 && items == path.len() => items -= 1,
            LazyDataToken::SequenceEnd if items + 1 == path.len() => _ = path.pop(),
            LazyDataToken::PixelSequenceStart => return Err(Problem::invalid(NO_TEXT)),
            LazyDataToken::ElementHeader(_) => {}
            token @ LazyDataToken::LazyValue { header, .. } => {
                value.clear();
                token.read_value_into(&mut value).map_err(damaged)?;
                visit(Element { path: &path, tag: (header.tag.0, header.tag.1), value: &value });
            }
            _ => return Err(damaged(())),
        }
    }
    let is_whole = path.is_empty() && reader.into_decoder().position() == data.len() as u64;
    if is_whole { Ok(()) } else { Err(damaged(())) }
}

/// Values are padded to an even length.
fn unpadded(value: &[u8]) -> &[u8] {
    value.strip_suffix(b"\0").unwrap_or(value).trim_ascii()
}

/// The transfer syntax, and the data set that follows the file's own header.
fn split_header(file: &[u8]) -> Result<(Vec<u8>, &[u8]), Problem> {
    if !is_dicom(file) {
        return Err(Problem::invalid("this is not a DICOM file: it lacks the DICM mark"));
    }
    // The header's first element is the length of the rest of it.
    let (length, rest) = file.get(140..).and_then(<[u8]>::split_first_chunk).ok_or_else(|| damaged(()))?;
    let (header, data) = rest.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or_else(|| damaged(()))?;
    let mut syntax = Vec::new();
    walk(header, Endianness::Little, true, |element| {
        if element.tag == TRANSFER_SYNTAX {
            syntax = unpadded(element.value).to_vec();
        }
    })?;
    Ok((syntax, data))
}

fn character_set(name: &[u8]) -> &'static Encoding {
    let label: &[u8] = match name.rsplit(|&byte| byte == b' ').next().unwrap_or_default() {
        b"100" => b"iso-8859-1",
        b"101" => b"iso-8859-2",
        b"144" => b"iso-8859-5",
        b"126" => b"iso-8859-7",
        b"148" => b"iso-8859-9",
        b"203" => b"iso-8859-15",
        other => other,
    };
    Encoding::for_label_no_replacement(label).unwrap_or(UTF_8)
}

/// The text items so far, each with the heading that it is the first under, or an empty one.
#[derive(Default)]
struct Content {
    items: Vec<(Vec<u8>, Vec<u8>)>,
    /// The depth of an item that describes the report, such as its observer, and is no part of it.
    context_depth: Option<usize>,
    is_container: bool,
    /// The current item's name, and the name of the container that has had no text yet.
    name: Vec<u8>,
    heading: Vec<u8>,
    /// The depth of the items in the innermost named container.
    section_depth: usize,
    previous_name: Vec<u8>,
}

impl Content {
    fn add(&mut self, Element { path, tag, value }: Element) {
        let depth = path.iter().take_while(|&&sequence| sequence == CONTENT).count();
        let value = unpadded(value);
        match (&path[depth..], tag) {
            _ if self.context_depth.is_some_and(|context| depth > context) => {}
            ([], RELATIONSHIP_TYPE) => {
                let is_context = matches!(value, b"HAS OBS CONTEXT" | b"HAS ACQ CONTEXT" | b"HAS CONCEPT MOD");
                self.context_depth = is_context.then_some(depth);
                if depth < self.section_depth {
                    (self.section_depth, self.heading) = (0, Vec::new());
                }
            }
            _ if self.context_depth.is_some() => {}
            ([], VALUE_TYPE) => (self.is_container, self.name) = (value == b"CONTAINER", Vec::new()),
            ([CONCEPT_NAME], CODE_MEANING) if self.is_container && depth > 0 => {
                (self.heading, self.section_depth) = (value.to_vec(), depth + 1);
            }
            ([CONCEPT_NAME], CODE_MEANING) => self.name = value.to_vec(),
            ([], TEXT_VALUE) if !value.is_empty() => {
                let is_own_heading = self.section_depth == 0 && self.name != self.previous_name;
                let heading = if is_own_heading { self.name.clone() } else { std::mem::take(&mut self.heading) };
                self.previous_name = std::mem::take(&mut self.name);
                self.items.push((heading, value.to_vec()));
            }
            _ => {}
        }
    }
}

pub fn record(file: &[u8], options: &ReadOptions) -> Result<Record, Problem> {
    let (syntax, data) = split_header(file)?;
    let inflated;
    let (data, order, is_explicit) = match &syntax[..] {
        b"1.2.840.10008.1.2" => (data, Endianness::Little, false),
        b"1.2.840.10008.1.2.2" => (data, Endianness::Big, true),
        b"1.2.840.10008.1.2.1.99" => {
            inflated = read_up_to(DeflateDecoder::new(data), FREELY_UNPACKED_BYTES as usize, "the unpacked file")?;
            (&inflated[..], Endianness::Little, true)
        }
        _ => (data, Endianness::Little, true),
    };
    let (mut content, mut top) = (Content::default(), std::collections::HashMap::new());
    walk(data, order, is_explicit, |element| {
        let is_kept =
            [CHARACTER_SET, ACCESSION_NUMBER].contains(&element.tag) || COLUMNS.iter().any(|c| c.1 == element.tag);
        if element.path.is_empty() && is_kept {
            top.insert(element.tag, unpadded(element.value).to_vec());
        }
        content.add(element);
    })?;
    if content.items.is_empty() {
        return Err(Problem::invalid(NO_TEXT));
    }
    let bytes = |tag| top.get(&tag).map(Vec::as_slice).unwrap_or_default();
    let encoding = chosen_encoding(options)?.unwrap_or_else(|| character_set(bytes(CHARACTER_SET)));
    let id = bytes(if bytes(ACCESSION_NUMBER).is_empty() { SOP_INSTANCE_UID } else { ACCESSION_NUMBER });
    let items = content.items.iter().map(|(heading, text)| Ok((decode(heading, encoding)?, decode(text, encoding)?)));
    let items = items.collect::<Result<Vec<_>, Problem>>()?;
    let text = match &items[..] {
        // A lone item is the whole report, whatever it is called.
        [(_, text)] => text.clone(),
        _ => join_sections(items.iter().map(|(heading, text)| (heading.as_str(), text.as_str()))),
    };
    let mut record = Record::new(decode(id, encoding)?, text);
    for (name, tag) in COLUMNS {
        record.set_column(name, decode(bytes(tag), encoding)?);
    }
    Ok(record)
}
