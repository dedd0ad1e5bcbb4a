//! brat pairs, in and out.

use radlabel_core::{Ontology, Report, markup};
use radlabel_formats::brat::{self, Pairs, Preparation};
use radlabel_formats::{OutputFormat, ReadOptions, Record, WriteOptions, Writer};

fn read(text: &str, annotations: &str) -> Result<(Report, Preparation), String> {
    let pair = brat::read("d/7.ann", text.as_bytes(), annotations.as_bytes(), None, &ReadOptions::default());
    let (record, preparation) = pair.map_err(|error| error.to_string())?;
    Ok((record.labelled(record.built_in_ontology()).unwrap(), preparation))
}

#[test]
fn segments_come_back_as_they_went() {
    let marked = "🫁 {New left\r\neffusion, possible infection; repeat.|pleural_effusion ?pneumonia recommendation @left @new} \
        {No hernia.|-hernia} {Lungs clear.|normal}";
    let report = Report { id: "7".into(), ..markup::parse(marked, Ontology::chest()).unwrap() };
    let annotations = brat::annotations(&report.text, &report, Ontology::chest());
    assert!(annotations.starts_with("T1\tpleural_effusion 2 10;12 49\tNew left effusion,"), "{annotations}");
    assert_eq!(read(&report.text, &annotations), Ok((report, Preparation::default())));
}

#[test]
fn entities_are_completed_joined_and_freed_of_overlaps() {
    let annotations = "T1\tAnatomical_Entity 0 14\tVenas femorale\r\nT2\tAnatomical_Entity 0 5\tVenas\r\n\
        T3\tFinding 18 23;29 37\triñón dilatado\r\nT4\tAnatomical_entity 18 23\triñón\r\nR1\tOf Arg1:T3 Arg2:T4\r\n#1\tNote T1\tx";
    let (report, preparation) = read("Venas femorales y riñón algo dilatado", annotations).unwrap();
    let texts: Vec<_> = report.entities().iter().map(|entity| entity.text.as_str()).collect();
    assert_eq!(texts, ["Venas femorales", "riñón algo dilatado", "riñón"]);
    assert_eq!(preparation, Preparation { completed: 1, joined: 1, overlapping: 1 });
    let again = brat::annotations(&report.text, &report, Ontology::spanish());
    assert_eq!(read(&report.text, &again), Ok((report, Preparation::default())));
}

#[test]
fn a_text_whose_line_ends_were_changed_is_read_as_it_was_annotated() {
    let (unix, windows) = ("Riñón:\n\nquiste", "Riñón:\r\n\r\nquiste");
    for (annotated, saved, places) in [(unix, windows, "8 14"), (windows, unix, "10 16")] {
        let annotations = format!("T1\tFinding {places}\tquiste");
        assert_eq!(read(saved, &annotations).unwrap(), read(annotated, &annotations).unwrap());
    }
    assert!(read(unix, "T1\tFinding 10 16").unwrap_err().contains("past the text"));
}

#[test]
fn a_fault_has_its_file_and_line_and_no_text() {
    for (line, cause) in [
        ("T2\tFinding 1 6\tquiste", "not the text"),
        ("T2\tFinding 0 99\tquiste", "past the text"),
        ("T2\tFindng 0 6\tquiste", "nearest is `Finding`"),
        ("quiste", "no brat annotation"),
        ("A1\tStatus T9 absent", "not in the file"),
    ] {
        let error = read("quiste renal", &format!("T1\tFinding 0 6\tquiste\n{line}")).unwrap_err();
        assert!(
            error.starts_with("d/7.ann, line 2: ") && error.contains(cause) && !error.contains("quiste"),
            "{error}"
        );
    }
}

#[test]
fn no_id_leaves_the_folder_or_takes_anothers_file() {
    let mut pairs = Pairs::new(Ontology::chest());
    let names =
        ["../a", "a", "A", "a~2", ""].map(|id| pairs.files(&Record::new(id, ""), &Report::default())[1].0.clone());
    assert_eq!(names, ["_.._a.ann", "a.ann", "A~2.ann", "a_2.ann", "_.ann"]);
}

#[test]
fn the_archive_holds_each_pair_and_the_configuration() {
    let mut writer = Writer::new(Vec::new(), OutputFormat::Brat, WriteOptions::new(Ontology::chest())).unwrap();
    writer.write(&Record::new("7", "Clear."), &Report::default()).unwrap();
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(writer.finish().unwrap())).unwrap();
    assert_eq!(std::io::read_to_string(archive.by_name("7.txt").unwrap()).unwrap(), "Clear.");
    assert!(archive.by_name("7.ann").is_ok() && archive.by_name(brat::CONFIGURATION_FILE).is_ok());
}
