//! The model that a run starts from: one of radlabel's own, or a pretrained checkpoint cut to size.

mod bert;
mod heads;
mod hub;
mod prune;
#[cfg(test)]
pub mod tests;
mod vocabulary;

use std::path::Path;

use anyhow::{Context, Result, bail};
use radlabel_core::Ontology;

pub use self::heads::fit_heads;
use crate::config::Config;
use crate::run::Run;
use crate::weights::Model;

pub enum Start {
    Own(Box<Model>),
    /// A checkpoint's folder.
    Pretrained(std::path::PathBuf),
}

impl Start {
    /// Downloads the checkpoint if `from` names one on Hugging Face.
    pub fn find(from: &str, run: &mut Run) -> Result<Self> {
        let own = |bytes: &[u8]| Ok(Self::Own(Box::new(Model::from_bytes(bytes).context(from.to_owned())?)));
        match radlabel_model::shipped(from) {
            Some(bytes) => own(bytes),
            None if Path::new(from).is_dir() => Ok(Self::Pretrained(from.into())),
            None if !Path::new(from).exists() && hub::is_name(from) => Ok(Self::Pretrained(hub::fetch(from, run)?)),
            None => own(&std::fs::read(from).with_context(|| format!("cannot read {from}"))?),
        }
    }

    /// The labels that the starting model already gives, if it gives any.
    pub fn ontology(&self) -> Option<&Ontology> {
        match self {
            Self::Own(model) => Some(&model.card.ontology).filter(|ontology| ontology.check().is_ok()),
            Self::Pretrained(_) => None,
        }
    }

    /// `texts` decide which word pieces and feed-forward units a pruned checkpoint keeps.
    pub fn into_model(self, config: &Config, texts: &[&str], further_words: &str) -> Result<Model> {
        let folder = match self {
            Self::Own(model) => {
                if let Some(key) = config.encoder.conflict(&model.card.encoder) {
                    bail!(
                        "`{key}` in [encoder] does not fit {}: a radlabel model keeps its encoder's shape",
                        config.from
                    );
                }
                return Ok(*model);
            }
            Self::Pretrained(folder) => folder,
        };
        let (mut model, tokeniser) = bert::import(&folder, &config.encoder).context(config.from.clone())?;
        model.card.source.clone_from(&config.from);
        if let Some(size) = config.encoder.vocabulary {
            vocabulary::prune(&mut model, tokeniser, size, texts.iter().copied().chain([further_words]))?;
        }
        if let Some(width) = config.encoder.feed_forward {
            prune::feed_forward(&mut model, width, texts)?;
        }
        Ok(model)
    }
}
