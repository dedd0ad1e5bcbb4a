//! The model file: GGUF, with the card, the tokeniser and a checksum as metadata.
//!
//! Large matrices are Q8_0, with the same scale in every block of a row. So any GGUF tool reads them, and the int8 back
//! end takes them as they are. All else is F32.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Cursor;

use candle_core::Device;
use candle_core::quantized::gguf_file::{self, Content, TensorInfo, Value};
use candle_core::quantized::{GgmlDType, QStorage, QTensor};
use half::f16;

use crate::matrix::Matrix;
use crate::quantise::Quantised;
use crate::{Card, Error, Result};

pub const FORMAT: u32 = 1;

const FORMAT_KEY: &str = "radlabel.format";
const CARD_KEY: &str = "radlabel.card";
const TOKENISER_KEY: &str = "tokenizer.huggingface.json";
const CHECKSUM_KEY: &str = "radlabel.checksum";

/// A Q8_0 block is an `f16` scale and this many values.
const BLOCK: usize = 32;

struct Stored<'a> {
    dtype: GgmlDType,
    rows: usize,
    width: usize,
    bytes: Cow<'a, [u8]>,
}

/// A model file whose checksum holds. It borrows the weights from the bytes that it was parsed from.
pub struct ModelFile<'a> {
    pub card: Card,
    pub tokeniser: String,
    pub checksum: u32,
    tensors: BTreeMap<String, Stored<'a>>,
}

fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(cause.to_string().lines().next().unwrap_or_default().to_owned())
}

impl<'a> ModelFile<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        if !bytes.starts_with(b"GGUF") {
            return Err(Error::NotAModel);
        }
        let mut content = Content::read(&mut Cursor::new(bytes)).map_err(damaged)?;
        let mut take = |key| content.metadata.remove(key);
        match take(FORMAT_KEY) {
            Some(Value::U32(FORMAT)) => {}
            Some(Value::U32(format)) if format > FORMAT => return Err(Error::Newer(format)),
            _ => return Err(Error::NotAModel),
        }
        let (Some(Value::String(card)), Some(Value::String(tokeniser)), Some(Value::U32(expected))) =
            (take(CARD_KEY), take(TOKENISER_KEY), take(CHECKSUM_KEY))
        else {
            return Err(damaged("its card, tokeniser or checksum is missing"));
        };
        let data = usize::try_from(content.tensor_data_offset).ok().and_then(|start| bytes.get(start..));
        let stored = |(name, info)| Some((name, Stored::find(&info, data?)?));
        let tensors = content.tensor_infos.into_iter().map(stored).collect::<Option<_>>();
        let tensors = tensors.ok_or_else(|| damaged("it ends before its weights do"))?;
        if checksum(&card, &tokeniser, &tensors) != expected {
            return Err(damaged("its checksum does not match"));
        }
        Ok(Self { card: serde_json::from_str(&card).map_err(damaged)?, tokeniser, checksum: expected, tensors })
    }

    fn stored(&self, name: &str, rows: usize, width: usize) -> Result<&Stored<'a>> {
        let found = self.tensors.get(name).filter(|stored| (stored.rows, stored.width) == (rows, width));
        found.ok_or_else(|| damaged(format!("it has no {rows} × {width} tensor `{name}`")))
    }

    pub fn matrix(&self, name: &str, rows: usize, width: usize) -> Result<Matrix> {
        Ok(self.stored(name, rows, width)?.matrix())
    }

    pub fn quantised(&self, name: &str, rows: usize, width: usize) -> Result<Quantised> {
        Ok(self.stored(name, rows, width)?.quantised())
    }

    /// Every tensor, in f32.
    pub fn matrices(&self) -> BTreeMap<String, Matrix> {
        self.tensors.iter().map(|(name, stored)| (name.clone(), stored.matrix())).collect()
    }
}

