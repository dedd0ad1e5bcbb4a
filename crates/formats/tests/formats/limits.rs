//! Each limit refuses, and an endless input ends.

use std::io::{Cursor, Read, Write, repeat};

use radlabel_formats::limits::{FREELY_UNPACKED_BYTES, MAX_COLUMNS, MAX_NESTING, MAX_REPORT_BYTES};
use radlabel_formats::{ReadOptions, read};

use crate::samples::{dicom_file, gzip, sequence};
use crate::{assert_lines, summary};

#[test]
fn a_report_past_the_limit_is_refused_alone() {
    let line = |length| format!("{{\"text\": \"{}\"}}\n", "a".repeat(length));
    let lines = summary("a.jsonl", [MAX_REPORT_BYTES, MAX_REPORT_BYTES + 1, 1].map(line).concat());
    assert_lines(&lines, &["1=a", "line 2: the report is larger than the limit of 1 MB", "3=a"]);
}

#[test]
fn an_endless_line_is_refused() {
    for (name, start) in
        [("a.txt", ""), ("a.csv", "id,text\n1,"), ("a.jsonl", "{\"text\": \""), ("a.hl7", "MSH|^~\\&|")]
    {
        let records = read(name, start.as_bytes().chain(repeat(b'a')), &ReadOptions::default()).unwrap();
        assert_lines(
            &records.map(|record| record.unwrap_err().to_string()).collect::<Vec<_>>(),
            &["larger than the limit"],
        );
    }
}

#[test]
fn deep_nesting_is_refused() {
    let json = |depth| format!("{{\"text\": \"[\", \"x\": {}{}}}", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(summary("a.json", json(MAX_NESTING - 1)), ["1=["]);
    assert_lines(&summary("a.json", json(100_000)), &["nested deeper"]);
    assert_lines(&summary("a.xml", "<a>".repeat(100_000)), &["nested deeper"]);
    let content = (0..=MAX_NESTING).fold(Vec::new(), |inner, _| sequence(0xa730, &[inner]));
    assert_lines(&summary("a.dcm", dicom_file(&content)), &["nested deeper"]);
}

#[test]
fn too_many_columns_are_refused() {
    assert_lines(&summary("a.csv", format!("id,text\n{}", "a,".repeat(MAX_COLUMNS))), &["limit of 16384 columns"]);
}

#[test]
fn what_unpacks_too_far_is_refused() {
    let blank_line = [&[b' '; 999_999][..], b"\n"].concat();
    let count = FREELY_UNPACKED_BYTES as usize / blank_line.len() + 2;
    assert_lines(&summary("a.jsonl.gz", gzip(&blank_line).repeat(count)), &["unpacks to more"]);

    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default()).unwrap();
    (0..count).for_each(|_| zip.write_all(&blank_line).unwrap());
    assert_lines(&summary("a.xlsx", zip.finish().unwrap().into_inner()), &["unpacks to more"]);
}
