//! Model files: every released format opens, and a damaged file gives an error.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use radlabel_core::{Side, Status};
use radlabel_model::{Error, Labeller};

/// A tiny model in format 1. It must open in every later release, so it is never made again.
const FORMAT_1: &[u8] = include_bytes!("data/format-1.gguf");
const TEXT: &str = "left fluid, no gas. ap.";

#[test]
fn format_1_opens_and_labels() {
    let report = Labeller::from_bytes(FORMAT_1).unwrap().label(TEXT).unwrap();
    assert_eq!(
        [report.status("pleural_effusion"), report.status("pneumothorax")],
        [Some(Status::Present), Some(Status::Absent)]
    );
    assert_eq!((report.segments().len(), report.segments()[0].side), (3, Some(Side::Left)));
}

#[test]
fn a_newer_format_and_another_kind_of_file_are_named() {
    let (mut newer, key) = (FORMAT_1.to_vec(), b"radlabel.format");
    // After the key come four bytes for its type, and then its value.
    newer[FORMAT_1.windows(key.len()).position(|bytes| bytes == key).unwrap() + key.len() + 4] = 200;
    assert!(matches!(Labeller::from_bytes(&newer), Err(Error::Newer(200))));
    assert!(matches!(Labeller::from_bytes(b"id,text\n"), Err(Error::NotAModel)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_truncated_file_is_refused(length in 0..FORMAT_1.len() - 32) {
        prop_assert!(Labeller::from_bytes(&FORMAT_1[..length]).is_err());
    }

    #[test]
    fn an_altered_file_is_refused_or_gives_the_same(place: Index, in_header: bool, byte: u8) {
        let mut altered = FORMAT_1.to_vec();
        altered[place.index(if in_header { 16_000 } else { FORMAT_1.len() })] = byte;
        if let Ok(labeller) = Labeller::from_bytes(&altered) {
            prop_assert_eq!(labeller.label(TEXT).unwrap(), Labeller::from_bytes(FORMAT_1).unwrap().label(TEXT).unwrap());
        }
    }
}
