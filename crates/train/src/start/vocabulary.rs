//! Prunes a WordPiece, Unigram or BPE vocabulary, and the embedding table with it.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result};
use radlabel_model::tokenise::Tokeniser;
use serde_json::{Value, json};

use super::bert::canonical;
use super::prune::pick_rows;
use crate::weights::Model;

/// Keeps the special tokens and the single characters that spell any Latin word; then the pieces that `texts` use, the
/// most used first; then plain words in the checkpoint's own order, which is by frequency.
pub fn prune<'a>(
    model: &mut Model,
    mut tokeniser: Value,
    size: usize,
    texts: impl Iterator<Item = &'a str>,
) -> Result<()> {
    let shape = &mut model.card.encoder;
    let mut uses = vec![0usize; shape.vocabulary];
    let whole = Tokeniser::new(&model.tokeniser, shape)?;
    for text in texts {
        let tokens = whole.tokenise(text)?;
        tokens.rows.iter().flat_map(|row| &tokens.ids[row.pieces.clone()]).for_each(|&id| uses[id as usize] += 1);
    }

    let table = &mut tokeniser["model"];
    let pieces = pieces(table).context("the tokeniser's vocabulary cannot be read")?;
    let ids: HashMap<&str, usize> = pieces.iter().map(|(id, piece)| (piece.as_str(), *id)).collect();
    let unknown =
        table["unk_id"].as_u64().map(|id| id as usize).or_else(|| ids.get(table["unk_token"].as_str()?).copied());
    let mut kept: BTreeSet<_> = [shape.start_token, shape.end_token, shape.mask_token]
        .map(|id| id as usize)
        .into_iter()
        .chain(unknown)
        .collect();
    let bare = |piece: &'_ str| piece.strip_prefix("##").or(piece.strip_prefix(['▁', 'Ġ'])).unwrap_or(piece).to_owned();
    let spells =
        |piece: &str| bare(piece).chars().count() <= 1 && piece.chars().all(|c| c < '\u{180}' || "▁•–→≤≥".contains(c));
    kept.extend(pieces.iter().filter(|(_, piece)| spells(piece)).map(|(id, _)| *id));
    let mut wanted: Vec<_> = pieces.iter().filter(|(id, _)| *id < uses.len()).collect();
    wanted.retain(|(id, piece)| uses[*id] > 0 || bare(piece).bytes().all(|byte| byte.is_ascii_lowercase()));
    wanted.sort_by_key(|(id, _)| (Reverse(uses[*id]), *id));

    // A BPE piece is reached only through the pieces that it is merged from.
    let merges: Vec<_> =
        table["merges"].as_array().into_iter().flatten().filter_map(|merge| merged(merge, &ids)).collect();
    let parts: HashMap<_, _> = merges.iter().rev().map(|&[left, right, whole]| (whole, [left, right])).collect();
    for (id, _) in wanted {
        let mut needed = Vec::from_iter((kept.len() < size).then_some(*id));
        while let Some(id) = needed.pop() {
            needed.extend(parts.get(&id).filter(|_| !kept.contains(&id)).into_iter().flatten());
            kept.insert(id);
        }
    }

    let new_ids: HashMap<_, _> = kept.iter().zip(0u32..).map(|(&old, new)| (old, new)).collect();
    let names: HashMap<_, _> = pieces.iter().map(|(id, piece)| (*id, piece)).collect();
    if let Some(scored) = table["vocab"].as_array() {
        table["vocab"] =
            kept.iter().map(|&id| scored.get(id).cloned().unwrap_or_else(|| json!([format!("<{id}>"), 0.0]))).collect();
        table["unk_id"] = json!(unknown.map(|id| new_ids[&id]));
    } else {
        table["vocab"] = kept.iter().filter_map(|id| Some((names.get(id)?.as_str(), new_ids[id]))).collect();
    }
    if !merges.is_empty() {
        let whole = merges.iter().filter(|merge| merge.iter().all(|id| kept.contains(id)));
        table["merges"] = whole.map(|[left, right, _]| json!([names[left], names[right]])).collect();
    }

    let rows = kept.iter().copied().chain(shape.vocabulary..shape.table_rows());
    let embeddings = model.weights.get_mut("encoder.table").context("the encoder has no embeddings")?;
    *embeddings = Arc::new(pick_rows(embeddings, rows));
    shape.vocabulary = kept.len();
    for token in [&mut shape.start_token, &mut shape.end_token, &mut shape.mask_token] {
        *token = new_ids[&(*token as usize)];
    }
    model.tokeniser = canonical(&tokeniser)?;
    Ok(())
}

/// Unigram lists its pieces with their scores. The others map them to their ids.
fn pieces(table: &Value) -> Option<Vec<(usize, String)>> {
    match &table["vocab"] {
        Value::Array(scored) => {
            scored.iter().enumerate().map(|(id, entry)| Some((id, entry[0].as_str()?.to_owned()))).collect()
        }
        ids => ids.as_object()?.iter().map(|(piece, id)| Some((id.as_u64()? as usize, piece.clone()))).collect(),
    }
}

/// The ids of a merge's two parts and of its result.
fn merged(merge: &Value, ids: &HashMap<&str, usize>) -> Option<[usize; 3]> {
    let (left, right) =
        merge.as_str().map_or_else(|| merge[0].as_str().zip(merge[1].as_str()), |both| both.split_once(' '))?;
    Some([*ids.get(left)?, *ids.get(right)?, *ids.get(format!("{left}{right}").as_str())?])
}
