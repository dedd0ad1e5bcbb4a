//! One TOML file fixes a whole run.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use radlabel_core::Ontology;
use radlabel_core::validate::{nearest, parse_toml};
use radlabel_formats::disk::read_ontology;
use radlabel_model::card::{EncoderShape, HeadsShape, Pieces};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

pub use crate::backend::Precision;

const PRESETS: [(&str, &str); 4] = [
    ("chest", include_str!("../configs/chest.toml")),
    ("es-entities", include_str!("../configs/es-entities.toml")),
    ("experiments", include_str!("../configs/experiments.toml")),
    ("paper", include_str!("../configs/paper.toml")),
];

/// The defaults suit teaching the shipped chest model a hospital's own reports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// A preset whose settings stand wherever this file has none.
    pub preset: Option<String>,
    /// A shipped model, a model file, a checkpoint's folder, or a Hugging Face `name` or `name@revision`.
    pub from: String,
    /// A built-in ontology or a TOML file. The default is the starting model's, or else the corpus's, or else `chest`.
    pub ontology: Option<String>,
    /// The built-in corpus to train on beside the given data, or `none`. The default is the starting model's.
    pub corpus: Option<String>,
    pub encoder: Pruning,
    /// The default is the starting model's.
    pub heads: Option<HeadsShape>,
    pub training: Training,
    pub loss: Losses,
    pub augmentation: Augmentation,
}

/// How a pretrained checkpoint is cut to size. What is not set is kept whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pruning {
    pub layers: Option<Vec<usize>>,
    pub feed_forward: Option<usize>,
    pub vocabulary: Option<usize>,
    pub trigrams: usize,
    pub window: usize,
    pub pieces: Pieces,
    pub lowercase: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Training {
    pub seed: u64,
    /// The default grows with the data.
    pub steps: Option<usize>,
    pub batch_words: usize,
    /// The share of each batch that comes from the given data, where a built-in corpus is mixed in.
    pub own_share: f64,
    pub embedding_rate: f32,
    pub encoder_rate: f32,
    pub head_rate: f32,
    /// The share of the steps over which the rates rise. They fall to zero over the rest.
    pub warm_up: f32,
    pub weight_decay: f32,
    pub clip: f32,
    pub dropout: f32,
    /// The share of the steps so far that the weights are averaged over.
    pub averaging: f32,
    pub precision: Precision,
    /// Steps between validations, each of which also writes a checkpoint.
    pub validate_every: usize,
    /// Stop after this many validations with no gain.
    pub patience: Option<usize>,
    /// Whether thresholds and scores are fitted to the validation reports at the end.
    pub calibrate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TeacherForcing {
    /// The classifier always sees the reference segments.
    Always,
    /// It sees the predicted segments, unless their tags are invalid or give none.
    Invalid,
    /// As `Invalid`, and also by a chance that falls from one to zero over the first epoch.
    InvalidDecay,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Losses {
    /// The weight of segmentation. Classification has the rest.
    pub segmentation: f32,
    /// The weight of the report-level loss on reports that have segments. Those without always have it in full.
    pub report: f32,
    /// The weight of a loss that asks each word for its segment's labels.
    pub token: f32,
    pub teacher_forcing: TeacherForcing,
}

/// The chance of each change to a report that is drawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Augmentation {
    /// Sentences or entities are swapped for others, or the report is made anew from sentences.
    pub recombine: f64,
    /// Sides and sizes are swapped.
    pub swap: f64,
    /// Case, wrapping, accents and punctuation change.
    pub layout: f64,
    /// Some words are misspelt, masked or dropped.
    pub noise: f64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            preset: None,
            from: "chest".into(),
            ontology: None,
            corpus: None,
            encoder: Pruning::default(),
            heads: None,
            training: Training::default(),
            loss: Losses::default(),
            augmentation: Augmentation::default(),
        }
    }
}

impl Default for Pruning {
    fn default() -> Self {
        Self {
            layers: None,
            feed_forward: None,
            vocabulary: None,
            trigrams: 2048,
            window: 160,
            pieces: Pieces::Merged,
            lowercase: true,
        }
    }
}

impl Pruning {
    /// The first key that asks for another shape than an encoder has. A key that is left at its default asks nothing.
    pub fn conflict(&self, shape: &EncoderShape) -> Option<&'static str> {
        let usual = Self::default();
        let conflicts = [
            ("layers", self.layers.as_ref().is_some_and(|layers| layers.len() != shape.layers)),
            ("feed_forward", self.feed_forward.is_some_and(|most| most < shape.feed_forward)),
            ("vocabulary", self.vocabulary.is_some_and(|most| most < shape.vocabulary)),
            ("trigrams", ![usual.trigrams, shape.trigrams].contains(&self.trigrams)),
            ("window", self.window != usual.window && self.window < shape.window),
            ("pieces", ![usual.pieces, shape.pieces].contains(&self.pieces)),
            ("lowercase", ![usual.lowercase, shape.lowercase].contains(&self.lowercase)),
        ];
        conflicts.into_iter().find_map(|(key, conflicts)| conflicts.then_some(key))
    }
}

