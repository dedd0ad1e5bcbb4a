//! FHIR DiagnosticReport, R4 and R5, in JSON.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use encoding_rs::UTF_8;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::decode::{decode, named_encoding};
use super::{join_sections, xml};
use crate::{Problem, Record};

/// What is kept beside the text, to join the results on.
const COLUMNS: [(&str, &str); 4] = [
    ("identifier", "/identifier/0/value"),
    ("subject", "/subject/reference"),
    ("effective", "/effectiveDateTime"),
    ("report_status", "/status"),
];

/// The resources in a Bundle's `entry`.
pub fn entries(source: &str) -> serde_json::Result<Vec<&RawValue>> {
    #[derive(Deserialize)]
    struct Entry<'a> {
        #[serde(borrow)]
        resource: Option<&'a RawValue>,
    }
    Ok(serde_json::from_str::<Vec<Entry>>(source)?.into_iter().filter_map(|entry| entry.resource).collect())
}

pub fn record(source: &str, number: u64) -> Result<Record, Problem> {
    let report: Value = serde_json::from_str(source)?;
    let string = |pointer| report.pointer(pointer).and_then(Value::as_str);
    let text = match (presented_text(&report)?, string("/conclusion")) {
        (Some(form), Some(conclusion)) if !squeezed(&form).contains(&squeezed(conclusion)) => {
            format!("{}\n{}", form.trim_end(), join_sections([("conclusion", conclusion)]))
        }
        (Some(form), _) => form,
        (None, Some(conclusion)) => conclusion.to_owned(),
        (None, None) => {
            return Err(Problem::invalid(
                "the DiagnosticReport has no conclusion, and no text or HTML in presentedForm",
            ));
        }
    };
    let id = string("/id").or(string("/identifier/0/value")).map_or_else(|| number.to_string(), str::to_owned);
    let columns = COLUMNS.map(|(name, pointer)| (name.to_owned(), string(pointer).unwrap_or_default().into()));
    Ok(Record { columns: columns.into(), ..Record::new(id, text) })
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The forms are the same report in several types, or its parts. Plain text is preferred to HTML.
fn presented_text(report: &Value) -> Result<Option<String>, Problem> {
    let forms = report["presentedForm"].as_array().map(Vec::as_slice).unwrap_or_default();
    for (wanted, is_html) in [("text/plain", false), ("html", true)] {
        let mut parts = Vec::new();
        for form in forms {
            let content_type = form["contentType"].as_str().unwrap_or("text/plain").to_ascii_lowercase();
            if let Some(data) = form["data"].as_str().filter(|_| content_type.contains(wanted)) {
                let charset = content_type.split_once("charset=").and_then(|(_, rest)| rest.split(';').next());
                let text = base64_text(data, charset.map(|charset| charset.trim_matches(['"', ' '])))?;
                parts.push(if is_html { xml::html_text(&text)? } else { text });
            }
        }
        if !parts.is_empty() {
            return Ok(Some(parts.join("\n")));
        }
    }
    Ok(None)
}

pub fn base64_text(data: &str, charset: Option<&str>) -> Result<String, Problem> {
    let bytes = STANDARD_NO_PAD.decode(squeezed(data).trim_end_matches('='));
    let bytes = bytes.map_err(|_| Problem::invalid("the attached report is not valid base64"))?;
    let declared = charset.map(named_encoding).transpose()?.unwrap_or(UTF_8);
    let (encoding, start) = encoding_rs::Encoding::for_bom(&bytes).unwrap_or((declared, 0));
    let invalid = |_| Problem::Invalid(format!("the attached report is not valid {}", encoding.name()));
    decode(&bytes[start..], encoding).map_err(invalid)
}
