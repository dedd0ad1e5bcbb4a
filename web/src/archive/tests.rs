use radlabel_core::{Ontology, Side, Span, Status, markup};
use radlabel_formats::{OutputFormat, ReadOptions, Record, WriteOptions, Writer, read};

use super::*;

const REPORTS: [&str; 4] = [
    "{Small left\neffusion.|pleural_effusion @left} {No pneumothorax.|-pneumothorax}",
    "{No effusion.|-pleural_effusion} {Right pneumothorax.|pneumothorax @right}",
    "{Possible right effusion.|?pleural_effusion @right} {Left œdéma.|pulmonary_oedema @left}",
    "{Repeat.|recommendation}",
];

fn parsed(marked: &str) -> Report {
    markup::parse(marked, Ontology::chest()).unwrap()
}

fn answer(model: &str, report: Report) -> Answer {
    Answer { model: model.into(), report: Rc::new(Labels::new(report)) }
}

fn archive() -> Archive {
    let mut archive = Archive::default();
    for (index, mut report) in REPORTS.map(parsed).into_iter().enumerate() {
        archive.add(index.to_string(), vec![Entry::new(Record::new(format!("R{index}"), &*report.text))]).unwrap();
        let findings = report.segments.iter_mut().flatten().flat_map(|segment| &mut segment.findings);
        findings.for_each(|finding| finding.score = Some([0.9, 0.5, 0.7, 0.0][index]));
        Ontology::chest().roll_up(&mut report);
        archive.set_answer(index, answer("chest-1", report));
    }
    archive
}

fn of(term: &str) -> Filter {
    Filter::default().with_term(Some(term.into()))
}

fn hits(archive: &Archive, filter: Filter) -> Vec<usize> {
    archive.query(&filter, Ontology::chest()).indices
}

#[test]
fn filters_combine_on_one_finding() {
    let (archive, effusion) = (archive(), of("pleural_effusion"));
    assert_eq!(hits(&archive, effusion.clone()), [0, 2]);
    assert_eq!(hits(&archive, Filter { status: Wanted::Only(Status::Absent), ..effusion.clone() }), [1]);
    assert_eq!(hits(&archive, Filter { side: Some(Side::Left), ..effusion.clone() }), [0]);
    assert_eq!(hits(&archive, Filter { search: "possible".into(), ..effusion.clone() }), [2]);
    assert_eq!(hits(&archive, Filter { side: Some(Side::Left), ..Filter::default() }), [0, 2]);
    assert_eq!(hits(&archive, of("recommendation")), [3]);
    assert_eq!(hits(&archive, of("consolidation")), [0; 0], "oedema gives that label, but is not that finding");
    assert_eq!(archive.query(&effusion, Ontology::chest()).count("pneumothorax", Ontology::chest()), [0, 0, 1]);
}

#[test]
fn search_ignores_case_accents_and_wraps() {
    let search = |search: &str| hits(&archive(), Filter { search: search.into(), ..Filter::default() });
    assert_eq!(search("EFFUSION left"), [0, 2]);
    assert_eq!(search("\"left effusion\""), [0]);
    assert_eq!((search("œdema"), search("r3")), (vec![2], vec![3]));
}

#[test]
fn evidence_is_the_segment_that_was_asked_for() {
    let report = parsed(REPORTS[2]);
    assert_eq!(of("pulmonary_oedema").evidence(&report), Some(Span::new(25, 36)));
    assert_eq!(Filter::default().evidence(&report), Some(Span::new(0, 24)));
}

#[test]
fn the_queue_goes_on_from_a_report_that_has_left_it() {
    let mut archive = archive();
    let filter = Filter { stage: Stage::Only(State::Unreviewed), least_sure_first: true, ..Filter::default() };
    assert_eq!(hits(&archive, filter.clone()), [1, 2, 0, 3]);
    archive.accept(2);
    let left = archive.query(&filter, Ontology::chest());
    assert_eq!([true, false].map(|forward| archive.neighbour(2, forward, &left, &filter)), [Some(0), Some(1)]);
}

