//! Finds each reference's prediction.

use std::collections::{HashMap, VecDeque};

use super::Pair;
use crate::Report;

/// Each holds the index of the reference.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unpaired {
    #[error("no prediction has this report's id")]
    Missing(usize),
    #[error("the prediction with this report's id has another text, so their offsets cannot be compared")]
    OtherText(usize),
}

impl Unpaired {
    pub fn reference(&self) -> usize {
        let (Self::Missing(index) | Self::OtherText(index)) = self;
        *index
    }
}

/// Pairs reports by id and text, and in order where both repeat. Predictions that have no reference are left out.
pub fn pair<'a>(references: &'a [Report], predictions: &'a [Report]) -> Result<Vec<Pair<'a>>, Unpaired> {
    let mut free: HashMap<_, VecDeque<_>> = HashMap::new();
    predictions.iter().for_each(|one| free.entry((&one.id, &one.text)).or_default().push_back(one));
    let partner = |(index, reference): (usize, &'a Report)| {
        if let Some(predicted) = free.get_mut(&(&reference.id, &reference.text)).and_then(VecDeque::pop_front) {
            return Ok((reference, predicted));
        }
        let differs = predictions.iter().any(|one| one.id == reference.id && one.text != reference.text);
        Err(if differs { Unpaired::OtherText(index) } else { Unpaired::Missing(index) })
    };
    references.iter().enumerate().map(partner).collect()
}
