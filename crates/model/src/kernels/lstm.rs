//! The recurrent half of an LSTM.

use super::curves::{sigmoid, tanh};
use super::rows::add_scaled;
use super::small_product::{View, multiply};
use super::vectorised;
use crate::backend::Direction;
use crate::matrix::{Matrix, end_to_end};

pub struct States {
    pub hidden: Matrix,
    pub cells: Matrix,
}

/// Each row in the order in which it is read, with the row read just before it in the same sequence.
pub fn steps(lengths: &[usize], direction: Direction) -> impl Iterator<Item = (usize, Option<usize>)> {
    end_to_end(lengths.iter().copied()).flat_map(move |rows| {
        let at = move |i: usize| if direction == Direction::Forward { rows.start + i } else { rows.end - 1 - i };
        (0..rows.end - rows.start).map(move |i| (at(i), i.checked_sub(1).map(at)))
    })
}

/// Leaves the activated input, forget, output and cell gates in `gates`.
pub fn forward(gates: &mut Matrix, recurrent: &[f32], lengths: &[usize], direction: Direction) -> States {
    let width = gates.width / 4;
    let (mut hidden, mut cells) = (Matrix::zeros(gates.rows(), width), Matrix::zeros(gates.rows(), width));
    let (mut carried, mut cell) = (vec![0.0; 4 * width], vec![0.0; width]);
    vectorised(
        #[inline(always)]
        || {
            for (row, previous) in steps(lengths, direction) {
                let gates = gates.row_mut(row);
                if let Some(previous) = previous {
                    let (state, weights) = (View::rows(hidden.row(previous), width), View::rows(recurrent, 4 * width));
                    multiply(&mut carried, 4 * width, state, weights, [1, width, 4 * width]);
                    add_scaled(gates, 1.0, &carried);
                } else {
                    cell.fill(0.0);
                }
                for gate in &mut gates[..3 * width] {
                    *gate = sigmoid(*gate);
                }
                for gate in &mut gates[3 * width..] {
                    *gate = tanh(*gate);
                }
                let [input, forget, output, candidate] = [0, 1, 2, 3].map(|gate| &gates[gate * width..][..width]);
                for (i, cell) in cell[..width].iter_mut().enumerate() {
                    *cell = forget[i] * *cell + input[i] * candidate[i];
                }
                cells.row_mut(row).copy_from_slice(&cell);
                for ((state, &cell), output) in hidden.row_mut(row).iter_mut().zip(&cell).zip(output) {
                    *state = tanh(cell) * output;
                }
            }
        },
    );
    States { hidden, cells }
}
