//! JSON objects into records: plain ones, labelled ones and FHIR resources.

use std::fmt;
use std::iter::once;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::columns::Names;
use super::detect::Source;
use super::json_frames::frames;
use super::{ReadOptions, Records, fhir, file_error};
use crate::labelled::{FORMAT_VERSION, VERSION_FIELD};
use crate::limits::MAX_NESTING;
use crate::{Cell, Error, Place, Problem, Record};

/// An object's fields in order, each as it was written.
struct Fields<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object with the report in `text`")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}

impl<'a> Fields<'a> {
    fn get(&self, name: &str) -> Option<&'a str> {
        self.0.iter().find(|(other, _)| other == name).map(|(_, value)| value.get())
    }

    /// A list cannot be the text or the id. So `findings` is a section if it is a string, and labels if it is a list.
    fn names(&self) -> Names<'_> {
        Names::new(self.0.iter().map(|(name, value)| if value.get().starts_with(['[', '{']) { "…" } else { name }))
    }

    /// The objects that this one only wraps: a Bundle's entries, or the list in `{"reports": [...]}`.
    fn wrapped(&self, options: &ReadOptions) -> serde_json::Result<Option<Vec<&'a RawValue>>> {
        if self.get("resourceType").is_some() {
            let is_bundle = self.get("resourceType") == Some("\"Bundle\"");
            return is_bundle.then(|| fhir::entries(self.get("entry").unwrap_or("[]"))).transpose();
        }
        let holds_objects = |value: &&str| value.strip_prefix('[').is_some_and(|v| v.trim_start().starts_with('{'));
        let lists: Vec<_> = self.0.iter().map(|(_, value)| value.get()).filter(holds_objects).collect();
        let names = || self.names();
        match lists[..] {
            [list] if !names().has_text(options) && names().usual_id().is_none() => {
                serde_json::from_str(list).map(Some)
            }
            _ => Ok(None),
        }
    }
}

struct Reader {
    file: String,
    options: ReadOptions,
    /// How many records have been read, for those without an id.
    count: u64,
    passed_resources: bool,
    found: Vec<Result<Record, Error>>,
}

pub fn records<'a>(name: &str, source: Source<'a>, options: &ReadOptions) -> Records<'a> {
    let (file, options, encoding) = (name.to_owned(), options.clone(), source.encoding.name());
    let mut reader = Reader { file, options, count: 0, passed_resources: false, found: Vec::new() };
    Box::new(frames(source).map(Some).chain(once(None)).flat_map(move |frame| {
        match frame {
            Some(Ok(frame)) => match str::from_utf8(&frame.bytes) {
                Ok(source) if nests_too_deep(source) => {
                    reader.add(frame.number, Cell::default(), Err(Problem::TooDeep))
                }
                Ok(source) => reader.value(source, frame.number, true),
                Err(_) => reader.add(frame.number, Cell::default(), Err(Problem::Encoding(encoding))),
            },
            Some(Err((line, problem))) => {
                return vec![Err(Error::of_file(Place::new(&reader.file, Some(line)), problem))];
            }
            None if reader.count == 0 && reader.passed_resources => {
                return vec![Err(file_error(&reader.file, Problem::invalid("it holds no FHIR DiagnosticReport")))];
            }
            None => {}
        }
        std::mem::take(&mut reader.found)
    }))
}

impl Reader {
    fn add(&mut self, line: u64, id: Cell, record: Result<Record, Problem>) {
        let place = Place::new(&self.file, Some(line));
        self.count += 1;
        self.found.push(match record {
            Ok(record) => Ok(Record { place, ..record }),
            Err(problem) => Err(Error::of_record(place, id, problem)),
        });
    }

    fn value(&mut self, source: &str, mut line: u64, is_top: bool) {
        let fields: Fields = match serde_json::from_str(source) {
            Ok(fields) => fields,
            Err(error) => return self.add(line, Cell::default(), Err(error.into())),
        };
        let id = fields.get("id").and_then(|id| Cell::from_source(id).ok()).unwrap_or_default();
        let resource = fields.get("resourceType");
        self.passed_resources |= resource.is_some();
        let wrapped = if is_top || resource.is_some() { fields.wrapped(&self.options) } else { Ok(None) };
        match (wrapped, resource) {
            (Err(error), _) => self.add(line, id, Err(error.into())),
            (Ok(Some(items)), _) => {
                let mut counted = 0;
                for item in items {
                    let start = item.get().as_ptr().addr() - source.as_ptr().addr();
                    line += source[counted..start].matches('\n').count() as u64;
                    counted = start;
                    self.value(item.get(), line, false);
                }
            }
            (_, Some("\"DiagnosticReport\"")) => self.add(line, id, fhir::record(source, self.count + 1)),
            (_, Some(_)) => {}
            (_, None) => self.add(line, id, self.record(&fields)),
        }
    }

    fn record(&self, fields: &Fields) -> Result<Record, Problem> {
        if let Some(version) = fields.get(VERSION_FIELD) {
            if version.trim_matches('"').parse().is_ok_and(|version: f64| version > f64::from(FORMAT_VERSION)) {
                let cause = format!("this radlabel reads labelled JSONL up to version {FORMAT_VERSION}");
                return Err(Problem::Invalid(format!("the line is of version {version}, but {cause}; upgrade it")));
            }
            if fields.get("error").is_some() && fields.get("text").is_none() {
                return Err(Problem::invalid("the line stands for a record that an earlier run could not read"));
            }
        }
        let choice = fields.names().choose(&self.options)?;
        let is_text = |&i: &usize| fields.0[i].1.get().starts_with(['"', 'n']);
        if let Some(i) = choice.text.iter().copied().find(|i| !is_text(i)) {
            return Err(Problem::Invalid(format!("`{}` is not a string", fields.0[i].0)));
        }
        let columns = fields.0.iter().map(|(name, value)| Ok((name.clone(), Cell::from_source(value.get())?)));
        Ok(choice.record(columns.collect::<serde_json::Result<_>>()?, self.count + 1))
    }
}

/// Fields are passed on unparsed, so serde_json's own limit on nesting never sees them.
fn nests_too_deep(source: &str) -> bool {
    if memchr::memchr2_iter(b'[', b'{', source.as_bytes()).nth(MAX_NESTING).is_none() {
        return false;
    }
    let (mut depth, mut in_string, mut bytes) = (0_usize, false, source.bytes());
    while let Some(byte) = bytes.next()
        && depth <= MAX_NESTING
    {
        match (byte, in_string) {
            (b'\\', true) => _ = bytes.next(),
            (b'"', _) => in_string = !in_string,
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    depth > MAX_NESTING
}
