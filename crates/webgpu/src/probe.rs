//! Some drivers compute wrongly without a word, so a GPU is first made to answer what the CPU can check.

use radlabel_model::Result;
use radlabel_model::file::ModelFile;
use radlabel_model::int8::Int8;
use radlabel_model::matrix::Matrix;
use radlabel_model::network::encoder::Layers;

use crate::device::failed;

/// Windows that end inside a tile, and that span several tiles of each shader.
const LENGTHS: [usize; 3] = [3, 70, 18];
/// How far a row may lie from the CPU's, for its length. Floats that round the other way move it by up to about 0.03.
const TOLERANCE: f32 = 0.08;

pub async fn check(file: &ModelFile<'_>, gpu: impl AsyncFnOnce(Matrix, &[usize]) -> Result<Matrix>) -> Result<()> {
    let shape = &file.card.encoder;
    // Any values serve that are about as large as an embedding's, and that repeat in no row.
    let cells = 0..LENGTHS.iter().sum::<usize>() * shape.width;
    let rows = Matrix::new(shape.width, cells.map(|cell| (cell as f64).powi(2).sin() as f32).collect());
    let expected = Layers::<Int8>::load(file, "", shape)?.forward(&Int8, rows.clone(), &LENGTHS)?;
    let found = gpu(rows, &LENGTHS).await?;
    let is_near = |row| {
        let distance: f32 = expected.row(row).iter().zip(found.row(row)).map(|(a, b)| (a - b).powi(2)).sum();
        distance <= TOLERANCE.powi(2) * expected.row(row).iter().map(|a| a * a).sum::<f32>()
    };
    if (0..expected.rows()).all(is_near) { Ok(()) } else { Err(failed("its answer to a probe is wrong")) }
}
