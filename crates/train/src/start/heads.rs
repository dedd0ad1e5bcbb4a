//! Gives a starting model the heads for an ontology, and keeps what it has learnt of the labels that both share.

use std::sync::Arc;

use radlabel_core::{Attribute, Ontology, Status};
use radlabel_model::Card;
use radlabel_model::card::{HeadsShape, Segmenter};
use radlabel_model::columns::Columns;
use radlabel_model::matrix::Matrix;
use radlabel_model::network::prefixes;

use crate::weights::{Model, UNLIKELY};

/// A name for each output of the layer that scores words, and of the one that scores segments.
fn outputs(card: &Card) -> [(&'static str, Vec<String>); 2] {
    let (ontology, columns) = (&card.ontology, Columns::new(card));
    let layer = |layer: usize| ontology.entities.get(layer).map_or("segment", |term| &term.name);
    let mut words: Vec<_> = (0..columns.layers)
        .flat_map(|i| (0..columns.tags(i).len()).map(move |tag| format!("tag {} {tag}", layer(i))))
        .collect();
    words.extend(ontology.out_of_scope.iter().take(columns.scopes().len()).map(|kind| format!("scope {kind}")));
    let mut segments: Vec<_> = ontology
        .names()
        .take(columns.labels)
        .chain(Attribute::values().map(|(.., name)| name))
        .map(|name| format!("label {name}"))
        .collect();
    words.extend(segments.iter().cloned().chain(Status::ALL.iter().map(Status::to_string)));
    words.truncate(columns.word_width());
    segments.extend(
        ontology
            .findings
            .iter()
            .flat_map(|term| Status::ALL.iter().map(move |status| format!("{status} {}", term.name))),
    );
    [("tagger.scores", words), ("pooler.scores", segments)]
}

/// Weights that are missing after this are drawn afresh when the network is first loaded.
pub fn fit_heads(model: &mut Model, ontology: Ontology, heads: HeadsShape) {
    let old = model.card.clone();
    (model.card.ontology, model.card.heads) = (ontology, heads);
    if (&old.ontology, &old.heads) == (&model.card.ontology, &model.card.heads) {
        return;
    }
    let shape = |heads: &HeadsShape| {
        (heads.segmenter, heads.skip || heads.segmenter == Segmenter::Linear, heads.lstm_width, heads.tags)
    };
    if shape(&old.heads) != shape(&model.card.heads) {
        model.weights.retain(|name, _| name.contains("encoder."));
    } else if old.ontology.entities != model.card.ontology.entities {
        model.weights.remove("tagger.transitions");
    }

    for ((layer, before), (_, after)) in outputs(&old).into_iter().zip(outputs(&model.card)) {
        let [weight, bias] = ["weight", "bias"].map(|part| model.weights.remove(&format!("{layer}.{part}")));
        let sources: Vec<_> = after.iter().map(|name| before.iter().position(|other| other == name)).collect();
        let fresh = |name: &String| if name.starts_with("label ") { UNLIKELY } else { 0.0 };
        let kept = |source: &Option<usize>| bias.as_ref().zip(*source).map(|(bias, output)| bias.data[output]);
        let biases = sources.iter().zip(&after).map(|(source, name)| kept(source).unwrap_or_else(|| fresh(name)));
        model.weights.insert(format!("{layer}.bias"), Arc::new(Matrix::new(after.len(), biases.collect())));
        if let Some(weight) = weight {
            let zeros = vec![0.0; weight.width];
            let rows = sources.iter().flat_map(|source| source.map_or(&zeros[..], |output| weight.row(output)));
            model
                .weights
                .insert(format!("{layer}.weight"), Arc::new(Matrix::new(weight.width, rows.copied().collect())));
        }
    }

    let encoder: Vec<_> = model
        .weights
        .iter()
        .filter(|(name, _)| name.starts_with("encoder."))
        .map(|(name, m)| (name.clone(), m.clone()))
        .collect();
    for prefix in prefixes(&model.card) {
        model.weights.extend(encoder.iter().map(|(name, matrix)| (format!("{prefix}{name}"), matrix.clone())));
    }
}