impl Default for Training {
    fn default() -> Self {
        Self {
            seed: 1,
            steps: None,
            batch_words: 1024,
            own_share: 0.35,
            embedding_rate: 1e-3,
            encoder_rate: 6e-5,
            head_rate: 5e-4,
            warm_up: 0.06,
            weight_decay: 0.05,
            clip: 1.0,
            dropout: 0.1,
            averaging: 0.1,
            precision: Precision::Mixed,
            validate_every: 200,
            patience: None,
            calibrate: true,
        }
    }
}

impl Default for Losses {
    fn default() -> Self {
        Self { segmentation: 0.3, report: 0.0, token: 0.0, teacher_forcing: TeacherForcing::Always }
    }
}

impl Default for Augmentation {
    fn default() -> Self {
        Self { recombine: 0.6, swap: 0.4, layout: 0.35, noise: 0.4 }
    }
}

impl Config {
    /// Reads a preset by its name, or a file.
    pub fn load(name_or_path: &str) -> Result<Self> {
        if let Some((_, source)) = PRESETS.iter().find(|(name, _)| *name == name_or_path) {
            return Self::default().with(source);
        }
        let source = std::fs::read_to_string(name_or_path).with_context(|| format!("cannot read {name_or_path}"))?;
        let mut config = Self::default().with(&source).context(name_or_path.to_owned())?;
        // Files that a config names are looked for beside it first.
        let folder = Path::new(name_or_path).parent().unwrap_or(Path::new(""));
        for file in [Some(&mut config.from), config.ontology.as_mut()].into_iter().flatten() {
            if radlabel_model::shipped(file).is_none() && folder.join(&file).exists() {
                *file = folder.join(&file).to_string_lossy().into_owned();
            }
        }
        Ok(config)
    }

    /// This config, with the settings of `source` laid over it.
    pub fn with(&self, source: &str) -> Result<Self> {
        // Read alone first, because only then does a fault have its line.
        let alone: Self = parse_toml(source)?;
        let mut table = match alone.preset.as_deref() {
            None => Table::try_from(self)?,
            Some(name) => {
                let names = PRESETS.iter().map(|(name, _)| *name);
                let nearest = nearest(name, names);
                ensure!(nearest == name, "unknown preset `{name}`; the nearest is `{nearest}`");
                Table::try_from(Self::load(name)?)?
            }
        };
        overlay(&mut table, source.parse()?);
        let config: Self = table.try_into()?;
        config.check().map(|()| config)
    }

    /// The ontology that a run has, given the starting model's.
    pub fn ontology(&self, of_start: Option<&Ontology>) -> Result<Ontology> {
        let Some(name) = &self.ontology else {
            let of_corpus = self.corpus.as_deref().and_then(Ontology::named);
            return Ok(of_start.or(of_corpus).unwrap_or(Ontology::chest()).clone());
        };
        Ok(read_ontology(Path::new(name))?)
    }

    fn check(&self) -> Result<()> {
        let Self { training, loss, augmentation: chances, .. } = self;
        let shares = [
            ("own_share", training.own_share),
            ("warm_up", training.warm_up.into()),
            ("dropout", training.dropout.into()),
            ("averaging", training.averaging.into()),
            ("segmentation", loss.segmentation.into()),
            ("recombine", chances.recombine),
            ("swap", chances.swap),
            ("layout", chances.layout),
            ("noise", chances.noise),
        ];
        for (key, share) in shares {
            ensure!((0.0..=1.0).contains(&share), "`{key}` must lie between 0 and 1");
        }
        let counts = [
            ("steps", training.steps.unwrap_or(1)),
            ("batch_words", training.batch_words),
            ("validate_every", training.validate_every),
            ("patience", training.patience.unwrap_or(1)),
        ];
        for (key, count) in counts {
            ensure!(count > 0, "`{key}` must be at least 1");
        }
        Ok(())
    }
}

fn overlay(under: &mut Table, over: Table) {
    for (key, value) in over {
        match (under.get_mut(&key), value) {
            (Some(Value::Table(under)), Value::Table(over)) => overlay(under, over),
            (_, value) => drop(under.insert(key, value)),
        }
    }
}

#[cfg(test)]
mod tests {
    use radlabel_model::card::{Pooling, Segmenter};

    use super::*;

    #[test]
    fn a_file_overrides_its_preset_key_by_key() {
        let config = Config::default().with("preset = 'paper'\n[heads]\npooling = 'max'").unwrap();
        let heads = config.heads.unwrap();
        assert_eq!((heads.pooling, heads.segmenter), (Pooling::Max, Segmenter::Lstm));
        assert!(PRESETS.iter().all(|(name, _)| Config::load(name).is_ok()));
    }

    #[test]
    fn a_fault_has_its_line_and_the_nearest_name() {
        let error = |source| Config::default().with(source).unwrap_err().to_string();
        assert_eq!(error("\n[training]\ndropuot = 0.1"), "line 3: unknown name `dropuot`; the nearest is `dropout`");
        assert_eq!(error("[heads]\npooling = 'maen'"), "line 2: unknown name `maen`; the nearest is `mean`");
        assert_eq!(error("preset = 'papr'"), "unknown preset `papr`; the nearest is `paper`");
        assert_eq!(error("[loss]\nsegmentation = 2"), "`segmentation` must lie between 0 and 1");
    }
}
