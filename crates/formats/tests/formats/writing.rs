//! What each output format holds.

use radlabel_core::{Ontology, Report};
use radlabel_formats::{OutputFormat, ReadOptions, Record, Rows, WriteOptions, Writer, read};

use crate::json::VERSION_1;
use crate::records;

fn options() -> WriteOptions {
    WriteOptions { model: "chest-00000000".into(), ..WriteOptions::new(Ontology::chest()) }
}

/// Writes each record with the labels that came with it.
fn bytes(records: &[Record], format: OutputFormat, options: WriteOptions) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), format, options.keep_columns_of(records)).unwrap();
    for record in records {
        writer.write(record, &record.labelled(Ontology::chest()).unwrap()).unwrap();
    }
    writer.finish().unwrap()
}

fn written(records: &[Record], format: OutputFormat, options: WriteOptions) -> String {
    String::from_utf8(bytes(records, format, options)).unwrap()
}

fn sample() -> Vec<Record> {
    records("a.jsonl", VERSION_1)
}

#[test]
fn labelled_jsonl_goes_out_as_it_came() {
    assert_eq!(written(&sample(), OutputFormat::Jsonl, options()), VERSION_1);
}

#[test]
fn numbers_keep_their_spelling_and_old_labels_are_replaced() {
    let line = "{\"id\": 12345678901234567890123, \"text\": \"a\", \"labels\": [\"normal\"], \"dose\": [1.50,\n 2], \"model\": \"GE\"}";
    let mut writer = Writer::new(Vec::new(), OutputFormat::Jsonl, options()).unwrap();
    writer.write(&records("a.json", line)[0], &Report::default()).unwrap();
    let expected =
        r#"{"id":12345678901234567890123,"text":"a","labels":[],"findings":[],"dose":[1.50,2],"input_model":"GE","#;
    assert!(writer.finish().unwrap().starts_with(expected.as_bytes()));
}

#[test]
fn a_table_has_a_column_for_each_finding_and_labels_again_without_repeats() {
    for (format, name) in [(OutputFormat::Csv, "a.csv"), (OutputFormat::Xlsx, "a.xlsx")] {
        let again = records(name, bytes(&sample(), format, options()));
        let cells =
            ["ward", "pleural_effusion", "pneumothorax", "hernia"].map(|name| again[0].column(name).unwrap().as_str());
        assert_eq!((cells, &again[0].text), (["ICU", "present", "absent", ""], &sample()[0].text));
        let header =
            |records: &[Record]| written(records, OutputFormat::Csv, options()).lines().next().unwrap().to_owned();
        assert_eq!(header(&again), header(&sample()));
    }
}

#[test]
fn a_users_column_with_a_findings_name_is_kept_beside_ours() {
    let csv = written(&records("a.csv", "text,hernia,input_hernia\na,yes,no"), OutputFormat::Csv, options());
    assert!(csv.starts_with("id,text,input_input_hernia,input_hernia,labels,") && csv.contains("\n1,a,yes,no,"));
}

#[test]
fn a_column_that_comes_late_goes_in_the_spare_one() {
    let mut writer =
        Writer::new(Vec::new(), OutputFormat::Csv, WriteOptions { spare_column: true, ..options() }).unwrap();
    writer.write(&records("a.csv", "text,ward\na,ICU")[0], &Report::default()).unwrap();
    assert_eq!(
        records("a.csv", writer.finish().unwrap())[0].column("other_columns").unwrap().as_str(),
        r#"{"ward":"ICU"}"#
    );
}

#[test]
fn a_row_for_each_segment() {
    let csv = written(&sample(), OutputFormat::Csv, WriteOptions { rows: Rows::Segments, ..options() });
    let lines: Vec<_> = csv.lines().collect();
    assert_eq!(
        lines[0],
        "id,ward,review,start,end,segment,labels,present,uncertain,absent,side,size,change,out_of_scope,model,error"
    );
    assert!(
        lines[1]
            .ends_with(",2,22,Small left effusion.,pleural_effusion,pleural_effusion,,,left,small,,,chest-00000000,")
    );
    assert_eq!(lines.len(), 3);
}

