//! `radlabel info`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use radlabel_formats::printable;
use radlabel_model::{Card, Labeller};
use serde_json::json;

use crate::model::ModelArg;

/// Show a model's version, network, scores and labels
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArg,

    /// Print all that the model says of itself, as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let labeller = args.model.load()?;
    let text = match args.json {
        true => serde_json::to_string_pretty(&json!({ "model": labeller.version(), "card": labeller.card() }))?,
        false => describe(&labeller).join("\n"),
    };
    writeln!(io::stdout(), "{}", printable(&text))?;
    Ok(ExitCode::SUCCESS)
}

fn describe(labeller: &Labeller) -> Vec<String> {
    let Card { source, encoder, ontology, scores, .. } = labeller.card();
    let (layers, width, pieces) = (encoder.layers, encoder.width, encoder.vocabulary);
    let mut lines = vec![
        format!("Model     {}", labeller.version()),
        format!("Based on  {source}"),
        format!("Encoder   {layers} layers of width {width}, {pieces} word pieces"),
    ];
    let mut section = |heading: &str, rows: Vec<(&str, String)>| {
        let width = rows.iter().map(|(name, _)| name.chars().count()).max();
        if let Some(width) = width {
            lines.push(format!("\n{heading}"));
            lines.extend(rows.iter().map(|(name, value)| format!("  {name:width$}  {value}")));
        }
    };
    let scores = scores.iter().map(|(name, score)| (name.as_str(), format!("{score:.3}")));
    section("Scores on its own validation reports", scores.collect());
    let findings =
        ontology.findings.iter().map(|term| (term.name.as_str(), format!("{} ({})", term.title, term.urgency)));
    section("Findings", findings.collect());
    for (heading, terms) in [("Notes", &ontology.notes), ("Entity types", &ontology.entities)] {
        section(heading, terms.iter().map(|term| (term.name.as_str(), term.title.clone())).collect());
    }
    lines
}
