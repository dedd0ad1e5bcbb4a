//! Truncated and altered files: no reader panics or hangs, and whatever it gives can be written.

use std::io::{Cursor, Read, Write};
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use radlabel_core::{Ontology, Report};
use radlabel_formats::{OutputFormat, ReadOptions, Record, WriteOptions, Writer, brat};

use crate::json::VERSION_1;
use crate::{outcomes, records, samples};

static FILES: LazyLock<Vec<(&str, Vec<u8>)>> =
    LazyLock::new(|| samples::all().into_iter().chain([("labelled.jsonl", VERSION_1.into())]).collect());

#[derive(Clone, Debug)]
struct Damage {
    /// Each overwrites a byte, or inserts one.
    changes: Vec<(Index, u8, bool)>,
    cut: Option<Index>,
}

impl Damage {
    fn apply(&self, bytes: &[u8]) -> Vec<u8> {
        let mut bytes = bytes.to_vec();
        for &(at, byte, inserts) in &self.changes {
            let at = at.index(bytes.len());
            bytes.splice(at..at + usize::from(!inserts), [byte]);
        }
        bytes.truncate(self.cut.map_or(bytes.len(), |cut| cut.index(bytes.len())));
        bytes
    }
}

fn damage() -> impl Strategy<Value = Damage> {
    let byte = prop_oneof![any::<u8>(), prop::sample::select(&b"\0\xff\xfe\"',;|\\\r\n\t <>&[]{}019"[..])];
    let changes = prop::collection::vec((any::<Index>(), byte, any::<bool>()), 0..4);
    (changes, any::<Option<Index>>()).prop_map(|(changes, cut)| Damage { changes, cut })
}

/// Whatever is read without an error goes out as JSONL and comes back the same.
fn check(name: &str, bytes: &[u8]) -> Result<(), TestCaseError> {
    for outcome in outcomes(name, bytes, &ReadOptions::default()) {
        let record = match outcome {
            Ok(record) => record,
            Err(message) => {
                prop_assert!(message.starts_with(name), "{message}");
                continue;
            }
        };
        let report = record.labelled(Ontology::chest()).unwrap_or_default();
        let mut writer = Writer::new(Vec::new(), OutputFormat::Jsonl, WriteOptions::new(Ontology::chest()))?;
        writer.write(&record, &report)?;
        let again = records("a.jsonl", writer.finish()?);
        prop_assert_eq!((again.len(), &again[0].id, &again[0].text), (1, &record.id, &record.text));
    }
    Ok(())
}

/// A workbook with one part damaged and its checksums mended, so that the damage reaches the XML's reader.
fn repacked(workbook: &[u8], part: Index, damage: &Damage) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(Cursor::new(workbook)).unwrap();
    let (mut zip, damaged) = (zip::ZipWriter::new(Cursor::new(Vec::new())), part.index(archive.len()));
    for index in 0..archive.len() {
        let (mut file, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        zip.start_file(String::from_utf8_lossy(file.name_raw()), stored).unwrap();
        zip.write_all(&if index == damaged { damage.apply(&bytes) } else { bytes }).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_reader_survives(damage in damage()) {
        for (name, bytes) in &*FILES {
            check(name, &damage.apply(bytes))?;
        }
    }

    #[test]
    fn a_workbook_survives_damage_to_its_parts(part in any::<Index>(), damage in damage()) {
        let (name, workbook) = FILES.iter().find(|(name, _)| name.ends_with("xlsx")).unwrap();
        check(name, &repacked(workbook, part, &damage))?;
    }

    #[test]
    fn a_brat_pair_that_is_read_points_into_its_text(damage in damage()) {
        for annotations in ["T1\tFinding 0 3;5 11\tNo. riñón.\nT2\tNegation 0 2\tNo", "T1\thernia 0 3\tNo.\nA1\tSide T1 left"] {
            let (text, annotations) = ("No.\r\nriñón.".as_bytes(), damage.apply(annotations.as_bytes()));
            if let Ok((record, _)) = brat::read("a.ann", text, &annotations[..], None, &ReadOptions::default()) {
                prop_assert!(record.labelled(record.built_in_ontology()).is_ok());
            }
        }
    }

    #[test]
    fn any_text_comes_back_from_a_table(texts in prop::collection::vec("[a-zé🫁]([ ,;\t\"\r\n=é_]|_x000D_){0,12}", 1..4)) {
        for (format, name) in [(OutputFormat::Csv, "a.csv"), (OutputFormat::Xlsx, "a.xlsx")] {
            let mut writer = Writer::new(Vec::new(), format, WriteOptions::new(Ontology::chest()))?;
            texts.iter().try_for_each(|text| writer.write(&Record::new("007", text), &Report::default()))?;
            let again: Vec<_> = records(name, writer.finish()?).into_iter().map(|record| record.text).collect();
            prop_assert_eq!(&again, &texts, "{}", name);
        }
    }
}
