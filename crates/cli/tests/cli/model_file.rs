//! A truncated or altered model file is refused, or labels as the whole one does. It never panics.

use radlabel_model::{Labeller, shipped};

use crate::REPORT;

#[test]
fn damage_to_a_model_file_is_noticed_or_harmless() {
    let whole = shipped("chest").unwrap();
    let expected = Labeller::chest().unwrap().label(REPORT).unwrap();
    // The lengths and offsets, which a parser has to distrust, are at the start and in the table of tensors.
    let table = whole.windows(7).position(|name| name == b".weight").unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for case in 0..300 {
        let at = random.usize([0..400, table - 100..table + 2000, 0..whole.len()][case % 3].clone());
        let mut bytes = whole.to_vec();
        match random.u8(..4) {
            0 => bytes.truncate(at),
            1 => bytes[at] = 0xff,
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
        if let Ok(labeller) = Labeller::from_bytes(&bytes) {
            assert_eq!(labeller.label(REPORT).unwrap(), expected, "case {case}, at byte {at}");
        }
    }
}
