//! Tiny random checkpoints, which the other tests also start from.

use std::collections::HashMap;
use std::fs;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::{bert as oracle_bert, xlm_roberta};
use radlabel_model::backend::FullBackend;
use radlabel_model::batch::Batch;
use radlabel_model::card::Pieces;
use radlabel_model::network::encoder::Encoder;
use radlabel_model::tokenise::Tokeniser;
use rand::RngExt;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::backend::{Candle, Engine, Source};
use crate::config::Pruning;
use crate::weights::generator;

const WIDTH: usize = 32;
const FEED_FORWARD: usize = 64;

fn letters(prefix: &str) -> impl Iterator<Item = String> {
    ('a'..='z').chain(".,:".chars()).map(move |letter| format!("{prefix}{letter}"))
}

/// A tokeniser file of each kind, which can spell any word and knows "no" and "zoo" whole.
fn tokeniser(family: &str) -> (&'static str, String, usize) {
    let vocabulary = |special: [&str; 5], prefix: &str, words: &[&str]| -> Vec<String> {
        let own = special.iter().chain(words).map(|piece| piece.to_string());
        own.chain(letters("")).chain(letters(prefix)).collect()
    };
    let special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"];
    let file = |pre_tokenizer: Value, model: Value| {
        json!({"version": "1.0", "added_tokens": [], "normalizer": null, "pre_tokenizer": pre_tokenizer, "model": model}).to_string()
    };
    match family {
        "bert" => {
            let pieces = vocabulary(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"], "##", &["zoo", "no"]);
            ("vocab.txt", pieces.join("\n"), pieces.len())
        }
        "roberta" => {
            let mut pieces = vocabulary(special, "Ġ", &["Ġzo", "Ġzoo", "Ġno"]);
            let mut merges: Vec<_> = letters("Ġ ").collect();
            merges.extend(["Ġz o", "Ġzo o", "Ġn o"].map(String::from));
            // The rest of the bytes, as GPT-2 spells them.
            let bytes = ('!'..='~').chain('¡'..='¬').chain('®'..='\u{143}').map(String::from);
            pieces.extend(Vec::from_iter(bytes.filter(|byte| !pieces.contains(byte))));
            let ids: HashMap<_, _> = pieces.iter().zip(0..).collect();
            let bytes =
                json!({"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": true});
            let model = json!({"type": "BPE", "dropout": null, "unk_token": null, "continuing_subword_prefix": "", "end_of_word_suffix": "", "fuse_unk": false, "vocab": ids, "merges": merges});
            ("tokenizer.json", file(bytes, model), pieces.len())
        }
        _ => {
            let pieces = vocabulary(special, "▁", &["▁", "▁zoo", "▁no"]);
            let scored: Vec<_> = pieces.iter().map(|piece| json!([piece, -1.0])).collect();
            let spaces = json!({"type": "Sequence", "pretokenizers": [{"type": "WhitespaceSplit"}, {"type": "Metaspace", "replacement": "▁", "add_prefix_space": true}]});
            ("tokenizer.json", file(spaces, json!({"type": "Unigram", "unk_id": 3, "vocab": scored})), pieces.len())
        }
    }
}

/// `family` is `bert`, `roberta` or `xlm-roberta`.
pub fn checkpoint(family: &str) -> TempDir {
    let (folder, mut rng) = (TempDir::new().unwrap(), generator(1, family));
    let (file, pieces, vocabulary) = tokeniser(family);
    fs::write(folder.path().join(file), pieces).unwrap();
    let config = json!({
        "model_type": family, "vocab_size": vocabulary, "hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 2,
        "intermediate_size": FEED_FORWARD, "hidden_act": "gelu", "hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0,
        "max_position_embeddings": 52, "type_vocab_size": 1, "initializer_range": 0.02, "layer_norm_eps": 1e-5,
        "pad_token_id": u8::from(family != "bert"), "position_embedding_type": "absolute",
    });
    fs::write(folder.path().join("config.json"), config.to_string()).unwrap();

    let mut tensors = HashMap::new();
    let mut put = |name: String, shape: &[usize], around: f32| {
        let values = (0..shape.iter().product()).map(|_| around + rng.random_range(-0.2..0.2)).collect();
        tensors.insert(name, Tensor::from_vec(values, shape, &Device::Cpu).unwrap());
    };
    for (name, rows) in [("word", vocabulary), ("position", 52), ("token_type", 1)] {
        put(format!("embeddings.{name}_embeddings.weight"), &[rows, WIDTH], 0.0);
    }
    let mut norms = vec!["embeddings".to_owned()];
    for layer in ["encoder.layer.0", "encoder.layer.1"] {
        let square = ["self.query", "self.key", "self.value", "output.dense"]
            .map(|part| (format!("attention.{part}"), WIDTH, WIDTH));
        let wide = [("intermediate.dense".into(), FEED_FORWARD, WIDTH), ("output.dense".into(), WIDTH, FEED_FORWARD)];
        for (part, outputs, inputs) in square.into_iter().chain(wide) {
            put(format!("{layer}.{part}.weight"), &[outputs, inputs], 0.0);
            put(format!("{layer}.{part}.bias"), &[outputs], 0.0);
        }
        norms.extend([format!("{layer}.attention.output"), format!("{layer}.output")]);
    }
    for norm in norms {
        put(format!("{norm}.LayerNorm.weight"), &[WIDTH], 1.0);
        put(format!("{norm}.LayerNorm.bias"), &[WIDTH], 0.0);
    }
    candle_core::safetensors::save(&tensors, folder.path().join("model.safetensors")).unwrap();
    folder
}

fn import(folder: &TempDir, pruning: Pruning, texts: &[&str]) -> Model {
    let config = Config { encoder: Pruning { trigrams: 0, pieces: Pieces::Separate, ..pruning }, ..Config::default() };
    Start::Pretrained(folder.path().into()).into_model(&config, texts, "").unwrap()
}

/// The ids of the text's pieces between the special ones, and the encoder's output.
fn encode(model: &Model, text: &str) -> (Vec<u32>, Vec<f32>) {
    let (shape, engine) = (&model.card.encoder, Engine::reference());
    let tokens = [Tokeniser::new(&model.tokeniser, shape).unwrap().tokenise(text).unwrap()];
    let encoder = Encoder::load(&Source::new(&engine, &model.weights, 0), "", shape).unwrap();
    let pass = Candle::new(&engine, 0.0, 0);
    let encoded = encoder.forward(&pass, &Batch::all(&tokens, shape, usize::MAX).next().unwrap()).unwrap();
    ([&[shape.start_token], &tokens[0].ids[..], &[shape.end_token]].concat(), pass.read(&encoded).unwrap().data)
}

pub fn furthest(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap()
}

#[test]
fn the_encoder_matches_candle_transformers_for_both_families() {
    for family in ["bert", "roberta"] {
        let folder = checkpoint(family);
        let (ids, ours) = encode(&import(&folder, Pruning::default(), &[]), "no fluid, no air.");
        assert!(ids.len() > 10);
        let ids = Tensor::new(&ids[..], &Device::Cpu).unwrap().unsqueeze(0).unwrap();
        let (types, mask) = (ids.zeros_like().unwrap(), ids.ones_like().unwrap());
        let tensors = candle_core::safetensors::load(folder.path().join("model.safetensors"), &Device::Cpu).unwrap();
        let weights = VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu);
        let config = fs::read(folder.path().join("config.json")).unwrap();
        let theirs = if family == "bert" {
            oracle_bert::BertModel::load(weights, &serde_json::from_slice(&config).unwrap())
                .unwrap()
                .forward(&ids, &types, None)
        } else {
            let oracle = xlm_roberta::XLMRobertaModel::new(&serde_json::from_slice(&config).unwrap(), weights).unwrap();
            oracle.forward(&ids, &mask, &types, None, None, None)
        };
        assert!(furthest(&ours, &theirs.unwrap().flatten_all().unwrap().to_vec1().unwrap()) < 1e-4, "{family}");
    }
}

