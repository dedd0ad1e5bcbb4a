//! One report in every input format.

use std::io::Write;

use base64::prelude::*;
use rust_xlsxwriter::Workbook;

pub const FINDINGS: &str = "Small left effusion, 2 cm & stable; café.";
pub const IMPRESSION: &str = "No pneumothorax.";

pub fn text() -> String {
    format!("FINDINGS: {FINDINGS}\nIMPRESSION: {IMPRESSION}")
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn utf16(text: &str) -> Vec<u8> {
    [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

pub fn xlsx(sheets: &[&[&[&str]]]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    for rows in sheets {
        workbook.add_worksheet().write_row_matrix(0, 0, rows.iter().map(|row| row.iter().copied())).unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

pub fn hl7(id: &str, results: &str) -> String {
    format!("MSH|^~\\&|RIS|H|||20240101||ORU^R01|M{id}|P|2.5\rPID|1||P1\rOBR|1|O1|{id}|XR^Chest\r{results}\r")
}

pub fn fhir() -> String {
    let form = format!(r#"{{"contentType": "text/plain", "data": "{}"}}"#, BASE64_STANDARD.encode(text()));
    format!(
        r#"{{"resourceType": "DiagnosticReport", "id": "007", "conclusion": "{IMPRESSION}", "presentedForm": [{form}]}}"#
    )
}

/// A DICOM element in explicit little endian.
pub fn element(group: u16, number: u16, kind: &str, value: impl AsRef<[u8]>) -> Vec<u8> {
    let mut value = value.as_ref().to_vec();
    value.resize(value.len().next_multiple_of(2), b' ');
    let length = match kind {
        "SQ" | "UT" => [&[0, 0][..], &(value.len() as u32).to_le_bytes()].concat(),
        _ => (value.len() as u16).to_le_bytes().into(),
    };
    [&group.to_le_bytes()[..], &number.to_le_bytes(), kind.as_bytes(), &length, &value].concat()
}

pub fn sequence(number: u16, items: &[Vec<u8>]) -> Vec<u8> {
    let item = |item: &Vec<u8>| [b"\xfe\xff\x00\xe0", &(item.len() as u32).to_le_bytes(), &item[..]].concat();
    element(0x40, number, "SQ", items.iter().flat_map(item).collect::<Vec<_>>())
}

pub fn dicom_file(data: &[u8]) -> Vec<u8> {
    let syntax = element(2, 0x10, "UI", "1.2.840.10008.1.2.1\0");
    [&[0; 128][..], b"DICM", &element(2, 0, "UL", (syntax.len() as u32).to_le_bytes()), &syntax, data].concat()
}

pub fn dicom() -> Vec<u8> {
    let item = |relation: &str, kind: &str, name: &str, value: Vec<u8>| {
        let name = sequence(0xa043, &[element(8, 0x104, "LO", name)]);
        [element(0x40, 0xa010, "CS", relation), element(0x40, 0xa040, "CS", kind), name, value].concat()
    };
    let text = |relation, name, text| item(relation, "TEXT", name, element(0x40, 0xa160, "UT", text));
    let section = |name, body| item("CONTAINS", "CONTAINER", name, sequence(0xa730, &[text("CONTAINS", "Item", body)]));
    let items =
        [text("HAS OBS CONTEXT", "Observer", "Dr A"), section("Findings", FINDINGS), section("Impression", IMPRESSION)];
    dicom_file(&[element(8, 5, "CS", "ISO_IR 192"), element(8, 0x50, "SH", "007"), sequence(0xa730, &items)].concat())
}

/// Files of text, by name, each with [`text`] under the id 007.
pub fn textual() -> Vec<(&'static str, String)> {
    let json = serde_json::json!({"id": "007", "text": text()});
    let section =
        |label, text: &str| format!(r#"<AbstractText Label="{label}">{}</AbstractText>"#, text.replace('&', "&amp;"));
    let sections =
        [section("COMPARISON", ""), section("FINDINGS", FINDINGS), section("IMPRESSION", IMPRESSION)].concat();
    vec![
        ("007.txt", text()),
        ("a.csv", format!("id,text\n007,\"{}\"\n", text())),
        (
            "a.CSV",
            format!("Chest reports\n\nAccession No.;Findings;IMPRESSION\n;;\n007;\"{FINDINGS}\";{IMPRESSION}\n\n"),
        ),
        ("a.tsv", format!("Study ID\tfindings\timpression\n007\t{FINDINGS}\t{IMPRESSION}")),
        ("a.jsonl", format!("\n{json}\n\n")),
        ("a.json", format!("[{json:#}]")),
        ("b.json", format!("{json:#}")),
        (
            "c.json",
            format!(r#"{{"reports": [{{"ID": "007", "findings": "{FINDINGS}", "impression": "{IMPRESSION}"}}]}}"#),
        ),
        ("a.ndjson", format!("{{\"resourceType\": \"Patient\"}}\n{}\n", fhir())),
        ("d.json", format!(r#"{{"resourceType": "Bundle", "entry": [{{}}, {{"resource": {}}}]}}"#, fhir())),
        ("a.hl7", hl7("007", &format!("OBX|1|FT|||{}||||||F", text().replace('&', "\\T\\").replace('\n', "\\.br\\")))),
        (
            "a.xml",
            format!("<?xml version=\"1.0\"?>\n<eCitation><uId id=\"007\"/><Abstract>{sections}</Abstract></eCitation>"),
        ),
    ]
}

pub fn all() -> Vec<(&'static str, Vec<u8>)> {
    let workbook = xlsx(&[&[&["Report"], &[], &["id", "Report Text"], &["007", &text()]]]);
    let binary = [("a.xlsx", workbook), ("IM0001", dicom()), ("a.csv.gz", gzip(textual()[1].1.as_bytes()))];
    textual().into_iter().map(|(name, text)| (name, text.into_bytes())).chain(binary).collect()
}
