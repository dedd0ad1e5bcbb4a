//! Reads a BERT or RoBERTa checkpoint, in Hugging Face's layout, into our encoder's weights.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use candle_core::{DType, Device, Tensor};
use candle_transformers::models::bert::{Config, HiddenAct};
use radlabel_core::Ontology;
use radlabel_model::Card;
use radlabel_model::card::{Calibration, EncoderShape, HeadsShape, LAYOUTS};
use radlabel_model::matrix::Matrix;
use serde_json::{Value, json};

use crate::config::Pruning;
use crate::weights::{Model, Weights};

/// Our name for each part of a layer, and the checkpoint's names for what it joins.
const LINEARS: [(&str, &[&str]); 4] = [
    ("qkv", &["attention.self.query", "attention.self.key", "attention.self.value"]),
    ("attended", &["attention.output.dense"]),
    ("up", &["intermediate.dense"]),
    ("down", &["output.dense"]),
];
const NORMS: [(&str, &str); 2] =
    [("attention_norm", "attention.output.LayerNorm"), ("output_norm", "output.LayerNorm")];

/// Gives the model, and its tokeniser in the checkpoint's own form, which is what the vocabulary is pruned in.
pub fn import(folder: &Path, pruning: &Pruning) -> Result<(Model, Value)> {
    let config = fs::read_to_string(folder.join("config.json")).context("cannot read config.json")?;
    let config: Config = serde_json::from_str(&config).context("config.json is not BERT's or RoBERTa's")?;
    let family = config.model_type.as_deref().unwrap_or("bert");
    ensure!(["bert", "roberta", "xlm-roberta", "camembert"].contains(&family), "{family} is neither BERT nor RoBERTa");
    ensure!(config.hidden_act == HiddenAct::Gelu, "only GELU is supported as the activation");
    // RoBERTa's positions start after its padding token's.
    let first_position = if family == "bert" { 0 } else { config.pad_token_id + 1 };
    let layers = pruning.layers.clone().unwrap_or_else(|| (0..config.num_hidden_layers).collect());
    ensure!(
        layers.iter().all(|&layer| layer < config.num_hidden_layers),
        "it has only {} layers",
        config.num_hidden_layers
    );

    let tokeniser = read_tokeniser(folder)?;
    let pieces = tokenizers::from_str(&tokeniser.to_string()).map_err(|error| anyhow!("its tokeniser: {error}"))?;
    let special = |names: [&str; 2]| {
        names.iter().find_map(|name| pieces.token_to_id(name)).with_context(|| format!("it has no token {}", names[0]))
    };
    let encoder = EncoderShape {
        vocabulary: config.vocab_size,
        trigrams: pruning.trigrams,
        width: config.hidden_size,
        layers: layers.len(),
        attention_heads: config.num_attention_heads,
        feed_forward: config.intermediate_size,
        window: pruning.window.min(config.max_position_embeddings.saturating_sub(first_position + 2)),
        epsilon: config.layer_norm_eps as f32,
        pieces: pruning.pieces,
        lowercase: pruning.lowercase,
        start_token: special(["[CLS]", "<s>"])?,
        end_token: special(["[SEP]", "</s>"])?,
        mask_token: special(["[MASK]", "<mask>"])?,
    };
    let weights = rename(&read_tensors(folder)?, &encoder, &layers, first_position)?;
    let (ontology, heads, calibration) = (Ontology::default(), HeadsShape::default(), Calibration::default());
    let card = Card { source: String::new(), encoder, heads, ontology, calibration, scores: BTreeMap::new() };
    card.check()?;
    Ok((Model { card, tokeniser: canonical(&tokeniser)?, weights }, tokeniser))
}

/// Only what splits a word into pieces. Without added tokens, "[SEP]" in a report is plain text.
pub fn canonical(tokeniser: &Value) -> Result<String> {
    let mut bare = tokeniser.clone();
    bare["added_tokens"] = json!([]);
    for part in ["truncation", "padding", "post_processor", "decoder"] {
        bare[part] = Value::Null;
    }
    let canonical: Value = serde_json::from_str(&tokenizers::canonicalize_str(&bare.to_string())?)?;
    Ok(canonical.to_string())
}

