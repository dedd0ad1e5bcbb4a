//! An LSTM that reads in one direction or in both.

use crate::Result;
use crate::backend::{Activation, Direction, FullBackend};
use crate::matrix::{Bags, end_to_end};

pub struct Lstm<B: FullBackend> {
    passes: Vec<(Direction, B::Linear, B::Tensor)>,
    /// The width of all directions together.
    pub outputs: usize,
}

impl<B: FullBackend> Lstm<B> {
    pub fn load(source: &B::Source<'_>, name: &str, inputs: usize, width: usize, both_ways: bool) -> Result<Self> {
        let directions = [(Direction::Forward, "forward"), (Direction::Backward, "backward")];
        let pass = |&(direction, way): &(Direction, &str)| {
            let input = B::load_linear(source, &format!("{name}.{way}"), 4 * width, inputs)?;
            Ok((direction, input, B::load(source, &format!("{name}.{way}.recurrent"), width, 4 * width)?))
        };
        let passes: Vec<_> = directions[..=usize::from(both_ways)].iter().map(pass).collect::<Result<_>>()?;
        Ok(Self { outputs: passes.len() * width, passes })
    }

    /// For each direction, its state at every row.
    pub fn states(&self, backend: &B, x: &B::Tensor, lengths: &[usize]) -> Result<Vec<B::Tensor>> {
        let run = |(direction, input, recurrent): &(Direction, B::Linear, B::Tensor)| {
            backend.lstm(backend.linear(x, input, Activation::None)?, recurrent, lengths, *direction)
        };
        self.passes.iter().map(run).collect()
    }

    /// Sequences × outputs: the state in which each direction ends. No sequence may be empty.
    pub fn last_states(&self, backend: &B, x: &B::Tensor, lengths: &[usize]) -> Result<B::Tensor> {
        let mut lasts = Vec::new();
        for (states, (direction, ..)) in self.states(backend, x, lengths)?.iter().zip(&self.passes) {
            let ends = end_to_end(lengths.iter().copied()).map(|rows| match direction {
                Direction::Forward => rows.end - 1,
                Direction::Backward => rows.start,
            });
            lasts.push(backend.combine(states, &Bags::picking(ends))?);
        }
        backend.side_by_side(&Vec::from_iter(&lasts))
    }
}
