//! Plain matrices in main memory.

use std::ops::Range;

/// Rows × width, row after row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    pub width: usize,
    pub data: Vec<f32>,
}

impl Matrix {
    pub fn new(width: usize, data: Vec<f32>) -> Self {
        Self { width, data }
    }

    pub fn zeros(rows: usize, width: usize) -> Self {
        Self::new(width, vec![0.0; rows * width])
    }

    pub fn rows(&self) -> usize {
        self.data.len().checked_div(self.width).unwrap_or(0)
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.data[row * self.width..][..self.width]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.data[row * self.width..][..self.width]
    }

    pub fn append(&mut self, below: &Self) {
        self.width = below.width;
        self.data.extend_from_slice(&below.data);
    }

    /// For each of these columns, the index into `data` of its greatest value among these rows.
    pub fn greatest(&self, rows: Range<usize>, columns: Range<usize>) -> Vec<usize> {
        let mut best: Vec<_> = columns.clone().map(|column| rows.start * self.width + column).collect();
        for row in rows.skip(1) {
            for (cell, other) in best.iter_mut().zip(row * self.width + columns.start..) {
                *cell = if self.data[other] > self.data[*cell] { other } else { *cell };
            }
        }
        best
    }
}

/// A sparse matrix: each bag is a weighted sum of rows of some other matrix.
#[derive(Clone, Debug, Default)]
pub struct Bags {
    entries: Vec<(u32, f32)>,
    ends: Vec<usize>,
}

impl Bags {
    /// One bag for each of these rows.
    pub fn picking(rows: impl IntoIterator<Item = usize>) -> Self {
        let entries: Vec<_> = rows.into_iter().map(|row| (row as u32, 1.0)).collect();
        Self { ends: (1..=entries.len()).collect(), entries }
    }

    pub fn push(&mut self, bag: impl IntoIterator<Item = (usize, f32)>) {
        self.entries.extend(bag.into_iter().map(|(row, weight)| (row as u32, weight)));
        self.ends.push(self.entries.len());
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[(u32, f32)]> {
        (0..self.ends.len()).map(|i| &self.entries[i.checked_sub(1).map_or(0, |i| self.ends[i])..self.ends[i]])
    }
}

/// The ranges that runs of these lengths take when laid end to end.
pub fn end_to_end(lengths: impl IntoIterator<Item = usize>) -> impl Iterator<Item = Range<usize>> {
    lengths.into_iter().scan(0, |end, length| {
        *end += length;
        Some(*end - length..*end)
    })
}
