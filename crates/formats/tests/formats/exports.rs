//! The same report however it was saved, and what is particular to HL7, FHIR, DICOM and XML.

use std::io::Read;

use base64::prelude::*;
use radlabel_formats::{ReadOptions, read};

use crate::samples::{self, gzip, hl7, utf16};
use crate::{assert_lines, records, summary, summary_with};

fn expected() -> [String; 1] {
    [format!("007={}", samples::text())]
}

#[test]
fn every_format_gives_the_same_report_by_its_name_or_its_content() {
    for (name, bytes) in samples::all() {
        assert_eq!(summary(name, &bytes), expected(), "{name}");
        if name != "007.txt" {
            assert_eq!(summary("-", &bytes), expected(), "{name} on standard input");
        }
    }
}

#[test]
fn byte_order_marks_line_ends_and_gzip_change_nothing() {
    for (name, text) in samples::textual() {
        let with_ends = |end| text.replace('\r', "\n").replace('\n', end).into_bytes();
        let marked = format!("\u{feff}{text}").into_bytes();
        for bytes in [marked, utf16(&text), with_ends("\r\n"), with_ends("\r"), gzip(&utf16(&text))] {
            let lines: Vec<_> =
                summary(name, bytes).iter().map(|l| l.replace("\r\n", "\n").replace('\r', "\n")).collect();
            assert_eq!(lines, expected(), "{name}");
        }
    }
}

#[test]
fn a_pipe_that_gives_one_byte_at_a_time_changes_nothing() {
    struct Trickle<'a>(&'a [u8]);
    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }
    let bytes = utf16(&format!("id,text\r\n{}", "1,🫁 clear.\r\n".repeat(4000)));
    let read = read("a.csv", Trickle(&bytes), &ReadOptions::default()).unwrap();
    let found: Vec<_> = read.map(|record| record.map(|record| (record.place.line, record.text)).unwrap()).collect();
    assert_eq!(found, (2..4002).map(|line| (Some(line), "🫁 clear.".to_owned())).collect::<Vec<_>>());
}

#[test]
fn another_encoding_is_refused_until_it_is_named() {
    let named = ReadOptions { encoding: Some("latin-1".into()), ..ReadOptions::default() };
    // FHIR's text is in base64, which is ASCII.
    for (name, text) in samples::textual().into_iter().filter(|(_, text)| !text.is_ascii()) {
        let bytes = encoding_rs::WINDOWS_1252.encode(&text).0;
        assert_lines(&summary(name, &bytes), &["--encoding"]);
        assert_eq!(summary_with(name, &bytes, &named), expected(), "{name}");
    }
    assert_lines(&summary("a.csv", &utf16("id,text\n1,Clear.")[2..]), &["--encoding"]);
}

#[test]
fn a_declared_encoding_is_used() {
    let message = b"MSH|^~\\&|||||||ORU^R01|1|P|2.5||||||8859/1\rOBX|1|TX|||caf\xe9 \\XE9\\";
    assert_eq!(summary("a.hl7", message), ["1=café é"]);
    let xml = b"<?xml version='1.0' encoding='ISO-8859-1'?><eCitation><AbstractText Label='A'>\xe9</AbstractText></eCitation>";
    assert_eq!(summary("7.xml", xml), ["7=A: é"]);
}

#[test]
fn reports_that_only_look_like_other_formats_are_text() {
    for text in
        ["", "[**2101-1-1**] Clear.", "{Clear}", "Findings\tclear\nImpression\tnormal", "<5 mm nodule", "Padded.\0\0\n"]
    {
        assert_eq!(summary("-", text), [format!("1={text}")]);
    }
}

#[test]
fn formats_that_are_not_read_say_so() {
    assert_lines(&summary("a.pdf", "%PDF-1.7"), &["PDF is not read"]);
    assert_lines(&summary("a.xml", "<Bundle/>"), &["give FHIR as JSON"]);
    assert_lines(&summary("a.dcm", samples::dicom_file(&[])), &["only Structured Reports"]);
    assert_lines(&summary("a.json", r#"{"resourceType": "Patient"}"#), &["no FHIR DiagnosticReport"]);
}

#[test]
fn hl7_joins_results_repeats_and_wrapped_lines() {
    let results = "OBX|1|TX|||á \\F\\ b~c\rOBX|2|NM|||12\rOBX|3|TX|||C:\\x\nwrapped||||||F\rOBX|4|TX|||wrong||||||W";
    assert_eq!(summary("a.hl7", hl7("1", results)), ["1=á | b\nc\nC:\\x\nwrapped"]);
}

#[test]
fn hl7_gives_a_row_for_each_order_even_without_text() {
    let two = hl7("1", "OBX|1|TX|||One.\rOBR|2||2\rOBX|1|TX|||Two.");
    let batch =
        format!("FHS|^~\\&\r\u{b}{two}\u{1c}\r\u{b}{}\u{1c}\r{}FTS|1", hl7("3", "NTE|1"), hl7("4", "OBX|1|ST|||Four."));
    assert_lines(
        &summary("feed", &batch),
        &["1=One.", "2=Two.", "feed, line 11: the message has no report", "4=Four."],
    );
    assert_eq!(records("a.hl7", two)[1].column("patient_id").unwrap().as_str(), "P1");
}

#[test]
fn fhir_reads_html_and_adds_a_conclusion_that_the_form_lacks() {
    let html = BASE64_STANDARD.encode("<style>p {}</style><p>Heart &amp; lungs:<br>clear.</p>");
    let forms = format!(
        r#"[{{"contentType": "application/pdf", "data": "AAAA"}}, {{"contentType": "text/html", "data": "{html}"}}]"#
    );
    let report =
        format!(r#"{{"resourceType": "DiagnosticReport", "conclusion": "Normal.", "presentedForm": {forms}}}"#);
    assert_eq!(summary("a.json", report), ["1=Heart & lungs:\nclear.\nCONCLUSION: Normal."]);
}

#[test]
fn a_file_that_is_cut_short_is_never_taken_for_whole() {
    let whole = samples::dicom();
    for cut in 1..60 {
        assert_lines(&summary("a.dcm", &whole[..whole.len() - cut]), &["cut short"]);
    }
    let packed = gzip(b"{\"text\": \"One.\"}\n{\"text\": \"Two.\"}\n");
    assert_lines(&summary("a.jsonl.gz", &packed[..packed.len() - 4]), &["1=One.", "2=Two.", "cut short"]);
    assert_lines(&summary("a.xml", "<eCitation><AbstractText>No"), &["ends too soon"]);
}