#[test]
fn a_correction_outlasts_labelling_and_can_be_undone() {
    let mut archive = archive();
    let corrected = parsed("{No effusion.|-pleural_effusion} {Right pneumothorax.|?pneumothorax @right}");
    archive.correct(1, corrected.clone());
    archive.accept(0);
    archive.set_answer(1, answer("chest-2", parsed(REPORTS[1])));
    assert_eq!(archive.entries()[1].report().segments, corrected.segments);
    let agreement = Agreement { reports: 2, same_reports: 1, shared: 3, model_only: 1, reviewer_only: 1 };
    assert_eq!((archive.agreement(), agreement.f1()), (agreement, Some(0.75)));
    assert_eq!([archive.travel(true), archive.travel(true), archive.travel(true)], [Some(0), Some(1), None]);
    assert!(!archive.has_unexported_reviews());
    assert_eq!((archive.travel(false), archive.entries()[1].state()), (Some(1), State::Corrected));
}

#[test]
fn an_identical_text_reuses_only_the_same_models_answer() {
    let mut archive = archive();
    archive.add("more".into(), vec![Entry::new(Record::new("twin", "Repeat."))]).unwrap();
    assert!(archive.known_answer(4, "chest-1").is_some() && archive.known_answer(4, "chest-2").is_none());
}

fn imported(jsonl: &[u8], ontology: &Ontology) -> Vec<Result<Entry, radlabel_formats::Error>> {
    read("in.jsonl", jsonl, &ReadOptions::default()).unwrap().map(|r| Entry::import(r.unwrap(), ontology)).collect()
}

#[test]
fn exported_jsonl_opens_again_as_it_was() {
    let mut archive = archive();
    archive.accept(0);
    archive.correct(3, parsed("{Repeat.|other}"));
    let options = WriteOptions { model: "chest-1".into(), ..WriteOptions::new(Ontology::chest()) };
    let mut writer = Writer::new(Vec::new(), OutputFormat::Jsonl, options).unwrap();
    for (record, report) in archive.entries().iter().map(|entry| entry.clone().export(true)) {
        writer.write(&record, &report).unwrap();
    }
    let jsonl = writer.finish().unwrap();
    let both = |entry: &Entry| (entry.state(), entry.report(), entry.answer.as_ref().unwrap().report.bare().labels);
    let reopened: Vec<_> = imported(&jsonl, Ontology::chest()).into_iter().map(|entry| both(&entry.unwrap())).collect();
    assert_eq!(reopened, archive.entries().iter().map(both).collect::<Vec<_>>());
    let in_spanish = imported(&jsonl, Ontology::spanish());
    assert!(in_spanish[0].as_ref().unwrap_err().to_string().contains("choose their model"));
    assert_eq!(in_spanish[1].as_ref().unwrap().state(), State::Unlabelled);
}

#[test]
fn labels_that_name_no_model_are_a_persons() {
    let line = br#"{"text": "Repeat.", "segments": [{"start": 0, "end": 7, "labels": ["recommendation"]}]}"#;
    let entry = imported(line, Ontology::chest()).remove(0).unwrap();
    assert_eq!((entry.state(), entry.report().labels), (State::Corrected, vec!["recommendation".to_owned()]));
}

#[test]
fn a_kept_page_of_version_1_opens_and_a_newer_one_is_refused() {
    let (sample, mut archive) = (include_str!("page-v1.json").trim(), Archive::default());
    archive.restore_page("key".into(), sample).unwrap();
    assert_eq!(archive.entries()[0].report().status("cardiomegaly"), Some(Status::Present));
    assert_eq!(archive.stored_page(0), ("key".to_owned(), sample.to_owned()));
    assert!(archive.pages.unsaved.is_empty());
    assert!(archive.restore_page("new".into(), r#"{"version":2,"entries":{}}"#).unwrap_err().contains("newer"));
    assert!(archive.restore_page("cut".into(), &sample[..50]).unwrap_err().contains("damaged"));
}

#[test]
fn an_archive_refuses_more_than_its_limit() {
    let mut archive = Archive::default();
    assert_eq!(archive.add("key".into(), vec![Entry::new(Record::default()); MAX_REPORTS + 1]), Err(Full));
    assert!(archive.entries().is_empty());
}