#[test]
fn a_pruned_vocabulary_reads_its_text_as_before_and_spells_any_other() {
    for family in ["bert", "roberta", "xlm-roberta"] {
        let folder = checkpoint(family);
        let whole = import(&folder, Pruning::default(), &[]);
        let spelling =
            import(&folder, Pruning { vocabulary: Some(1), ..Pruning::default() }, &[]).card.encoder.vocabulary;
        let pruned =
            import(&folder, Pruning { vocabulary: Some(spelling + 1), ..Pruning::default() }, &["no no no air"]);
        assert_eq!(encode(&pruned, "no air").1, encode(&whole, "no air").1, "{family}");
        assert_eq!([&whole, &pruned].map(|model| encode(model, "zoo").0.len()), [3, 5], "{family}");
    }
}

#[test]
fn layers_and_units_are_dropped_and_the_best_units_stay() {
    let (folder, text) = (checkpoint("bert"), "no fluid, no air.");
    let narrowed =
        |feed_forward| import(&folder, Pruning { layers: Some(vec![1]), feed_forward, ..Pruning::default() }, &[text]);
    let [whole, reordered, half] = [None, Some(FEED_FORWARD), Some(FEED_FORWARD / 2)].map(narrowed);
    assert_eq!((half.card.encoder.layers, half.weights["encoder.0.up.weight"].rows()), (1, FEED_FORWARD / 2));
    let [whole, reordered, half] = [whole, reordered, half].map(|model| encode(&model, text).1);
    assert!(furthest(&whole, &reordered) < 1e-4);
    assert!((1e-3..0.6).contains(&furthest(&whole, &half)));
}
