//! Which reference segments a predicted one answers for, by greedy alignment on the greatest overlap.

use std::ops::Range;

/// The index of the run that shares most with `run`, and the first of them if several do.
pub fn closest(run: &Range<usize>, others: &[Range<usize>]) -> Option<usize> {
    let shared = |other: &Range<usize>| run.end.min(other.end).saturating_sub(run.start.max(other.start));
    let touching = others.iter().enumerate().rev().filter(|(_, other)| shared(other) > 0);
    touching.max_by_key(|(_, other)| shared(other)).map(|(index, _)| index)
}

/// For each predicted run, the reference runs whose labels it should have: its own closest, and every one to which it
/// is the closest. That is none for a spurious run, several for a merged one, and the same for each part of a split one.
pub fn align(predicted: &[Range<usize>], reference: &[Range<usize>]) -> Vec<Vec<usize>> {
    let mut aligned: Vec<Vec<_>> = predicted.iter().map(|run| Vec::from_iter(closest(run, reference))).collect();
    for (index, run) in reference.iter().enumerate() {
        if let Some(partner) = closest(run, predicted)
            && let Err(place) = aligned[partner].binary_search(&index)
        {
            aligned[partner].insert(place, index);
        }
    }
    aligned
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spurious_merged_and_split_runs() {
        let aligned = align(&[0..2, 2..9, 10..12, 12..15], &[2..4, 4..9, 10..15]);
        assert_eq!(aligned, [vec![], vec![0, 1], vec![2], vec![2]]);
    }
}