impl<'a> Stored<'a> {
    fn find(info: &TensorInfo, data: &'a [u8]) -> Option<Self> {
        let (&[rows, width], dtype @ (GgmlDType::F32 | GgmlDType::Q8_0)) = (info.shape.dims(), info.ggml_dtype) else {
            return None;
        };
        let length = (rows.checked_mul(width)? / dtype.block_size()).checked_mul(dtype.type_size())?;
        let bytes = data.get(usize::try_from(info.offset).ok()?..)?.get(..length)?.into();
        (width > 0 && width.is_multiple_of(dtype.block_size())).then_some(Self { dtype, rows, width, bytes })
    }

    fn new(matrix: &Matrix, quantise: bool) -> Self {
        let mut bytes = Vec::new();
        if quantise {
            for (row, scale) in Quantised::new(matrix).rows() {
                for block in row.as_chunks::<BLOCK>().0 {
                    bytes.extend(f16::from_f32(scale).to_le_bytes());
                    bytes.extend(block.iter().map(|value| value.cast_unsigned()));
                }
            }
        } else {
            bytes.extend(matrix.data.iter().flat_map(|weight| weight.to_le_bytes()));
        }
        let dtype = if quantise { GgmlDType::Q8_0 } else { GgmlDType::F32 };
        Self { dtype, rows: matrix.rows(), width: matrix.width, bytes: bytes.into() }
    }

    fn matrix(&self) -> Matrix {
        match self.dtype {
            GgmlDType::Q8_0 => self.quantised().dequantise(),
            _ => Matrix::new(self.width, self.bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()),
        }
    }

    fn quantised(&self) -> Quantised {
        if self.dtype != GgmlDType::Q8_0 {
            return Quantised::new(&self.matrix());
        }
        let blocks = self.bytes.as_chunks::<{ BLOCK + 2 }>().0;
        let mut values = Vec::with_capacity(blocks.len() * BLOCK);
        blocks.iter().for_each(|block| values.extend(block[2..].iter().map(|value| value.cast_signed())));
        let scales = blocks.iter().step_by(self.width / BLOCK).map(|b| f16::from_le_bytes([b[0], b[1]]).to_f32());
        Quantised { width: self.width, values, scales: scales.collect() }
    }
}

fn checksum(card: &str, tokeniser: &str, tensors: &BTreeMap<String, Stored>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(card.as_bytes());
    hasher.update(tokeniser.as_bytes());
    for (name, stored) in tensors {
        hasher.update(name.as_bytes());
        hasher.update(&(stored.width as u64).to_le_bytes());
        hasher.update(&stored.bytes);
    }
    hasher.finalize()
}

/// The bytes of a model file. With `quantise`, the embedding table and the linear layers take a byte a weight.
pub fn write<'a>(
    card: &Card,
    tokeniser: &str,
    weights: impl Iterator<Item = (&'a str, &'a Matrix)>,
    quantise: bool,
) -> Result<Vec<u8>> {
    let is_large = |name: &str| name.ends_with(".weight") || name.ends_with(".table");
    let tensors = weights.map(|(name, matrix)| (name.to_owned(), Stored::new(matrix, quantise && is_large(name))));
    let tensors: BTreeMap<_, _> = tensors.collect();
    let card = serde_json::to_string(card).map_err(damaged)?;
    let metadata = [
        ("general.architecture", &Value::String("radlabel".into())),
        (FORMAT_KEY, &Value::U32(FORMAT)),
        (CHECKSUM_KEY, &Value::U32(checksum(&card, tokeniser, &tensors))),
        (CARD_KEY, &Value::String(card)),
        (TOKENISER_KEY, &Value::String(tokeniser.into())),
    ];
    let mut for_candle = Vec::new();
    for stored in tensors.values() {
        let storage = QStorage::from_data(Cow::Borrowed(&stored.bytes), &Device::Cpu, stored.dtype)?;
        for_candle.push(QTensor::new(storage, (stored.rows, stored.width))?);
    }
    let mut file = Cursor::new(Vec::new());
    gguf_file::write(&mut file, &metadata, &Vec::from_iter(tensors.keys().map(String::as_str).zip(&for_candle)))?;
    Ok(file.into_inner())
}
