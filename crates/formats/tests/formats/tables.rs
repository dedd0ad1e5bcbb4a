//! CSV and XLSX as people save them.

use radlabel_formats::{ReadOptions, preview};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::samples::xlsx;
use crate::{assert_lines, records, summary, summary_with};

fn choosing(text: &[&str], id: Option<&str>) -> ReadOptions {
    let text_columns = text.iter().map(|&name| name.to_owned()).collect();
    ReadOptions { text_columns, id_column: id.map(str::to_owned), ..ReadOptions::default() }
}

#[test]
fn other_columns_stay_in_order() {
    let record = &records("a.csv", "Ward,Accession,Report,,Ward\nICU,007,Clear.,x,y")[0];
    let columns: Vec<_> = record.columns.iter().map(|(name, cell)| format!("{name}={}", cell.as_str())).collect();
    assert_eq!(columns, ["Ward=ICU", "Accession=007", "column 4=x", "Ward (column 5)=y"]);
}

#[test]
fn two_columns_get_one_heading_each() {
    let csv = "findings,impression\nFindings as before.,Impression: stable.";
    assert_eq!(summary("a.csv", csv), ["1=FINDINGS: Findings as before.\nImpression: stable."]);
}

#[test]
fn an_unclear_choice_lists_the_columns_and_the_flag() {
    let listed = "--text-column, by name or number. The columns are: `n`, ";
    assert_lines(&summary("a.csv", "n,dictation\n1,Clear."), &[listed]);
    assert_lines(&summary("a.csv", "n,report,dictation\n1,R17,Clear."), &[listed]);
    assert_lines(&summary("a.csv", "n,type,dictation\n1,Report,Clear\n2,Report,Clear"), &[listed]);
    assert_lines(&summary("a.csv", "n,text,report\n1,a,b"), &[listed]);
    assert_eq!(
        summary_with("a.csv", "Title\nn,Dictation\n9,Clear.", &choosing(&["dictation"], Some("1"))),
        ["9=Clear."]
    );
    assert_lines(&summary_with("a.csv", "id,text\n1,a", &choosing(&[], Some("mrn"))), &["no column `mrn`"]);
}

#[test]
fn a_first_row_of_reports_is_never_listed_as_columns() {
    for csv in ["1,ICU,Secret nodule\n2,ED,Clear", "a,Secret nodule.,b", "Secret nodule, no effusion.\nA b, c d."] {
        let lines = summary("a.csv", csv);
        assert_lines(&lines, &["--text-column"]);
        assert!(!lines[0].contains("Secret"), "{lines:?}");
    }
}

#[test]
fn chexpert_and_chexbert_input_is_read_with_its_empty_reports() {
    assert_eq!(summary("a.csv", "\"Clear, normal.\"\n\"\"\n\nEffusion.\n"), ["1=Clear, normal.", "2=", "3=Effusion."]);
    assert_eq!(summary("a.csv", "sep=,\ns1,No PTX.\ns2,\"a, b\""), ["s1=No PTX.", "s2=a, b"]);
    assert_eq!(summary("-", "Report Impression\nClear, normal.\n\"\"\n"), ["1=Clear, normal.", "2="]);
    assert_eq!(
        summary_with("a.csv", "Normal\nEffusion", &ReadOptions { header_optional: true, ..Default::default() }).len(),
        2
    );
    assert!(summary("a.csv", "").is_empty() && summary("a.csv", "id,text\n").is_empty());
}

#[test]
fn a_bad_row_is_named_and_the_rest_are_read() {
    let csv = b"id,text\n1,\"One\nline two\"\n2,\"never closed\n3,\"Three\"\n4,a,b\n5\n6,caf\xe9\nid,text\n7,5\" nodule\n8,\"open";
    let pieces = [
        "1=One",
        "line 4: a quote",
        "3=Three",
        "line 6: the row has 3",
        "line 7:",
        "line 8: the text",
        "7=5\"",
        "line 11: a quote",
    ];
    assert_lines(&summary("a.csv", csv), &pieces);
    let twice = "id,text\n1,\"open\n2,\"open\n3,\"Three\"";
    assert_lines(&summary("a.csv", twice), &["line 2: a quote", "line 3: a quote", "3=Three"]);
}

#[test]
fn a_preview_proposes_columns_or_asks() {
    let shown = |csv: &str| preview("a.csv", csv.as_bytes(), &ReadOptions::default()).unwrap().unwrap();
    let clear = shown("Title\nward;id;findings;impression\nICU;1;a;b");
    assert_eq!((clear.text_columns, clear.id_column, clear.problem), (vec![2, 3], Some(1), None));
    assert_eq!(clear.rows, [["ICU", "1", "a", "b"]]);
    assert!(shown("a,b\nc,d").problem.unwrap().contains("--text-column"));
    assert_eq!(preview("a.txt", &b"Clear."[..], &ReadOptions::default()).unwrap(), None);
}

#[test]
fn every_sheet_with_reports_is_read_unless_one_is_chosen() {
    let book =
        xlsx(&[&[&["Exported on Monday"]], &[&["id", "text"], &["a", "One.\r\nTwo."]], &[&["Report"], &["Three."]]]);
    assert_eq!(summary("a.xlsx", &book), ["a=One.\r\nTwo.", "1=Three."]);
    assert_eq!(records("a.xlsx", &book)[1].place.to_string(), "a.xlsx, sheet Sheet3, line 2");
    let sheet = |name: &str| ReadOptions { sheet: Some(name.to_owned()), ..ReadOptions::default() };
    assert_eq!(summary_with("a.xlsx", &book, &sheet("sheet3")), ["1=Three."]);
    assert_lines(&summary_with("a.xlsx", &book, &sheet("x")), &["Sheet1, Sheet2, Sheet3"]);
}

#[test]
fn numbers_and_dates_read_as_excel_shows_them() {
    let mut workbook = Workbook::new();
    let (sheet, format) = (workbook.add_worksheet(), |code| Format::new().set_num_format(code));
    sheet.write_row(0, 0, ["id", "text", "date", "mrn"]).unwrap().write(1, 1, "Clear.").unwrap();
    sheet.write_with_format(1, 0, 7, &format("000")).unwrap().write(1, 3, 123456789012.0).unwrap();
    sheet.write_with_format(1, 2, ExcelDateTime::from_ymd(2024, 3, 1).unwrap(), &format("dd/mm/yyyy")).unwrap();
    let record = &records("a.xlsx", workbook.save_to_buffer().unwrap())[0];
    assert_eq!(
        [&record.id, &record.columns[0].1, &record.columns[1].1].map(|c| c.as_str()),
        ["007", "2024-03-01", "123456789012"]
    );
}