fn read_tokeniser(folder: &Path) -> Result<Value> {
    let json = |name| -> Result<Value> { Ok(serde_json::from_slice(&fs::read(folder.join(name))?)?) };
    if folder.join("tokenizer.json").exists() {
        return json("tokenizer.json").context("cannot read tokenizer.json");
    }
    let vocabulary = fs::read_to_string(folder.join("vocab.txt")).context("it has no tokenizer.json or vocab.txt")?;
    let vocabulary: BTreeMap<_, _> = vocabulary.lines().zip(0u32..).collect();
    let lowercase =
        json("tokenizer_config.json").ok().and_then(|config| config["do_lower_case"].as_bool()).unwrap_or(true);
    Ok(json!({
        "version": "1.0", "added_tokens": [],
        "normalizer": {"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "strip_accents": null, "lowercase": lowercase},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100, "vocab": vocabulary},
    }))
}

fn read_tensors(folder: &Path) -> Result<HashMap<String, Tensor>> {
    let tensors = match folder.join("model.safetensors") {
        path if path.exists() => candle_core::safetensors::load(path, &Device::Cpu)?.into_iter().collect(),
        _ => candle_core::pickle::read_all(folder.join("pytorch_model.bin"))
            .context("it has no model.safetensors, and no pytorch_model.bin that can be read")?,
    };
    let plain = |name: &str| {
        let name = name.strip_prefix("bert.").or(name.strip_prefix("roberta.")).unwrap_or(name);
        name.replace(".gamma", ".weight").replace(".beta", ".bias")
    };
    Ok(tensors.into_iter().map(|(name, tensor)| (plain(&name), tensor)).collect())
}

fn rename(
    tensors: &HashMap<String, Tensor>,
    shape: &EncoderShape,
    layers: &[usize],
    first_position: usize,
) -> Result<Weights> {
    let get = |name: &str| -> Result<Tensor> {
        Ok(tensors.get(name).with_context(|| format!("it has no tensor {name}"))?.to_dtype(DType::F32)?)
    };
    let mut weights = Weights::new();
    let mut put = |name: String, parts: &[Tensor]| -> Result<()> {
        let joined = Tensor::cat(parts, 0)?;
        weights.insert(name, Arc::new(Matrix::new(joined.dim(joined.rank() - 1)?, joined.flatten_all()?.to_vec1()?)));
        Ok(())
    };

    let positions = get("embeddings.position_embeddings.weight")?.narrow(0, first_position, shape.window + 2)?;
    let positions = positions.broadcast_add(&get("embeddings.token_type_embeddings.weight")?.narrow(0, 0, 1)?)?;
    let added = Tensor::zeros((shape.trigrams + LAYOUTS, shape.width), DType::F32, &Device::Cpu)?;
    put(
        "encoder.table".into(),
        &[get("embeddings.word_embeddings.weight")?.narrow(0, 0, shape.vocabulary)?, added, positions],
    )?;
    let mut norms = vec![("encoder.norm".to_owned(), "embeddings.LayerNorm".to_owned())];
    for (ours, theirs) in layers.iter().enumerate() {
        for ((name, joined), kind) in LINEARS.iter().flat_map(|linear| [(linear, "weight"), (linear, "bias")]) {
            let parts = joined.iter().map(|part| get(&format!("encoder.layer.{theirs}.{part}.{kind}")));
            put(format!("encoder.{ours}.{name}.{kind}"), &parts.collect::<Result<Vec<_>>>()?)?;
        }
        norms.extend(
            NORMS.map(|(name, part)| (format!("encoder.{ours}.{name}"), format!("encoder.layer.{theirs}.{part}"))),
        );
    }
    for (ours, theirs) in norms {
        put(format!("{ours}.scale"), &[get(&format!("{theirs}.weight"))?])?;
        put(format!("{ours}.shift"), &[get(&format!("{theirs}.bias"))?])?;
    }
    Ok(weights)
}