#[test]
fn chexpert_and_chexbert_have_their_exact_columns() {
    let text = "\"🫁 Small left effusion.\r\nNo pneumothorax.\"";
    let middle = "Edema,Consolidation,Pneumonia,Atelectasis,Pneumothorax,Pleural Effusion,Pleural Other,Fracture,Support Devices";
    let chexpert =
        format!("Reports,No Finding,Enlarged Cardiomediastinum,Cardiomegaly,Lung Lesion,Lung Opacity,{middle}");
    let chexbert = format!(
        "Report Impression,Enlarged Cardiomediastinum,Cardiomegaly,Lung Opacity,Lung Lesion,{middle},No Finding"
    );
    assert_eq!(
        written(&sample(), OutputFormat::Chexpert, options()),
        format!("{chexpert}\n{text},,,,,,,,,,0.0,1.0,,,\n")
    );
    assert_eq!(
        written(&sample(), OutputFormat::Chexbert, options()),
        format!("{chexbert}\n{text},,,,,,,,,0.0,1.0,,,,\n")
    );
    assert!(Writer::new(Vec::new(), OutputFormat::Chexpert, WriteOptions::new(Ontology::spanish())).is_err());
}

#[test]
fn formulas_stay_text_and_numbers_stay_numbers() {
    let input = records("a.csv", "id,text,@x,n,y\n=1+1,- Clear, +cmd,-1.5,a;=b");
    let csv = written(&input, OutputFormat::Csv, options());
    assert!(csv.starts_with("id,text,'@x,n,") && csv.contains("\n'=1+1,'- Clear,' +cmd,-1.5,\"a;=b\","), "{csv}");
    assert_eq!(records("a.xlsx", bytes(&input, OutputFormat::Xlsx, options()))[0].id.as_str(), "=1+1");
}

#[test]
fn a_terminal_gets_no_control_characters() {
    let line = r#"{"id": "\u001b[2J", "text": "a\u009b\u202e\r\u0007", "segments": [{"start": 0, "end": 5}]}"#;
    for format in [OutputFormat::Text, OutputFormat::Jsonl, OutputFormat::Csv, OutputFormat::Chexpert] {
        let shown = written(&records("a.jsonl", line), format, WriteOptions { terminal: true, ..options() });
        assert!(
            shown.contains("\\u009b\\u202e") && !shown.contains(|c: char| c.is_control() && c != '\n'),
            "{shown:?}"
        );
    }
}

#[test]
fn text_too_long_for_a_cell_goes_on_after_the_last_column() {
    let text = "é".repeat(40_000);
    let again = &records("a.xlsx", bytes(&[Record::new("1", text)], OutputFormat::Xlsx, options()))[0];
    let pieces = again.columns.iter().map(|(_, cell)| cell.as_str()).chain([again.text.as_str()]);
    assert_eq!(pieces.map(|piece| piece.matches('é').count()).sum::<usize>(), 40_000);
}

#[test]
fn a_bad_record_keeps_its_row() {
    for (format, lines) in [(OutputFormat::Jsonl, 3), (OutputFormat::Csv, 4), (OutputFormat::Chexbert, 4)] {
        let mut writer = Writer::new(Vec::new(), format, options()).unwrap();
        for record in read("a.csv", &b"id,text\n1,a\n2,b,c\n3,d"[..], &ReadOptions::default()).unwrap() {
            match record {
                Ok(record) => writer.write(&record, &Report::default()).unwrap(),
                Err(error) => writer.write_error(&error).unwrap(),
            }
        }
        let output = String::from_utf8(writer.finish().unwrap()).unwrap();
        assert_eq!(output.lines().count(), lines);
        assert_eq!(output.contains("a.csv, line 3"), format != OutputFormat::Chexbert);
    }
}
